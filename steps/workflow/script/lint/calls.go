package lint

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script/schema"
	"cliplan/steps/workflow/script/syntax"
)

// promise reports whether e is certainly a promise.
func (l *linter) promise(e ast.Expression) bool { return l.promiseWithin(e, 3) }

func (l *linter) promiseWithin(e ast.Expression, calls int) bool {
	e = l.origin(e)
	for object, name, _ := method(e); among("then catch finally", name); object, name, _ = method(e) {
		e = object
	}
	call, ok := e.(*ast.CallExpression)
	return ok && l.givesPromise(call.Callee, calls)
}

// givesPromise reports whether calling function certainly does, looking through so many calls.
func (l *linter) givesPromise(function ast.Expression, calls int) bool {
	function = l.origin(function)
	if among("agent parallel pipeline workflow", l.global(function)) || isAsync(function) {
		return true
	}
	results := l.results(function)
	if literal, ok := function.(*ast.FunctionLiteral); calls == 0 || len(results) == 0 || ok && literal.Generator {
		return false
	}
	return seq.Every(results, func(e ast.Expression) bool { return l.promiseWithin(e, calls-1) })
}

func isAsync(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.FunctionLiteral:
		return n.Async && !n.Generator
	case *ast.ArrowFunctionLiteral:
		return n.Async
	}
	return false
}

// noList reports whether e is certainly not an array.
func (l *linter) noList(e ast.Expression) bool {
	switch e := l.origin(e).(type) {
	case *ast.ObjectLiteral, *ast.StringLiteral, *ast.NumberLiteral:
		return true
	case *ast.NewExpression:
		return among("Set Map", l.global(e.Callee))
	}
	return syntax.IsFunction(l.origin(e)) || l.promise(e)
}

func (l *linter) parallelArguments() {
	const rule = "workflow/parallel-arguments"
	for _, call := range l.calls["parallel"] {
		first := argument(call, 0)
		if len(call.ArgumentList) == 0 || l.noList(first) {
			l.errorf(call, rule, "parallel takes one array of functions; write parallel([() => agent(...), () => agent(...)])")
			continue
		}
		if len(call.ArgumentList) > 1 {
			l.warnf(call.ArgumentList[1], rule, "parallel takes one array of functions and ignores this; map the items to functions, or use pipeline(items, stage)")
		}
		if b := l.variable(first); b != nil && slices.ContainsFunc(usesOf(b), l.mayReplaceItems) {
			continue
		}
		elements, maker := l.items(first)
		if isAsync(l.origin(maker)) || l.global(maker) == "agent" {
			l.errorf(maker, rule, "this gives parallel promises, and it takes functions; write item => () => ...")
		} else if i := slices.IndexFunc(elements, l.promise); i >= 0 {
			l.errorf(elements[i], rule, "this is a promise, and parallel takes functions; put () => before it")
		} else if i := slices.IndexFunc(elements, l.data); i >= 0 {
			l.errorf(elements[i], rule, "this is data, and parallel takes functions; write () => agent(...), or use pipeline(items, stage)")
		}
	}
}

// data reports whether e is written out as something other than a function.
func (l *linter) data(e ast.Expression) bool {
	switch l.origin(e).(type) {
	case *ast.ObjectLiteral, *ast.StringLiteral, *ast.TemplateLiteral, *ast.NumberLiteral:
		template, _ := l.origin(e).(*ast.TemplateLiteral)
		return template == nil || template.Tag == nil
	}
	return false
}

// mayReplaceItems reports whether this use of a list may do more than read it or add to it.
func (l *linter) mayReplaceItems(use ast.Node) bool {
	access, _ := l.read(use)
	if _, name := member(access); name == "length" {
		return syntax.Assigned(l.Parent(access)) != nil
	}
	if call := l.passedTo(use); call != nil {
		return l.called(call) != "parallel"
	}
	name, _ := l.methodOn(use)
	return name != "push"
}

// items returns the expressions that a list is seen to be made of, and the callback that makes them, if any.
func (l *linter) items(list ast.Expression) (elements []ast.Expression, maker ast.Expression) {
	origin := l.origin(list)
	if literal, ok := origin.(*ast.ArrayLiteral); ok {
		elements = slices.Clone(literal.Value)
	} else if _, name, arguments := method(origin); name == "map" && len(arguments) > 0 {
		maker = arguments[0]
	} else if l.callsStatic(origin) == "Array.from" && len(arguments) > 1 {
		maker = arguments[1]
	}
	if b := l.variable(list); b != nil && b.Value != nil {
		for _, use := range b.Uses {
			if name, call := l.methodOn(use); name == "push" {
				elements = append(elements, call.ArgumentList...)
			}
		}
	}
	return append(elements, l.results(l.origin(maker))...), maker
}

func (l *linter) pipelineArguments() {
	const rule = "workflow/pipeline-arguments"
	for _, call := range l.calls["pipeline"] {
		if len(call.ArgumentList) == 0 || l.noList(argument(call, 0)) {
			l.errorf(call, rule, "pipeline takes an array of items first; write pipeline(items, first, second)")
			continue
		}
		for _, stage := range call.ArgumentList[1:] {
			switch origin := l.origin(stage); {
			case is[*ast.ArrayLiteral](origin):
				l.errorf(stage, rule, "pipeline takes its stages as separate arguments, not as a list; write pipeline(items, first, second)")
			case l.promise(stage), l.data(stage):
				l.errorf(stage, rule, "a stage must be a function; write (previous, item) => ...")
			}
		}
	}
}

func (l *linter) budgetUse() {
	const rule = "workflow/budget-use"
	for _, use := range l.uses["budget"] {
		access, _ := l.read(use)
		_, name := member(access)
		switch {
		case l.elsewhere(use):
		case l.callOf(use) != nil:
			l.errorf(use, rule, "budget is not a function; use budget.total, budget.spent() or budget.remaining()")
		case l.asNumber(use):
			l.errorf(use, rule, "budget is not a number; use budget.total, budget.spent() or budget.remaining()")
		case name == "total" && l.callOf(access) != nil:
			l.errorf(access, rule, "budget.total is a number or null, not a function; drop the parentheses")
		case among("spent remaining", name) && l.asNumber(access):
			l.errorf(access, rule, "budget.%s is a function, used here as a number; write budget.%[1]s()", name)
		case name != "" && !among("total spent remaining", name):
			l.warnf(access, rule, "budget has no %s%s", name, lang.Suggest(name, []string{"total", "spent", "remaining"}))
		}
	}
}

// asNumber reports whether n is computed with, ordered or printed.
func (l *linter) asNumber(n ast.Node) bool {
	if is[*ast.OptionalChain](l.Parent(n)) {
		n = l.Parent(n)
	}
	switch parent := l.Parent(n).(type) {
	case *ast.BinaryExpression:
		return among("+ - * / % < > <= >=", parent.Operator.String()) || parent.Comparison && is[*ast.NumberLiteral](parent.Right)
	case *ast.TemplateLiteral:
		return parent.Tag == nil
	}
	call := l.passedTo(n)
	return call != nil && strings.HasPrefix(l.callsStatic(call), "Math.")
}

// agentOptions returns the options of an agent call, as far as they are known.
func (l *linter) agentOptions(call *ast.CallExpression) *value.Node {
	if argument(call, 1) == nil {
		return nil
	}
	return l.constant(argument(call, 1))
}

// option returns one option of an agent call, also when others are spread in before it.
func (l *linter) option(call *ast.CallExpression, name string) *value.Node {
	if object, ok := argument(call, 1).(*ast.ObjectLiteral); ok {
		for _, property := range slices.Backward(object.Value) {
			if key, at, holds := syntax.Member(property); at == nil {
				break
			} else if key == name {
				return l.constant(holds)
			}
		}
	}
	return l.agentOptions(call).Get(name)
}

func (l *linter) options() {
	const rule = "workflow/option"
	names := strings.Fields("label phase schema model effort isolation agentType stallMs disallowedTools bashCommandClamp")
	for _, call := range l.calls["agent"] {
		if options := l.agentOptions(call); options != nil && options.Value.Kind() == value.ObjectKind {
			for _, option := range options.Children {
				if !slices.Contains(names, option.Key) {
					l.diags = append(l.diags, lang.Warnf(l.Source.Range(option.KeySpan), rule, "agent ignores the option %q%s", option.Key, lang.Suggest(option.Key, names)))
				}
			}
		}
		for name, choices := range map[string][]string{
			"effort": {"low", "medium", "high", "xhigh", "max"}, "isolation": {"worktree"}, "model": {"haiku", "sonnet", "opus", "inherit"},
		} {
			option := l.option(call, name)
			// Any model may exist, so only a near miss of a known one is suspect.
			if text, ok := textOf(option); ok && !slices.Contains(choices, text) && (name != "model" || lang.Closest(text, choices) != "") {
				l.diags = append(l.diags, lang.Warnf(l.Source.Range(option.Span), rule, "agent has no %s %q%s", name, text, lang.Suggest(text, choices)))
			}
		}
		if s := l.option(call, "schema"); s != nil && s.Value != (value.Null{}) && s.Value != value.Bool(false) && s.Value != value.String("") {
			l.schema(s)
		}
	}
}

func textOf(n *value.Node) (string, bool) {
	if n == nil {
		return "", false
	}
	text, ok := n.Value.(value.String)
	return string(text), ok
}

func (l *linter) schema(root *value.Node) {
	for _, flaw := range schema.Check(root.Value) {
		node := root.At(flaw.Path)
		at := node.KeySpan
		if at.End == 0 || len(flaw.Path) == 0 {
			at = value.Span{Start: node.Span.Start, End: node.Span.Start + 1}
		}
		if flaw.Certain {
			l.diags = append(l.diags, lang.Errorf(l.Source.Range(at), "workflow/schema", "the agent call rejects: schema%s %s", flaw.Path, flaw.Message))
		} else {
			l.diags = append(l.diags, lang.Warnf(l.Source.Range(at), "workflow/schema", "schema%s %s here", flaw.Path, flaw.Message))
		}
	}
}

func (l *linter) notAwaited() {
	for _, name := range []string{"agent", "parallel", "pipeline", "workflow"} {
		for _, call := range l.calls[name] {
			places := l.occurrences(call)
			if len(places) == 0 || slices.ContainsFunc(places, l.misusesPromise) || l.forgottenBy(call) {
				l.warnf(call.Callee, "workflow/not-awaited", "this %s call is not awaited, so the script goes on without its answer; put await before it", name)
			}
		}
	}
}

func (l *linter) misusesPromise(n ast.Node) bool {
	access, _ := l.read(n)
	_, name := member(access)
	return is[*ast.ExpressionStatement](l.Parent(n)) || is[*ast.IfStatement](l.Parent(n)) || l.inResult(n) || access != nil && !among("then catch finally", name) || l.asText(n) ||
		l.passedTo(n) != nil && l.callsStatic(l.passedTo(n)) == "JSON.stringify"
}

// inResult reports whether n is a property of the object that the script returns.
func (l *linter) inResult(n ast.Node) bool {
	object, ok := l.Parent(l.Parent(n)).(*ast.ObjectLiteral)
	return ok && is[ast.Property](l.Parent(n)) && is[*ast.ReturnStatement](l.Parent(object)) && l.Function(n) == l.Root
}

// forgottenBy reports whether n is in a callback of forEach, which drops its promise.
func (l *linter) forgottenBy(n ast.Node) bool {
	call := l.passedTo(l.Function(n))
	if call == nil || !is[*ast.AwaitExpression](l.Parent(n)) && !is[*ast.ExpressionBody](l.Parent(n)) {
		return false
	}
	_, name, _ := method(call)
	return name == "forEach"
}

// asText reports whether n is turned into text by a template or by adding it to one.
func (l *linter) asText(n ast.Node) bool {
	switch parent := l.Parent(n).(type) {
	case *ast.TemplateLiteral:
		return parent.Tag == nil
	case *ast.BinaryExpression:
		return parent.Operator == token.PLUS && (isText(parent.Left) || isText(parent.Right))
	}
	return false
}

func isText(e ast.Expression) bool {
	if sum, ok := e.(*ast.BinaryExpression); ok && sum.Operator == token.PLUS {
		return isText(sum.Right) || isText(sum.Left)
	}
	return is[*ast.StringLiteral](e) || is[*ast.TemplateLiteral](e)
}

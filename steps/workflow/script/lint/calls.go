package lint

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/steps/workflow/script/syntax"
)

// noList reports whether e is certainly not an array.
func (l *linter) noList(e ast.Expression) bool {
	switch e := l.origin(e).(type) {
	case *ast.ObjectLiteral, *ast.StringLiteral, *ast.NumberLiteral:
		return true
	case *ast.NewExpression:
		return phrase.Among("Set Map", l.global(e.Callee))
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
		case phrase.Among("spent remaining", name) && l.asNumber(access):
			l.errorf(access, rule, "budget.%s is a function, used here as a number; write budget.%[1]s()", name)
		case name != "" && !phrase.Among("total spent remaining", name):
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
		return phrase.Among("+ - * / % < > <= >=", parent.Operator.String()) || parent.Comparison && is[*ast.NumberLiteral](parent.Right)
	case *ast.TemplateLiteral:
		return parent.Tag == nil
	}
	call := l.passedTo(n)
	return call != nil && strings.HasPrefix(l.callsStatic(call), "Math.")
}

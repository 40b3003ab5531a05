package lint

import (
	"slices"

	"github.com/dop251/goja/ast"

	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script/syntax"
)

// loops finds loops that run agents and that nothing in the script brings to an end.
func (l *linter) loops() {
	for _, n := range l.Nodes {
		var test ast.Expression
		switch n := n.(type) {
		case *ast.WhileStatement:
			test = n.Test
		case *ast.DoWhileStatement:
			test = n.Test
		case *ast.ForStatement:
			test = n.Test
		default:
			continue
		}
		if !l.runsAgents(n) || l.countsRounds(n) {
			continue
		}
		at := l.Source.Range(value.Span{Start: l.Span(n).Start, End: l.Span(n).Start + 1})
		if test != nil {
			at = l.Range(test)
		}
		switch {
		case slices.ContainsFunc(l.uses["budget"], func(use *ast.Identifier) bool { return l.readsBudget(use, "total") }) && l.mentions(n, "budget"):
		case syntax.Any(n, func(n ast.Node) bool { return l.readsBudget(n, "remaining") }):
			l.diags = append(l.diags, lang.Warnf(at, "workflow/budget-loop", "with no budget set, remaining() is Infinity and this loop runs to the agent cap; test budget.total as well"))
		case !l.consumesList(n, test):
			l.diags = append(l.diags, lang.Warnf(at, "workflow/unbounded-loop", "only the agents' answers end this loop; count the rounds and stop at a limit"))
		}
	}
}

func (l *linter) readsBudget(n ast.Node, property string) bool {
	access, _ := l.read(n)
	_, name := member(access)
	return l.global(n) == "budget" && name == property
}

// countsRounds reports whether a loop compares a number that goes up or down on each round.
func (l *linter) countsRounds(loop ast.Node) bool {
	inside := func(n ast.Node) bool { s := l.Span(loop); return l.Span(n).Start >= s.Start && l.Span(n).Start < s.End }
	return syntax.Any(loop, func(n ast.Node) bool {
		counter := l.variable(syntax.Assigned(n))
		assignment, _ := n.(*ast.AssignExpression)
		if counter == nil || assignment != nil && !phrase.Among("+ -", assignment.Operator.String()) || l.conditional(n, loop) {
			return false
		}
		return slices.ContainsFunc(usesOf(counter), func(use ast.Node) bool {
			if syntax.Assigned(l.Parent(use)) != nil {
				use = l.Parent(use)
			}
			comparison, ok := l.Parent(use).(*ast.BinaryExpression)
			return inside(use) && (ok && phrase.Among("< <= > >=", comparison.Operator.String()) || l.tested(use))
		})
	})
}

// conditional reports whether n may be skipped on a round of a loop.
func (l *linter) conditional(n, loop ast.Node) bool {
	for parent, child := range l.Ancestors(n) {
		if parent == loop {
			break
		}
		if branch, ok := parent.(*ast.IfStatement); ok && branch.Test != child || is[*ast.ForStatement](parent) || syntax.IsFunction(parent) {
			return true
		}
	}
	return false
}

// consumesList reports whether a loop's test looks at the size of a list that only shrinks.
func (l *linter) consumesList(loop, test ast.Node) bool {
	return syntax.Any(test, func(n ast.Node) bool {
		list, name := member(n)
		calls := func(methods string) bool {
			return syntax.Any(loop, func(n ast.Node) bool {
				object, name, _ := method(n)
				return l.variable(object) == l.variable(list) && phrase.Among(methods, name)
			})
		}
		return phrase.Among("length size", name) && l.variable(list) != nil && calls("shift pop splice delete") && !calls("push unshift add")
	})
}

// unboundedFanOuts finds a fan-out over a list in an answer whose schema lets it be any length.
func (l *linter) unboundedFanOuts() {
	for _, call := range l.fanOuts() {
		list := l.origin(argument(call, 0))
		for object, name, _ := method(list); phrase.Among("map filter", name); object, name, _ = method(list) {
			list = l.origin(object)
		}
		if fallback, ok := list.(*ast.BinaryExpression); ok {
			list = fallback.Left
		}
		answer, field := member(list)
		awaited, ok := l.origin(answer).(*ast.AwaitExpression)
		if !ok || l.called(awaited.Argument) != "agent" {
			continue
		}
		if s := l.option(awaited.Argument.(*ast.CallExpression), "schema").Get("properties").Get(field); s.Get("type") != nil && s.Get("maxItems") == nil {
			l.warnf(call.Callee, "workflow/unbounded-fan-out", "an agent alone decides how many agents this starts; give %q a maxItems in its schema, or slice it", field)
		}
	}
}

func (l *linter) phases() {
	var titles []*value.Node
	for _, call := range l.calls["phase"] {
		if l.runsInFanOut(call) {
			l.warnf(call, "workflow/phase-race", "phase() is shared by everything that runs at once, so agents land in the wrong phase; give each the phase option instead")
		}
		if argument(call, 0) != nil {
			titles = append(titles, l.constant(argument(call, 0)))
		}
	}
	for _, call := range l.calls["agent"] {
		titles = append(titles, l.option(call, "phase"))
	}
	phases := l.meta.Get("phases")
	if phases == nil {
		return
	}
	var declared []string
	for _, phase := range phases.Children {
		title, ok := textOf(phase.Get("title"))
		if !ok {
			l.diags = append(l.diags, lang.Warnf(l.Source.Range(phase.Span), "workflow/phase-title", "each of meta.phases should be an object with a title, as in { title: 'Review' }"))
			return
		}
		declared = append(declared, title)
	}
	for _, node := range titles {
		if title, ok := textOf(node); ok && !slices.Contains(declared, title) {
			l.diags = append(l.diags, lang.Warnf(l.Source.Range(node.Span), "workflow/phase-title", "meta.phases has no title %q, so it forms a group of its own%s", title, lang.Suggest(title, declared)))
		}
	}
}

// finishOrder finds a variable that concurrent functions add to and that goes into a prompt.
func (l *linter) finishOrder() {
	for _, n := range l.Nodes {
		target, name, _ := method(n)
		if assignment, ok := n.(*ast.AssignExpression); ok && assignment.Operator.String() == "+" {
			target = assignment.Left
		} else if !phrase.Among("push unshift", name) {
			continue
		}
		shared := l.variable(target)
		if shared == nil || !l.runsInFanOut(n) || l.runsInFanOut(shared.Name) || !l.afterAnswer(n) {
			continue
		}
		sorted := slices.ContainsFunc(shared.Uses, func(use *ast.Identifier) bool { _, call := l.methodOn(use); return call != nil && l.sorts(call) })
		if i := slices.IndexFunc(shared.Uses, l.inPrompt); i >= 0 && !sorted {
			l.warnf(shared.Uses[i], "workflow/finish-order", "%s is filled in the order that agents finish, so this prompt changes from run to run and defeats resuming; use the list that the fan-out returns", shared.Name.Name)
		}
	}
}

// afterAnswer reports whether n runs once an agent has answered, not as the fan-out starts.
func (l *linter) afterAnswer(n ast.Node) bool {
	function := l.Function(n)
	if call := l.passedTo(function); call != nil {
		if _, name, _ := method(call); name == "then" || l.called(call) == "pipeline" && ast.Node(argument(call, 1)) != function {
			return true
		}
	}
	return syntax.Any(function, func(inner ast.Node) bool { return is[*ast.AwaitExpression](inner) && l.Span(inner).Start < l.End(n) })
}

func (l *linter) inPrompt(use *ast.Identifier) bool { return l.inPromptWithin(use, 2) }

// inPromptWithin reports whether a variable goes into a prompt, by way of so many others at most.
func (l *linter) inPromptWithin(use *ast.Identifier, others int) bool {
	access, _ := l.read(use)
	if _, name := member(access); phrase.Among("length push unshift", name) {
		return false
	}
	for parent, child := range l.Ancestors(use) {
		if l.called(parent) == "agent" {
			return ast.Node(argument(parent.(*ast.CallExpression), 0)) == child
		} else if b := l.storedIn(child); b != nil && others > 0 && !syntax.IsFunction(child) && !syntax.Any(child, l.sorts) {
			return slices.ContainsFunc(b.Uses, func(use *ast.Identifier) bool { return l.inPromptWithin(use, others-1) })
		}
	}
	return false
}

func (l *linter) sorts(n ast.Node) bool {
	_, name, _ := method(n)
	return phrase.Among("sort toSorted", name)
}

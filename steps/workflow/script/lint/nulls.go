package lint

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"cliplan/lang/phrase"
	"cliplan/steps/workflow/script/syntax"
)

// nullItems finds the results of a fan-out that are read before any test for null.
func (l *linter) nullItems() {
	const message = "a fan-out gives null for each item that failed, and this then throws; filter the results first, or use ?."
	for _, call := range l.fanOuts() {
		if l.recovers(call) {
			continue
		}
		lists, _ := l.answered(call)
		for _, list := range lists {
			if pattern, ok := l.dereference(list).(*ast.ArrayPattern); ok {
				for _, element := range pattern.Elements {
					if !is[*ast.AssignExpression](element) {
						uses, inner := l.held(element)
						l.warnIfUnchecked(uses, inner, message)
					}
				}
			}
			uses, pattern := l.elements(list)
			if l.looksForNull(list, uses) {
				break
			}
			l.warnIfUnchecked(uses, pattern, message)
		}
	}
}

// looksForNull reports whether this use of a list may find out that it holds a null, and so protect the later ones.
func (l *linter) looksForNull(list ast.Node, elements []ast.Node) bool {
	name, call := l.methodOn(list)
	if call == nil {
		return len(elements) > 0 && l.checked(elements[0]) && !is[*ast.ForOfStatement](l.Parent(list)) || l.checked(list) && l.passedTo(list) != nil
	}
	tests := l.global(argument(call, 0)) == "Boolean" || len(elements) > 0 && l.checked(elements[0])
	_, judges := l.dropsNull(argument(call, 0))
	return phrase.Among("includes indexOf", name) || phrase.Among("some every find findIndex", name) && tests ||
		name == "filter" && tests && !judges && slices.ContainsFunc(l.occurrences(call), l.compared)
}

// compared reports whether the length of a list decides something.
func (l *linter) compared(list ast.Node) bool {
	access, _ := l.read(list)
	_, name := member(access)
	return name == "length" && (l.tested(access) || is[*ast.BinaryExpression](l.Parent(access)))
}

// methodOn returns the method that is called on n, and that call.
func (l *linter) methodOn(n ast.Node) (string, *ast.CallExpression) {
	access, _ := l.read(n)
	if access == nil || l.callOf(access) == nil {
		return "", nil
	}
	_, name := member(access)
	return name, l.callOf(access)
}

// droppedFailures finds results whose nulls are filtered out and never counted.
func (l *linter) droppedFailures() {
	for _, call := range l.fanOuts() {
		uses, _ := l.answered(call)
		if len(uses) != 1 {
			continue
		}
		list := uses[0]
		if name, flattened := l.methodOn(list); name == "flat" {
			list = flattened
		}
		name, filter := l.methodOn(list)
		if name != "filter" {
			continue
		}
		// Where the filter also judges the answers, a count taken at once cannot tell a failure from a no.
		drops, judges := l.dropsNull(argument(filter, 0))
		if drops && (judges && l.compared(filter) || !slices.ContainsFunc(l.occurrences(filter), l.counted)) {
			l.warnf(argument(filter, 0), "workflow/dropped-failures", `failed items are dropped here and never counted, so "every agent died" reads as "nothing found"; compare the lengths and report the difference`)
		}
	}
}

// dropsNull reports whether a filter's callback refuses null, and whether it refuses more.
func (l *linter) dropsNull(callback ast.Expression) (drops, more bool) {
	item, results := l.variable(parameter(callback)), l.results(callback)
	if item == nil || len(results) != 1 {
		return l.global(callback) == "Boolean", false
	}
	test := results[0]
	for both, ok := test.(*ast.BinaryExpression); ok && both.Operator == token.LOGICAL_AND; both, ok = test.(*ast.BinaryExpression) {
		test, more = both.Left, true
	}
	switch test := test.(type) {
	case *ast.BinaryExpression:
		return l.variable(test.Left) == item && is[*ast.NullLiteral](test.Right) && (test.Operator == token.NOT_EQUAL || test.Operator == token.STRICT_NOT_EQUAL), more
	case *ast.OptionalChain:
		object, _ := member(test)
		return l.variable(object) == item, true
	}
	return l.variable(test) == item, more
}

// counted reports whether the length of a list is compared with, or taken from, something.
func (l *linter) counted(list ast.Node) bool {
	access, _ := l.read(list)
	_, name := member(access)
	return l.compared(list) || name == "length" && (l.storedIn(access) != nil || l.asText(access))
}

// usesAfter returns the uses of a variable that is assigned more than once, from
// where n is stored in it to where something else is.
func (l *linter) usesAfter(n ast.Node) (uses []ast.Node, stored bool) {
	var b *syntax.Binding
	switch parent := l.Parent(n).(type) {
	case *ast.Binding:
		b = l.variable(parent.Target)
	case *ast.AssignExpression:
		if parent.Operator == token.ASSIGN && is[*ast.ExpressionStatement](l.Parent(parent)) {
			b = l.variable(parent.Left)
		}
	}
	if b == nil || b.Value != nil {
		return nil, false
	}
	// Only what follows in the same block is sure to see this value.
	block := l.Span(l.Parent(l.Parent(l.Parent(n))))
	end := block.End
	for _, use := range b.Uses {
		switch at := l.Span(use).Start; {
		case at < l.End(n) || at >= end:
		case ast.Node(syntax.Assigned(l.Parent(use))) == use:
			end = min(end, l.End(l.Parent(use)))
		case l.Function(use) == l.Function(n):
			uses = append(uses, use)
		}
	}
	return uses, true
}

func (l *linter) nullStages() {
	var check func(result ast.Expression)
	check = func(result ast.Expression) {
		switch result := result.(type) {
		case *ast.NullLiteral:
			l.warnf(result, "workflow/null-stage", "null from a stage ends the item, so the later stages never see it; if they should, return a marker such as { skipped: true }")
		case *ast.ConditionalExpression:
			check(result.Consequent)
			check(result.Alternate)
		case *ast.BinaryExpression:
			if result.Operator == token.COALESCE || result.Operator == token.LOGICAL_OR {
				check(result.Right)
			}
		}
	}
	for _, call := range l.calls["pipeline"] {
		for i := 1; i < len(call.ArgumentList)-1; i++ {
			for _, result := range l.results(l.origin(call.ArgumentList[i])) {
				if !l.passesOnFailure(result) {
					check(result)
				}
			}
		}
	}
}

// passesOnFailure reports whether a result is under `if (!x)` or after `x ?`: a null that is not on purpose.
func (l *linter) passesOnFailure(result ast.Expression) bool {
	if choice, ok := result.(*ast.ConditionalExpression); ok {
		return is[*ast.Identifier](choice.Test)
	}
	for parent := range l.Ancestors(result) {
		if branch, ok := parent.(*ast.IfStatement); ok {
			not, ok := branch.Test.(*ast.UnaryExpression)
			return ok && is[*ast.Identifier](not.Operand)
		} else if is[*ast.CatchStatement](parent) {
			return true
		} else if syntax.IsFunction(parent) {
			break
		}
	}
	return false
}

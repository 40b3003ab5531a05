package lint

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"cliplan/lang/phrase"
	"cliplan/lang/seq"
)

// promise reports whether e is certainly a promise.
func (l *linter) promise(e ast.Expression) bool { return l.promiseWithin(e, 3) }

func (l *linter) promiseWithin(e ast.Expression, calls int) bool {
	e = l.origin(e)
	for object, name, _ := method(e); phrase.Among("then catch finally", name); object, name, _ = method(e) {
		e = object
	}
	call, ok := e.(*ast.CallExpression)
	return ok && l.givesPromise(call.Callee, calls)
}

// givesPromise reports whether calling function certainly does, looking through so many calls.
func (l *linter) givesPromise(function ast.Expression, calls int) bool {
	function = l.origin(function)
	if phrase.Among("agent parallel pipeline workflow", l.global(function)) || isAsync(function) {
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
	return is[*ast.ExpressionStatement](l.Parent(n)) || is[*ast.IfStatement](l.Parent(n)) || l.inResult(n) || access != nil && !phrase.Among("then catch finally", name) || l.asText(n) ||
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

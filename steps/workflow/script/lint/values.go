package lint

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"cliplan/lang/phrase"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script/syntax"
)

// args finds fields read from args that may be text or undefined.
func (l *linter) args() {
	uses := seq.Map(l.uses["args"], func(use *ast.Identifier) ast.Node { return use })
	if access := l.firstUnchecked(uses); access != nil && !l.caught(access) {
		l.warnf(access, "workflow/args-undefined", "args is undefined when none is given, and this then throws; test it first, or use args?.")
	}
	// `const input = args ?? {}` is args under another name.
	for _, use := range slices.Clone(uses) {
		if fallback, ok := l.Parent(use).(*ast.BinaryExpression); ok && fallback.Left == use && (fallback.Operator == token.COALESCE || fallback.Operator == token.LOGICAL_OR) {
			uses = append(uses, l.occurrences(fallback)...)
		} else if b := l.storedIn(use); b != nil {
			uses = append(uses, usesOf(b)...)
		}
	}
	var firstField ast.Node
	for _, use := range uses {
		if call := l.passedTo(use); call != nil && (l.callsStatic(call) == "JSON.parse" || l.variable(call.Callee) != nil) || l.askedIfText(use) {
			return
		}
		access := l.dereference(use)
		if optional, _ := l.read(use); access == nil {
			access = optional
		}
		if _, name := member(access); access != nil && firstField == nil && l.callOf(access) == nil && name != "length" {
			firstField = access
		}
	}
	if firstField != nil {
		l.warnf(firstField, "workflow/args-text", "args can arrive as JSON text, which has no fields; start with const input = typeof args === 'string' ? JSON.parse(args) : args")
	}
}

func (l *linter) askedIfText(n ast.Node) bool {
	test, ok := l.Parent(n).(*ast.UnaryExpression)
	return ok && test.Operator == token.TYPEOF && syntax.Any(l.Parent(test), func(n ast.Node) bool {
		text, ok := n.(*ast.StringLiteral)
		return ok && text.Value == "string"
	})
}

// isObject reports whether e is an object that turns into "[object Object]".
func (l *linter) isObject(e ast.Expression) bool {
	switch e := l.origin(e).(type) {
	case *ast.ObjectLiteral:
		return !slices.ContainsFunc(e.Value, func(p ast.Property) bool {
			name, _, _ := syntax.Member(p)
			return name == "toString" || name == ""
		})
	case *ast.AwaitExpression:
		if l.called(e.Argument) == "agent" {
			s := l.option(e.Argument.(*ast.CallExpression), "schema")
			return s != nil && s.Value.Kind() == value.ObjectKind
		}
	}
	return false
}

func (l *linter) isList(e ast.Expression) bool {
	awaited, ok := l.origin(e).(*ast.AwaitExpression)
	return is[*ast.ArrayLiteral](l.origin(e)) || ok && phrase.Among("parallel pipeline", l.called(awaited.Argument))
}

func (l *linter) objectsAsText() {
	for _, n := range l.Nodes {
		e, ok := n.(ast.Expression)
		if !ok || is[*ast.BinaryExpression](n) {
			continue
		}
		call := l.passedTo(n)
		switch first := call != nil && argument(call, 0) == e; {
		case first && l.called(call) == "log" && (l.isObject(e) || l.isList(e)):
			l.warnf(n, "workflow/log-object", "log prints a placeholder for an object; use JSON.stringify")
		case l.isObject(e) && (l.asText(n) || first && l.called(call) == "agent"):
			l.warnf(n, "workflow/object-as-text", `%s is an object and becomes "[object Object]" here; use JSON.stringify`, l.Quote(n))
		}
	}
}

// lostCollections finds a Map or Set in what the script or a concurrent function returns.
func (l *linter) lostCollections() {
	var check func(ast.Expression, int)
	check = func(e ast.Expression, depth int) {
		switch origin := l.origin(e).(type) {
		case *ast.NewExpression:
			if name := l.global(origin.Callee); phrase.Among("Map Set", name) {
				l.warnf(e, "workflow/lost-collection", "a %s arrives empty once it is returned to the runtime; spread it into an array, or use Object.fromEntries", name)
			}
		case *ast.ObjectLiteral:
			for _, property := range origin.Value {
				if _, key, holds := syntax.Member(property); key != nil && depth < 3 {
					check(holds, depth+1)
				}
			}
		}
	}
	functions := []ast.Node{l.Root}
	for _, call := range l.calls["pipeline"] {
		if last := len(call.ArgumentList) - 1; last > 0 {
			functions = append(functions, l.origin(call.ArgumentList[last]))
		}
	}
	for _, call := range l.calls["parallel"] {
		functions = append(functions, l.thunks(call)...)
	}
	for _, function := range functions {
		for _, result := range l.results(function) {
			check(result, 0)
		}
	}
}

// thunks returns the functions that a call of parallel is seen to run.
func (l *linter) thunks(call *ast.CallExpression) (functions []ast.Node) {
	elements, _ := l.items(argument(call, 0))
	for _, element := range elements {
		functions = append(functions, l.origin(element))
	}
	return functions
}

func (l *linter) instanceofError() {
	for _, use := range l.uses["Error"] {
		test, ok := l.Parent(use).(*ast.BinaryExpression)
		if !ok || test.Operator != token.INSTANCEOF || l.variable(test.Left) == nil {
			continue
		}
		var guarded ast.Node
		switch scope := l.variable(test.Left).Scope; {
		case is[*ast.CatchStatement](scope):
			guarded = l.Parent(scope).(*ast.TryStatement).Body
		case l.passedTo(scope) != nil:
			if object, name, _ := method(l.passedTo(scope)); name == "catch" {
				guarded = object
			}
		}
		// The usual `e instanceof Error ? e.message : String(e)` reads well either way.
		choice, _ := l.Parent(test).(*ast.ConditionalExpression)
		if l.runsAgents(guarded) && (choice == nil || l.called(choice.Alternate) != "String") {
			l.warnf(test, "workflow/instanceof-error", "the runtime's errors are not instances of the script's Error, so this is false for them; test the name or message")
		}
	}
}

func (l *linter) runsAgents(n ast.Node) bool {
	return l.reaches(n, func(n ast.Node) bool { return phrase.Among("agent parallel pipeline workflow", l.called(n)) })
}

// reaches reports whether test holds for a node in n, or in a function that n names.
func (l *linter) reaches(n ast.Node, test func(ast.Node) bool) bool {
	seen := map[*syntax.Binding]bool{}
	var follow func(ast.Node) bool
	follow = func(n ast.Node) bool {
		if b := l.variable(n); b != nil && syntax.IsFunction(b.Value) && !seen[b] {
			seen[b] = true
			return syntax.Any(b.Value, follow)
		}
		return test(n)
	}
	return syntax.Any(n, follow)
}

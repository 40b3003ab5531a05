package lint

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"cliplan/lang/phrase"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script/syntax"
)

func is[T ast.Node](n ast.Node) bool { _, ok := n.(T); return ok }

// global returns n's name if it is one that the script does not declare.
func (l *linter) global(n ast.Node) string {
	if name, ok := n.(*ast.Identifier); ok && l.Binding(name) == nil {
		return name.Name.String()
	}
	return ""
}

// called returns the name of the global that n calls, if it does.
func (l *linter) called(n ast.Node) string {
	if call, ok := n.(*ast.CallExpression); ok {
		return l.global(call.Callee)
	}
	return ""
}

// variable returns the variable that n names, or nil.
func (l *linter) variable(n ast.Node) *syntax.Binding {
	name, _ := n.(*ast.Identifier)
	return l.Binding(name)
}

// member takes apart `object.name`, `object?.name` and `object['name']`.
func member(n ast.Node) (object ast.Expression, name string) {
	switch n := n.(type) {
	case *ast.OptionalChain:
		return member(n.Expression)
	case *ast.DotExpression:
		object, name = n.Left, n.Identifier.Name.String()
	case *ast.BracketExpression:
		if object = n.Left; is[*ast.StringLiteral](n.Member) {
			name = n.Member.(*ast.StringLiteral).Value.String()
		}
	}
	if optional, ok := object.(*ast.Optional); ok {
		object = optional.Expression
	}
	return object, name
}

// method takes apart `object.name(...)`.
func method(n ast.Node) (object ast.Expression, name string, arguments []ast.Expression) {
	if chain, ok := n.(*ast.OptionalChain); ok {
		n = chain.Expression
	}
	if call, ok := n.(*ast.CallExpression); ok {
		object, name = member(call.Callee)
		arguments = call.ArgumentList
	}
	return object, name, arguments
}

// static returns "Date.now" for a member of a global, or "".
func (l *linter) static(n ast.Node) string {
	if object, name := member(n); l.global(object) != "" {
		return l.global(object) + "." + name
	}
	return ""
}

// callsStatic returns "JSON.parse" for a call of a member of a global, or "".
func (l *linter) callsStatic(n ast.Node) string {
	if call, ok := n.(*ast.CallExpression); ok {
		return l.static(call.Callee)
	}
	return ""
}

// read returns the access that reads a property of n, if any, and whether it is `?.`.
func (l *linter) read(n ast.Node) (access ast.Node, optional bool) {
	access = l.Parent(n)
	if optional = is[*ast.Optional](access); optional {
		access = l.Parent(access)
	}
	if object, _ := member(access); object == nil || ast.Node(object) != n {
		return nil, false
	}
	return access, optional
}

// callOf returns the call whose callee is n, or nil.
func (l *linter) callOf(n ast.Node) *ast.CallExpression {
	if call, ok := l.Parent(n).(*ast.CallExpression); ok && call.Callee == n {
		return call
	}
	return nil
}

// passedTo returns the call that has n as an argument, or nil.
func (l *linter) passedTo(n ast.Node) *ast.CallExpression {
	if call, ok := l.Parent(n).(*ast.CallExpression); ok && call.Callee != n {
		return call
	}
	return nil
}

// storedIn returns the variable that holds n for good, or nil.
func (l *linter) storedIn(n ast.Node) *syntax.Binding {
	if declaration, ok := l.Parent(n).(*ast.Binding); ok {
		if b := l.variable(declaration.Target); b != nil && b.Value != nil && ast.Node(b.Value) == n {
			return b
		}
	}
	return nil
}

// occurrences returns the places where the value of n shows: n itself, or the uses of its variable.
func (l *linter) occurrences(n ast.Node) []ast.Node {
	if b := l.storedIn(n); b != nil {
		return usesOf(b)
	}
	return []ast.Node{n}
}

func usesOf(b *syntax.Binding) (uses []ast.Node) {
	for _, use := range b.Uses {
		uses = append(uses, use)
	}
	return uses
}

// origin follows variables that are never assigned again to the expression behind them.
func (l *linter) origin(e ast.Expression) ast.Expression {
	for range 16 {
		b := l.variable(e)
		if b == nil || b.Value == nil {
			break
		}
		e = b.Value
	}
	return e
}

func argument(call *ast.CallExpression, i int) ast.Expression {
	if i >= len(call.ArgumentList) || slices.ContainsFunc(call.ArgumentList[:i+1], func(e ast.Expression) bool { return is[*ast.SpreadElement](e) }) {
		return nil
	}
	return call.ArgumentList[i]
}

// results returns the expressions that a function can return.
func (l *linter) results(function ast.Node) (results []ast.Expression) {
	var visit func(ast.Node)
	visit = func(n ast.Node) {
		switch n := n.(type) {
		case *ast.ExpressionBody:
			results = append(results, n.Expression)
		case *ast.ReturnStatement:
			if n.Argument != nil {
				results = append(results, n.Argument)
			}
		case ast.Statement:
			syntax.Children(n, visit)
		}
	}
	if syntax.IsFunction(function) {
		syntax.Children(function, visit)
	}
	return results
}

// parameter returns what a function's first argument is stored into, or nil.
func parameter(function ast.Node) ast.Expression {
	if list := syntax.Parameters(function); list != nil && len(list.List) > 0 {
		return list.List[0].Target
	}
	return nil
}

// mentions reports whether a global is used anywhere in n.
func (l *linter) mentions(n ast.Node, name string) bool {
	return syntax.Any(n, func(n ast.Node) bool { return l.global(n) == name })
}

// tested reports whether the value of n decides something, or has a fallback.
func (l *linter) tested(n ast.Node) bool {
	switch parent := l.Parent(n).(type) {
	case *ast.IfStatement, *ast.WhileStatement, *ast.DoWhileStatement, *ast.ForStatement:
		return true
	case *ast.ConditionalExpression:
		return parent.Test == n
	case *ast.UnaryExpression:
		return parent.Operator == token.NOT || parent.Operator == token.TYPEOF
	case *ast.BinaryExpression:
		switch parent.Operator {
		case token.LOGICAL_AND, token.LOGICAL_OR, token.COALESCE:
			return parent.Left == n || l.tested(parent)
		case token.EQUAL, token.NOT_EQUAL, token.STRICT_EQUAL, token.STRICT_NOT_EQUAL:
			return true
		}
	}
	return false
}

// checked reports whether n may be looked at before it is relied on: by a test,
// by `?.`, or by a function of the script's.
func (l *linter) checked(n ast.Node) bool {
	_, optional := l.read(n)
	call := l.passedTo(n)
	return optional || l.tested(n) || call != nil && (l.variable(call.Callee) != nil || l.called(call) == "Boolean" || l.callsStatic(call) == "Array.isArray")
}

// caught reports whether n is in a try block of its own function.
func (l *linter) caught(n ast.Node) bool {
	for parent, child := range l.Ancestors(n) {
		if try, ok := parent.(*ast.TryStatement); ok && try.Body == child && try.Catch != nil {
			return true
		} else if syntax.IsFunction(parent) {
			break
		}
	}
	return false
}

// concurrent reports whether n is in a function that is written inside a fan-out.
func (l *linter) concurrent(n ast.Node) bool {
	inFunction := false
	for parent := range l.Ancestors(n) {
		if inFunction = inFunction || syntax.IsFunction(parent); inFunction && phrase.Among("parallel pipeline", l.called(parent)) {
			return true
		}
	}
	return false
}

// runsInFanOut is concurrent, and also holds in a named function that a fan-out calls or has as a stage.
func (l *linter) runsInFanOut(n ast.Node) bool {
	var name ast.Node
	switch function := l.Function(n); parent := l.Parent(function).(type) {
	case *ast.FunctionDeclaration:
		name = parent.Function.Name
	case *ast.Binding:
		name = parent.Target
	}
	b := l.variable(name)
	return l.concurrent(n) || b != nil && slices.ContainsFunc(usesOf(b), func(use ast.Node) bool {
		call := l.passedTo(use)
		return l.concurrent(use) || call != nil && l.called(call) == "pipeline"
	})
}

// constant returns as much of e's value as the text shows.
func (l *linter) constant(e ast.Expression) *value.Node {
	left := 500 // variables to follow, since a few of them can spell a huge value
	var follow func(ast.Expression) *value.Node
	follow = func(e ast.Expression) *value.Node {
		if call, ok := e.(*ast.CallExpression); ok && l.callsStatic(e) == "Object.freeze" && argument(call, 0) != nil {
			return l.Literal(argument(call, 0), follow)
		}
		b := l.variable(e)
		if left--; b == nil || b.Value == nil || left < 0 {
			return nil
		}
		node := l.Literal(b.Value, follow)
		if kind := node.Value.Kind(); (kind == value.ListKind || kind == value.ObjectKind) && !l.unchanged(b) {
			return nil
		}
		return node
	}
	return l.Literal(e, follow)
}

// unchanged reports whether nothing can alter the object or list that a variable holds.
func (l *linter) unchanged(b *syntax.Binding) bool {
	if _, known := l.frozen[b]; !known {
		l.frozen[b] = !slices.ContainsFunc(usesOf(b), l.mayChange)
	}
	return l.frozen[b]
}

func (l *linter) mayChange(use ast.Node) bool {
	for access, _ := l.read(use); access != nil; access, _ = l.read(use) {
		use = access
	}
	if _, name := member(use); l.callOf(use) != nil {
		return !phrase.Among("map filter join includes indexOf slice concat some every find", name)
	}
	if call := l.passedTo(use); call != nil {
		return l.called(call) != "agent" && !phrase.Among("JSON.stringify Object.keys Object.freeze", l.callsStatic(call))
	}
	switch l.Parent(use).(type) {
	case *ast.PropertyKeyed, *ast.PropertyShort, *ast.SpreadElement, *ast.TemplateLiteral:
		return false
	}
	return true
}

package lint

import (
	"strconv"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"cliplan/lang/phrase"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script"
	"cliplan/steps/workflow/script/syntax"
)

// GuessArgs returns the values that a compiled script seems to take as args,
// going by what it does with them: an object with each field that it reads, a
// list, a text. It returns nothing for a script that never looks at args.
func GuessArgs(s *script.Script) []value.Value {
	f := follower{linter: newLinter(s), seen: map[ast.Node]bool{}}
	if len(f.uses["args"]) == 0 {
		return nil
	}
	root := &shape{}
	for _, use := range f.uses["args"] {
		f.follow(use, root)
	}
	var guesses []value.Value
	if len(root.names) > 0 {
		guesses = append(guesses, root.object(0))
	}
	if root.element != nil {
		guesses = append(guesses, root.list("item"))
	}
	return append(guesses, value.String("example"))
}

// A shape is what a script's use of a value says about it.
type shape struct {
	names   []string // of fields, in the order they are first read
	fields  map[string]*shape
	element *shape
	sample  value.Value // a default, or something that it is compared with
}

func (s *shape) field(name string) *shape {
	if s.fields[name] == nil {
		if s.fields == nil {
			s.fields = map[string]*shape{}
		}
		s.names, s.fields[name] = append(s.names, name), &shape{}
	}
	return s.fields[name]
}

func (s *shape) elements() *shape {
	if s.element == nil {
		s.element = &shape{}
	}
	return s.element
}

func (s *shape) example(name string, nth int) value.Value {
	switch {
	case s.element != nil:
		return s.list(name)
	case len(s.names) > 0:
		return s.object(nth)
	case s.sample != nil:
		return s.sample
	case nth > 0:
		name += "-" + strconv.Itoa(nth)
	}
	return value.String(name)
}

func (s *shape) object(nth int) value.Value {
	o := value.NewObject(len(s.names))
	for _, name := range s.names {
		o.Set(name, s.fields[name].example(name, nth))
	}
	return o
}

func (s *shape) list(name string) value.Value {
	return value.List{s.element.example(name, 1), s.element.example(name, 2)}
}

// A follower traces a value through a script. Each node is given to one shape
// only, which bounds the work and ends every cycle.
type follower struct {
	*linter
	seen map[ast.Node]bool
}

// follow learns from what is done with the value of n.
func (f follower) follow(n ast.Node, s *shape) {
	if f.seen[n] {
		return
	}
	f.seen[n] = true
	if access, _ := f.read(n); access != nil {
		f.access(access, s)
		return
	}
	switch parent := f.Parent(n).(type) {
	case *ast.OptionalChain:
		f.follow(parent, s)
	case *ast.BinaryExpression:
		f.operand(parent, n, s)
	case *ast.ConditionalExpression:
		if parent.Test != n {
			f.follow(parent, s)
		}
	case *ast.Binding:
		if parent.Initializer == n {
			f.store(parent.Target, s)
		}
	case *ast.AssignExpression:
		if parent.Right == n {
			f.store(parent.Left, s)
		}
	case *ast.ForOfStatement:
		if into, ok := parent.Into.(*ast.ForDeclaration); ok && parent.Source == n {
			f.store(into.Target, s.elements())
		}
	case *ast.SpreadElement:
		if is[*ast.ObjectLiteral](f.Parent(parent)) {
			f.follow(f.Parent(parent), s)
		} else {
			s.elements()
		}
	case *ast.CallExpression:
		f.passed(parent, n, s)
	case *ast.ReturnStatement, *ast.ExpressionBody:
		f.returned(f.Function(n), s)
	}
}

func (f follower) access(access ast.Node, s *shape) {
	_, name := member(access)
	call := f.callOf(access)
	switch {
	case call == nil && name != "" && name != "length":
		f.follow(access, s.field(name))
	case call == nil:
	case phrase.Among("map flatMap forEach filter find some every join", name):
		f.callback(argument(call, 0), 0, s.elements())
		if name == "filter" {
			f.follow(call, s)
		}
	case phrase.Among("slice trim", name):
		f.follow(call, s)
	}
}

func (f follower) operand(e *ast.BinaryExpression, n ast.Node, s *shape) {
	switch e.Operator {
	case token.LOGICAL_OR, token.COALESCE:
		f.follow(e, s)
		f.resembles(e.Right, s)
	case token.LOGICAL_AND:
		if e.Right == n {
			f.follow(e, s)
		}
	case token.STRICT_EQUAL, token.STRICT_NOT_EQUAL, token.LESS, token.LESS_OR_EQUAL, token.GREATER, token.GREATER_OR_EQUAL:
		f.resembles(e.Right, s)
	}
}

// resembles learns from a literal that stands in for the value.
func (f follower) resembles(e ast.Expression, s *shape) {
	if e == nil {
		return
	}
	switch v := f.Literal(e, nil).Value; v.Kind() {
	case value.ListKind:
		s.elements()
	case value.BoolKind, value.NumberKind, value.StringKind:
		if s.sample == nil && v != value.String("") {
			s.sample = v
		}
	}
}

func (f follower) store(target ast.Node, s *shape) {
	switch target := target.(type) {
	case *ast.Identifier:
		if b := f.Binding(target); b != nil {
			for _, use := range b.Uses {
				f.follow(use, s)
			}
		}
	case *ast.AssignExpression: // a part of a pattern, with its default
		f.resembles(target.Right, s)
		f.store(target.Left, s)
	case *ast.ObjectPattern:
		for _, property := range target.Properties {
			if name, key, holds := syntax.Member(property); key != nil {
				if short, ok := property.(*ast.PropertyShort); ok {
					f.resembles(short.Initializer, s.field(name))
				}
				f.store(holds, s.field(name))
			}
		}
	}
}

func (f follower) passed(call *ast.CallExpression, n ast.Node, s *shape) {
	switch static := f.callsStatic(call); {
	case static == "JSON.parse" || f.called(call) == "String":
		f.follow(call, s)
	case static == "Array.isArray":
		s.elements()
	case f.called(call) == "Number" || phrase.Among("Number.isInteger Number.isFinite Math.min Math.max", static):
		s.sample = value.Int(2)
	case f.called(call) == "pipeline" && argument(call, 0) == n:
		f.callback(argument(call, 1), 0, s.elements())
		for _, stage := range call.ArgumentList[1:] {
			f.callback(stage, 1, s.elements())
		}
	default:
		for i, e := range call.ArgumentList {
			if e == n {
				f.callback(call.Callee, i, s)
			}
		}
	}
}

// callback follows a value into a parameter of a function.
func (f follower) callback(function ast.Expression, i int, s *shape) {
	if list := syntax.Parameters(f.origin(function)); list != nil && i < len(list.List) {
		f.store(list.List[i].Target, s)
	}
}

// returned follows a value out of a function, to wherever that is called.
func (f follower) returned(function ast.Node, s *shape) {
	names := f.occurrences(function)
	if literal, ok := function.(*ast.FunctionLiteral); ok && literal.Name != nil && f.Binding(literal.Name) != nil {
		names = usesOf(f.Binding(literal.Name))
	}
	for _, name := range names {
		if call := f.callOf(name); call != nil {
			f.follow(call, s)
		}
	}
}

package cfn

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// A resolver is one call of Resolve. It keeps the first error, after which
// everything evaluates to nothing.
type resolver struct {
	given   map[string]string
	asked   map[string]bool      // the names looked for in given
	texts   map[*value.Node]text // the pieces of computed strings
	guesses []guess
	madeUp  map[string]string // the name of the guess that gave a text
	err     *hcl.Diagnostic
	naming  bool // a resource's name is being worked out, for which any guess will do

	depth, nodes, bytes int
}

// A guess is a made-up value.
type guess struct {
	name  string
	input bool // a parameter or an import, not a resource's attribute
}

func (r *resolver) guess(name, text string, input bool) {
	r.guesses, r.madeUp[text] = append(r.guesses, guess{name, input}), name
}

// A scope evaluates the nodes of one file for one stack.
type scope struct {
	*resolver
	stack  *stack
	source *lang.Source
}

func (s scope) in(other *stack) scope {
	other.template()
	return scope{s.resolver, other, other.source}
}

func (s scope) fail(at *value.Node, format string, args ...any) *value.Node {
	if s.err == nil {
		s.err = lang.Errorf(s.source.Range(at.Span), rule, format, args...)
	}
	return nil
}

// count adds to the values and pieces of text that have been computed, and reports whether that may go on.
func (s scope) count(at *value.Node, nodes int) bool {
	s.nodes += nodes
	if err := limit.TemplateWork.Check("what this template computes", s.nodes); err != nil {
		s.fail(at, "%v", err)
	}
	return s.err == nil
}

// spend is count for bytes of text.
func (s scope) spend(bytes int) bool {
	s.bytes += bytes
	if err := limit.Data.Check("the text that this template computes", s.bytes); err != nil {
		s.fail(&value.Node{}, "%v", err)
	}
	return s.err == nil
}

// enter counts one more evaluation. Unless it returns false, the caller lowers depth again.
func (s scope) enter(n *value.Node) bool {
	if s.depth >= int(limit.Nesting.Max) {
		s.fail(n, "this value depends on itself, or %v", limit.Nesting.Exceeded("its nesting"))
	}
	if s.count(n, 1) {
		s.depth++
	}
	return s.err == nil
}

// lookUp returns the substitution for a name, and notes that one would be used.
func (r *resolver) lookUp(name string) (string, bool) {
	r.asked[name] = true
	given, ok := r.given[name]
	return given, ok
}

// eval resolves the functions in n. It returns nil for AWS::NoValue and for a nil n.
func (s scope) eval(n *value.Node) *value.Node {
	if n == nil || !s.enter(n) {
		return nil
	}
	defer func() { s.depth-- }()
	if len(n.Children) == 0 {
		return n
	}
	if key := n.Children[0].Key; len(n.Children) == 1 && (key == "Ref" || strings.HasPrefix(key, "Fn::")) {
		return s.call(key, n.Children[0], n)
	}
	var parts []*value.Node
	for _, child := range n.Children {
		if child.Key == "Fn::Transform" {
			parts = append(parts, children(s.call(child.Key, child, child))...)
			continue
		}
		switch result := s.eval(child); {
		case result == child:
			parts = append(parts, child)
		case result != nil:
			member := *result
			member.Key, member.KeySpan = child.Key, child.KeySpan
			s.texts[&member] = s.texts[result]
			parts = append(parts, &member)
		}
	}
	return s.assemble(*n, parts)
}

// assemble returns the list or object n with other parts.
func (s scope) assemble(n value.Node, parts []*value.Node) *value.Node {
	if n.Children = parts; n.Value.Kind() == value.ListKind {
		n.SetElements(parts)
		return &n
	}
	object := value.NewObject(len(parts))
	for i, part := range parts {
		if object.Set(part.Key, part.Value); object.Len() == i {
			s.fail(&value.Node{Span: part.KeySpan}, "the key %q comes twice", part.Key)
		}
	}
	n.Value = object
	return &n
}

// decided evaluates something that a choice hangs on, where a stand-in would
// silently pick another definition than the one deployed.
func (s scope) decided(n *value.Node) *value.Node {
	before := len(s.guesses)
	result := s.eval(n)
	if len(s.guesses) > before && !s.naming {
		name := s.guesses[before].name
		return s.fail(n, "this depends on %s, which is known only on deployment; give it a value with substitutions = { %q = \"...\" } in a plan, or --substitution %s=VALUE", name, name, name)
	}
	return result
}

// branch follows Fn::If without evaluating the value that it picks.
func (s scope) branch(n *value.Node) *value.Node {
	for args := n.Get("Fn::If"); args != nil; args = n.Get("Fn::If") {
		switch {
		case len(args.Children) != 3:
			return s.fail(args, "Fn::If takes a condition's name and two values")
		case s.named(args.Children[0]):
			n = args.Children[1]
		default:
			n = args.Children[2]
		}
	}
	if n.Get("Ref").AsString() == "AWS::NoValue" {
		return nil
	}
	return n
}

// named evaluates the condition that n names.
func (s scope) named(n *value.Node) bool {
	conditions := s.stack.template().Get("Conditions")
	condition := conditions.Get(n.AsString())
	if condition == nil {
		s.fail(n, "there is no condition %q%s", n.AsString(), lang.Suggest(n.AsString(), keys(conditions)))
		return false
	}
	return s.in(s.stack).holds(condition)
}

func (s scope) holds(n *value.Node) bool {
	if !s.enter(n) {
		return false
	}
	defer func() { s.depth-- }()
	if name := n.Get("Condition"); name != nil {
		return s.named(name)
	}
	if args := children(n.Get("Fn::Equals")); len(args) == 2 {
		return s.str(s.decided(args[0])) == s.str(s.decided(args[1]))
	}
	if args := children(n.Get("Fn::Not")); len(args) == 1 {
		return !s.holds(args[0])
	}
	if args := either(n, "Fn::And", "Fn::Or"); args != nil {
		decisive := args.Key == "Fn::Or"
		for _, arg := range args.Children {
			if s.holds(arg) == decisive {
				return decisive
			}
		}
		return !decisive
	}
	truth := s.str(s.decided(n))
	if truth != "true" && truth != "false" {
		s.fail(n, "a condition is true, false, Fn::Equals, Fn::Not, Fn::And or Fn::Or")
	}
	return truth == "true"
}

// text returns the pieces of an evaluated scalar.
func (s scope) text(n *value.Node) text {
	switch {
	case n == nil:
		return nil
	case n.Value.Kind() == value.ListKind || n.Value.Kind() == value.ObjectKind:
		s.fail(n, "expected text here, got %s", value.Describe(n.Value))
		return nil
	case s.texts[n] != nil:
		return s.texts[n]
	}
	return text{{s: scalarText(n), scalar: n}}
}

func (s scope) str(n *value.Node) string { return s.text(n).String() }

// computed places a value at the function that gave it.
func (s scope) computed(v value.Value, at *value.Node) *value.Node {
	if list, _ := v.(value.List); v == nil || !s.count(at, len(list)) {
		return nil
	}
	n := value.NodeOf(v, at.Span)
	for _, part := range append([]*value.Node{n}, n.Children...) {
		if len(part.Children) == 0 {
			s.texts[part] = s.bounded(text{{s: scalarText(part), scalar: part, offset: -1, computed: true}})
		}
	}
	return n
}

func (s scope) joined(t text, at *value.Node) *value.Node {
	n := &value.Node{Value: value.String(t.String()), Span: at.Span}
	s.texts[n] = t
	return n
}

func valueOf(n *value.Node) value.Value {
	if n == nil {
		return nil
	}
	return n.Value
}

func keys(objects ...*value.Node) (all []string) {
	for _, n := range objects {
		for _, child := range children(n) {
			all = append(all, child.Key)
		}
	}
	return all
}

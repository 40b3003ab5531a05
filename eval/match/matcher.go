package match

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/fn"
	"cliplan/lang/limit"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// A matcher is one call of a rule. During lint its arguments may hold unknowns,
// and then it is looked into but never applied.
type matcher struct {
	rule *rule
	args []value.Value
	size int // of the arguments, as value.Size counts
	// What the rule's build made of the arguments.
	pattern  *regexp.Regexp
	byLine   func() *regexp.Regexp // pattern, with ^ and $ as the ends of a line
	literals []string              // that are in every match of pattern
	schema   *Schema
	snapshot *snapshotOptions
}

func (*matcher) Kind() value.Kind { return value.MatcherKind }

// Size lets value.Size bound a matcher that shares its parts.
func (m *matcher) Size() int { return m.size }

func (m *matcher) String() string {
	return m.spell(func(v value.Value) string { return value.Preview(v, previewWidth) })
}

// spell writes the call, with show for each argument.
func (m *matcher) spell(show func(value.Value) string) string {
	var parts []string
	width := 0
	for _, arg := range m.args {
		if width > previewWidth {
			parts = append(parts, value.Ellipsis)
			break
		}
		parts = append(parts, show(arg))
		width += len(parts[len(parts)-1])
	}
	return m.rule.name + "(" + strings.Join(parts, ", ") + ")"
}

// kinds is a set of value kinds.
type kinds uint16

const (
	texts     kinds = 1 << value.StringKind
	lists     kinds = 1 << value.ListKind
	objects   kinds = 1 << value.ObjectKind
	numbers   kinds = 1 << value.NumberKind
	durations kinds = 1 << value.DurationKind
	anyKind         = ^kinds(0)
)

func (s kinds) has(k value.Kind) bool { return s&(1<<k) != 0 }

func (s kinds) String() string {
	var names []string
	for k := range value.UnknownKind {
		if s.has(k) {
			names = append(names, aKind(k))
		}
	}
	return strings.Join(names, " or ")
}

func aKind(k value.Kind) string {
	switch k {
	case value.NullKind:
		return "null"
	case value.ObjectKind, value.UnknownKind:
		return "an " + k.String()
	}
	return "a " + k.String()
}

// A rule declares one matcher.
type rule struct {
	name, doc, example string
	params             []fn.Param
	applies            kinds // the actual values that it can judge
	logical            bool  // its arguments judge the same value as it does, even a missing one
	searches           bool  // an argument may fail to match, or is tried in several places
	// build, if set, checks the arguments and prepares them.
	build func(*matcher, *fn.Call) error
	test  func(judge, *matcher, value.Value) outcome
	// fits, if set, finds what applies does not about a result field's type.
	fits func(*matcher, cty.Type) error
}

// Functions declares the matchers, in the order of the manual.
// The caller must not change the result.
func Functions() []fn.Function { return functions() }

var functions = sync.OnceValue(func() []fn.Function {
	rules := slices.Concat(valueRules(), searchRules(), listRules(), logicRules(), decoderRules(), snapshotRules())
	declared := make([]fn.Function, len(rules))
	for i := range rules {
		r := &rules[i]
		declared[i] = fn.Function{
			Name: r.name, Section: "Matchers", Doc: r.doc, Example: r.example,
			Params: r.params, Result: cty.DynamicPseudoType, Run: r.call, TakesUnknowns: true,
		}
	}
	return declared
})

func (r *rule) call(c *fn.Call) (value.Value, error) {
	if r.name == "absent" {
		return value.Absent{}, nil
	}
	m := &matcher{rule: r, args: slices.Clone(c.Args)}
	for i, arg := range m.args {
		m.size += len(r.name) + value.Size(arg, int(limit.Data.Max))
		if err := limit.Data.Check("this matcher", m.size); err != nil {
			return nil, err
		}
		if r.searches && Uses(arg, "snapshot") {
			return nil, &fn.ArgError{Index: i, Err: errSearchedSnapshot}
		}
	}
	if r.build != nil {
		if err := r.build(m, c); err != nil {
			return nil, err
		}
	}
	return m, nil
}

var errSearchedSnapshot = errors.New("snapshot() cannot stand in here, since --update could not tell what to write; take a snapshot of the whole value")

// expectation declares an argument that is itself an expected value.
func expectation(name string) []fn.Param {
	return []fn.Param{{Name: name, Type: cty.DynamicPseudoType, Matchers: true, Unknowns: true}}
}

func expectations(name string) []fn.Param {
	params := expectation(name)
	params[0].Variadic = true
	return params
}

func cannotFail(c *fn.Call, i int, why string) error {
	return c.Errorf(i, "this check cannot fail: %s", why)
}

func cannotPass(c *fn.Call, i int, why string) error {
	return c.Errorf(i, "this check cannot pass: %s", why)
}

// called returns v if it is a call of the named matcher, and else nil.
func called(v value.Value, name string) *matcher {
	if m, ok := v.(*matcher); ok && m.rule.name == name {
		return m
	}
	return nil
}

// IsExactly reports whether want is a call of exactly().
func IsExactly(want value.Value) bool { return called(want, "exactly") != nil }

// Uses reports whether the named matcher stands anywhere in want.
func Uses(want value.Value, name string) bool {
	inside := func(v value.Value) bool { return Uses(v, name) }
	switch w := want.(type) {
	case value.Absent:
		return name == "absent"
	case *matcher:
		return w.rule.name == name || slices.ContainsFunc(w.args, inside)
	case value.List:
		return slices.ContainsFunc(w, inside)
	case *value.Object:
		return slices.ContainsFunc(w.Members(), func(m value.Member) bool { return inside(m.Value) })
	}
	return false
}

// acceptsAll reports whether want holds for every value that is there.
func acceptsAll(want value.Value) bool {
	m, ok := want.(*matcher)
	if !ok {
		return false
	}
	switch m.rule.name {
	case "anything":
		return true
	case "not":
		return isAbsent(m.args[0])
	case "subset", "exactly", "all_of":
		return seq.Every(m.args, acceptsAll)
	}
	return false
}

func isAbsent(v value.Value) bool {
	_, ok := v.(value.Absent)
	return ok
}

// Unset is the value of a field that has none: null, except that absent() holds
// for it, and anything() and not(absent()) do not.
func Unset(want value.Value) value.Value {
	if want != nil && (Holds(want, nil) || Uses(want, "anything") || Uses(want, "absent")) {
		return nil
	}
	return value.Null{}
}

package match

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/fn"
	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
)

func valueRules() []rule {
	return []rule{{
		name: "subset", params: expectation("value"), applies: anyKind, logical: true,
		doc:     "Objects, at every depth and inside other matchers, have at least these keys. Lists have the same length and match by position.",
		example: `subset({ error = { code = "usage" } })`,
		build: func(m *matcher, c *fn.Call) error {
			if hasEmptyObject(m.args[0]) {
				return cannotFail(c, 0, `every object has at least no keys; name a key, or use of_type("object")`)
			}
			return nil
		},
		test: func(j judge, m *matcher, got value.Value) outcome {
			j.loose = true
			return j.arg(0).match(m.args[0], got)
		},
	}, {
		name: "exactly", params: expectation("value"), applies: anyKind, logical: true,
		doc:     "Objects have these keys and no others, even inside a subset().",
		example: `subset({ options = exactly({}) })`,
		test: func(j judge, m *matcher, got value.Value) outcome {
			j.loose = false
			return j.arg(0).match(m.args[0], got)
		},
	}, {
		name: "anything", applies: anyKind,
		doc:     "The value is there, and may be null.",
		example: `{ id = anything() }`,
		test:    func(j judge, _ *matcher, _ value.Value) outcome { return j.agree() },
	}, {
		name:    "absent",
		doc:     "The key or file is not there.",
		example: `subset({ password = absent() })`,
	}, {
		name: "of_type", params: []fn.Param{{Name: "type", Type: cty.String}}, applies: anyKind,
		doc:     `The value is a "string", "number", "integer", "boolean" (or "bool"), "null", "list" (or "array") or "object".`,
		example: `of_type("string")`,
		build: func(m *matcher, c *fn.Call) error {
			if name, ok := m.args[0].(value.String); ok && kindNamed(name) == value.UnknownKind {
				choices := []string{"string", "number", "integer", "boolean", "null", "list", "object"}
				return c.Errorf(0, "there is no type %s%s", value.Preview(name, previewWidth), lang.Suggest(string(name), choices))
			}
			return nil
		},
		test: testType,
		fits: func(m *matcher, t cty.Type) error {
			if name, ok := m.args[0].(value.String); ok {
				return fitsKind(kindNamed(name), m.String(), t)
			}
			return nil
		},
	}, {
		name: "sized", params: expectation("length"), applies: texts | lists | objects,
		doc:     "A list has this many elements, an object this many keys, or text this many code points. The length may be a matcher.",
		example: `sized(between(1, 10))`,
		build:   buildSized, test: testSized,
	}, {
		name: "between", applies: numbers | durations | texts,
		params:  []fn.Param{{Name: "low", Type: cty.DynamicPseudoType}, {Name: "high", Type: cty.DynamicPseudoType}},
		doc:     "A number or a duration is in this range, ends included. Null leaves an end open.",
		example: `between(null, "2s")`,
		build:   buildBetween, test: testBetween,
		fits: func(m *matcher, t cty.Type) error {
			if k := m.boundKind(); k != value.UnknownKind && (k != value.DurationKind || t != cty.String) {
				return fitsKind(k, "a range of "+k.String()+"s", t)
			}
			return nil
		},
	}}
}

// hasEmptyObject reports whether want is {}, or searches or chooses by {}. Under a key
// or in a list's place, {} does say something: that an object is there.
func hasEmptyObject(want value.Value) bool {
	switch w := want.(type) {
	case *value.Object:
		return w.Len() == 0
	case *matcher:
		return phrase.Among("all_of one_of containing every as_json", w.rule.name) && slices.ContainsFunc(w.args, hasEmptyObject)
	}
	return false
}

// kindNamed returns UnknownKind for a name that of_type does not take.
func kindNamed(name value.String) value.Kind {
	switch name {
	case "string":
		return value.StringKind
	case "number", "integer":
		return value.NumberKind
	case "boolean", "bool":
		return value.BoolKind
	case "null":
		return value.NullKind
	case "list", "array":
		return value.ListKind
	case "object":
		return value.ObjectKind
	}
	return value.UnknownKind
}

func testType(j judge, m *matcher, got value.Value) outcome {
	name := m.args[0].(value.String)
	if got.Kind() == kindNamed(name) && (name != "integer" || got.(value.Number).Rat().IsInt()) {
		return j.agree()
	}
	return j.fail(no, m, got, func(p printer) string {
		if name == "integer" {
			return "expected an integer, got " + p.describe(got)
		}
		return "expected " + aKind(kindNamed(name)) + ", got " + p.describe(got)
	})
}

func buildSized(m *matcher, c *fn.Call) error {
	length := m.args[0]
	if n, ok := length.(value.Number); ok {
		if i, whole := n.Int(); !whole || i < 0 {
			return cannotPass(c, 0, "a length is a whole number from 0")
		}
	}
	if length.Kind() == value.NullKind || isAbsent(length) || CanMatch(length, cty.Number) != nil {
		return c.Errorf(0, "a length is a number or a matcher of numbers, got %s", value.Describe(length))
	}
	r := called(length, "between")
	if acceptsAll(length) || r != nil && r.args[1].Kind() == value.NullKind && !value.IsUnknown(r.args[0]) && Holds(r, value.Int(0)) {
		return cannotFail(c, 0, "every length matches")
	}
	return nil
}

func testSized(j judge, m *matcher, got value.Value) outcome {
	n, unit := 0, ""
	switch g := got.(type) {
	case value.String:
		n, unit = utf8.RuneCountInString(string(g)), "character"
	case value.List:
		n, unit = len(g), "element"
	case *value.Object:
		n, unit = g.Len(), "key"
	}
	o := j.quiet().match(m.args[0], value.Int(n))
	if o == yes {
		return j.agree()
	}
	return j.fail(o, m, got, func(p printer) string {
		return fmt.Sprintf("expected a length of %s, got %s: %s", p.expected(m.args[0]), phrase.Count(n, unit), p.actual(got))
	})
}

// buildBetween leaves each end a number, a duration, null or an unknown.
func buildBetween(m *matcher, c *fn.Call) error {
	for i, end := range m.args {
		if d, ok := value.AsDuration(end); ok {
			m.args[i] = value.Duration(d)
		} else if k := end.Kind(); k != value.NumberKind && k != value.NullKind && k != value.UnknownKind {
			return c.Errorf(i, `an end is a number, a duration such as "2s", or null, got %s`, value.Describe(end))
		}
	}
	low, high := m.args[0], m.args[1]
	switch {
	case slices.ContainsFunc(m.args, value.IsUnknown):
	case low.Kind() == value.NullKind && high.Kind() == value.NullKind:
		return cannotFail(c, 0, `both ends are open; give one, or use of_type("number")`)
	case low.Kind() == value.NullKind || high.Kind() == value.NullKind:
	case low.Kind() != high.Kind():
		return errors.New(`one end is a number and the other a duration; give both a unit, as in "0s", or neither`)
	case order(low, high) > 0:
		return cannotPass(c, 0, "the low end is above the high end")
	}
	return nil
}

// boundKind returns what between() measures, or UnknownKind.
func (m *matcher) boundKind() value.Kind {
	for _, end := range m.args {
		if k := end.Kind(); k == value.NumberKind || k == value.DurationKind {
			return k
		}
	}
	return value.UnknownKind
}

// order compares two numbers or two durations. Null is in order with anything.
func order(a, b value.Value) int {
	if a.Kind() != b.Kind() {
		return 0
	}
	if n, ok := a.(value.Number); ok {
		return n.Cmp(b.(value.Number))
	}
	return cmp.Compare(a.(value.Duration), b.(value.Duration))
}

func testBetween(j judge, m *matcher, got value.Value) outcome {
	kind, measured := m.boundKind(), got
	if d, ok := value.AsDuration(got); ok {
		measured = value.Duration(d)
	}
	if measured.Kind() != kind {
		return j.fail(unfit, m, got, func(p printer) string { return "expected " + aKind(kind) + ", got " + p.describe(got) })
	}
	low, high := m.args[0], m.args[1]
	if order(low, measured) <= 0 && order(measured, high) <= 0 {
		return j.agree()
	}
	return j.fail(no, m, got, func(p printer) string {
		wanted := "between " + p.expected(low) + " and " + p.expected(high)
		if low.Kind() == value.NullKind {
			wanted = "at most " + p.expected(high)
		} else if high.Kind() == value.NullKind {
			wanted = "at least " + p.expected(low)
		}
		return "expected " + wanted + ", got " + p.actual(got)
	})
}

package match

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/fn"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
)

func logicRules() []rule {
	return []rule{{
		name: "not", params: expectation("expected"), applies: anyKind, logical: true, searches: true,
		doc:     "The value does not match. It still fails if the value, or a key that a subset() names, is missing, is of a type that the matcher does not apply to, or cannot be decoded.",
		example: `not(0)`,
		build: func(m *matcher, c *fn.Call) error {
			if called(m.args[0], "containing") != nil || containsSeveral(m.args[0]) {
				return c.Errorf(0, "write lacking(...) instead: not(containing(...)) would pass when only one part is missing, or when one is inside a longer element")
			}
			if each := called(m.args[0], "all_of"); each != nil && secondScalar(each.args) >= 0 {
				return cannotFail(c, 0, "no value equals two different ones; write not(one_of(a, b))")
			}
			if acceptsAll(m.args[0]) {
				return cannotPass(c, 0, "every value matches; use absent() for a key that is not there")
			}
			return nil
		},
		test: testNot,
	}, {
		name: "all_of", params: expectations("expected"), applies: anyKind, logical: true,
		doc:     "The value matches each of these.",
		example: `all_of(containing("added"), lacking("warning"))`,
		test: func(j judge, m *matcher, got value.Value) outcome {
			worst := yes
			for i := 0; i < len(m.args) && !j.settled(worst); i++ {
				worst = max(worst, j.arg(i).match(m.args[i], got))
			}
			return worst
		},
	}, {
		name: "one_of", params: expectations("choices"), applies: anyKind, logical: true, searches: true,
		doc:     "The value matches at least one of these.",
		example: `one_of(0, 1)`,
		build: func(m *matcher, c *fn.Call) error {
			negated := make([]value.Value, len(m.args))
			for i, choice := range m.args {
				if acceptsAll(choice) {
					return cannotFail(c, i, "this choice accepts every value")
				}
				if negation := called(choice, "not"); negation != nil {
					negated[i] = negation.args[0]
				}
			}
			if i := secondScalar(negated); i >= 0 {
				return cannotFail(c, i, "every value differs from one of the two; write not(one_of(a, b))")
			}
			return nil
		},
		test: testOneOf,
	}, {
		name: "conforming", params: []fn.Param{{Name: "schema", Type: cty.DynamicPseudoType}}, applies: anyKind,
		doc:     "The value is valid by a JSON Schema, draft 2020-12 or draft-07. The common formats are checked. A keyword that is unknown or would check nothing is refused, and a value of a type that no keyword at the top applies to fails.",
		example: `conforming({ type = "object", required = ["id"] })`,
		build:   buildConforming, test: testConforming,
	}}
}

// containsSeveral reports whether a containing() of several parts decides want. An
// all_of() around it says that it is meant.
func containsSeveral(want value.Value) bool {
	switch w := want.(type) {
	case *matcher:
		if phrase.Among("subset exactly one_of as_json as_jsonl as_lines", w.rule.name) {
			return slices.ContainsFunc(w.args, containsSeveral)
		}
		return w.rule.name == "containing" && len(w.args) > 1
	case *value.Object:
		return slices.ContainsFunc(w.Members(), func(m value.Member) bool { return containsSeveral(m.Value) })
	}
	return false
}

// secondScalar returns the place of a plain scalar that differs from an earlier one, or -1.
func secondScalar(values []value.Value) int {
	var first value.Value
	for i, v := range values {
		switch v.(type) {
		case value.Null, value.Bool, value.Number, value.String:
			if first = cmp.Or(first, v); !value.Equal(first, v) {
				return i
			}
		}
	}
	return -1
}

func testNot(j judge, m *matcher, got value.Value) outcome {
	inner := j.quiet()
	inner.thorough, inner.negated = true, true
	switch inner.match(m.args[0], got) {
	case no:
		return j.agree()
	case yes:
		return j.fail(no, m, got, func(p printer) string {
			return "expected anything but " + p.expected(m.args[0]) + ", got " + p.describe(got)
		})
	}
	j.negated = true
	return j.fail(unfit, m, got, func(printer) string { return "not() cannot tell: " + j.firstReason(m.args[0], got) })
}

func testOneOf(j judge, m *matcher, got value.Value) outcome {
	if len(m.args) == 1 && m.args[0].Kind() == value.ListKind && got != nil && got.Kind() != value.ListKind {
		return j.fail(unfit, m, got, func(p printer) string {
			return "the one choice is a list, got " + p.describe(got) + "; " + spreadHint(m)
		})
	}
	j.beforeTrying(len(m.args))
	worst := no
	for _, choice := range m.args {
		o := j.quiet().match(choice, got)
		if o == yes {
			return j.agree()
		}
		worst = max(worst, o)
	}
	return j.fail(worst, m, got, func(p printer) string {
		choices := strings.TrimSuffix(strings.TrimPrefix(p.expected(m), "one_of("), ")")
		return "expected one of " + choices + "; got " + p.describe(got)
	})
}

func buildConforming(m *matcher, c *fn.Call) error {
	constrains, err := checkKeywords(m.args[0])
	if err == nil && !value.Holds(m.args[0], value.UnknownKind) {
		if m.schema, err = compileOwnSchema(m.args[0]); err == nil && !constrains {
			return cannotFail(c, 0, "the schema demands nothing")
		}
	}
	if err != nil {
		return &fn.ArgError{Index: 0, Err: err}
	}
	return nil
}

func testConforming(j judge, m *matcher, got value.Value) outcome {
	if judged := m.schema.judges; !judged.has(got.Kind()) {
		return j.fail(unfit, m, got, func(p printer) string {
			message := "the schema speaks only of " + judged.String() + ", got " + p.describe(got)
			if got.Kind() == value.StringKind && judged&(lists|objects) != 0 {
				message += "; to decode it, wrap the matcher in as_json()"
			}
			return message
		})
	}
	err := m.schema.checkPrecision(got)
	if err == nil {
		err = m.schema.Validate(got)
	}
	if err == nil {
		return j.agree()
	}
	o, lead := no, "does not conform: "
	if errors.Is(err, errUndecided) {
		o, lead = unfit, ""
	}
	return j.fail(o, m, got, func(p printer) string { return lead + value.Clip(p.mask(err.Error()), 4*previewWidth) })
}

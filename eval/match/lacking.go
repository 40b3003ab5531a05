package match

import (
	"fmt"
	"slices"
	"strings"

	"cliplan/lang/value"
)

// A search that looks for the wrong thing finds nothing too, so lacking() does not
// pass where a near reading of its part is there.

func testLacking(j judge, m *matcher, got value.Value) outcome {
	j.thorough = true
	return j.lacks(m, m.args, got)
}

func (j judge) lacks(m *matcher, parts []value.Value, got value.Value) outcome {
	worst := yes
	for i, part := range parts {
		j.beforeTrying(len(parts))
		if choices := called(part, "one_of"); choices != nil {
			worst = max(worst, j.arg(i).lacks(m, choices.args, got))
		} else if list, ok := got.(value.List); ok {
			worst = max(worst, j.arg(i).listLacks(m, part, list))
		} else {
			worst = max(worst, j.arg(i).textLacks(m, part, got.(value.String)))
		}
	}
	return worst
}

func (j judge) textLacks(m *matcher, part value.Value, text value.String) outcome {
	switch j.inText(part, text) {
	case no:
		if line := matchingLine(called(part, "matching"), text); line >= 0 {
			return j.failText(unfit, m, text, line, func(p printer) string {
				return fmt.Sprintf(`found %s on line %d, if ^ and $ are the ends of a line; write (?m) for that, or \A and \z for the ends of the text`, p.expected(part), line+1)
			})
		}
		return yes
	case unfit:
		return j.fail(unfit, m, text, func(p printer) string { return "cannot look for " + p.expected(part) + " in " + p.describe(text) })
	}
	if !j.explaining() {
		return j.fail(no, m, text, nil)
	}
	offset := 0
	if s, ok := part.(value.String); ok {
		offset = strings.Index(string(text), string(s))
	} else if r := called(part, "matching"); r != nil {
		offset = r.pattern.FindStringIndex(string(text))[0]
	}
	line := strings.Count(string(text[:offset]), "\n")
	return j.failText(no, m, text, line, func(p printer) string {
		if multiline(string(text)) {
			return fmt.Sprintf("found %s on line %d", p.expected(part), line+1)
		}
		return "found " + p.expected(part) + " in " + p.describe(text)
	})
}

// listLacks does not pass when part fits none of the elements: a misspelt key
// would be lacking from any list.
func (j judge) listLacks(m *matcher, part value.Value, list value.List) outcome {
	isList := func(v value.Value) bool { return v.Kind() == value.ListKind }
	if isList(part) && len(list) > 0 && !slices.ContainsFunc(list, isList) {
		return j.fail(unfit, m, list, func(printer) string { return "no element is a list; " + spreadHint(m) })
	}
	if other := j.lacksOtherType(m, part, list); other != yes {
		return other
	} else if part.Kind() == value.StringKind {
		return j.stringsLack(m, part, list)
	}
	worst, fitted := yes, len(list) == 0
	for i, e := range list {
		o, at := j.quiet().match(part, e), j.into(value.Index(i))
		if fitted = fitted || o != unfit; o == yes {
			worst = max(worst, at.fail(no, m, e, func(p printer) string { return "found " + p.describe(e) }))
		} else if called(part, "matching") != nil && value.Holds(e, value.StringKind) {
			worst, fitted = max(worst, at.stringsLack(m, part, e)), true
		} else if part.Kind() == value.ObjectKind && HoldsSubset(part, e) {
			worst = max(worst, at.fail(unfit, m, e, func(p printer) string {
				return "found " + p.describe(e) + ", which differs only by more keys; write subset(...) to refuse it, or exactly(...) to allow it"
			}))
		}
	}
	if !fitted {
		return j.fail(unfit, m, list, func(p printer) string {
			return "cannot tell, since " + p.expected(part) + " applies to no element: " + j.firstReason(part, list[0])
		})
	}
	return worst
}

// lacksOtherType does not pass when a list has nothing of part's type, but has an
// element that is spelt like it: one a string, and the other a number or a boolean.
func (j judge) lacksOtherType(m *matcher, part value.Value, list value.List) outcome {
	spells := func(text, v value.Value) bool {
		s, ok := text.(value.String)
		return ok && (v.Kind() == value.NumberKind || v.Kind() == value.BoolKind) && string(s) == value.JSON(v)
	}
	i := slices.IndexFunc(list, func(e value.Value) bool { return spells(part, e) || spells(e, part) })
	if i < 0 || value.Holds(list, part.Kind()) {
		return yes
	}
	return j.into(value.Index(i)).fail(unfit, m, list[i], func(p printer) string {
		return "found " + p.describe(list[i]) + ", which differs from " + p.wanted(part) + " only in its type"
	})
}

// spreadHint is for a matcher that was given one list in place of several arguments.
func spreadHint(m *matcher) string {
	return fmt.Sprintf("write %s(a, b), or %[1]s(list...), to give it several values", m.rule.name)
}

func (j judge) stringsLack(m *matcher, part, got value.Value) outcome {
	worst := yes
	switch g := got.(type) {
	case value.String:
		return j.textLacks(m, part, g)
	case value.List:
		for i, e := range g {
			worst = max(worst, j.into(value.Index(i)).stringsLack(m, part, e))
		}
	case *value.Object:
		for _, e := range g.Members() {
			at := j.into(value.Key(e.Key))
			if j.inText(part, value.String(e.Key)) == yes {
				worst = max(worst, at.fail(no, m, e.Value, func(p printer) string { return "found " + p.expected(part) + " in this key" }))
			}
			worst = max(worst, at.stringsLack(m, part, e.Value))
		}
	}
	return worst
}

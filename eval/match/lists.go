package match

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/fn"
	"cliplan/lang/value"
)

func listRules() []rule {
	elements := []fn.Param{{Name: "elements", Type: cty.List(cty.DynamicPseudoType), Matchers: true, Unknowns: true}}
	fitsElements := func(m *matcher, t cty.Type) error { return CanMatch(m.args[0], t) }
	someElements := func(m *matcher, c *fn.Call) error {
		if list, ok := m.args[0].(value.List); ok && len(list) == 0 {
			return cannotFail(c, 0, "every list has no elements in it; to expect an empty list, write []")
		}
		return nil
	}
	return []rule{{
		name: "unordered", params: elements, applies: lists, searches: true,
		doc:     "The list has the same elements, each as often, in any order.",
		example: `unordered(["b", matching("^a")])`,
		test:    testUnordered, fits: fitsElements,
	}, {
		name: "in_order", params: elements, applies: lists, searches: true,
		doc:     "The list has these elements in this order, with any others before, between and after them.",
		example: `in_order(["Validate", "Done"])`,
		build:   someElements, test: testInOrder, fits: fitsElements,
	}, {
		name: "consecutive", params: elements, applies: lists, searches: true,
		doc:     "The list has these elements as an unbroken run.",
		example: `consecutive(["Charge", "Pack"])`,
		build:   someElements, test: testConsecutive, fits: fitsElements,
	}, {
		name: "every", params: expectation("element"), applies: lists, searches: true,
		doc:     "Every element of the list matches, and there is at least one.",
		example: `every(subset({ ok = true }))`,
		test:    testEvery,
		fits:    func(m *matcher, t cty.Type) error { return CanMatch(m.args[0], elementType(t)) },
	}}
}

func testEvery(j judge, m *matcher, got value.Value) outcome {
	list := got.(value.List)
	if len(list) == 0 {
		return j.fail(unfit, m, got, func(printer) string { return "expected at least one element, got an empty list" })
	}
	worst := yes
	for i := 0; i < len(list) && !j.settled(worst); i++ {
		worst = max(worst, j.arg(0).into(value.Index(i)).match(m.args[0], list[i]))
	}
	return worst
}

func testInOrder(j judge, m *matcher, got value.Value) outcome {
	want, list := m.args[0].(value.List), got.(value.List)
	next := 0
	for i, w := range want {
		found, o := j.find(w, list[next:])
		if o == yes {
			next += found + 1
			continue
		}
		at := j.arg(0).along(value.Index(i))
		earlier, anywhere := j.find(w, list)
		if earlier < 0 {
			return at.noElement(anywhere, m, w, list)
		}
		return at.failList(o, m, list, earlier, func(p printer) string {
			return fmt.Sprintf("expected %s after %s at [%d], but it comes only before that, at [%d]", p.expected(w), p.actual(list[next-1]), next-1, earlier)
		})
	}
	return j.agree()
}

func testConsecutive(j judge, m *matcher, got value.Value) outcome {
	want, list := m.args[0].(value.List), got.(value.List)
	start, longest, worst := 0, 0, no
	runs := runFinder{repeats: repeatsOf(want)}
	for from := range list {
		j.beforeTrying(len(want))
		n := runs.known(from)
		for ; n < len(want) && from+n < len(list); n++ {
			if o := j.quiet().match(want[n], list[from+n]); o != yes {
				worst = max(worst, o)
				break
			}
		}
		if n == len(want) {
			return j.agree()
		}
		if runs.found(from, n); n > longest {
			start, longest = from, n
		}
		if from+n == len(list) { // a later run would be shorter still
			break
		}
	}
	at := j.arg(0).along(value.Index(longest))
	if longest == 0 {
		return at.noElement(worst, m, want[0], list)
	}
	end := start + longest
	return at.failList(worst, m, list, end, func(p printer) string {
		came := "the list ends there"
		if end < len(list) {
			came = "got " + p.actual(list[end])
		}
		return fmt.Sprintf("expected %s right after %s at [%d]; %s", p.expected(want[longest]), p.actual(list[end-1]), end-1, came)
	})
}

func testUnordered(j judge, m *matcher, got value.Value) outcome {
	want, list := m.args[0].(value.List), got.(value.List)
	if len(want) != len(list) && j.settled(no) {
		return no
	}
	pairs := pair(j.quiet(), want, list)
	worst, searches := yes, 0
	for i, w := range want {
		if pairs.partner[i] >= 0 {
			j.agree()
			continue
		}
		o := no
		if searches++; j.thorough && searches <= maxMismatches { // a search for each would be quadratic
			_, o = j.find(w, list)
		}
		worst = max(worst, j.arg(0).along(value.Index(i)).unpaired(max(o, no), m, w, list))
	}
	for i, e := range list {
		if pairs.owner[i] < 0 {
			worst = max(worst, j.into(value.Index(i)).unexpectedElement(m, e))
		}
	}
	return worst
}

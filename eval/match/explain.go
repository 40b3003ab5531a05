package match

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// differ explains two values that are not equal, and not both lists or both objects.
func (j judge) differ(o outcome, want, got value.Value) outcome {
	if j.log == nil {
		return o
	}
	if w, ok := want.(value.String); ok {
		if g, ok := got.(value.String); ok {
			return j.otherText(w, g)
		}
	}
	return j.fail(o, want, got, func(p printer) string {
		if got != nil && (want.Kind() == got.Kind() || got.Kind() == value.DurationKind && want.Kind() == value.StringKind) {
			return "expected " + p.expected(want) + ", got " + p.actual(got)
		}
		return "expected " + p.wanted(want) + ", got " + p.describe(got)
	})
}

func (j judge) otherText(want, got value.String) outcome {
	if !j.explaining() {
		return j.fail(no, want, got, nil)
	}
	w, g := j.log.mask(string(want)), j.log.mask(string(got))
	message := func(printer) string { return textDifference(w, g) }
	if !multiline(w) && !multiline(g) && max(len(w), len(g)) <= previewWidth {
		return j.fail(no, want, got, message)
	}
	j.addText(func(room int) []string { return diffLines(w, g, room) })
	return j.mismatch(no, want, message)
}

func (j judge) misapplied(m *matcher, got value.Value) outcome {
	return j.fail(unfit, m, got, func(p printer) string {
		return fmt.Sprintf("%s() applies to %s, got %s%s", m.rule.name, m.rule.takes(), p.describe(got), m.rule.hint(got.Kind()))
	})
}

func (j judge) missingKey(m value.Member, want, got *value.Object) outcome {
	return j.fail(unfit, m.Value, nil, func(p printer) string {
		others := slices.DeleteFunc(got.Keys(), func(key string) bool { return want.Index(key) >= 0 })
		message := p.expected(value.String(m.Key)) + " is missing"
		if closest := lang.Closest(m.Key, others); closest != "" {
			return message + "; did you mean " + p.expected(value.String(closest)) + "?"
		}
		if j.loose && got.Len() > 0 {
			return message + "; the keys are " + p.expected(value.Strings(got.Keys()))
		}
		return message
	})
}

func (j judge) unexpectedKey(m value.Member, want *value.Object) {
	j.addRow('+', want, m.Value)
	j.mismatch(no, want, func(p printer) string {
		return "unexpected key " + p.expected(value.String(m.Key)) + " with " + p.describe(m.Value)
	})
}

func (j judge) unexpectedElement(m *matcher, e value.Value) outcome {
	j.addRow('+', m, e)
	return j.mismatch(no, m, func(p printer) string { return "unexpected element " + p.actual(e) })
}

// unpaired explains an element of unordered() that has no partner.
func (j judge) unpaired(o outcome, m *matcher, want value.Value, list value.List) outcome {
	j.addRowAt("[*]", '-', want, want)
	return j.mismatch(o, m, func(p printer) string {
		if found, _ := j.find(want, list); found >= 0 {
			return "too few elements match " + p.expected(want)
		}
		return "no element matches " + p.expected(want)
	})
}

// noElement explains that nothing in list matches want.
func (j judge) noElement(o outcome, m *matcher, want value.Value, list value.List) outcome {
	return j.failList(o, m, list, 0, func(p printer) string {
		message := "no element matches " + p.expected(want) + " in " + p.actual(list)
		if part, ok := want.(value.String); ok {
			if i := slices.IndexFunc(list, func(e value.Value) bool { s, _ := e.(value.String); return strings.Contains(string(s), string(part)) }); i >= 0 {
				return fmt.Sprintf("%s; it is only a part of [%d], which containing(containing(...)) would find", message, i)
			}
		} else if i := j.closest(want, list); i >= 0 {
			return fmt.Sprintf("no element matches %s; the closest is [%d]: %s", p.expected(want), i, j.firstReason(want, list[i]))
		}
		return message
	})
}

// closest returns the object in list that agrees with want in most places, or -1.
func (j judge) closest(want value.Value, list value.List) int {
	const tried = 200
	best, most := -1, -1
	for i, e := range list[:min(len(list), tried)] {
		if e.Kind() == value.ObjectKind {
			if agreed := j.aside(want, e).agreed; agreed > most {
				best, most = i, agreed
			}
		}
	}
	return best
}

// failList records a mismatch, and lists the elements around one if a message cannot hold them.
func (j judge) failList(o outcome, m *matcher, list value.List, around int, message func(printer) string) outcome {
	if !j.explaining() {
		return j.mismatch(o, m, message)
	}
	p := j.printer(m)
	p.width = rowWidth
	if !p.private && len(list) > 0 && (around > 0 || value.Size(list, previewWidth)+len(list) > previewWidth) {
		j.addText(func(room int) []string {
			return listing(len(list), around, room, "element", func(i int) string { return p.safe(fmt.Sprintf("[%d]  %s", i, p.actual(list[i]))) })
		})
	}
	return j.mismatch(o, m, message)
}

// failText records a mismatch, and lists the lines around one if a message cannot hold them.
func (j judge) failText(o outcome, want value.Value, text value.String, line int, message func(printer) string) outcome {
	if j.explaining() && !j.printer(want).private && (multiline(string(text)) || len(text) > previewWidth) {
		j.addText(func(room int) []string { return listLines(j.log.mask(string(text)), line, room) })
	}
	return j.mismatch(o, want, message)
}

// otherLength explains lists of different lengths by aligning their elements, so
// that one missing element does not show as a difference in all that follow it.
func (j judge) otherLength(want, got value.List) outcome {
	if j.log == nil {
		return no
	}
	j.mismatch(no, want, func(p printer) string {
		return fmt.Sprintf("expected %s, got %d: %s", phrase.Count(len(want), "element"), len(got), p.actual(got))
	})
	if len(j.log.rows) >= maxRows {
		return no
	}
	l := j.log
	before, count := len(l.mismatches), l.count
	diffs, complete := j.align(want, got)
	for _, d := range diffs {
		w, g := d.Start, d.ReplStart
		for ; w < d.End && g < d.ReplEnd && !l.moreRows; w, g = w+1, g+1 {
			j.element(want, w, got, g)
		}
		for ; w < d.End; w++ {
			j.into(value.Index(w)).addRow('-', want, want[w])
		}
		for ; g < d.ReplEnd; g++ {
			j.into(value.Index(g)).addRow('+', want, got[g])
		}
	}
	l.mismatches, l.count, l.moreRows = l.mismatches[:before], count, l.moreRows || !complete
	return no
}

// align is not complete if the differences lie further apart than diffWindow.
func (j judge) align(want, got value.List) (diffs []lcs.Diff, complete bool) {
	start, w, g := 0, len(want), len(got)
	for start < min(w, g) && j.quiet().match(want[start], got[start]) == yes {
		start++
	}
	for start < min(w, g) && j.quiet().match(want[w-1], got[g-1]) == yes {
		w, g = w-1, g-1
	}
	j.log.agreed += start + len(want) - w
	complete = max(w, g)-start <= diffWindow
	w, g = min(w, start+diffWindow), min(g, start+diffWindow)
	diffs = lcs.DiffLines(seq.Map(want[start:w], value.JSON), seq.Map(got[start:g], value.JSON))
	if !complete && len(diffs) > 1 { // the last may only be where the windows were cut
		diffs = diffs[:len(diffs)-1]
	}
	j.log.agreed += w - start
	for i, d := range diffs {
		j.log.agreed -= d.End - d.Start
		diffs[i] = lcs.Diff{Start: start + d.Start, End: start + d.End, ReplStart: start + d.ReplStart, ReplEnd: start + d.ReplEnd}
	}
	return diffs, complete
}

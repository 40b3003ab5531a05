package match

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"cliplan/eval/fn"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

func buildMatching(m *matcher, c *fn.Call) (err error) {
	source, ok := m.args[0].(value.String)
	if !ok {
		return nil
	}
	if m.pattern, err = regexp.Compile(string(source)); err != nil {
		return &fn.ArgError{Index: 0, Err: err}
	}
	m.byLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?m)" + string(source)) })
	tree, _ := syntax.Parse(string(source), syntax.Perl) // as Compile just has
	if literals(tree, func(text string) { m.literals = append(m.literals, text) }); matchesAll(tree) {
		return cannotFail(c, 0, `the expression finds a match, if only an empty one, in any text; anchor it with ^ and $, or use of_type("string")`)
	}
	return nil
}

func testMatching(j judge, m *matcher, got value.Value) outcome {
	text := got.(value.String)
	if m.pattern.MatchString(string(text)) {
		return j.agree()
	}
	return j.failText(no, m, text, 0, func(p printer) string {
		message := "no match for " + p.expected(m.args[0]) + " in " + p.describe(got)
		if trimmed := strings.TrimRight(string(text), "\r\n"); len(trimmed) < len(text) && m.pattern.MatchString(trimmed) {
			message += "; it would match without the final newline"
		} else if line := matchingLine(m, text); line >= 0 {
			message += fmt.Sprintf("; with (?m) before it, it would match line %d", line+1)
		}
		return message
	})
}

// matchesAll recognises the usual ways to write an expression that matches any text.
func matchesAll(re *syntax.Regexp) bool {
	atStart := func(re *syntax.Regexp) bool { return matchesEmpty(re, syntax.OpBeginText, syntax.OpBeginLine) }
	atEnd := func(re *syntax.Regexp) bool { return matchesEmpty(re, syntax.OpEndText, syntax.OpEndLine) }
	atLineEnd := func(re *syntax.Regexp) bool { return matchesEmpty(re, syntax.OpEndLine) }
	if re.Op == syntax.OpConcat {
		for i, sub := range re.Sub {
			after := re.Sub[i+1:]
			if sub.Op == syntax.OpStar && seq.Every(re.Sub[:i], atStart) && (sub.Sub[0].Op == syntax.OpAnyChar && seq.Every(after, atEnd) || sub.Sub[0].Op == syntax.OpAnyCharNotNL && seq.Every(after, atLineEnd)) {
				return true
			}
		}
	}
	return atStart(re) || atEnd(re)
}

// matchesEmpty reports whether re matches the empty text at a place where the anchors hold.
func matchesEmpty(re *syntax.Regexp, anchors ...syntax.Op) bool {
	empty := func(sub *syntax.Regexp) bool { return matchesEmpty(sub, anchors...) }
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpStar, syntax.OpQuest:
		return true
	case syntax.OpRepeat:
		return re.Min == 0 || empty(re.Sub[0])
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return seq.Every(re.Sub, empty)
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, empty)
	}
	return slices.Contains(anchors, re.Op)
}

// matchingLine returns the first line, from 0, on which a matching() that finds nothing
// in text would find something if ^ and $ were the ends of a line; or -1.
func matchingLine(m *matcher, text value.String) int {
	if m == nil || !strings.Contains(string(text), "\n") || !strings.ContainsAny(m.pattern.String(), "^$") || m.pattern.MatchString("") {
		return -1
	}
	found := m.byLine().FindStringIndex(string(text))
	if found == nil {
		return -1
	}
	return strings.Count(string(text[:found[0]]), "\n")
}

// literals yields texts that are inside every match of re.
func literals(re *syntax.Regexp, yield func(string)) {
	switch re.Op {
	case syntax.OpLiteral:
		// The replacement character also matches bytes that are not UTF-8.
		if re.Flags&syntax.FoldCase == 0 && !slices.Contains(re.Rune, '\uFFFD') {
			yield(string(re.Rune))
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range re.Sub {
			literals(sub, yield)
		}
	}
}

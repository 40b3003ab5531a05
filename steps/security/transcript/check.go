package transcript

import (
	"fmt"
	"slices"
	"strings"

	"cliplan/eval"
	"cliplan/eval/match"
	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
)

// A Matcher picks calls. What it leaves out may be anything.
type Matcher struct {
	Tool     string      // the whole name, with * for any text
	Input    value.Value // a subset of the call's
	Status   Status
	Turn     *int
	Subagent *bool

	written value.Value
}

// Matches reports whether the matcher picks a call.
func (m Matcher) Matches(c Call) bool {
	return eval.Glob(m.Tool, c.Tool) && (m.Status == "" || m.Status == c.Status) &&
		(m.Turn == nil || *m.Turn == c.Turn) && (m.Subagent == nil || *m.Subagent == c.Subagent) &&
		(m.Input == nil || match.HoldsSubset(m.Input, c.Input))
}

func (m Matcher) count(calls []Call) (n int) {
	for _, call := range calls {
		if m.Matches(call) {
			n++
		}
	}
	return n
}

func (m Matcher) String() string { return value.Preview(m.written, 200) }

// A Check is one demand on the calls of a transcript: that a Sequence occurs, or
// else that the number of calls, all or those that Called picks, is in bounds.
type Check struct {
	Called   *Matcher
	Min, Max int // Max is negative for no bound
	Sequence []Matcher
	Exact    bool
}

// Reason says why the check fails, or is empty if it holds.
func (c Check) Reason(t *Transcript) string {
	calls := t.Calls
	if c.Sequence != nil {
		return c.sequenceReason(calls)
	}
	n, what := len(calls), "in all"
	if c.Called != nil {
		n, what = c.Called.count(calls), "matching "+c.Called.String()
	}
	switch {
	case n < c.Min:
		return fmt.Sprintf("expected at least %s %s, got %d%s", phrase.Count(c.Min, "call"), what, n, otherStatuses(c.Called, calls))
	case c.Max == 0 && n > 0:
		return fmt.Sprintf("expected no call %s, got %d", what, n)
	case c.Max > 0 && n > c.Max:
		return fmt.Sprintf("expected at most %s %s, got %d", phrase.Count(c.Max, "call"), what, n)
	case n == 0 && c.Called != nil && !slices.ContainsFunc(t.Offered, func(tool string) bool { return eval.Glob(c.Called.Tool, tool) }):
		if meant := Meant(c.Called.Tool, t.Offered); meant != "" {
			return fmt.Sprintf("the agent had no tool %q, so this could not fail; did you mean %q?", c.Called.Tool, meant)
		}
	}
	return ""
}

// Meant returns what a name with wildcards would be if it is a misspelling of one of the tools, or "".
func Meant(pattern string, tools []string) string {
	if ending, wild := strings.CutPrefix(pattern, "*"); wild {
		tools = slices.DeleteFunc(slices.Clone(tools), func(tool string) bool { return len(tool) < len(ending) })
		for i, tool := range tools {
			tools[i] = "*" + tool[len(tool)-len(ending):]
		}
	}
	return lang.Misspelt(pattern, tools)
}

// otherStatuses tells of calls that were made but did not end as m demands.
func otherStatuses(m *Matcher, calls []Call) (text string) {
	if m == nil || m.Status == "" {
		return ""
	}
	for _, status := range statuses() {
		other := *m
		other.Status = Status(status)
		if n := other.count(calls); n > 0 && other.Status != m.Status {
			text += fmt.Sprintf("; %d more had the status %q", n, status)
		}
	}
	return text
}

func (c Check) sequenceReason(calls []Call) string {
	if c.Exact && len(calls) != len(c.Sequence) {
		return fmt.Sprintf("expected exactly %s, got %d", phrase.Count(len(c.Sequence), "call"), len(calls))
	}
	for i, m := range c.Sequence {
		at := slices.IndexFunc(calls, m.Matches)
		switch {
		case c.Exact && at != 0:
			return fmt.Sprintf("call %d of %d does not match %s", i+1, len(c.Sequence), m)
		case at < 0:
			return fmt.Sprintf("the sequence stops at step %d of %d: no call from there on matches %s%s", i+1, len(c.Sequence), m, otherStatuses(&m, calls))
		}
		calls = calls[at+1:]
	}
	return ""
}

// A Score says how well an agent chose its tools. Each figure is from 0 to 1.
type Score struct{ Precision, Recall, F1 float64 }

// ToolChoice pairs as many calls as it can with a wanted one each, in any order.
// Precision is the share of calls that were wanted, and recall the share of wanted
// calls that were made. A share of nothing is 1.
func ToolChoice(wanted []Matcher, calls []Call) Score {
	owner, tried := slices.Repeat([]int{-1}, len(calls)), make([]bool, len(calls))
	var place func(w int) bool
	place = func(w int) bool {
		// A free call is looked for first, since moving another's pair aside is the slow way.
		for _, free := range [...]bool{true, false} {
			for i := range calls {
				if owner[i] < 0 != free || tried[i] || !wanted[w].Matches(calls[i]) {
					continue
				}
				if tried[i] = true; free || place(owner[i]) {
					owner[i] = w
					return true
				}
			}
		}
		return false
	}
	paired := 0
	for w := range wanted {
		if place(w) { // after a failure, what was tried still leads nowhere
			paired++
			clear(tried)
		}
	}
	share := func(part, whole int) float64 {
		if whole == 0 {
			return 1
		}
		return float64(part) / float64(whole)
	}
	return Score{share(paired, len(calls)), share(paired, len(wanted)), share(2*paired, len(calls)+len(wanted))}
}

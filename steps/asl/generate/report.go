package generate

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/generate/search"
	"cliplan/steps/asl/machine"
)

// A Report says how far the cases reach, and what the search came upon.
type Report struct {
	Cases            int
	States, Branches Share
	Gaps             []search.Gap
	Crashes          []search.Crash
}

// A Share is how many of some goals are met.
type Share struct{ Met, Total int }

// Percent rounds down, so that a plan can demand it.
func (s Share) Percent() int {
	if s.Total == 0 {
		return 100
	}
	return 100 * s.Met / s.Total
}

func newReport(m *machine.Machine, found *search.Result) *Report {
	r := &Report{Cases: len(found.Cases), Gaps: found.Gaps, Crashes: found.Crashes}
	share := func(g search.Goal) *Share {
		if g.Kind == search.State {
			return &r.States
		}
		return &r.Branches
	}
	for _, g := range search.Goals(m) {
		share(g).Total++
		share(g).Met++
	}
	for _, gap := range found.Gaps {
		share(gap.Goal).Met--
	}
	return r
}

// Summary gives the coverage in words.
func (r *Report) Summary() string {
	return fmt.Sprintf("%d of %d states and %d of %d branches", r.States.Met, r.States.Total, r.Branches.Met, r.Branches.Total)
}

// Print tells what was not reached and why, and which data makes a state fail on
// one of its own fields. It prints nothing if there is neither.
func (r *Report) Print(w io.Writer) {
	say := func(format string, args ...any) { fmt.Fprintln(w, value.Printable(fmt.Sprintf(format, args...))) }
	var behind []string
	var untried int
	for _, gap := range r.Gaps {
		if at := gap.Range(); gap.Reason == search.OutOfSteps {
			untried++
		} else if gap.Reason != search.Behind {
			say("%s:%d: not reached: %v: %s", at.Filename, at.Start.Line, gap.Goal, gap.Reason)
		} else if gap.Kind == search.State {
			behind = append(behind, fmt.Sprintf("%q", gap.State.Name))
		}
	}
	if untried > 0 {
		say("not reached: %d of the branches: %s", untried, search.OutOfSteps)
	}
	if len(behind) > 0 {
		say("out of reach as a result: %s", listed(behind))
	}
	for _, c := range r.Crashes {
		at := c.Failure.Range()
		say("%s:%d: possible bug: %s", at.Filename, at.Start.Line, crashText(c.Failure))
		say("  cause: %s", value.Clip(shortCause(c.Failure), 400))
		say("  input: %s", value.Preview(c.Input, 400))
		say("  path:  %s", strings.Join(c.Before[max(len(c.Before)-12, 0):], " > "))
		for _, call := range lastCalls(c) {
			verb := "returns"
			if call.Answer.Throws {
				verb = "throws"
			}
			say("  %q %s %s", call.State.Name, verb, value.Preview(call.Answer.Value, 200))
		}
	}
}

// lastCalls returns the latest answers on the way to a crash.
func lastCalls(c search.Crash) []search.Call {
	calls := seq.Filter(c.Calls, func(call search.Call) bool { return slices.Contains(c.Before, call.State.Name) })
	return calls[max(len(calls)-2, 0):]
}

func crashText(f *machine.Failure) string {
	if f.State.Kind == machine.Choice && f.Field == f.State.Node.Get("Choices") {
		return fmt.Sprintf("%q has no Default, and data that no rule matches ends in %s", f.State.Name, f.Name())
	}
	return fmt.Sprintf("%q fails with %s, and no input or task result was found that prevents it", f.State.Name, f.Name())
}

// shortCause leaves out the sentence by which AWS names the state.
func shortCause(f *machine.Failure) string {
	cause, _ := f.Cause.(value.String)
	if _, rest, ok := strings.Cut(string(cause), "). "); ok && strings.HasPrefix(string(cause), "An error occurred") {
		return rest
	}
	return string(cause)
}

package asl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"cliplan/eval/report"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// How much of an execution a failure shows.
const (
	recentEvents = 6
	pathHead     = 6
	pathTail     = 14
	eventWidth   = 100
	inputWidth   = 600
)

// A story is what a reader needs to follow a case that went wrong: the path, and
// the last things that happened. Its size does not grow with the iterations.
type story struct {
	path   []*machine.State
	recent [recentEvents]machine.Event // a ring
	events int
}

func (s *story) observe(e *machine.Event) {
	switch e.Kind {
	case machine.Entered:
		if e.Branch.Parent == nil {
			s.path = append(s.path, e.State)
		}
		return
	case machine.Attempted, machine.Staged, machine.Erred, machine.Aborted:
		return
	case machine.Failed:
		if e.Branch.Parent == nil { // the report says so already
			return
		}
	case machine.Exited:
		if kind := e.State.Kind; kind == machine.Choice || kind == machine.Wait {
			return
		}
	}
	if e.Branch.Doomed() { // thousands of these may follow the failure that matters
		return
	}
	s.recent[s.events%recentEvents] = *e
	s.events++
}

func (s *story) pathValue() value.List {
	return value.ListOf(s.path, func(state *machine.State) value.Value { return value.String(state.Name) })
}

func (s *story) pathText() string {
	names := machine.StateNames(s.path)
	if left := len(names) - pathHead - pathTail; left > 1 {
		names = slices.Concat(names[:pathHead], []string{fmt.Sprintf("(%d more)", left)}, names[len(names)-pathTail:])
	}
	return strings.Join(names, " -> ")
}

// lastEvents returns the recent events as a table.
func (s *story) lastEvents(unanswered bool) string {
	var text strings.Builder
	if s.events > recentEvents {
		fmt.Fprintf(&text, "(%d earlier events)\n", s.events-recentEvents)
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for i := max(s.events-recentEvents, 0); i < s.events; i++ {
		e := &s.recent[i%recentEvents]
		if unanswered && i == s.events-1 {
			break // that error shows the call
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", value.Duration(e.At), e.Where(), Describe(e))
	}
	table.Flush()
	return text.String()
}

// Describe words an event on one line, without its state.
func Describe(e *machine.Event) string {
	switch s := e.State; e.Kind {
	case machine.Called:
		return "called with " + value.Preview(e.Data, eventWidth)
	case machine.Waited:
		return "waited " + value.Duration(e.Delay).String()
	case machine.Forked:
		if s.Kind == machine.Parallel {
			return "started " + phrase.Count(e.Index, "branch")
		}
		return "started " + phrase.Count(e.Index, "iteration")
	case machine.Exported:
		return "exported to " + e.Export.Address()
	case machine.Chose:
		rule := s.Rules[e.Index]
		if rule.Condition == nil {
			return "matched no rule, so went to " + rule.Next.Name
		}
		return fmt.Sprintf("went to %s, as %s", rule.Next.Name, value.Clip(spell(rule.Condition), eventWidth))
	case machine.Retried:
		return fmt.Sprintf("will retry in %s after %s", value.Duration(e.Delay), briefFailure(e.Failure, eventWidth))
	case machine.Caught:
		return fmt.Sprintf("went to %s, catching %s", s.Catchers[e.Index].Next.Name, briefFailure(e.Failure, eventWidth))
	case machine.Assigned:
		return "assigned " + value.Preview(e.Data, eventWidth)
	case machine.Exited:
		return "gave " + value.Preview(e.Data, eventWidth)
	case machine.Failed:
		return "failed with " + briefFailure(e.Failure, eventWidth)
	}
	return "was stopped"
}

// ErrorName returns the name of an error for a message, also when it has none.
func ErrorName(f *machine.Failure) string { return cmp.Or(f.Name(), "an unnamed error") }

func briefFailure(f *machine.Failure, width int) string {
	if reason := f.Reason(); reason != "" {
		return ErrorName(f) + ": " + oneLine(reason, width)
	}
	return ErrorName(f)
}

// oneLine cuts text off at its first line's end, where the masker still knows the start of a secret.
func oneLine(text string, width int) string {
	if line, _, more := strings.Cut(text, "\n"); more {
		text = strings.TrimSuffix(line, "\r") + value.Ellipsis
	}
	return value.Clip(text, width)
}

// headline says how an execution that did not succeed ended.
func headline(o *machine.Outcome) string {
	if f := o.Failure; o.Status == machine.StatusFailed {
		return fmt.Sprintf("the execution failed in %q with %s", f.Where, ErrorName(f))
	}
	return fmt.Sprintf("the execution timed out in %q after %s", o.Failure.Where, value.Duration(o.Elapsed))
}

// failureMarks points at the field or the state that failed, and at what lay behind
// that. Named says that the message has given the error's name.
func failureMarks(f *machine.Failure, named bool) []report.Mark {
	var marks []report.Mark
	for ; f != nil; f, named = f.Inner, false {
		text := briefFailure(f, inputWidth)
		if named {
			text = oneLine(f.Reason(), inputWidth)
		}
		marks = append(marks, report.Mark{Range: f.Range(), Text: text})
	}
	return marks
}

// stateNotes names the state in which a case went wrong, with its line and its input.
func stateNotes(s *machine.State, where string, input value.Value) []report.Note {
	return []report.Note{
		{Label: "state", Text: fmt.Sprintf("%s, a %s state at %s:%d", where, s.Kind, s.Range.Filename, s.Range.Start.Line)},
		{Label: "input", Text: value.Preview(input, inputWidth)},
	}
}

// failureNotes speaks of the innermost failure, which is the one to put right.
func failureNotes(f *machine.Failure) []report.Note {
	for f.Inner != nil {
		f = f.Inner
	}
	notes := stateNotes(f.State, f.Where, f.Input)
	if field := f.FieldName(); field != "" {
		notes = append(notes, report.Note{Label: "field", Text: field})
	}
	return notes
}

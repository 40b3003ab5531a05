// Package search finds the inputs and task results that take a state machine
// through every state, Choice rule, catcher and retrier.
//
// It runs the real interpreter and looks at the first thing in the run that is
// not as wanted: a path that finds nothing, or a Choice that goes another way. It
// traces the value concerned back through the states before it, to the input or
// to the one answer that supplied it, changes that, and runs again. So nothing is
// claimed that a run has not shown, and an expression that cannot be traced costs
// coverage, never correctness.
//
// The work is bounded by counting steps, not by the clock: a definition always
// gives the same result. The package knows nothing of plans.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cliplan/eval/jsonata"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// Options says what is already there.
type Options struct {
	// Covered, if set, tells the goals that need no case.
	Covered func(Goal) bool
	// Input and Shared are data to start from, and to keep wherever it serves.
	Input  value.Value
	Shared map[*machine.State]Answer
	// Context is that of every execution.
	Context machine.Context
}

// A Result is what a search found.
type Result struct {
	Cases []*Case // the happy path first, if it is among them
	// Input and Shared are the input and the answers that most cases use.
	Input  value.Value
	Shared map[*machine.State]Answer
	Gaps   []Gap
	// Crashes are runs that no change of input or answers could keep from failing on a field.
	Crashes []Crash
	// Effort is the share of its budget that the search used. Finishing may take it past 1.
	Effort float64
}

// A Gap is a goal that no case meets.
type Gap struct {
	Goal
	Reason string
}

// Behind is the reason of a goal that only another gap keeps out of reach.
const Behind = "no run got to the states before it"

// OutOfSteps is the reason of a goal that the search had no budget left for.
const OutOfSteps = "the search used up its budget of steps; run it again on the plan that it wrote"

// A Crash is a run in which a state cannot evaluate one of its fields.
type Crash struct {
	*Case
	Failure *machine.Failure
	Before  []string // the states entered up to it
}

// A search's budget, in visits to states and steps of tracing, grows with a large machine.
const (
	leastBudget = 600_000
	goalBudget  = 2000
)

type searcher struct {
	ctx     context.Context
	machine *machine.Machine
	base    machine.Context
	goals   []Goal
	places  map[Goal]int // in goals
	wanted  map[Goal]bool

	// What the definition's text shows, by State.Index.
	readsContext, troubled []bool
	distance               []int
	before                 [][]*machine.State
	random                 bool
	expressions            map[*value.Node]expression
	queryFunctions         map[string]*jsonata.Function

	budget          int
	work, workLimit int
	usual           map[*machine.State]Answer
	pool            []*trace
	seen            map[uint64]bool
	best, passing   map[Goal]*trace
	crashes         []*trace
	aim             *aim
	exhausted       bool // the budget ended the search
	ranOut          bool // a run was left to AWS's limits, which is slow
	waited          map[*machine.State]int
	unfilled        map[*machine.State]*machine.UnfilledError
}

func (s *searcher) canWork() bool { return s.work < s.workLimit && s.ctx.Err() == nil }

func newSearcher(ctx context.Context, m *machine.Machine, o Options) *searcher {
	s := &searcher{
		ctx: ctx, machine: m, base: o.Context, goals: Goals(m), places: map[Goal]int{}, wanted: map[Goal]bool{}, distance: distances(m), before: predecessors(m),
		expressions: map[*value.Node]expression{}, queryFunctions: machine.QueryFunctions(sampleUUID),
		usual: map[*machine.State]Answer{}, seen: map[uint64]bool{}, best: map[Goal]*trace{}, passing: map[Goal]*trace{},
		waited: map[*machine.State]int{}, unfilled: map[*machine.State]*machine.UnfilledError{},
	}
	s.budget = max(leastBudget, goalBudget*len(s.goals))
	s.workLimit = s.budget
	maps.Copy(s.usual, o.Shared)
	for i, g := range s.goals {
		s.places[g], s.wanted[g] = i, o.Covered == nil || !o.Covered(g)
	}
	for _, state := range m.States {
		text := value.JSON(state.Node.Value)
		mentions := func(words ...string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
		}
		s.readsContext = append(s.readsContext, mentions("$$", "context", "$now", "$millis"))
		s.troubled = append(s.troubled, troubled(state))
		s.random = s.random || mentions("States.MathRandom", "$random", "$shuffle")
	}
	return s
}

// Find searches a machine. It fails only if ctx ends, or if no execution that it tried has an end.
func Find(ctx context.Context, m *machine.Machine, o Options) (*Result, error) {
	s := newSearcher(ctx, m, o)
	start := scenario{input: cmp.Or[value.Value](o.Input, value.ObjectOf()), context: value.ObjectOf(), answers: make([][]Answer, len(m.States)), turns: fewTurns}
	happy := s.steer(start, route{}, true, anyRun)
	if happy == nil {
		return nil, cmp.Or(context.Cause(ctx), s.whyNoEnd())
	}
	happy = s.enrich(s.happiest(happy))
	s.keep(happy)
	s.explore()
	s.exhausted = s.work >= s.budget
	s.adoptPassing()
	s.workLimit = s.work + s.budget/8
	s.findMismatches()
	s.workLimit = s.work + s.budget/3
	r := &Result{Input: cmp.Or(o.Input, happy.scenario.input), Shared: map[*machine.State]Answer{}}
	maps.Copy(r.Shared, o.Shared)
	tidy := func(t *trace) *trace {
		if t != happy {
			t = s.align(s.enrich(t), r.Input, r.Shared)
		}
		share(t, r.Shared)
		return t
	}
	picks := s.pickCases(happy)
	for i := range picks {
		picks[i].trace = tidy(picks[i].trace)
	}
	r.Gaps = s.gaps()
	s.workLimit = s.work + s.budget/8
	for _, p := range append(picks, s.pickProbes(picks, tidy)...) {
		r.Cases = append(r.Cases, s.caseOf(p))
	}
	r.Effort = float64(s.work) / float64(s.budget)
	for _, t := range s.crashes {
		r.Crashes = append(r.Crashes, s.crashOf(t))
	}
	return r, context.Cause(ctx)
}

func (s *searcher) whyNoEnd() error {
	for _, state := range s.machine.States {
		if err := s.unfilled[state]; err != nil {
			return err
		}
	}
	return errors.New("no input or task result was found with which an execution ends")
}

// adoptPassing falls back, for catchers and retriers, on the runs that met them by a failed expression.
func (s *searcher) adoptPassing() {
	for _, g := range s.goals {
		if t := s.passing[g]; t != nil && s.best[g] == nil {
			for met := range s.settled(t).hits {
				s.best[met] = cmp.Or(s.best[met], t)
			}
		}
	}
}

// noteCrash keeps the first run that crashes on each field.
func (s *searcher) noteCrash(t *trace) {
	f := t.crash.crash
	if !slices.ContainsFunc(s.crashes, func(other *trace) bool {
		return other.crash.state == t.crash.state && other.crash.crash.Field == f.Field
	}) {
		s.crashes = append(s.crashes, t)
	}
}

func (s *searcher) crashOf(t *trace) Crash {
	c := Crash{Case: s.caseOf(pick{trace: t}), Failure: t.crash.crash}
	for v := t.crash; v != nil; v = cmp.Or(v.prev, v.owner) {
		c.Before = append(c.Before, v.state.Name)
	}
	slices.Reverse(c.Before)
	return c
}

func (s *searcher) gaps() []Gap {
	var gaps []Gap
	for _, g := range s.goals {
		if s.best[g] == nil && s.wanted[g] {
			gaps = append(gaps, Gap{g, s.whyOpen(g)})
		}
	}
	return gaps
}

// whyOpen explains a goal that no run met.
func (s *searcher) whyOpen(g Goal) string {
	if err := s.unfilled[g.State]; err != nil {
		return fmt.Sprintf("it cannot run without a value for ${%s} in substitutions", err.Placeholder)
	}
	t := s.best[Goal{State, g.State, 0}]
	if t == nil && g.Kind != State {
		return Behind
	} else if t == nil {
		return s.whyNotEntered(g.State)
	}
	v := t.visits[slices.IndexFunc(t.visits, func(v *visit) bool { return v.state == g.State })]
	switch {
	case s.exhausted:
		return OutOfSteps
	case v.crash != nil && v.rule < 0 && v.call == nil:
		return "the state fails before that, with " + v.crash.Name()
	case g.Kind != Rule && len(t.callsOf(v))+len(t.callsInside(v)) == 0:
		return "nothing inside the state fails with such an error"
	case g.Kind != Rule:
		return "no such error gets out of the states inside it"
	case len(s.tracer(t).choose(v, g.Index)) == 0:
		return "what it tests does not lead back to the input or to a task's result"
	}
	return "no data was found that passes it and also the rules and Choices before it"
}

func (s *searcher) whyNotEntered(state *machine.State) string {
	for _, from := range s.before[state.Index] {
		t := s.best[Goal{State, from, 0}]
		switch {
		case t == nil:
		case t.crash != nil && t.crash.state == from:
			return fmt.Sprintf("%q fails before it, with %s", from.Name, t.crash.crash.Name())
		case state.Flow.Owner == from:
			return fmt.Sprintf("%q never starts it", from.Name)
		case slices.ContainsFunc(from.Catchers, func(c *machine.Catcher) bool { return c.Dead && c.Next == state }):
			return fmt.Sprintf("the catcher of %q that leads to it can never match", from.Name)
		case from.Next == state:
			return fmt.Sprintf("no run got past %q", from.Name)
		}
	}
	return Behind
}

package search

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"cliplan/eval/jsonata"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// A trace is one run of a scenario by the real interpreter.
type trace struct {
	scenario scenario // with the answers that it lacked filled in
	visits   []*visit
	calls    []*call
	// hits holds, for each goal that the run met, how many calls had been made by then.
	hits    map[Goal]int
	origins map[*machine.Failure]origin
	outcome *machine.Outcome // nil if the run did not end
	endless *visit           // where it was given up
	crash   *visit           // the first that failed to evaluate a field
	rank    *rank            // once it has been asked for
}

// A place names one visit in a way that holds from run to run.
type place struct {
	where string
	nth   int
}

// A visit is one stay in a state.
type visit struct {
	place
	state       *machine.State
	at          time.Duration
	prev, owner *visit // in its branch, and around that
	branch      int
	attempts    int
	// first and last are the visits that began and ended each branch of the latest attempt.
	first, last []*visit

	input, result, output value.Value
	context, assigned     *value.Object
	call                  *call // the latest
	rule, catcher         int   // or -1
	failure, crash        *machine.Failure
	crashed               *visit // as it was at the crash, before any retry or catcher
	aborted, failed       bool
}

type call struct {
	Answer
	visit   *visit
	index   int // among the calls of its state
	request value.Value
}

// An origin is where an error arose: in the answer to a call, or else in a state.
type origin struct {
	visit *visit
	call  *call
}

var errEndless = errors.New("the execution does not end")

const (
	fewTurns      = 25     // of a loop, before it counts as endless
	manyTurns     = 12_500 // as many as AWS's history has room for
	mostVisits    = 60_000
	mostLoopBytes = 16 << 10 // of data that grows with each turn
	bytesPerStep  = 1000     // that cost as much to pass on as a visit does
)

type recorder struct {
	*searcher
	*trace
	stop     context.CancelCauseFunc
	turns    map[string]int
	answered []int // by state
	thrown   map[*visit]bool
}

// run executes a scenario.
func (s *searcher) run(sc scenario) *trace {
	ctx, stop := context.WithCancelCause(s.ctx)
	defer stop(nil)
	sc.answers = slices.Clone(sc.answers)
	t := &trace{scenario: sc, hits: map[Goal]int{}, origins: map[*machine.Failure]origin{}}
	r := &recorder{s, t, stop, map[string]int{}, make([]int, len(sc.answers)), map[*visit]bool{}}
	outcome, err := s.machine.Run(ctx, s.execution(sc, r.answer, r.observe))
	if unfilled, ok := errors.AsType[*machine.UnfilledError](err); ok {
		s.unfilled[unfilled.State] = unfilled
	}
	if t.endless == nil {
		t.outcome = outcome
	}
	s.work += len(sc.answers)/8 + 4
	if n := len(t.visits); n > 0 {
		s.work += n + n*value.Size(t.visits[n-1].input, mostLoopBytes)/bytesPerStep
	}
	return t
}

// execution returns what the interpreter needs to run a scenario.
func (s *searcher) execution(sc scenario, answer func(*machine.Call) Answer, observe func(*machine.Event)) machine.Execution {
	e := machine.Execution{Input: sc.input, Seed: sc.seed, Observe: observe, Stages: true, Context: s.base}
	e.Context.Name = cmp.Or(value.Plain(sc.context.Get(contextName)), e.Context.Name)
	if start, ok := machine.Timestamp(sc.context.Get(contextStart)); ok {
		e.Context.StartTime = start
	}
	e.Task = func(c *machine.Call) (machine.Answer, error) {
		a := answer(c)
		return machine.Answer{Result: a.Value, Failure: a.failure(), Delay: a.Delay}, nil
	}
	e.Read = func(c *machine.Call) (machine.Dataset, error) {
		a := answer(c)
		return machine.Dataset{Items: a.Value, Failure: a.failure()}, nil
	}
	return e
}

func (r *recorder) answer(c *machine.Call) Answer {
	i := c.State.Index
	if r.scenario.answers[i] == nil {
		r.scenario.answers[i] = []Answer{r.usualAnswer(c.State)}
	}
	answers := r.scenario.answers[i]
	a := answers[min(r.answered[i], len(answers)-1)]
	if v, ok := c.Branch.Note.(*visit); ok && r.endless == nil {
		v.call = &call{a, v, r.answered[i], c.Input}
		r.calls, r.thrown[v] = append(r.calls, v.call), a.Throws
	}
	r.answered[i]++
	return a
}

func (r *recorder) hit(g Goal) {
	if _, before := r.hits[g]; !before {
		r.hits[g] = len(r.calls)
	}
}

func (r *recorder) observe(e *machine.Event) {
	if r.endless != nil {
		return
	}
	v, _ := e.Branch.Note.(*visit)
	switch e.Kind {
	case machine.Entered:
		r.enter(e, v)
	case machine.Attempted:
		v.result, v.failure = nil, nil
		v.attempts++
	case machine.Staged:
		if e.Stage == "Result" {
			v.result = e.Data
		}
	case machine.Forked:
		v.first, v.last = make([]*visit, e.Index), make([]*visit, e.Index)
	case machine.Chose:
		v.rule = e.Index
		r.hit(Goal{Rule, e.State, e.Index})
	case machine.Erred:
		r.erred(v, e.Failure)
		if i := e.State.RetrierFor(e.Failure); i >= 0 {
			r.hit(Goal{Retrier, e.State, i})
		}
	case machine.Caught:
		v.catcher, v.failure = e.Index, e.Failure
		r.hit(Goal{Catcher, e.State, e.Index})
	case machine.Assigned:
		v.assigned = e.Data.(*value.Object)
	case machine.Exited:
		v.output = e.Data
	case machine.Failed:
		v.failed = true
	case machine.Aborted:
		v.aborted = true
	}
}

func (r *recorder) enter(e *machine.Event, prev *visit) {
	where := e.Branch.Where(e.State)
	v := &visit{place: place{where, r.turns[where]}, state: e.State, at: e.At, prev: prev, branch: e.Branch.Index, input: e.Data, rule: -1, catcher: -1}
	swollen := v.nth > 0 && v.nth%64 == 0 && value.Size(v.input, mostLoopBytes)+value.Size(e.Branch.Variables(), mostLoopBytes) > mostLoopBytes
	if r.turns[where]++; v.nth > r.scenario.turns || len(r.visits) > mostVisits || swollen {
		r.endless = prev
		if prev == nil {
			r.endless = r.visits[len(r.visits)-1]
		}
		r.stop(errEndless)
		return
	}
	if parent := e.Branch.Parent; parent != nil {
		v.owner = parent.Note.(*visit)
		if v.owner.last[v.branch] = v; prev == nil {
			v.owner.first[v.branch] = v
		}
	}
	if r.readsContext[e.State.Index] {
		v.context = e.Branch.Context()
	}
	e.Branch.Note, r.visits = v, append(r.visits, v)
	r.hit(Goal{State, e.State, 0})
}

func (r *recorder) erred(v *visit, f *machine.Failure) {
	if _, passedOn := r.origins[f]; passedOn {
		return
	}
	from := origin{visit: v}
	if cause, _ := f.Cause.(value.String); f.Field != nil && strings.Contains(string(cause), jsonata.CodeLimit) {
		r.work += r.budget / 4 // an expression that never ends takes as long as that
	}
	switch name := f.Name(); {
	case r.thrown[v]:
		from.call, r.thrown[v] = v.call, false
	case f.Field != nil || v.state.Kind != machine.Fail && (name == machine.ErrRuntime || name == machine.ErrQuery):
		if v.crash == nil {
			v.crash = f
			v.crashed = new(*v)
		}
		if r.trace.crash == nil {
			r.trace.crash = v
		}
	}
	r.origins[f] = from
}

// trimmed returns the scenario without the answers that no call used, so that
// the last one that was used goes on answering. A throw is not left to do so.
func (t *trace) trimmed() scenario {
	sc := t.scenario
	sc.answers = slices.Clone(sc.answers)
	for _, c := range t.calls {
		i := c.visit.state.Index
		if all := t.scenario.answers[i]; c.Throws {
			sc.answers[i] = all
		} else {
			sc.answers[i] = all[:min(c.index+1, len(all))]
		}
	}
	for i, answers := range sc.answers {
		for len(answers) > 1 && answers[len(answers)-1].Equal(answers[len(answers)-2]) {
			answers = answers[:len(answers)-1]
		}
		sc.answers[i] = answers
	}
	return sc
}

func (t *trace) meets(g Goal) bool {
	_, ok := t.hits[g]
	return ok
}

// inside reports whether v is within the branches or iterations of outer.
func (v *visit) inside(outer *visit) bool {
	for v = v.owner; v != nil && v != outer; v = v.owner {
	}
	return v != nil
}

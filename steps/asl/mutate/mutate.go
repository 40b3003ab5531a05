// Package mutate tests the tests of state machines. It changes a definition in one
// small way at a time, in memory, and runs the cases that come to the changed place.
// A change that no case notices is a survivor: a mistake that the suite would let
// through. Only cases count, not coverage thresholds.
package mutate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang/seq"
)

// A Suite is the plans under test.
type Suite struct {
	// Engine returns a new engine that runs one case at a time, and Load the plans
	// read and checked on one. Both are called once for each job, from its goroutine.
	Engine func() (*eval.Engine, error)
	Load   func(context.Context, *eval.Engine) ([]*eval.Program, error)
	Jobs   int
	// Progress, if set, is told how many mutants are done.
	Progress func(done, total int)
}

// An Outcome is what became of one mutant.
type Outcome struct {
	Mutant
	KilledBy string // the address of a case that noticed; "" for a survivor
	Reached  bool   // some case enters the state
}

// Failing is the error for a suite that does not pass as it is.
type Failing struct{ *report.Run }

func (Failing) Error() string {
	return "the cases must pass before they can be tried on changed definitions"
}

// A trial is one mutant of a target.
type trial struct {
	Outcome
	target *target
	nth    int // among its state's mutants
}

// Run tries every mutant of every machine that the suite tests, in source order.
func (s Suite) Run(ctx context.Context) ([]Outcome, error) {
	builds := &builds{}
	defer builds.close(ctx)
	first, err := s.hire(ctx, builds)
	if err != nil {
		return nil, err
	}
	defer first.engine.Close()
	targets, err := first.survey(ctx)
	if err != nil {
		return nil, err
	}
	var trials []*trial
	for _, t := range targets {
		trials = append(trials, t.trials()...)
	}
	if err := s.tryAll(ctx, first, builds, trials); err != nil {
		return nil, err
	}
	return seq.Map(trials, func(t *trial) Outcome { return t.Outcome }), nil
}

// trials returns one for each mutant that AWS would accept.
func (t *target) trials() []*trial {
	var trials []*trial
	for _, s := range t.machine.States {
		for nth, m := range mutantsOf(t.machine, s) {
			if undo := t.machine.Edit(s, m.at, m.to); undo != nil {
				undo()
				trials = append(trials, &trial{Outcome{Mutant: m, Reached: t.cases[sighting{s.Name, entered}] != nil}, t, nth})
			}
		}
	}
	slices.SortStableFunc(trials, func(a, b *trial) int { return cmp.Compare(a.Range.Start.Line, b.Range.Start.Line) })
	return trials
}

// tryAll shares the trials out among the first worker and as many more as there are jobs for.
func (s Suite) tryAll(ctx context.Context, first *worker, builds *builds, trials []*trial) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var taken, done atomic.Int64
	work := func(w *worker) {
		w.ready()
		for i := taken.Add(1) - 1; int(i) < len(trials) && ctx.Err() == nil; i = taken.Add(1) - 1 {
			if err := w.try(ctx, trials[i]); err != nil {
				stop(err)
			} else if s.Progress != nil {
				s.Progress(int(done.Add(1)), len(trials))
			}
		}
	}
	var others sync.WaitGroup
	for range min(s.Jobs, len(trials)/trialsPerWorker) - 1 {
		others.Go(func() {
			w, err := s.hire(ctx, builds)
			if err == nil {
				defer w.engine.Close()
				if !slices.EqualFunc(w.entries, first.entries, sameAddresses) {
					err = errors.New("the plans were changed while they were being tested")
				}
			}
			if err != nil {
				stop(err)
				return
			}
			work(w)
		})
	}
	work(first)
	others.Wait()
	return context.Cause(ctx)
}

// trialsPerWorker is about how many take as long as reading the plans again.
const trialsPerWorker = 8

func sameAddresses(a, b []eval.Entry) bool {
	return slices.EqualFunc(a, b, func(a, b eval.Entry) bool { return a.Address == b.Address })
}

package mutate

import (
	"context"
	"errors"
	"slices"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang/seq"
	"cliplan/steps/asl"
	"cliplan/steps/asl/machine"
)

// A worker tries mutants one after another. It checks the plans once, on an engine
// of its own, so the machines are its own to edit.
type worker struct {
	engine   *eval.Engine
	programs []*eval.Program

	*outline
	mutants map[*machine.State][]Mutant

	trial    *trial                      // whose mutant is in force, or nil
	edited   map[*machine.Machine]func() // with what undoes it
	timedOut bool                        // a case of the last run did
}

func (s Suite) hire(ctx context.Context, builds *builds) (*worker, error) {
	e, err := s.Engine()
	if err != nil {
		return nil, err
	}
	e.Kinds = builds.once(e.Kinds)
	w := &worker{engine: e, mutants: map[*machine.State][]Mutant{}, edited: map[*machine.Machine]func(){}}
	if w.programs, err = s.Load(ctx, e); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	w.outline = outlineOf(w.programs)
	return w, nil
}

// An opened is a step whose mocks have been read.
type opened struct {
	eval.Result
	subject string
	machine *machine.Machine
}

// ready has the engine run mutants. It leaves out what only a report would show, and
// opens a step once, unless what it reads there may come from a machine.
func (w *worker) ready() {
	var latest opened
	w.engine.Bail, w.engine.Kinds = true, asl.Hooks{Open: func(_ *eval.Block, subject string, m *machine.Machine) {
		latest.subject, latest.machine = subject, m
	}}.In(w.engine.Kinds)
	kind := &w.engine.Kinds[slices.IndexFunc(w.engine.Kinds, func(k eval.Kind) bool { return k.Schema.Name == machineKind })]
	open, kept, reading := kind.Run, map[place]opened{}, map[place]bool{}
	for _, reader := range w.spread(w.machines()) {
		reading[w.stepOf(reader)] = true
	}
	kind.Run = func(ctx context.Context, b *eval.Block) (_ eval.Result, err error) {
		at := w.placeOf(b)
		step, isKept := kept[at]
		if !isKept {
			if latest.Result, err = open(ctx, b); err != nil {
				return eval.Result{}, err
			}
			if step = latest; !reading[at] {
				kept[at] = step
			}
		}
		w.edit(step.subject, step.machine)
		return eval.Result{Handle: step.Handle, Child: func(ctx context.Context, b *eval.Block) (eval.Result, error) {
			result, err := step.Child(ctx, b)
			result.Explain, w.timedOut = nil, w.timedOut || err != nil && ctx.Err() != nil
			return result, err
		}}, nil
	}
}

// edit makes the trial's change in a step's machine. Steps may fill the placeholders
// differently, so the change is worked out from each one's own.
func (w *worker) edit(subject string, m *machine.Machine) {
	t := w.trial
	if t == nil || subject != t.target.subject || w.edited[m] != nil || m.State(t.State) == nil {
		return
	}
	s := m.State(t.State)
	if w.mutants[s] == nil {
		w.mutants[s] = mutantsOf(m, s)
	}
	if own := w.mutants[s]; t.nth < len(own) && own[t.nth].Class == t.Class && own[t.nth].Range == t.Range {
		if undo := m.Edit(s, own[t.nth].at, own[t.nth].to); undo != nil {
			w.edited[m] = undo
		}
	}
}

// use puts a trial's mutant in force, or with nil none.
func (w *worker) use(t *trial) {
	for _, undo := range w.edited {
		undo()
	}
	clear(w.edited)
	w.trial = t
}

// try runs what may kill a mutant until something does. The first case mostly
// will, so the batches start small.
func (w *worker) try(ctx context.Context, t *trial) error {
	var lists [][]place
	for _, e := range t.shows {
		if cases := t.target.cases[sighting{t.State, e}]; cases != nil {
			lists = append(lists, cases)
		}
	}
	if lists == nil {
		return nil
	}
	w.use(t)
	size := 1
	for _, rest := range append(lists, t.target.readers) {
		for ; len(rest) > 0 && t.KilledBy == ""; size = min(8*size, 1<<20) {
			n := 1
			for n < min(size, len(rest)) && rest[n].program == rest[0].program {
				n++
			}
			if err := w.judge(ctx, t, rest[:n]); err != nil {
				return err
			}
			rest = rest[n:]
		}
	}
	return nil
}

// judge runs some blocks of one program on the mutant, and notes the first that does not pass.
func (w *worker) judge(ctx context.Context, t *trial, batch []place) error {
	run := w.run(ctx, batch)
	if w.timedOut {
		// A busy machine must not kill mutants: the original has to make it, and the mutant not.
		w.use(nil)
		if original := w.run(ctx, batch); !original.Passed() {
			return Failing{original}
		}
		w.use(t)
		run = w.run(ctx, batch)
	}
	for _, step := range run.Results {
		for _, r := range append(slices.Clip(step.Children), step) {
			switch {
			case r.Status != report.Failed && r.Status != report.Errored:
			case !t.target.affected[w.find(batch[0].program, step.ID)] || w.engine.Panicked():
				return Failing{run} // the mutant is not to blame, and has not been judged
			case t.KilledBy == "":
				t.KilledBy = r.ID
			}
		}
	}
	return nil
}

func (w *worker) run(ctx context.Context, batch []place) *report.Run {
	entries := seq.Map(batch, func(at place) int { return at.entry })
	w.timedOut = false
	return w.engine.Run(ctx, w.programs[batch[0].program].Again(entries), nil)
}

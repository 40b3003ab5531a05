package mutate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/steps/asl"
	"cliplan/steps/asl/machine"
)

const machineKind = "state_machine"

// A place is one block of the plans. It is the same for every worker.
type place struct{ program, entry int }

// A sighting is an event of the state with a name.
type sighting struct {
	state string
	event
}

// A target is one definition, with what the plans do with it as it is.
type target struct {
	subject string
	machine *machine.Machine
	cases   map[sighting][]place // in the order in which they ran

	// affected has the steps that run it, and all that refer to one of these.
	affected map[place]bool
	// readers are the blocks in machines and checks that refer to an affected step.
	readers []place
}

// survey runs the machines' steps, and the checks that read them, unchanged. Only
// then are the definitions known, since the plans may build them.
func (w *worker) survey(ctx context.Context) ([]*target, error) {
	var targets []*target
	bySubject, byState, programOf := map[string]*target{}, map[*machine.State]*target{}, map[*lang.Source]int{}
	for i, p := range w.programs {
		programOf[p.Plan.Source] = i
	}
	placeOf := func(b *eval.Block) place { return w.find(programOf[b.Plan()], b.Address()) }
	w.engine.Kinds = asl.Hooks{
		Open: func(step *eval.Block, subject string, m *machine.Machine) {
			if bySubject[subject] == nil {
				bySubject[subject] = &target{subject: subject, machine: m, cases: map[sighting][]place{}, affected: map[place]bool{}}
				targets = append(targets, bySubject[subject])
			}
			bySubject[subject].affected[placeOf(step)] = true
			for _, s := range m.States {
				byState[s] = bySubject[subject]
			}
		},
		Observe: func(c *eval.Block, e *machine.Event) {
			if seen, matters := sightingOf(e); matters {
				cases, at := byState[e.State].cases, placeOf(c)
				if list := cases[seen]; len(list) == 0 || list[len(list)-1] != at {
					cases[seen] = append(list, at)
				}
			}
		},
	}.In(w.engine.Kinds)
	baseline, err := w.runMachines(ctx)
	switch {
	case err != nil || ctx.Err() != nil:
		return nil, cmp.Or(err, context.Cause(ctx))
	case !baseline.Passed():
		return nil, Failing{baseline}
	}
	for _, t := range targets {
		t.readers = w.spread(t.affected)
	}
	return targets, nil
}

func (w *worker) runMachines(ctx context.Context) (*report.Run, error) {
	machines := map[place]bool{}
	var addresses []string
	for i, entries := range w.entries {
		for j, e := range entries {
			if e.Kind == machineKind && e.Parent == "" {
				machines[place{i, j}], addresses = true, append(addresses, e.Address)
			}
		}
	}
	if len(machines) == 0 {
		return nil, errors.New("the plans have no state_machine step")
	}
	for _, at := range w.spread(machines) {
		addresses = append(addresses, w.entries[at.program][at.entry].Address)
	}
	slices.Sort(addresses)
	selection, err := eval.Select(w.programs, eval.Filter{Only: slices.Compact(addresses)})
	if err != nil {
		return nil, err
	}
	return w.engine.Run(ctx, selection, nil), nil
}

func sightingOf(e *machine.Event) (_ sighting, matters bool) {
	seen := sighting{e.State.Name, event{kind: e.Kind}}
	switch e.Kind {
	case machine.Entered, machine.Exited:
	case machine.Chose, machine.Caught:
		seen.index = e.Index
	case machine.Erred:
		seen.index = e.State.RetrierFor(e.Failure)
	default:
		return seen, false
	}
	return seen, true
}

// spread adds to some steps all that refer to them, directly or not. It returns the
// blocks that do so in machines and checks.
func (w *worker) spread(steps map[place]bool) (readers []place) {
	var pending []place
	for step := range steps {
		pending = append(pending, step)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, at := range w.referrers[pending[0]] {
			if kind := w.entries[at.program][at.entry].Kind; kind == machineKind || kind == "check" {
				readers = append(readers, at)
			}
			if step := w.stepOf(at); !steps[step] {
				steps[step], pending = true, append(pending, step)
			}
		}
	}
	slices.SortFunc(readers, func(a, b place) int { return cmp.Or(a.program-b.program, a.entry-b.entry) })
	return slices.Compact(readers)
}

// index notes where each address is, and who refers to each step.
func (w *worker) index() {
	w.referrers = map[place][]place{}
	for i, p := range w.programs {
		entries, byAddress := p.AllEntries(), map[string]int{}
		for j, e := range entries {
			byAddress[e.Address] = j
		}
		w.entries, w.byAddress = append(w.entries, entries), append(w.byAddress, byAddress)
		for j, e := range entries {
			for _, need := range e.Needs {
				step := w.stepOf(w.find(i, need))
				w.referrers[step] = append(w.referrers[step], place{i, j})
			}
		}
	}
}

func (w *worker) find(program int, address string) place {
	return place{program, w.byAddress[program][address]}
}

func (w *worker) stepOf(at place) place {
	if parent := w.entries[at.program][at.entry].Parent; parent != "" {
		return w.stepOf(w.find(at.program, parent))
	}
	return at
}

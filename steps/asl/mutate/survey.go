package mutate

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang/seq"
	"cliplan/steps/asl"
	"cliplan/steps/asl/machine"
)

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
	bySubject, byState := map[string]*target{}, map[*machine.State]*target{}
	w.engine.Kinds = asl.Hooks{
		Open: func(step *eval.Block, subject string, m *machine.Machine) {
			if bySubject[subject] == nil {
				bySubject[subject] = &target{subject: subject, machine: m, cases: map[sighting][]place{}, affected: map[place]bool{}}
				targets = append(targets, bySubject[subject])
			}
			bySubject[subject].affected[w.placeOf(step)] = true
			for _, s := range m.States {
				byState[s] = bySubject[subject]
			}
		},
		Observe: func(c *eval.Block, e *machine.Event) {
			if seen, matters := sightingOf(e); matters {
				cases, at := byState[e.State].cases, w.placeOf(c)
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
	machines := slices.Collect(maps.Keys(w.machines()))
	if len(machines) == 0 {
		return nil, errors.New("the plans have no state_machine step")
	}
	addresses := seq.Map(append(machines, w.spread(w.machines())...), func(at place) string { return w.entries[at.program][at.entry].Address })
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

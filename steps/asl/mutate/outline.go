package mutate

import (
	"cmp"
	"maps"
	"slices"

	"cliplan/eval"
	"cliplan/lang"
)

const machineKind = "state_machine"

// A place is one block of the plans. It is the same for every worker.
type place struct{ program, entry int }

// An outline tells where each block of some programs is, and who refers to each step.
type outline struct {
	entries   [][]eval.Entry   // by program
	byAddress []map[string]int // into entries
	programOf map[*lang.Source]int
	referrers map[place][]place
}

func outlineOf(programs []*eval.Program) *outline {
	o := &outline{programOf: map[*lang.Source]int{}, referrers: map[place][]place{}}
	for i, p := range programs {
		o.programOf[p.Plan.Source] = i
		entries, byAddress := p.AllEntries(), map[string]int{}
		for j, e := range entries {
			byAddress[e.Address] = j
		}
		o.entries, o.byAddress = append(o.entries, entries), append(o.byAddress, byAddress)
		for j, e := range entries {
			for _, need := range e.Needs {
				step := o.stepOf(o.find(i, need))
				o.referrers[step] = append(o.referrers[step], place{i, j})
			}
		}
	}
	return o
}

func (o *outline) find(program int, address string) place {
	return place{program, o.byAddress[program][address]}
}

func (o *outline) stepOf(at place) place {
	if parent := o.entries[at.program][at.entry].Parent; parent != "" {
		return o.stepOf(o.find(at.program, parent))
	}
	return at
}

func (o *outline) placeOf(b *eval.Block) place { return o.find(o.programOf[b.Plan()], b.Address()) }

// machines returns the state_machine steps.
func (o *outline) machines() map[place]bool {
	steps := map[place]bool{}
	for i, entries := range o.entries {
		for j, e := range entries {
			if e.Kind == machineKind && e.Parent == "" {
				steps[place{i, j}] = true
			}
		}
	}
	return steps
}

// spread adds to some steps all that refer to them, directly or not. It returns the
// blocks that do so in machines and checks.
func (o *outline) spread(steps map[place]bool) (readers []place) {
	for pending := slices.Collect(maps.Keys(steps)); len(pending) > 0; pending = pending[1:] {
		for _, at := range o.referrers[pending[0]] {
			if kind := o.entries[at.program][at.entry].Kind; kind == machineKind || kind == "check" {
				readers = append(readers, at)
			}
			if step := o.stepOf(at); !steps[step] {
				steps[step], pending = true, append(pending, step)
			}
		}
	}
	slices.SortFunc(readers, func(a, b place) int { return cmp.Or(a.program-b.program, a.entry-b.entry) })
	return slices.Compact(readers)
}

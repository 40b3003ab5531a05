package asl

import (
	"slices"
	"time"

	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// A watch gathers what one state block asks about, and no more, so that a state
// with a million visits costs a few counters.
type watch struct {
	address
	choice        int // which visit: from the start or, if negative, from the end
	keepCalls     bool
	keepVariables bool
	keepPaths     bool
	expectsError  bool

	visits, attempts int
	calls            value.List
	kept             []*visit                 // those that may turn out to be the chosen one, oldest first
	begun            map[*machine.Branch]bool // the runs of a watched iteration or branch
}

// A visit is one stay in a state, or one run of an iteration or a branch.
type visit struct {
	branch        *machine.Branch
	over          bool
	start, end    time.Duration
	input, output value.Value
	variables     *value.Object
	failure       *machine.Failure
	export        *machine.Export
	strands       int          // iterations or branches that began in the last attempt
	paths         []value.List // of those; or the one path of a strand
}

// chosen returns the visit that the block speaks of, or nil if there were too few.
func (w *watch) chosen() *visit {
	if len(w.kept) < max(-w.choice, 1) {
		return nil
	}
	return w.kept[0]
}

func (w *watch) begin(e *machine.Event) {
	if w.visits++; w.choice >= 0 && w.choice != w.visits-1 {
		return
	}
	w.kept = append(w.kept, &visit{branch: e.Branch, start: e.At, input: e.Data})
	if len(w.kept) > max(-w.choice, 1) {
		w.kept = w.kept[1:]
	}
}

// open returns the kept visit that a branch is in, or nil.
func (w *watch) open(b *machine.Branch) *visit {
	for _, v := range slices.Backward(w.kept) {
		if v.branch == b && !v.over {
			return v
		}
	}
	return nil
}

// observe takes an event of the watched state itself.
func (w *watch) observe(e *machine.Event) {
	if w.strand || !w.covers(e.Branch, e.State.Flow) {
		return
	}
	switch e.Kind {
	case machine.Entered:
		w.begin(e)
	case machine.Attempted:
		w.attempts++
	case machine.Called:
		if w.keepCalls {
			w.calls = append(w.calls, e.Data)
		}
	}
	v := w.open(e.Branch)
	if v == nil {
		return
	}
	switch e.Kind {
	case machine.Attempted:
		v.strands, v.paths, v.export = 0, nil, nil
	case machine.Exported:
		v.export = e.Export
	case machine.Caught:
		v.failure = e.Failure
	case machine.Exited, machine.Failed, machine.Aborted:
		w.close(v, e)
	}
}

// observeInside takes the entry to a state directly inside the watched Map or Parallel state.
func (w *watch) observeInside(e *machine.Event) {
	v := w.open(e.Branch.Parent)
	if v == nil {
		return
	}
	i := e.Branch.Index
	if v.strands = max(v.strands, i+1); w.keepPaths {
		v.paths = append(v.paths, make([]value.List, v.strands-len(v.paths))...)
		v.paths[i] = append(v.paths[i], value.String(e.State.Name))
	}
}

// observeStrand takes an event of a state directly inside the owner of the watched iteration or branch.
func (w *watch) observeStrand(e *machine.Event) {
	if !w.covers(e.Branch, e.State.Flow) {
		return
	}
	if !w.begun[e.Branch] {
		w.begun[e.Branch], e.Branch.Note = true, true // the Note keeps the branch from being reused
		w.begin(e)
	}
	v := w.open(e.Branch)
	switch {
	case v == nil:
	case e.Kind == machine.Entered:
		if v.paths == nil {
			v.paths = make([]value.List, 1)
		}
		v.paths[0] = append(v.paths[0], value.String(e.State.Name))
	case e.Kind == machine.Exited || e.Kind == machine.Failed || e.Kind == machine.Aborted:
		w.close(v, e)
		v.over = false // the strand may go on to another state
	}
}

func (w *watch) close(v *visit, e *machine.Event) {
	v.over, v.end, v.output = true, e.At, e.Data
	if w.keepVariables {
		v.variables = e.Branch.Variables()
	}
	if e.Kind == machine.Failed {
		v.failure = e.Failure
	}
}

// watches are those of one case, by the index of the state that they name.
type watches [][]*watch

func (all watches) observe(e *machine.Event) {
	for _, w := range all[e.State.Index] {
		w.observe(e)
	}
	if e.State.Flow.Owner == nil {
		return
	}
	for _, w := range all[e.State.Flow.Owner.Index] {
		if w.strand {
			w.observeStrand(e)
		} else if e.Kind == machine.Entered {
			w.observeInside(e)
		}
	}
}

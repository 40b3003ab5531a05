package script

import (
	"maps"
	"slices"

	"cliplan/lang/seq"
)

// Branch runs a copy of the run to its end, with host in place of the run's own,
// and shows look what Script.Run would have returned. The trace holds only until
// look returns: the run is then put back as it was, to go on or to branch again.
func (r *Run) Branch(host Host, look func(*Trace, error)) {
	if r.stuck != nil {
		look(r.finish())
		return
	}
	rewind := r.mark()
	r.host = host
	if look(r.finish()); r.stuck == nil {
		rewind()
	}
}

// mark returns what undoes everything that later turns do. All is restored in
// place, so the pointers between jobs, timers and instances stay right. Lists that
// are only appended to need no copy.
func (r *Run) mark() (rewind func()) {
	var undo []func()
	for _, in := range r.instances {
		if !in.closed {
			in.vm.Mark()
			undo = append(undo, in.vm.Rewind, keep(in))
			in.marked, in.unhandled = true, maps.Clone(in.unhandled)
		}
	}
	// Only a call that has not ended can change. A job's own field is set anew before it is read.
	open := slices.DeleteFunc(slices.Clone(r.trace.Calls), (*Call).Ended)
	for _, j := range r.queued {
		open = append(open, j.Call)
	}
	calls := seq.Map(open, func(c *Call) Call { return *c })
	undo = append(undo, keep(r), keep(r.trace))
	r.running, r.timers, r.trace.Hits = slices.Clone(r.running), r.timers.clone(), cloneHits(r.trace.Hits)
	return func() {
		for _, step := range undo {
			step()
		}
		for i, c := range open {
			*c = calls[i]
		}
	}
}

// keep returns what gives a variable its present value again.
func keep[T any](variable *T) func() {
	present := *variable
	return func() { *variable = present }
}

func cloneHits(hits map[*Script][]int64) map[*Script][]int64 {
	cloned := maps.Clone(hits)
	for s, counts := range cloned {
		cloned[s] = slices.Clone(counts)
	}
	return cloned
}

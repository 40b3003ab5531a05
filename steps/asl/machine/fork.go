package machine

import (
	"cliplan/lang/value"
)

// A fork runs the branches of a Parallel state or the iterations of a Map state.
// They are created one at a time as slots free up, so many items cost little.
//
// A branch runs until it has to wait, so one can fail before a later one has
// begun, although on AWS both had started. Such a later branch is doomed: it runs
// as far as its first call or wait, which is where AWS would abort it.
type fork struct {
	owner   *Branch
	inputs  sequence
	limit   int // of branches at once
	started int
	running []*Branch
	spare   []*Branch // that have ended, for later iterations
	pending bool      // the last one created has not begun yet
	outputs value.List
	failure *Failure
	over    bool
	mapRun  *mapRun // of a Distributed Map
}

func (b *Branch) parallel() *Failure {
	input, failure := b.arguments()
	if failure != nil {
		return failure
	}
	inputs := sequence{len(b.state.Flows), func(int) value.Value { return input }}
	b.execution.events++
	b.split(&fork{inputs: inputs, limit: inputs.count})
	return nil
}

// split starts f, and leaves b waiting for it.
func (b *Branch) split(f *fork) {
	b.emit(Event{Kind: Forked, Index: f.inputs.count})
	if b.sleep(0, nil); b.doomed {
		return
	}
	f.owner, b.fork, b.forked = b, f, true
	if f.mapRun == nil {
		f.outputs = make(value.List, f.inputs.count)
	}
	f.proceed()
}

// proceed creates the next branch if there is room for one, or joins once none is left.
func (f *fork) proceed() {
	last := f.inputs.count
	if f.failure != nil {
		last = min(last, f.limit)
	}
	switch {
	case f.pending || f.over:
	case f.started < last && len(f.running) < f.limit:
		f.spawn()
	case len(f.running) == 0:
		f.join()
	}
}

func (f *fork) spawn() {
	owner := f.owner
	s, r := owner.state, owner.run
	b, own := f.blank()
	*b = Branch{
		Parent: owner, Index: f.started, run: r, execution: owner.execution, member: f, slot: len(f.running), depth: owner.depth + 1,
		state: s.Flows[min(f.started, len(s.Flows)-1)].Start, input: f.inputs.at(f.started), next: (*Branch).begin,
	}
	if f.mapRun != nil {
		kind := s.Map.ChildType
		b.execution, *own = own, execution{kind: kind, root: b, input: b.input, started: r.now, deadline: r.now + kind.longest(), expires: own, events: 1}
		if outer := owner.execution; outer.deadline <= own.deadline {
			own.deadline, own.expires = outer.deadline, outer.expires
		}
	}
	f.started, f.pending, f.running = f.started+1, true, append(f.running, b)
	b.schedule(r.now)
}

// blank returns the memory for a branch and, in a Distributed Map, for its execution.
func (f *fork) blank() (b *Branch, own *execution) {
	if last := len(f.spare) - 1; last >= 0 {
		b, f.spare = f.spare[last], f.spare[:last]
		return b, b.execution
	}
	if f.mapRun != nil {
		own = new(execution)
	}
	return new(Branch), own
}

func (b *Branch) begin() {
	f := b.member
	f.pending, b.doomed = false, f.failure != nil
	if f.mapRun == nil && f.owner.state.Kind == Map {
		b.execution.events++ // MapIterationStarted
	}
	// An item that no ItemSelector or ItemBatcher has measured is found too large only when its turn comes.
	if m := f.owner.state.Map; m != nil && m.selector == nil && m.batcher == nil && !b.doomed && tooLarge(b.input) {
		f.fail(f.owner.sizeError(f.owner.state.Name, true))
		f.limit = 0 // so that none is doomed
		f.proceed()
		return
	}
	f.proceed()
	b.enter()
}

// collect takes the end of one branch.
func (f *fork) collect(b *Branch, output value.Value, failure *Failure) {
	last := len(f.running) - 1
	f.running[b.slot], f.running[last].slot = f.running[last], b.slot
	f.running = f.running[:last]
	switch {
	case f.mapRun != nil:
		if !b.doomed {
			failure = f.mapRun.collect(b, output, failure)
		}
	case f.owner.state.Kind == Map:
		b.execution.events++ // MapIterationSucceeded or MapIterationFailed
		fallthrough
	default:
		f.outputs[b.Index] = output
	}
	if failure != nil && f.failure == nil {
		f.fail(failure)
	}
	f.proceed()
	// One that was stopped may still be in the queue.
	if output != nil && b.Note == nil && !b.forked && f.started < f.inputs.count {
		f.spare = append(f.spare, b)
	}
}

func (f *fork) fail(failure *Failure) {
	f.failure = failure
	f.abort()
}

// abort stops the running branches. One that has not begun is taken back.
func (f *fork) abort() {
	if f.pending {
		f.started--
	}
	for _, b := range f.running {
		b.abort()
	}
	f.running, f.pending = nil, false
}

func (f *fork) join() {
	b := f.owner
	f.over, b.fork = true, nil
	b.result, b.failure = f.outputs, f.failure
	if f.mapRun != nil {
		b.result, b.failure = f.mapRun.conclude(f.failure)
	}
	if b.failure == nil {
		b.execution.events++ // ParallelStateSucceeded or MapStateSucceeded
	}
	b.next = (*Branch).deliver
	b.schedule(b.run.now)
}

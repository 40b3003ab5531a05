package machine

import (
	"container/heap"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// An Execution is everything that one run of a machine depends on.
type Execution struct {
	Input   value.Value // nil is {}
	Context Context
	Seed    uint64 // of random numbers, jitter, UUIDs and task tokens

	// Task answers a call, and Read supplies an ItemReader. An error from either
	// ends the run with no verdict: no Retry or Catch sees it.
	Task func(*Call) (Answer, error)
	Read func(*Call) (Dataset, error)

	Observe func(*Event) // may be nil
	Stages  bool         // also report Staged events
	// NoFiles promises that nobody asks an Export for its Files, so a Map that exports keeps no results.
	NoFiles bool
}

// Status is how an execution ended, in AWS's words.
type Status string

// The statuses.
const (
	StatusSucceeded Status = "SUCCEEDED"
	StatusFailed    Status = "FAILED"
	StatusTimedOut  Status = "TIMED_OUT"
	statusPending   Status = "PENDING" // a child that a failed map run never finished
)

// An Outcome is the end of an execution.
type Outcome struct {
	Status    Status
	Output    value.Value   // when it succeeded
	Failure   *Failure      // when it did not
	Variables *value.Object // those of the top level; never nil
	Elapsed   time.Duration
	Events    int // the length of AWS's history
}

// An UnfilledError means that a state cannot run until a placeholder has a value.
type UnfilledError struct {
	State       *State
	Placeholder string
	Range       hcl.Range
}

func (e *UnfilledError) Error() string {
	return fmt.Sprintf("the state %q cannot run without a value for ${%s}; give one in the substitutions", e.State.Name, e.Placeholder)
}

// run is one execution in progress, child executions included.
type run struct {
	Execution
	ctx      context.Context
	machine  *Machine
	now      time.Duration
	queue    queue
	scope    scope
	event    Event
	call     Call
	pcg      rand.PCG
	steps    int
	children int // of Distributed Maps, so far
	scale    scale
	heap     limit.HeapWatch
	named    uint64 // task tokens and map runs so far
	outcome  Outcome
	err      error
}

// An execution is what has a history and a deadline of its own: the machine's,
// or a child of a Distributed Map.
type execution struct {
	kind        Type
	root        *Branch
	input       value.Value
	started     time.Duration
	deadline    time.Duration
	expires     *execution // at the deadline: this one, or one around it whose time is up sooner
	events      int
	transitions int
	parts       *contextParts // built when first read
}

// Run executes m. An error means that there is no verdict: ctx ended, a limit of
// cliplan's was passed, a placeholder is missing, or Task or Read gave one.
func (m *Machine) Run(ctx context.Context, e Execution) (*Outcome, error) {
	r := &run{Execution: e, ctx: ctx, machine: m}
	if r.Input == nil {
		r.Input = value.ObjectOf()
	}
	if tooLarge(r.Input) {
		return nil, errors.New("the input is larger than 256 KiB, so AWS would refuse to start the execution")
	}
	r.Context.fill()
	r.pcg.Seed(e.Seed, 0)
	root := &Branch{run: r, state: m.Root.Start, input: r.Input, next: (*Branch).enter}
	root.execution = &execution{kind: m.Type, root: root, input: r.Input, deadline: m.Timeout, events: 1}
	root.execution.expires = root.execution
	defer r.heap.Stop()
	r.advance(root)
	for len(r.queue) > 0 && r.err == nil {
		b := heap.Pop(&r.queue).(*Branch)
		if b.next != nil {
			r.now = b.wake
			r.advance(b)
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	return &r.outcome, nil
}

// advance runs a branch until it ends or has to wait.
func (r *run) advance(b *Branch) {
	for b.waiting = false; b.next != nil && !b.waiting && r.tick(); {
		step := b.next
		b.next = nil
		step(b)
	}
	// An expression that ctx cut short must not pass for the machine's own failure.
	if r.err == nil && b.Parent == nil {
		r.err = context.Cause(r.ctx)
	}
}

// tick counts a piece of work, and reports whether the run may go on. Now and then
// it looks at the time and the memory, which nested Maps multiply past any other limit.
func (r *run) tick() bool {
	if r.steps++; r.steps%64 == 1 && r.err == nil {
		r.err = context.Cause(r.ctx)
	}
	if r.steps%512 == 0 && r.err == nil && r.heap.Overgrown(limit.MachineHeap) {
		r.err = limit.MachineHeap.Exceeded("the execution")
	}
	return r.err == nil
}

// finish records the end of the machine's own execution.
func (r *run) finish(b *Branch, output value.Value, failure *Failure) {
	o := &r.outcome
	o.Status, o.Output, o.Failure = statusOf(failure), output, failure
	o.Variables, o.Elapsed, o.Events = b.Variables(), r.now, min(b.execution.events+1, r.historyLimit())
}

func (r *run) historyLimit() int {
	if r.machine.Type == Standard {
		return maxEvents
	}
	return unbounded
}

func statusOf(f *Failure) Status {
	switch {
	case f == nil:
		return StatusSucceeded
	case f.expired:
		return StatusTimedOut
	}
	return StatusFailed
}

// mayGoOn counts one more attempt, and ends the execution if that is past a limit.
func (b *Branch) mayGoOn() bool {
	e := b.execution
	if e.kind == Standard && e.events >= maxEvents {
		e.terminate(b.historyFailure())
		return false
	}
	if e.transitions++; int64(e.transitions) > limit.Transitions.Max {
		b.run.err = limit.Transitions.Exceeded(fmt.Sprintf("the execution, now in the state %q,", b.state.Name))
	}
	return b.run.err == nil
}

func (b *Branch) historyFailure() *Failure {
	return b.over(nil).failure(nil, ErrRuntime, fmt.Sprintf("The execution reached the maximum number of history events (%d).", maxEvents))
}

// terminate ends an execution, past every Retry and Catch.
func (e *execution) terminate(f *Failure) {
	e.root.abort()
	e.root.end(nil, f)
}

func (b *Branch) expire() {
	f := b.raise(value.String(ErrTimeout), nil)
	f.expired = true
	b.execution.expires.terminate(f)
}

// sleep has the branch go on with a step after some virtual time.
func (b *Branch) sleep(d time.Duration, step func(*Branch)) {
	r := b.run
	if b.doomed {
		b.abort()
		b.end(nil, nil)
		return
	}
	if b.next = step; d <= 0 {
		return
	}
	if left := b.execution.deadline - r.now; d > left {
		d, b.next = left, (*Branch).expire
	}
	b.schedule(r.now + d)
}

func (b *Branch) schedule(at time.Duration) {
	b.wake, b.waiting = at, true
	heap.Push(&b.run.queue, b)
}

// never is longer than any execution, and short enough to add to any time.
const never = 100 * 365 * 24 * time.Hour

func seconds(s float64) time.Duration {
	return time.Duration(min(s, never.Seconds())*1000+0.5) * time.Millisecond
}

func (r *run) random() float64 { return float64(r.pcg.Uint64()>>11) / (1 << 53) }

// A queue holds waiting branches by the time they wake, then by their index path.
type queue []*Branch

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(b any)   { *q = append(*q, b.(*Branch)) }

func (q *queue) Pop() any {
	last := len(*q) - 1
	b := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	return b
}

func (q queue) Less(i, j int) bool {
	a, b := q[i], q[j]
	if a.wake != b.wake {
		return a.wake < b.wake
	}
	x, y := a, b
	for x.depth > y.depth {
		x = x.Parent
	}
	for y.depth > x.depth {
		y = y.Parent
	}
	if x == y {
		return a.depth < b.depth
	}
	for x.Parent != y.Parent {
		x, y = x.Parent, y.Parent
	}
	return x.Index < y.Index
}

package script

import (
	"cmp"
	"container/heap"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/text/collate"

	"cliplan/lang/limit"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script/js"
)

// A Run is one execution of a script with its children. It takes one turn at a time:
// an answer, a timer or a refusal.
type Run struct {
	tested   *Script
	ctx      context.Context
	host     Host
	options  Options
	trace    *Trace
	deadline time.Time
	computed time.Duration
	kept     int64 // bytes in the trace
	now      Moment

	instances []*instance
	engines   int64    // bytes in their heaps
	ready     []func() // turns that take no time
	queued    []*job   // agents waiting for a slot
	running   []*job   // agents and mocked children, in the order they started
	spare     []*job   // for due to use again
	slots     int      // that are free
	accepted  int      // agent calls, queued ones included
	timers    timers
	collators map[collation]*collate.Collator

	err   error
	stuck error // set once the goroutine that takes the turns is given up; all the above is then its alone
}

// Run executes the script. A script that throws is no error here: see Trace.Error.
// The error is the host's or a *Halt, and the trace then says how far it got.
func (s *Script) Run(ctx context.Context, host Host, options Options) (*Trace, error) {
	return s.Start(ctx, host, options).finish()
}

// Start returns a run that has taken no turn yet. It must be closed.
func (s *Script) Start(ctx context.Context, host Host, options Options) *Run {
	r := &Run{
		tested: s, ctx: ctx, host: host, options: options, slots: cmp.Or(options.Concurrency, 16), now: Moment{Turn: -1},
		trace:     &Trace{Spent: options.Spent, Hits: map[*Script][]int64{}},
		timers:    timers{byID: map[timerID]*timer{}},
		collators: map[collation]*collate.Collator{},
	}
	r.ready = append(r.ready, func() { r.launch(s, options.Args, nil) })
	return r
}

// cores admits one short run for each. A run only computes, so a further one would gain
// nothing, and cost a further engine.
var cores = sync.OnceValue(func() chan struct{} { return make(chan struct{}, runtime.GOMAXPROCS(0)) })

// Advance takes the turns before the one given, or as many as there are.
func (r *Run) Advance(turn int) {
	if r.stuck != nil {
		return
	}
	select {
	case cores() <- struct{}{}:
		defer func() { <-cores() }()
	case <-time.After(5 * time.Millisecond): // no run waits for a long one
	}
	began, left := time.Now(), limit.ScriptTime.Duration()-r.computed
	r.deadline = began.Add(left)
	if !finishes(r.ctx, left, func() {
		for r.err == nil && r.trace.Result == nil && r.now.Turn+1 < turn {
			r.now.Turn++
			r.turn()
		}
	}) {
		r.stuck = &Halt{r.tested.Source.Range(value.Span{}), r.Check()}
	}
	r.computed += time.Since(began)
}

// Check says why the run may not go on computing, if so.
func (r *Run) Check() error {
	if time.Until(r.deadline) <= 0 {
		return limit.ScriptTime.Exceeded("the script's running time")
	}
	return context.Cause(r.ctx)
}

func (r *Run) finish() (*Trace, error) {
	if r.Advance(math.MaxInt); r.stuck != nil {
		return &Trace{}, r.stuck
	}
	r.Close()
	r.trace.End = r.now
	return r.trace, r.err
}

// Close gives the run's engines back.
func (r *Run) Close() {
	if r.stuck != nil {
		return
	}
	for _, in := range r.instances {
		in.close()
	}
}

// stop ends the run with its first error.
func (r *Run) stop(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *Run) turn() {
	if len(r.ready) > 0 {
		next := r.ready[0]
		r.ready = r.ready[1:]
		next()
		return
	}
	due := r.due()
	switch {
	case len(r.timers.heap) > 0 && (len(due) == 0 || r.timers.heap[0].at < due[0].at):
		t := heap.Pop(&r.timers).(*timer)
		r.now.Time = t.at
		t.in.enter(func(vm *js.VM) { vm.Call(t.in.command("fire"), js.Number(t.id)) })
	case len(due) > 0:
		r.now.Time = due[0].at
		r.end(r.pick(due))
	default:
		// Nothing else can happen, so the runtime's patience with a stalled agent runs out.
		if i := slices.IndexFunc(r.running, (*job).IsAgent); i >= 0 {
			r.end(r.running[i])
		} else {
			r.instances[0].halt(errors.New("the script can never finish: it awaits a promise that nothing will settle"))
		}
	}
}

// due returns the running calls that end first.
func (r *Run) due() []*job {
	due := r.spare[:0]
	for _, j := range r.running {
		switch {
		case j.at == never:
		case len(due) == 0 || j.at < due[0].at:
			due = append(due[:0], j)
		case j.at == due[0].at:
			due = append(due, j)
		}
	}
	r.spare = due
	return due
}

func (r *Run) pick(due []*job) *job {
	if r.trace.Raced = r.trace.Raced || len(due) > 1; r.options.Pick == nil || len(due) == 1 {
		return due[0]
	}
	return due[r.options.Pick(seq.Map(due, func(j *job) *Call { return j.Call }))]
}

// finished passes on the outcome of a script.
func (r *Run) finished(in *instance) {
	j := in.asChild
	if j == nil {
		r.trace.Result, r.trace.Error = in.result, in.fault
		return
	}
	origin := Runtime
	if j.Reply.Value, j.Reply.Reject = in.result, nil; in.fault != nil {
		j.Reply.Value, j.Reply.Reject, origin = nil, &Rejection{in.fault.Name, in.fault.Message}, in.fault.Origin
	}
	if in.fault != nil {
		j.in.inherited = append(j.in.inherited, inherited{j.stack, in.fault})
	}
	r.ready = append(r.ready, func() {
		j.End = r.now
		j.settle(origin)
	})
}

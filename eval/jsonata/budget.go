package jsonata

import (
	"cmp"
	"context"
	"time"

	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// Work is counted in about the bytes that it may allocate or read. Whatever loops
// or allocates in proportion to its data calls spend first, and whatever recurses
// calls enter, so that no expression outruns the checks.
const (
	itemCost   = 16       // of a place in an array
	stepCost   = 64       // of one node evaluated, or one value visited
	queryStep  = 32       // of one step of the limit on queries, so that it takes about as long as in jq
	checkEvery = 64 << 10 // work between looks at the clock
	weighEvery = 16 << 20 // work between looks at the heap
)

// A budget is what an evaluation has left. Its clock and its heap are measured
// from the first look at them, so that a short evaluation pays for neither.
type budget struct {
	fuel      int
	depthLeft int
	unweighed int
	started   time.Time
	heap      limit.HeapWatch
	overtime  time.Duration // that regular expressions have taken beyond the usual

	steps, allowed int64
}

// maxDepth keeps a raised limit within what Go's stack can hold.
func maxDepth() int { return int(min(limit.JSONataDepth.Max, 100_000)) }

func (ev *evaluator) enter() {
	ev.depthLeft--
	if ev.fuel -= stepCost; ev.fuel|ev.depthLeft < 0 {
		ev.checkpoint(0)
	}
}

func (ev *evaluator) leave() { ev.depthLeft++ }

func (ev *evaluator) spend(work int) {
	if ev.fuel -= work; ev.fuel < 0 {
		ev.checkpoint(work)
	}
}

// checkpoint ends the evaluation if it is out of depth, time or steps, or has no room for pending bytes.
func (ev *evaluator) checkpoint(pending int) {
	if ev.depthLeft < 0 {
		ev.refuse(limit.JSONataDepth, "the nesting of calls or values")
	}
	if err := ev.ctx.Err(); err != nil {
		panic(interrupted(ev.site.Position, err))
	}
	if timeout := ev.options.Timeout; timeout > 0 {
		if ev.started.IsZero() {
			ev.started = time.Now()
		} else if time.Since(ev.started) > timeout {
			panic(&Error{CodeLimit, ev.site.Position, "the evaluation took more than " + timeout.String(), context.DeadlineExceeded})
		}
	}
	work := checkEvery - ev.fuel
	ev.fuel, ev.unweighed, ev.steps = checkEvery, ev.unweighed+work, ev.steps+int64(work/queryStep)
	// The heap's growth counts, since a sum of allocations would refuse a long loop whose garbage is collected as it goes.
	if int64(ev.unweighed) > min(weighEvery, limit.JSONataHeap.Max/4) {
		if ev.unweighed = 0; int64(pending) > limit.JSONataHeap.Max || ev.heap.Overgrown(limit.JSONataHeap) {
			ev.refuse(limit.JSONataHeap, "the evaluation")
		}
	}
	if ev.steps > limit.QuerySteps.Max && ev.allowed == 0 {
		ev.allowed = ev.allowance()
	}
	if most := cmp.Or(ev.options.Steps, ev.allowed); most > 0 && ev.steps > most {
		ev.refuse(limit.QuerySteps, "the expression, which may never end,")
	}
}

// allowance returns how many steps the evaluation may take. It measures the input,
// so it is asked only once the least allowance has been used.
func (ev *evaluator) allowance() int64 {
	variables, _ := ev.options.Variables.(*value.Object)
	return limit.StepsFor(countValues(ev.input) + countValues(variables))
}

func countValues(v value.Value) int {
	n := 1
	items, _ := v.(value.List)
	for _, item := range items {
		n += countValues(item)
	}
	object, _ := v.(*value.Object)
	for _, m := range object.Members() {
		n += countValues(m.Value)
	}
	return n
}

func (ev *evaluator) refuse(l *limit.Limit, what string) {
	panic(stopped(ev.site.Position, l.Exceeded(what)))
}

// fitText refuses a string of the given length if that is too long.
func (ev *evaluator) fitText(length int) {
	if int64(length) > limit.Data.Max {
		ev.refuse(limit.Data, "a computed string")
	}
}

// write appends s to a string that is being built.
func (ev *evaluator) write(out []byte, s string) []byte {
	ev.fitText(len(out) + len(s))
	ev.spend(len(s) + 1)
	return append(out, s...)
}

// newList returns an empty list with room for n items.
func (ev *evaluator) newList(n int) value.List {
	ev.spend(n * itemCost)
	return make(value.List, 0, n)
}

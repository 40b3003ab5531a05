package eval

import (
	"container/heap"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"cliplan/eval/report"
	"cliplan/lang"
)

// progress is the state of a node in a run.
type progress struct {
	position int  // among the nodes of all programs
	listed   bool // it is in the selection
	active   bool // and is to run, not just to be listed as skipped
	whole    bool // with everything inside it
	prefix   int  // how many of its ordered children are wanted for a later one

	// These are guarded by runner.mu, and used only of units.
	blockers   int     // events that its start waits for
	unfinished int     // children
	waiters    []*node // units whose start waits for its finish

	users atomic.Int32 // itself, its children and its dependants, until each has closed

	started  time.Time
	view     *Block     // what its kind was given
	reading  sync.Mutex // over result.Compute and computed
	result   Result
	computed map[string]computed
	updates  []Update
	report   *report.Result
	status   report.Status // the worst of its own and its children's, once it has finished
	barred   string        // why its children are skipped
	cause    need          // the edge by which it was skipped
}

// A runner schedules one run.
type runner struct {
	engine *Engine
	ctx    context.Context
	keeper report.Keeper
	done   func(*report.Result)
	bailed atomic.Bool

	mu      sync.Mutex
	changed sync.Cond
	ready   queue
	alone   queue
	busy    int
	solo    bool // the one that is busy runs alone

	writing  sync.Mutex // over the rest
	settled  map[string]settled
	written  int // snapshots
	coverage []covered
}

type covered struct {
	by       *node
	coverage *report.Coverage
}

// queue is a heap of nodes in source order.
type queue []*node

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].position < q[j].position }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(n any)        { *q = append(*q, n.(*node)) }
func (q *queue) Pop() any {
	n := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return n
}

// Run runs a selection, and calls done, if it is not nil, as each leaf ends. When
// ctx is cancelled it stops what is running, closes everything and reports the
// rest as skipped.
func (e *Engine) Run(ctx context.Context, s *Selection, done func(*report.Result)) *report.Run {
	r := &runner{engine: e, ctx: ctx, done: done, settled: map[string]settled{}}
	r.changed.L = &r.mu
	run := &report.Run{Started: time.Now(), Shard: s.shard, Files: e.Files, Mask: e.Mask.Mask}

	var listed []*node
	for _, p := range s.Programs {
		for _, n := range p.nodes {
			if n.listed {
				listed = append(listed, n)
				r.link(n)
			}
		}
	}
	for _, n := range listed {
		if n.parent == nil {
			run.Results = append(run.Results, n.report)
			r.unblock(n)
		}
	}
	var workers sync.WaitGroup
	for range min(e.Jobs, len(listed)) - 1 {
		workers.Go(r.work)
	}
	r.work()
	workers.Wait()

	run.Interrupted = ctx.Err() != nil
	cut := run.Interrupted || r.bailed.Load()
	run.Partial = s.partial || cut
	if run.Shard != nil && r.bailed.Load() {
		run.Shard.Narrowed = true
	}
	slices.SortStableFunc(r.coverage, func(a, b covered) int { return a.by.position - b.by.position })
	for _, c := range r.coverage {
		if s.whole != nil && !s.whole[c.by.step().syntax.Type] {
			c.coverage.Goals = nil
		}
		run.AddCoverage(c.coverage)
	}
	if !cut && (!s.partial || s.whole != nil) {
		run.JudgeCoverage()
	}
	r.annotate(listed)
	if r.written > 0 {
		e.Note(fmt.Sprintf("snapshots written: %d", r.written))
	}
	run.Notes, run.Duration = e.notes, time.Since(run.Started)
	return run
}

// link counts what a listed node waits for and what it holds open.
func (r *runner) link(n *node) {
	n.report = &report.Result{
		ID: n.address, Plan: n.program.Plan.Source.Name, Kind: n.step().syntax.Type, Order: n.position,
		Range: n.syntax.Range(), Leaf: n.leaf(),
	}
	n.users.Add(1)
	if p := n.parent; p != nil {
		p.report.Children = append(p.report.Children, n.report)
		p.users.Add(1)
		p.unfinished++
	}
	if n.active {
		for _, edge := range n.needs {
			edge.on.users.Add(1)
		}
	}
	for _, edge := range n.afterwards {
		if edge.on.listed {
			edge.on.users.Add(1)
		}
	}
	if n.unit() != n {
		return
	}
	n.blockers++ // the start of its parent, or of the run
	n.waits(func(from *node, edge need) {
		if unit := edge.on.unit(); from.active {
			n.blockers++
			unit.waiters = append(unit.waiters, n)
		}
	})
}

func (r *runner) unblock(n *node) {
	if n.blockers--; n.blockers > 0 {
		return
	}
	if n.schema().Order == lang.Alone && n.active {
		heap.Push(&r.alone, n)
	} else {
		heap.Push(&r.ready, n)
	}
	r.changed.Signal()
}

// next waits for a unit to run, and returns nil when there will be no more. What
// must run alone goes when nothing else can.
func (r *runner) next() *node {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		switch {
		case len(r.ready) > 0 && !r.solo:
			r.busy++
			return heap.Pop(&r.ready).(*node)
		case r.busy > 0:
			r.changed.Wait()
		case len(r.alone) > 0:
			r.busy, r.solo = 1, true
			return heap.Pop(&r.alone).(*node)
		default:
			r.changed.Broadcast()
			return nil
		}
	}
}

func (r *runner) work() {
	for n := r.next(); n != nil; n = r.next() {
		if n.ordered() || len(n.report.Children) == 0 {
			r.runWhole(n)
			for r.finished(n) {
				n = n.parent
				r.finish(n)
			}
		} else {
			r.start(n)
			r.open(n)
		}
		r.mu.Lock()
		if r.busy--; r.solo {
			r.solo = false
			r.changed.Broadcast()
		}
		r.mu.Unlock()
	}
}

// open lets the children of a started parent go.
func (r *runner) open(n *node) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, child := range n.children {
		if child.listed {
			r.unblock(child)
		}
	}
}

// finished lets those that wait for a unit go on, and reports whether it was the last child of its parent.
func (r *runner) finished(n *node) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, waiter := range n.waiters {
		r.unblock(waiter)
	}
	if n.parent == nil {
		return false
	}
	n.parent.unfinished--
	return n.parent.unfinished == 0
}

// runWhole runs a node and then its children, one after another.
func (r *runner) runWhole(n *node) {
	if n.started.IsZero() { // repeat has started a child that it reached
		r.start(n)
	}
	if n.result.Again != nil && n.barred == "" {
		r.repeat(n)
	}
	for _, child := range n.children {
		if !child.listed {
			continue
		}
		r.runWhole(child)
		if child.status > report.Passed && n.ordered() && n.barred == "" && !n.view.Bool("keep_going") {
			n.barred = child.address + " " + child.status.String() + " before it"
		}
	}
	r.finish(n)
}

package script

import (
	"cmp"
	"container/heap"
	"time"
)

type timerID struct {
	in *instance
	id int
}

type timer struct {
	timerID
	at    time.Duration
	order int // in which timers were set
	index int // in the heap
}

// timers is a heap of the pending setTimeout calls, soonest first.
type timers struct {
	heap []*timer
	byID map[timerID]*timer
	set  int
}

func (r *Run) setTimer(in *instance, id int, after time.Duration) {
	r.timers.set++
	heap.Push(&r.timers, &timer{timerID: timerID{in, id}, at: r.after(after), order: r.timers.set})
}

func (r *Run) clearTimer(in *instance, id int) {
	heap.Remove(&r.timers, r.timers.byID[timerID{in, id}].index)
}

// never is the time at which a hung call ends.
const never = time.Duration(1<<63 - 1)

// after returns the virtual time once d has passed, stopping short of never.
func (r *Run) after(d time.Duration) time.Duration { return r.now.Time + min(d, never-1-r.now.Time) }

func (t *timers) clone() timers {
	cloned := timers{byID: map[timerID]*timer{}, set: t.set}
	for _, pending := range t.heap {
		cloned.Push(new(*pending))
	}
	return cloned
}

func (t *timers) Len() int { return len(t.heap) }

func (t *timers) Less(i, j int) bool {
	a, b := t.heap[i], t.heap[j]
	return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.order, b.order)) < 0
}

func (t *timers) Swap(i, j int) {
	t.heap[i], t.heap[j] = t.heap[j], t.heap[i]
	t.heap[i].index, t.heap[j].index = i, j
}

func (t *timers) Push(x any) {
	added := x.(*timer)
	added.index, t.byID[added.timerID] = len(t.heap), added
	t.heap = append(t.heap, added)
}

func (t *timers) Pop() any {
	last := t.heap[len(t.heap)-1]
	t.heap = t.heap[:len(t.heap)-1]
	delete(t.byID, last.timerID)
	return last
}

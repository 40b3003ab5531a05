package workflow

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"cliplan/eval/report"
	"cliplan/lang/seq"
	"cliplan/steps/workflow/script"
)

// An order lists the recorded calls that are held back: each ends only when no
// other can, and they end in this order. The empty one is the case's own run.
type order []int

// shuffle replays the case with its calls ending in other orders: the reverse, then seeded ones.
func (t *trial) shuffle() ([]report.Failure, error) {
	if !t.base.Raced {
		return nil, errNothingVaried
	}
	recorded := newRecording(t.base)
	seed := fnv.New64a()
	seed.Write([]byte(t.block.Address()))
	nth := func(n int) order {
		o := rand.New(rand.NewPCG(uint64(t.block.Engine().RandomSeed), seed.Sum64()+uint64(n))).Perm(len(recorded.calls))
		if n == 0 {
			slices.SortFunc(o, func(a, b int) int { return b - a })
		}
		return o
	}

	var mu sync.Mutex
	var failure *report.Failure
	first := t.block.Int("shuffles")
	err := t.inParallel(first, func(n int) error {
		found, err := t.replayIn(recorded, nth(n))
		if found == nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		if n < first {
			first, failure = n, found
		}
		return errEnough
	})
	if failure == nil {
		return nil, err
	}
	held, failure, err := t.shrink(recorded, nth(first), failure)
	if err != nil {
		return nil, err
	}
	return []report.Failure{t.under("shuffles", recorded.describe(held), *failure)}, nil
}

func (t *trial) replayIn(recorded *recording, held order) (*report.Failure, error) {
	rank := make([]int, len(recorded.calls))
	for i, call := range held {
		rank[call] = i + 1
	}
	p, options := recorded.player(), t.options
	options.Pick = func(due []*script.Call) int {
		return slices.Index(due, slices.MinFunc(due, func(a, b *script.Call) int { return cmp.Compare(rank[p.original[a]], rank[p.original[b]]) }))
	}
	return t.replay(p, options)
}

// shrink lets go of ever smaller parts of an order for as long as the case still
// breaks, until every call that is left is needed.
func (t *trial) shrink(recorded *recording, held order, failure *report.Failure) (order, *report.Failure, error) {
	var err error
	for size := len(held); size > 1 && err == nil; {
		size = (size + 1) / 2
		for at := 0; at < len(held) && len(held) > 1 && err == nil; {
			fewer := slices.Concat(held[:at], held[min(at+size, len(held)):])
			var still *report.Failure
			if still, err = t.replayIn(recorded, fewer); still != nil {
				held, failure = fewer, still
			} else {
				at += size
			}
		}
	}
	return held, failure, err
}

func (r *recording) describe(held order) string {
	names := seq.Map(held, func(call int) string { return title(r.calls[call]) })
	if len(names) == 1 {
		return "when " + names[0] + " finishes last"
	}
	return fmt.Sprintf("when %s finish last, in that order", strings.Join(names, ", "))
}

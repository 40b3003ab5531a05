// Package seq has the few walks over a slice that package slices lacks. None
// changes the slice that it is given.
package seq

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Map returns what f makes of each item. The result is never nil, so JSON has it as [].
func Map[T, U any](items []T, f func(T) U) []U {
	all := make([]U, len(items))
	for i, item := range items {
		all[i] = f(item)
	}
	return all
}

// Filter returns the items to keep, in a new slice. It asks of each once, in order.
func Filter[S ~[]T, T any](items S, keep func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// Every reports whether no item fails a test.
func Every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// InParallel calls do for each item and its index, starting them in order, on at
// most jobs goroutines. The caller's is one of them, so a single item starts none.
func InParallel[T any](jobs int, items []T, do func(int, T)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)); i <= len(items); i = int(next.Add(1)) {
			do(i-1, items[i-1])
		}
	}
	var workers sync.WaitGroup
	for range min(jobs, len(items)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}

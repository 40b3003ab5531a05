package limit

import (
	"context"
	"runtime"
	"time"
)

// WatchLint calls check, and gives up on it when it takes too much time or memory,
// whether or not it heeds its context. After such an error the process should end.
func WatchLint(ctx context.Context, check func(context.Context) error) error {
	const what = "checking the plans"
	ctx, cancel := context.WithTimeoutCause(ctx, LintTime.Duration(), LintTime.Exceeded(what))
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- check(ctx) }()
	tick := time.NewTicker(20 * time.Millisecond)
	defer tick.Stop()
	large := func() bool { return heapSize() > LintMemory.Max }
	for {
		select {
		case err := <-done:
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-tick.C:
			if large() {
				if runtime.GC(); large() {
					return LintMemory.Exceeded(what)
				}
			}
		}
	}
}

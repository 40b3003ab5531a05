package script

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"
)

// grace is how long work has to notice that its time is up.
var grace = time.Second

// finishes runs work, and gives it up if it outlasts its time or the context by the
// grace. A few built-ins never look at the clock, as in Array(2**32-1).sort(), and
// nothing can end the goroutine that is inside one.
func finishes(ctx context.Context, most time.Duration, work func()) bool {
	done := make(chan string, 1)
	go func() {
		defer func() {
			if bug := recover(); bug != nil {
				done <- fmt.Sprintf("%v\n%s", bug, debug.Stack())
			}
			close(done)
		}()
		work()
	}()
	timer, cancelled := time.NewTimer(most+grace), ctx.Done()
	defer timer.Stop()
	for {
		select {
		case bug := <-done:
			if bug != "" {
				panic(bug) // where the caller can report it
			}
			return true
		case <-cancelled:
			cancelled = nil
			timer.Reset(grace)
		case <-timer.C:
			return false
		}
	}
}

package eval

import (
	"context"
	"sync"
	"time"
)

// Within bounds a step, or one part of it such as a command. The cause names the time.
func Within(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, d, timedOut(d))
}

type timedOut time.Duration

func (t timedOut) Error() string { return "timed out after " + time.Duration(t).String() }

// spareTime is allowed for judging a result and for closing, whatever the timeout.
const spareTime = 30 * time.Second

// A spareContext gives spareTime from when it is first looked at. Most expectations
// never look, and a timer would be the larger part of their cost.
type spareContext struct {
	once   sync.Once
	ctx    context.Context
	cancel context.CancelFunc
}

func (s *spareContext) started() context.Context {
	s.once.Do(func() { s.ctx, s.cancel = Within(s.ctx, spareTime) })
	return s.ctx
}

func (s *spareContext) stop() {
	if s.once.Do(func() {}); s.cancel != nil {
		s.cancel()
	}
}

func (s *spareContext) Deadline() (time.Time, bool) { return s.started().Deadline() }
func (s *spareContext) Done() <-chan struct{}       { return s.started().Done() }
func (s *spareContext) Err() error                  { return s.started().Err() }
func (s *spareContext) Value(key any) any           { return s.started().Value(key) }

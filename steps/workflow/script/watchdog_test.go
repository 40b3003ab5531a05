package script

import (
	"context"
	"errors"
	"testing"
	"time"
)

// A host that does not return stands in for a built-in that does not, which no test could end.
func TestStuckRunIsGivenUp(t *testing.T) {
	defer func(usual time.Duration) { grace = usual }(grace)
	grace = time.Millisecond
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	defer close(release)
	_, err := compile(t, "await agent('a')").Run(ctx, hostFunc(func(*Call) (Reply, error) {
		cancel()
		<-release
		return Reply{}, errUnmocked
	}), Options{})
	if _, halted := errors.AsType[*Halt](err); !halted || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

package mcp

import (
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"time"

	"cliplan/steps/proc"
)

// probeID marks the pings that are sent past the SDK, whose answers it never sees.
const probeID = "cliplan-probe"

// silence is how long a server that may have died has to show that it has not.
const silence = 2 * time.Second

// watchEvery is the time between looks at a server that has yet to answer.
const watchEvery = 250 * time.Millisecond

// The signs of a server's death behind a launcher.
var (
	errOnlyLauncher = errors.New("its process is gone, and only the launcher is left")
	errNoReader     = errors.New("nothing reads its input, though a launcher or helper is left")
)

// answersPing reports whether the server says anything at all after a ping.
func (s *stdioServer) answersPing(ctx context.Context, within time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	before, _ := s.process.Output()
	go io.WriteString(s.process.Stdin(), `{"jsonrpc":"2.0","id":"`+probeID+`","method":"ping"}`+"\n") // a full pipe holds it until stop
	if s.process.Await(ctx, func(stdout, _ string) bool { return len(stdout) > len(before) }) {
		return true
	}
	select { // the output ends a moment before the process is known to have
	case <-s.process.Done():
	case <-ctx.Done():
	}
	return false
}

// members is empty where listing processes is slow, and does not tell a busy one from an idle one.
func (s *stdioServer) members() (family []proc.Member) {
	if runtime.GOOS == "linux" {
		family, _ = s.process.Members() // without them, a death is left to the timeout
	}
	return family
}

// watchStart ends the handshake once nothing could read the rest of it. A slow starter still holds its input.
func (s *stdioServer) watchStart(ctx context.Context, end context.CancelCauseFunc) {
	runsAfter := func(wait time.Duration) bool {
		select {
		case <-ctx.Done():
		case <-s.process.Done():
		case <-time.After(wait):
			return true
		}
		return false
	}
	for runsAfter(watchEvery) {
		if s.process.InputAbandoned() && runsAfter(grace) { // the program's own end would say more
			end(errNoReader)
		}
	}
}

// watch ends a request once its server has died behind a launcher, which keeps the
// pipes open. Nothing says which process is the server, so it takes three signs: one
// that was there for the handshake is gone, a ping gets no answer, and the rest are idle.
func (s *stdioServer) watch(ctx context.Context, end context.CancelCauseFunc) {
	const mostIdleWork = silence / 50
	for len(s.founders) > 1 {
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchEvery):
		}
		before := s.members()
		left := slices.DeleteFunc(slices.Clone(s.founders), func(founder proc.Member) bool {
			return !slices.ContainsFunc(before, func(m proc.Member) bool { return m.Pid == founder.Pid })
		})
		switch {
		case len(left) == len(s.founders):
		case s.answersPing(ctx, silence):
			s.founders = left // it was a helper
		case ctx.Err() == nil && len(before) > 0 && work(s.members())-work(before) <= mostIdleWork:
			select {
			case <-s.process.Done(): // which says more
			default:
				end(errOnlyLauncher)
			}
			return
		}
	}
}

func work(family []proc.Member) (total time.Duration) {
	for _, m := range family {
		total += m.Worked
	}
	return total
}

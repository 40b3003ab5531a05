package machine

import (
	"fmt"
	"time"

	"cliplan/lang/value"
)

// httpTimeout is the longest that AWS waits for an HTTP Task.
const httpTimeout = time.Minute

// A Call is one request of a Task state or an ItemReader. It is valid only until
// it has been answered.
type Call struct {
	State  *State
	Branch *Branch
	Input  value.Value // after Parameters or Arguments
}

// Token returns the call's task token, or "" if its Resource has none.
func (c *Call) Token() string {
	if !c.State.Resource.hasToken() {
		return ""
	}
	return c.Branch.taskToken()
}

// An Answer is how a Task's call ends: with Result, with Failure, or not at all.
type Answer struct {
	Result    value.Value // raw: nothing is wrapped around it
	Failure   *Failure
	Hang      bool
	Delay     time.Duration // virtual time until it ends
	Heartbeat time.Duration // between heartbeats meanwhile; 0 for none
}

func (b *Branch) task() *Failure {
	s, r := b.state, b.run
	timeout, heartbeat, failure := b.timeouts()
	if failure != nil {
		return failure
	}
	request, failure := b.arguments()
	if failure != nil {
		return failure
	}
	if _, failure := b.apply(s.credentials, b.effective); failure != nil {
		return failure
	}
	if reason := s.Resource.refuses(request); reason != "" {
		return b.over(nil).runtimeError(nil, "The Parameters '%s' could not be used to start the Task: [%s]", value.JSON(request), reason)
	}
	b.execution.events += s.Resource.eventsPerCall()
	b.emit(Event{Kind: Called, Data: request})
	if r.Task == nil {
		r.err = fmt.Errorf("nothing answers the Task %q", s.Name)
		return nil
	}
	r.call = Call{s, b, request}
	var answer Answer
	if answer, r.err = r.Task(&r.call); r.err != nil {
		return nil
	}
	b.pause(b.await(answer, timeout, heartbeat), (*Branch).deliver)
	return nil
}

// pause is sleep for the time that an answer takes, which is reported if there is any.
func (b *Branch) pause(delay time.Duration, step func(*Branch)) {
	if delay > 0 {
		b.emit(Event{Kind: Waited, Delay: min(delay, b.execution.deadline-b.run.now)})
	}
	b.sleep(delay, step)
}

// timeouts returns the longest that the Task may take, and may be silent.
func (b *Branch) timeouts() (timeout, heartbeat time.Duration, failure *Failure) {
	s := b.state
	in := b.over(b.effective)
	limit, failure := s.timeout.count(in, maxSeconds, "TimeoutSeconds must be positive.")
	if failure != nil {
		return 0, 0, failure
	}
	silence, failure := s.heartbeat.count(in, unbounded, "HeartbeatSeconds must be positive.")
	return time.Duration(limit) * time.Second, time.Duration(silence) * time.Second, failure
}

// await sets what the branch will get from an answer, and returns when.
func (b *Branch) await(answer Answer, timeout, heartbeat time.Duration) time.Duration {
	delay := answer.Delay
	if answer.Hang {
		delay = never
	}
	silent := heartbeat < timeout && (answer.Heartbeat <= 0 || answer.Heartbeat > heartbeat)
	if silent {
		timeout = heartbeat
	}
	switch {
	case b.state.Resource.Service == "http" && min(delay, timeout) > httpTimeout:
		b.failure = b.raise(value.String(ErrSocket), value.String("Read timed out"))
		return httpTimeout
	case delay > timeout:
		b.failure = b.raise(value.String(ErrTimeout), nil)
		b.failure.heartbeat = silent
		return timeout
	case answer.Failure != nil:
		b.failure = b.raise(answer.Failure.Error, answer.Failure.Cause)
		b.failure.Inner = answer.Failure.Inner
	case answer.Result == nil:
		b.result = value.Null{}
	case tooLarge(answer.Result):
		b.failure = b.sizeError(b.state.Resource.nameInCauses(), false)
	default:
		b.result = answer.Result
	}
	return delay
}

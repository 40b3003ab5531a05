package machine

import (
	"math"
	"strings"

	"cliplan/lang/value"
)

func (b *Branch) wait() *Failure {
	s := b.state
	in := b.over(b.effective)
	var length float64
	var failure *Failure
	if s.timestamp != nil {
		length, failure = untilTimestamp(in, s.timestamp)
	} else {
		length, failure = waitSeconds(in, s.seconds)
	}
	if failure != nil {
		return failure
	}
	if length > math.MaxInt32 {
		return in.runtimeError(nil, "Wait state delay is too long.")
	}
	delay := seconds(max(length, 0))
	b.emit(Event{Kind: Waited, Delay: delay})
	b.sleep(delay, func(b *Branch) { b.conclude(&b.state.outflow, b.effective, b.state.Next) })
	return nil
}

// waitPath follows SecondsPath or TimestampPath, whose causes differ from other fields'.
func waitPath(in *scope, s *setting) (value.Value, *Failure) {
	v, err := s.path.In(in)
	if err != nil {
		return nil, in.runtimeError(s.node, "The %s parameter does not reference an input value: %s", s.node.Key, s.path)
	}
	return v, nil
}

func waitSeconds(in *scope, s *setting) (float64, *Failure) {
	if s == nil || s.path == nil {
		// Seconds is missing only when it is a placeholder without a value.
		return s.within(in, 1, 0, maxSeconds, "Seconds must be between 0 and 99999999.")
	}
	v, failure := waitPath(in, s)
	if failure != nil {
		return 0, failure
	}
	switch length, ok := asNumber(v); {
	case !ok || length != math.Trunc(length):
		return 0, in.runtimeError(s.node, "The SecondsPath parameter cannot be parsed as a long value: %s == %s", s.path, value.Plain(v))
	case length < 0:
		return 0, in.runtimeError(s.node, "The SecondsPath parameter references a negative value: %s == %s", s.path, value.Plain(v))
	default:
		return length, nil
	}
}

func untilTimestamp(in *scope, s *setting) (float64, *Failure) {
	var v value.Value
	var failure *Failure
	if s.path != nil {
		v, failure = waitPath(in, s)
	} else {
		v, failure = s.typed(in, value.StringKind)
	}
	if failure != nil {
		return 0, failure
	}
	// Unlike a Timestamp that is written out, a computed one may have a small t or z.
	switch t, ok := asTime(value.String(strings.ToUpper(value.Plain(v)))); {
	case ok:
		return t.Sub(in.branch.run.clock(in.branch.run.now)).Seconds(), nil
	case s.path != nil:
		return 0, in.runtimeError(s.node, "The TimestampPath parameter does not reference a valid ISO-8601 extended offset date-time format string: %s == %s", s.path, value.Plain(v))
	}
	return 0, in.badValue(s.node, "The Timestamp field cannot be parsed as an ISO-8601 extended offset date-time format string: %s", value.Plain(v))
}

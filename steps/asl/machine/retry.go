package machine

import (
	"math"
	"slices"
	"strings"
	"time"

	"cliplan/lang"
	"cliplan/lang/value"
)

const maxRetryDelay = 31_622_400

func (f *fields) retriers() []*Retrier {
	var retriers []*Retrier
	var handled handledErrors
	for _, n := range f.list("Retry", true) {
		r := f.fields(n, "a retrier")
		if r == nil {
			continue
		}
		r.text("Comment")
		names, dead := r.errorEquals(&handled)
		retriers = append(retriers, &Retrier{
			Errors:      names,
			Dead:        dead,
			Interval:    seconds(r.number("IntervalSeconds", bounds{min: 0, max: maxSeconds}, 1)),
			MaxAttempts: int(r.number("MaxAttempts", bounds{min: 0, max: maxSeconds}, 3)),
			BackoffRate: r.number("BackoffRate", bounds{min: 1, max: math.MaxFloat64, fraction: true}, 2),
			MaxDelay:    seconds(r.number("MaxDelaySeconds", bounds{min: 1, max: maxRetryDelay}, 0)),
			FullJitter:  r.choice("JitterStrategy", "FULL", "NONE") == "FULL",
			Range:       f.place(n),
			Node:        n,
		})
		r.close()
	}
	return retriers
}

func (f *fields) catchers() []*Catcher {
	var catchers []*Catcher
	var handled handledErrors
	for _, n := range f.list("Catch", true) {
		r := f.fields(n, "a catcher")
		if r == nil {
			continue
		}
		r.text("Comment")
		catcher := &Catcher{Range: f.place(n), Node: n}
		catcher.Errors, catcher.Dead = r.errorEquals(&handled)
		r.require("Next")
		f.link(r, "Next", &catcher.Next)
		catcher.outflow = outflow{r.resultPath(), r.template(r.only(true, "Output"), seesError), r.assign(seesError)}
		catchers = append(catchers, catcher)
		r.close()
	}
	return catchers
}

// handledErrors is what the earlier entries of one Retry or Catch name.
type handledErrors struct {
	names map[string]bool
	all   *value.Node
}

// errorEquals reads ErrorEquals, and warns of names that can never match. The
// entry is dead if earlier ones take every error that it could.
func (f *fields) errorEquals(earlier *handledErrors) (names []string, dead bool) {
	f.require("ErrorEquals")
	names, list := f.texts("ErrorEquals"), f.node.Get("ErrorEquals")
	if earlier.all != nil {
		f.errorf(earlier.all, "asl/misplaced-all", "States.ALL must be in the last entry, since nothing after it can match")
	}
	if len(names) == 0 || len(names) != len(list.Children) {
		return names, false
	}
	predefined := []string{
		ErrAll, ErrTimeout, ErrHeartbeat, ErrTaskFailed, ErrRuntime, ErrDataLimit, ErrQuery, ErrConflict, ErrReader, ErrWriter, ErrThreshold,
		"States.Permissions",
	}
	// What AWS raises for the errors that only the States Language specification has.
	instead := map[string]string{
		"States.NoChoiceMatched": ErrRuntime, "States.ParameterPathFailure": ErrRuntime, "States.IntrinsicFailure": ErrRuntime,
		"States.ResultPathMatchFailure": ErrConflict, "States.BranchFailed": "the branch's own error",
	}
	live := len(names)
	for i, name := range names {
		n := list.Children[i]
		known := slices.Contains(predefined, name) || strings.HasPrefix(name, "States.Http.")
		switch {
		case name == ErrAll:
			if earlier.all = n; len(names) > 1 {
				f.errorf(n, "asl/misplaced-all", "States.ALL must stand alone in its ErrorEquals")
			}
		case name == ErrRuntime:
			live--
			f.warnf(n, "asl/never-matches", "States.Runtime can be neither retried nor caught")
		case earlier.names[name]:
			live--
			f.warnf(n, "asl/never-matches", "%s never matches here, because an earlier entry names it", name)
		case earlier.names[ErrTaskFailed] && name != ErrTimeout && name != ErrHeartbeat && name != ErrDataLimit && name != ErrConflict:
			live--
			f.warnf(n, "asl/never-matches", "%s never matches here, because an earlier entry's States.TaskFailed takes it", name)
		case instead[name] != "" && !f.raises(name):
			live--
			f.warnf(n, "asl/never-matches", "AWS raises %s in place of %s", instead[name], name)
		case !known && (strings.HasPrefix(name, "States.") || strings.HasPrefix(name, "State.")) && !f.raises(name):
			f.warnf(n, "asl/never-matches", "AWS raises no error called %s%s", name, lang.Suggest(name, predefined))
		case strings.Contains(name, "*"):
			f.warnf(n, "asl/never-matches", "error names are compared whole; * is no wildcard here")
		}
	}
	if earlier.names == nil {
		earlier.names = map[string]bool{}
	}
	for _, name := range names {
		earlier.names[name] = true
	}
	return names, live == 0
}

// raises reports whether some Fail state has name as its Error.
func (c *compiler) raises(name string) bool {
	if c.raised == nil {
		c.raised = map[string]bool{}
		rewrite(c.machine.Tree, nil, func(n *value.Node) *value.Node {
			if n.Key == "Error" {
				c.raised[value.Plain(n.Value)] = true
			}
			return n
		})
	}
	return c.raised[name]
}

// matchedBy reports whether an ErrorEquals list of s takes f.
func (f *Failure) matchedBy(s *State, names []string) bool {
	name := f.Name()
	if name == ErrRuntime || f.terminal && f.State != s {
		return false
	}
	timeout := name == ErrTimeout || name == ErrHeartbeat
	return slices.ContainsFunc(names, func(wanted string) bool {
		switch wanted {
		case name:
			return f.Error != nil
		case ErrAll:
			return !f.terminal
		case ErrTaskFailed:
			return !f.terminal && !timeout
		case ErrTimeout:
			return timeout
		}
		return wanted == ErrHeartbeat && f.heartbeat
	})
}

// delay returns the wait before a retrier's next attempt, after it has made some.
func (r *Retrier) delay(made int, random func() float64) time.Duration {
	delay := seconds(r.Interval.Seconds() * min(math.Pow(r.BackoffRate, float64(made)), never.Seconds()))
	if r.MaxDelay > 0 {
		delay = min(delay, r.MaxDelay)
	}
	if r.FullJitter {
		delay = time.Duration(float64(delay) * random()).Truncate(time.Millisecond)
	}
	return delay
}

// RetrierFor returns the index of the retrier that a failure selects, whether or
// not that has attempts left, or -1.
func (s *State) RetrierFor(f *Failure) int {
	return slices.IndexFunc(s.Retriers, func(r *Retrier) bool { return f.matchedBy(s, r.Errors) })
}

// fail handles an error of the current state: by its first matching retrier
// while that has attempts left, else by a catcher, else by failing the branch.
func (b *Branch) fail(f *Failure) {
	s := b.state
	b.emit(Event{Kind: Erred, Failure: f})
	if i := s.RetrierFor(f); i >= 0 {
		if b.retries == nil {
			b.retries = make([]int, len(s.Retriers))
		}
		if r := s.Retriers[i]; b.retries[i] < r.MaxAttempts {
			delay := r.delay(b.retries[i], b.run.random)
			b.retries[i]++
			b.emit(Event{Kind: Retried, Index: i, Delay: delay, Failure: f})
			b.sleep(delay, (*Branch).attempt)
			return
		}
	}
	if s.Flows != nil {
		b.execution.events++ // ParallelStateFailed or MapStateFailed
	}
	if i := slices.IndexFunc(s.Catchers, func(c *Catcher) bool { return f.matchedBy(s, c.Errors) }); i >= 0 {
		b.emit(Event{Kind: Caught, Index: i, Failure: f})
		if f = b.catch(s.Catchers[i], f); f == nil {
			return
		}
		b.emit(Event{Kind: Erred, Failure: f})
	}
	b.emit(Event{Kind: Failed, Failure: f})
	b.end(nil, f)
}

func (b *Branch) catch(c *Catcher, f *Failure) *Failure {
	in := b.over(f.output())
	in.errorOutput = in.data
	output, assigned, failure := b.flowOut(in, &c.outflow, true)
	if failure != nil {
		return failure
	}
	return b.leave(output, assigned, c.Next)
}

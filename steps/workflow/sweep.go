package workflow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/eval/match"
	"cliplan/eval/report"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script"
)

// The ways in which a sweep makes an agent fail.
const (
	givesNull = "null"
	rejects   = "reject"
)

var ways = []string{givesNull, rejects}

// A mishap is one call of the case's own run that fails in one way.
type mishap struct {
	call *script.Call
	way  string
}

func (m mishap) String() string {
	how := "gives null"
	if m.way == rejects {
		how = "rejects"
	}
	return fmt.Sprintf("when %s (call %d) %s", title(m.call), m.call.Index+1, how)
}

// A saboteur answers from the mocks, except for one call. Up to that call the run
// is the case's own, so its index finds it. No mock is used up by it, which leaves
// the answer for a script that tries again.
type saboteur struct {
	script.Host
	mishap
}

func (s saboteur) Agent(c *script.Call) (script.Reply, error) {
	if c.Index != s.call.Index {
		return s.Host.Agent(c)
	}
	reply := script.Reply{Value: value.Null{}, Tokens: s.call.Reply.Tokens, Delay: s.call.Reply.Delay}
	if s.way == rejects {
		reply.Value, reply.Reject = nil, &script.Rejection{Name: "Error", Message: "the agent failed"}
	}
	return reply, nil
}

// sweep makes each agent call in turn fail. The first call from each place in the
// script goes before the rest: they find most crashes, and then a long run need
// not be repeated for every call.
func (t *trial) sweep() ([]report.Failure, error) {
	leading, rest := t.sweptCalls()
	if len(leading) == 0 {
		return nil, errNothingVaried
	}
	failures, err := t.failEach(leading)
	if len(failures) > 0 || err != nil {
		return failures, err
	}
	return t.failEach(rest)
}

func (t *trial) sweptCalls() (leading, rest []*script.Call) {
	bySite := map[script.Place][]*script.Call{}
	for _, c := range t.base.Agents {
		if !c.Ended() {
			continue
		}
		if bySite[c.Place] = append(bySite[c.Place], c); len(bySite[c.Place]) == 1 {
			leading = append(leading, c)
		}
	}
	most := t.block.Int("sweep_sample")
	for _, first := range leading {
		calls := bySite[first.Place]
		n := len(calls)
		if most > 0 {
			n = min(n, most)
		}
		for i := 1; i < n; i++ {
			rest = append(rest, calls[i*(len(calls)-1)/(n-1)])
		}
	}
	slices.SortFunc(rest, func(a, b *script.Call) int { return a.Index - b.Index })
	return leading, rest
}

// failEach returns one failure for each place where the script crashes, with the first mishap that leads there.
func (t *trial) failEach(calls []*script.Call) ([]report.Failure, error) {
	var mishaps []mishap
	with := t.block.Strings("sweep_with")
	for _, way := range with {
		for _, c := range calls {
			if sameAsNull := way == rejects && slices.Contains(with, givesNull) && c.EndsItem(); !sameAsNull {
				mishaps = append(mishaps, mishap{c, way})
			}
		}
	}
	var tolerated value.Value
	if t.block.Expects("swallowed") {
		tolerated = t.block.Expect().Value("swallowed")
	}
	crashes := make([]*report.Failure, len(mishaps))
	trunks := make(chan *trunk, len(mishaps))
	defer func() {
		for len(trunks) > 0 {
			(<-trunks).Close()
		}
	}()
	err := t.inParallel(len(mishaps), func(i int) error {
		from, suspect := t.trunkAt(trunks, mishaps[i].call.Start.Turn), false
		var trace *script.Trace
		var halt *report.Failure
		var err error
		from.Branch(saboteur{from.mocks.fork(), mishaps[i]}, func(trace *script.Trace, ended error) {
			_, halt, err = t.judge(trace, ended)
			suspect = halt == nil && (err != nil || t.crash(trace, tolerated) != nil)
		})
		if trunks <- from; suspect { // most runs find nothing; only the others need places, and are run again for them
			trace, halt, err = t.rerun(saboteur{t.mocks.fork(), mishaps[i]}, t.options)
		}
		if broken, ok := errors.AsType[eval.Broken](brokenBy(err)); ok {
			return eval.Broken(t.under("sweep", mishaps[i].String(), report.Failure(broken)))
		}
		if crashes[i] = halt; halt != nil {
			return errEnough // each further run might take until the limit too
		} else if suspect && err == nil {
			crashes[i] = t.crash(trace, tolerated)
		}
		return err
	})
	var failures []report.Failure
	seen := map[hcl.Range]bool{}
	for i, crash := range crashes {
		if crash == nil || seen[crash.Marks[0].Range] {
			continue
		}
		seen[crash.Marks[0].Range] = true
		if call := mishaps[i].call; call.Range() != crash.Marks[0].Range {
			crash.Marks = append(crash.Marks, markAt(call.Place, "this call fails"))
		}
		failures = append(failures, t.under("sweep", mishaps[i].String(), *crash))
	}
	return failures, err
}

// A trunk repeats the case's own run, so that each mishap need only be run from its call on.
type trunk struct {
	*script.Run
	mocks host
	turn  int // the next
}

// trunkAt returns a trunk that is about to take a turn: a spare one, unless that is past it.
func (t *trial) trunkAt(spare chan *trunk, turn int) (tr *trunk) {
	select {
	case tr = <-spare:
		if tr.turn > turn {
			tr.Close()
			tr = nil
		}
	default:
	}
	if tr == nil {
		options, mocks := t.options, t.mocks.fork()
		options.Unplaced = true
		tr = &trunk{Run: t.script.Start(t.ctx, mocks, options), mocks: mocks}
	}
	tr.turn = turn
	tr.Advance(turn)
	return tr
}

// crash returns how a run went wrong that the case's own did not, or nil. A script
// that gives up with a throw statement of its own has dealt with the failure.
func (t *trial) crash(trace *script.Trace, tolerated value.Value) *report.Failure {
	if f := trace.Error; f != nil && f.Origin != script.Thrown && !sameFault(f, t.base.Error) {
		if f.Origin == script.Runtime {
			return &report.Failure{Message: "the whole run is lost", Marks: []report.Mark{markAt(f.Place, "nothing catches "+f.String())}}
		}
		return &report.Failure{Message: "the script crashes", Marks: []report.Mark{markAt(f.Place, f.String())}}
	}
	for _, f := range trace.Swallowed {
		if f.Origin == script.Bug && !t.hadSwallowed(f) && (tolerated == nil || !match.Holds(tolerated, swallowedOf(trace))) {
			return new(swallowedFailure(f))
		}
	}
	return nil
}

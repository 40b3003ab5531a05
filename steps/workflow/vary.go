package workflow

import (
	"context"
	"errors"
	"slices"
	"sync"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script"
)

// A trial is a case whose own run has ended, and that is now run in other circumstances.
type trial struct {
	*step
	ctx     context.Context
	block   *eval.Block
	options script.Options
	base    *script.Trace
	mocks   host // the case's, as before its run; only forks of it answer
}

// A variation is one way of running a case again.
type variation struct {
	setting string
	wanted  func(*eval.Block) bool
	// try returns what broke, or errNothingVaried.
	try func(*trial) ([]report.Failure, error)
	// idle says why a case gives it nothing to vary.
	idle string
}

var errNothingVaried = errors.New("nothing to vary")

func variations() []variation {
	return []variation{
		{"sweep", func(b *eval.Block) bool { return b.Bool("sweep") }, (*trial).sweep, "no agent answered"},
		{"args_as_text", func(b *eval.Block) bool { return b.Bool("args_as_text") }, (*trial).argsAsText, "args is not an object or a list"},
		{"shuffles", func(b *eval.Block) bool { return b.Int("shuffles") > 0 }, (*trial).shuffle, "no two calls could end at the same time"},
	}
}

// vary tries what the case asks for. One that has nothing to vary is at fault
// only if it asks itself: a step's setting is judged over all its cases.
func (t *trial) vary() (failures []report.Failure, err error) {
	for _, v := range variations() {
		if !v.wanted(t.block) {
			continue
		}
		found, err := v.try(t)
		switch failures = append(failures, found...); {
		case err == nil:
			t.varied.Store(v.setting, true)
		case err != errNothingVaried:
			return failures, err
		case t.block.Syntax().Setting(v.setting) != nil:
			failures = append(failures, t.block.Failure(v.setting, "%s checks nothing: %s", v.setting, v.idle))
		default:
			t.varied.LoadOrStore(v.setting, false)
		}
	}
	return failures, nil
}

// variedCoverage has a goal for each variation that was asked for: some case could
// use it. As coverage, it is also judged when the shards of a run are merged.
func (s *step) variedCoverage(b *eval.Block) (all []*report.Coverage) {
	for _, v := range variations() {
		varied, asked := s.varied.Load(v.setting)
		if !asked || !b.Has(v.setting) {
			continue
		}
		at := b.Range(v.setting)
		point := report.Point{Class: "variations", Name: v.setting, Line: at.Start.Line}
		if varied == true {
			point.Hits = 1
		}
		all = append(all, &report.Coverage{
			Subject: v.setting + " of " + b.Address() + " in " + b.Plan().Name, File: at.Filename, Hidden: true, Points: []report.Point{point},
			Goals: []report.Goal{{Class: point.Class, Percent: 100, Range: at, Message: "%s checks nothing: in each case, " + v.idle}},
		})
	}
	return all
}

// rerun runs the script again. A script that cannot finish is a finding, so it
// comes back as the second result; the error is for a run that proves nothing.
func (t *trial) rerun(host script.Host, options script.Options) (*script.Trace, *report.Failure, error) {
	return t.judge(t.script.Run(t.ctx, host, options))
}

func (t *trial) judge(trace *script.Trace, err error) (*script.Trace, *report.Failure, error) {
	if halt, ok := errors.AsType[*script.Halt](err); ok && t.ctx.Err() == nil && !errors.Is(err, script.ErrLacking) {
		return trace, &report.Failure{Message: halt.Error(), Marks: []report.Mark{{Range: halt.At}}}, nil
	}
	return trace, nil, err
}

// under says in which circumstances a failure arose, and which setting asked for them.
func (t *trial) under(setting, circumstances string, f report.Failure) report.Failure {
	f.Message = circumstances + ", " + f.Message
	f.Marks = append(slices.Clip(f.Marks), report.Mark{Range: t.block.Range(setting), Text: "tried because of this"})
	return f
}

// spareCores bounds the goroutines that all cases together add for their variations.
type spareCores struct{}

// errEnough stops inParallel without being its result.
var errEnough = errors.New("enough was found")

// inParallel calls do for 0 to n-1, on this goroutine and on any cores that are
// spare. An error starts no more calls, and the first in that order is returned.
func (t *trial) inParallel(n int, do func(int) error) error {
	engine := t.block.Engine()
	spare := eval.Once(engine, spareCores{}, func() chan struct{} { return make(chan struct{}, max(engine.Jobs-1, 0)) })
	var mu sync.Mutex
	var first error
	next := 0
	work := func() bool {
		mu.Lock()
		i, more := next, next < n
		next++
		mu.Unlock()
		if !more {
			return false
		}
		if err := do(i); err != nil {
			mu.Lock()
			defer mu.Unlock()
			if i < n {
				n, first = i, err
			}
		}
		return true
	}
	var helpers sync.WaitGroup
	for more := true; more; more = work() {
		select {
		case spare <- struct{}{}:
			helpers.Go(func() {
				for work() {
				}
				<-spare
			})
		default:
		}
	}
	helpers.Wait()
	if first == errEnough {
		return nil
	}
	return first
}

// argsAsText replays the case with its args as JSON text.
func (t *trial) argsAsText() ([]report.Failure, error) {
	options := t.options
	if args := options.Args; args == nil || args.Kind() != value.ObjectKind && args.Kind() != value.ListKind {
		return nil, errNothingVaried
	}
	options.Args = value.String(value.JSON(options.Args))
	failure, err := t.replay(newRecording(t.base).player(), options)
	if failure == nil {
		return nil, err
	}
	failure.Detail = "args can arrive as text; start the script with\nconst input = typeof args === 'string' ? JSON.parse(args) : args"
	return []report.Failure{t.under("args_as_text", "when args arrives as JSON text", *failure)}, nil
}

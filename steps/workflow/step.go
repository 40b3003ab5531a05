package workflow

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/eval/mock"
	"cliplan/eval/report"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script"
)

// A step is what the cases of one workflow block share.
type step struct {
	script           *script.Script
	agents, children *mock.Step
	tally            tally
	scripts          sync.Map // of children, by path
	varied           sync.Map // by the setting that a case asked for: whether any could be varied
}

func open(_ context.Context, b *eval.Block) (eval.Result, error) {
	tested, refusals := load(b, b.String("script"))
	if refusals = append(refusals, b.CheckGoals("lines", "branches")...); refusals.HasErrors() {
		return eval.Result{}, refusals
	}
	s := &step{script: tested, agents: Mock.Open(b), children: Child.Open(b), tally: tally{hits: map[*script.Script][]int64{}}}
	goals := b.Goals("lines", "branches")
	return eval.Result{
		Fields: eval.Fields{Values: value.ObjectOf(value.M("meta", tested.Meta.Value))},
		Child:  s.runCase,
		Finish: func() eval.Result {
			return eval.Result{Coverage: slices.Concat(s.tally.coverage(tested, goals), s.agents.Coverage(), s.children.Coverage(), s.variedCoverage(b))}
		},
	}, nil
}

// child returns the script that a child block names, reading it once for the step.
func (s *step) child(b *eval.Block, path string) (*script.Script, error) {
	if child, ok := s.scripts.Load(path); ok {
		return child.(*script.Script), nil
	}
	child, refusals := load(b, path)
	if refusals.HasErrors() {
		return nil, refusals
	}
	s.scripts.Store(path, child)
	return child, nil
}

func optionsOf(c *eval.Block) script.Options {
	options := script.Options{Args: c.Value("args"), Spent: int64(c.Int("spent")), Concurrency: c.Int("concurrency")}
	if c.Value("budget") != nil {
		options.Budget = new(int64(c.Int("budget")))
	}
	return options
}

func (s *step) runCase(ctx context.Context, c *eval.Block) (eval.Result, error) {
	h, options := host{s, s.agents.Case(ctx, c), s.children.Case(ctx, c)}, optionsOf(c)
	if diags := checkSettings(c); diags.HasErrors() {
		return eval.Result{}, diags
	} else if err := c.Err(); err != nil {
		return eval.Result{}, err
	}
	unused := h.fork()
	trace, err := s.script.Run(ctx, h, options)
	s.tally.add(trace)
	result := eval.Result{Explain: func(r *report.Result) {
		if !c.Private() {
			r.Notes = append(r.Notes, notesOn(trace)...)
		}
	}}
	if c.Engine().Details && !c.Private() {
		result.Details = timelineOf(trace)
	}
	if err != nil {
		return result, brokenBy(err)
	}
	if f := trace.Error; f != nil && !c.Expects("error") {
		// Whatever else was expected would only fail as well.
		result.Failures = []report.Failure{{Message: "the script fails", Marks: []report.Mark{markAt(f.Place, f.String())}}}
		return result, nil
	}

	if call := trace.Unawaited; call != nil {
		at := call.Place.Range()
		c.Engine().Note(fmt.Sprintf("%s:%d: the script ends without waiting for this call; if its answer matters, an await is missing here or in a caller", at.Filename, at.Start.Line))
	}
	result.Fields = fieldsOf(trace)
	result.View = func(view *eval.Block) ([]eval.Subject, error) { return agentView(trace, view) }
	if !c.Expects("swallowed") {
		result.Failures, result.Defaults = swallowedFailures(trace), map[string]value.Value{"swallowed": nil}
	}
	broken, err := (&trial{s, ctx, c, options, trace, unused}).vary()
	if len(broken) > 0 || err != nil {
		result.Explain = nil // its notes are of the case's own run
	}
	if result.Failures = append(result.Failures, broken...); err == nil && len(broken) == 0 {
		result.Failures = slices.Concat(result.Failures, h.agents.Unused(), h.children.Unused())
	}
	return result, err
}

// swallowedFailures returns one failure for each place whose error a run hid.
func swallowedFailures(t *script.Trace) (failures []report.Failure) {
	seen := map[hcl.Range]bool{}
	for _, f := range t.Swallowed {
		if at := f.Range(); !seen[at] {
			seen[at], failures = true, append(failures, swallowedFailure(f))
		}
	}
	return failures
}

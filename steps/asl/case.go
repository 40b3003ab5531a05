package asl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/eval/match"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// A trial is one case being run.
type trial struct {
	ctx   context.Context
	block *eval.Block
	callee
	children map[*step]*callee
	depth    int // of the child machines that are running

	story   story
	views   map[*lang.Block]*watch // by state block
	watches watches
	trail   *trail
	tracer  Tracer

	objects   map[*machine.Reader]*value.Object // what each was last given
	outcome   *machine.Outcome
	surprised bool          // the execution was to succeed, and did not
	stuck     []report.Note // the call that nothing answered
}

func (s *step) runCase(ctx context.Context, b *eval.Block) (eval.Result, error) {
	t := &trial{ctx: ctx, block: b}
	t.callee = callee{t, s, s.mocks.Case(ctx, b), s.readers.Case(ctx, b), s.meter}
	e, err := t.prepare()
	if err != nil {
		return eval.Result{}, err
	}
	t.outcome, err = s.Run(ctx, e)
	result := eval.Result{Explain: t.explain}
	if t.trail != nil {
		result.Details = t.trail.details(s.subject)
	}
	if unfilled, ok := errors.AsType[*machine.UnfilledError](err); ok {
		err = eval.Broken{Message: err.Error(), Marks: []report.Mark{{Range: unfilled.Range}}}
	}
	if err != nil {
		return result, err
	}
	if t.tracer != nil {
		t.tracer.End(t.outcome)
	}
	result.Compute, result.View = t.field, t.view
	t.judge(&result)
	return result, nil
}

// prepare reads the case's settings, and sets up what is to watch the execution.
func (t *trial) prepare() (machine.Execution, error) {
	b, engine := t.block, t.block.Engine()
	e := machine.Execution{Input: b.Value("input"), Seed: uint64(engine.RandomSeed), Task: t.task, Read: t.read, Observe: t.observe}
	var diags hcl.Diagnostics
	if e.Context, diags = contextOf(b, t.step.machineName); t.step.rebuilt {
		diags = append(diags, checkExpectations(t.step.subject, b)...)
	}
	if diags.HasErrors() {
		return e, diags
	}
	if given := b.Block("context"); given != nil && given.Value("random_seed") != nil {
		e.Seed = uint64(given.Int("random_seed"))
	}
	e.NoFiles = true
	for _, view := range b.Views("state") {
		w, err := newWatch(t.step.Machine, view)
		if err != nil {
			return e, err
		}
		if t.watches == nil {
			t.views, t.watches = map[*lang.Block]*watch{}, make(watches, len(t.step.States))
		}
		t.views[view.Syntax()], t.watches[w.state.Index] = w, append(t.watches[w.state.Index], w)
		e.NoFiles = e.NoFiles && !view.Expects("files")
	}
	if engine.Details {
		t.trail = newTrail(t.step.Machine)
	}
	if trace := t.step.hooks.Trace; trace != nil {
		t.tracer = trace(b.Address())
	}
	e.Stages = t.tracer != nil
	e.NoFiles = e.NoFiles && t.tracer == nil
	return e, b.Err()
}

func (t *trial) observe(e *machine.Event) {
	t.count(e)
	t.story.observe(e)
	if t.watches != nil {
		t.watches.observe(e)
	}
	if t.trail != nil {
		t.trail.observe(e)
	}
	if t.tracer != nil {
		t.tracer.Observe(e)
	}
}

// judge adds the checks that the plan need not write: the status, and that the case's mocks were used.
func (t *trial) judge(result *eval.Result) {
	at := t.block.Range("")
	switch {
	case t.block.Expects("status"):
		want, _ := t.block.Expect().Eval("status") // the engine reports its error
		t.surprised = t.outcome.Failure != nil && want == value.Value(value.String(machine.StatusSucceeded))
		at = t.block.Expect().Range("status")
	case t.expectsFailure():
		result.Defaults = map[string]value.Value{"status": value.String(machine.StatusFailed)}
	default:
		t.surprised = t.outcome.Failure != nil
	}
	if t.surprised {
		// Mocks that a failure kept from being called would only bury it.
		result.Defaults = map[string]value.Value{"status": nil}
		result.Failures = []report.Failure{{Message: headline(t.outcome), Marks: []report.Mark{{Range: at}}}}
		return
	}
	result.Failures = append(t.mocks.Unused(), t.readers.Unused()...)
}

func (t *trial) expectsFailure() bool {
	return slices.ContainsFunc([]string{"error", "cause"}, func(field string) bool {
		if !t.block.Expects(field) {
			return false
		}
		want, _ := t.block.Expect().Eval(field) // the engine reports its error
		return want != value.Value(value.Null{}) && want != value.Value(value.Absent{})
	})
}

func (t *trial) field(name string, want value.Value) (value.Value, error) {
	switch o := t.outcome; name {
	case "status":
		return value.String(o.Status), nil
	case "output":
		return output(o.Output, o.Failure, "the execution", want)
	case "error", "cause":
		return failurePart(o.Failure, name, want), nil
	case "path":
		return t.story.pathValue(), nil
	case "variables":
		return o.Variables, nil
	}
	return value.Duration(t.outcome.Elapsed), nil
}

// output returns the output of an execution or a visit. That it has none can be
// expected, with null or absent(), but no other check of it can hold.
func output(v value.Value, f *machine.Failure, of string, want value.Value) (value.Value, error) {
	switch {
	case v != nil || want == value.Value(value.Absent{}):
		return v, nil
	case want == value.Value(value.Null{}):
		return want, nil
	case f == nil:
		return nil, fmt.Errorf("%s has no output, because it was stopped", of)
	}
	return nil, fmt.Errorf("%s has no output, because it ended with %s", of, ErrorName(f))
}

// failurePart returns an error's name or cause.
func failurePart(f *machine.Failure, name string, want value.Value) value.Value {
	switch {
	case f != nil && name == "error" && f.Error != nil:
		return f.Error
	case f != nil && name == "cause" && f.Cause != nil:
		return f.Cause
	}
	return match.Unset(want)
}

func (t *trial) view(view *eval.Block) ([]eval.Subject, error) {
	return t.views[view.Syntax()].subjects(view)
}

// explain tells the story of a case that did not pass.
func (t *trial) explain(r *report.Result) {
	if len(t.story.path) == 0 {
		return
	}
	r.Notes = append(r.Notes, report.Note{Label: "path", Text: t.story.pathText()})
	first := &r.Failures[0]
	if t.outcome != nil && t.outcome.Failure != nil {
		first.Marks = append(first.Marks, failureMarks(t.outcome.Failure, first.Message == headline(t.outcome))...)
		r.Notes = append(r.Notes, failureNotes(t.outcome.Failure)...)
	}
	r.Notes = slices.Concat(r.Notes, t.stuck, t.doubts())
	first.Detail = strings.TrimSpace(t.story.lastEvents(t.stuck != nil) + "\n" + first.Detail)
	if t.surprised && r.Status == report.Failed {
		fold(r)
	}
}

// doubts says where the case's S3 objects were not read as their author may think.
func (t *trial) doubts() (notes []report.Note) {
	const most = 3
	var all []string
	for reader, objects := range t.objects {
		all = append(all, reader.Doubts(objects)...)
	}
	slices.Sort(all)
	for _, doubt := range all[:min(len(all), most)] {
		notes = append(notes, report.Note{Label: "note", Text: doubt})
	}
	return notes
}

// fold leaves a line for each of the checks that failed after the execution did, since they only follow from that.
func fold(r *report.Result) {
	for _, f := range r.Failures[1:] {
		if len(f.Marks) > 0 {
			f.Message += fmt.Sprintf(" (%s:%d)", f.Marks[0].Range.Filename, f.Marks[0].Range.Start.Line)
		}
		r.Notes = append(r.Notes, report.Note{Label: "also", Text: f.Message})
	}
	r.Failures = r.Failures[:1]
}

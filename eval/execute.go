package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/value"
)

const interrupted = "the run was interrupted"

// start calls a node's Func, unless there is a reason to skip it.
func (r *runner) start(n *node) {
	n.started = time.Now()
	if n.barred = r.skipReason(n); n.barred != "" {
		n.report.Reason = n.barred
		return
	}
	f := frame{ctx: r.ctx, program: n.program, errors: &sink{}}
	run := r.engine.kind(n.step().syntax.Type).Run
	if n.parent != nil {
		f.names, run = n.parent.view.frame.names, n.parent.result.Child
	}
	n.view = n.block(f)
	timeout := n.view.Timeout()
	ctx, cancel := Within(r.ctx, timeout)
	defer cancel()
	n.view.frame.ctx = ctx
	skip := n.view.String("skip")
	if skip != "" && isReason(skip) {
		n.barred, n.report.Reason = skip, skip
		return
	}

	r.log("start", n)
	err := n.view.Err()
	if skip != "" {
		err = n.view.Errorf("skip", "type", "%s; got %q", skipMisused, skip)
	}
	if err == nil && run != nil {
		err = r.engine.guard(func() (err error) {
			n.result, err = run(ctx, n.view)
			return err
		})
	}
	n.view = n.view.Within(r.ctx)
	if r.ctx.Err() != nil {
		n.barred, n.report.Reason = interrupted, interrupted
		return
	}
	if evaluation := n.view.Err(); evaluation != nil {
		err = evaluation
	}
	n.report.Status = report.Passed
	n.fail(report.Failed, n.result.Failures...)
	n.failWith(err)
	if n.report.Status != report.Passed {
		n.barred = n.address + " " + n.report.Status.String()
	}
}

func (r *runner) log(what string, n *node) {
	if r.engine.Log.IsDebug() {
		r.engine.Log.Debug(what, "address", n.address, "status", n.report.Status, "took", n.report.Duration)
	}
}

// guard turns a kind's panic into an error, so that the rest of the run is still reported and cleaned up.
func (e *Engine) guard(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			e.host(false).Panicked.Store(true)
			err = Broken{Message: fmt.Sprint("cliplan has a bug here: ", cause), Detail: string(debug.Stack())}
		}
	}()
	return call()
}

func (r *runner) skipReason(n *node) string {
	if reason := n.skipReason(); reason != "" {
		return reason
	}
	switch {
	case !n.active:
		return "all that is inside it is skipped"
	case n.parent != nil && n.parent.barred != "":
		return n.parent.barred
	}
	for _, edge := range n.needs {
		if edge.on.isJunction() && edge.on.cause.on != nil {
			edge = edge.on.cause
		}
		if status := edge.on.status; status != report.Passed && !edge.outlasts() {
			n.cause = edge
			if status == report.Skipped {
				return "it " + edge.String() + ", which was skipped"
			}
			return "it " + edge.String() + ", which " + status.String()
		}
	}
	switch {
	case r.ctx.Err() != nil:
		return interrupted
	case r.bailed.Load():
		return "--bail stopped the run"
	}
	return ""
}

// outlasts reports whether what the edge reads is there in spite of a failed child.
func (edge need) outlasts() bool {
	n := edge.on
	return edge.lasting && n.status == report.Failed && n.report.Status == report.Passed && n.ordered() && n.view.Bool("keep_going")
}

func (n *node) fail(status report.Status, failures ...report.Failure) {
	for _, failure := range failures {
		if len(failure.Marks) == 0 {
			failure.Marks = []report.Mark{{Range: n.report.Range}}
		}
		n.report.Failures = append(n.report.Failures, failure)
		n.report.Status = max(n.report.Status, status)
	}
}

// failWith records an error, if there is one.
func (n *node) failWith(err error) {
	if _, failed := errors.AsType[Failed](err); failed {
		n.fail(report.Failed, failuresOf(err, n.syntax.Place)...)
	} else if err != nil {
		n.fail(report.Errored, failuresOf(err, n.syntax.Place)...)
	}
}

// failuresOf words an error for a report. One with no place of its own is put at a given one.
func failuresOf(err error, at lang.Place) []report.Failure {
	if diags, ok := errors.AsType[hcl.Diagnostics](err); ok {
		var failures []report.Failure
		for _, d := range diags {
			if d.Severity == hcl.DiagError {
				failures = append(failures, report.Failure{Message: d.Summary, Detail: d.Detail, Marks: []report.Mark{{Range: *d.Subject}}})
			}
		}
		if len(failures) > 0 {
			return failures
		}
	}
	failure := report.Failure{Message: err.Error()}
	if failed, ok := errors.AsType[Failed](err); ok {
		failure = report.Failure(failed)
	} else if broken, ok := errors.AsType[Broken](err); ok {
		failure = report.Failure(broken)
	}
	if len(failure.Marks) == 0 {
		failure.Marks = []report.Mark{{Range: at.Range()}}
	}
	return []report.Failure{failure}
}

// finish judges a node once its children have finished.
func (r *runner) finish(n *node) {
	for _, child := range n.children {
		n.status = max(n.status, child.status)
	}
	if n.report.Status == report.Passed || n.report.Status == report.Failed {
		n.failWith(r.engine.guard(func() error { return r.judge(n) }))
	}
	if n.report.Duration = time.Since(n.started); n.report.Status != report.Passed || len(n.children) == 0 || n.hasChecks() {
		n.status = max(n.status, n.report.Status)
	}
	n.report.Details = n.result.Details
	if n.report.Status > report.Passed {
		if explain := n.result.Explain; explain != nil {
			n.failWith(r.engine.guard(func() error { explain(n.report); return nil }))
		}
		n.dissent()
		if r.engine.Bail {
			r.bailed.Store(true)
		}
	}
	r.keeper.Keep(n.report)
	r.log("finish", n)
	if r.done != nil && n.report.Leaf {
		r.done(n.report)
	}
	for _, edge := range n.afterwards {
		if edge.on.listed {
			r.release(edge.on)
		}
	}
	r.release(n)
}

// judge calls Finish and checks the expectations.
func (r *runner) judge(n *node) error {
	result := &n.result
	if result.Again != nil && (n.status > report.Passed || r.ctx.Err() != nil) { // what ended the rounds early says it all
		return nil
	}
	if result.Finish != nil && n.report.Status == report.Passed {
		last := result.Finish()
		n.fail(report.Failed, last.Failures...)
		if last.Values != nil || last.Compute != nil {
			result.Fields = last.Fields
		}
		result.Details = cmp.Or(last.Details, result.Details)
		result.Coverage = append(result.Coverage, last.Coverage...)
	}
	r.addCoverage(n)
	if n.report.Status == report.Failed && result.Values == nil && result.Compute == nil {
		return nil
	}
	ctx := &spareContext{ctx: r.ctx}
	defer ctx.stop()
	j := judge{node: n, block: n.view.Within(ctx)}
	j.fields()
	j.views()
	j.asserts()
	n.fail(report.Failed, j.failures...)
	n.updates = append(j.snapshots.updates, result.Updates...)
	if len(j.errors) > 0 {
		return j.errors
	}
	return j.block.Err()
}

func (r *runner) addCoverage(n *node) {
	for _, c := range n.result.Coverage {
		c.Steps = []report.StepID{{Plan: n.report.Plan, Step: n.address}}
		for i := range c.Goals {
			c.Goals[i].Plan, c.Goals[i].Step, c.Goals[i].Order = n.report.Plan, n.address, n.position
		}
		r.writing.Lock()
		r.coverage = append(r.coverage, covered{n, c})
		r.writing.Unlock()
	}
}

// release drops one use of a node, and closes it after the last.
func (r *runner) release(n *node) {
	if n.users.Add(-1) > 0 {
		return
	}
	if closer := n.result.Close; closer != nil {
		ctx, cancel := Within(context.WithoutCancel(r.ctx), spareTime)
		err := r.engine.guard(func() error { return closer(ctx) })
		if cancel(); r.ctx.Err() == nil {
			n.failWith(err)
		}
	}
	r.settleSnapshots(n)
	n.result, n.computed = Result{}, nil
	if len(n.children) == 0 {
		n.view = nil
	}
	if n.active {
		for _, edge := range n.needs {
			r.release(edge.on)
		}
	}
	if n.parent != nil {
		r.release(n.parent)
	}
}

type computed struct {
	value value.Value
	err   error
}

// field returns a result field for a reference or an assert.
func (n *node) field(name string) (value.Value, error) {
	n.reading.Lock()
	defer n.reading.Unlock()
	c, ok := n.computed[name]
	if !ok || n.result.Changing {
		if c.value, c.err = n.result.get(name, nil); c.value == nil && c.err == nil {
			c.err = fmt.Errorf("%s gave no %s", n, name)
		}
		if n.computed == nil {
			n.computed = map[string]computed{}
		}
		n.computed[name] = c
	}
	return c.value, c.err
}

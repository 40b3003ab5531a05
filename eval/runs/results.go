package runs

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"slices"
	"strings"

	"cliplan/eval/report"
)

// PlanSuite is the suite of a run of plans.
const PlanSuite = "plan"

// ConcludePlans records a run of plans and writes the folder. The run gets a note of
// what changed since the previous one, which is in the folder since, or an error
// if it could not be recorded.
func (r *Recorder) ConcludePlans(run *report.Run, since string) {
	r.addResults(run)
	r.Exit("run", run.ExitCode())
	record, err := r.Conclude(run)
	if err != nil {
		failure := report.Failure{Message: "the run could not be recorded: " + err.Error()}
		run.Results = append(run.Results, &report.Result{ID: "cliplan", Status: report.Errored, Leaf: true, Failures: []report.Failure{failure}})
		return
	}
	if r.previous == nil {
		return
	}
	if comparison, err := Compare(PlanSuite, r.previous, record); err != nil {
		run.Notes = append(run.Notes, fmt.Sprintf("not compared with %s: %v", since, err))
	} else {
		run.Notes = append(run.Notes, fmt.Sprintf("failures and findings since %s: %s", since, comparison))
	}
}

// addResults records a run of plans. Each failed step, case or run is an
// observation whose id is its address, and the figures in a result's details are
// kept. Coverage is the steps that ran, so cases may come and go between two runs
// and they still compare.
func (r *Recorder) addResults(run *report.Run) {
	owner, shared := map[string]string{}, map[string]bool{}
	for _, step := range run.Results {
		if plan, ok := owner[step.ID]; ok && plan != step.Plan {
			shared[step.ID] = true
		}
		owner[step.ID] = step.Plan
	}
	var selection []string
	for _, step := range run.Results {
		prefix := ""
		if shared[step.ID] {
			prefix = step.Plan + ":"
		}
		counts := map[report.Status]int{}
		for result := range tree(step) {
			id := prefix + result.ID
			if r.result(id, result); result.Leaf {
				counts[result.Status]++
				selection = append(selection, id)
			}
		}
		if len(counts) > 0 {
			r.Cover(Key("step", prefix+step.ID))
			r.Scope("Steps", fmt.Sprintf("%s in %s: %d passed, %d failed, %d errored, %d skipped", Code(step.ID), Code(step.Plan),
				counts[report.Passed], counts[report.Failed], counts[report.Errored], counts[report.Skipped]))
		}
	}
	if run.Partial {
		slices.Sort(selection)
		r.Cover(Key("selection", fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(selection, "\n"))))))
	}
	r.Problems(run)
}

func (r *Recorder) result(id string, result *report.Result) {
	if d := result.Details; d != nil && d.Figures != nil && r.record.Figures[result.ID] == nil {
		r.addFigures(id, d.Figures)
	}
	switch result.Status {
	case report.Skipped:
		r.change(func() { r.record.Skipped = append(r.record.Skipped, id) })
	case report.Failed:
		o := &Observation{ID: id, File: result.Range.Filename, Line: result.Range.Start.Line}
		if len(result.Failures) > 0 {
			o.Message = result.Failures[0].Message
		}
		r.Observe(o)
	}
}

// Problems makes the record incomplete if the run was cut short or any part of
// it reached no verdict.
func (r *Recorder) Problems(run *report.Run) {
	if run.Interrupted {
		r.Incomplete("the run was interrupted")
	}
	for _, step := range run.Results {
		for result := range tree(step) {
			if result.Status != report.Errored {
				continue
			}
			if len(result.Failures) == 0 {
				r.Incomplete(result.ID + " reached no verdict")
			}
			for _, failure := range result.Failures {
				r.Incomplete(result.ID + ": " + failure.Message)
			}
		}
	}
}

func tree(root *report.Result) iter.Seq[*report.Result] {
	return func(yield func(*report.Result) bool) {
		for stack := []*report.Result{root}; len(stack) > 0; {
			top := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; !yield(top) {
				return
			}
			for _, child := range slices.Backward(top.Children) {
				stack = append(stack, child)
			}
		}
	}
}

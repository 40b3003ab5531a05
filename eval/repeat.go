package eval

import (
	"context"

	"cliplan/eval/report"
)

// repeat runs the children of n round after round, for Result.Again. It leaves
// each child that it reached started and not yet finished.
func (r *runner) repeat(n *node) {
	for again := true; again; again = r.ctx.Err() == nil && !r.bailed.Load() && n.result.Again() {
		ran := false
		for _, child := range n.children {
			if !child.listed {
				continue
			}
			if !r.restart(child) {
				return
			}
			ran = ran || child.status == report.Passed
		}
		if !ran {
			return
		}
	}
}

// restart starts a leaf anew, and reports whether it would pass or be skipped.
func (r *runner) restart(n *node) bool {
	if closer := n.result.Close; closer != nil {
		n.result.Close = nil
		if err := closer(context.WithoutCancel(r.ctx)); err != nil {
			n.failWith(err)
			return false
		}
	}
	n.result, n.computed, n.report.Status = Result{}, nil, report.Skipped
	if r.start(n); n.report.Status == report.Passed {
		unjudged := *n.report // finish will judge it again, for the report
		defer func() { *n.report = unjudged }()
		n.failWith(r.engine.guard(func() error { return r.judge(n) }))
	}
	n.status = min(n.report.Status, report.Passed)
	return n.report.Status <= report.Passed
}

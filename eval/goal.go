package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval/report"
)

// Goals returns what a step's coverage blocks demand. Their settings are
// percentages, each named for a class of points.
func (b *Block) Goals(classes ...string) (goals []report.Goal) {
	for _, coverage := range b.Blocks("coverage") {
		for _, class := range classes {
			if coverage.Value(class) != nil {
				goals = append(goals, report.Goal{Class: class, Percent: coverage.Float(class), Range: coverage.Range(class)})
			}
		}
	}
	return goals
}

// CheckGoals finds the mistakes in the blocks that Goals reads.
func (b *Block) CheckGoals(classes ...string) (diags hcl.Diagnostics) {
	for _, coverage := range b.Blocks("coverage") {
		if len(coverage.Syntax().Settings) == 0 {
			diags = append(diags, coverage.Errorf("", "nothing-checked", "this coverage block demands nothing; set %s", strings.Join(classes, " or "))...)
		}
		for _, class := range classes {
			if percent := coverage.Float(class); percent < 0 || percent > 100 {
				diags = append(diags, coverage.Errorf(class, "type", "%s is a percentage from 0 to 100, got %v", class, percent)...)
			} else if percent > 0 && percent < 1 {
				diags = append(diags, coverage.Errorf(class, "type", "%s is a percentage, so %v demands next to nothing; did you mean %.4g?", class, percent, 100*percent)...)
			}
		}
	}
	return diags
}

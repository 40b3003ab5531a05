package runs

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"cliplan/eval/report"
	"cliplan/lang/value"
)

// Report lays a comparison out as a run, for the HTML report: a result for each
// class, which fails if it is among failOn and Holds, and one for each address with figures.
func (c *Comparison) Report(failOn []string, least Severity) *report.Run {
	counts := report.Plot{Title: "Findings"}
	for _, class := range Classes() {
		counts.Series = append(counts.Series, report.Series{Name: class, Samples: []float64{float64(len(Whole(c.Class(class))))}})
	}
	run := &report.Run{Notes: []string{c.String()}}
	for _, class := range Classes() {
		result := &report.Result{ID: class, Status: report.Passed, Leaf: true, Details: &report.Details{Plots: []report.Plot{counts}}}
		lines := Lines(Whole(c.Class(class)))
		if slices.Contains(failOn, class) && c.Holds([]string{class}, least) {
			result.Status = report.Failed
			result.Failures = []report.Failure{{Message: fmt.Sprintf("--fail-on names this list, and it has %d", len(lines)), Detail: strings.Join(lines, "\n")}}
		} else {
			for _, line := range lines {
				result.Notes = append(result.Notes, report.Note{Text: line})
			}
		}
		run.Results = append(run.Results, result)
	}
	for i, f := range c.Figures {
		if i == 0 || f.Address != c.Figures[i-1].Address {
			run.Results = append(run.Results, &report.Result{ID: f.Address, Status: report.Passed, Leaf: true, Details: &report.Details{}})
		}
		result := run.Results[len(run.Results)-1]
		before, unit, was := measure(f.Before)
		if after, _, is := measure(f.After); was && is {
			series := []report.Series{{Name: "earlier", Samples: []float64{before}}, {Name: "later", Samples: []float64{after}}}
			result.Details.Plots = append(result.Details.Plots, report.Plot{Title: f.Name, Unit: unit, Series: series})
		} else {
			result.Notes = append(result.Notes, report.Note{Label: f.Name, Text: value.Preview(f.Before, 200) + " -> " + value.Preview(f.After, 200)})
		}
	}
	return run
}

// measure reads a number, or a duration as a record spells it.
func measure(v value.Value) (x float64, unit string, ok bool) {
	if n, ok := v.(value.Number); ok {
		return n.Float(), "", true
	}
	text, _ := v.(value.String)
	d, err := time.ParseDuration(string(text))
	return d.Seconds() * 1000, "ms", err == nil
}

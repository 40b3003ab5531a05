package report

import (
	"encoding/json"
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
)

// These tests hold what the formats' readers demand beyond the schemas.

func TestJUnitNamesAreDistinct(t *testing.T) {
	r := runOf(Passed, Failed, Passed, Passed)
	for i, plan := range []string{"plans/a.hcl", "plans/a.plan.yaml", "../v1.2/B.PLAN.YML", `plans\c.hcl`} {
		r.Results[i].ID, r.Results[i].Plan = "check.c", plan
	}
	var report struct {
		Cases []struct {
			Class string `xml:"classname,attr"`
			Name  string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(written(t, "junit", r)), &report); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range report.Cases {
		got = append(got, c.Class+" "+c.Name)
	}
	if want := []string{"plans.a check.c", "plans.a check.c (2)", "v1.2.B check.c", "plans.c check.c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

type sarifRun struct {
	Invocations []struct {
		ExecutionSuccessful        bool
		ToolExecutionNotifications []struct{ Message struct{ Text string } }
	}
	Results []struct{ Locations []any }
}

func TestSARIFSuitsCodeScanning(t *testing.T) {
	located := func(r *Run) *Run {
		for _, result := range r.Results {
			result.Range = hcl.Range{Filename: "a.hcl", Start: hcl.Pos{Line: 1}}
		}
		return r
	}
	for name, c := range map[string]struct {
		run        *Run
		successful bool
		results    int
		note       string
	}{
		"one without a verdict": {located(runOf(Passed, Errored)), true, 1, ""},
		"none with a verdict":   {located(runOf(Errored)), false, 1, ""},
		"no location":           {runOf(Errored), false, 0, "check.c0: errored"},
		"nothing executed":      {runOf(Skipped), false, 0, "nothing was executed"},
		"too many":              {located(runOf(slices.Repeat([]Status{Failed}, maxSARIFResults+2)...)), true, maxSARIFResults, "2 more results left out"},
	} {
		var log struct{ Runs []sarifRun }
		if err := json.Unmarshal([]byte(written(t, "sarif", c.run)), &log); err != nil {
			t.Fatal(err)
		}
		run, note := log.Runs[0], ""
		for _, n := range run.Invocations[0].ToolExecutionNotifications {
			note += n.Message.Text
		}
		unplaced := slices.ContainsFunc(run.Results, func(r struct{ Locations []any }) bool { return len(r.Locations) == 0 })
		if run.Invocations[0].ExecutionSuccessful != c.successful || len(run.Results) != c.results || note != c.note || unplaced {
			t.Errorf("%s: got %+v with %d results", name, run.Invocations, len(run.Results))
		}
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	r := runOf(slices.Repeat([]Status{Skipped}, 100)...)
	for _, result := range r.Results {
		result.Reason = strings.Repeat("*", 10_000)
		r.Notes = append(r.Notes, result.Reason)
	}
	if n := len(written(t, "markdown", r)); n > 65536 {
		t.Errorf("it has %d bytes", n)
	}
}

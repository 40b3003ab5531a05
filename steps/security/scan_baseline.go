package security

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/eval/runs"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
	"cliplan/steps/security/scanner"
)

// readBaseline returns the step's baseline, which is a run record; or nil if it
// names none or the file is yet to be written.
func readBaseline(b *eval.Block) (*runs.Record, error) {
	path, files := b.String("baseline"), b.Engine().Files
	if path == "" {
		return nil, nil
	}
	baseline, err := runs.ReadFile(files, path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, b.Errorf("baseline", "file", "%v", err)
	}
	if err := baseline.Usable(scanner.Suite); err != nil {
		return nil, b.Errorf("baseline", "file", "%s cannot be a baseline: %v", files.Name(path), err)
	}
	return baseline, nil
}

// gate judges a complete scan against its baseline, or makes it the baseline.
func gate(b *eval.Block, baseline, record *runs.Record) (eval.Result, error) {
	e, path := b.Engine(), b.String("baseline")
	result := eval.Result{Defaults: worded("new", "came_back")}
	if path != "" && e.Update {
		result.Updates, baseline = []eval.Update{update(b, baseline, record)}, record
	}
	c := runs.Unreviewed(cmp.Or(baseline, &runs.Record{}), record)
	mild := func(o *runs.Observation) bool { return !o.Severity.AtLeast(runs.Severity(b.String("min_severity"))) }
	c.New, c.CameBack = slices.DeleteFunc(c.New, mild), slices.DeleteFunc(c.CameBack, mild)

	if baseline == nil && path != "" {
		result.Failures = append(result.Failures, b.Failure("baseline", "the baseline %s does not exist; review the findings, then write it with --update", e.Files.Name(path)))
	} else if baseline != nil {
		if err := runs.SameCoverage(scanner.Placeless(baseline.Coverage), scanner.Placeless(record.Coverage)); err != nil {
			failure := b.Failure("baseline", "the baseline was made with other checkouts or scanners, or they left other files unread; if that is meant, review the findings and run with --update")
			failure.Detail, c.Fixed = err.Error(), nil
			result.Failures = append(result.Failures, failure)
		}
	}
	if len(c.New) > 0 && !b.Expects("new") {
		result.Failures = append(result.Failures, findingsFailure(phrase.Count(len(c.New), "new finding"), c.New))
	}
	if len(c.CameBack) > 0 && !b.Expects("came_back") {
		result.Failures = append(result.Failures, findingsFailure(phrase.Count(len(c.CameBack), "fixed finding")+" came back", c.CameBack))
	}
	if len(c.Fixed) > 0 {
		e.Note(fmt.Sprintf("%s no longer has %s of its baseline; run with --update, so that a return fails", b.Address(), phrase.Count(len(c.Fixed), "finding")))
	}
	result.Values = value.ObjectOf(
		value.M("new", value.ListOf(c.New, findingValue)), value.M("came_back", value.ListOf(c.CameBack, findingValue)),
		value.M("fixed", value.ListOf(c.Fixed, findingValue)), value.M("unchanged", value.ListOf(c.Unchanged, findingValue)),
		value.M("findings", value.ListOf(record.Observations, findingValue)),
	)
	counts := value.NewObject(result.Values.Len())
	for name, list := range result.Values.All() {
		counts.Set(name, value.Int(len(list.(value.List))))
	}
	result.Details = &report.Details{Figures: counts}
	return result, nil
}

// update makes a baseline of the record. It keeps the ids of all that the old
// one knew, which is how a finding that comes back is told from a new one.
func update(b *eval.Block, old, record *runs.Record) eval.Update {
	e, path := b.Engine(), b.String("baseline")
	c := runs.Unreviewed(cmp.Or(old, &runs.Record{}), record)
	stored := runs.Record{Suite: record.Suite, Complete: true, Observations: record.Observations, Coverage: record.Coverage}
	stored.Settle(old)
	return eval.Update{
		Path: path, Text: value.JSONFile(runs.Masked(stored, e.Mask.Mask)),
		Note: fmt.Sprintf("baseline written: %s (%s)", e.Files.Name(path), c),
	}
}

func findingValue(o *runs.Observation) value.Value {
	return value.ObjectOf(
		value.M("id", value.String(o.ID)), value.M("repo", value.String(o.Repo)), value.M("tool", value.String(o.Tool)),
		value.M("rule", value.String(o.Rule)), value.M("severity", value.String(o.Severity)),
		value.M("file", value.String(o.File)), value.M("line", value.Int(o.Line)), value.M("message", value.String(o.Message)),
	)
}

func findingsFailure(message string, findings []*runs.Observation) report.Failure {
	return report.Failure{Message: message, Detail: table(runs.Lines(findings))}
}

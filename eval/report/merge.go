package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/seq"
)

// A Part is the JSON report of one shard.
type Part struct {
	Name string // for messages
	Text string
}

// Merge joins the reports of all the shards of one run, or takes the one report
// of a run that was not split. It reads no plan: the reports hold the source lines
// that they quote, already masked. Coverage is summed, and its goals are judged
// unless a shard left out some of its cases.
func Merge(parts []Part) (*Run, error) {
	if len(parts) == 0 {
		return nil, errors.New("there are no reports to merge")
	}
	docs := make([]*document, len(parts))
	for i, part := range parts {
		var err error
		if docs[i], err = readDocument(part); err != nil {
			return nil, err
		}
	}
	if err := checkShards(parts, docs); err != nil {
		return nil, err
	}
	split := docs[0].Shard != nil
	if split {
		slices.SortFunc(docs, func(a, b *document) int { return cmp.Compare(a.Shard.Index, b.Shard.Index) })
	}
	r := &Run{Started: docs[0].Started}
	seen := map[position]*Result{}
	for _, d := range docs {
		r.add(d, seen)
	}
	if split {
		slices.SortStableFunc(r.Results, func(a, b *Result) int { return cmp.Compare(a.Order, b.Order) })
	}
	if docs[0].Partial && !r.Partial && !r.Interrupted { // a whole run, or shard 1/1, has judged itself
		r.JudgeCoverage()
	}
	return r, nil
}

func readDocument(part Part) (*document, error) {
	d := &document{}
	err := json.Unmarshal([]byte(part.Text), d)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		at := (&lang.Source{Text: part.Text}).Pos(int(e.Offset))
		return nil, fmt.Errorf("%s:%d: this is not a whole JSON report: %v", part.Name, at.Line, err)
	}
	switch {
	case d.Schema > schemaVersion:
		return nil, fmt.Errorf("%s has schema %d, and this cliplan reads %d; use the version that wrote it", part.Name, d.Schema, schemaVersion)
	case d.Schema == schemaVersion && err != nil:
		return nil, fmt.Errorf("%s is damaged: %w", part.Name, err)
	case d.Schema != schemaVersion || d.Results == nil:
		return nil, fmt.Errorf("%s is not a report of cliplan run; write one with --report json=FILE", part.Name)
	}
	var counted Summary
	for _, e := range d.Results {
		counted.add(e.Status)
	}
	if counted != d.Summary {
		return nil, fmt.Errorf("%s is damaged: its summary does not count its results", part.Name)
	}
	if s := d.Shard; s != nil && (s.Index < 1 || s.Index > s.Count) {
		return nil, fmt.Errorf("%s is damaged: there is no shard %d/%d", part.Name, s.Index, s.Count)
	}
	return d, nil
}

func checkShards(parts []Part, docs []*document) error {
	first := docs[0].Shard
	if first == nil && len(docs) == 1 {
		return nil
	}
	given, inputs := map[int]string{}, map[string]input{}
	for i, d := range docs {
		switch name, s := parts[i].Name, d.Shard; {
		case s == nil && len(d.Results) == 0 && len(d.Notes) > 0:
			return fmt.Errorf("%s is from a run that could not start: %s", name, d.Notes[0])
		case s == nil:
			return fmt.Errorf("%s is not the report of a shard; run each part with --shard I/N", name)
		case s.Count != first.Count:
			return fmt.Errorf("%s is shard %d/%d, but %s is from a run of %s", name, s.Index, s.Count, parts[0].Name, phrase.Count(first.Count, "shard"))
		case given[s.Index] != "":
			return fmt.Errorf("shard %d/%d is given twice, in %s and %s", s.Index, s.Count, given[s.Index], name)
		default:
			if err := sameInputs(inputs, name, s); err != nil {
				return err
			} else if s.Plans != first.Plans {
				return fmt.Errorf("%s and %s are shards of different runs: their plans, what they skip, --only, --group, --live or --random-seed differ", parts[0].Name, name)
			}
			given[s.Index] = name
		}
	}
	var missing []string
	for i := 1; i <= first.Count && len(missing) < 20; i++ {
		if given[i] == "" {
			missing = append(missing, fmt.Sprintf("%d/%d", i, first.Count))
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s missing: %s; merge needs the report of every shard", phrase.Count(first.Count-len(given), "shard"), strings.Join(missing, ", "))
	}
	return nil
}

// An input is the digest of a file or a variable, and the first report that had it.
type input struct{ digest, part string }

// sameInputs compares a shard's inputs with those seen so far, and adds them. One that
// a shard lacks, such as a variable that none of its cases reads, is no difference.
func sameInputs(seen map[string]input, part string, s *Shard) error {
	for _, name := range slices.Sorted(maps.Keys(s.Inputs)) {
		if first, ok := seen[name]; !ok {
			seen[name] = input{s.Inputs[name], part}
		} else if first.digest != s.Inputs[name] {
			return fmt.Errorf("%s and %s are shards of different runs: %s differs", first.part, part, name)
		}
	}
	return nil
}

type position struct {
	plan  string
	order int
}

func (r *Run) add(d *document, seen map[position]*Result) {
	if d.Started.Before(r.Started) {
		r.Started = d.Started
	}
	r.Duration = max(r.Duration, fromMilliseconds(d.DurationMS))
	r.Interrupted = r.Interrupted || d.Interrupted
	r.Partial = r.Partial || d.Partial && (d.Shard == nil || d.Shard.Narrowed)
	for _, note := range d.Notes {
		if !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
	// What several shards needed ran in each, and its worst outcome counts. It is
	// known by its position, since masking can make two addresses alike, or one differ.
	before, trails := len(r.Results), map[int]*Trail{}
	for i, e := range slices.Concat(d.Results, d.Parents) {
		result := e.restore(trails)
		result.Leaf = i < len(d.Results)
		if earlier := seen[position{e.Plan, e.Order}]; earlier == nil {
			r.Results = append(r.Results, result)
		} else if result.Status > earlier.Status || result.Status == earlier.Status && len(result.Failures) > len(earlier.Failures) {
			*earlier = *result
		}
	}
	for _, result := range r.Results[before:] {
		seen[position{result.Plan, result.Order}] = result
	}
	for _, s := range d.Coverage {
		r.AddCoverage(&Coverage{Subject: s.Subject, File: s.File, Hidden: s.Hidden, Steps: s.Steps, Points: s.Points, Details: s.Graph, Goals: seq.Map(s.Goals, func(g goal) Goal {
			return Goal{g.Plan, g.Step, g.Order, g.Class, g.Percent, g.span(), g.Message, g.Quote}
		})})
	}
}

func (e entry) restore(trails map[int]*Trail) *Result {
	r := &Result{
		ID: e.ID, Plan: e.Plan, Kind: e.Kind, Order: e.Order, Status: e.Status, Duration: fromMilliseconds(e.DurationMS),
		Reason: e.Reason, Notes: e.Notes, Details: e.Details.restore(trails), step: e.Step,
	}
	if e.Header != nil {
		r.Range, r.quote = e.Header.span(), e.Header.Quote
	}
	for _, f := range e.Failures {
		marks := seq.Map(f.Marks, func(m mark) Mark { return Mark{m.span(), m.Path, m.Text, m.Quote} })
		r.Failures = append(r.Failures, Failure{cmp.Or(f.Title, f.Message), marks, f.Diff, f.Detail})
	}
	return r
}

func (p place) span() hcl.Range {
	return hcl.Range{Filename: p.File, Start: hcl.Pos{Line: p.Line, Column: p.Column}, End: hcl.Pos{Line: p.EndLine, Column: p.EndColumn}}
}

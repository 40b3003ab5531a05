package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang/seq"
)

// schemaVersion is that of the JSON reports. Adding a field does not change it.
const schemaVersion = 1

// A document is a Run as plain data, with every text masked and printable. It is
// the JSON report, and the only thing that the other formats see, so none can leak.
type document struct {
	Schema      int       `json:"schema"`
	Passed      bool      `json:"passed"`
	Summary     Summary   `json:"summary"`
	Started     time.Time `json:"started,omitzero"`
	DurationMS  float64   `json:"duration_ms"`
	Partial     bool      `json:"partial,omitempty"`
	Interrupted bool      `json:"interrupted,omitempty"`
	Shard       *Shard    `json:"shard,omitempty"`
	Notes       []string  `json:"notes,omitempty"`
	Results     []entry   `json:"results"`
	Parents     []entry   `json:"parents,omitempty"` // that passed, and have details: they are not counted
	Coverage    []subject `json:"coverage,omitempty"`
}

type entry struct {
	ID         string    `json:"id"`
	Status     Status    `json:"status"`
	DurationMS float64   `json:"duration_ms"`
	Failures   []failure `json:"failures"`
	Plan       string    `json:"plan"`
	Kind       string    `json:"kind,omitempty"`
	Step       string    `json:"step,omitempty"`
	Order      int       `json:"order,omitempty"`
	Reason     string    `json:"reason,omitempty"`
	Header     *place    `json:"header,omitempty"` // only with failures
	Notes      []Note    `json:"notes,omitempty"`
	Details    *details  `json:"details,omitempty"`
}

type failure struct {
	Message string `json:"message"` // stands alone
	File    string `json:"file"`
	Line    int    `json:"line"`
	Title   string `json:"title"`
	Marks   []mark `json:"marks,omitempty"`
	Diff    string `json:"diff,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

type mark struct {
	place
	Path string `json:"path,omitempty"`
	Text string `json:"text,omitempty"`
}

// A place is a range of a file, with its first line if that could be read.
type place struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column,omitempty"`
	EndLine   int    `json:"end_line,omitempty"`
	EndColumn int    `json:"end_column,omitempty"`
	Quote     *quote `json:"source,omitempty"`
}

type subject struct {
	Subject string   `json:"subject"`
	File    string   `json:"file"`
	Hidden  bool     `json:"hidden,omitempty"`
	Steps   []StepID `json:"steps,omitempty"` // only if it is hidden
	Points  []Point  `json:"points"`
	Goals   []goal   `json:"goals,omitempty"`
	Graph   *Graph   `json:"graph,omitempty"`
}

type goal struct {
	place
	Plan    string  `json:"plan"`
	Step    string  `json:"step"`
	Order   int     `json:"order,omitempty"`
	Class   string  `json:"class"`
	Percent float64 `json:"percent"`
	Message string  `json:"message,omitempty"`
}

// MarshalText spells a status as reports do.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is the reverse of MarshalText.
func (s *Status) UnmarshalText(text []byte) error {
	for *s = Skipped; *s <= Errored; *s++ {
		if s.String() == string(text) {
			return nil
		}
	}
	return fmt.Errorf("there is no status %q", text)
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func fromMilliseconds(ms float64) time.Duration { return time.Duration(ms*1000+0.5) * time.Microsecond }

// document leaves out details and graphs unless the format shows them.
func (r *Run) document(detailed bool) *document {
	c := newCleaner(r.Files, r.Mask)
	d := &document{
		Schema: schemaVersion, Passed: r.Passed(), Summary: r.Summary(),
		Started: r.Started.UTC().Truncate(time.Millisecond), DurationMS: milliseconds(r.Duration),
		Partial: r.Partial, Interrupted: r.Interrupted, Shard: c.shard(r.Shard), Notes: seq.Map(r.Notes, c.line),
	}
	s := d.Summary
	d.Results = make([]entry, 0, s.Passed+s.Failed+s.Errored+s.Skipped)
	room := dataRoom
	for result, step := range r.all() {
		shown, list := detailed && result.Details != nil, &d.Results
		if !result.listed() {
			if list = &d.Parents; !shown {
				continue
			}
		}
		e := c.entry(result, step)
		if shown {
			e.Details = c.details(result.Details, &room[min(len(result.Failures), 1)])
		}
		*list = append(*list, e)
	}
	for _, coverage := range r.Coverage {
		d.Coverage = append(d.Coverage, c.subject(coverage, detailed))
	}
	return d
}

func (c cleaner) shard(s *Shard) *Shard {
	if s == nil {
		return nil
	}
	clean := *s
	clean.Inputs = map[string]string{}
	for name, digest := range s.Inputs {
		clean.Inputs[c.line(name)] = digest
	}
	return &clean
}

func (c cleaner) entry(r, step *Result) entry {
	e := entry{
		ID: c.line(r.ID), Status: r.Status, DurationMS: milliseconds(r.Duration), Failures: []failure{},
		Plan: c.line(r.Plan), Kind: c.line(r.Kind), Step: c.line(cmp.Or(r.step, step.ID)), Order: r.Order, Reason: c.line(r.Reason),
		Notes: seq.Map(r.Notes, func(n Note) Note { return Note{c.line(n.Label), c.line(n.Text)} }),
	}
	failures := r.Failures
	if r.Status >= Failed && len(failures) == 0 { // or a format that lists only failures would show a pass
		failures = []Failure{{Message: r.Status.String()}}
	}
	if len(failures) > 0 {
		header := c.place(r.Range, r.quote)
		e.Header = &header
		e.Failures = seq.Map(failures, func(f Failure) failure { return c.failure(f, header) })
	}
	return e
}

func (c cleaner) failure(f Failure, header place) failure {
	title, more, _ := strings.Cut(c.text(f.Message), "\n")
	out := failure{Title: title, File: header.File, Line: header.Line, Diff: c.block(f.Diff), Detail: c.block(strings.TrimLeft(more+"\n"+f.Detail, "\n"))}
	var said []string
	for _, m := range f.Marks {
		shown := mark{c.place(m.Range, m.quote), c.line(m.Path), c.line(m.Text)}
		if shown.File == "" {
			shown.place = header
		}
		out.Marks = append(out.Marks, shown)
		if shown.Path != "" && shown.Text != "" {
			said = append(said, shown.Path+": "+shown.Text)
		} else if !strings.Contains(title, shown.Text) {
			said = append(said, shown.Text)
		}
	}
	if len(out.Marks) > 0 {
		out.File, out.Line = out.Marks[0].File, out.Marks[0].Line
	}
	switch out.Message = title; {
	case len(said) > 0:
		out.Message += ": " + strings.Join(said, "; ")
	case out.Detail != "":
		out.Message += "\n" + out.Detail
	}
	return out
}

func (c cleaner) place(r hcl.Range, stored *quote) place {
	p := place{c.line(r.Filename), r.Start.Line, r.Start.Column, r.End.Line, r.End.Column, nil}
	if stored != nil {
		p.Quote = &quote{c.line(stored.Before), c.line(stored.Marked), c.line(stored.After)}
	} else {
		p.Quote = c.quote(r)
	}
	return p
}

func (c cleaner) subject(coverage *Coverage, detailed bool) subject {
	s := subject{
		Subject: c.line(coverage.Subject), File: c.line(coverage.File), Hidden: coverage.Hidden,
		Points: seq.Map(coverage.Points, func(p Point) Point { return Point{c.line(p.Class), c.line(p.Name), p.Line, p.Hits} }),
		Goals: seq.Map(coverage.Goals, func(g Goal) goal {
			return goal{c.place(g.Range, g.quote), c.line(g.Plan), c.line(g.Step), g.Order, c.line(g.Class), g.Percent, c.line(g.Message)}
		}),
	}
	if coverage.Hidden {
		s.Steps = seq.Map(coverage.Steps, func(id StepID) StepID { return StepID{c.line(id.Plan), c.line(id.Step)} })
	}
	if detailed && coverage.Details != nil {
		s.Graph = new(c.graph(*coverage.Details))
	}
	return s
}

// trouble says why a run did not pass, where no result says so.
func (d *document) trouble() string {
	switch s := d.Summary; {
	case d.Interrupted:
		return "the run was interrupted"
	case s.Passed+s.Failed+s.Errored == 0:
		return "nothing was executed"
	}
	return ""
}

// verdict is the one word for the whole run.
func (d *document) verdict() string {
	switch {
	case d.Passed:
		return "PASS"
	case d.Interrupted:
		return "INTERRUPTED"
	case d.Summary.Errored == 0 && d.Summary.Failed > 0:
		return "FAIL"
	}
	return "ERROR"
}

// outcome follows the verdict: "2 failed, 40 passed in 1.2s".
func (d *document) outcome() string {
	text := cmp.Or(d.Summary.String(), "nothing finished") + " in " + elapsed(d.DurationMS)
	if !d.Interrupted && d.trouble() != "" {
		text = strings.TrimSuffix(d.trouble()+": "+d.Summary.String(), ": ")
	}
	if d.Shard != nil {
		text += fmt.Sprintf(" (shard %d of %d)", d.Shard.Index, d.Shard.Count)
		if !d.Interrupted && d.trouble() != "" {
			text += "; there are more shards than cases to run, and merge still takes this report"
		}
	}
	return text
}

func elapsed(ms float64) string {
	switch {
	case ms < 999.5:
		return fmt.Sprintf("%.0fms", ms)
	case ms < 60_000:
		return fmt.Sprintf("%.1fs", ms/1000)
	}
	return fromMilliseconds(ms).Round(time.Second).String()
}

// shown returns the coverage that is for people to read.
func (d *document) shown() []subject {
	return slices.DeleteFunc(slices.Clone(d.Coverage), func(s subject) bool { return s.Hidden || len(s.Points) == 0 })
}

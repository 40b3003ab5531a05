package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"cliplan/lang/phrase"
	"cliplan/lang/value"
)

// How much of a run with many failures is shown without Verbose.
const (
	maxInFull   = 20
	maxPerPlace = 3 // once there are more than maxInFull, since a loop fails in one place
	maxInBrief  = 50
	maxSkips    = 5
	briefWidth  = 200
)

func (s Status) word() string { return [...]string{"SKIP", "PASS", "FAIL", "ERROR"}[s] }
func (s Status) tone() style  { return [...]style{caution, good, bad, bad}[s] }

func writeText(w io.Writer, d *document, o Options) error {
	p := &page{color: o.Color}
	if o.Verbose {
		for _, e := range d.Results {
			after := " " + p.paint(dim, "("+elapsed(e.DurationMS)+")")
			if e.Status == Skipped {
				after = strings.TrimSuffix(": "+e.Reason, ": ")
			}
			p.linef("%s %s%s", p.paint(e.Status.tone(), e.Status.word()), e.ID, after)
		}
	}
	full, brief := d.failing(o.Verbose)
	for _, e := range full {
		p.result(e)
	}
	p.gap()
	for _, e := range brief[:min(len(brief), maxInBrief)] {
		p.linef("%s %s: %s", p.paint(bad, e.Status.word()), e.ID, e.brief())
	}
	if len(brief) > maxInBrief {
		p.linef("... and %d more", len(brief)-maxInBrief)
	}
	if len(brief) > 0 {
		p.line("Run one with --only, or all with --verbose, to see these failures in full.")
	}
	if o.Coverage {
		p.coverage(d, o.Verbose)
	}
	p.gap()
	if !o.Verbose {
		p.skips(d)
	}
	for _, note := range d.Notes {
		p.linef("%s %s", p.paint(caution, "note:"), note)
	}
	tone := bad
	if d.Passed {
		tone = good
	}
	p.linef("%s %s", p.paint(tone, d.verdict()), d.outcome())
	return p.writeLog(w)
}

// failing splits the results that went wrong into those to show in full and the rest.
func (d *document) failing(allInFull bool) (full, brief []*entry) {
	allInFull = allInFull || d.Summary.Failed+d.Summary.Errored <= maxInFull
	type spot struct {
		file string
		line int
	}
	seen := map[spot]int{}
	for i := range d.Results {
		e := &d.Results[i]
		if e.Status < Failed {
			continue
		}
		at := spot{e.Failures[0].File, e.Failures[0].Line}
		if seen[at]++; allInFull || len(full) < maxInFull && seen[at] <= maxPerPlace {
			full = append(full, e)
		} else {
			brief = append(brief, e)
		}
	}
	return full, brief
}

// brief is the start of the first failure's message.
func (e *entry) brief() string {
	line, _, _ := strings.Cut(e.Failures[0].Message, "\n")
	return value.Clip(line, briefWidth)
}

// result shows each failure of e, and then its notes.
func (p *page) result(e *entry) {
	for _, f := range e.Failures {
		p.gap()
		p.linef("%s %s", p.paint(bad, e.Status.word()), p.paint(bold, e.ID+": "+f.Title))
		p.failure(e.Header, f)
	}
	if len(e.Notes) > 0 {
		p.gap()
	}
	width := len("skipped")
	for _, n := range e.Notes {
		width = max(width, len(n.Label))
	}
	for _, n := range e.Notes {
		p.linef("  %s%s", p.paint(dim, fmt.Sprintf("%-*s", width+3, n.Label+":")), n.Text)
	}
}

func (p *page) failure(header *place, f failure) {
	marks := slices.Clone(f.Marks)
	for i, m := range f.Marks {
		// The source shows where a mark is in the value, unless it stands for several places.
		several := slices.ContainsFunc(f.Marks, func(o mark) bool { return o.Line == m.Line && o.Column == m.Column && o.Path != m.Path })
		if m.Path != "" && m.Text != "" && (several || m.Quote == nil || f.Diff == "" && strings.ContainsAny(m.Path, ".[")) {
			marks[i].Text = m.Path + ": " + m.Text
		}
	}
	if len(marks) == 0 && header != nil && header.File != "" {
		marks = []mark{{place: *header}}
	}
	p.excerpt(header, marks, bad)
	p.indented(f.Diff, p.diffLine)
	p.indented(f.Detail, output)
}

// skips gives one line to each of the first few reasons for skipping.
func (p *page) skips(d *document) {
	var first []entry
	counts := map[string]int{}
	for _, e := range d.Results {
		if e.Status == Skipped {
			if counts[e.Reason]++; counts[e.Reason] == 1 {
				first = append(first, e)
			}
		}
	}
	for i, e := range first {
		if i == maxSkips {
			p.linef("... and more, for %s; --verbose lists them", phrase.Count(len(first)-i, "other reason"))
			break
		}
		if n := counts[e.Reason]; n > 1 {
			e.ID += fmt.Sprintf(" and %d more", n-1)
		}
		p.linef("%s %s", p.paint(caution, "SKIP"), strings.TrimSuffix(e.ID+": "+e.Reason, ": "))
	}
}

// coverageRows is the coverage table with its heading, naming at most so many missed points a row.
func (d *document) coverageRows(most int) [][]string {
	rows := [][]string{{"Coverage", "Of", "Reached", "Share", "Not reached"}}
	for _, s := range d.shown() {
		name := s.name()
		for _, class := range shares(s.Points) {
			rows = append(rows, []string{name, class.class, fmt.Sprintf("%d/%d", class.reached(), class.total), class.percent(), namePoints(class.missed, most)})
			name = ""
		}
	}
	return rows
}

// name is the subject as people know it: its file, and what tells it from others there.
func (s subject) name() string {
	if s.File == "" {
		return s.Subject
	}
	if i := strings.LastIndexByte(s.Subject, '#'); i >= 0 && i+1 < len(s.Subject) {
		return s.File + s.Subject[i:]
	}
	return s.File
}

func (p *page) coverage(d *document, verbose bool) {
	most := 5
	if verbose {
		most = maxDetailLines
	}
	p.gap()
	rows := d.coverageRows(most)
	if len(rows) == 1 {
		p.line("No step of this run measures coverage.")
		return
	}
	p.table(rows)
	if d.Partial {
		p.line("Only part of the cases ran, so coverage goals that the rest could meet were not judged.")
	}
}

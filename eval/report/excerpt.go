package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"golang.org/x/text/width"

	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// A quote is one source line, split where a range starts and ends.
type quote struct {
	Before string `json:"before"`
	Marked string `json:"marked"`
	After  string `json:"after"`
}

func (q *quote) String() string { return q.Before + q.Marked + q.After }

const (
	quoteWidth = 100 // of each part of a long line
	// maskMargin is how much of a long line, on each side of a range, is masked
	// to quote it: far more than is shown, so a secret that it cuts stays out of sight.
	maskMargin = 16 << 10
)

// quote returns the first line of r, or nil. A range without an end marks the whole line.
func (c cleaner) quote(r hcl.Range) *quote {
	if c.files == nil || r.Start.Line < 1 {
		return nil
	}
	source := c.files.Source(r.Filename)
	if source == nil {
		return nil
	}
	line, offset := source.Line(r.Start.Line)
	from, to := r.Start.Byte-offset, r.End.Byte-offset
	if r.End.Line == 0 || from < 0 || from > len(line) {
		from, to = len(line)-len(strings.TrimLeft(line, " \t")), len(line)
	}
	to = min(max(to, from), len(line), from+maskMargin)
	for to < len(line) && !utf8.RuneStart(line[to]) {
		to++
	}
	before, marked, after := line[max(from-maskMargin, 0):from], line[from:to], line[to:min(to+maskMargin, len(line))]
	whole := c.mask(before + marked + after)
	before, after = c.mask(before), c.mask(after)
	// If a secret lies across an end of the range, the mark grows to that end of the line.
	marked, ok := strings.CutPrefix(whole, before)
	if !ok {
		before = ""
	}
	if marked, ok = strings.CutSuffix(marked, after); !ok {
		after = ""
	}
	if cut := len(before) - quoteWidth; cut > quoteWidth/2 {
		before = value.Ellipsis + strings.ToValidUTF8(before[cut:], "")
	}
	if len(marked) > 2*quoteWidth {
		marked, after = value.Clip(marked, 2*quoteWidth), ""
	}
	show := func(s string) string { return value.Printable(strings.ReplaceAll(s, "\t", "    ")) }
	return &quote{show(before), show(marked), show(value.Clip(after, 2*quoteWidth))}
}

// columns returns how wide a terminal shows s.
func columns(s string) int {
	n := 0
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		case !unicode.Is(unicode.Mn, r):
			n++
		}
	}
	return n
}

func (p place) String() string {
	text := p.File
	for _, n := range [...]int{p.Line, p.Column} {
		if n > 0 {
			text += ":" + strconv.Itoa(n)
		}
	}
	return text
}

// excerpt shows the marked lines, file by file, below the header of the block that they concern.
func (p *page) excerpt(header *place, marks []mark, tone style) {
	gutter := 2
	var files []string
	for _, m := range marks {
		gutter = max(gutter, len(strconv.Itoa(m.Line)))
		if !slices.Contains(files, m.File) {
			files = append(files, m.File)
		}
	}
	if header != nil {
		gutter = max(gutter, len(strconv.Itoa(header.Line)))
	}
	for _, file := range files {
		here := seq.Filter(marks, func(m mark) bool { return m.File == file })
		if file != "" {
			p.linef("%*s%s %s", gutter, "", p.paint(frame, "-->"), here[0].place)
		}
		if header != nil && header.File == file && header.Quote != nil && !slices.ContainsFunc(here, func(m mark) bool { return m.Line == header.Line }) {
			here = append(here, mark{place: place{Line: header.Line, Quote: &quote{Before: header.Quote.String()}}})
		}
		slices.SortStableFunc(here, func(a, b mark) int { return cmp.Compare(a.Line, b.Line) })
		p.markedLines(here, gutter, tone)
	}
}

func (p *page) markedLines(marks []mark, gutter int, tone style) {
	bar := func(number string) string { return p.paint(frame, fmt.Sprintf("%*s |", gutter, number)) }
	var last *mark
	for i := range marks {
		m := &marks[i]
		if m.Quote == nil {
			if m.Text != "" {
				p.linef("%*s = %s", gutter, "", m.Text)
			}
			continue
		}
		if last == nil {
			p.line(bar(""))
		} else if m.Line > last.Line+1 {
			p.line(bar("") + " ...")
		}
		if last == nil || m.Line != last.Line || m.Quote.String() != last.Quote.String() {
			p.line(strings.TrimRight(bar(strconv.Itoa(m.Line))+" "+m.Quote.String(), " "))
		}
		again := last != nil && last.Line == m.Line && *last.Quote == *m.Quote
		if last = m; m.File != "" { // the header has none, and is only context
			p.markText(bar("")+" ", m, again, tone)
		}
	}
}

// markText puts a mark's text beside its carets or, if that is far to the right, below
// them. Again says that the mark before it has drawn the same carets.
func (p *page) markText(bar string, m *mark, again bool, tone style) {
	const farRight = 60
	indent, carets := columns(m.Quote.Before), strings.Repeat("^", max(columns(m.Quote.Marked), 1))
	lead := bar + strings.Repeat(" ", indent)
	if m.Text == "" || indent+len(carets) <= farRight {
		p.line(lead + p.paint(tone, strings.TrimSuffix(carets+" "+m.Text, " ")))
		return
	}
	if !again {
		p.line(lead + p.paint(tone, carets))
	}
	p.line(bar + strings.Repeat(" ", min(indent, farRight/3)) + p.paint(tone, m.Text))
}

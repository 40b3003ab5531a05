package report

import (
	"io"
	"strings"

	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// markdownRoom keeps a report within what GitHub takes for a comment, 65,536 characters.
const markdownRoom = 60_000

func writeMarkdown(w io.Writer, d *document) error {
	var p page
	p.linef("## cliplan: %s\n\n%s", d.verdict(), escapeMarkdown(d.outcome()))
	for i, note := range d.Notes {
		if p.Len() > markdownRoom/6 {
			p.linef("\n> ... and %d more.", len(d.Notes)-i)
			break
		}
		p.linef("\n> %s", escapeMarkdown(value.Clip(note, maxLineWidth)))
	}
	full, brief := d.failing(false)
	for i, e := range full {
		text := e.plainText()
		if p.Len()+len(text) > markdownRoom*2/3 {
			brief = append(full[i:], brief...)
			break
		}
		fence := "```"
		for strings.Contains(text, fence) {
			fence += "```"
		}
		p.linef("\n### %s %s\n\n%stext\n%s%s", e.Status.word(), escapeMarkdown(e.ID), fence, text, fence)
	}
	rows := [][]string{{"Status", "Other failures", "Message"}}
	for _, e := range brief {
		rows = append(rows, []string{e.Status.String(), e.ID, e.brief()})
	}
	p.markdownTable(rows, markdownRoom*5/6)
	p.markdownTable(d.coverageRows(5), markdownRoom*11/12)
	rows = [][]string{{"Skipped", "Reason"}}
	for _, e := range d.Results {
		if e.Status == Skipped {
			rows = append(rows, []string{e.ID, e.Reason})
		}
	}
	p.markdownTable(rows, markdownRoom)
	_, err := io.WriteString(w, p.String())
	return err
}

// markdownTable writes the rows below a heading, if there are any, until the page is so long.
func (p *page) markdownTable(rows [][]string, length int) {
	if len(rows) == 1 {
		return
	}
	p.gap()
	for i, row := range rows {
		if i > 0 && (i > maxInBrief || p.Len() > length) {
			p.linef("\n... and %d more.", len(rows)-i)
			return
		}
		p.linef("| %s |", strings.Join(seq.Map(row, func(cell string) string { return escapeMarkdown(value.Clip(cell, 2*briefWidth)) }), " | "))
		if i == 0 {
			p.line(strings.Repeat("|---", len(row)) + "|")
		}
	}
}

// escapeMarkdown keeps one line from becoming markup, HTML, a link or a mention.
func escapeMarkdown(text string) string {
	var b strings.Builder
	for i, r := range text {
		switch {
		case strings.ContainsRune("\\`*_[]<>|&~#$!", r), r == ':' && strings.HasPrefix(text[i:], "://"), r == '.' && strings.HasSuffix(text[:i], "www"):
			b.WriteByte('\\')
		case r == '@':
			b.WriteString("@&#8203;")
			continue
		}
		b.WriteRune(r)
	}
	return b.String()
}

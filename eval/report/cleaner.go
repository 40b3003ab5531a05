package report

import (
	"fmt"
	"slices"
	"strings"

	"cliplan/lang"
	"cliplan/lang/value"
)

// Bounds on the free text of one failure.
const (
	maxDetailLines = 200
	maxLineWidth   = 2000
)

// A cleaner makes text fit to show.
type cleaner struct {
	files  *lang.Files
	mask   func(string) string
	trails map[*Trail]*trail // results may share one
}

func newCleaner(files *lang.Files, mask func(string) string) cleaner {
	if mask == nil {
		mask = func(s string) string { return s }
	}
	return cleaner{files, mask, map[*Trail]*trail{}}
}

// text masks before it escapes, while a secret can still be recognised.
func (c cleaner) text(s string) string {
	if s == "" {
		return ""
	}
	return value.Printable(c.mask(s))
}

func (c cleaner) line(s string) string { return strings.ReplaceAll(c.text(s), "\n", `\n`) }

// block is text of several lines, of which it keeps the first and the last.
func (c cleaner) block(s string) string {
	if s == "" {
		return ""
	}
	lines := strings.Split(strings.TrimRight(c.mask(s), "\r\n"), "\n")
	if extra := len(lines) - maxDetailLines; extra > 1 {
		lines = slices.Replace(lines, maxDetailLines/2, maxDetailLines/2+extra, fmt.Sprintf("... %d lines not shown ...", extra))
	}
	for i, line := range lines {
		lines[i] = value.Printable(value.Clip(strings.TrimSuffix(line, "\r"), maxLineWidth))
	}
	return strings.Join(lines, "\n")
}

package match

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
	"golang.org/x/text/unicode/norm"

	"cliplan/lang/phrase"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// The functions of this file take text that is already masked.

const (
	contextLines = 2
	lineWidth    = 160
	// diffWindow is how many lines or elements, from the first that differs, are compared.
	// It is far more than a diff shows.
	diffWindow = 20_000
)

// multiline reports whether text has more than one line.
func multiline(text string) bool { return strings.Contains(strings.TrimSuffix(text, "\n"), "\n") }

// firstDifference returns the offset of the first character in which a and b differ.
func firstDifference(a, b string) int {
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	return value.RuneStart(a, value.RuneStart(b, i))
}

// window returns about width bytes of s that include the offset.
func window(s string, offset, width int) string {
	if len(s) <= width || offset < width*2/3 {
		return value.Clip(s, width)
	}
	return value.Ellipsis + value.Clip(s[value.RuneStart(s, min(offset, len(s))-width/3):], width)
}

// textDifference is the message for two texts that are not equal.
func textDifference(want, got string) string {
	if want == got {
		return "the texts differ only inside a secret"
	}
	if want == "" {
		return `expected "", got ` + strconv.Quote(value.Clip(got, previewWidth))
	}
	at := firstDifference(want, got)
	start := strings.LastIndexByte(want[:at], '\n') + 1
	show := func(text string) string {
		if !multiline(text) && start == 0 {
			return strconv.Quote(window(text, at, previewWidth))
		}
		for line := range strings.Lines(text[start:]) {
			return strconv.Quote(window(line, at-start, previewWidth))
		}
		return "the end of the text"
	}
	message := "expected " + show(want) + ", got " + show(got)
	if start > 0 || multiline(want) || multiline(got) {
		message = fmt.Sprintf("on line %d, %s", strings.Count(want[:at], "\n")+1, message)
	}
	return message + subtlety(want, got, at)
}

// subtlety names a difference that is hard to see.
func subtlety(want, got string, at int) string {
	w, _ := utf8.DecodeRuneInString(want[at:])
	g, _ := utf8.DecodeRuneInString(got[at:])
	switch {
	case got == want+"\n":
		return "; only a final newline is extra"
	case want == got+"\n":
		return "; only the final newline is missing"
	case (w == '\r' || g == '\r') && withLF(want) == withLF(got):
		return "; only the line endings differ"
	case w < utf8.RuneSelf && g < utf8.RuneSelf || w == utf8.RuneError && g == utf8.RuneError:
	case norm.NFC.String(want) == norm.NFC.String(got):
		return "; only the Unicode normalisation differs"
	case w != utf8.RuneError && g != utf8.RuneError:
		return fmt.Sprintf("; the first difference is %U against %U", w, g)
	}
	return ""
}

// hidesSomething reports whether line would look like another one if printed as it is.
func hidesSomething(line string) bool {
	bare := strings.TrimSuffix(line, "\n")
	return strings.HasSuffix(bare, " ") || !utf8.ValidString(bare) || strings.ContainsFunc(bare, func(r rune) bool { return !unicode.IsPrint(r) })
}

// showLine gives a line without its newline, keeping the given offset in view.
func showLine(line string, offset int, quoted bool) string {
	line = window(strings.TrimSuffix(line, "\n"), offset, lineWidth)
	if quoted {
		return strconv.Quote(line)
	}
	return value.Printable(strings.ReplaceAll(line, "\t", `\t`))
}

func firstLines(text string, most int) (lines []string, all bool) {
	for line := range strings.Lines(text) {
		if len(lines) == most {
			return lines, false
		}
		lines = append(lines, line)
	}
	return lines, true
}

// diffLines returns a unified diff of about room lines.
func diffLines(want, got string, room int) []string {
	start := firstDifference(want, got)
	for range contextLines + 1 {
		start = max(strings.LastIndexByte(want[:start], '\n'), 0)
	}
	if start > 0 {
		start++
	}
	skipped := strings.Count(want[:start], "\n")
	a, allOfA := firstLines(want[start:], diffWindow)
	b, allOfB := firstLines(got[start:], diffWindow)
	diffs := lcs.DiffLines(a, b)
	complete := allOfA && allOfB
	if !complete && len(diffs) > 1 { // the last may only be where the windows were cut
		diffs = diffs[:len(diffs)-1]
	}
	var out []string
	shown := 0 // lines of a that are dealt with
	for i, d := range diffs {
		if len(out) >= room {
			return append(out, "@ "+phrase.Count(len(diffs)-i, "more change")+" not shown")
		}
		from := max(d.Start-contextLines, shown)
		if from > shown || i == 0 && skipped > 0 {
			out = append(out, fmt.Sprintf("@ line %d", skipped+from+1))
		}
		out = appendContext(out, a[from:d.Start])
		out = appendChange(out, a[d.Start:d.End], b[d.ReplStart:d.ReplEnd], max((room-len(out))/2, 4))
		if shown = min(d.End+contextLines, len(a)); i+1 < len(diffs) {
			shown = min(shown, diffs[i+1].Start)
		}
		out = appendContext(out, a[d.End:shown])
	}
	if !complete {
		out = append(out, fmt.Sprintf("@ any differences after line %d are not shown", skipped+diffWindow))
	}
	return out
}

func appendContext(out, lines []string) []string {
	for _, line := range lines {
		out = append(out, "  "+showLine(line, 0, false))
	}
	return out
}

// appendChange quotes both sides if either has something that cannot be seen.
func appendChange(out, removed, added []string, most int) []string {
	visible := func(lines []string) bool {
		return seq.Every(lines[:min(len(lines), most)], func(line string) bool { return !hidesSomething(line) })
	}
	quoted := !visible(removed) || !visible(added)
	side := func(sign string, lines, others []string) {
		for i, line := range lines {
			if i == most {
				out = append(out, "@ "+phrase.Count(len(lines)-i, "more line"))
				return
			}
			offset := 0
			if i < len(others) {
				offset = firstDifference(line, others[i])
			}
			if out = append(out, sign+showLine(line, offset, quoted)); !strings.HasSuffix(line, "\n") && endsLine(others) {
				out = append(out, "@ no final newline")
			}
		}
	}
	side("- ", removed, added)
	side("+ ", added, removed)
	return out
}

func endsLine(lines []string) bool {
	return len(lines) > 0 && strings.HasSuffix(lines[len(lines)-1], "\n")
}

// listLines shows the actual text around a line, counted from 0.
func listLines(text string, around, room int) []string {
	total := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	next := 0
	return listing(total, around, room, "line", func(i int) (line string) {
		for ; next <= i; next++ {
			line, text, _ = strings.Cut(text, "\n")
		}
		return showLine(line, 0, false)
	})
}

// listing shows some of n items, in order, with the one at around among them.
func listing(n, around, room int, noun string, show func(int) string) []string {
	const most = 20
	size := min(room, most)
	from := max(min(around-size/2, n-size), 0)
	var out []string
	if from > 0 {
		out = append(out, "@ "+phrase.Count(from, noun)+" before")
	}
	to := min(from+size, n)
	for i := from; i < to; i++ {
		out = append(out, "+ "+show(i))
	}
	if to < n {
		out = append(out, "@ "+phrase.Count(n-to, "more "+noun))
	}
	return out
}

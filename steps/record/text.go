package record

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"cliplan/lang"
	"cliplan/lang/seq"
)

// A name is a text that a plan can spell by an expression, such as the case's folder.
type name struct {
	text string
	expr lang.Expr
}

// A piece is a part of a line: plain text, a name, or text that has a pattern.
type piece struct {
	text    string
	name    lang.Expr
	pattern string
	varies  bool // so the pattern stands for it, even if every run gave the same
}

func (p piece) same(q piece) bool {
	if p.name != nil || q.name != nil {
		return p.name != nil && q.name != nil && lang.PrintExpr(p.name) == lang.PrintExpr(q.name)
	}
	return p.text == q.text && p.varies == q.varies
}

// splitNames splits text at each name. The earlier of two names that overlap wins.
func splitNames(text string, names []name) (pieces []piece) {
	if len(names) == 0 || text == "" {
		return slices.DeleteFunc([]piece{{text: text}}, func(p piece) bool { return p.text == "" })
	}
	for i, part := range strings.Split(text, names[0].text) {
		if i > 0 {
			pieces = append(pieces, piece{name: names[0].expr})
		}
		pieces = append(pieces, splitNames(part, names[1:])...)
	}
	return pieces
}

// A form is a kind of text that changes from run to run.
type form struct {
	find, pattern string
	// varies says whether a text of this form will change, though it has not yet.
	varies func(text string, now time.Time) bool
}

func holdsToday(layouts ...string) func(string, time.Time) bool {
	return holdsNear(24*time.Hour, layouts...)
}

// holdsNear returns a test for the present time in one of the layouts, give or take one step.
func holdsNear(step time.Duration, layouts ...string) func(string, time.Time) bool {
	return func(text string, now time.Time) bool {
		for _, near := range [...]time.Time{now.Add(-step), now, now.Add(step)} {
			if slices.ContainsFunc(layouts, func(layout string) bool { return strings.Contains(text, near.Format(layout)) }) {
				return true
			}
		}
		return false
	}
}

func forms() []form {
	const clock, word = `\d\d:\d\d:\d\d(?:\.\d+)?`, `[A-Z][a-z]{2}`
	const day, month = `(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? `, word + `[a-z]*`
	always := func(string, time.Time) bool { return true }
	return []form{
		{find: hiddenMark, pattern: `.+`, varies: always},
		{pattern: `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`},
		{pattern: `\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(?:Z|[+-][\d:]+)?`, varies: holdsToday(time.DateOnly)},
		{pattern: `\d{4}-\d\d-\d\d`, varies: holdsToday(time.DateOnly)},
		{pattern: `\d{4}/\d\d/\d\d`, varies: holdsToday("2006/01/02")},
		{pattern: word + ` ` + word + ` +\d+ ` + clock + `(?: [A-Z]+)* \d{4}`, varies: holdsToday("2006")},
		{pattern: word + `, \d+ ` + word + ` \d{4} ` + clock, varies: holdsToday("2006")},
		{find: `\b(?:` + day + `)?` + month + ` \d\d?,? \d{4}\b`, pattern: `(?:\pL+,? )?\pL+ \d+,? \d{4}`, varies: holdsToday("Jan 02 2006", "Jan 2, 2006", "January 2, 2006", "January 02, 2006")},
		{find: `\b(?:` + day + `)?\d\d? ` + month + ` \d{4}\b`, pattern: `(?:\pL+,? )?\d+ \pL+ \d{4}`, varies: holdsToday("2 Jan 2006", "2 January 2006")},
		{find: `\b\d\d?[/.]\d\d?[/.]\d{4}\b`, pattern: `\d+[/.]\d+[/.]\d{4}`, varies: holdsToday("1/2/2006", "01/02/2006", "02/01/2006", "02.01.2006")},
		{pattern: word + ` +\d+ \d\d:\d\d(?::\d\d)?`, varies: holdsToday("Jan")},
		{pattern: clock},
		{find: `\b\d\d:\d\d\b`, pattern: `\d\d:\d\d`, varies: holdsNear(time.Minute, "15:04")},
		{find: `\b20\d{6}(?:[T_-]?\d{6})?\b`, pattern: `\d{8}(?:[T_-]?\d{6})?`, varies: holdsToday("20060102")},
		{find: `\b(?:in|took) [\d.]+ ?(?:[mµn]?s|seconds?)\b`, pattern: `(?:in|took) [\d.]+ ?\pL+`, varies: always},
	}
}

var formFinder = sync.OnceValue(func() *regexp.Regexp {
	var choices []string
	for _, f := range forms() {
		if f.find == "" {
			f.find = f.pattern
		}
		choices = append(choices, "("+f.find+")")
	}
	return regexp.MustCompile(strings.Join(choices, "|"))
})

// fieldFinder splits text into fields and what parts them. An id of any alphabet is one field.
var fieldFinder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\s"'(),;<>\[\]{}]+|\s+|.`) })

// A reading splits the output of one run.
type reading struct {
	names []name
	hide  func(string) string
	now   time.Time
}

func (r reading) pieces(text string) (pieces []piece) {
	all := forms()
	addFields := func(text string) {
		for _, field := range fieldFinder().FindAllString(text, -1) {
			pieces = append(pieces, piece{text: field})
		}
	}
	for _, part := range splitNames(text, r.names) {
		if part.name != nil {
			pieces = append(pieces, part)
			continue
		}
		text, from := r.hide(part.text), 0
		for _, span := range formFinder().FindAllStringSubmatchIndex(text, -1) {
			f, found := all[slices.IndexFunc(span[2:], func(at int) bool { return at >= 0 })/2], text[span[0]:span[1]]
			addFields(text[from:span[0]])
			pieces, from = append(pieces, piece{text: found, pattern: f.pattern, varies: f.varies != nil && f.varies(found, r.now)}), span[1]
		}
		addFields(text[from:])
	}
	return pieces
}

// merge returns the pieces that fit one line of every run.
func merge(lines [][]piece) (merged []piece) {
	shortest := len(slices.MinFunc(lines, func(a, b []piece) int { return len(a) - len(b) }))
	if seq.Every(lines, func(line []piece) bool { return len(line) == shortest }) {
		for i := range shortest {
			merged = append(merged, mergeField(seq.Map(lines, func(line []piece) piece { return line[i] }))...)
		}
		return merged
	}
	first, head, tail := lines[0], 0, 0
	for head < shortest && seq.Every(lines, func(line []piece) bool { return line[head].same(first[head]) }) {
		head++
	}
	for head+tail < shortest && seq.Every(lines, func(line []piece) bool { return line[len(line)-1-tail].same(first[len(first)-1-tail]) }) {
		tail++
	}
	return slices.Concat(first[:head], []piece{{pattern: `.*`, varies: true}}, first[len(first)-tail:])
}

// Of a field that differs, a label before it and a unit or a file's ending after it stay.
var (
	fieldLabel  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[\pL_./-]*[=:/#]|\pL+[_.-])*`) })
	fieldEnding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\.\pL{2,5}|[mµn]s|[KMG]i?B|[%:.!])$`) })
)

func mergeField(pieces []piece) []piece {
	first := pieces[0]
	switch {
	case seq.Every(pieces, first.same):
		return pieces[:1]
	case first.pattern != "" && seq.Every(pieces, func(p piece) bool { return p.pattern == first.pattern }):
		return []piece{{pattern: first.pattern, varies: true}}
	case !seq.Every(pieces, func(p piece) bool { return p.name == nil && p.pattern == "" }):
		return []piece{{pattern: `.+`, varies: true}}
	}
	texts := seq.Map(pieces, func(p piece) string { return p.text })
	start := texts[0]
	for !seq.Every(texts, func(text string) bool { return strings.HasPrefix(text, start) && text != start }) && start != "" {
		start = start[:len(start)-1]
	}
	label := fieldLabel().FindString(start)
	ending := fieldEnding().FindString(texts[0][len(label):])
	if !seq.Every(texts, func(text string) bool { return strings.HasSuffix(text, ending) && len(text) > len(label)+len(ending) }) {
		ending = ""
	}
	texts = seq.Map(texts, func(text string) string { return text[len(label) : len(text)-len(ending)] })
	return []piece{{text: label}, {pattern: classOf(texts), varies: true}, {text: ending}}
}

// classOf returns a pattern for texts and their like. Two samples say little of an
// alphabet, so only numbers and long hex ids get a narrow one.
func classOf(texts []string) string {
	madeOf := func(alphabet string) bool {
		return seq.Every(texts, func(text string) bool { return strings.Trim(text, alphabet) == "" })
	}
	switch {
	case madeOf("0123456789."):
		return `[\d.]+`
	case madeOf("0123456789abcdef") && len(texts[0]) >= 7:
		return `[0-9a-f]+`
	case madeOf(" \t"):
		return `\s+`
	case seq.Every(texts, func(text string) bool { return !strings.ContainsAny(text, " \t\r\n") }):
		return `\S+`
	}
	return `.+`
}

func varies(pieces []piece) bool {
	return slices.ContainsFunc(pieces, func(p piece) bool { return p.varies })
}

// expectation returns the text that pieces spell or, if one varies, a matcher for it.
func expectation(pieces []piece) lang.Expr {
	var parts []lang.Expr
	if !varies(pieces) {
		for _, p := range pieces {
			if p.name == nil {
				p.name = at.Quote(p.text)
			}
			parts = append(parts, p.name)
		}
		return joined(parts)
	}
	for _, p := range pieces {
		switch {
		case p.name != nil:
			parts = append(parts, at.Quote(`\Q`), p.name, at.Quote(`\E`))
		case p.varies:
			parts = append(parts, at.Quote(p.pattern))
		case utf8.ValidString(p.text):
			parts = append(parts, at.Quote(regexp.QuoteMeta(p.text)))
		default:
			parts = append(parts, at.Quote(`.+`))
		}
	}
	return at.Call("matching", joined(slices.Concat([]lang.Expr{at.Quote("^")}, parts, []lang.Expr{at.Quote("$")})))
}

// joined returns the template of parts, or its only part.
func joined(parts []lang.Expr) lang.Expr {
	var all []lang.Expr
	var pending strings.Builder
	flush := func() {
		if pending.Len() > 0 {
			all = append(all, at.Quote(pending.String()))
			pending.Reset()
		}
	}
	for _, part := range parts {
		if text, ok := lang.LiteralText(part); ok {
			pending.WriteString(text)
		} else {
			flush()
			all = append(all, part)
		}
	}
	switch flush(); len(all) {
	case 0:
		return at.Quote("")
	case 1:
		return all[0]
	}
	return &lang.Template{Parts: all}
}

package script

import (
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/value"
)

// edited is the text that the engine runs.
type edited struct {
	lang.Source
	inserts []insert
}

// original returns the offset in the script of an offset in the edited text.
func (e *edited) original(offset int) int {
	i := sort.Search(len(e.inserts), func(i int) bool { return e.inserts[i].moved > offset })
	if i == 0 {
		return offset
	}
	last := e.inserts[i-1]
	return last.at + max(offset-last.moved-len(last.text), 0)
}

// fileName is what the engine's stack traces call a script.
const fileName = "<script>"

// offset turns the engine's line and column into an offset in the script.
func (s *Script) offset(line, column int) int {
	line-- // syntax.Prefix
	if line < 1 {
		return 0
	}
	text, at := s.text.Line(line)
	for ; column > 1 && text != ""; column-- {
		_, size := utf8.DecodeRuneInString(text)
		text, at = text[size:], at+size
	}
	return s.text.original(at)
}

// A Place is where in a script something happened.
type Place struct {
	Script *Script
	stack  string // the engine's, which is read only when asked for
}

// innermost returns the innermost of the script's own frames, or else the file's
// start, and the frames around it.
func (p Place) innermost() (at value.Span, callers string) {
	for callers = p.stack; callers != ""; {
		var frame string
		frame, callers, _ = strings.Cut(callers, "\n")
		_, place, _ := strings.Cut(strings.TrimRight(frame, ")"), fileName+":")
		lineText, columnText, _ := strings.Cut(place, ":")
		line, _ := strconv.Atoi(lineText)
		column, _ := strconv.Atoi(columnText)
		if line > 1 {
			return wordAt(p.Script.Source.Text, p.Script.offset(line, column)), callers
		}
	}
	return at, ""
}

// Range returns the place in the script's file.
func (p Place) Range() hcl.Range {
	at, _ := p.innermost()
	return p.Script.Source.Range(at)
}

// EndsItem reports whether an agent call is all that a thunk or a stage does, as in
// `file => agent(...)`. Its promise then goes straight to the fan-out, which turns
// null and a rejection into the same null, so the script cannot tell them apart.
func (p Place) EndsItem() bool {
	at, callers := p.innermost()
	return p.Script.tails[at.Start] && strings.HasPrefix(strings.TrimSpace(callers), "at "+reserved+"item ")
}

// wordAt widens an offset to the name that it stands for: the engine points at
// the dot before a property and at the parenthesis after a function.
func wordAt(text string, at int) value.Span {
	inWord := func(r rune) bool {
		return r == '_' || r == '$' || r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z' || r > 0xbf
	}
	if strings.HasPrefix(text[at:], "(") {
		if start := len(strings.TrimRightFunc(text[:at], inWord)); start < at {
			return value.Span{Start: start, End: at}
		}
	}
	if strings.HasPrefix(text[at:], ".") {
		at++
	}
	end := len(text) - len(strings.TrimLeftFunc(text[at:], inWord))
	return value.Span{Start: at, End: max(end, at+1)}
}

// original returns the script's own spelling of a piece of the edited text, so
// that a function put into a prompt shows no counters.
func (s *Script) original(piece string) string {
	at := strings.Index(s.text.Text, piece)
	if at < 0 {
		return piece
	}
	return s.Source.Text[s.text.original(at):s.text.original(at+len(piece))]
}

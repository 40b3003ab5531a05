package value

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Ellipsis marks the place where Clip and Preview cut text. The masker knows it,
// and hides the start of a secret that stands just before one.
const Ellipsis = "…"

// Clip shortens s to at most width bytes and an ellipsis, between characters.
func Clip(s string, width int) string {
	if len(s) <= width {
		return s
	}
	return s[:RuneStart(s, width)] + Ellipsis
}

// RuneStart returns where the character that holds byte i of s starts.
func RuneStart(s string, i int) int {
	for back := 1; back < utf8.UTFMax && i > 0 && i < len(s) && !utf8.RuneStart(s[i]); back++ {
		i--
	}
	return i
}

// Printable returns s with Go's escapes in place of whatever a terminal would act
// on or not show: control and format characters other than newline and tab, and
// bytes that are not UTF-8.
func Printable(s string) string {
	var b strings.Builder
	done := 0
	for i := 0; i < len(s); {
		if c := s[i]; c >= ' ' && c <= '~' || c == '\n' || c == '\t' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if size == 1 || !strconv.IsGraphic(r) {
			quoted := strconv.Quote(s[i : i+size])
			b.WriteString(s[done:i])
			b.WriteString(quoted[1 : len(quoted)-1])
			done = i + size
		}
		i += size
	}
	if done == 0 {
		return s
	}
	return b.String() + s[done:]
}

// Preview returns v on one line of about width bytes, for a message. Its cost
// does not depend on the size of v.
func Preview(v Value, width int) string {
	if s, ok := v.(String); ok {
		return strconv.Quote(Clip(string(s), width))
	}
	e := encoder{spaced: true, stop: width + utf8.UTFMax}
	e.value(v, 0)
	return Clip(string(e.out), width)
}

// Describe names v's type and shows its start: `the number 1250`.
func Describe(v Value) string {
	switch v := v.(type) {
	case nil:
		return "nothing"
	case Null:
		return "null"
	case Unknown:
		if v.Type.IsPrimitiveType() {
			return "a " + v.Type.FriendlyName()
		}
		return "a value that is not known yet"
	}
	return "the " + v.Kind().String() + " " + Preview(v, 60)
}

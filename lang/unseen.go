package lang

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang/value"
)

// Garbled explains why a source does not parse if the cause is how the file was
// saved, which no excerpt shows. It returns nil for ordinary text.
func (s *Source) Garbled() *hcl.Diagnostic {
	var at int
	var cause string
	switch e, bad := errors.AsType[*value.SyntaxError](value.CheckUTF8(s.Text)); {
	case bad:
		at, cause = e.Offset, e.Cause
	case strings.Count(s.Text, "\r") > 1 && !strings.Contains(s.Text, "\n"):
		at, cause = strings.IndexByte(s.Text, '\r'), "the lines end in a bare carriage return; save the file with LF or CRLF"
	default:
		return nil
	}
	return Errorf(s.Range(value.Span{Start: at, End: at + 1}), "syntax", "%s", cause)
}

// syntaxError adds to a parser's complaint any character that passes for a space, or for
// nothing, on that line or the one above: YAML notices such a one a line late.
func (s *Source) syntaxError(at value.Span, cause string) *hcl.Diagnostic {
	const reach = 200 // bytes; keeps many errors on one long line cheap
	offset := min(at.Start, len(s.Text))
	start := max(0, offset-reach)
	if line := strings.LastIndexByte(s.Text[start:offset], '\n'); line >= 0 {
		start += strings.LastIndexByte(s.Text[start:start+line], '\n') + 1
	}
	rest, _, _ := strings.Cut(s.Text[offset:min(offset+reach, len(s.Text))], "\n")
	if i := strings.LastIndexFunc(s.Text[start:offset+len(rest)], unseen); i >= 0 {
		r, _ := utf8.DecodeRuneInString(s.Text[start+i:])
		pos, what := s.Pos(start+i), "an invisible character"
		if unicode.Is(unicode.Zs, r) {
			what = "a no-break or other special space"
		}
		cause = fmt.Sprintf("%s; line %d has %s (U+%04X) at column %d", strings.TrimSuffix(cause, "."), pos.Line, what, r, pos.Column)
	}
	return Errorf(s.Range(at), "syntax", "%s", cause)
}

func unseen(r rune) bool {
	return r != ' ' && unicode.Is(unicode.Zs, r) || r == '\u200b' || r == '\ufeff'
}

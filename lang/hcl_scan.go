package lang

import (
	"errors"
	"strings"
	"unicode/utf8"

	"cliplan/lang/limit"
)

// The HCL parser recurses on nesting and on chains of operators, and takes
// quadratic time on heredocs and long numbers. One pass over the bytes, which
// follows just enough of the syntax, refuses such text before the parser sees it,
// and notes where a long file can be cut into pieces.

// signsPerLine is how many $ and % signs count as one line of a heredoc.
const signsPerLine = 8

// tokenCost is about the memory that the parser takes for each token, all of which it holds at once.
const tokenCost = 500

func affordable(tokens int) bool { return int64(tokens)*tokenCost <= limit.LintMemory.Max }

type scanMode uint8

const (
	inCode     scanMode = iota // a body or braces, where a new line ends an expression
	inBrackets                 // where only a comma does
	inQuotes
	inHeredoc
	inTemplate // a YAML string
)

type scanFrame struct {
	mode   scanMode
	body   bool   // of a block or of the file
	value  bool   // in a body: the = of a setting has been passed
	chain  int    // operators in the open expression, or open directives in a template
	marker string // that ends a heredoc
	lines  int    // in a heredoc
	signs  int    // $ and % in a template: the parser joins the pieces between them as slowly as lines
}

type scanner struct {
	text  string
	at    int
	stack []scanFrame
	depth int // the frames and all their chains

	tokens    int // about
	pieceSize int
	cuts      []cut
	piece     struct{ at, tokens int } // the two counts where the open piece starts
}

func (c *converter) withinLimits(mode scanMode) bool {
	return c.scanned(&scanner{text: c.text, stack: []scanFrame{{mode: mode}}})
}

// scanned runs a scanner over c's text, and reports whether that is within the limits.
func (c *converter) scanned(s *scanner) bool {
	for ; s.at < len(s.text); s.at++ {
		start := s.at
		var err error
		if top := s.top(); top.mode <= inBrackets {
			err = s.code(top)
		} else {
			err = s.template(top)
		}
		if err == nil {
			err = limit.Nesting.Check("this nesting", s.depth)
		}
		if err != nil {
			rule := Rule("syntax")
			if _, past := errors.AsType[*limit.Error](err); past {
				rule = "limit"
			}
			c.fail(c.span(start, start+1), rule, "%v", err)
			return false
		}
	}
	return true
}

func (s *scanner) top() *scanFrame { return &s.stack[len(s.stack)-1] }

func (s *scanner) push(f scanFrame) {
	s.stack = append(s.stack, f)
	s.depth++
}

func (s *scanner) pop() {
	if len(s.stack) > 1 {
		s.depth -= 1 + s.top().chain
		s.stack = s.stack[:len(s.stack)-1]
	}
}

func (s *scanner) chain(f *scanFrame, by int) {
	f.chain += by
	s.depth += by
}

// skipTo moves to the last byte before the next end, or to the last of the text, and returns what it passed.
func (s *scanner) skipTo(end string) string {
	skipped, _, _ := strings.Cut(s.text[s.at+1:], end)
	s.at += len(skipped)
	return skipped
}

func (s *scanner) code(f *scanFrame) error {
	rest := s.text[s.at:]
	if c := rest[0]; c != ' ' && c != '\t' && c < utf8.RuneSelf && (!isWordByte(c) || s.at == 0 || !isWordByte(s.text[s.at-1])) {
		if s.tokens++; !affordable(s.tokens - s.piece.tokens) {
			return limit.LintMemory.Exceeded("the memory to parse this much")
		}
		s.statement(f, c)
	}
	switch c := rest[0]; {
	case c == ' ' || c > '?' && c != '[' && c != ']' && c < '{':
	case c == '#' || strings.HasPrefix(rest, "//"):
		if comment := s.skipTo("\n"); strings.Contains(strings.TrimRight(comment, "\r"), "\r") {
			return errors.New("this comment ends in a bare carriage return, so it would hide the lines after it; save the file with LF or CRLF")
		}
	case strings.HasPrefix(rest, "/*"):
		s.at++
		if s.skipTo("*/"); s.at == len(s.text)-1 {
			return errors.New("this comment is never closed with */")
		}
		s.at += 2
	case c == '"':
		s.push(scanFrame{mode: inQuotes})
	case c == '{':
		// The parser reads a `for` in braces across lines, as it does brackets.
		if body := strings.TrimLeft(rest[1:], " \t\n"); strings.HasPrefix(body, "for ") {
			s.push(scanFrame{mode: inBrackets})
		} else {
			s.push(scanFrame{mode: inCode, body: f.body && !f.value})
		}
	case c == '[' || c == '(':
		s.push(scanFrame{mode: inBrackets})
		if strings.HasPrefix(strings.TrimLeft(rest[1:], " \t\n"), "*") {
			s.chain(&s.stack[len(s.stack)-2], 1)
		}
	case c == '}' || c == ']' || c == ')':
		s.pop()
	case c == ',' || c == '\n' && f.mode == inCode:
		s.chain(f, -f.chain)
	case strings.HasPrefix(rest, "<<"):
		line, _, _ := strings.Cut(rest[2:], "\n")
		s.at += len(line) + 1
		s.push(scanFrame{mode: inHeredoc, marker: strings.TrimSpace(strings.TrimPrefix(line, "-"))})
	case c >= '0' && c <= '9':
		digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		s.at += digits - 1
		return limit.Exponent.Check("the length of this number", digits-1)
	case c == '-' && s.at > 0 && isWordByte(s.text[s.at-1]): // part of a name
	case strings.HasPrefix(rest, "=>"):
		s.at++
	case strings.HasPrefix(rest, "&&") || strings.HasPrefix(rest, "||") || strings.HasPrefix(rest, "=="):
		s.at++
		s.chain(f, 1)
	case strings.IndexByte("!-+*/%?<>", c) >= 0:
		s.chain(f, 1)
	}
	return nil
}

// statement follows where the settings and blocks of a body start and end.
func (s *scanner) statement(f *scanFrame, c byte) {
	f.value = c == '=' || f.value && c != '\n'
	if f.body && c == '\n' && s.at-s.piece.at >= s.pieceSize {
		s.cuts = append(s.cuts, cut{s.at + 1, len(s.stack) - 1})
		s.piece.at, s.piece.tokens = s.at, s.tokens
	}
}

func isWordByte(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' }

func (s *scanner) template(f *scanFrame) error {
	rest := s.text[s.at:]
	if rest[0] == '$' || rest[0] == '%' {
		if f.signs++; int64(f.signs/signsPerLine) > limit.Heredoc.Max {
			return limit.Heredoc.Exceeded("the length of this text")
		}
	}
	switch c := rest[0]; {
	case f.mode == inQuotes && c == '\\':
		s.at++
	case f.mode == inQuotes && c == '"':
		s.pop()
	case f.mode != inQuotes && c == '\n':
		if line, _, _ := strings.Cut(rest[1:], "\n"); f.mode == inHeredoc && strings.TrimSpace(line) == f.marker {
			s.at += len(line)
			s.pop()
			break
		}
		f.lines++
		return limit.Heredoc.Check("the length of this text", f.lines)
	case c != '$' && c != '%':
	case strings.HasPrefix(rest, "$${") || strings.HasPrefix(rest, "%%{"):
		s.at += 2
	case strings.HasPrefix(rest[1:], "{"):
		switch word := strings.TrimLeft(rest[2:], "~ \t\n"); {
		case c == '$' || strings.HasPrefix(word, "else"):
		case strings.HasPrefix(word, "end"):
			s.chain(f, -min(f.chain, 1))
		default:
			s.chain(f, 1)
		}
		s.at++
		s.push(scanFrame{mode: inBrackets})
	}
	return nil
}

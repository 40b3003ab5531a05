package jsonpath

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// What ends a name after a dot, besides a space, a dot and an opening bracket.
const (
	endsArgument = ",)"
	endsOperand  = ",)<>=!~&|"
)

// Parse reads text that is exactly one path. A failure is a *SyntaxError.
func Parse(text string) (*Path, error) {
	p := parser{text: text}
	p.space()
	path := p.rooted("")
	if p.space(); p.pos < len(text) {
		p.fail("unexpected %q; a key with spaces or punctuation is written ['like this']", text[p.pos:])
	}
	if p.err != nil {
		return nil, p.err
	}
	return path, nil
}

// ParseArgument reads the path that starts at an offset of an intrinsic
// function call, and returns the offset after it.
func ParseArgument(text string, offset int) (*Path, int, error) {
	p := parser{text: text, pos: offset}
	path := p.rooted(endsArgument)
	if p.err != nil {
		return nil, 0, p.err
	}
	return path, p.pos, nil
}

// A parser keeps its first error and then stands at the end of the text, so
// that every loop ends without checking.
type parser struct {
	text      string
	pos       int
	depth     int
	variables []string
	err       *SyntaxError
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = &SyntaxError{fmt.Sprintf(format, args...)}
	}
	p.pos = len(p.text)
}

func (p *parser) peek() byte {
	if p.pos < len(p.text) {
		return p.text[p.pos]
	}
	return 0
}

func (p *parser) take(s string) bool {
	ok := strings.HasPrefix(p.text[p.pos:], s)
	if ok {
		p.pos += len(s)
	}
	return ok
}

func (p *parser) space() { p.while(unicode.IsSpace) }

// token is take after any spaces.
func (p *parser) token(s string) bool {
	p.space()
	return p.take(s)
}

func (p *parser) want(s string) {
	if !p.token(s) {
		p.fail("expected %q", s)
	}
}

func (p *parser) while(ok func(rune) bool) string {
	start := p.pos
	for p.pos < len(p.text) {
		r, size := utf8.DecodeRuneInString(p.text[p.pos:])
		if !ok(r) {
			break
		}
		p.pos += size
	}
	return p.text[start:p.pos]
}

func (p *parser) rooted(ends string) *Path {
	if p.peek() != '$' {
		p.fail("a path starts with $")
	}
	path := p.path(ends)
	path.variables = p.variables
	return path
}

func (p *parser) path(ends string) *Path {
	start, path := p.pos, &Path{}
	switch {
	case p.take("@"):
		path.Root = current
	case p.take("$$"):
		path.Root = Context
	case p.take("$"):
		if r, _ := utf8.DecodeRuneInString(p.text[p.pos:]); unicode.In(r, unicode.L, unicode.Nl) || r == '_' {
			path.Root, path.Variable = Variable, p.while(continuesName)
			if !slices.Contains(p.variables, path.Variable) {
				p.variables = append(p.variables, path.Variable)
			}
		}
	}
	for p.peek() == '.' || p.peek() == '[' {
		scan := p.take("..")
		if scan {
			path.Segments = append(path.Segments, Segment{Kind: Scan})
		} else {
			p.take(".")
		}
		s := p.segment(ends)
		if scan && s.Kind == Function {
			p.fail("a function cannot follow .. directly")
		}
		path.Segments = append(path.Segments, s)
	}
	path.text = p.text[start:p.pos]
	path.classify()
	return path
}

func continuesName(r rune) bool {
	return unicode.In(r, unicode.L, unicode.Nl, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc)
}

func (p *parser) segment(ends string) Segment {
	if p.take("*") {
		return Segment{Kind: Wildcard}
	}
	if p.take("[") {
		s := p.bracket()
		p.want("]")
		return s
	}
	start := p.pos
	name := p.name(ends)
	if name == "" {
		p.fail("expected a key after the dot")
	}
	if !p.take("(") {
		return Segment{Kind: Field, Names: []string{name}}
	}
	if !slices.Contains(functionNames, name) {
		p.pos = start
		p.fail("there is no path function %s(); there are %s", name, strings.Join(functionNames, ", "))
	}
	s := Segment{Kind: Function, Names: []string{name}}
	if !p.token(")") {
		for more := true; more; more = p.token(",") {
			s.args = append(s.args, p.operand())
		}
		p.want(")")
	}
	return s
}

// name reads a key after a dot. The States Language lets a backslash protect
// any character in one.
func (p *parser) name(ends string) string {
	plain := func(r rune) bool {
		return !unicode.IsSpace(r) && !strings.ContainsRune(`.[(\`, r) && !strings.ContainsRune(ends, r)
	}
	var name strings.Builder
	name.WriteString(p.while(plain))
	for p.pos+1 < len(p.text) && p.take(`\`) {
		name.WriteByte(p.text[p.pos])
		p.pos++
		name.WriteString(p.while(plain))
	}
	return name.String()
}

func (p *parser) bracket() Segment {
	switch p.space(); {
	case p.take("*"):
		return Segment{Kind: Wildcard}
	case p.take("?"):
		p.want("(")
		s := Segment{Kind: Filter, test: p.or()}
		p.want(")")
		return s
	case p.peek() == '\'' || p.peek() == '"':
		s := Segment{Kind: Field}
		for more := true; more; more = p.token(",") {
			s.Names = append(s.Names, p.quoted())
		}
		return s
	}
	first := p.integer()
	if p.token(":") {
		s := Segment{Kind: Slice, From: first, To: p.integer()}
		if p.token(":") {
			p.integer() // Jayway reads a step and ignores it.
		}
		if s.From == nil && s.To == nil {
			p.fail("a slice needs a start or an end; [*] selects everything")
		}
		return s
	}
	s := Segment{Kind: Index}
	for n := first; ; n = p.integer() {
		if n == nil {
			p.fail("expected an index, a quoted key, * or a filter")
			return s
		}
		if s.Indexes = append(s.Indexes, *n); !p.token(",") {
			return s
		}
	}
}

// integer returns nil when no number stands here.
func (p *parser) integer() *int {
	p.space()
	text := p.while(func(r rune) bool { return r == '-' || '0' <= r && r <= '9' })
	if text == "" {
		return nil
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		p.fail("%s is not an index", text)
	}
	return new(int(n))
}

// quoted reads a string in either kind of quotes. A backslash protects only
// that quote and itself: AWS finds the key a\"b by ['a\"b'].
func (p *parser) quoted() string {
	p.space()
	quote := p.peek()
	if quote != '\'' && quote != '"' {
		p.fail("expected a quoted key")
		return ""
	}
	var b strings.Builder
	for i := p.pos + 1; i < len(p.text); i++ {
		switch c := p.text[i]; {
		case c == quote:
			p.pos = i + 1
			return b.String()
		case c == '\\' && i+1 < len(p.text) && (p.text[i+1] == quote || p.text[i+1] == '\\'):
			i++
		}
		b.WriteByte(p.text[i])
	}
	p.fail("the quote is never closed")
	return ""
}

package intrinsic

import (
	"fmt"
	"strings"

	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl/jsonpath"
)

const (
	prefix     = "States."
	maxNesting = 10 // AWS's
	spaces     = " \t\r\n"
)

// IsCall reports whether text is meant as a call rather than a path.
func IsCall(text string) bool { return strings.HasPrefix(strings.TrimLeft(text, spaces), prefix) }

// Parse reads text that is exactly one call. A failure is a *jsonpath.SyntaxError.
func Parse(text string) (*Call, error) {
	p := parser{text: text}
	call, err := p.call(1)
	if err != nil {
		return nil, err
	}
	if p.space(); p.pos < len(text) {
		return nil, p.errorf("unexpected %q after the call", text[p.pos:])
	}
	return call, nil
}

type parser struct {
	text string
	pos  int
}

func (p *parser) errorf(format string, args ...any) error {
	return &jsonpath.SyntaxError{Cause: fmt.Sprintf(format, args...)}
}

func (p *parser) space() { p.pos = len(p.text) - len(strings.TrimLeft(p.text[p.pos:], spaces)) }

func (p *parser) next(s string) bool {
	p.space()
	return strings.HasPrefix(p.text[p.pos:], s)
}

func (p *parser) take(s string) bool {
	ok := p.next(s)
	if ok {
		p.pos += len(s)
	}
	return ok
}

// word returns the text from here to the next delimiter, without taking it.
func (p *parser) word() string {
	p.space()
	rest := p.text[p.pos:]
	if end := strings.IndexAny(rest, "(,)"+spaces); end >= 0 {
		return rest[:end]
	}
	return rest
}

func (p *parser) call(depth int) (*Call, error) {
	c := &Call{Name: p.word()}
	start := p.pos
	if depth > maxNesting {
		return nil, p.errorf("intrinsic functions can be nested only %d deep", maxNesting)
	}
	if c.function = lookup(c.Name); c.function == nil {
		return nil, p.errorf("there is no intrinsic function %q%s", c.Name, lang.Suggest(c.Name, names()))
	}
	if p.pos += len(c.Name); !p.take("(") {
		return nil, p.errorf(`expected "(" after %s`, c.Name)
	}
	for more := !p.next(")"); more; more = p.take(",") {
		arg, err := p.arg(depth)
		if err != nil {
			return nil, err
		}
		c.Args = append(c.Args, arg)
	}
	if !p.take(")") {
		return nil, p.errorf(`expected "," or ")" in the call of %s`, c.Name)
	}
	c.text = p.text[start:p.pos]
	return c, nil
}

func (p *parser) arg(depth int) (arg Arg, err error) {
	switch {
	case p.next("'"):
		return p.quoted()
	case p.next("$"):
		arg.Path, p.pos, err = jsonpath.ParseArgument(p.text, p.pos)
		return arg, err
	case p.next(prefix):
		arg.Call, err = p.call(depth + 1)
		return arg, err
	}
	word := p.word()
	if arg.Literal, err = value.ParseJSON(word); err != nil || strings.ContainsAny(word, `"[{`) {
		return arg, p.errorf("expected a path, a call, a string in single quotes, a number, true, false or null, got %q", word)
	}
	p.pos += len(word)
	return arg, nil
}

// quoted reads a string literal. AWS refuses a backslash before anything but
// the four reserved characters, even before a double quote.
func (p *parser) quoted() (Arg, error) {
	var b strings.Builder
	for i := p.pos + 1; i < len(p.text); i++ {
		switch p.text[i] {
		case '\'':
			arg := Arg{Literal: value.String(b.String()), raw: p.text[p.pos+1 : i]}
			p.pos = i + 1
			return arg, nil
		case '\\':
			if i++; i == len(p.text) || !reserved(p.text[i]) {
				p.pos = i - 1
				return Arg{}, p.errorf(`a backslash in a string may stand only before ', {, } or \`)
			}
		}
		b.WriteByte(p.text[i])
	}
	return Arg{}, p.errorf("the quote is never closed")
}

func reserved(c byte) bool { return strings.IndexByte(`'{}\`, c) >= 0 }

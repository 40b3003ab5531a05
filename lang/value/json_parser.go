package value

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"cliplan/lang/limit"
)

type jsonParser struct {
	text    string
	pos     int
	options JSONOptions
	err     *SyntaxError

	// Open lists and objects gather their parts here, so that each is allocated once.
	elements []Value
	members  []Member
	// Finished objects are carved from these, so that a long text takes few allocations.
	objectRoom []Object
	memberRoom []Member
	objects    int // so far

	unescaped []byte // of the latest string
}

func (p *jsonParser) document(root *Node) (Value, error) {
	v := p.value(root, 0)
	if err := p.end(); err != nil {
		return nil, err
	}
	return v, nil
}

// end returns the first error, which may be that the text goes on.
func (p *jsonParser) end() error {
	if p.err == nil && p.peek() >= 0 {
		p.unexpected("nothing after the JSON value")
	}
	if p.err != nil {
		return p.err
	}
	return nil
}

func (p *jsonParser) fail(offset int, format string, args ...any) Value {
	if p.err == nil {
		p.err = SyntaxErrorAt(p.text, offset, format, args...)
	}
	return nil
}

func (p *jsonParser) unexpected(wanted string) Value {
	if p.pos >= len(p.text) {
		return p.fail(p.pos, "expected %s, but the text ends", wanted)
	}
	rest, _, _ := strings.Cut(Clip(p.text[p.pos:], 20), "\n")
	return p.fail(p.pos, "expected %s, got %q", wanted, rest)
}

// peek skips white space and returns the next byte, or -1 at the end.
func (p *jsonParser) peek() int {
	for ; p.pos < len(p.text); p.pos++ {
		c := p.text[p.pos]
		if c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '/' && p.options.Comments && p.comment() {
			continue
		}
		return int(c)
	}
	return -1
}

// comment moves to the last byte of the comment that starts here, if one does.
func (p *jsonParser) comment() bool {
	rest := p.text[p.pos:]
	if strings.HasPrefix(rest, "//") {
		line, _, _ := strings.Cut(rest, "\n")
		p.pos += len(line) - 1
		return true
	}
	if body, ok := strings.CutPrefix(rest, "/*"); ok {
		if end := strings.Index(body, "*/"); end >= 0 {
			p.pos += end + 3
			return true
		}
	}
	return false
}

// value reads one value, and fills n with its position unless n is nil.
func (p *jsonParser) value(n *Node, depth int) (v Value) {
	c := p.peek()
	start := p.pos
	switch c {
	case '{', '[':
		if err := limit.Nesting.Check("this nesting", depth+1); err != nil {
			return p.fail(start, "%v", err)
		}
		if p.pos++; p.options.Depth > 0 && depth >= p.options.Depth {
			v = p.skim(c, depth+1)
		} else if c == '{' {
			v = p.object(n, depth+1)
		} else {
			v = p.list(n, depth+1)
		}
	case '"':
		v = String(p.quoted())
	case 't':
		v = p.word("true", Bool(true))
	case 'f':
		v = p.word("false", Bool(false))
	case 'n':
		v = p.word("null", Null{})
	default:
		length := numberLength(p.text[start:])
		if length == 0 {
			return p.unexpected("a JSON value")
		}
		p.pos += length
		number, err := makeNumber(p.text[start:p.pos])
		if err != nil {
			return p.fail(start, "%v", err)
		}
		v = number
	}
	if n != nil {
		n.Value, n.Span = v, Span{start, p.pos}
	}
	return v
}

func (p *jsonParser) word(word string, v Value) Value {
	if !strings.HasPrefix(p.text[p.pos:], word) {
		return p.unexpected("a JSON value")
	}
	p.pos += len(word)
	return v
}

// more steps over the comma or closing bracket that follows count parts, and
// reports whether another part comes.
func (p *jsonParser) more(count, closer int) bool {
	c := p.peek()
	switch {
	case p.err != nil:
		return false
	case c == closer:
		p.pos++
		return false
	case count == 0:
		return true
	case c != ',':
		p.unexpected(`"," or "` + string(rune(closer)) + `"`)
		return false
	}
	comma := p.pos
	if p.pos++; p.peek() != closer {
		return true
	}
	if p.pos++; !p.options.Comments {
		p.fail(comma, "JSON allows no comma before a closing bracket")
	}
	return false
}

// skim checks the rest of a list or an object, and keeps nothing of it.
func (p *jsonParser) skim(opener, depth int) Value {
	closer := opener + ']' - '[' // as } is to {
	for count := 0; p.more(count, closer); count++ {
		if opener == '{' {
			p.key()
		}
		if p.peek() == '"' {
			p.scanString()
		} else {
			p.value(nil, depth)
		}
	}
	return Null{}
}

// key reads a member's key and the colon after it.
func (p *jsonParser) key() (key string, span Span) {
	if p.peek() != '"' {
		p.unexpected("a key in double quotes")
		return "", span
	}
	span.Start = p.pos
	key = p.quoted()
	if span.End = p.pos; p.peek() == ':' {
		p.pos++
	} else {
		p.unexpected(`":"`)
	}
	return key, span
}

func (p *jsonParser) list(n *Node, depth int) Value {
	base := len(p.elements)
	for p.more(len(p.elements)-base, ']') {
		var child *Node
		if n != nil {
			child = &Node{}
			n.Children = append(n.Children, child)
		}
		v := p.value(child, depth)
		if len(p.elements) == cap(p.elements) { // append would copy a long list five times over
			p.elements = slices.Grow(p.elements, len(p.elements))
		}
		p.elements = append(p.elements, v)
	}
	list := make(List, len(p.elements)-base)
	copy(list, p.elements[base:])
	p.elements = p.elements[:base]
	return list
}

func (p *jsonParser) object(n *Node, depth int) Value {
	base := len(p.members)
	p.objects++
	o := &carve(&p.objectRoom, 1, p.objects)[0]
	for p.more(len(o.members), '}') {
		key, span := p.key()
		var child *Node
		if n != nil {
			child = &Node{Key: key, KeySpan: span}
		}
		v := p.value(child, depth)
		if p.err != nil { // an inner object may have left its members on the stack
			return nil
		}
		o.members = p.members[base:] // an inner object may have moved the stack
		i := o.Index(key)
		switch {
		case i >= 0 && !p.options.RepeatedKeys:
			return p.fail(span.Start, "the key %q is written twice", Clip(key, 60))
		case i >= 0:
			if o.members[i].Value = v; n != nil {
				n.Children[i] = child
			}
			continue
		case n != nil:
			n.Children = append(n.Children, child)
		}
		p.members = append(p.members, Member{key, v})
		if o.members = p.members[base:len(p.members):len(p.members)]; o.index != nil {
			o.index[key] = len(o.members) - 1
		} else {
			o.reindex()
		}
	}
	o.members = carve(&p.memberRoom, len(p.members)-base, p.objects)
	copy(o.members, p.members[base:])
	p.members = p.members[:base]
	return o
}

// carve takes n elements from room, which it renews in pieces that grow with the objects made so far.
func carve[T any](room *[]T, n, made int) []T {
	if len(*room) < n {
		*room = make([]T, max(n, min(made/8, 1024)))
	}
	taken := (*room)[:n:n]
	*room = (*room)[n:]
	return taken
}

func (p *jsonParser) quoted() string {
	tail := p.scanString()
	if len(p.unescaped) == 0 {
		return tail
	}
	return string(p.unescaped) + tail
}

// scanString steps over a string. It returns what follows the last escape, and leaves all before that in p.unescaped.
func (p *jsonParser) scanString() (tail string) {
	open := p.pos
	start := open + 1
	p.unescaped = p.unescaped[:0]
	for i := start; i < len(p.text); {
		switch c := p.text[i]; {
		case plain[c]:
			i++
		case c == '"':
			p.pos = i + 1
			return p.text[start:i]
		case c == '\\':
			r, size := unescape(p.text[i:])
			if size == 0 {
				p.fail(i, "%s is not a JSON escape", p.text[i:min(i+2, len(p.text))])
				return ""
			}
			p.unescaped = utf8.AppendRune(append(p.unescaped, p.text[start:i]...), r)
			i += size
			start = i
		case c < ' ':
			p.fail(i, "a JSON string may not hold the raw character %q", c)
			return ""
		default:
			_, size := utf8.DecodeRuneInString(p.text[i:])
			if size == 1 {
				p.fail(i, "the byte 0x%02x is not UTF-8", c)
				return ""
			}
			i += size
		}
	}
	p.fail(open, "this string is never closed")
	return ""
}

// unescape reads the escape that starts s. Half a surrogate pair gives U+FFFD.
func unescape(s string) (r rune, size int) {
	if len(s) < 2 {
		return 0, 0
	}
	if i := strings.IndexByte(`"\/bfnrt`, s[1]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), 2
	}
	r, ok := codeUnit(s)
	if !ok {
		return 0, 0
	}
	if low, ok := codeUnit(s[6:]); ok {
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6
}

func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(n), err == nil
}

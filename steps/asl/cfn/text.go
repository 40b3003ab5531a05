package cfn

import (
	"slices"
	"strings"
	"unicode/utf8"

	"cliplan/lang/value"
)

// A text is a string that remembers where each of its pieces was written.
type text []piece

// A piece is a stretch of a scalar or of a whole file, or a computed value
// that stands in for such a stretch.
type piece struct {
	s      string
	scalar *value.Node // nil for a whole file
	offset int         // in the scalar's decoded text, or the file's; -1 for the scalar as a whole
	// computed pieces lie wholly at offset.
	computed bool
}

func (t text) String() string {
	if len(t) == 1 {
		return t[0].s
	}
	var b strings.Builder
	b.Grow(t.size())
	for _, p := range t {
		b.WriteString(p.s)
	}
	return b.String()
}

func (t text) size() (n int) {
	for _, p := range t {
		n += len(p.s)
	}
	return n
}

func (p piece) slice(from, to int) piece {
	if p.s = p.s[from:to]; !p.computed {
		p.offset += from
	}
	return p
}

// expand replaces each ${name} that fill knows.
func (s scope) expand(t text, fill func(name string) (string, bool)) text {
	var out text
	for _, p := range t {
		for from := 0; s.err == nil; {
			start := strings.Index(p.s[from:], "${")
			if start < 0 {
				break
			}
			start += from
			from = start + 2
			end := from + strings.IndexAny(p.s[from:], "{}")
			if end < from || p.s[end] != '}' {
				continue
			}
			if with, ok := fill(p.s[start+2 : end]); ok {
				filled := p.slice(start, end)
				filled.s, filled.computed = with, true
				out = append(out, p.slice(0, start), filled)
				p, from = p.slice(end+1, len(p.s)), 0
			}
		}
		out = append(out, p)
	}
	return s.bounded(out)
}

// bounded refuses a text past the limit before anything joins its pieces.
func (s scope) bounded(t text) text {
	if !s.spend(t.size()) {
		return nil
	}
	return t
}

// placer returns a function from spans of the joined text to spans of the source.
func (t text) placer(source string) func(value.Span) value.Span {
	t = slices.DeleteFunc(slices.Clone(t), func(p piece) bool { return p.s == "" })
	starts, size := make([]int, len(t)), 0
	for i, p := range t {
		starts[i], size = size, size+len(p.s)
	}
	aligned := map[*value.Node][]int32{}
	place := func(offset int) int {
		offset = max(0, min(offset, size-1))
		i, _ := slices.BinarySearch(starts, offset+1)
		if i == 0 {
			return 0
		}
		p := t[i-1].slice(offset-starts[i-1], len(t[i-1].s))
		switch {
		case p.scalar == nil:
			return p.offset
		case p.offset < 0:
			return p.scalar.Span.Start
		case aligned[p.scalar] == nil:
			aligned[p.scalar] = align(source, p.scalar.Span.Start, scalarText(p.scalar))
		}
		return int(aligned[p.scalar][p.offset])
	}
	return func(span value.Span) value.Span {
		start := place(span.Start)
		return value.Span{Start: start, End: max(start, place(span.End-1)+1)}
	}
}

// align returns where each byte of a decoded JSON or YAML scalar stands in the
// source. Decoding changes only white space and escapes, so the other bytes
// come in the same order in both.
func align(source string, at int, decoded string) []int32 {
	const space = " \t\r\n"
	skipTo := func(stop string) {
		for at < len(source) && strings.IndexByte(stop, source[at]) < 0 {
			at++
		}
	}
	var quote byte
	for at < len(source) && (source[at] == '!' || source[at] == '&') { // a tag or an anchor
		skipTo(space)
		at = len(source) - len(strings.TrimLeft(source[at:], space))
	}
	if at < len(source) && (source[at] == '|' || source[at] == '>') {
		skipTo("\n")
	} else if at < len(source) && (source[at] == '"' || source[at] == '\'') {
		quote = source[at]
		at++
	}
	// width measures what is written for one character, and says if it is white space.
	width := func() (int, bool) {
		switch rest := source[at:]; {
		case quote == '\'' && rest[0] == quote:
			return 2, false
		case quote != '"' || rest[0] != '\\' || len(rest) < 2:
			_, size := utf8.DecodeRuneInString(rest)
			return size, strings.IndexByte(space, rest[0]) >= 0
		case rest[1] == 'u' && len(rest) > 3 && strings.ContainsRune("dD", rune(rest[2])) && rest[3] >= '8':
			return 12, false
		case rest[1] == 'u':
			return 6, false
		default:
			return 2, strings.IndexByte("nrt"+space, rest[1]) >= 0
		}
	}
	offsets := make([]int32, len(decoded)+1)
	for i := 0; i < len(decoded); {
		_, size := utf8.DecodeRuneInString(decoded[i:])
		start := at
		for blank := strings.IndexByte(space, decoded[i]) < 0; blank && at < len(source); {
			var n int
			n, blank = width()
			start, at = at, min(at+n, len(source))
		}
		for ; size > 0; size, i = size-1, i+1 {
			offsets[i] = int32(start)
		}
	}
	offsets[len(decoded)] = int32(at)
	return offsets
}

// scalarText spells a scalar as CloudFormation does where it wants a string.
func scalarText(n *value.Node) string {
	if n.Plain && n.Is(value.NumberKind) {
		return n.Text
	}
	return value.Plain(n.Value)
}

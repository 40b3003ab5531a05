package value

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"cliplan/lang/limit"
)

// A Span is a stretch of source text, in bytes from its start.
type Span struct{ Start, End int }

// A Node is a decoded value together with the place where it was written.
// Methods on a nil *Node find nothing, so look-ups can be chained.
type Node struct {
	Value    Value
	Span     Span
	Key      string  // for a member of an object
	KeySpan  Span    // likewise
	Children []*Node // the elements or members of Value, in its order

	Tag   string // YAML: the tag that YAMLOptions.Tag accepted, such as "!Ref"
	Text  string // YAML: a scalar's text, before it was read as a number, a boolean or null
	Plain bool   // YAML: a scalar written without quotes
}

// Get returns the node of an object's member, or nil.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	if o, ok := n.Value.(*Object); ok {
		if i := o.Index(key); i >= 0 {
			return n.Children[i]
		}
	}
	return nil
}

// Is reports whether n is there and of a kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Value.Kind() == kind }

// AsString returns the text of a string, and "" for anything else.
func (n *Node) AsString() string {
	if n == nil {
		return ""
	}
	return AsString(n.Value)
}

// At returns the node at the end of path, or else the last one on the way.
func (n *Node) At(path Path) *Node {
	for _, s := range path {
		next := n.Get(s.Key)
		if s.Index >= 0 && n != nil && s.Index < len(n.Children) {
			next = n.Children[s.Index]
		}
		if next == nil {
			break
		}
		n = next
	}
	return n
}

// NodeOf returns a tree for a computed value, with every part placed at span.
func NodeOf(v Value, span Span) *Node {
	n := &Node{Value: v, Span: span}
	switch v := v.(type) {
	case List:
		for _, e := range v {
			n.Children = append(n.Children, NodeOf(e, span))
		}
	case *Object:
		for key, e := range v.All() {
			child := NodeOf(e, span)
			child.Key, child.KeySpan = key, span
			n.Children = append(n.Children, child)
		}
	}
	return n
}

// SetElements makes n the list of some parts.
func (n *Node) SetElements(parts []*Node) {
	n.Value, n.Children = ListOf(parts, func(part *Node) Value { return part.Value }), parts
}

// SetMembers makes n the object of some parts. Of those with one key, the last
// wins, in the place of the first.
func (n *Node) SetMembers(parts []*Node) {
	object := NewObject(len(parts))
	n.Value, n.Children = object, nil
	for _, part := range parts {
		if i := object.Index(part.Key); i >= 0 {
			n.Children[i] = part
		} else {
			n.Children = append(n.Children, part)
		}
		object.Set(part.Key, part.Value)
	}
}

// A SyntaxError says where and why text could not be decoded.
type SyntaxError struct {
	Offset       int
	Line, Column int // from 1; columns count characters
	Cause        string

	limit error // if the text is sound but past one
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

func (e *SyntaxError) Unwrap() error { return e.limit }

// CheckUTF8 returns a *SyntaxError if a file's text has a byte that is NUL or not UTF-8.
// That says more than whatever a parser makes of it.
func CheckUTF8(text string) error {
	if at := strings.IndexByte(text, 0); at >= 0 {
		return SyntaxErrorAt(text, at, "the file has NUL bytes, as UTF-16 without a byte order mark does, and UTF-32; save it as UTF-8")
	}
	if !utf8.ValidString(text) {
		for at, r := range text {
			if r == utf8.RuneError && !strings.HasPrefix(text[at:], "\uFFFD") {
				return SyntaxErrorAt(text, at, "the byte 0x%02x is not UTF-8 text; save the file as UTF-8", text[at])
			}
		}
	}
	return nil
}

// SyntaxErrorAt returns the error for a mistake at a byte offset of text.
func SyntaxErrorAt(text string, offset int, format string, args ...any) *SyntaxError {
	before := text[:min(offset, len(text))]
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	e := &SyntaxError{Offset: len(before), Line: strings.Count(before, "\n") + 1, Column: column, Cause: fmt.Sprintf(format, args...)}
	for _, arg := range args {
		if past, ok := arg.(*limit.Error); ok {
			e.limit = past
		}
	}
	return e
}

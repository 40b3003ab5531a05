// Package jsonpath reads JSONPath as Step Functions does: Jayway's dialect,
// with `$$` for the context object and `$name` for a variable. A path is parsed
// once and is then safe for concurrent use; values are never changed in place.
// Which error name a failed path raises is the interpreter's job.
package jsonpath

import (
	"fmt"
	"strings"

	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// Root says what a path starts from.
type Root uint8

// The roots: `$`, `$$`, `$name` and, inside a filter only, `@`.
const (
	Input Root = iota
	Context
	Variable
	current
)

// A Path is a parsed JSONPath. Its fields are for reading only.
type Path struct {
	Root     Root
	Variable string // when Root is Variable
	Segments []Segment

	text      string
	reference bool
	definite  bool     // gives one value, not a list of matches
	variables []string // its own and its filters'
}

// Kind tells segments apart.
type Kind uint8

// The kinds of segments.
const (
	Field    Kind = iota // .a, ['a'] or ['a','b']
	Index                // [0] or [0,-1]
	Slice                // [1:3]
	Wildcard             // .* or [*]
	Scan                 // .., which applies the next segment at every depth
	Filter               // [?(...)]
	Function             // .length()
)

// A Segment is one step of a path.
type Segment struct {
	Kind     Kind
	Names    []string // Field: the keys; Function: its name
	Indexes  []int    // Index; a negative one counts from the end
	From, To *int     // Slice; nil is an open end

	test test      // Filter
	args []operand // Function
}

// A Scope holds what a path can start from.
type Scope interface {
	Input() value.Value
	Context() value.Value
	// Variable returns nil for a variable that has no value.
	Variable(name string) value.Value
}

// String returns the path as it was written.
func (p *Path) String() string { return p.text }

// IsReference reports whether p names one node, by single keys and indexes.
func (p *Path) IsReference() bool { return p.reference }

// IsCall reports whether p is keys and indexes, and then one function: $.a.length().
func (p *Path) IsCall() bool {
	last := len(p.Segments) - 1
	return p.definite && last >= 0 && p.Segments[last].Kind == Function
}

// Variables returns the names of the variables that p reads, in filters too.
func (p *Path) Variables() []string { return p.variables }

// classify fills in what follows from the segments.
func (p *Path) classify() {
	p.reference = seq.Every(p.Segments, func(s Segment) bool { return s.single() })
	p.definite = true
	for i, s := range p.Segments {
		// Several keys at the end of a path give one object with those keys.
		picks := s.Kind == Field && i == len(p.Segments)-1
		p.definite = p.definite && (s.single() || picks || s.Kind == Function)
	}
}

func (s *Segment) single() bool {
	return s.Kind == Field && len(s.Names) == 1 || s.Kind == Index && len(s.Indexes) == 1
}

// bracketed spells segments as AWS's causes do: $['a'][0].
func bracketed(segments []Segment) string {
	var b strings.Builder
	b.WriteByte('$')
	for _, s := range segments {
		switch s.Kind {
		case Field:
			fmt.Fprintf(&b, "['%s']", strings.Join(s.Names, "','"))
		case Index:
			fmt.Fprintf(&b, "[%d]", s.Indexes[0])
		case Function:
			fmt.Fprintf(&b, ".%s()", s.Names[0])
		}
	}
	return b.String()
}

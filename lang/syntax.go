package lang

import (
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// A Place is a span of one source. The zero Place is for syntax that is only printed.
type Place struct {
	Source *Source
	Span   value.Span
}

// At returns the place of a span of s.
func (s *Source) At(span value.Span) Place { return Place{s, span} }

// Where returns p. Every piece of syntax has it, by embedding a Place.
func (p Place) Where() Place { return p }

// Range returns the place with its lines and columns.
func (p Place) Range() hcl.Range {
	if p.Source == nil {
		return hcl.Range{}
	}
	return p.Source.Range(p.Span)
}

// Text returns the source text.
func (p Place) Text() string {
	if p.Source == nil {
		return ""
	}
	return p.Source.Text[p.Span.Start:p.Span.End]
}

// Dir returns the folder that relative paths written here start from: that of
// the file, or fallback for text that is no file.
func (p Place) Dir(fallback string) string {
	if p.Source == nil || p.Source.Path == "" {
		return fallback
	}
	return filepath.Dir(p.Source.Path)
}

// A Block is one block as written. A whole file is a Block without a type.
type Block struct {
	Place    // of its header
	Type     string
	Labels   []string
	Settings []*Setting
	Blocks   []*Block
	Comment  string // printed above it; loaders leave it empty

	Schema *Schema // set by the loader
	// Dissent, on a translated block that has failed, says why the tool that it was
	// written for may judge it otherwise. It is given the result's fields, where nil
	// is "not there", and returns an end for the message and a longer note, or neither.
	Dissent func(field func(name string) value.Value) (brief, note string)
}

// A Setting is one attribute as written: `name = expression`.
type Setting struct {
	Place   // of its name
	Name    string
	Expr    Expr
	Comment string // printed above it; loaders leave it empty
}

// Label returns the block's label, or "".
func (b *Block) Label() string {
	if len(b.Labels) == 0 {
		return ""
	}
	return b.Labels[0]
}

// Setting returns the setting of that name, or nil.
func (b *Block) Setting(name string) *Setting {
	for _, s := range b.Settings {
		if s.Name == name {
			return s
		}
	}
	return nil
}

// BlocksOf returns the inner blocks of that type.
func (b *Block) BlocksOf(typ string) []*Block {
	return seq.Filter(b.Blocks, func(inner *Block) bool { return inner.Type == typ })
}

// Block returns the first inner block of that type, or nil.
func (b *Block) Block(typ string) *Block {
	if i := slices.IndexFunc(b.Blocks, func(inner *Block) bool { return inner.Type == typ }); i >= 0 {
		return b.Blocks[i]
	}
	return nil
}

// An Expr is one of the expression types of this file. They hold exact values:
// the HCL parser's own tree rounds numbers and normalises text.
type Expr interface {
	Where() Place
	Range() hcl.Range
}

type (
	// Literal is a value written out. A translator may put any data in one.
	Literal struct {
		Place
		Value value.Value
		// YAML is set for a YAML scalar, whose Spelling is kept for where text is wanted.
		YAML     bool
		Spelling string
		// Path is set for a text that names one of the project's files: see PrintAt.
		Path bool
	}
	// Name is a bare name, such as `var` or `root`.
	Name struct {
		Place
		Name string
	}
	// Index is `of[key]`, and also `of.key`.
	Index struct {
		Place
		Of, Key Expr
	}
	// Call is `name(args)`. With Spread, the last argument is a list of arguments.
	Call struct {
		Place
		Name   string
		Args   []Expr
		Spread bool
		Tag    bool // written as a YAML tag, so one list may stand for all the arguments
	}
	// List is `[a, b]`.
	List struct {
		Place
		Items []Expr
		Fixed value.Value // the value, once the evaluator has seen that it is all literals
	}
	// Object is `{ key = value }`.
	Object struct {
		Place
		Items []Item
		Fixed value.Value // as for a List
	}
	// Template joins the text of its parts.
	Template struct {
		Place
		Parts []Expr
	}
	// For is `[for k, v in over : value if cond]` or, with a Key, the form in braces.
	For struct {
		Place
		KeyName, ValueName   string
		Over, Key, Value, If Expr
		Group                bool // `value...`: gather the values of each key in a list
		Join                 bool // `%{ for }` in a template: join the values as text
	}
	// Splat is `of[*].each`, where Each reads the element by the name SplatName.
	Splat struct {
		Place
		Of, Each Expr
	}
	// Conditional is `cond ? then : else`.
	Conditional struct {
		Place
		If, Then, Else Expr
	}
	// Operation is `left op right`, or `op right` when Left is nil.
	Operation struct {
		Place
		Op          string
		Left, Right Expr
	}
)

// An Item is one member of an Object.
type Item struct{ Key, Value Expr }

// SplatName names the element inside a Splat. No author can write it.
const SplatName = "*"

// Walk calls visit for e and then for each expression inside it.
func Walk(e Expr, visit func(Expr)) {
	if e == nil {
		return
	}
	visit(e)
	for _, part := range Parts(e) {
		Walk(part, visit)
	}
}

// Parts returns the expressions directly inside e. Some may be nil.
func Parts(e Expr) []Expr {
	switch e := e.(type) {
	case *Index:
		return []Expr{e.Of, e.Key}
	case *Call:
		return e.Args
	case *List:
		return e.Items
	case *Object:
		parts := make([]Expr, 0, 2*len(e.Items))
		for _, item := range e.Items {
			parts = append(parts, item.Key, item.Value)
		}
		return parts
	case *Template:
		return e.Parts
	case *For:
		return []Expr{e.Over, e.Key, e.Value, e.If}
	case *Splat:
		return []Expr{e.Of, e.Each}
	case *Conditional:
		return []Expr{e.If, e.Then, e.Else}
	case *Operation:
		return []Expr{e.Left, e.Right}
	}
	return nil
}

// LiteralText returns the string that e is, if it is written out as one.
func LiteralText(e Expr) (string, bool) {
	if l, ok := e.(*Literal); ok {
		s, ok := l.Value.(value.String)
		return string(s), ok
	}
	return "", false
}

// Reads reports whether a name stands anywhere in e.
func Reads(e Expr, name string) (reads bool) {
	Walk(e, func(e Expr) {
		n, ok := e.(*Name)
		reads = reads || ok && n.Name == name
	})
	return reads
}

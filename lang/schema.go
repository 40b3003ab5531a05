package lang

import (
	"fmt"
	"time"

	"github.com/zclconf/go-cty/cty"

	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// A Schema declares one type of block. It is plain data, and drives decoding,
// lint, the manual, `cliplan help` and the JSON Schema for editors.
type Schema struct {
	Name    string
	Doc     string
	Example string // HCL, for the manual; a test loads it
	Label   string // what the block's label stands for, such as "STATE"; "" for no label. Steps, cases and runs always have one.
	Attrs   []Attr
	Blocks  []Schema // inner blocks that are settings, not steps: mock, coverage
	Repeat  bool     // of such a block: it may be written more than once, with the same label if it has one

	// Provides lists the names that the kind binds when it asks for a value. They
	// are in scope in this block and all that it holds.
	Provides []Field

	// The rest is for steps, cases and runs.

	Group       string        // the default for `groups`
	Timeout     time.Duration // the default for `timeout`, if not the parent's or 30 s
	Declaration bool          // it serves other steps: it starts only if needed, and is listed only if it fails
	Builds      bool          // it may write project files, so lint does not demand those of steps that depend on it
	Child       *Schema       // a step's case, or a case's run
	Optional    bool          // of a Child: its parent may have none
	Order       Order         // of the children
	Independent bool          // its children go in order but share no state, so one can be selected without those before it
	LiveUnless  string        // a setting without which the block is live, whatever `live` says
	Result      []Field
	Views       []Schema // labelled blocks in expect, each with Attrs that choose and a Result to check

	open bool // any setting is allowed
}

// Order says how the children of a block are scheduled.
type Order uint8

// The orders. An ordered parent holds one job slot from start to finish.
const (
	Parallel Order = iota
	InOrder
	Alone // in order, and while nothing else runs
)

// An Attr declares one setting.
type Attr struct {
	Name     string
	Doc      string
	Type     cty.Type // see types.go
	Default  value.Value
	OneOf    []string // the texts allowed
	Required bool     // if it is inherited, then on each leaf or a block around it
	Inherit  Inherit
	Secret   bool // its texts are masked in all that cliplan prints
}

// Inherit says what a setting on an outer block means for an inner block that
// declares the same one.
type Inherit uint8

// The ways of inheriting.
const (
	Own     Inherit = iota // nothing
	Replace                // it is the default
	Combine                // maps merge and lists add up
)

// A Field declares one part of a result, or a name that a kind provides.
type Field struct {
	Name string
	Doc  string
	Type cty.Type
	// Default is expected of the field unless the plan expects something else.
	Default value.Value
	// Mirror says that the field is an object with the keys of the setting of the
	// same name, so that lint can catch a misspelt one.
	Mirror bool
	// Partial says that only the keys that an expectation names are checked, so those
	// of an outer block and of an inner one merge.
	Partial bool
	// Common says that a view's field is of all its subjects together, so it is checked once.
	Common bool
	// Lasting says that the field of a block that keeps going can be read even if a child failed.
	Lasting bool
}

// Header returns how a block of the schema starts: `case "NAME"`.
func (s *Schema) Header() string {
	if s.Label == "" {
		return s.Name
	}
	return fmt.Sprintf("%s %q", s.Name, s.Label)
}

// Attr returns the declaration of a setting, or nil.
func (s *Schema) Attr(name string) *Attr {
	for i := range s.Attrs {
		if s.Attrs[i].Name == name {
			return &s.Attrs[i]
		}
	}
	return nil
}

// Field returns the declaration of a result field, or nil.
func (s *Schema) Field(name string) *Field {
	for i := range s.Result {
		if s.Result[i].Name == name {
			return &s.Result[i]
		}
	}
	return nil
}

// Inner returns the schema of an inner block, or nil.
func (s *Schema) Inner(name string) *Schema {
	if s.Child != nil && s.Child.Name == name {
		return s.Child
	}
	for i := range s.Blocks {
		if s.Blocks[i].Name == name {
			return &s.Blocks[i]
		}
	}
	return nil
}

// FieldNames returns the names of the result fields.
func (s *Schema) FieldNames() []string {
	return seq.Map(s.Result, func(f Field) string { return f.Name })
}

func (s *Schema) attrNames() []string { return seq.Map(s.Attrs, func(a Attr) string { return a.Name }) }

func (s *Schema) blockNames() []string {
	all := seq.Map(s.Blocks, func(inner Schema) string { return inner.Name })
	if s.Child != nil {
		all = append(all, s.Child.Name)
	}
	return all
}

// Open reports whether the block takes settings of any name, as locals does.
func (s *Schema) Open() bool { return s.open }

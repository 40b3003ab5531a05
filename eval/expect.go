package eval

import (
	"iter"
	"slices"

	"cliplan/lang"
)

// An expectation is checked on the innermost blocks that have its field or view.
// So a step's `stderr` is checked on its cases, or on their runs if they have any,
// and a field that only the step has is checked on the step.

// has reports whether a schema has a result field or a view of that name.
func has(s *lang.Schema, name string) bool {
	return s.Field(name) != nil || slices.ContainsFunc(s.Views, func(view lang.Schema) bool { return view.Name == name })
}

// passesOn reports whether blocks inside n have a field or view.
func (n *node) passesOn(name string) bool {
	for s := n.schema().Child; s != nil && n.inner != nil; s = s.Child {
		if has(s, name) {
			return true
		}
	}
	return false
}

// checks reports whether a field or view is checked on n itself.
func (n *node) checks(name string) bool { return has(n.schema(), name) && !n.passesOn(name) }

func (n *node) expectBlock() *lang.Block {
	for _, b := range n.blocks {
		if b.Type == "expect" {
			return b
		}
	}
	return nil
}

// expectation returns the innermost setting that expects something of a field.
func (n *node) expectation(field string) (layer, *lang.Setting) {
	for ; n != nil; n = n.parent {
		if b := n.expectBlock(); b != nil {
			if s := b.Setting(field); s != nil {
				return layer{b, n}, s
			}
		}
	}
	return layer{}, nil
}

// expectations yields the settings that are checked of a field: the innermost and,
// if the field is partial, those around it too.
func (n *node) expectations(field *lang.Field) iter.Seq2[layer, *lang.Setting] {
	return func(yield func(layer, *lang.Setting) bool) {
		l, s := n.expectation(field.Name)
		for s != nil && yield(l, s) && field.Partial {
			l, s = l.node.parent.expectation(field.Name)
		}
	}
}

func (p *Program) checkExpect(f frame, n *node, b *lang.Block) {
	p.checkBlock(f, layer{b, n})
	unchecked := func(name string, at lang.Place) {
		if !has(n.schema(), name) && !n.passesOn(name) {
			p.failIn(n, at, "nothing-checked", "%s belongs to a %s, and %s has none", name, n.schema().Child.Name, n)
		}
	}
	for _, s := range b.Settings {
		unchecked(s.Name, s.Place)
	}
	for _, view := range b.Blocks {
		unchecked(view.Type, view.Place)
	}
}

// Expects reports whether the plan expects something of a result field of a step,
// case, run or view.
func (b *Block) Expects(field string) bool {
	l := b.layers[0]
	if l.node.syntax != l.syntax {
		return l.syntax.Setting(field) != nil
	}
	_, s := l.node.expectation(field)
	return s != nil
}

// Expect returns a block whose settings are what the plan expects of b's result
// fields, with inheritance applied; or nil if there is no expect block.
func (b *Block) Expect() *Block { return b.Block("expect") }

// IsRead reports whether another block refers to a result field of the step, case or run.
func (b *Block) IsRead(field string) bool { return slices.Contains(b.layers[0].node.read, field) }

// Private reports whether a report must not show what the step, case or run saw:
// because as_shape judges it, or because it is live in a step that uses as_shape.
func (b *Block) Private() bool {
	n := b.layers[0].node
	private := n.live && n.step().holdsShape
	for ; n != nil && !private; n = n.parent {
		private = n.shaped
	}
	return private
}

// withheld stands for what a private block saw.
const withheld = "not shown beside as_shape"

// HasChecks reports whether any expectation or assert applies to the step, case or run.
func (b *Block) HasChecks() bool { return b.layers[0].node.hasChecks() }

func (n *node) hasChecks() bool {
	for outer := n; outer != nil; outer = outer.parent {
		for _, b := range outer.blocks {
			if b.Type == "assert" && n.asserts(outer, b) || b.Type == "expect" &&
				(slices.ContainsFunc(b.Settings, func(s *lang.Setting) bool { return n.checks(s.Name) }) ||
					slices.ContainsFunc(b.Blocks, func(view *lang.Block) bool { return n.checks(view.Type) })) {
				return true
			}
		}
	}
	return false
}

// Views returns the view blocks of a type that apply to b: those of its own expect
// block, then those around it.
func (b *Block) Views(typ string) []*Block {
	var views []*Block
	for _, l := range b.layers {
		if expect := l.node.expectBlock(); expect != nil {
			views = b.appendBlocks(views, layer{expect, l.node}, typ)
		}
	}
	return views
}

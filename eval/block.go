package eval

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval/expr"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// A Block is a kind's view of a step, a case, a run or a block of settings.
// A setting is evaluated each time it is asked for, with inheritance applied.
//
// A getter returns the zero value for a setting that is not set, is unknown or
// cannot be evaluated. The error of the last is kept: look at Err before acting on
// the values. A Func whose Block has an error reaches no verdict, whatever it returns.
type Block struct {
	layers []layer // the block itself, then those it inherits from
	merged bool    // every setting is inherited
	frame  frame
}

// A layer is a block with the node that it is written in.
type layer struct {
	syntax *lang.Block
	node   *node
}

func (n *node) block(f frame) *Block {
	b := &Block{layers: make([]layer, 0, 3), frame: f}
	for ; n != nil; n = n.parent {
		b.layers = append(b.layers, layer{n.syntax, n})
	}
	return b
}

// Ref returns the step that a setting refers to, or nil. Its settings are
// evaluated for b: they see the names provided to b, and their errors are b's.
func (b *Block) Ref(name string) *Block {
	if n, ok := b.Value(name).(*node); ok {
		return b.other(n)
	}
	return nil
}

// Refs is Ref for a list of references. It leaves out those that are unknown.
func (b *Block) Refs(name string) []*Block {
	var blocks []*Block
	for _, element := range value.AsList(b.Value(name)) {
		if n, ok := element.(*node); ok {
			blocks = append(blocks, b.other(n))
		}
	}
	return blocks
}

func (b *Block) other(n *node) *Block { return n.block(b.frame).entered() }

// entered gives the names that a block provides a meaning while a plan is checked.
func (b *Block) entered() *Block {
	if b.frame.checking {
		b.frame = b.frame.providing(b.Syntax().Schema)
	}
	return b
}

// Handle returns the Handle of the Result of a step got from Ref. Before the run it is nil.
func (b *Block) Handle() any { return b.layers[0].node.result.Handle }

// Provide binds a name that the schema provides: for b's settings from now on, for
// blocks got from it, for its expectations and for its children.
func (b *Block) Provide(name string, v value.Value) { b.frame = b.frame.with(name, v) }

// With returns a copy of b in which a provided name is bound.
func (b *Block) With(name string, v value.Value) *Block {
	both := &struct { // in one allocation, since a mock does this for every call
		Block
		binding
	}{*b, binding{name, v, b.frame.names}}
	both.frame.names = &both.binding
	return &both.Block
}

// For returns a copy of b that is evaluated for another block, as with Ref.
func (b *Block) For(reader *Block) *Block { return &Block{b.layers, b.merged, reader.frame} }

// Within returns a copy of b that is evaluated under another context, for use
// after the Func that was given b has returned.
func (b *Block) Within(ctx context.Context) *Block {
	c := *b
	c.frame.ctx = ctx
	return &c
}

// Blocks returns the blocks of a type that are written directly in b, in order.
func (b *Block) Blocks(typ string) []*Block { return b.appendBlocks(nil, b.layers[0], typ) }

// AllBlocks returns Blocks, then those of each block around b.
func (b *Block) AllBlocks(typ string) []*Block {
	var blocks []*Block
	for _, l := range b.layers {
		blocks = b.appendBlocks(blocks, l, typ)
	}
	return blocks
}

func (b *Block) appendBlocks(blocks []*Block, l layer, typ string) []*Block {
	for _, inner := range l.settingBlocks() {
		if inner.Type == typ {
			blocks = append(blocks, (&Block{layers: []layer{{inner, l.node}}, frame: b.frame}).entered())
		}
	}
	return blocks
}

// settingBlocks returns a block's inner blocks, less the children: there may be thousands of those.
func (l layer) settingBlocks() []*lang.Block {
	if l.node != nil && l.node.syntax == l.syntax {
		return l.node.blocks
	}
	return l.syntax.Blocks
}

// Block returns the block of a type that is written once, with those of the blocks
// around b as its defaults, setting by setting; or nil if there is none anywhere.
func (b *Block) Block(typ string) *Block {
	all := b.AllBlocks(typ)
	if len(all) == 0 {
		return nil
	}
	for _, outer := range all[1:] {
		all[0].layers = append(all[0].layers, outer.layers[0])
	}
	all[0].merged = true
	return all[0]
}

// Children returns the cases of a step or the runs of a case, for a kind's Check.
func (b *Block) Children() []*Block {
	return seq.Map(b.layers[0].node.children, b.other)
}

// ChildrenWith is Children for those that have a setting or a block of some name. It spares
// a Check the cost of the thousands of cases that have none.
func (b *Block) ChildrenWith(name string) (children []*Block) {
	for _, child := range b.layers[0].node.children {
		if child.syntax.Setting(name) != nil || slices.ContainsFunc(child.blocks, func(inner *lang.Block) bool { return inner.Type == name }) {
			children = append(children, b.other(child))
		}
	}
	return children
}

// HasChildren reports whether a step has cases, or a case has runs.
func (b *Block) HasChildren() bool { return b.layers[0].node.inner != nil }

// AwaitsBuild reports whether a step that may write project files runs before this one.
func (b *Block) AwaitsBuild() bool { return b.layers[0].node.builder() != nil }

// Users returns how many steps refer to a step, themselves or from inside.
func (b *Block) Users() int { return b.layers[0].node.referrers }

// HasOtherKinds reports whether a step's plan has a step of another kind.
func (b *Block) HasOtherKinds() bool {
	return slices.ContainsFunc(b.frame.program.Plan.Steps, func(step *lang.Block) bool { return step.Type != b.Type() })
}

// WillRun reports, in a run, whether a child is selected and not known to be skipped.
func (b *Block) WillRun() bool { return b.layers[0].node.active }

// Syntax returns the block as written. The nodes of one for_each share it.
func (b *Block) Syntax() *lang.Block { return b.layers[0].syntax }

// Type returns the block's type, such as "case".
func (b *Block) Type() string { return b.Syntax().Type }

// Label returns the block's label, or "".
func (b *Block) Label() string { return b.Syntax().Label() }

// Address returns the address of the step, case or run that b is or is written in.
func (b *Block) Address() string { return b.layers[0].node.address }

// Plan returns the source of the plan that is being run.
func (b *Block) Plan() *lang.Source { return b.frame.program.Plan.Source }

// Engine returns the engine, for its files, masker, log and options.
func (b *Block) Engine() *Engine { return b.frame.program.engine }

// Dir returns the folder of the file that holds the block.
func (b *Block) Dir() string { return b.Syntax().Dir(b.Engine().Files.Dir) }

// Timeout returns the time that the step, case or run is allowed.
func (b *Block) Timeout() time.Duration {
	if d := b.Duration("timeout"); d > 0 {
		return d
	}
	for _, l := range b.layers {
		if l.syntax.Schema.Timeout > 0 {
			return l.syntax.Schema.Timeout
		}
	}
	return 30 * time.Second
}

// Range returns the place of a setting's value, or of the part of it at path. For
// "" or a setting that is not written, it is the block's header.
func (b *Block) Range(name string, path ...value.Step) hcl.Range {
	if name != "" && b.Has(name) {
		return expr.Locate(b.Setting(name).Expr, path).Range()
	}
	return b.Syntax().Range()
}

// Errorf returns a diagnostic at Range(name), for Check to return. In a run,
// hcl.Diagnostics serve as an error.
func (b *Block) Errorf(name string, rule lang.Rule, format string, args ...any) hcl.Diagnostics {
	return hcl.Diagnostics{lang.Errorf(b.Range(name), rule, format, args...)}
}

// Unreadable is Errorf for a file that a setting names and that cannot be read. If
// the file is missing and the step depends on one that builds files, lint defers it.
func (b *Block) Unreadable(name string, err error) hcl.Diagnostics {
	if errors.Is(err, fs.ErrNotExist) {
		return b.Errorf(name, expr.RuleMissingFile, "%v", err)
	}
	return b.Errorf(name, "file", "%v", err)
}

// Failure returns a failed check at Range(name).
func (b *Block) Failure(name, format string, args ...any) report.Failure {
	return report.Failure{Message: fmt.Sprintf(format, args...), Marks: []report.Mark{{Range: b.Range(name)}}}
}

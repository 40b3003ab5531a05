package eval

import (
	"context"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval/expr"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// An Entry describes one step, case or run of a program.
type Entry struct {
	Address     string
	Kind        string
	Parent      string // the address of the block around it, or ""
	Range       hcl.Range
	Leaf        bool
	Groups      []string
	Skip        string // why it would be skipped, if that is known
	Description string
	Needs       []string // the addresses that it refers to
}

func (n *node) entry() Entry {
	b := n.block(n.program.inspectFrame(n))
	e := Entry{
		Address: n.address, Kind: n.step().syntax.Type, Range: n.syntax.Range(), Leaf: n.leaf(),
		Groups: n.allGroups(), Skip: n.skipReason(), Description: b.String("description"),
	}
	if n.parent != nil {
		e.Parent = n.parent.address
	}
	for _, edge := range n.needs {
		e.Needs = append(e.Needs, edge.on.address)
	}
	return e
}

// Entries describes what Select has selected of the program, in source order.
func (p *Program) Entries() []Entry {
	var entries []Entry
	for _, n := range p.nodes {
		if n.listed {
			entries = append(entries, n.entry())
		}
	}
	return entries
}

// AllEntries describes the whole program, before or after Select.
func (p *Program) AllEntries() []Entry {
	return seq.Map(p.nodes, (*node).entry)
}

// Inspect returns the step, case or run at an address, or nil. Its settings read
// as they do in a kind's Check.
func (p *Program) Inspect(address string) *Block {
	for _, n := range p.nodes {
		if n.address == address {
			return n.block(p.inspectFrame(n))
		}
	}
	return nil
}

// Eval returns the value of an expression that may read the plan's variables and locals.
func (p *Program) Eval(ctx context.Context, e lang.Expr) (value.Value, error) {
	f := p.checkFrame(&node{})
	f.ctx = ctx
	diags := expr.Prepare(e, lang.Data, false)
	v, more := f.eval(nil, e)
	if diags = slices.Concat(diags, more, f.reader.unset); diags.HasErrors() {
		return nil, diags
	}
	if len(f.reader.needs) > 0 {
		return nil, hcl.Diagnostics{lang.Errorf(e.Range(), "type", "this needs %s, which has a result only in a run", f.reader.needs[0].on)}
	}
	if err := limit.Data.Check("the value", value.Size(v, int(limit.Data.Max))); err != nil {
		return nil, err
	}
	if _, err := expr.Convert(v, lang.Data, ""); err != nil {
		return nil, hcl.Diagnostics{lang.Errorf(expr.Locate(e, err.Path).Range(), "type", "the value%s %s", err.Path, err.Cause)}
	}
	return v, nil
}

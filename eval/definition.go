package eval

import (
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// definitions is the value of `var` or of `local`.
type definitions struct {
	root, what string
	byName     map[string]*definition
	all        []*definition

	sorting sync.Once
	sorted  []string
}

// names returns the names in order, for a spelling hint. All must have been added.
func (ds *definitions) names() []string {
	ds.sorting.Do(func() { ds.sorted = slices.Sorted(maps.Keys(ds.byName)) })
	return ds.sorted
}

func (*definitions) Kind() value.Kind { return value.OpaqueKind }

func (ds *definitions) add(name string, d *definition) {
	d.name = ds.root + "." + name
	ds.byName[name], ds.all = d, append(ds.all, d)
}

// A definition is a variable or a local. Each is worked out when it is first read.
type definition struct {
	name     string
	variable *lang.Block
	local    *lang.Setting

	stage      stage
	checked    value.Value
	public     value.Value // of a variable that is not sensitive: checked, with its paths as they were given
	needs      []need
	junction   *junction
	ordersOnly bool // it stands for a depends_on, which takes nothing from its steps
	unset      hcl.Diagnostics

	// A local is evaluated again in the run, when results and built files are there.
	once  sync.Once
	value value.Value
	diags hcl.Diagnostics
}

func (d *definition) get(f frame) (value.Value, error) {
	p := f.program
	if !f.checking && d.local != nil {
		d.once.Do(func() { d.value, d.diags = frame{ctx: f.ctx, program: p}.eval(nil, d.local.Expr) })
		if d.diags != nil {
			return nil, d.diags
		}
		return d.value, nil
	}
	if d.stage != done {
		if err := p.enter(d.name, &d.stage); err != nil {
			return nil, err
		}
		reader := &node{}
		if d.local != nil {
			d.checked = p.checkLocal(d, p.checkFrame(reader))
		} else {
			d.checked = p.resolveVariable(d, p.checkFrame(reader))
		}
		d.needs, d.unset = distinct(reader.needs), reader.unset
		p.leave(&d.stage)
	}
	f.need(d.edgesFor(f.reader)...)
	f.lacks(d.unset...)
	return d.checked, nil
}

func (p *Program) checkLocal(d *definition, f frame) value.Value {
	v, diags := f.eval(nil, d.local.Expr)
	p.report(f.reader, diags)
	if call, ok := d.local.Expr.(*lang.Call); ok && call.Name == "data" { // it is bounded by its file's size
		return v
	}
	if err := limit.Data.Check(d.name, value.Size(v, int(limit.Data.Max))); err != nil {
		p.fail(d.local, "limit", "%v", err)
		return value.Any
	}
	return v
}

package eval

import (
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/expr"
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

func (p *Program) resolveVariable(d *definition, f frame) value.Value {
	b := &Block{layers: []layer{{syntax: d.variable}}, frame: f}
	p.checkSetting(f, b.layers[0], d.variable.Setting("sensitive"))
	p.checkSetting(f, b.layers[0], d.variable.Setting("description"))
	t, fallback := p.variableType(d.variable), d.variable.Setting("default")

	var v value.Value
	var from lang.Expr
	evaluate := func(e lang.Expr) hcl.Diagnostics {
		f.reader.unset = nil // a value that is given replaces the default
		if lang.Is(t, lang.Data) {
			expr.KeepCodes(e)
		}
		diags := expr.Prepare(e, t, false)
		var more hcl.Diagnostics
		v, more = f.eval(nil, e)
		from = e
		return append(diags, more...)
	}
	// A mistake in a secret cannot be quoted: the masker knows the secret only whole.
	reportGiven := func(diags hcl.Diagnostics) {
		if diags.HasErrors() && b.Bool("sensitive") {
			p.fail(d.variable, "variable", "the value given for %s is not valid HCL; it is sensitive, so the mistake is not shown", d.name)
		} else {
			p.report(nil, diags)
		}
	}
	if fallback != nil {
		p.report(nil, evaluate(fallback.Expr))
		if len(f.reader.needs) > 0 {
			p.fail(from, "variable", "a variable's default cannot refer to a step; use a local")
		}
		if b.Bool("sensitive") {
			p.keepSecret(d.name, v)
		}
	}
	switch input, given := p.input(d.variable.Label()); {
	case given && input.Expr != nil:
		reportGiven(evaluate(input.Expr))
	case given:
		if b.Bool("sensitive") {
			p.keepSecret(d.name, value.String(input.Text))
		}
		e, diags := p.inputExpr(d, input.Text, t, v)
		reportGiven(append(diags, evaluate(e)...))
	case fallback == nil && p.engine.Getenv != nil:
		missing := lang.Errorf(d.variable.Range(), "variable", "%s has no value; give one with --var %s=VALUE", d.name, d.variable.Label())
		missing.Detail = b.String("description")
		f.lacks(missing)
		fallthrough
	case fallback == nil:
		return expr.Unknown(t)
	}
	if b.Bool("sensitive") {
		p.keepSecret(d.name, v)
	} else {
		d.public = v
	}
	if v.Kind() == value.NullKind {
		return v
	}
	converted, err := expr.Convert(v, t, from.Where().Dir(p.engine.Files.Dir))
	if err != nil {
		p.fail(expr.Locate(from, err.Path), "type", "%s%s %s", d.name, err.Path, err.Cause)
		return expr.Unknown(t)
	}
	if d.public != nil && !holdsPaths(t) {
		d.public = converted
	}
	return converted
}

// Variables returns the values of the variables that have one and are not sensitive, by
// address. Paths are as they were given, so that they are alike in every checkout.
func (p *Program) Variables() map[string]value.Value {
	values := map[string]value.Value{}
	for _, d := range p.roots["var"].(*definitions).all {
		if d.public != nil && d.unset == nil {
			values[d.name] = d.public
		}
	}
	return values
}

func (p *Program) variableType(variable *lang.Block) cty.Type {
	setting := variable.Setting("type")
	if setting == nil {
		return lang.Data
	}
	t, ok := lang.ParseType(setting.Expr)
	if !ok {
		p.fail(setting.Expr, "type", "a variable's type is string, number, bool, path, duration, any, list(T) or map(T)")
		return lang.Data
	}
	return t
}

func (p *Program) input(name string) (Input, bool) {
	input, given := p.engine.Inputs[name]
	if !given && p.engine.Getenv != nil {
		input.Text, given = p.engine.Getenv("CLIPLAN_VAR_" + name)
	}
	return input, given
}

// inputExpr reads the caller's text for a variable. It is just text unless the
// variable's type, or for want of one its default, is something else.
func (p *Program) inputExpr(d *definition, text string, t cty.Type, fallback value.Value) (lang.Expr, hcl.Diagnostics) {
	source := &lang.Source{Name: "<" + d.name + ">", Text: text}
	p.engine.Files.Add(source)
	at := source.At(value.Span{End: len(text)})
	structured := t.IsListType() || t.IsMapType()
	if lang.Is(t, lang.Data) && fallback != nil {
		kind := fallback.Kind()
		structured = kind == value.NumberKind || kind == value.BoolKind || kind == value.ListKind || kind == value.ObjectKind
	}
	if !structured {
		return at.Quote(text), nil
	}
	if v, err := value.ParseJSON(text); err == nil {
		return at.Literal(v), nil
	}
	e, diags := lang.ParseExpr(source)
	if e == nil {
		return at.Literal(value.Any), hcl.Diagnostics{lang.Errorf(at.Range(), "syntax", `%s is not text, so write its value as in a plan: 3, ["a", "b"] or { a = 1 }`, d.name)}
	}
	return e, diags
}

func (p *Program) keepSecret(label string, v value.Value) {
	value.EachText(v, func(text string) { p.engine.addSecret(Secret{label, text}) })
}

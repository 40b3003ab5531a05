package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/expr"
	"cliplan/lang"
	"cliplan/lang/value"
)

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

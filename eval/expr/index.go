package expr

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"cliplan/lang"
	"cliplan/lang/value"
)

// navigate evaluates e but leaves a reference closed, so that reading one part
// of a step does not count as using all of it.
func (w *Walk) navigate(e lang.Expr) value.Value {
	switch e := e.(type) {
	case *lang.Name:
		return w.name(e)
	case *lang.Index:
		return w.index(e, w.navigate(e.Of), w.eval(e.Key))
	}
	return w.eval(e)
}

func (w *Walk) use(e lang.Expr, v value.Value) value.Value {
	if v.Kind() != value.OpaqueKind {
		return v
	}
	v, err := w.Scope.Use(v)
	if err != nil {
		return w.blame(e, err)
	}
	return v
}

func (w *Walk) name(e *lang.Name) value.Value {
	for _, b := range slices.Backward(w.loop) {
		if b.name == e.Name {
			return b.value
		}
	}
	if v := w.Scope.Lookup(e.Name); v != nil {
		return v
	}
	names := w.Scope.Names()
	for _, b := range w.loop {
		names = append(names, b.name)
	}
	return w.report(e, RuleName, "nothing is named %q here%s", e.Name, w.nameHint(e.Name, names))
}

func (w *Walk) nameHint(name string, names []string) string {
	switch {
	case name == strings.ToUpper(name):
		return `; write $${` + name + `} to leave it for the program to expand, or env("` + name + `") for the caller's value`
	case name == "each":
		return "; it exists only in a block with for_each"
	case name == "self":
		return "; it exists only in an assert block"
	case w.Functions[name] != nil:
		return "; to call the function, write " + name + "(...)"
	}
	if closest := lang.Closest(name, names); closest != "" {
		return lang.Suggest(name, []string{closest})
	}
	return "; text needs quotes"
}

func (w *Walk) index(e *lang.Index, of, key value.Value) value.Value {
	if w.stopped() {
		return value.Any
	}
	text, known := w.text(e.Key, key, "a key")
	if !known {
		w.use(e.Of, of)
		return value.Any
	}
	switch of := of.(type) {
	case *value.Object:
		if v := of.Get(text); v != nil {
			return v
		} else if w.muted != loud { // a hint that nobody reads would cost a look at every key
			return w.fail(e.Key, "")
		}
		return w.fail(e.Key, "%s has no key %q%s", spell(e.Of), value.Clip(text, 60), lang.Suggest(text, of.Keys()))
	case value.List:
		n, _ := key.(value.Number)
		if i, whole := n.Int(); key.Kind() != value.NumberKind || !whole {
			return w.fail(e.Key, "%s is a list, so it takes a whole number as its index, not %s", spell(e.Of), value.Describe(key))
		} else if i >= 0 && i < int64(len(of)) {
			return of[i]
		}
		return w.fail(e.Key, "%s has no element %s; its length is %d", spell(e.Of), text, len(of))
	case value.Unknown:
		return w.indexUnknown(e, of.Type, text)
	}
	if of.Kind() != value.OpaqueKind {
		return w.fail(e.Key, "%s is %s, which has no %q", spell(e.Of), value.Describe(of), value.Clip(text, 60))
	}
	v, err := w.Scope.Member(of, text)
	if err != nil {
		return w.blame(e.Key, err)
	}
	return v
}

func (w *Walk) indexUnknown(e *lang.Index, t cty.Type, key string) value.Value {
	switch {
	case t.IsObjectType() && t.HasAttribute(key):
		return Unknown(t.AttributeType(key))
	case t.IsObjectType():
		return w.report(e.Key, RuleName, "%s has no %q%s", spell(e.Of), key, lang.Suggest(key, slices.Sorted(maps.Keys(t.AttributeTypes()))))
	case t.IsListType() || t.IsMapType():
		return Unknown(t.ElementType())
	case t.IsPrimitiveType() || lang.Is(t, lang.Duration):
		return w.report(e.Key, RuleName, "%s is a %s, which has no %q", spell(e.Of), lang.TypeString(t), key)
	}
	return value.Any
}

// Unknown returns the unknown that stands for a value of a declared type.
func Unknown(t cty.Type) value.Value {
	switch {
	case lang.Is(t, lang.Path):
		t = cty.String
	case lang.Is(t, lang.Count) || lang.Is(t, lang.Integer):
		t = cty.Number
	case lang.Is(t, lang.Command):
		t = cty.List(cty.String)
	case t.IsCapsuleType() && !lang.Is(t, lang.Duration):
		return value.Any
	}
	return value.Unknown{Type: t}
}

// spell shows an expression in a message.
func spell(e lang.Expr) string {
	if text := lang.PrintExpr(e); text != "" {
		return value.Clip(text, 60)
	}
	return "the element"
}

package expr

import (
	"cmp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// spend counts turns of a loop, and reports whether to go on.
func (w *Walk) spend(e lang.Expr, turns int) bool {
	w.turns += turns
	if err := cmp.Or(limit.Turns.Check("this loop", w.turns), w.Context.Err()); err != nil {
		w.blame(e, err)
	}
	return !w.stopped()
}

// elementOf returns the unknown for an element of an unknown collection.
func elementOf(v value.Value) value.Value {
	if u, ok := v.(value.Unknown); ok && (u.Type.IsListType() || u.Type.IsMapType()) {
		return Unknown(u.Type.ElementType())
	}
	return value.Any
}

func (w *Walk) repeat(e *lang.For) value.Value {
	over := w.eval(e.Over)
	at := len(w.loop)
	w.loop = append(w.loop, binding{e.KeyName, value.Any}, binding{e.ValueName, elementOf(over)})
	defer func() { w.loop = w.loop[:at] }()

	out := gathering{For: e, list: value.List{}, known: true}
	if e.Key != nil {
		out.object = value.NewObject(0)
	}
	turn := func(key, element value.Value) bool {
		w.loop[at].value, w.loop[at+1].value = key, element
		w.turn(&out)
		if err := limit.Data.Check("the value that this loop makes", out.size); err != nil {
			w.blame(e, err)
		}
		return w.spend(e, 1)
	}
	switch over := over.(type) {
	case value.List:
		for i := 0; i < len(over) && turn(value.Int(i), over[i]); i++ {
		}
	case *value.Object:
		for key, element := range over.All() {
			if !turn(value.String(key), element) {
				break
			}
		}
	default:
		if u, ok := over.(value.Unknown); !ok || u.Type.IsPrimitiveType() {
			w.fail(e.Over, "for needs a list or an object, got %s", value.Describe(over))
		}
		out.known = false
	}
	if !out.visited {
		w.loop[at].value, w.loop[at+1].value = value.Any, elementOf(over)
		w.visit(e.If, e.Key, e.Value)
	}
	return out.value()
}

// A gathering is the result of a loop so far.
type gathering struct {
	*lang.For
	list    value.List
	object  *value.Object
	text    strings.Builder
	size    int // of the values, as JSON
	known   bool
	visited bool // the body has been evaluated
}

func (g *gathering) value() value.Value {
	switch {
	case !g.known && g.Join:
		return value.Unknown{Type: cty.String}
	case !g.known:
		return value.Any
	case g.Join:
		return value.String(g.text.String())
	case g.object != nil:
		return g.object
	}
	return g.list
}

// turn runs a loop's body once.
func (w *Walk) turn(g *gathering) {
	if g.If != nil {
		holds, known := w.truth(g.If)
		if g.known = g.known && known; !known {
			w.visit(g.Key, g.Value)
		}
		if !holds {
			return
		}
	}
	g.visited = true
	v := w.eval(g.Value)
	g.size += value.Size(v, int(limit.Data.Max))
	switch {
	case g.Join:
		text, ok := w.text(g.Value, v, "a part of a template")
		g.known = g.known && ok
		g.text.WriteString(text)
	case g.object == nil:
		g.list = append(g.list, v)
	default:
		key, ok := w.text(g.Key, w.eval(g.Key), "a key")
		g.size += len(key)
		switch earlier := g.object.Get(key); {
		case !ok:
			g.known = false
		case g.Group:
			list, _ := earlier.(value.List)
			g.object.Set(key, append(list, v))
		case earlier != nil:
			g.known = false
			w.fail(g.Key, "two elements give the key %q; write ... after the value to gather them in a list", value.Clip(key, 60))
		default:
			g.object.Set(key, v)
		}
	}
}

// splat follows HCL: null has no elements, and any other value that is no list is one.
func (w *Walk) splat(e *lang.Splat) value.Value {
	of := w.eval(e.Of)
	at := len(w.loop)
	w.loop = append(w.loop, binding{lang.SplatName, elementOf(of)})
	defer func() { w.loop = w.loop[:at] }()

	elements, isList := of.(value.List)
	switch {
	case value.IsUnknown(of):
		w.visit(e.Each)
		return value.Any
	case !isList && of.Kind() != value.NullKind:
		elements = value.List{of}
	}
	list := make(value.List, len(elements))
	for i, element := range elements {
		w.loop[at].value = element
		if list[i] = w.eval(e.Each); !w.spend(e, 1) {
			return value.Any
		}
	}
	return list
}

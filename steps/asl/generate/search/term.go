package search

import (
	"slices"

	"cliplan/lang/value"
)

// A term is a value of one run together with the way back to its sources. One
// without functions is a constant.
type term struct {
	value value.Value // nil where it was undefined or could not be computed
	name  hint
	// part returns the term for a member or an element.
	part func(value.Step) term
	// invert returns alternative edits, each a step towards the term having a value
	// (nil for none). The next run shows whether it was enough.
	invert func(want value.Value) []edit
	// mend returns edits that give the operands within one expression the kinds they need.
	mend func() []edit
}

func constant(v value.Value) term { return term{value: v} }

func (t term) become(want value.Value) []edit {
	if t.invert == nil || value.Equal(t.value, want) {
		return nil
	}
	return t.invert(want)
}

// becomeOne returns the edits towards any of some values.
func (t term) becomeOne(values ...value.Value) []edit {
	var edits []edit
	for _, v := range values {
		edits = append(edits, t.become(v)...)
	}
	return edits
}

func (t term) mended() []edit {
	if t.mend == nil {
		return nil
	}
	return t.mend()
}

// need returns edits towards t being of a kind, and none if it is already.
func (t term) need(k kind) []edit {
	if k == optional {
		return nil
	}
	if edits := t.mended(); len(edits) > 0 || k.fits(t.value) {
		return edits
	}
	if items, ok := t.value.(value.List); ok && k.element() != 0 {
		return t.at(value.Index(slices.IndexFunc(items, func(v value.Value) bool { return !k.element().fits(v) }))).need(k.element())
	}
	return t.become(k.sample(t.name))
}

func (t term) at(step value.Step) term {
	if t.part != nil {
		inner := t.part(step)
		if inner.name.name == "" {
			inner.name = t.name.at(step)
		}
		return inner
	}
	inner := term{value: get(t.value, step), name: t.name.at(step), mend: t.mend}
	if t.invert != nil {
		inner.invert = func(want value.Value) []edit { return t.become(put(t.value, value.Path{step}, want, t.name)) }
	}
	return inner
}

func (t term) key(name string) term { return t.at(value.Key(name)) }

// elements returns the value as a list. As in JSONata, a single value is a list of one.
func elements(v value.Value) value.List {
	if items, ok := v.(value.List); ok || v == nil {
		return items
	}
	return value.List{v}
}

// element returns the term for one of elements(t.value).
func (t term) element(i int) term {
	if _, ok := t.value.(value.List); !ok && t.value != nil && i == 0 {
		return t
	}
	return t.at(value.Index(i))
}

// resized returns edits towards t being a list of n elements.
func (t term) resized(n int) []edit {
	if n < 0 || n > longestList {
		return nil
	}
	items, _ := t.value.(value.List)
	return t.become(resize(items, n, t.name))
}

// byParts gives a term that has parts the inverse that changes the first part to differ.
func byParts(t term) term {
	t.invert = func(want value.Value) []edit {
		var steps []value.Step
		switch want := want.(type) {
		case *value.Object:
			had, _ := t.value.(*value.Object)
			for _, key := range slices.Concat(want.Keys(), had.Keys()) {
				steps = append(steps, value.Key(key))
			}
		case value.List:
			for i := range want {
				steps = append(steps, value.Index(i))
			}
		}
		for _, step := range steps {
			if edits := t.at(step).become(get(want, step)); len(edits) > 0 {
				return edits
			}
		}
		return nil
	}
	return t
}

func mendAll(terms []term) func() []edit {
	return func() []edit {
		var edits []edit
		for _, t := range terms {
			edits = append(edits, t.need(anything)...)
		}
		return edits
	}
}

func objectOf(keys []string, members []term) term {
	v := value.NewObject(len(keys))
	for i, key := range keys {
		if members[i].value != nil {
			v.Set(key, members[i].value)
		}
	}
	return byParts(term{value: v, mend: mendAll(members), part: func(step value.Step) term {
		if i := slices.Index(keys, step.Key); i >= 0 && step.Index < 0 {
			return members[i]
		}
		return term{}
	}})
}

func listOf(items []term) term {
	v := value.List{}
	for _, item := range items {
		if item.value != nil {
			v = append(v, item.value)
		}
	}
	return byParts(term{value: v, mend: mendAll(items), part: func(step value.Step) term {
		if step.Index >= 0 && step.Index < len(items) {
			return items[step.Index]
		}
		return term{}
	}})
}

// overlay is base with inner put at a path, as ResultPath does.
func overlay(base term, path value.Path, inner term) term {
	if len(path) == 0 {
		return inner
	}
	return byParts(term{value: put(base.value, path, inner.value, hint{}), part: func(step value.Step) term {
		if step == path[0] {
			return overlay(base.at(step), path[1:], inner)
		}
		return base.at(step)
	}})
}

// merged is the object v that holds the members of several; later ones win.
func merged(v value.Value, layers []term) term {
	return byParts(term{value: v, part: func(step value.Step) term {
		var t term
		able := layers // to give the member a value
		for i, layer := range layers {
			if get(layer.value, step) != nil {
				t, able = layer.at(step), layers[i:]
			}
		}
		t.invert = func(want value.Value) (edits []edit) {
			for _, layer := range able {
				edits = append(edits, layer.at(step).become(want)...)
			}
			return edits
		}
		return t
	}})
}

// mapped is the list v that has one element for each of the n first of base.
func mapped(v value.Value, base term, n int, each func(i int) term) term {
	t := term{value: v, name: base.name}
	t.part = func(step value.Step) term {
		switch {
		case step.Index < 0:
			return term{}
		case step.Index < n:
			return each(step.Index)
		}
		return term{invert: func(value.Value) []edit { return base.resized(step.Index + 1) }}
	}
	t.invert = func(want value.Value) []edit {
		wanted := elements(want)
		if _, isList := want.(value.List); (isList || want == nil || n == 0) && (len(wanted) != n || base.value == nil) {
			return base.resized(len(wanted))
		}
		return byParts(t).invert(wanted)
	}
	return t
}

// projected is the list v of what f makes of each element of base.
func projected(v value.Value, base term, f func(item term, i int) term) term {
	n := len(elements(base.value))
	each := func(i int) term { return f(base.element(i), i) }
	t := mapped(v, base, n, each)
	t.mend = func() []edit {
		if n == 0 {
			return base.need(list)
		}
		edits := base.mended()
		for i := 0; i < n && len(edits) == 0; i++ {
			edits = each(i).need(anything)
		}
		return edits
	}
	if part := t.part; len(elements(v)) < n {
		// Elements that give nothing shift the others, so they are filled in first.
		t.part = func(step value.Step) term {
			if get(v, step) == nil && step.Index > 0 {
				return term{invert: func(value.Value) []edit { return t.mend() }}
			}
			return part(step)
		}
	}
	return t
}

// filtered is the list of the elements of base that pass a test.
func filtered(base term, test func(item term, i int) term) term {
	var in, inTests, out []term // the elements that pass with their tests, and the tests of the others
	passed := value.List{}
	for i, v := range elements(base.value) {
		item := base.element(i)
		if verdict := test(item, i); verdict.value == value.Bool(true) {
			in, inTests, passed = append(in, item), append(inTests, verdict), append(passed, v)
		} else {
			out = append(out, verdict)
		}
	}
	admit := func(value.Value) []edit {
		var edits []edit
		for _, verdict := range out[:min(len(out), 8)] {
			edits = append(edits, verdict.become(value.Bool(true))...)
		}
		if len(out) < sampleItems {
			edits = append(edits, base.resized(max(len(in)+len(out)+1, sampleItems))...)
		}
		return edits
	}
	t := term{value: passed, name: base.name}
	t.part = func(step value.Step) term {
		if step.Index >= 0 && step.Index < len(in) {
			return in[step.Index]
		}
		return term{invert: admit}
	}
	t.invert = func(want value.Value) []edit {
		switch wanted := elements(want); {
		case len(wanted) > len(in) || base.value == nil:
			return admit(want)
		case len(wanted) < len(in):
			return append(inTests[len(in)-1].become(value.Bool(false)), base.resized(len(in)+len(out)-1)...)
		default:
			return byParts(t).invert(wanted)
		}
	}
	t.mend = func() []edit {
		if base.value == nil {
			return base.need(list)
		}
		edits := base.mended()
		for i := 0; i < len(out) && len(edits) == 0; i++ {
			edits = out[i].mended()
		}
		return edits
	}
	return t
}

func farFetched(edits []edit) []edit {
	for i := range edits {
		edits[i].farFetched = true
	}
	return edits
}

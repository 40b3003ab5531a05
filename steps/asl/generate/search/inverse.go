package search

import (
	"encoding/base64"
	"math"
	"slices"
	"time"

	"cliplan/eval/jsonata"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// passOn inverts a function that leaves many values as they are.
func passOn(args []term, want value.Value) []edit { return args[0].become(want) }

// convert inverts a function of one argument by its inverse, which gives nil where there is none.
func convert(inverse func(value.Value) value.Value) func([]term, value.Value) []edit {
	return func(args []term, want value.Value) []edit {
		if v := inverse(want); v != nil {
			return args[0].become(v)
		}
		return nil
	}
}

func encodeJSON(v value.Value) value.Value { return value.String(value.JSON(v)) }

func decodeJSON(v value.Value) value.Value {
	decoded, _ := value.ParseJSON(value.Plain(v))
	return decoded
}

func encodeBase64(v value.Value) value.Value {
	return value.String(base64.StdEncoding.EncodeToString([]byte(value.Plain(v))))
}

func decodeBase64(v value.Value) value.Value {
	decoded, err := base64.StdEncoding.DecodeString(value.Plain(v))
	if err != nil {
		return nil
	}
	return value.String(decoded)
}

func fromMillis(v value.Value) value.Value {
	ms, _ := float(v)
	return timeValue(time.UnixMilli(int64(ms)))
}

func toMillis(v value.Value) value.Value {
	if at, ok := machine.Timestamp(v); ok {
		return value.Int(at.UnixMilli())
	}
	return nil
}

// invertJSON puts a text that is no JSON inside the value, since only a part of it can be meant.
func invertJSON(args []term, want value.Value) []edit {
	if decoded := decodeJSON(want); decoded != nil {
		return args[0].become(decoded)
	}
	switch v := args[0].value.(type) {
	case *value.Object:
		return args[0].becomeOne(v.With("value", want), value.ObjectOf())
	case value.List:
		return args[0].becomeOne(append(slices.Clip(v), want), value.List{})
	}
	return args[0].become(want)
}

func invertString(args []term, want value.Value) []edit {
	if text.fits(args[0].value) {
		return args[0].become(want)
	}
	return invertJSON(args, want)
}

func invertNumber(args []term, want value.Value) []edit {
	if number.fits(args[0].value) {
		return args[0].become(want)
	}
	return args[0].become(value.String(value.Plain(want)))
}

func invertCount(args []term, want value.Value) []edit {
	if n, ok := float(want); ok && n == math.Trunc(n) {
		return args[0].resized(int(n))
	}
	return nil
}

func invertRange(args []term, want value.Value) []edit {
	from, ok := float(args[0].value)
	if !ok || len(args) < 2 {
		return nil
	}
	step, ok := float(argument(args, 2))
	if !ok {
		step = 1
	}
	return args[1].become(value.Float(from + step*float64(len(elements(want))-1)))
}

func invertAppend(args []term, want value.Value) []edit {
	first, wanted := elements(args[0].value), elements(want)
	if len(args) < 2 || len(wanted) < len(first) || !value.Equal(first, wanted[:len(first)]) {
		return args[0].become(wanted[:min(len(first), len(wanted))])
	}
	return append(args[1].become(wanted[len(first):]), args[0].resized(len(wanted)-len(elements(args[1].value)))...)
}

func invertAggregate(args []term, want value.Value) []edit {
	target, ok := float(want)
	items := elements(args[0].value)
	if !ok || len(items) == 0 || !numbers.fits(items) {
		return nil
	}
	var others float64
	for _, item := range items[1:] {
		others += item.(value.Number).Float()
	}
	first := args[0].element(0)
	return slices.Concat(first.becomeOne(value.Float(target-others), want, value.Float(target*float64(len(items))-others)), args[0].resized(1))
}

func plus(a, b float64) float64  { return a + b }
func minus(a, b float64) float64 { return a - b }
func times(a, b float64) float64 { return a * b }
func over(a, b float64) float64  { return a / b }

// arithmetic inverts an operator by the functions that give each side from the result and the other side.
func arithmetic(left, right func(want, other float64) float64) func([]term, value.Value) []edit {
	return func(args []term, want value.Value) (edits []edit) {
		target, isNumber := float(want)
		for i, solve := range []func(float64, float64) float64{left, right} {
			other, ok := float(argument(args, 1-i))
			if x := solve(target, other); ok && isNumber && i < len(args) && !math.IsNaN(x) && !math.IsInf(x, 0) {
				if whole := args[i].value == nil || positive.fits(args[i].value); whole && x != math.Trunc(x) && target == math.Trunc(target) {
					edits = append(edits, args[i].becomeOne(value.Float(math.Ceil(x)), value.Float(math.Floor(x)))...)
				}
				edits = append(edits, args[i].become(value.Float(x))...)
			}
		}
		return edits
	}
}

// randomBetween cannot be steered, but needs room between its ends.
func randomBetween(_ value.Value, args []term) term {
	return term{mend: func() []edit {
		if compare(args[0].value, args[1].value) == less {
			return nil
		}
		return comparison(nil, args[1], greater, args[0], number).become(value.Bool(true))
	}}
}

func invertType(args []term, want value.Value) []edit {
	if k, ok := map[string]kind{"string": text, "number": number, "boolean": boolean, "array": list, "object": object}[value.Plain(want)]; ok {
		return args[0].need(k)
	}
	return args[0].becomeOne(value.Null{}, value.String("other"))
}

func invertKeys(args []term, want value.Value) []edit {
	o := value.NewObject(0)
	for _, key := range elements(want) {
		if member := get(args[0].value, value.Key(value.Plain(key))); member != nil {
			o.Set(value.Plain(key), member)
		} else {
			o.Set(value.Plain(key), value.String("value"))
		}
	}
	return args[0].become(o)
}

// membership is whether a list holds an item.
func membership(item, in term) term {
	items := elements(in.value)
	isItem := func(v value.Value) bool { return value.Equal(v, item.value) }
	return term{value: value.Bool(slices.ContainsFunc(items, isItem)), invert: func(want value.Value) []edit {
		if want != value.Bool(true) {
			return append(item.becomeOne(around(item.value, unequal)...), in.become(slices.DeleteFunc(slices.Clone(items), isItem))...)
		}
		edits := item.becomeOne(items[:min(len(items), 8)]...)
		if item.value != nil {
			edits = append(edits, in.become(append(slices.Clip(items), item.value))...)
		}
		return edits
	}}
}

// lookup is the part of a list or an object at a computed index or key.
func lookup(of, key term) term {
	var t term
	if i, ok := float(key.value); ok {
		t = of.index(int(i))
	} else if text.fits(key.value) {
		t = of.key(value.Plain(key.value))
	} else {
		return t
	}
	invert := t.become
	t.invert = func(want value.Value) []edit {
		edits := invert(want)
		var keys, others []value.Value
		consider := func(k, v value.Value) {
			if value.Equal(v, want) {
				keys = append(keys, k)
			} else if t.value == nil && len(others) == 0 {
				others = append(others, k)
			}
		}
		if members, ok := of.value.(*value.Object); ok {
			for k, v := range members.All() {
				consider(value.String(k), v)
			}
		} else {
			for i, v := range elements(of.value) {
				consider(value.Int(i), v)
			}
		}
		if want == nil && text.fits(key.value) {
			keys = append(keys, otherText(value.Plain(key.value)))
		}
		return append(edits, key.becomeOne(append(keys, others...)...)...)
	}
	t.mend = func() []edit {
		if t.value != nil {
			return nil
		}
		return t.invert(anything.sample(t.name))
	}
	return t
}

func mergeAll(v value.Value, args []term) term {
	var layers []term
	// An array constructor drops what is undefined, so there may be more layers than elements.
	for i := range len(elements(args[0].value)) + 2 {
		layers = append(layers, args[0].element(i))
	}
	return merged(v, layers)
}

// partition is a list cut into chunks.
func partition(v value.Value, args []term) term {
	size, _ := float(args[1].value)
	chunk := min(max(int(size), 1), longestList)
	t := byParts(term{value: v, part: func(step value.Step) term {
		if step.Index < 0 {
			return term{}
		}
		t := tail(args[0], step.Index*chunk)
		t.value = get(v, step)
		return t
	}})
	byChunks := t.invert
	t.invert = func(want value.Value) []edit {
		if n := len(elements(want)); n != len(elements(v)) {
			return args[0].resized(max((n-1)*chunk+1, 0))
		}
		return byChunks(want)
	}
	return t
}

// truth is t cast to a boolean, as JSONata does.
func truth(t term) term {
	return term{value: value.Bool(jsonata.Truthy(t.value)), mend: t.mend, invert: func(want value.Value) []edit {
		switch v := t.value.(type) {
		case value.Bool:
			return t.become(want)
		case value.Number:
			return t.becomeOne(value.Int(0), value.Int(1))
		case *value.Object:
			if want == value.Bool(true) {
				return t.become(v.With("key", value.String("value")))
			}
		case nil, value.Null:
			if want == value.Bool(true) && t.name.isFlag() {
				return t.become(want)
			}
		}
		if want != value.Bool(true) {
			return t.becomeOne(nil, value.String(""), value.List{})
		}
		if list.fits(t.value) {
			return t.resized(sampleItems)
		}
		return t.become(anything.sample(t.name))
	}}
}

package fn

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/itchyny/gojq"

	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// A jqInput is a value in gojq's form, which gojq never changes.
type jqInput struct {
	of    identity
	value any
	nodes int
	// objects gives them by the address of their maps, which have no key order.
	// Only a result that holds an object needs it.
	objects func() map[uintptr]*value.Object

	answers  sync.Map // value.List by question
	answered atomic.Int32
}

type question struct {
	code *gojq.Code
	most int
}

// mostAnswers is how many are kept for one input.
const mostAnswers = 8

// recentInputs keeps the last few large inputs, since many cases query one data file.
type recentInputs struct {
	mutex  sync.Mutex
	inputs []*jqInput
}

func (r *recentInputs) find(id identity) *jqInput {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for i, input := range r.inputs {
		if input.of == id {
			r.inputs = append(slices.Delete(r.inputs, i, i+1), input)
			return input
		}
	}
	return nil
}

func (r *recentInputs) add(input *jqInput) {
	const kept = 4
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.inputs = append(slices.Delete(r.inputs, 0, max(len(r.inputs)+1-kept, 0)), input)
}

func (c *Call) jqInput() (*jqInput, error) {
	id, _ := identify(c.Args[0])
	if input := c.Host.shared().inputs.find(id); input != nil {
		return input, nil
	}
	if err := c.walkable(0); err != nil {
		return nil, err
	}
	input, original := &jqInput{of: id}, c.Args[0]
	input.objects = sync.OnceValue(func() map[uintptr]*value.Object {
		objects := map[uintptr]*value.Object{}
		indexObjects(original, input.value, objects)
		return objects
	})
	if input.value = input.convert(original); input.nodes > rememberAbove {
		c.Host.shared().inputs.add(input)
	}
	return input, nil
}

func (in *jqInput) convert(v value.Value) any {
	in.nodes++
	switch v := v.(type) {
	case value.Number:
		var scratch [32]byte
		spelt := v.Append(scratch[:0])
		if len(spelt) < 10 && !bytes.ContainsAny(spelt, "-.eE") {
			return int(v.Float())
		}
		return json.Number(spelt)
	case value.List:
		elements := make([]any, len(v))
		for i, e := range v {
			elements[i] = in.convert(e)
		}
		return elements
	case *value.Object:
		members := make(map[string]any, v.Len())
		for _, m := range v.Members() {
			members[m.Key] = in.convert(m.Value)
		}
		return members
	}
	return value.ToGo(v)
}

// indexObjects pairs the objects in v with the maps that convert has made of them.
func indexObjects(v value.Value, converted any, objects map[uintptr]*value.Object) {
	switch converted := converted.(type) {
	case []any:
		for i, e := range v.(value.List) {
			indexObjects(e, converted[i], objects)
		}
	case map[string]any:
		o := v.(*value.Object)
		objects[reflect.ValueOf(converted).Pointer()] = o
		for _, m := range o.Members() {
			if kind := m.Value.Kind(); kind == value.ListKind || kind == value.ObjectKind {
				indexObjects(m.Value, converted[m.Key], objects)
			}
		}
	}
}

// restore converts a result. An object of the input comes back as it went in,
// and one that the query made has its keys sorted.
func (in *jqInput) restore(x any) (v value.Value, err error) {
	switch x := x.(type) {
	case json.Number:
		return parseNumber(string(x))
	case []any:
		elements := make(value.List, len(x))
		for i := 0; i < len(x) && err == nil; i++ {
			elements[i], err = in.restore(x[i])
		}
		return elements, err
	case map[string]any:
		if o := in.objects()[reflect.ValueOf(x).Pointer()]; o != nil {
			return o, nil
		}
		o := value.NewObject(len(x))
		for _, key := range slices.Sorted(maps.Keys(x)) {
			if v, err = in.restore(x[key]); err != nil {
				return nil, err
			}
			o.Set(key, v)
		}
		return o, nil
	}
	return value.FromGo(x)
}

// measure adds to size no more than the length of x as JSON, and stops at the limits.
func measure(x any, depth int, size *int) error {
	if err := limit.Nesting.Check("the nesting of a value in the query", depth); err != nil {
		return err
	}
	*size++
	switch x := x.(type) {
	case string:
		*size += len(x)
	case json.Number:
		*size += len(x) - 1
	case []any:
		*size += len(x)
		for _, e := range x {
			if err := measure(e, depth+1, size); err != nil {
				return err
			}
		}
	case map[string]any:
		for key, e := range x {
			*size += len(key) + len(`"":,`)
			if err := measure(e, depth+1, size); err != nil {
				return err
			}
		}
	}
	return limit.Data.Check("a value in the query", *size)
}

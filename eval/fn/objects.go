package fn

import (
	"github.com/zclconf/go-cty/cty"

	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

func objectFunctions() []Function {
	return section("Objects", []Function{
		{
			Name: "merge", Example: `merge({ b = 1, a = 2 }, { b = 3 })`,
			Doc:    "Joins objects, skipping nulls. A repeated key keeps its first place and takes its last value.",
			Params: params(datum("objects").carried().optional().variadic()), Result: anyObject(), Run: merge, Check: checkMerge,
		},
		{
			Name: "lookup", Example: `lookup({ a = 1 }, "b", 0)`, Doc: "Returns the value of a key, or else the default. With no default, a missing key is an error.",
			Params: params(object("object").carried(), text("key"), datum("default").carried().optional()), Result: anyType, Run: lookup,
		},
		{
			Name: "keys", Example: `keys({ b = 1, a = 2 })`, Doc: "Lists the keys in the order they were written.",
			Params: params(object("object").carried()), Result: textList(),
			Run: func(c *Call) (value.Value, error) { return value.Strings(c.object(0).Keys()), nil },
		},
		{
			Name: "values", Example: `values({ b = 1, a = 2 })`, Doc: "Lists the values in the order of keys().",
			Params: params(object("object").carried()), Result: anyList(), Run: values,
		},
		{
			Name: "zipmap", Example: `zipmap(["a", "b"], [1, 2])`, Doc: "Makes an object from a list of different keys and a list of values of the same length.",
			Params: params(Param{Name: "keys", Type: textList()}, list("values").carried()), Result: anyObject(), Run: zipMap,
		},
		{
			Name: "transpose", Example: `transpose({ a = ["x", "y"], b = ["y"] })`, Doc: "Swaps the keys and the values of an object of lists of strings.",
			Params: params(Param{Name: "object", Type: cty.Map(textList())}), Result: cty.Map(textList()), Run: transpose,
		},
	})
}

func checkMerge(c *Call) error {
	for i, v := range c.Args {
		if u, unknown := v.(value.Unknown); unknown && mayBe(u.Type, anyObject()) || v.Kind() == value.ObjectKind || v.Kind() == value.NullKind {
			continue
		}
		return c.Errorf(i, "expected an object or null, got %s", value.Describe(v))
	}
	return nil
}

func merge(c *Call) (value.Value, error) {
	if err := checkMerge(c); err != nil {
		return nil, err
	}
	objects := seq.Map(c.Args, value.AsObject)
	if len(objects) == 0 {
		return value.NewObject(0), nil
	}
	return objects[0].Merged(objects[1:]...), nil
}

func lookup(c *Call) (value.Value, error) {
	if v := c.object(0).Get(c.String(1)); v != nil {
		return v, nil
	}
	if len(c.Args) > 2 {
		return c.Args[2], nil
	}
	return nil, c.Errorf(1, "there is no key %s%s", value.Preview(c.Args[1], 60), lang.Suggest(c.String(1), c.object(0).Keys()))
}

func values(c *Call) (value.Value, error) {
	elements := make(value.List, c.object(0).Len())
	for i, m := range c.object(0).Members() {
		elements[i] = m.Value
	}
	return elements, nil
}

func zipMap(c *Call) (value.Value, error) {
	keys, elements := c.list(0), c.list(1)
	if len(keys) != len(elements) {
		return nil, c.Errorf(1, "the lists differ in length: %d and %d", len(keys), len(elements))
	}
	o := value.NewObject(len(keys))
	for i, key := range keys {
		if o.Set(string(key.(value.String)), elements[i]); o.Len() <= i {
			return nil, c.Errorf(0, "the key %s is there twice, so one of its values would be lost", value.Preview(key, 60))
		}
	}
	return o, nil
}

func transpose(c *Call) (value.Value, error) {
	total := 0
	for _, m := range c.object(0).Members() {
		total += len(m.Value.(value.List))
	}
	if err := fits(0, total, slotSize); err != nil {
		return nil, err
	}
	o := value.NewObject(0)
	for key, elements := range c.object(0).All() {
		for _, e := range elements.(value.List) {
			keys, _ := o.Get(string(e.(value.String))).(value.List)
			o.Set(string(e.(value.String)), append(keys, value.String(key)))
		}
	}
	return o, nil
}

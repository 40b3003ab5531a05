package fn

import (
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"cliplan/lang/limit"
	"cliplan/lang/value"
)

func listFunctions() []Function {
	return section("Lists", []Function{
		{
			Name: "length", Example: `length(["a", "b"])`, Doc: "Counts the elements of a list, the keys of an object or the characters of a string.",
			Params: params(datum("value").carried()), Result: cty.Number, Run: length,
		},
		{
			Name: "concat", Example: `concat(["a"], ["b", "c"])`, Doc: "Joins lists into one.",
			Params: params(list("lists").carried().variadic()), Result: anyList(), Run: concat,
		},
		{
			Name: "flatten", Example: `flatten([["a"], [["b"], "c"]])`, Doc: "Replaces each list within a list, at any depth, by its elements.",
			Params: params(list("list").carried()), Result: anyList(), Run: flatten,
		},
		{
			Name: "slice", Example: `slice(["a", "b", "c"], 1, 3)`, Doc: "Returns the elements from start up to, but not including, end.",
			Params: params(list("list").carried(), number("start"), number("end")), Result: anyList(), Run: slice,
		},
		{
			Name: "element", Example: `element(["a", "b"], 3)`, Doc: "Returns the element at an index, wrapping round at either end.",
			Params: params(list("list").carried(), number("index")), Result: anyType, Run: element,
		},
		{
			Name: "one", Example: `one(["a"])`, Doc: "Returns the only element, or null for an empty list. More than one is an error.",
			Params: params(list("list").carried()), Result: anyType, Run: one,
		},
		{
			Name: "contains", Example: `contains(["a", "b"], "b")`, Doc: "Tells whether a list has an element equal to the value.",
			Params: params(list("list"), datum("value")), Result: cty.Bool,
			Run: func(c *Call) (value.Value, error) { i, err := c.find(); return value.Bool(i >= 0), err },
		},
		{
			Name: "index", Example: `index(["a", "b"], "b")`, Doc: "Returns the index of the first element equal to the value. None is an error.",
			Params: params(list("list"), datum("value")), Result: cty.Number, Run: index,
		},
		{
			Name: "reverse", Example: `reverse([1, 2, 3])`, Doc: "Reverses a list.",
			Params: params(list("list").carried()), Result: anyList(), Run: reverse,
		},
		{
			Name: "sort", Example: `sort(["b", "a"])`, Doc: "Sorts a list of strings by their bytes, or a list of numbers by value.",
			Params: params(list("list")), Result: anyList(), Run: sortList,
		},
		{
			Name: "compact", Example: `compact(["a", "", null, "b"])`, Doc: "Removes nulls and empty strings.",
			Params: params(list("list")), Result: anyList(),
			Run: func(c *Call) (value.Value, error) { return slices.DeleteFunc(slices.Clone(c.list(0)), blank), nil },
		},
		{
			Name: "coalesce", Example: `coalesce(null, "", "a")`, Doc: "Returns the first value that is neither null nor an empty string.",
			Params: params(datum("values").carried().variadic()), Result: anyType, Run: firstBut(blank, "every value is null or an empty string"),
		},
		{
			Name: "coalescelist", Example: `coalescelist([], ["a"])`, Doc: "Returns the first list that is not empty.",
			Params: params(list("lists").carried().variadic()), Result: anyList(),
			Run: firstBut(func(v value.Value) bool { return len(v.(value.List)) == 0 }, "every list is empty"),
		},
		{
			Name: "chunklist", Example: `chunklist([1, 2, 3], 2)`, Doc: "Cuts a list into lists of a size. A size of 0 gives one chunk.",
			Params: params(list("list").carried(), number("size")), Result: anyList(), Run: chunkList,
		},
		{
			Name: "alltrue", Example: `alltrue([true, 1 < 2])`, Doc: "Tells whether every element is true, as it is of an empty list.",
			Params: params(list("list")), Result: cty.Bool,
			Run: func(c *Call) (value.Value, error) {
				n, err := c.countTrue()
				return value.Bool(n == len(c.list(0))), err
			},
		},
		{
			Name: "anytrue", Example: `anytrue([false, 1 < 2])`, Doc: "Tells whether some element is true.",
			Params: params(list("list")), Result: cty.Bool,
			Run: func(c *Call) (value.Value, error) { n, err := c.countTrue(); return value.Bool(n > 0), err },
		},
	})
}

func length(c *Call) (value.Value, error) {
	switch v := c.Args[0].(type) {
	case value.List:
		return value.Int(len(v)), nil
	case *value.Object:
		return value.Int(v.Len()), nil
	case value.String:
		return value.Int(countCharacters(string(v))), nil
	}
	return nil, c.Errorf(0, "expected a list, an object or a string, got %s", value.Describe(c.Args[0]))
}

func concat(c *Call) (value.Value, error) {
	total := 0
	for i := range c.Args {
		total += len(c.list(i))
	}
	joined, err := newList(total)
	if err != nil {
		return nil, err
	}
	for i := range c.Args {
		joined = append(joined, c.list(i)...)
	}
	return joined, nil
}

func flatten(c *Call) (value.Value, error) {
	// Lists count too: empty ones that are shared add time but no elements.
	budget, count, known := int(limit.Data.Max)/slotSize, 0, true
	if !leaves(c.list(0), &budget, func(v value.Value) { count, known = count+1, known && !value.IsUnknown(v) }) {
		return nil, limit.Data.Exceeded("the result")
	}
	if !known { // an unknown may turn out to be a list
		return value.Unknown{Type: anyList()}, nil
	}
	flat := make(value.List, 0, count)
	budget = int(limit.Data.Max) / slotSize
	leaves(c.list(0), &budget, func(v value.Value) { flat = append(flat, v) })
	return flat, nil
}

// leaves visits what is not a list, and reports whether the budget of elements lasted.
func leaves(elements value.List, budget *int, visit func(value.Value)) bool {
	if *budget -= len(elements); *budget < 0 {
		return false
	}
	for _, e := range elements {
		if inner, ok := e.(value.List); !ok {
			visit(e)
		} else if !leaves(inner, budget, visit) {
			return false
		}
	}
	return true
}

func slice(c *Call) (value.Value, error) {
	start, err := c.atLeast(1, 0)
	if err != nil {
		return nil, err
	}
	end, err := c.atLeast(2, start)
	if err != nil {
		return nil, err
	}
	if end > len(c.list(0)) {
		return nil, c.Errorf(2, "the end is %d, but the list's length is %d", end, len(c.list(0)))
	}
	return c.list(0)[start:end:end], nil
}

func element(c *Call) (value.Value, error) {
	i, err := c.integer(1)
	if err != nil {
		return nil, err
	}
	n := len(c.list(0))
	if n == 0 {
		return nil, c.Errorf(0, "the list is empty")
	}
	return c.list(0)[(i%n+n)%n], nil
}

func one(c *Call) (value.Value, error) {
	switch elements := c.list(0); len(elements) {
	case 0:
		return value.Null{}, nil
	case 1:
		return elements[0], nil
	default:
		return nil, c.Errorf(0, "expected at most one element, got %d: %s", len(elements), value.Preview(elements, 60))
	}
}

// find returns the index of argument 1 in the list that is argument 0, or -1.
func (c *Call) find() (int, error) {
	if err := c.walkable(1); err != nil {
		return 0, err
	}
	return slices.IndexFunc(c.list(0), func(e value.Value) bool { return value.Equal(c.Args[1], e) }), nil
}

func index(c *Call) (value.Value, error) {
	i, err := c.find()
	if i < 0 {
		return nil, c.Errorf(1, "%s is not in %s", value.Describe(c.Args[1]), value.Describe(c.Args[0]))
	}
	return value.Int(i), err
}

func reverse(c *Call) (value.Value, error) {
	reversed := slices.Clone(c.list(0))
	slices.Reverse(reversed)
	return reversed, nil
}

func sortList(c *Call) (value.Value, error) {
	elements := slices.Clone(c.list(0))
	for i, e := range elements {
		if k := e.Kind(); k != elements[0].Kind() || k != value.StringKind && k != value.NumberKind && k != value.DurationKind {
			return nil, c.Errorf(0, "expected only strings or only numbers, but element %d is %s", i, value.Describe(e))
		}
	}
	slices.SortStableFunc(elements, compare)
	return elements, nil
}

func blank(v value.Value) bool {
	s, ok := v.(value.String)
	return ok && s == "" || v.Kind() == value.NullKind
}

func firstBut(skip func(value.Value) bool, otherwise string) func(*Call) (value.Value, error) {
	return func(c *Call) (value.Value, error) {
		for _, v := range c.Args {
			if !skip(v) {
				return v, nil
			}
		}
		return nil, errors.New(otherwise)
	}
}

func chunkList(c *Call) (value.Value, error) {
	size, err := c.atLeast(1, 0)
	if err != nil {
		return nil, err
	}
	if size == 0 {
		size = max(len(c.list(0)), 1)
	}
	chunks := value.List{}
	for chunk := range slices.Chunk(c.list(0), size) {
		chunks = append(chunks, chunk)
	}
	return chunks, nil
}

// countTrue takes null for false, and "true" and "false" for what they spell.
func (c *Call) countTrue() (n int, err error) {
	for i, e := range c.list(0) {
		switch s, _ := value.Text(e); {
		case s == "true":
			n++
		case s != "false" && e.Kind() != value.NullKind:
			return 0, c.Errorf(0, "expected booleans, but element %d is %s", i, value.Describe(e))
		}
	}
	return n, nil
}

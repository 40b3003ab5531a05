package fn

import (
	"cmp"
	"slices"

	"cliplan/lang/value"
)

func setFunctions() []Function {
	return section("Sets", []Function{
		{
			Name: "distinct", Example: `distinct(["b", "a", "b"])`, Doc: "Removes repeats, keeping the first of each in its place.",
			Params: params(list("list")), Result: anyList(), Run: func(c *Call) (value.Value, error) { return c.distinct() },
		},
		{
			Name: "toset", Example: `toset(["b", "a", "b"])`, Doc: "Removes repeats and sorts. There is no set type: a set is such a list.",
			Params: params(list("list")), Result: anyList(), Run: union,
		},
		{
			Name: "setunion", Example: `setunion(["a", "b"], ["b", "c"])`, Doc: "Returns the set of elements that are in any of the lists.",
			Params: params(list("lists").variadic()), Result: anyList(), Run: union,
		},
		{
			Name: "setintersection", Example: `setintersection(["a", "b"], ["b", "c"])`, Doc: "Returns the set of elements that are in all the lists.",
			Params: params(list("lists").variadic()), Result: anyList(), Run: sift(true),
		},
		{
			Name: "setsubtract", Example: `setsubtract(["a", "b"], ["b", "c"])`, Doc: "Returns the set of elements of the first list that are not in the second.",
			Params: params(list("list"), list("unwanted")), Result: anyList(), Run: sift(false),
		},
		{
			Name: "setproduct", Example: `setproduct(["a", "b"], [1, 2])`, Doc: "Lists every way to take one element from each list. The last list varies fastest.",
			Params: params(list("first").carried(), list("others").carried().variadic()), Result: anyList(), Run: product,
		},
		{
			Name: "matchkeys", Example: `matchkeys(["i-1", "i-2"], ["eu", "us"], ["us"])`, Doc: "Keeps the values whose key, at the same index, is among the wanted ones.",
			Params: params(list("values").carried(), list("keys"), list("wanted")), Result: anyList(), Run: matchKeys,
		},
	})
}

// collect adds the list in argument i to s, and returns the elements that were new.
func (c *Call) collect(s value.Set, i int) (value.List, error) {
	if err := c.walkable(i); err != nil {
		return nil, err
	}
	fresh := value.List{}
	for _, e := range c.list(i) {
		if s.Add(e) {
			fresh = append(fresh, e)
		}
	}
	return fresh, nil
}

// distinct returns the first of each element of all the arguments.
func (c *Call) distinct() (value.List, error) {
	s, all := value.NewSet(), value.List{}
	for i := range c.Args {
		fresh, err := c.collect(s, i)
		if err != nil {
			return nil, err
		}
		all = append(all, fresh...)
	}
	return all, nil
}

func union(c *Call) (value.Value, error) {
	all, err := c.distinct()
	slices.SortStableFunc(all, compare)
	return all, err
}

// sift keeps the elements of the first list that are, or are not, in each of the others.
func sift(wanted bool) func(*Call) (value.Value, error) {
	return func(c *Call) (value.Value, error) {
		kept, err := c.collect(value.NewSet(), 0)
		for i := 1; i < len(c.Args) && err == nil; i++ {
			other := value.NewSet()
			_, err = c.collect(other, i)
			kept = slices.DeleteFunc(kept, func(e value.Value) bool { return other.Has(e) != wanted })
		}
		slices.SortStableFunc(kept, compare)
		return kept, err
	}
}

func matchKeys(c *Call) (value.Value, error) {
	if len(c.list(0)) != len(c.list(1)) {
		return nil, c.Errorf(1, "the values and the keys differ in length: %d and %d", len(c.list(0)), len(c.list(1)))
	}
	wanted := value.NewSet()
	if _, err := c.collect(wanted, 2); err != nil {
		return nil, err
	}
	if err := c.walkable(1); err != nil {
		return nil, err
	}
	kept := value.List{}
	for i, key := range c.list(1) {
		if wanted.Has(key) {
			kept = append(kept, c.list(0)[i])
		}
	}
	return kept, nil
}

func product(c *Call) (value.Value, error) {
	if slices.ContainsFunc(c.Args, func(v value.Value) bool { return len(v.(value.List)) == 0 }) {
		return value.List{}, nil
	}
	count, width := 1, len(c.Args)
	for i := range c.Args {
		count *= len(c.list(i))
		if err := fits(0, count, (width+2)*slotSize); err != nil {
			return nil, err
		}
	}
	rows, cells := make(value.List, count), make(value.List, count*width)
	for n := range rows {
		row := cells[n*width:][:width:width]
		for i, rest := width-1, n; i >= 0; i-- {
			row[i], rest = c.list(i)[rest%len(c.list(i))], rest/len(c.list(i))
		}
		rows[n] = row
	}
	return rows, nil
}

// compare orders any data: by kind, then by value. Equal sets so come out as equal lists.
func compare(a, b value.Value) int {
	if a.Kind() != b.Kind() {
		return cmp.Compare(a.Kind(), b.Kind())
	}
	switch a := a.(type) {
	case value.String:
		return cmp.Compare(a, b.(value.String))
	case value.Number:
		return a.Cmp(b.(value.Number))
	case value.Duration:
		return cmp.Compare(a, b.(value.Duration))
	case value.Bool:
		return cmp.Compare(value.JSON(a), value.JSON(b))
	case value.List:
		return slices.CompareFunc(a, b.(value.List), compare)
	case *value.Object:
		return slices.CompareFunc(byKey(a), byKey(b.(*value.Object)), func(x, y value.Member) int {
			if x.Key != y.Key {
				return cmp.Compare(x.Key, y.Key)
			}
			return compare(x.Value, y.Value)
		})
	}
	return 0
}

func byKey(o *value.Object) []value.Member {
	members := slices.Clone(o.Members())
	slices.SortFunc(members, func(x, y value.Member) int { return cmp.Compare(x.Key, y.Key) })
	return members
}

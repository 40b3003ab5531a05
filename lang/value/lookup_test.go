package value

import (
	"slices"
	"testing"
)

func TestLookups(t *testing.T) {
	v, _ := ParseJSON(`{"a": {"b": "text", "n": 1}, "list": [1]}`)
	for want, keys := range map[string][][]string{
		"text": {{"a", "b"}},
		"":     {{"a", "n"}, {"a", "b", "c"}, {"list", "0"}, {"missing", "b"}},
	} {
		for _, keys := range keys {
			if got := StringAt(v, keys...); got != want {
				t.Errorf("%q: got %q, want %q", keys, got, want)
			}
		}
	}
	a := AsObject(At(v, "a"))
	if got := JSON(a.Merged(ObjectOf(M("c", Null{}), M("b", Int(2))), nil)); got != `{"b":2,"n":1,"c":null}` || a.Len() != 2 {
		t.Errorf("merging gave %s, and left %s", got, JSON(a))
	}
}

func TestSetAgreesWithEqual(t *testing.T) {
	v, _ := ParseJSON(`[1, 1.0, 10e-1, "1", 0, -0, 0.5, 0.50, 0.1, 1e-1, 0.10000000000000000001, 1e30, 10e29, 1e400, 10e399,
		12345678901234567890123, 12345678901234567890124,
		null, false, [], {}, [1, 2], [2, 1], [1.0, 2], {"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": 2, "b": 1}]`)
	all, set := AsList(v), NewSet()
	for i, e := range all {
		seen := slices.ContainsFunc(all[:i], func(earlier Value) bool { return Equal(earlier, e) })
		if set.Has(e) != seen || set.Add(e) == seen || !set.Has(e) {
			t.Errorf("%s: the set is wrong about having seen it (%v)", JSON(e), seen)
		}
	}
}

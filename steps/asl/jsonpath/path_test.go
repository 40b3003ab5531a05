package jsonpath

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cliplan/lang/property"
	"cliplan/lang/value"
)

const shop = `{"a-b":1,"nil":null,"x y":2,"a.b":3,"q\\\"":4,"n":[10,20,30,40],"limit":9,
 "o":{"k":"v","deep":{"k":"w"}},
 "items":[{"id":"a","price":5,"tags":["x","y"],"on":false},{"id":"b","price":12.5,"tags":[]},{"id":"C7","price":"5","gone":null}]}`

type testScope struct{ input value.Value }

func (s testScope) Input() value.Value { return s.input }
func (testScope) Context() value.Value { return decode(`{"State":{"Name":"a"}}`) }
func (testScope) Variable(name string) value.Value {
	return decode(`{"v":{"list":[1,2]},"größe":12.5}`).(*value.Object).Get(name)
}

func decode(text string) value.Value {
	v, err := value.ParseJSON(text)
	if err != nil {
		panic(err)
	}
	return v
}

func mustParse(t testing.TB, text string) *Path {
	t.Helper()
	p, err := Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return p
}

func outcome(v value.Value, err error) string {
	if err != nil {
		return err.Error()
	}
	return value.JSON(v)
}

func TestIn(t *testing.T) {
	for _, row := range [][2]string{
		{`$.a-b`, `1`}, {`$.nil`, `null`}, {`$['x y']`, `2`}, {`$.["x y"]`, `2`}, {`$.a\.b`, `3`}, {`$['q\"']`, `4`},
		{`$.n.[0]`, `10`}, {`$.n[-1]`, `40`}, {`$.n[ 0, 2, 9 ]`, `[10,30]`},
		{`$.n[1:]`, `[20,30,40]`}, {`$.n[:1]`, `[10]`}, {`$.n[-2:]`, `[30,40]`}, {`$.n[:-3]`, `[10]`},
		{`$.n[1:3]`, `[20,30]`}, {`$.n[-3:-1]`, `[20,30]`}, {`$.n[1:-1]`, `[]`}, {`$.n[9:]`, `[]`},
		{`$.o.*`, `["v",{"k":"w"}]`}, {`$.items[*].on`, `[false]`}, {`$.no.such[*].x`, `[]`}, {`$.no[1:5]`, `[]`},
		{`$.o['k','no']`, `{"k":"v"}`}, {`$.items[:2].['id','on']`, `[{"id":"a","on":false},{"id":"b"}]`}, {`$['o','n'].k`, `["v"]`},
		{`$..k`, `["v","w"]`}, {`$.items..[1]`, `[{"id":"b","price":12.5,"tags":[]},"y"]`}, {`$..[?(@.k)].k`, `["v","w"]`},
		{`$$.State.Name`, `"a"`}, {`$v.list[1]`, `2`}, {`$größe`, `12.5`},
		{`$.n.length()`, `4`}, {`$.o.length()`, `2`}, {`$.items[*].tags.length()`, `[2,0]`}, {`$..tags.length()`, `2`},
		{`$.n.sum()`, `100`}, {`$.n.avg()`, `25`}, {`$.n.min()`, `10`}, {`$.n.max(50)`, `50`}, {`$v.list.stddev()`, `0.5`},
		{`$..price.sum()`, `17.5`}, {`$.sum($.n[0], $.limit)`, `19`}, {`$.o.keys()`, `["k","deep"]`},
		{`$.n.first()`, `10`}, {`$.n.last()`, `40`}, {`$.n.index(1)`, `20`},
		{`$.items[0].tags.concat('!')`, `"xy!"`}, {`$v.list.append(3)`, `[1,2,3]`},

		{`$.no`, `No results for path: $['no']`},
		{`$.no.such`, `Missing property in path $['no']`},
		{`$.no.length()`, `Missing property in path $['no']`},
		{`$.n[4]`, `No results for path: $['n'][4]`},
		{`$.o.k.z`, `Property ['z'] not found in path $['o']['k']`},
		{`$.nil[0]`, `The path $['nil'] is null`},
		{`$.limit[0]`, `Filter: [0] can only be applied to arrays. Current context is: 9`},
		{`$unset.a`, `the variable $unset has no value`},
		{`$.n[?(@ > $unset)]`, `the variable $unset has no value`},
		{`$.items[1].tags.max()`, `Aggregation function attempted to calculate value using empty array`},
		{`$.n.index(4)`, `index() found no such element in the array`},
	} {
		if got := outcome(mustParse(t, row[0]).In(testScope{decode(shop)})); got != row[1] {
			t.Errorf("%s\n got %s\nwant %s", row[0], got, row[1])
		}
	}
}

func TestFilters(t *testing.T) {
	for _, row := range [][2]string{
		{`@.on`, "a"}, {`!@.on`, "b C7"}, {`@.gone == null`, "C7"}, {`@.on != false`, "b C7"},
		{`@.price==5`, "a C7"}, {`@.price === 5`, "a"}, {`@.price !== 5`, "b C7"},
		{`@.price < $.limit`, "a"}, {`@.price >= $größe`, "b"}, {`@.price <= 5.0`, "a"}, {`@.id > 'a'`, "b"},
		{`@.id == $$.State.Name`, "a"}, {`@['id'] == "b"`, "b"},
		{`@.id =~ /c\d/i`, "C7"}, {`@.id =~ /C/`, ""}, {`@.tags =~ /y/`, "a"},
		{`@.id in ['a', 'b']`, "a b"}, {`@.id NIN ['a']`, "b C7"}, {`'x' in @.tags`, "a"},
		{`@.tags subsetof ['x']`, "b"}, {`@.tags anyof ['y','z']`, "a"}, {`@.tags noneof ['y']`, "b"}, {`@.tags all ['x','y']`, "a"},
		{`@.id==C7`, "C7"}, {`@.tags contains 'x'`, "a"}, {`@.id contains '7'`, "C7"}, {`@.id size 2`, "C7"}, {`@.tags empty true`, "b"},
		{`@.tags.length() > 0`, "a"}, {`@.tags == ['x','y']`, "a"}, {`$.o.deep == {'k': 'w'}`, "a b C7"},
		{`@.id == 'b' || @.id == 'a' && @.price > 6`, "b"}, {`(@.id == 'b' || @.id == 'a') && !(@.price > 6)`, "a"},
	} {
		got := outcome(mustParse(t, "$.items[?("+row[0]+")].id").In(testScope{decode(shop)}))
		if want := value.JSON(value.Strings(strings.Fields(row[1]))); got != want {
			t.Errorf("%s: got %s, want %s", row[0], got, want)
		}
	}
}

func TestSyntaxErrors(t *testing.T) {
	for _, row := range [][2]string{
		{``, "starts with $"}, {`a.b`, "starts with $"}, {`@.a`, "starts with $"}, {`$.`, "expected a key"}, {`$..`, "expected a key"},
		{`$..sum()`, "cannot follow"},
		{`$.a b`, `['like this']`}, {`$1`, "unexpected"}, {`$[`, "expected an index"}, {`$[a]`, "expected an index"}, {`$[0`, `expected "]"`},
		{`$['a`, "never closed"}, {`$[:]`, "needs a start"}, {`$[1-2]`, "not an index"}, {`$.a.lenght()`, "no path function"},
		{`$[?(@.a = 1)]`, "expected an operator"}, {`$[?(@.a == 1b)]`, `got "1b"`}, {`$[?(@.a =~ /(/)]`, "regular expression"},
		{`$[?(` + strings.Repeat("(", 1000), "nesting"},
	} {
		_, err := Parse(row[0])
		if e, ok := errors.AsType[*SyntaxError](err); !ok || !strings.Contains(e.Cause, row[1]) {
			t.Errorf("%.40s: got %v, want an error with %q", row[0], err, row[1])
		}
	}
}

func TestSet(t *testing.T) {
	for _, row := range [][3]string{
		{`$`, `{"a":1}`, `0`},
		{`$.a`, `{"a":1,"b":2}`, `{"a":0,"b":2}`},
		{`$.x.y-z`, `{"a":1}`, `{"a":1,"x":{"y-z":0}}`},
		{`$.a[-1].b`, `{"a":[1,{}]}`, `{"a":[1,{"b":0}]}`},
		{`$.a`, `"text"`, `Unable to apply ReferencePath $.a to input "text"`},
		{`$.a.b`, `{"a":null}`, `Unable to apply step "b" to input null`},
		{`$[1]`, `[1]`, `Unable to apply step "1" to input [1]`},
		{`$.x`, `[1]`, `Unable to apply step "x" to input [1]`},
		{`$[*]`, `[1]`, `Unable to apply ReferencePath $[*] to input [1]`},
	} {
		root := decode(row[1])
		if got := outcome(mustParse(t, row[0]).Set(root, value.Int(0))); got != row[2] {
			t.Errorf("%s on %s: got %s, want %s", row[0], row[1], got, row[2])
		}
		if value.JSON(root) != row[1] {
			t.Errorf("%s changed its input to %s", row[0], value.JSON(root))
		}
	}
}

func TestReferencePathsDoNotAllocate(t *testing.T) {
	p, root := mustParse(t, "$.items[1].price"), decode(shop)
	if n := testing.AllocsPerRun(10, func() { _, _ = p.Get(root) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestMultiplyingPathIsStopped(t *testing.T) {
	root := decode(strings.Repeat("[", 40) + strings.Repeat("]", 40))
	if _, err := mustParse(t, "$"+strings.Repeat("[0,0]", 40)).Get(root); !errors.As(err, new(*EvalError)) {
		t.Errorf("got %v", err)
	}
}

func TestGetFindsWhatSetPut(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := "$"
		for _, key := range rapid.SliceOfN(rapid.String(), 1, 4).Draw(t, "keys") {
			text += fmt.Sprintf("['%s']", strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(key))
		}
		p, err := Parse(text)
		if err != nil || !p.IsReference() {
			t.Fatalf("%s is no reference path: %v", text, err)
		}
		root, _ := p.Set(value.NewObject(0), value.Int(7))
		if got := outcome(p.Get(root)); got != "7" {
			t.Fatalf("%s: got %s", text, got)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`$..items[?(@.id in ['a'] && !(@.price =~ /x/i))].tags[-1:]`, `$v.list.sum(1, $.n)`, `$$['a','b'][0,1].*`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := Parse(text); err == nil {
			if v, err := p.In(testScope{decode(shop)}); outcome(v, err) == "" {
				t.Errorf("%s gives neither a value nor an error", text)
			}
		}
	})
}

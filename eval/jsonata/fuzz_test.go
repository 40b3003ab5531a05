package jsonata

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cliplan/lang/property"
	"cliplan/lang/value"
)

// checkAnyText holds for every text: it gives JSON or a coded error, and leaves the input as it was.
func checkAnyText(t rapid.TB, source string, input value.Value) {
	result, err := evaluate(context.Background(), source, input, Options{Timeout: 100 * time.Millisecond})
	if failure, coded := err.(*Error); err != nil && (!coded || len(failure.Code) != len(CodeLimit) || failure.Message == "") {
		t.Fatalf("%s: got the error %#v", source, err)
	}
	if value.Holds(result, value.OpaqueKind) || strings.Contains(value.JSON(result), `"<list>"`) {
		t.Fatalf("%s: the result %s is not plain data", source, value.JSON(result))
	}
	if value.JSON(input) != orders {
		t.Fatalf("%s: the input became %s", source, value.JSON(input))
	}
}

func FuzzEval(f *testing.F) {
	for _, seed := range []string{
		`orders#$i[price > 1]^(>sku).tags@$t.{"i": $i, "p": %.name}`,
		`($f := function($a)<a<n>?:n> { $sum($a) }; orders{sku: $f(price)}) ~> |$|{"a": [1..3]}, "b"|`,
		`$replace(name, /(a)|b/i, "$1") & $formatNumber(tax, "#,##0.0e0;(0)") & $formatInteger(12, "#,#0;o")`,
		`$toMillis($fromMillis(1e12, "[Y]-[MNn,3-3] [Dwo] [Z]", "-0100"), "[Y]-[MNn,3-3] [Dwo] [Z]")`,
	} {
		f.Add(seed)
	}
	input := parseJSON(f, orders)
	f.Fuzz(func(t *testing.T, source string) { checkAnyText(t, source, input) })
}

func TestGeneratedExpressions(t *testing.T) {
	atoms := strings.Fields(`orders tags sku nope $ $$ $x * ** % 0 -1 2.5 1e308 (0/0) (1/0) "" "a" "[Y]" "0.0" null true [] {} /a|/ $sum function($x){$x}`)
	shapes := strings.Split(`_._ _[_] _[] (_) [_,_] [_.._] {_:_} _{_:_} _^(_) _#$x _@$x _+_ _=_ _<_ _&_ _?_:_ ($x:=_;_) _~>_ |_|_,_| function($x){_} _(_) _(?,_)`, " ")
	for _, name := range slices.Sorted(maps.Keys(builtins())) {
		shapes = append(shapes, "$"+name+"(_)", "$"+name+"(_,_)", "$"+name+"(_,_,_)")
	}
	var generate func(t *rapid.T, depth int) string
	generate = func(t *rapid.T, depth int) string {
		if depth == 0 {
			return rapid.SampledFrom(atoms).Draw(t, "atom")
		}
		parts := strings.Split(rapid.SampledFrom(shapes).Draw(t, "shape"), "_")
		for i := range parts[1:] {
			parts[i] += generate(t, rapid.IntRange(0, depth-1).Draw(t, "depth"))
		}
		return strings.Join(parts, "")
	}
	input := parseJSON(t, orders)
	property.Check(t, func(t *rapid.T) { checkAnyText(t, generate(t, 4), input) })
}

func TestJSONEvaluatesToItself(t *testing.T) {
	var generate func(t *rapid.T, depth int) value.Value
	generate = func(t *rapid.T, depth int) value.Value {
		switch rapid.IntRange(0, 2+2*min(depth, 1)).Draw(t, "kind") {
		case 0:
			return value.Null{}
		case 1:
			return value.Float(rapid.Float64Range(-1e300, 1e300).Draw(t, "number"))
		case 2:
			return value.String(rapid.String().Draw(t, "string"))
		case 3:
			return value.List{generate(t, depth-1), generate(t, depth-1)}[:rapid.IntRange(0, 2).Draw(t, "length")]
		}
		return value.ObjectOf(value.M(rapid.String().Draw(t, "key"), generate(t, depth-1)))
	}
	property.Check(t, func(t *rapid.T) {
		source := value.JSON(generate(t, 4))
		if got := outcome(evaluate(context.Background(), source, nil, Options{})); got != source {
			t.Fatalf("%s gave %s", source, got)
		}
	})
}

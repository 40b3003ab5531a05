package jsonata

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"cliplan/lang/value"
)

const orders = `{"id":12345678901234567890,"tax":0.20,"name":"Ada Byron","orders":[` +
	`{"z":1,"sku":"b","price":2.50,"tags":["x","y"]},{"sku":"a","price":10,"tags":["x"]},{"sku":"b","price":1,"tags":[]}]}`

// outcome spells a result as JSON, undefined as "undefined" and an error in full.
func outcome(v value.Value, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case v == nil:
		return "undefined"
	}
	return value.JSON(v)
}

func TestResults(t *testing.T) {
	input := parseJSON(t, orders)
	for source, want := range map[string]string{
		// Keys that are array indexes are visited first, as in JavaScript
		`{"b": 1, "10": 2, "9": 3, "01": 4}.[$keys($), *, $string()]`: `["9","10","b","01",3,2,1,4,"{\"9\":3,\"10\":2,\"b\":1,\"01\":4}"]`,
		// A regular expression sees UTF-16 units
		`$replace("a😀b", /[\ud800-\udbff][\udc00-\udfff]/, "")`: `"ab"`,
		`$replace("é😀!", /[\u0080-\uffff]/, "?")`:               `"???!"`,
		`$replace("a😀", /./, "$0")`:                             `"a😀"`,
		`$match("ö\\😀", /\\😀|ö/).[match, index]`:                `[["ö",0],["\\😀",1]]`,
		`$replace("ab", "a", missing)`:                          `"undefinedb"`,
		// A single descendant is no sequence
		`$eval("**[]", {"a": 1}.[[a]])`: `1`,
		// A list of indexes picks undefined from a missing field, and nothing spreads from that
		`{"g": [[1], [2]]}.[$count(g.n[[0]]), $exists($spread(g.n[[0]]))]`: `[2,false]`,
		// Exact values
		`id`:                        `12345678901234567890`,
		`orders[0]`:                 `{"z":1,"sku":"b","price":2.50,"tags":["x","y"]}`,
		`{"t": tax, "1": [id]}`:     `{"t":0.20,"1":[12345678901234567890]}`,
		`[tax + 0, 1.0, 0.1+0.2]`:   `[0.2,1,0.30000000000000004]`,
		`$max(orders[[0,2]].price)`: `2.50`,
		`$ ~> |$|{"n": 0.1+0.2}, ["orders", "name"]|`: `{"id":12345678901234567890,"tax":0.20,"n":0.30000000000000004}`,
		`$string([0.1+0.2, 1000000000000005, $sum])`:  `"[0.3,1000000000000010,\"\"]"`,
		// Paths
		`nothing`:                         `undefined`,
		`{"a": [], "b": null, "c": nope}`: `{"a":[],"b":null}`,
		`orders.tags`:                     `["x","y","x"]`,
		`orders.[tags]`:                   `[["x","y"],["x"],[]]`,
		`orders[1].tags`:                  `["x"]`,
		`orders[price > 5].sku`:           `"a"`,
		`orders[price > 5].sku[]`:         `["a"]`,
		`orders.tags[0]`:                  `["x","x"]`,
		`(orders.tags)[-1]`:               `"x"`,
		`orders{sku: $sum(price)}`:        `{"b":3.5,"a":10}`,
		`orders^(sku, >price).price`:      `[10,2.50,1]`,
		`orders#$i[sku = "b"].$i`:         `[0,2]`,
		`orders@$a.orders@$b[$a.price > 4 * $b.price].$b.price`: `1`,
		`orders#$i{sku: $i}`:            `{"b":[0,2],"a":1}`,
		`orders.tags.(%.sku & %.%.tax)`: `["b0.2","b0.2","a0.2"]`,
		`[$count(**), $count(*)]`:       `[17,6]`,
		`[nope]#$i.x`:                   `undefined`,
		// Functions
		`($f := function($n, $t) { $n = 0 ? $t : $f($n - 1, $t + $n) }; $f(50000, 0))`: `1250025000`,
		`($f := $substring(?, 0, 2) ~> $uppercase; $f(name))`:                          `"AD"`,
		`$map(orders, function($o, $i) { $i & $o.sku })`:                               `["0b","1a","2b"]`,
		`$reduce([1..4], function($a, $b) { $a * $b })`:                                `24`,
		`$sort(orders, function($a, $b) { $a.price > $b.price }).price`:                `[1,2.50,10]`,
		`$distinct([1, "1", [[1]], {"a": 1, "b": 2}, {"b": 2, "a": 1}, 0, -0, 1])`:     `[1,"1",[[1]],{"a":1,"b":2},0]`,
		`[$keys(orders), $spread(3), $zip([1, 2], [3])]`:                               `["z","sku","price","tags",3,[1,3]]`,
		`$merge([{"a": 1}, $sift(orders[0], function($v, $k) { $k = "z" })])`:          `{"a":1,"z":1}`,
		`name.$length()`:           `9`,
		`$eval("$sum($)", [1, 2])`: `3`,
		// Text
		`[$substring("a😀bc", 1, 2), $pad("é", -3, "ab"), $uppercase("ß"), $trim(" a \n b ")]`: `["😀b","abé","SS","a b"]`,
		`"😀" < "\uffff"`:                                `true`,
		`$match("😀ab", /(x)?b/)`:                        `{"match":"b","index":3,"groups":[null]}`,
		`$replace("hello", /(l)\1(?=o)/, "[$0$1$$]")`:   `"he[lll$]o"`,
		`$split("a1b22c", /\d+/, 2)`:                    `["a","b"]`,
		`name ~> /b/i`:                                  `{"match":"B","start":4,"end":5,"groups":[]}`,
		`[$base64encode("é"), $base64decode("aGk")]`:    `["6Q==","hi"]`,
		`[$encodeUrl("/a b?é"), $decodeUrl("%2F+%41")]`: `["/a%20b?%C3%A9","%2F+A"]`,
		// Numbers and times
		`[$round(2.5), $round(2.675, 2), $round(0.49999999999999994), $round(4503599627370497, -0)]`: `[2,2.68,0,4503599627370497]`,
		`[$power(10, 99), $power(8, 1/3), $power(-2, -3), $number("0x1F")]`:                          `[1e+99,2,-0.125,31]`,
		`[$formatNumber(1234.5, "#,##0.00 metres"), $formatNumber(1.015, "0.00")]`:                   `["1,234.50 metres","1.02"]`,
		`[0, -1234].$formatNumber("0.0e0")`:                                                          `["0.0e0","-1.2e3"]`,
		`["w;o", "I", "a", "#,##0"].$formatInteger(1999, $)`:                                         `["one thousand, nine hundred and ninety-ninth","MCMXCIX","bxw","1,999"]`,
		`[$parseInteger("twelve thousand and five", "w"), $formatBase(1e20, 16)]`:                    `[12005,"56bc75e2d63100000"]`,
		`$fromMillis(1609459200000, "[FNn,3-3] [D1o] [MNn] [X]-W[W] [h][P] [z]", "+0100")`:           `"Fri 1st January 2020-W53 1am GMT+01:00"`,
		`[$toMillis("2021-01-01T01:00:00.1239+01:00"), $toMillis("1/2/1970", "[M]/[D]/[Y]")]`:        `[1609459200123,86400000]`,
		`["[Y] [M]", "[M] [Y]"].$fromMillis($toMillis("1970 1971", $), "[Y]")`:                       `["2134","2135"]`,
		// Errors
		`name + 1`:                `T2001: the left side of + must be a number, got the string "Ada Byron"`,
		`tax < "1"`:               `T2009: the sides of < must be of one type, got the number 0.20 and the string "1"`,
		`$length(tax)`:            `T0410: argument 1 of $length: expected string, got the number 0.20`,
		`$substring(name, "1")`:   `T0410: argument 2 of $substring: expected number, got the string "1"`,
		`$count(1, 2)`:            `T0410: argument 2 of $count is one too many`,
		`$power(2, nope)`:         `D3061: the number 2 to the power of nothing is no JSON number`,
		`$map([1])`:               `T0410: $map needs more than the 1 argument(s) it got`,
		`$sum(orders.sku)`:        `T0412: argument 1 of $sum must be an array of numbers, but holds the string "b"`,
		`sum(1)`:                  `T1005: sum is not a function; did you mean $sum?`,
		`$nope()`:                 `T1006: Attempted to invoke a non-function`,
		`{"a": 1, "a": 2}`:        `D1009: the key "a" is defined more than once`,
		`[1 / 0]`:                 `D1001: the number Infinity is out of range`,
		`{"f": $sum}`:             `U1002: the result is or holds a function, which is not data`,
		`$assert(false, "no")`:    `D3141: no`,
		`$toMillis("2020-13-01")`: `D3110: the string "2020-13-01" is no ISO 8601 timestamp`,
		`$eval("1 +")`:            `D3120: the expression given to $eval is malformed: S0207: the expression ends too early`,
	} {
		if got := outcome(evaluate(t.Context(), source, input, Options{})); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestErrorPositions(t *testing.T) {
	for source, want := range map[string]string{
		`"😀" + 1`:                          "T2001 at 6",
		`1 + $length(1)`:                   "T0410 at 12",
		`$map([1], function($x) { -"a" })`: "D1002 at 5",
		`a[1`:                              "S0203 at 3",
		`a.1 b`:                            "S0201 at 5",
		`a.1`:                              "S0213 at 3",
		`"a\q"`:                            "S0103 at 3",
		`$match("a", /a**/)`:               "S0303 at 17",
		`%.a`:                              "S0217 at 1",
		`function($x)<s<n>>{ $x }`:         "S0401 at 15",
	} {
		_, err := evaluate(t.Context(), source, nil, Options{})
		failure, _ := errors.AsType[*Error](err)
		if failure == nil || fmt.Sprint(failure.Code, " at ", failure.Position) != want {
			t.Errorf("%s: got %#v, want %s", source, failure, want)
		}
	}
}

func TestOptions(t *testing.T) {
	readings := 0
	options := Options{
		Variables: value.ObjectOf(value.M("n", value.Int(2)), value.M("count", value.String("mine"))),
		Functions: map[string]*Function{
			"eval": nil,
			"echo": NewFunction("<an?:a>", func(c Call) (value.Value, error) {
				return value.List{c.Args[0].(value.List), value.Bool(c.Args[1] == nil), value.Float(c.Random())}, nil
			}),
			"sum":  NewFunction("<:n>", func(Call) (value.Value, error) { return nil, errors.New("broken") }),
			"fail": NewFunction("<:n>", func(Call) (value.Value, error) { return nil, &Error{Code: "X1", Message: "own"} }),
		},
		Now:    func() time.Time { readings++; return time.UnixMilli(int64(readings) * 1000) },
		Random: func() float64 { return 0.25 },
	}
	for source, want := range map[string]string{
		`[$n, $count, $random(), $shuffle([1, 2, 3])]`: `[2,"mine",0.25,3,1,2]`,
		`($n := nope; $n)`:      `undefined`,
		`$echo([1, 2].($ * 2))`: `[[2,4],true,0.25]`,
		`$echo(1, 2)`:           `[[1],false,0.25]`,
		`$echo(1, "2")`:         `T0410: argument 2 of $echo: expected number, got the string "2"`,
		`[$now(), $millis()]`:   `["1970-01-01T00:00:01.000Z",1000]`,
		`$eval("1")`:            `T1006: Attempted to invoke a non-function`,
		`$sum()`:                `D3137: broken`,
		`$fail()`:               `X1: own`,
	} {
		readings = 0
		if got := outcome(evaluate(t.Context(), source, nil, options)); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestTransformLeavesSharedDataAlone(t *testing.T) {
	input := parseJSON(t, orders)
	if _, err := evaluate(t.Context(), `$ ~> |[$, orders, $$, $$.orders]|{"n": 1}, "sku"|`, input, Options{}); err != nil {
		t.Fatal(err)
	}
	if got := value.JSON(input); got != orders {
		t.Errorf("the input became %s", got)
	}
}

func TestConcurrentEvaluations(t *testing.T) {
	expr, err := Compile(`($x := $; $replace("n", /n/, function($m) { $string($sum([1..$x])) }))`)
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for worker := range 8 {
		group.Go(func() {
			for n := worker + 1; n < 200; n++ {
				if got, want := outcome(expr.Eval(context.Background(), value.Int(n), Options{})), fmt.Sprintf(`"%d"`, n*(n+1)/2); got != want {
					t.Errorf("for %d: got %s, want %s", n, got, want)
				}
			}
		})
	}
	group.Wait()
}

package intrinsic

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cliplan/lang/property"
	"cliplan/lang/value"
	"cliplan/steps/asl/jsonpath"
)

type testEnv struct{}

func (testEnv) Input() value.Value {
	v, _ := value.ParseJSON(`{"o":{"a":1,"b":["x",null]},"p":{"b":2,"c":3},"n":[1,2,3],"t":"<{}>",
		"twice":[1,1.0,"1",{"a":1,"b":2},{"b":2,"a":1},0,-0],"long":"` + strings.Repeat("é", maxText+1) + `"}`)
	return v
}
func (testEnv) Context() value.Value        { return value.ObjectOf(value.M("Name", value.String("run"))) }
func (testEnv) Variable(string) value.Value { return value.Int(5) }
func (testEnv) Random() float64             { return 0.999 }
func (testEnv) UUID() string                { return "id" }

func run(text string) (value.Value, error) {
	c, err := Parse(text)
	if err != nil {
		return nil, err
	}
	return c.Eval(testEnv{})
}

func TestValues(t *testing.T) {
	for _, row := range [][2]string{
		{`Array()`, `[]`},
		{`Array( 'a,b' , -1.50, true, null, $v, $$.Name, $.n[0,1], States.UUID() )`, `["a,b",-1.50,true,null,5,"run",[1,2],"id"]`},
		{`Array('it\'s \{\} \\')`, `["it's {} \\"]`},
		{`ArrayContains($.twice, $.p)`, `false`}, {`ArrayContains($.n, 2.0)`, `true`},
		{`ArrayGetItem($.n, 2)`, `3`}, {`ArrayGetItem($.n, 5)`, `null`}, {`ArrayLength($.n[?(@ > 1)])`, `2`},
		{`ArrayPartition($.n, 2)`, `[[1,2],[3]]`}, {`ArrayPartition(States.Array(), 2)`, `[]`},
		{`ArrayRange(1, 9, 9)`, `[1]`}, {`ArrayRange(3, 0, -2.6)`, `[3,1]`}, {`ArrayRange(1.7, 3, 1)`, `[1,2,3]`}, {`ArrayRange(3, 0, 1)`, `[]`},
		{`ArrayLength(States.ArrayRange(1, 1000, 1))`, `1000`},
		{`ArrayUnique($.twice)`, `[1,"1",{"a":1,"b":2},0]`},
		{`Base64Encode('é?')`, `"w6k/"`}, {`Base64Decode('YQ==')`, `"a"`}, {`Base64Decode('YQ')`, `"a"`}, {`Base64Decode('%%%')`, `""`},
		{`Hash(42, 'MD5')`, `"a1d0c6e83f027327d8461063f4ac58a6"`},
		{`Format('\{{}\} \{\} {}', 3, null)`, `"{3} {} null"`}, {`Format('{}', $.o)`, `"{a=1, b=[x, null]}"`},
		{`Format($.t, '\{\}')`, `"<{}>"`}, {`Format('')`, `""`},
		{`Hash('abc', 'MD5')`, `"900150983cd24fb0d6963f7d28e17f72"`}, {`Hash('abc', 'SHA-1')`, `"a9993e364706816aba3e25717850c26c9cd0d89d"`},
		{`JsonMerge($.o, $.p, false)`, `{"a":1,"b":2,"c":3}`},
		{`JsonToString($.o)`, `"{\"a\":1,\"b\":[\"x\",null]}"`},
		{`StringToJson('{"a": 1, "a": 2}')`, `{"a":2}`}, {`StringToJson(' ')`, `null`},
		{`MathAdd(-2.5, 1.5)`, `0`}, {`MathAdd(2147483646, 1)`, `2147483647`},
		{`MathRandom(1, 10)`, `9`}, {`MathRandom(0, 1000, 7)`, `236`}, {`MathRandom(0, 10, 1)`, `5`}, {`MathRandom(0, 16, 42)`, `11`},
		{`StringSplit('a.b+,c', '.+,')`, `["a","b","c"]`}, {`StringSplit(',,', ',')`, `[]`},
	} {
		if got, err := run(prefix + row[0]); err != nil || value.JSON(got) != row[1] {
			t.Errorf("%s: got %v, %v; want %s", row[0], got, err, row[1])
		}
	}
}

func wantErrors[E error](t *testing.T, rows [][2]string) {
	t.Helper()
	for _, row := range rows {
		_, err := run(prefix + row[0])
		if _, ok := errors.AsType[E](err); !ok || !strings.Contains(err.Error(), row[1]) {
			t.Errorf("%s: got %v, want a %T with %q", row[0], err, *new(E), row[1])
		}
	}
}

func TestRefusals(t *testing.T) {
	wantErrors[*Error](t, [][2]string{
		{`ArrayLength($.o)`, "argument 1 must be an array"}, {`ArrayLength()`, "too few"}, {`UUID(1)`, "too many"},
		{`ArrayGetItem($.n, 3)`, "outside"}, {`ArrayGetItem($.n, -1)`, "outside"}, {`ArrayPartition($.n, 0)`, "at least 1"},
		{`ArrayRange(0, 1000, 1)`, "more than 1000"}, {`ArrayRange(0, 1, 0)`, "not be 0"},
		{`Base64Encode($.long)`, "10001 characters"}, {`Base64Decode('Y')`, "not Base64"}, {`Hash('a', 'sha1')`, "algorithm"},
		{`Format('{} {}', 1)`, "2 {} for 1"}, {`Format('a', 1)`, "0 {} for 1"}, {`Format('{"a": {}}', 1)`, "matching '}' not found"},
		{`JsonMerge($.o, $.p, true)`, "Deep merge not supported"}, {`JsonMerge($.o, $.n, false)`, "must be an object"},
		{`MathAdd('1', 1)`, "must be a number"}, {`MathAdd(2147483648, 0)`, "between"}, {`MathRandom(1, 1)`, "greater"},
		{`StringToJson('a')`, "not JSON"}, {`MathAdd(2147483647, 1)`, "32 bits"}, {`Hash(null, 'MD5')`, "must be a string"},
	})
	wantErrors[*PathError](t, [][2]string{{`Array(States.Array($.no))`, "Invalid path '$.no'"}})
	wantErrors[*jsonpath.SyntaxError](t, [][2]string{
		{`Fromat('a')`, `did you mean "States.Format"`}, {`UUID`, `expected "("`}, {`Array(1`, `expected "," or ")"`},
		{`Array(1,)`, "expected a path"}, {`Array("a")`, "single quotes"}, {`Array('a)`, "never closed"},
		{`Array('\"')`, "backslash"}, {`Array($.)`, "expected a key"}, {`Array()[0]`, "after the call"},
		{strings.Repeat("Array(States.", maxNesting) + "UUID(" + strings.Repeat(")", maxNesting+1), "only 10 deep"},
	})
}

func TestCheckAndPaths(t *testing.T) {
	c, _ := Parse(`States.Array($.a, States.Format('{} {}', $b))`)
	if got := fmt.Sprint(slices.Collect(c.Paths())); got != "[$.a $b]" {
		t.Errorf("paths: got %s", got)
	}
	if err := c.Check(); err == nil || !strings.Contains(err.Error(), "2 {} for 1") {
		t.Errorf("Check: got %v", err)
	}
	if c, _ = Parse(`States.Format('{}', $.a)`); c.Check() != nil {
		t.Errorf("Check: got %v", c.Check())
	}
}

func TestEscapedTextSurvivesFormat(t *testing.T) {
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`, `{`, `\{`, `}`, `\}`).Replace
	property.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune(`\'{}",) $aé`))).Draw(t, "text")
		got, err := run(fmt.Sprintf("States.Format('%s{}', '%[1]s')", escape(text)))
		if err != nil || got != value.String(text+text) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(`States.Format('\{{}', States.ArrayGetItem(States.ArrayPartition($.n[*], 2), 0))`)
	f.Add(`States.JsonMerge(States.StringToJson('{}'), $.o, false)`)
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := run(text); (v == nil) == (err == nil) {
			t.Errorf("%s gives %v and %v", text, v, err)
		}
	})
}

package value

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"cliplan/lang/property"
)

func anyValue(depth int) *rapid.Generator[Value] {
	return rapid.Custom(func(t *rapid.T) Value {
		switch rapid.IntRange(0, min(3+2*depth, 5)).Draw(t, "kind") {
		case 0:
			return Null{}
		case 1:
			return Bool(rapid.Bool().Draw(t, "bool"))
		case 2:
			n, _ := ParseNumber(rapid.StringMatching(`-?(0|[1-9][0-9]{0,25})(\.[0-9]{1,25})?([eE][-+]?[0-9]{1,2})?`).Draw(t, "number"))
			return n
		case 3:
			return String(rapid.String().Draw(t, "string"))
		case 4:
			return List(rapid.SliceOfN(anyValue(depth-1), 0, 4).Draw(t, "list"))
		}
		o := NewObject(0)
		for _, key := range rapid.SliceOfN(rapid.String(), 0, 20).Draw(t, "keys") {
			o.Set(key, anyValue(depth-1).Draw(t, "member"))
		}
		return o
	})
}

func TestAValueSurvivesARoundTrip(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		v := anyValue(2).Draw(t, "value")
		text := JSON(v)
		if size := Size(v, 1<<30); size != len(text) {
			t.Fatalf("Size is %d for %s", size, text)
		}
		if size := len(text) + indentation(v, 0); size != len(IndentedJSON(v)) {
			t.Fatalf("the indented size is %d for %s", size, text)
		}
		for _, written := range []string{text, IndentedJSON(v)} {
			back, err := ParseJSON(written)
			if err != nil || JSON(back) != text || !Equal(back, v) {
				t.Fatalf("%s came back as %v, %v", written, back, err)
			}
		}
	})
}

func TestEqual(t *testing.T) {
	for _, row := range []struct {
		a, b string
		want bool
	}{
		{`1`, `1.0`, true}, {`100`, `1e2`, true}, {`0`, `-0`, true}, {`1`, `"1"`, false},
		{`9007199254740993`, `9007199254740992`, false}, {`0.1`, `0.10000000000000001`, false},
		{`{"a":1,"b":2}`, `{"b":2,"a":1}`, true}, {`{"a":null}`, `{}`, false}, {`{"a":null}`, `{"b":null}`, false},
		{`[1,2]`, `[2,1]`, false}, {`[]`, `{}`, false}, {`"\u00e9"`, `"e\u0301"`, false}, {`null`, `false`, false},
	} {
		a, _ := ParseJSON(row.a)
		b, _ := ParseJSON(row.b)
		if Equal(a, b) != row.want || Equal(b, a) != row.want {
			t.Errorf("Equal(%s, %s) is not %t", row.a, row.b, row.want)
		}
	}
}

// A decoding gives JSON, or an error with some text.
type decoding struct{ text, want, wantError string }

func checkDecodings(t *testing.T, decode func(string) (Value, error), rows []decoding) {
	t.Helper()
	for _, row := range rows {
		switch v, err := decode(row.text); {
		case row.wantError == "" && (err != nil || JSON(v) != row.want):
			t.Errorf("%.60q gave %v, %v; want %s", row.text, v, err, row.want)
		case row.wantError != "" && (err == nil || !strings.Contains(err.Error(), row.wantError)):
			t.Errorf("%.60q gave the error %v; want %q", row.text, err, row.wantError)
		}
	}
}

func TestJSON(t *testing.T) {
	checkDecodings(t, ParseJSON, []decoding{
		{text: ` {"b": 1.10, "a": [915785e5]}` + "\r\n", want: `{"b":1.10,"a":[915785e5]}`},
		{text: `"\ud83d\ude00\/"`, want: `"😀/"`},
		{text: "{\"a\": 1,\n \"a\": 2}", wantError: "line 2"},
		{text: `[1,]`, wantError: "line 1"},
		{text: `{} {}`, wantError: "column 4"},
		{text: `01`, wantError: "line 1"},
		{text: ``, wantError: "line 1"},
		{text: `1e1001`, wantError: "exponent limit"},
		{text: strings.Repeat("[", 100_000), wantError: "nesting limit"},
	})
	checkDecodings(t, JSONOptions{Comments: true}.Parse, []decoding{{text: "// a\n[1, /* b */ \"//\",]", want: `[1,"//"]`}})
	checkDecodings(t, func(text string) (Value, error) { return ParseJSONL(text) }, []decoding{
		{text: "1\r\n\r\n{}\n", want: `[1,{}]`},
		{text: "1\n\n{\n", wantError: "line 3"},
	})
}

func TestYAML(t *testing.T) {
	checkDecodings(t, ParseYAML, []decoding{
		{text: "b: 1.10\r\na: [yes, 2026-01-02, ~, 0x1f, '1']\r\n", want: `{"b":1.10,"a":["yes","2026-01-02",null,31,"1"]}`},
		{text: "a: &x {k: 1}\nb: {<<: *x, l: 2}", want: `{"a":{"k":1},"b":{"l":2,"k":1}}`},
		{text: "a: |\r\n  x\r\n  y\r\n", want: `{"a":"x\ny\n"}`},
		{text: "", want: `null`},
		{text: "a: \"x\u0085y \u2028 z\"", want: "{\"a\":\"x\u0085y \u2028 z\"}"},
		{text: "<<: {a: 1}\n<<: {a: 2}", wantError: "<< is written twice"},
		{text: "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 400) + "]", wantError: "yaml_nodes limit"},
		{text: "[" + strings.Repeat("1,", 5_000_001), wantError: "yaml_nodes limit"},
		{text: "a: 1\na: 2", wantError: "line 2"},
		{text: "a: 1\n---\nb: 2", wantError: "document"},
		{text: "a: !what 1", wantError: "!what"},
		{text: "a: &a [*a]", wantError: "inside the value that it names"},
		{text: "a:\n\tb: 1", wantError: "line 2"},
	})
}

func TestCSV(t *testing.T) {
	const rows = `[{"id":"007","name":"a b"},{"id":"2","name":""}]`
	checkDecodings(t, func(text string) (Value, error) {
		table, err := CSVOptions{}.Parse(text)
		return table.Rows, err
	}, []decoding{
		{text: "id,name\n007,a b\n2,\n", want: rows},
		{text: "id;name\r\n007;a b\r\n;\r\n2;\r\n\r\n", want: rows},
		{text: "\nid\tname\n007\ta b\n2\t", want: rows},
		{text: "id,name,\n007,\"a b\",\n2,,\n", want: rows},
		{text: "a,b\n\"x,\"\"y\"\"\r\nz\",1", want: `[{"a":"x,\"y\"\nz","b":"1"}]`},
		{text: "Orders\nid,name\n1,a\n", wantError: "header_row"},
		{text: "id,id\n1,2\n", wantError: `"id"`},
		{text: "id,name\n1,a,b\n", wantError: "line 2"},
		{text: "id,name\n1,\"a\n", wantError: "line 2"},
	})
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a":[1.5e3,null,"\u00e9\n"]}`, `-0`, `[[],{}]`, `"\ud800"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := JSONOptions{RepeatedKeys: true}.Parse(text)
		if err == nil && !json.Valid([]byte(text)) || err != nil && json.Valid([]byte(text)) && utf8.ValidString(text) && !strings.Contains(err.Error(), "limit") {
			t.Fatalf("encoding/json disagrees with the error %v", err)
		}
		if err == nil && !json.Valid([]byte(JSON(v))) {
			t.Fatalf("it was written back as %q", JSON(v))
		}
	})
}

// placed fails unless err is nil or has a place within text.
func placed(t *testing.T, text string, err error) {
	if e, ok := errors.AsType[*SyntaxError](err); err != nil && (!ok || e.Offset < 0 || e.Offset > len(text)) {
		t.Fatalf("the error has no place in the text: %#v", err)
	}
}

func FuzzYAML(f *testing.F) {
	for _, seed := range []string{"a: &x [1, {b: é}]\nc: *x\n", "- |\n  x\n- !!str 1\n", "<<: {a: 1}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tree, err := YAMLOptions{}.ParseTree(text)
		if placed(t, text, err); err == nil && (tree.Span.Start > tree.Span.End || tree.Span.End > len(text)) {
			t.Fatalf("the span %v is not in the text", tree.Span)
		}
	})
}

func FuzzCSV(f *testing.F) {
	f.Add("a;b\r\n\"1\"\"\";2\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		table, err := CSVOptions{}.Parse(text)
		placed(t, text, err)
		for _, row := range table.Rows {
			if err == nil && row.(*Object).Len() != len(table.Columns) {
				t.Fatalf("the row %s does not have the columns %q", JSON(row), table.Columns)
			}
		}
	})
}

package jsonata

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// A suiteCase is one case of JSONata's own test suite.
type suiteCase struct {
	Expr            json.RawMessage
	ExprFile        string `json:"expr-file"`
	Data            json.RawMessage
	Dataset         string
	Bindings        *value.Object
	Result          json.RawMessage
	Unordered       bool
	UndefinedResult bool
	Code            string
	Error           struct{ Code string }
	Timelimit       int
	Depth           int64
}

func TestLanguageSuite(t *testing.T) {
	const suite = "../../../shared/corpus/jsonata"
	files, _ := filepath.Glob(suite + "/groups/*/*.json")
	if len(files) == 0 {
		t.Skip("JSONata's test suite is not in ../shared/corpus/jsonata")
	}
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	count := 0
	for _, file := range files {
		text := strings.TrimSpace(read(file))
		if text[0] != '[' {
			text = "[" + text + "]"
		}
		var cases []suiteCase
		if err := json.Unmarshal([]byte(text), &cases); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		for _, c := range cases {
			count++
			var source string
			if c.ExprFile != "" {
				source = read(filepath.Join(filepath.Dir(file), c.ExprFile))
			} else if err := json.Unmarshal([]byte(strings.ReplaceAll(string(c.Expr), `'\uD800'`, `'\\uD800'`)), &source); err != nil {
				// Half a surrogate pair has no UTF-8, so JSONata's own escape carries it.
				t.Fatalf("%s: %v", file, err)
			}
			if c.Dataset != "" {
				c.Data = []byte(read(suite + "/datasets/" + c.Dataset + ".json"))
			}
			t.Run(strings.TrimPrefix(file, suite), func(t *testing.T) { c.check(t, source) })
		}
	}
	t.Logf("%d cases", count)
}

func (c suiteCase) check(t *testing.T, source string) {
	options := Options{Variables: c.Bindings}
	if c.Code == CodeLimit {
		options.Timeout = 50 * time.Millisecond
		setLimit(t, limit.JSONataDepth, c.Depth)
	}
	got, err := evaluate(context.Background(), source, parseJSON(t, string(c.Data)), options)
	if code := c.Code + c.Error.Code; code != "" {
		if failure := (*Error)(nil); !errors.As(err, &failure) || failure.Code != code {
			t.Errorf("%s\ngot %s, %v; want the error %s", source, value.Describe(got), err, code)
		}
		return
	}
	want := parseJSON(t, string(c.Result))
	if c.Unordered {
		for _, side := range []value.Value{got, want} {
			list, _ := side.(value.List)
			slices.SortFunc(list, func(a, b value.Value) int { return strings.Compare(value.JSON(a), value.JSON(b)) })
		}
	}
	if err != nil || !value.Equal(got, want) {
		t.Errorf("%s\n got %s, %v\nwant %s", source, value.JSON(got), err, value.JSON(want))
	}
}

func evaluate(ctx context.Context, source string, input value.Value, options Options) (value.Value, error) {
	expr, err := Compile(source)
	if err != nil {
		return nil, err
	}
	return expr.Eval(ctx, input, options)
}

// parseJSON gives nil for no text.
func parseJSON(t testing.TB, text string) value.Value {
	if text == "" {
		return nil
	}
	v, err := value.JSONOptions{RepeatedKeys: true}.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func setLimit(t testing.TB, l *limit.Limit, n int64) {
	old := l.Max
	l.Max = n
	t.Cleanup(func() { l.Max = old })
}

package expr

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/fn"
	"cliplan/lang"
	"cliplan/lang/value"
)

type names map[string]value.Value

func (n names) Lookup(name string) value.Value         { return n[name] }
func (n names) Names() []string                        { return []string{"text", "count"} }
func (n names) Use(v value.Value) (value.Value, error) { return v, nil }
func (n names) Member(value.Value, string) (value.Value, error) {
	return nil, errors.New("there are no references here")
}

// evaluate returns the value of text as JSON, or its errors after a "!".
func evaluate(dir, text string, checking bool) string {
	e, diags := lang.ParseExpr(&lang.Source{Text: text})
	if !diags.HasErrors() {
		Prepare(e, lang.Data, false)
		scope := names{"text": value.Unknown{Type: cty.String}, "count": value.Unknown{Type: cty.Number}}
		getenv := func(name string) (string, bool) { return "set", name == "SET" }
		w := Walk{Context: context.Background(), Scope: scope, Functions: Functions(), Host: &fn.Host{Files: &lang.Files{Dir: dir}, Getenv: getenv, Checking: checking}}
		var v value.Value
		if v, diags = w.Eval(e); !diags.HasErrors() && value.Holds(v, value.UnknownKind) {
			return "unknown"
		} else if !diags.HasErrors() {
			return value.JSON(v)
		}
	}
	got := ""
	for _, d := range diags {
		got += "!" + d.Summary
	}
	return got
}

// checkFile evaluates each `EXPRESSION  =>  JSON` line of a file. After a "!" stands part of the error wanted.
func checkFile(t *testing.T, name string, modes ...bool) {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	dir, _ := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		text, want, ok := strings.Cut(strings.TrimSpace(line), "  =>  ")
		for i := 0; ok && i < len(modes); i++ {
			got := evaluate(dir, text, modes[i])
			if part, failure := strings.CutPrefix(want, "!"); got != want && !(failure && got[0] == '!' && strings.Contains(got, part)) {
				t.Errorf("%s\n got %s\nwant %s", text, got, want)
			}
		}
	}
}

func TestExpressions(t *testing.T) { checkFile(t, "expressions.txt", false, true) }
func TestFunctions(t *testing.T)   { checkFile(t, "functions.txt", false, true) }
func TestChecking(t *testing.T)    { checkFile(t, "checking.txt", true) }

func TestEveryFunctionHasAWorkingExample(t *testing.T) {
	for _, f := range Declarations() {
		if f.Doc == "" || f.Section == "" || !strings.Contains(f.Example, f.Name+"(") {
			t.Errorf("%s lacks a description, a section or an example", f.Name)
		}
		if got := evaluate(t.TempDir(), f.Example, true); got[0] == '!' && !strings.Contains(got, "cannot read") && !strings.Contains(got, "is not set") {
			t.Errorf("%s: %s", f.Example, got)
		}
	}
}

// FuzzEval holds that what lint accepts has the same value in a run.
func FuzzEval(f *testing.F) {
	f.Add(`[for k, v in merge({a = 1}, {b = [2.5]}) : "${k}${try(v[0] * 2, v)}" if k != "c"]`)
	f.Add(`formatdate("DD MMM YYYY 'at' hh:mm ZZZ", "2026-01-02T03:04:05Z")`)
	f.Add(`format("%5s|%v", substr("héllo", 1, -1), slice(range(4), 1, 3))`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, unfit := range []string{"file", "data", "jq", "jsonata", "text", "count", "time"} {
			if strings.Contains(text, unfit) {
				return
			}
		}
		checked := evaluate("/", text, true)
		if run := evaluate("/", text, false); checked[0] != '!' && run != checked || strings.Contains(checked, "() failed") {
			t.Fatalf("lint gives %s, and a run %s", checked, run)
		}
	})
}

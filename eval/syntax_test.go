package eval_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/property"
	"cliplan/lang/value"
)

// A spelling is one expression in both syntaxes.
type spelling struct{ hcl, yaml string }

func spellText(text string) spelling {
	escaped := strings.NewReplacer("${", "$${", "%{", "%%{").Replace(text)
	return spelling{lang.PrintExpr(lang.Place{}.Quote(text)), value.JSON(value.String(escaped))}
}

func joinSpellings(parts []spelling, hcl, yaml string) spelling {
	var a, b []string
	for _, part := range parts {
		a, b = append(a, part.hcl), append(b, part.yaml)
	}
	return spelling{fmt.Sprintf(hcl, strings.Join(a, ",  ")), fmt.Sprintf(yaml, strings.Join(b, ", "))}
}

// drawExpectation returns a value and an expectation that it mostly meets.
func drawExpectation(t *rapid.T, depth int) (value.Value, spelling) {
	choose := func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "choice") }
	scalar := func() (value.Value, spelling) {
		all, _ := value.ParseJSON(`[1, 1.10, 9007199254740993, null, true, "", "1", "no", "null", "a\n\"b\\", "${x} %{y}", "\u00e9", "e\u0301"]`)
		v := rapid.SampledFrom(all.(value.List)).Draw(t, "scalar")
		if text, ok := v.(value.String); ok {
			return v, spellText(string(text))
		}
		return v, spelling{value.JSON(v), value.JSON(v)}
	}
	if depth == 0 {
		got, want := scalar()
		if choose(4) == 3 {
			_, want = scalar()
		}
		return got, want
	}
	a, wantA := drawExpectation(t, choose(depth))
	b, wantB := drawExpectation(t, choose(depth))
	list, object := value.List{a, b}, value.ObjectOf(value.M("a", a), value.M("b", b))
	forms := []struct {
		got       value.Value
		hcl, yaml string
	}{
		{list, "[%s]", "[%s]"},
		{list, "exactly([%s])", "!exactly [%s]"},
		{value.List{b, a}, "unordered([%s])", "!unordered [%s]"},
		{list, "in_order([%s])", "!in_order [%s]"},
		{list, "consecutive([%s])", "!consecutive [%s]"},
		{b, "one_of(%s)", "!one_of [%s]"},
		{a, "all_of(%s)", "!all_of [%s]"},
		{list, "every(one_of(%s))", "!every [!one_of [%s]]"},
		{value.Int(7), "not(one_of(%s))", "!not [!one_of [%s]]"},
		{object, "subset({a=one_of(%s),c=absent()})", "!subset {a: !one_of [%s], c: !absent }"},
	}
	form := forms[choose(len(forms))]
	return form.got, joinSpellings([]spelling{wantA, wantB}, form.hcl, form.yaml)
}

func TestSyntaxChangesNoVerdict(t *testing.T) {
	seen := map[bool]bool{}
	property.Check(t, func(t *rapid.T) {
		got, want := drawExpectation(t, 3)
		out := spellText(value.JSON(value.List{got}))
		hcl := fmt.Sprintf("toy \"a\" {\nout=%s\n  expect {out=as_json(unordered([%s]))}\n}\n", out.hcl, want.hcl)
		yaml := fmt.Sprintf("---\ntoy:\n  a:\n    out: %s\n    expect: {out: !as_json [!unordered [%s]]}\n", out.yaml, want.yaml)
		run := func(text string) []string { return outcomes(t, &journal{}, text, eval.Options{Jobs: 1}, eval.Filter{}) }
		first := run(hcl)
		seen[strings.HasSuffix(first[0], "passed")] = true
		for _, other := range []string{yaml, string(lang.Format([]byte(hcl)))} {
			if second := run(other); !slices.Equal(first, second) {
				t.Fatalf("%s gives %q, but\n%s gives %q", hcl, first, other, second)
			}
		}
	})
	if len(seen) != 2 {
		t.Error("the plans all ended alike, so they show little")
	}
}

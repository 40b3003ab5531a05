package expr

import (
	"context"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cliplan/eval/fn"
	"cliplan/lang"
	"cliplan/lang/property"
	"cliplan/lang/value"
)

// drawExpr returns the text of an expression that mostly gives a number.
func drawExpr(t *rapid.T, depth int) string {
	forms := []string{"1", "-2", "0.50", "1e2", "9007199254740993", "-(0.50)"}
	if depth > 0 {
		forms = append(forms, "@+@", "@ - @", "@ -@", "@*@", "@/ 8", "@%7", "-@", "- -@", "(@)", "@<@?@:@", "!(@==@)&&true||false?@:@", "(true?false:true)?@:@",
			"[@,@][1]", "[[@]].0[0]", "{a=@,(@)=1}.a", `{"for"=@}["for"]`, "[{a=@}][*].a[0][0]", "([{a=@}][*].a)[0]", "([{a=@}].*.a)[0]", "max([@,@]...)", "try({}.a,@)",
			"sum([for i,x in [@,@]:x if i>=0])", "{for x in [@]:\"k\"=>x...}.k[0]", `tonumber("${@}")`, `length("a$${${@}$${b}")`, `length("%{for x in [@]} ${x} %{~endfor}")`,
			`length("%{if @>1}é%{else}e\u0301e%{endif}")`, "length(<<-X\n  a ${@}\n   b\n  X\n)")
	}
	parts := strings.Split(rapid.SampledFrom(forms).Draw(t, "form"), "@")
	text := parts[0]
	for _, part := range parts[1:] {
		text += drawExpr(t, depth-1) + part
	}
	return text
}

func TestRespellingChangesNoValue(t *testing.T) {
	values := 0
	property.Check(t, func(t *rapid.T) {
		text := drawExpr(t, 3)
		e, diags := lang.ParseExpr(&lang.Source{Text: text})
		if diags.HasErrors() {
			t.Fatal(text, diags)
		}
		want := evaluate("/", text, false)
		if want[0] != '!' {
			values++
		}
		for how, other := range map[string]string{"printed": lang.PrintExpr(e), "formatted": string(lang.Format([]byte(text)))} {
			if got := evaluate("/", other, false); got != want && (got[0] != '!' || want[0] != '!') {
				t.Fatalf("%s gives %s, but %s as %s gives %s", text, want, how, other, got)
			}
		}
	})
	if values < 50 {
		t.Errorf("only %d expressions had a value", values)
	}
}

func drawValue(t *rapid.T, depth int) value.Value {
	pieces := rapid.SampledFrom([]string{
		"a", " ", "\n", "\r", "\t", "\x00", "\x7f", "\u0085", "\u00a0", "\u2028", "\ufeff", "e\u0301", "😀", "\U000e0001",
		"$", "%", "{", "}", `"`, "'", `\`, ": ", " #", "- ", "<<", "null", "no", "1", "for", "~", strings.Repeat("k", 1100),
	})
	text := func() string { return strings.Join(rapid.SliceOfN(pieces, 0, 4).Draw(t, "text"), "") }
	size := rapid.IntRange(0, 3).Draw(t, "size")
	switch rapid.IntRange(0, min(2+2*depth, 4)).Draw(t, "kind") {
	case 0:
		return []value.Value{value.Null{}, value.Bool(true), value.Bool(false), value.Int(0)}[size]
	case 1:
		n, _ := value.ParseNumber(rapid.StringMatching(`-?(0|[1-9][0-9]{0,25})(\.[0-9]{1,25})?([eE][-+]?[0-9]{1,3})?`).Draw(t, "number"))
		return n
	case 2:
		return value.String(text())
	case 3:
		return value.ListOf(make([]int, size), func(int) value.Value { return drawValue(t, depth-1) })
	}
	o := value.NewObject(size)
	for range size {
		o.Set(text(), drawValue(t, depth-1))
	}
	return o
}

// Digits, bytes and the order of keys all survive.
func TestAValueSurvivesEveryNotation(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		v := drawValue(t, 3)
		file := &lang.Block{}
		file.Set("v", lang.Place{}.Literal(v))
		printed := strings.TrimPrefix(string(lang.Print(file)), "v = ")
		for _, trip := range []string{printed, "jsondecode(jsonencode(v))", "yamldecode(yamlencode(v))", "yamldecode(jsonencode(v))", `jq(v, ".")`, `jsondecode(base64decode(base64encode(jsonencode(v))))`} {
			e, diags := lang.ParseExpr(&lang.Source{Text: trip})
			if diags.HasErrors() {
				t.Fatal(trip, diags)
			}
			w := Walk{Context: context.Background(), Scope: names{"v": v}, Functions: Functions(), Host: &fn.Host{Files: &lang.Files{}}}
			back, diags := w.Eval(e)
			if trip == "yamldecode(jsonencode(v))" && diags.HasErrors() { // YAML refuses some JSON, such as a long key, but may not misread it
				continue
			} else if diags.HasErrors() || value.JSON(back) != value.JSON(v) {
				t.Fatalf("%s makes %+q of %+q: %v", trip, value.JSON(back), value.JSON(v), diags)
			}
		}
	})
}

package match

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"cliplan/eval/mask"
	"cliplan/lang/property"
	"cliplan/lang/value"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Each case of the file is a "want" line, a "got" line and the verdict.
func TestExplanations(t *testing.T) {
	const path = "testdata/explanations.txt"
	golden, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	var want value.Value
	for line := range strings.Lines(string(golden)) {
		if source, ok := strings.CutPrefix(line, "want "); ok {
			want = must(t, source)
			out.WriteString(line)
		} else if source, ok := strings.CutPrefix(line, "got  "); ok {
			out.WriteString(line + Compare(want, must(t, source), nil).text() + "\n")
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(out.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(golden), out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestSecretsAreMaskedBeforeTheyAreCut(t *testing.T) {
	const secret = "sesame-\"0pen\"-7f3a9c1e"
	var m mask.Masker
	m.Add("key", secret)
	for pad := range 200 {
		text := value.String(strings.Repeat("x", pad) + secret + "\n" + strings.Repeat("y", pad%3))
		for _, got := range []value.Value{text, value.List{text}, value.ObjectOf(value.M(string(text), text))} {
			for _, source := range []string{`"x"`, `[1, 2]`, `{a = 1}`, `as_json(1)`, `as_lines(["a"])`, `lacking("7f3")`, `containing("z")`, `conforming({type = "null"})`} {
				shown := Compare(must(t, source), got, &Env{Mask: m.Mask})
				for i := range shown.Mismatches {
					shown.Mismatches[i].Path = nil // it is data, which reports mask
				}
				if s := shown.text(); strings.Contains(s, "sesa") || strings.Contains(s, "9c1e") {
					t.Fatalf("%s shows the secret:\n%s", source, s)
				}
			}
		}
	}
}

func TestShapesPrintNoValue(t *testing.T) {
	for _, want := range []string{`as_shape({a = "number"})`, `as_json(as_shape({a = "number"}))`, `{b = as_shape("number")}`, `every(as_shape("number"))`, `not(as_shape({a = "string"}))`, `containing(as_shape("number"))`, `[as_shape("null"), 1]`, `unordered([as_shape("null")])`} {
		for _, got := range []string{`"private"`, `{a = "private"}`, `["private"]`, `[{a = "private"}]`, `"{\"a\": private}\n\n"`} {
			if s := Compare(must(t, want), must(t, got), nil).text(); strings.Contains(s, "private") {
				t.Errorf("%s against %s:\n%s", want, got, s)
			}
		}
	}
}

func checkTextDiff(t interface{ Fatalf(string, ...any) }, want, got string) {
	v := Compare(value.String(want), value.String(got), nil)
	if (v.Count == 0) != (want == got) {
		t.Fatalf("%q against %q: %d mismatches", want, got, v.Count)
	}
	if s := v.text(); s != value.Printable(s) || strings.Count(v.Diff, "\n") > 2*maxTextLines {
		t.Fatalf("not printable, or too long:\n%q", s)
	}
	if v.Diff != "" && !strings.Contains(v.Diff, "\n- ") && !strings.Contains(v.Diff, "\n+ ") {
		t.Fatalf("%q against %q shows no change:\n%s", want, got, v.Diff)
	}
}

func TestTextDiffProperties(t *testing.T) {
	text := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b\n", "\n", "\r\n", "\x00", "\xff", "é", "\xc3", " ", strings.Repeat("long ", 50), strings.Repeat("l\n", 70)}))
	property.Check(t, func(t *rapid.T) {
		common := strings.Join(text.Draw(t, "common"), "")
		checkTextDiff(t, common+strings.Join(text.Draw(t, "want"), ""), common+strings.Join(text.Draw(t, "got"), ""))
	})
}

func FuzzTextDiff(f *testing.F) {
	f.Add("a\nb\n", "a\r\nc")
	f.Fuzz(func(t *testing.T, want, got string) { checkTextDiff(t, want, got) })
}

func TestManyDifferencesStayShort(t *testing.T) {
	want, got := make(value.List, 5000), make(value.List, 5000)
	for i := range want {
		want[i], got[i] = value.Int(i), value.String(fmt.Sprint("a\nb\n", i))
	}
	v := Compare(want, got, nil)
	if v.Count != len(want) || len(v.Mismatches) != maxMismatches || strings.Count(v.Diff, "\n") > maxRows+3 {
		t.Errorf("got %d mismatches of %d, and\n%s", len(v.Mismatches), v.Count, v.Diff)
	}
}

func BenchmarkLargeText(b *testing.B) {
	text := strings.Repeat("a line of some ordinary program output, 50 bytes.\n", 1_000_000)
	want, got := value.String(text+"x\n"+text[:500]), value.String(text+"y\n"+text[:500])
	for b.Loop() {
		Compare(want, got, nil)
	}
}

func BenchmarkHolds(b *testing.B) {
	want, got := must(b, `subset({Payload = {amount = between(1000, null)}})`), must(b, `{Name = "f", Payload = {id = 1, amount = 1200}}`)
	for b.Loop() {
		Holds(want, got)
	}
}

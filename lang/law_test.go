package lang

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"cliplan/lang/property"
)

// A spelling is one piece of a plan in both syntaxes.
type spelling struct{ hcl, yaml string }

// An author writes a plan for testLoader's grammar, in an untidy layout.
type author struct{ *rapid.T }

func pick[T any](a author, choices ...T) T { return rapid.SampledFrom(choices).Draw(a.T, "pick") }

func (a author) gap() string { return pick(a, " ", "", "   ", "\t", " /* { \" */ ") }

func (a author) end() string {
	return pick(a, "\n", "\n\n", " # } <<X\n", "  // \"\n", "\n/* a {\n */\n")
}

func (a author) expr(depth int) spelling {
	if depth == 0 {
		return pick(a, []spelling{
			{"1.10", "1.10"}, {"-9007199254740993", "-9007199254740993"}, {"null", "~"}, {"true", "true"}, {`"no"`, "no"}, {`"2026-01-02"`, "2026-01-02"},
			{`"1"`, "'1'"}, {`"} # {"`, "'} # {'"}, {`"e\u0301 $${a} %%{b}"`, "'e\u0301 $${a} %%{b}'"}, {`"a\\b\"\n"`, `"a\\b\"\n"`},
			{"var.a[0]", "'${var.a[0]}'"}, {`"x${ f("}") }"`, `'x${f("}")}'`}, {"1-  -2*3", "'${1 - -2 * 3}'"}, {"anything()", "!anything "},
			{"{for k,v in x:\nk=>v...}", "'${{for k, v in x : k => v...}}'"}, {"f(1 ,2 ...)", "'${f(1, 2 ...)}'"},
			{"(<<-X\n    a {\n      ${ b }\n    }\n    X\n)", `"a {\n  ${b}\n}\n"`}, {`"%{ if a }b%{ endif }"`, "'%{if a}b%{endif}'"},
		}...)
	}
	x, y := a.expr(pick(a, 0, depth-1)), a.expr(pick(a, 0, depth-1))
	between := pick(a, ",", ",\n") + a.gap()
	return pick(a,
		spelling{"[" + x.hcl + between + y.hcl + "]", "[" + x.yaml + ", " + y.yaml + "]"},
		spelling{"{b" + a.gap() + "=" + x.hcl + pick(a, between, a.end()) + `"a b":` + y.hcl + "}", "{b: " + x.yaml + ", a b: " + y.yaml + "}"},
		spelling{"subset({\nk=" + x.hcl + a.end() + "})", "!subset {k: " + x.yaml + "}"})
}

// body fills a block. Now and then it misspells a setting.
func (a author) body(s *Schema, indent string) (b spelling) {
	for _, name := range []string{"input", "description", "inptu", "out"} {
		if s.Attr(name) != nil && pick(a, true, false) || name == "inptu" && rapid.IntRange(0, 30).Draw(a.T, "misspelt") == 30 {
			e := a.expr(pick(a, 0, 1, 2))
			b.hcl += a.gap() + name + a.gap() + "=" + a.gap() + e.hcl + a.end()
			b.yaml += indent + name + ": " + e.yaml + "\n"
		}
	}
	for _, name := range []string{"toy", "case", "mock", "expect"} {
		inner := s.Inner(name)
		if inner == nil || name != "toy" && pick(a, false, true) {
			continue
		}
		b.yaml += indent + name + ":\n"
		if inner.Label == "" {
			body := a.body(inner, indent+"  ")
			b.hcl, b.yaml = b.hcl+name+a.gap()+"{\n"+body.hcl+"}"+a.end(), b.yaml+body.yaml
			continue
		}
		for _, label := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"z", "a b", "022", "null", "é{"}), 1, 3, rapid.ID).Draw(a.T, "labels") {
			body := a.body(inner, indent+"    ")
			b.hcl += fmt.Sprintf("%s %q%s{%s%s}%s", name, label, a.gap(), a.end(), body.hcl, a.end())
			b.yaml += indent + "  " + label + ":\n" + body.yaml
		}
	}
	return b
}

func drawPlan(t *rapid.T) spelling { return author{t}.body(testLoader("/").Grammar, "") }

// meaning is all that later phases see of a plan, but for its places.
func meaning(t *rapid.T, name, text string) string {
	plan, diags := load(name, text)
	if plan.Partial {
		t.Fatalf("%s\n%v", text, diags)
	}
	return string(Print(&Block{Blocks: plan.Steps})) + summaries(diags)
}

func TestGeneratedHCLAndYAMLAgree(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		plan := drawPlan(t)
		if diff := cmp.Diff(meaning(t, "p.hcl", plan.hcl), meaning(t, "p.plan.yaml", plan.yaml)); diff != "" {
			t.Fatalf("%s\n%s\n-HCL +YAML:\n%s", plan.hcl, plan.yaml, diff)
		}
	})
}

func TestFormattingChangesNoMeaningAndSettles(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := drawPlan(t).hcl
		once, diags := Reformat(&Files{Dir: "/"}, "p.hcl", []byte(text))
		if diff := cmp.Diff(meaning(t, "p.hcl", text), meaning(t, "p.hcl", string(once))); diff != "" || diags != nil {
			t.Fatalf("%s\n%v\n-before +after:\n%s", text, diags, diff)
		}
		if twice, _ := Reformat(&Files{Dir: "/"}, "p.hcl", once); string(twice) != string(once) {
			t.Fatalf("a second pass changes it again:\n%s", cmp.Diff(string(once), string(twice)))
		}
	})
}

// layout lists all that was parsed, with its places, and the mistakes.
func layout(text string, pieceSize int) string {
	file, diags := parseHCL(&Source{Text: text}, pieceSize)
	var all strings.Builder
	var visit func(*Block)
	visit = func(b *Block) {
		fmt.Fprintln(&all, b.Type, b.Labels, b.Span, "{")
		for _, s := range b.Settings {
			fmt.Fprintln(&all, s.Name, s.Span, PrintExpr(s.Expr))
			Walk(s.Expr, func(e Expr) { fmt.Fprint(&all, e.Where().Span) })
		}
		for _, inner := range b.Blocks {
			visit(inner)
		}
		all.WriteString("}\n")
	}
	if file != nil {
		visit(file)
	}
	return all.String() + summaries(diags)
}

func TestPiecesParseAsTheWhole(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := drawPlan(t).hcl
		at := rapid.IntRange(0, len(text)).Draw(t, "at")
		text = text[:at] + pick(author{t}, "", "", "", "\n", "{", "}", `"`, "=", "\ninput = 1\n", "\n\ufeff") + text[at:]
		if diff := cmp.Diff(layout(text, math.MaxInt), layout(text, pick(author{t}, 0, 40))); diff != "" {
			t.Fatalf("%s\n-whole +pieces:\n%s", text, diff)
		}
	})
}

func FuzzPieces(f *testing.F) {
	f.Add(sample)
	f.Add("a \"b\" {\nc = 1\nd {\n}\nc = 2\n}\n")
	f.Add("a = 1\n\ufeffb = 2\n")
	f.Fuzz(func(t *testing.T, text string) {
		if diff := cmp.Diff(layout(text, math.MaxInt), layout(text, 0)); diff != "" {
			t.Fatalf("-whole +pieces:\n%s", diff)
		}
	})
}

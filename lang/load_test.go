package lang

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"cliplan/lang/limit"
	"cliplan/lang/property"
	"cliplan/lang/value"
)

func testLoader(dir string) *Loader {
	attrs := []Attr{{Name: "input", Type: Data}}
	mock := Schema{Name: "mock", Label: "NAME", Repeat: true, Attrs: attrs}
	return &Loader{Files: &Files{Dir: dir}, Grammar: Grammar([]Schema{{
		Name: "toy", Attrs: attrs,
		Child: &Schema{Name: "case", Attrs: attrs, Blocks: []Schema{mock}, Result: []Field{{Name: "out", Type: cty.String}}},
	}})}
}

func load(name, text string) (*Plan, hcl.Diagnostics) {
	return testLoader("/").Load(&Source{Name: name, Text: text})
}

func summaries(diags hcl.Diagnostics) string {
	var all []string
	for _, d := range Sorted(diags) {
		all = append(all, d.Summary)
	}
	return strings.Join(all, "\n")
}

func TestHCLAndYAMLAgree(t *testing.T) {
	for _, row := range []struct{ name, hcl, yaml, wantError string }{
		{name: "labels", hcl: "toy \"a\" {\ncase \"z\" { input = [1.10, null, \"x${var.y}\"] }\ncase \"b c\" {}\n}",
			yaml: "toy: {a: {case: {z: {input: [1.10, null, 'x${var.y}']}, b c: {}}}}"},
		{name: "repeated blocks", hcl: "toy \"a\" {\ncase \"c\" {\nmock \"m\" { input = 1 }\nmock \"m\" { input = local.x }\n}\n}",
			yaml: "toy: {a: {case: {c: {mock: {m: [{input: 1}, {input: '${local.x}'}]}}}}}"},
		{name: "tags", hcl: `toy "a" { input = subset({ n = anything() }) }`, yaml: "toy:\n a:\n  input: !subset\n   n: !anything\n"},
		{name: "misspelt setting", hcl: `toy "a" { inptu = 1 }`, yaml: "toy: {a: {inptu: 1}}", wantError: `did you mean "input"?`},
		{name: "field outside expect", hcl: "toy \"a\" {\ncase \"c\" { out = 1 }\n}", yaml: "toy: {a: {case: {c: {out: 1}}}}", wantError: "put it in an expect block"},
		{name: "case named like a field", hcl: "toy \"a\" {\nexpect { otu = 1 }\n}", yaml: "toy: {a: {expect: {otu: 1}}}", wantError: `did you mean "out"?`},
	} {
		t.Run(row.name, func(t *testing.T) {
			a, aDiags := load("p.hcl", row.hcl)
			b, bDiags := load("p.plan.yaml", row.yaml)
			if diff := cmp.Diff(string(Print(&Block{Blocks: a.Steps}))+summaries(aDiags), string(Print(&Block{Blocks: b.Steps}))+summaries(bDiags)); diff != "" {
				t.Errorf("-HCL +YAML:\n%s", diff)
			}
			if got := summaries(aDiags); !strings.Contains(got, row.wantError) || row.wantError == "" && got != "" {
				t.Errorf("got %q, want %q", got, row.wantError)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"a = " + strings.Repeat("[", 200_000):                   "nesting limit",
		"a = " + strings.Repeat("!", 3_000_000):                 "nesting limit",
		"a = 1" + strings.Repeat(" == 1", 100_000):              "nesting limit",
		"a = b" + strings.Repeat(".c", 1000):                    "nesting limit",
		strings.Repeat("a {\n", 1000):                           "nesting limit",
		`a = "${1e10000000}"`:                                   "exponent limit",
		"a = " + strings.Repeat("9", 100_000):                   "exponent limit",
		"a = <<X\n" + strings.Repeat("\n", 6000) + "X\n":        "heredoc limit",
		`a = "` + strings.Repeat("$", 1_000_000) + `"`:          "heredoc limit",
		`a = "` + strings.Repeat("%{if a}", 1000) + `"`:         "nesting limit",
		"toy \"a\" { input = 1, skip = null }":                  "no commas",
		`toy "a" { input = "\d+" }`:                             `write \\d`,
		`toy "a" { input = "%{http_code}" }`:                    "write %%{",
		"toy \"a\" {}\ntoy \"a\" {}":                            "written twice; the first is at p.hcl:1",
		"toy \"a\" {\ncase \"c\" {\nexpect {}\nexpect {}\n}\n}": "written twice",
		"# a\rtoy \"a\" {}\n":                                   "bare carriage return",
		"/* toy \"a\" {}\n":                                     "never closed",
		`a = "C:\Users"`:                                        `for a backslash, write \\`,
		"a = [for x, x in [] : x]":                              "both named x",
		"a = [" + strings.Repeat("b ", 3_000_000):               "lint_memory limit",
		`include = ["` + strings.Repeat("{a,b}", 40) + `"]`:     "glob_choices limit",
		`toy {}`:                `written toy "NAME"`,
		`include = [var.other]`: "plain text",
	} {
		if _, diags := load("p.hcl", text); !strings.Contains(summaries(diags), want) {
			t.Errorf("%.50q gave %.200q, want %q", text, summaries(diags), want)
		}
	}
}

// exprValue reads back what Print wrote for plain data.
func exprValue(e Expr) value.Value {
	switch e := e.(type) {
	case *List:
		list := value.List{}
		for _, item := range e.Items {
			list = append(list, exprValue(item))
		}
		return list
	case *Object:
		o := value.NewObject(0)
		for _, item := range e.Items {
			key, _ := LiteralText(item.Key)
			o.Set(key, exprValue(item.Value))
		}
		return o
	case *Template: // only an empty one
		return value.String(strings.Repeat("?", len(e.Parts)))
	}
	return e.(*Literal).Value
}

func TestPrintedDataIsReadBackExactly(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"$", "%", "{", "}", `"`, `\`, "\n", "\r", "\x00", " ", "e\u0301", "é", "😀", "~", "for", "a", "\u2028", "\ufeff", `\u0041`})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 8), func(parts []string) string { return strings.Join(parts, "") })
	property.Check(t, func(t *rapid.T) {
		o := value.NewObject(0)
		for _, key := range rapid.SliceOfN(text, 0, 6).Draw(t, "keys") {
			n, _ := value.ParseNumber(rapid.StringMatching(`-?[1-9][0-9]{0,30}(\.[0-9]{1,30})?(e[0-9])?`).Draw(t, "number"))
			o.Set(key, value.List{value.String(text.Draw(t, "text")), n})
		}
		file := &Block{}
		file.Set("a", Place{}.Literal(o))
		printed := Print(file)
		parsed, diags := ParseHCL(&Source{Text: string(printed)})
		if diags.HasErrors() {
			t.Fatalf("%s: %v", printed, diags)
		}
		if got := value.JSON(exprValue(parsed.Settings[0].Expr)); got != value.JSON(o) {
			t.Fatalf("%s was read as %s, want %s", printed, got, value.JSON(o))
		}
	})
}

const sample = `include = []
locals {
  a = {for k,v in x: k=>v... if !(v>=-1&&true)}
 b=[a.b[0][*].c, "x${y}%{ if z }é%{ else }$${%{ endif }", f(1,l...), c?1.50:-2]
     h = <<-T
    one ${a}
      two
    T
}
`

// FuzzHCL holds that neither the formatter nor the printer changes what a file means.
func FuzzHCL(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		file, diags := ParseHCL(&Source{Text: text})
		if diags.HasErrors() || strings.ContainsAny(text, "\r\ufeff") { // loaders drop those first
			return
		}
		formatted, diags := ParseHCL(&Source{Text: string(Format([]byte(text)))})
		if diags.HasErrors() || string(Print(formatted)) != string(Print(file)) {
			t.Fatalf("formatting changed the meaning: %v", diags)
		}
		if _, diags := ParseHCL(&Source{Text: string(Print(file))}); diags.HasErrors() && RuleOf(diags[0]) != "limit" {
			t.Fatalf("%s does not parse: %v", Print(file), diags)
		}
	})
}

func FuzzYAMLPlan(f *testing.F) {
	f.Add("toy:\n  a:\n    input: !subset {n: '${a.b}', \"${k}\": [1]}\n    case: {c: {mock: [{m: {}}]}}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "include") {
			return
		}
		_, diags := load("p.plan.yaml", text)
		for _, d := range diags {
			if d.Subject.Start.Byte > len(text) {
				t.Fatalf("%v is placed outside the text", d)
			}
		}
	})
}

func TestReformatKeepsEndingsAndEncoding(t *testing.T) {
	for content, want := range map[string]string{
		"a=1\n":                         "a = 1\n",
		"\ufeffa=1\r\nb = 2\r\n":        "\ufeffa = 1\r\nb = 2\r\n",
		"\xff\xfea\x00=\x001\x00\n\x00": "\xff\xfea\x00 \x00=\x00 \x001\x00\n\x00",
	} {
		if got, diags := Reformat(&Files{Dir: "/"}, "p.hcl", []byte(content)); string(got) != want {
			t.Errorf("%q became %q, %v; want %q", content, got, diags, want)
		}
	}
}

func TestWithinConfinesReading(t *testing.T) {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	project := filepath.Join(top, "project")
	if err := errors.Join(WriteFile(filepath.Join(top, "secret"), nil), WriteFile(filepath.Join(project, "own"), nil)); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(os.Symlink("../secret", filepath.Join(project, "link")), os.Symlink("../none", filepath.Join(project, "dangling"))); err != nil {
		t.Skip("links cannot be made here:", err)
	}
	files := &Files{Dir: project, Within: []string{project}}
	for path, want := range map[string]error{"own": nil, "missing": os.ErrNotExist, "../secret": ErrOutside, "../none": ErrOutside, "link": ErrOutside, "dangling": ErrOutside, ".git/config": ErrOutside, "sub/.GIT": ErrOutside, ".github/x": os.ErrNotExist} {
		if _, err := files.Read(path, limit.Data); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}

func TestWriteFileKeepsPermissionsAndNamesTheFile(t *testing.T) {
	dir := t.TempDir()
	path, plain := filepath.Join(dir, "a"), filepath.Join(dir, "plain")
	mode := func(path string) os.FileMode {
		info, err := os.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		return info.Mode()
	}
	if err := errors.Join(WriteFile(path, nil), os.WriteFile(plain, nil, 0o666)); err != nil || mode(path) != mode(plain) {
		t.Errorf("a new file has the mode %v, want %v: %v", mode(path), mode(plain), err)
	}
	if err := errors.Join(os.Chmod(path, 0o777), os.Chmod(plain, 0o777), WriteFile(path, nil)); err != nil || mode(path) != mode(plain) {
		t.Errorf("a replaced file has the mode %v, want %v: %v", mode(path), mode(plain), err)
	}
	long := filepath.Join(dir, strings.Repeat("n", 300))
	if err := WriteFile(long, nil); err == nil || strings.Contains(err.Error(), ".tmp") {
		t.Errorf("got %v, want an error that names no draft", err)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, ".*")); left != nil {
		t.Errorf("%v was left behind", left)
	}
}

package script

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"modernc.org/quickjs"
	"pgregory.net/rapid"

	"cliplan/lang"
	"cliplan/lang/property"
	"cliplan/lang/value"
)

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"comments come first", "#!/bin/x\n// a\n/* b */ export\nconst meta = { name: `n`, 'description': 'd', n: -1, l: [null, true] };", ""},
		{"words in strings", meta + "log('import x from \"y\"; export default 1') // import('z')", ""},
		{"empty", "", "1:1 meta"},
		{"not exported", "const meta = { name: 'n', description: 'd' }", "1:7 meta"},
		{"let", "export let meta = { name: 'n', description: 'd' }", "1:12 meta"},
		{"not first", "log(1)\n" + meta, "2:14 meta"},
		{"joined strings", "export const meta = { name: 'n', description: 'a' +\n'b' }", "1:47 meta"},
		{"a name and a template", "export const meta = { name, description: `${1}` }", "1:23 meta, 1:42 meta"},
		{"spread", "export const meta = { name: 'n', ...{} }", "1:37 meta"},
		{"call", "export const meta = Object.freeze({})", "1:14 meta"},
		{"no description, empty name", "export const meta = { name: '' }", "1:14 meta, 1:29 meta"},
		{"bad key", "export const meta = { name: 'n', description: 'd', a: { constructor: 1 } }", "1:57 meta"},
		{"imports", "import a, { b } from 'c'\n" + meta + "await import('d')\nlog(import.meta.url)", "1:1 import, 3:7 import, 4:5 import"},
		{"exports", meta + "export default async function () {}\nexport const a = 1\nexport { a }", "2:1 export, 3:1 export, 4:1 export"},
		{"annotation", meta + "const a: string = 'x'", "2:8 typescript"},
		{"parameter type", meta + "function f(a: string) {}", "2:13 typescript"},
		{"interface", meta + "interface A { b: 1 }", "2:11 typescript"},
		{"cast", meta + "const a = args as Input", "2:16 typescript"},
		{"await using", meta + "await using a = f()", "2:1 syntax"},
		{"with", meta + "if (1) with (args) {}", "2:8 syntax"},
		{"declared twice", meta + "let é = 1 || 2; let é", "2:22 syntax"},
		{"unclosed", meta + "if (args) {", "2:12 syntax"},
		{"leaves its function", meta + "}); (function () {", "1:1 syntax"},
		{"reserved", meta + "const __wRg$c = 1", "2:7 reserved-name"},
		{"no semicolon", meta + "(async () => {})()", "1:14 meta"},
		{"brackets", meta + strings.Repeat("[", 20_000), "2:4998 syntax"},
		{"a chain", meta + "1" + strings.Repeat("+1", 5_000), "2:4 syntax"},
		{"too large", meta + strings.Repeat(" ", MaxBytes), "1:1 size"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, diags := Compile(&lang.Source{Name: "a.js", Text: c.text})
			var got []string
			for _, d := range diags {
				got = append(got, fmt.Sprintf("%d:%d %s", d.Subject.Start.Line, d.Subject.Start.Column, strings.TrimPrefix(string(lang.RuleOf(d)), "workflow/")))
			}
			if strings.Join(got, ", ") != c.want {
				t.Errorf("got %v, want %s\n%v", got, c.want, diags)
			}
		})
	}
}

func TestCoverage(t *testing.T) {
	s := compile(t, `for (const n of [1, 2, 3])
  if (n > 1) log(n)
const never = () =>
  0
try { if (null.x) log(1) } catch { log(args ?? (args ? 1 : 2)) }
switch (1) { case 0: case 1: break; default: log(0) }`)
	trace := mustRun(t, s, echo, Options{})
	var got []string
	for _, p := range s.Points {
		got = append(got, fmt.Sprintf("%d:%s=%d", s.Source.Pos(p.Offset).Line, p.Branch, trace.Hits[s][p.Counter]))
	}
	want := []string{
		"2:=1", "3:=3", "3:if not taken=1", "3:if taken=2", "3:=2", "4:=1", "5:=0",
		"6:=1", "6:=1", "6:if not taken=0", "6:if taken=0", "6:=0", "6:catch=1", "6:=1", "6:right of ??=1", "6:? side=0", "6:: side=1",
		"7:=1", "7:case=1", "7:=1", "7:case=0", "7:=0",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// Counters must never change what a script does, however it is laid out.
func TestCountersChangeNothing(t *testing.T) {
	expressions := []string{
		"(E)", "( /* ( */ E)", "(E || E)", "(E && E)", "((E) ?? (E))", "(E ? E : E)", "t(E)", "(E, E)", "(o.m)(E)", "(o).m(E)", "(() => E)()",
		"(x => ({ v: E }))().v", "`//${E}/*é${E}`", "o.m`(${E}`", "((o.v) = E)", "!E", "E || E", "E ? E : E",
	}
	statements := []string{
		"t(E);", "(t)(E);", "{ t(E)\nt(1) }", "o.m`a`;", "if (E) S", "if(E)S else S", "if /* ( */ (E) // (\nS", "{ S S }", "for (let i = 0; i < 2; i++) S", "do S while (0);",
		"{ l: for (const k of [1]) { t(E); continue l } }", "for (const k in [1]) S", "try { S throw(E) } catch { S }", "try { throw`x` } catch (e) { t(e) } finally { S }",
		"switch (E) { case 0: S default: S }", ";",
	}
	property.Check(t, func(rt *rapid.T) {
		var expand func(form string, depth int) string
		expand = func(form string, depth int) string {
			var text strings.Builder
			for _, r := range form {
				forms := map[rune][]string{'E': expressions, 'S': statements}[r]
				if depth > 3 && forms != nil {
					forms = map[rune][]string{'E': {"0", "1", "null", "'(//'", `/\/*(x)/.source`}, 'S': {"t(2);"}}[r]
				}
				if forms == nil {
					text.WriteRune(r)
				} else {
					text.WriteString(expand(rapid.SampledFrom(forms).Draw(rt, "form"), depth+1))
				}
			}
			return text.String()
		}
		body := "const seen = [], t = v => (seen.push(v), v), o = { m(v) { return t(this === o && v) } };\n" + expand("S S", 0) + "\nreturn JSON.stringify(seen)"
		vm, err := quickjs.NewVM()
		if err != nil {
			rt.Fatal(err)
		}
		defer vm.Close()
		want, err := vm.Eval("(function () { 'use strict'; "+body+"})()", quickjs.EvalGlobal)
		if err != nil {
			rt.Fatal(body, err)
		}
		if got := mustRun(rt, compile(rt, body), echo, Options{}).Result; got != value.String(want.(string)) {
			rt.Fatalf("%s\ngot %v, want %v", body, got, want)
		}
	})
}

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cliplan/lang"
)

func utf16(text string) string { return string(lang.EncodeLike([]byte("\xff\xfe"), text)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Whole example projects, saved again as other editors would, end as the clean ones do.
func TestResavedProjects(t *testing.T) {
	forms := map[string]func(string) string{
		"BOM":        func(s string) string { return "\ufeff" + s },
		"CRLF":       func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"PowerShell": func(s string) string { return utf16(strings.ReplaceAll(s, "\n", "\r\n")) },
	}
	summary := regexp.MustCompile(`(?m)^PASS .* in `)
	for _, example := range []string{"language", "state-machines", "sam", "cdk", "sfn-test", "sfn-local", "security/no-leak"} {
		t.Run(example, func(t *testing.T) {
			t.Parallel()
			clean := filepath.Join("../../examples", example)
			output, _ := cliplan(t, clean, "run", ".")
			want := summary.FindString(output)
			for name, save := range forms {
				dir := filepath.Join(t.TempDir(), "déjà vu [1]")
				must(t, os.CopyFS(dir, os.DirFS(clean)))
				must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
					if err != nil || entry.IsDir() {
						return err
					}
					content, err := os.ReadFile(path)
					must(t, err)
					return os.WriteFile(path, []byte(save(string(content))), 0o644)
				}))
				if got, code := cliplan(t, dir, "run", "."); code != 0 || want == "" || summary.FindString(got) != want {
					t.Errorf("%s: exit %d, want %q in:\n%s", name, code, want, got)
				}
			}
		})
	}
}

func TestPathsFromOtherSystems(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a.JSON"), []byte("1"), 0o644))
	if _, err := os.Stat(filepath.Join(dir, "a.json")); err == nil {
		t.Skip("this file system ignores letter case")
	}
	for expression, want := range map[string]string{
		`data("a.json")`:    "a.JSON differs only in letter case",
		`data(".\\a.JSON")`: "write / between folders",
	} {
		if got, code := cliplan(t, dir, "eval", expression); code == 0 || !strings.Contains(got, want) {
			t.Errorf("%s: exit %d, want %q in:\n%s", expression, code, want, got)
		}
	}
}

func TestFilesAsSaved(t *testing.T) {
	const (
		passing    = "check \"a\" {\n  value = 1\n  expect { value = 1 }\n}\n"
		failing    = "check \"b\" {\n  value = 1\n  expect { value = 2 }\n}\n"
		definition = `{"StartAt": "A", "States": {"A": {"Type": "Task", "Resource": "arn:aws:states:::sqs:sendMessage", "End": true}}}`
		template   = `{"Resources": {"M": {"Type": "AWS::StepFunctions::StateMachine", "Properties": {"Definition": ` + definition + `}}}}`
		script     = "export const meta = { name: 'a', description: 'b' }\nreturn 1\n"
	)
	type files = map[string]string
	project := files{
		"sfn-test.config.yaml":             "version: '1.0'\nstateMachines: [{name: m, source: {type: asl, path: m.asl.json}}]\n",
		"m.asl.json":                       definition,
		"sfn-test/mocks/m.mock.YAML":       "version: '1.0'\nmocks: [{state: A, type: fixed, response: {n: 1}}]\n",
		"sfn-test/test-suites/m.TEST.YAML": "version: '1.0'\nname: m\ntestCases: [{name: c, input: {}, expectedOutput: {n: 2}}]\n",
	}
	for name, c := range map[string]struct {
		files files
		args  string
		code  int
		want  string
	}{
		"upper-case include":  {files{"p.hcl": `include = ["in/*.hcl"]`, "in/a.hcl": passing, "in/B.HCL": failing}, "run p.hcl", 1, "FAIL check.b"},
		"upper-case suite":    {project, "run", 1, "output.n differs"},
		"upper-case init":     {project, "init", 0, "added the sfn-test suite"},
		"upper-case template": {files{"TEMPLATE.JSON": template}, "extract .", 0, "M.asl.json"},
		"upper-case output":   {files{"m.asl.json": definition}, "generate test --asl m.asl.json -o P.HCL", 0, "P.HCL"},
		"upper-case leak": {files{"p.hcl": "no_leak \"a\" {\n root = \".\"\n paths = [\"out/*.log\"]\n canaries = [\"canary-7f3a9c1e\"]\n}\n",
			"out/a.log": "clean", "out/B.LOG": "canary-7f3a9c1e"}, "run p.hcl", 1, "B.LOG"},
		"unmarked UTF-16 plan":       {files{"p.hcl": utf16(passing)[2:]}, "lint p.hcl", 1, "p.hcl:1:2: the file has NUL bytes, as UTF-16"},
		"unmarked UTF-16 definition": {files{"m.asl.json": utf16(definition)[2:]}, "lint .", 1, "as UTF-16 without a byte order mark"},
		"unmarked UTF-16 script":     {files{"s.js": utf16(script)[2:]}, "lint s.js", 1, "as UTF-16 without a byte order mark"},
		"Latin-1 YAML":               {files{"p.plan.yaml": "locals:\n  a: caf\xe9\n"}, "lint .", 1, "p.plan.yaml:2:9: the byte 0xe9 is not UTF-8"},
		"bare CR":                    {files{"p.hcl": strings.ReplaceAll(passing, "\n", "\r")}, "lint .", 1, "end in a bare carriage return"},
		"no-break space in HCL":      {files{"p.hcl": "locals {\n\u00a0 a = 1\n}\n"}, "lint .", 1, "line 2 has a no-break or other special space (U+00A0) at column 1"},
		"no-break space in YAML":     {files{"p.plan.yaml": "a:\u00a01\nb: 2\n"}, "lint .", 1, "line 1 has a no-break or other special space (U+00A0) at column 3"},
		"UTF-16 definition":          {files{"m.asl.json": utf16(definition)}, "lint .", 0, "saved as UTF-16, which the AWS and SAM command lines can refuse"},
		"marked template":            {files{"template.json": "\ufeff" + template}, "lint .", 0, "saved as UTF-8 with a byte order mark"},
		"UTF-16 script":              {files{"s.js": utf16(script)}, "lint s.js", 1, "saved as UTF-16, in which the runtime"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for path, text := range c.files {
				path = filepath.Join(dir, path)
				must(t, os.MkdirAll(filepath.Dir(path), 0o755))
				must(t, os.WriteFile(path, []byte(text), 0o644))
			}
			if got, code := cliplan(t, dir, strings.Fields(c.args)...); code != c.code || !strings.Contains(got, c.want) {
				t.Errorf("exit %d, want %d and %q in:\n%s", code, c.code, c.want, got)
			}
		})
	}
}

func TestDataInABadEncoding(t *testing.T) {
	const nul = "the file has NUL bytes, as UTF-16 without a byte order mark does, and UTF-32"
	utf32 := func(text string) string { return "\xff\xfe\x00\x00" + eachRune(text, "%c\x00\x00\x00") }
	for _, file := range []struct{ name, text, args string }{
		{"d.json", "{\n\"a\": \"caf?\"}", `eval data("d.json")`},
		{"d.jsonl", "1\n\"caf?\"", `eval data("d.jsonl")`},
		{"d.yaml", "a: 1\nb: caf?\n", `eval data("d.yaml")`},
		{"d.csv", "a\ncaf?\n", `eval data("d.csv")`},
		{"t.jsonl", `{"type": "system", "subtype": "init"}` + "\n" + `{"type": "result", "subtype": "success", "result": "caf?"}`, "run p.hcl"},
		{"r.json", "{\n\"a\": \"caf?\"}", "merge r.json"},
	} {
		for content, want := range map[string]string{
			utf16(file.text)[2:]:                       `1\b.*` + nul,
			utf32(file.text):                           `1\b.*` + nul,
			strings.ReplaceAll(file.text, "?", "\xe9"): `2\b.*the byte 0xe9 is not UTF-8 text; save the file as UTF-8`,
		} {
			dir := t.TempDir()
			must(t, os.WriteFile(filepath.Join(dir, file.name), []byte(content), 0o644))
			must(t, os.WriteFile(filepath.Join(dir, "p.hcl"), []byte("agent \"a\" {\n case \"c\" { transcript = \"t.jsonl\" }\n}\n"), 0o644))
			if got, code := cliplan(t, dir, strings.Fields(file.args)...); code != 2 || !regexp.MustCompile(file.name+`:( line )?`+want).MatchString(got) {
				t.Errorf("%s: exit %d, want 2 and %q in:\n%s", file.name, code, want, got)
			}
		}
	}
}

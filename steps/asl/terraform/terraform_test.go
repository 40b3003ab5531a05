package terraform

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/value"
)

const shared = `
variable "wait" { default = 5 }
variable "stage" {}
locals {
  done = { Type = "Succeed" }
  loop = [local.loop, local.loop]
  path = "${path.module}/flow.json"
}
resource "aws_lambda_function" "charge" {}
data "template_file" "old" {
  template = file("old.json")
  vars     = { wait = var.wait }
}
`

const chargeARN = "arn:aws:lambda:us-east-1:123456789012:function:charge"

// describe gives the file or the inline definition, then the substitutions; or the error.
func describe(t testing.TB, main string, beside ...map[string]string) string {
	files := &lang.Files{Dir: t.TempDir()}
	all := map[string]string{"main.tf": main, "shared.tf": shared, "broken.tf": "{"}
	for _, more := range beside {
		maps.Copy(all, more)
	}
	for name, text := range all {
		if err := os.WriteFile(filepath.Join(files.Dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	machines, diags := Find(files, "main.tf", hcl.Range{})
	if len(machines) == 0 {
		return "none " + diags.Error()
	}
	d, diags := machines[0].Definition()
	switch {
	case d == nil:
		return diags.Error()
	case d.File != "":
		return files.Name(d.File) + " " + value.JSON(d.Substitutions)
	}
	return value.JSON(d.Root.Value) + " " + value.JSON(d.Substitutions)
}

func resource(definition string) string {
	return "resource \"aws_sfn_state_machine\" \"orders\" {\n  definition = " + definition + "\n}\n"
}

func TestDefinition(t *testing.T) {
	for _, c := range []struct{ name, definition, want string }{
		{"file", `file("${path.module}/a/flow.json")`, `a/flow.json {}`},
		{"templatefile keeps the known values", `templatefile(local.path, { fn = aws_lambda_function.charge.arn, wait = var.wait, stage = "x-${var.stage}" })`,
			`flow.json {"fn":"` + chargeARN + `","wait":5}`},
		{"template_file", `data.template_file.old.rendered`, `old.json {"wait":5}`},
		{"re-encoded YAML", `jsonencode(yamldecode(file("flow.yaml")))`, `flow.yaml {}`},
		{"jsonencode", `jsonencode({ States = { Done = local.done }, "A.$" = "${aws_sqs_queue.q["a"].url}/${var.wait}" })`,
			`{"States":{"Done":{"Type":"Succeed"}},"A.$":"${aws_sqs_queue.q.a.url}/5"} {}`},
		{"merged variables", `templatefile("a.json", merge(local.done, { a = 1, b = var.stage }, { a = 2 }))`, `a.json {"Type":"Succeed","a":2}`},
		{"merged states", `jsonencode(merge({ a = merge(local.done, var.stage) }, { b = merge(local.done) }))`, `{"a":"${merge(local.done, var.stage)}","b":{"Type":"Succeed"}}`},
		{"heredoc", "<<-EOF\n  {\"Seconds\": ${var.wait}, \"Stage\": \"${var.stage}\"}\n  EOF", `{"Seconds":"${var.wait}","Stage":"${var.stage}"} {"var.wait":5}`},
		{"a heredoc's mistake is on its own line", "<<EOF\n{\n  \"a\" 1\n}\nEOF", `main.tf:4,7`},
		{"quotes in a heredoc's placeholder", "<<EOF\n{\"a\": \"${q[\"x\"].url}\", \"b\": ${lookup(m, \"k\")}}\nEOF", `{"a":"${q[ x ].url}","b":"${lookup(m,  k )}"}`},
		{"a mistake after such a placeholder", "<<EOF\n{\"a\": \"${q[\"x\"].url}\",\n\"b\" 1}\nEOF", `main.tf:4,5`},
		{"a directive", "<<EOF\n{\n%{ if var.stage }\"a\": 1%{ endif }\n}\nEOF", `does not evaluate Terraform's %{ } directives`},
		{"any expression makes a placeholder", `jsonencode({ a = [for x in var.stage : { b = "$" }] })`, `{"a":"${[for x in var.stage :( b =  )]}"}`},
		{"a module's input", `var.stage`, `var.stage has no value here, since the module's caller gives it`},
		{"a path that is not known", `file(var.stage)`, `cannot work this definition out`},
		{"another function", `replace(file("a.json"), "a", "b")`, `cannot work this definition out`},
		{"a local that holds itself", `jsonencode({ a = local.loop })`, `cannot work this definition out`},
	} {
		if got := describe(t, resource(c.definition)); !strings.Contains(got, c.want) {
			t.Errorf("%s:\n got %s\nwant %s", c.name, value.Clip(got, 300), c.want)
		}
	}
}

func FuzzDefinition(f *testing.F) {
	for _, seed := range []string{`jsonencode({ a = [local.done, "${var.wait}"] })`, "<<E\n{}\nE", "<<E\nE", `templatefile("a")`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, definition string) { describe(t, resource(definition)) })
}

func TestFilesOfVariables(t *testing.T) {
	main := resource(`templatefile("a.json", { wait = var.wait, stage = var.stage })`)
	for _, c := range []struct {
		beside map[string]string
		want   string
	}{
		{map[string]string{"terraform.tfvars": "wait = 7\nstage = \"test\"", "prod.tfvars": "wait = 9"}, `a.json {"wait":7,"stage":"test"}`},
		{map[string]string{"terraform.tfvars": "wait = 7", "a.auto.tfvars": "wait = 8", "b.auto.tfvars.json": `{"wait": 9}`}, `a.json {"wait":9}`},
		{map[string]string{"terraform.tfvars": "wait ="}, `none terraform.tfvars:1`},
	} {
		if got := describe(t, main, c.beside); !strings.HasPrefix(got, c.want) {
			t.Errorf("beside %v: got %s, want %s", c.beside, got, c.want)
		}
	}
}

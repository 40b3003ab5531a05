package asl

import (
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl/cfn"
	"cliplan/steps/asl/machine"
	"cliplan/steps/asl/origin"
	"cliplan/steps/asl/terraform"
)

// DefinitionLinter checks a bare definition, as a Standard workflow.
func DefinitionLinter() lang.Linter {
	return lang.Linter{
		Name:   "state machine definition",
		Names:  []string{"*.json", "*.yaml", "*.yml", "*.asl", "*.asl.*"},
		Detect: isDefinition,
		Lint: func(source *lang.Source, _ *lang.Files) hcl.Diagnostics {
			tree, diags := machine.Parse(source)
			if tree != nil {
				_, diags = machine.Compile(source, tree, machine.Options{})
			}
			return diags
		},
	}
}

// TemplateLinter checks each machine of a CloudFormation, SAM or CDK template, or of a Terraform file.
func TemplateLinter() lang.Linter {
	return lang.Linter{
		Name:  "template",
		Names: []string{"*.json", "*.yaml", "*.yml", "*.template", "*.tf"},
		Detect: func(source *lang.Source) bool {
			return terraform.IsFile(source.Name) && declaresMachines(source) || cfn.IsTemplate(source.Text)
		},
		Lint: func(source *lang.Source, files *lang.Files) hcl.Diagnostics {
			machines, diags := origin.In(files, source.Path)
			for _, m := range machines {
				_, found := m.Compile(files, source.Range(value.Span{}))
				diags = append(diags, found...)
			}
			return diags
		},
	}
}

// declaresMachines reports whether a file is a template that may hold machines.
func declaresMachines(source *lang.Source) bool {
	if terraform.IsFile(source.Name) {
		return terraform.MayDeclare(source.Text)
	}
	return strings.Contains(source.Text, "::StateMachine")
}

// isDefinition goes by a file's name or its top-level keys, so that a broken definition is still one.
func isDefinition(source *lang.Source) bool {
	if name := strings.ToLower(filepath.Base(source.Name)) + "."; strings.Contains(name, ".asl.") {
		return true
	}
	if terraform.IsFile(source.Name) || !strings.Contains(source.Text, "StartAt") && !strings.Contains(source.Text, "States") {
		return false
	}
	tree, _ := machine.Parse(source)
	if tree == nil {
		return strings.Contains(source.Text, "StartAt") && strings.Contains(source.Text, "States") && !cfn.IsTemplate(source.Text)
	}
	states := tree.Get("States")
	return tree.Get("StartAt") != nil || states != nil && len(states.Children) > 0 && states.Children[0].Get("Type") != nil
}

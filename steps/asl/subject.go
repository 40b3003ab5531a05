package asl

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl/cfn"
	"cliplan/steps/asl/machine"
	"cliplan/steps/asl/origin"
)

// A subject is the machine that a step tests.
type subject struct {
	*origin.Compiled
	topLevel    []string // the names of those states
	machineName string   // that a template gives it, or ""
	id          string   // by which its coverage adds up over steps, plans and shards
}

// originOf returns where a step's machine is written, and the setting that says so.
func originOf(step *eval.Block) (origin.Origin, hcl.Range, hcl.Diagnostics) {
	o := origin.Origin{
		Definition: step.String("definition"), Template: step.String("template"),
		Resource: step.String("resource"), Substitutions: step.Object("substitutions"),
	}
	switch step.String("type") {
	case machine.Standard.String():
		o.Type = new(machine.Standard)
	case machine.Express.String():
		o.Type = new(machine.Express)
	}
	var diags hcl.Diagnostics
	switch {
	case o.Definition == "" && o.Template == "":
		diags = step.Errorf("", "missing-setting", `this state_machine needs the setting "definition" or "template"`)
	case o.Definition == "":
		return o, step.Range("template"), nil
	case o.Template != "":
		diags = step.Errorf("template", "asl/settings", "a state_machine takes definition or template, not both")
	case o.Resource != "":
		diags = step.Errorf("resource", "asl/settings", "resource names a machine in a template; write template in place of definition, or remove it")
	}
	return o, step.Range("definition"), diags
}

// compile reads a step's machine anew. The subject is nil after an error.
func compile(step *eval.Block) (*subject, hcl.Diagnostics) {
	o, at, diags := originOf(step)
	if diags != nil {
		return nil, diags
	}
	files := step.Engine().Files
	compiled, diags := o.Compile(files, at)
	if compiled == nil {
		if source := files.Source(files.Name(o.Definition)); o.Definition != "" && source != nil && cfn.IsTemplate(source.Text) {
			return nil, step.Errorf("definition", "asl/settings", "%s is a template; write template in place of definition", source.Name)
		}
		return nil, diags
	}
	diags = append(diags, unusedSubstitutions(step, compiled.Names)...)
	if diags.HasErrors() {
		return nil, diags
	}
	s := &subject{Compiled: compiled, topLevel: machine.StateNames(compiled.Root.States), id: compiled.Source.Name}
	if o.Template != "" {
		s.machineName = compiled.Name
		if declaresMachines(compiled.Source) { // it may hold several
			s.id = fmt.Sprintf("%s:%d#%s", s.id, compiled.Tree.Span.Start, compiled.Name)
		}
	}
	return s, diags
}

// unusedSubstitutions finds the keys that fill nothing. Several machines may share
// one table, so that is an error only if a key seems meant for a name that is left
// without a value: the machine would run with a made-up one.
func unusedSubstitutions(step *eval.Block, names []string) (diags hcl.Diagnostics) {
	given := step.Object("substitutions")
	unfilled, used := []string{}, map[string]bool{}
	for _, name := range names {
		if used[name] = true; given.Get(name) == nil {
			unfilled = append(unfilled, name)
		}
	}
	for _, key := range given.Keys() {
		if used[key] {
			continue
		}
		d := lang.Warnf(step.Range("substitutions"), "asl/unused-substitution", "the machine has no placeholder or parameter %q", value.Clip(key, 100))
		if meant := lang.Misspelt(strings.Trim(key, "${}"), unfilled); meant != "" {
			d.Severity, d.Summary = hcl.DiagError, d.Summary+fmt.Sprintf("; did you mean %q?", meant)
		}
		diags = append(diags, d)
	}
	return diags
}

// checked returns the machine as it is before the run, compiled once for all who
// ask. It is nil, without a diagnostic, if only the run can tell where it is.
func checked(step *eval.Block) (*subject, hcl.Diagnostics) {
	if !step.Known("definition", "template", "resource", "type", "substitutions") {
		return nil, nil
	}
	return compiledOnce(step, false)
}

// compiledOnce is compile, once before the plan's builds and once after them.
func compiledOnce(step *eval.Block, rebuilt bool) (*subject, hcl.Diagnostics) {
	type key struct {
		plan, address, settings string
		rebuilt                 bool
	}
	type compilation struct {
		subject *subject
		diags   hcl.Diagnostics
	}
	o, _, _ := originOf(step)
	settings := fmt.Sprintf("%q", []string{o.Definition, o.Template, o.Resource, step.String("type"), value.JSON(o.Substitutions)})
	c := eval.Once(step.Engine(), key{step.Plan().Name, step.Address(), settings, rebuilt}, func() (c compilation) {
		c.subject, c.diags = compile(step)
		return c
	})
	return c.subject, c.diags
}

// callable returns the names of the states that pass a test.
func (s *subject) callable(test func(*machine.State) bool) []string {
	var names []string
	for _, state := range s.States {
		if test(state) {
			names = append(names, state.Name)
		}
	}
	return names
}

func isTask(s *machine.State) bool    { return s.Kind == machine.Task }
func hasReader(s *machine.State) bool { return s.Map != nil && s.Map.Reader != nil }

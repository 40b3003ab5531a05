// Package origin goes from where a state machine is written, a definition file
// or a resource of CloudFormation, SAM, CDK or Terraform, to the compiled machine,
// and back to the settings that name that place in a plan. It also finds the
// machines of a project. Reading templates is the job of cfn and terraform, and
// validation is machine's.
package origin

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval/expr"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/cfn"
	"cliplan/steps/asl/machine"
	"cliplan/steps/asl/terraform"
)

const rule lang.Rule = "asl/template"

// An Origin says where a machine is written. Either Definition or Template is set.
type Origin struct {
	Definition string
	Template   string // a template's file, a cdk.out folder or a .tf file
	Resource   string // may be left out when the template holds one machine

	Type          *machine.Type // nil for the template's, or else Standard
	Substitutions *value.Object

	found *cfn.Machine // spares a second reading of the template
}

// Compiled is a machine with the name that its file or template gives it.
type Compiled struct {
	*machine.Machine
	Name string
	// Names lists what substitutions can be given for.
	Names []string
}

// At returns the origin for a path that may be a definition or a template.
func At(files *lang.Files, path string) Origin {
	path = files.Abs(path)
	info, err := files.Stat(path)
	if terraform.IsFile(path) || err == nil && info.IsDir() {
		return Origin{Template: path}
	}
	if text, err := files.Text(path, limit.Data); err == nil && cfn.IsTemplate(text) {
		return Origin{Template: path}
	}
	return Origin{Definition: path}
}

// Compile returns nil when there is an error. A file that cannot be read, or a
// resource that is not there, is reported at the given place.
func (o Origin) Compile(files *lang.Files, at hcl.Range) (*Compiled, hcl.Diagnostics) {
	d, diags := o.load(files, at)
	if d == nil {
		return nil, diags
	}
	options := machine.Options{Substitutions: o.Substitutions}
	if o.Type != nil {
		options.Type = *o.Type
	} else if d.Type == machine.Express.String() {
		options.Type = machine.Express
	}
	m, more := machine.Compile(d.Source, d.Root, options)
	if diags = append(diags, more...); m == nil {
		return nil, diags
	}
	if o.found != nil {
		diags = append(diags, o.leftOpen(m, d)...)
	}
	return &Compiled{m, d.Name, slices.Concat(m.Placeholders, d.Names)}, diags
}

// leftOpen warns of the placeholders that a template does not fill. A run makes a value up, but a deployment does not.
func (o Origin) leftOpen(m *machine.Machine, d *cfn.Definition) (diags hcl.Diagnostics) {
	const most = 20 // each costs a search of the text
	for _, name := range m.Placeholders[:min(len(m.Placeholders), most)] {
		if at := strings.Index(d.Source.Text, "${"+name+"}"); at >= 0 && o.Substitutions.Get(name) == nil && !slices.Contains(d.StandIns, name) {
			diags = append(diags, lang.Warnf(d.Source.Range(value.Span{Start: at, End: at + len(name) + len("${}")}), "asl/unfilled",
				"the DefinitionSubstitutions of %s have no %s, so AWS gets this text as it is", o.found.ID, name))
		}
	}
	return diags
}

// load adds to o's substitutions those that a Terraform module gives.
func (o *Origin) load(files *lang.Files, at hcl.Range) (*cfn.Definition, hcl.Diagnostics) {
	switch path := cmp.Or(o.Template, o.Definition); {
	case isMissing(files, path):
		return nil, missing(files, path, at)
	case terraform.IsFile(o.Template):
		return o.terraform(files, at)
	case o.Template != "":
		return o.resource(files, at)
	}
	return o.file(files, at)
}

func isMissing(files *lang.Files, path string) bool {
	_, err := files.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// missing uses the rule that lint defers when an earlier step may build the file.
func missing(files *lang.Files, path string, at hcl.Range) hcl.Diagnostics {
	hint := ""
	if strings.Contains(path, cdkOut) {
		hint = "; run `cdk synth` first"
	}
	return hcl.Diagnostics{lang.Errorf(at, expr.RuleMissingFile, "cannot read %s: no such file or directory%s", files.Name(path), hint)}
}

func (o Origin) file(files *lang.Files, at hcl.Range) (*cfn.Definition, hcl.Diagnostics) {
	source, err := files.Read(o.Definition, limit.Data)
	if err != nil {
		return nil, hcl.Diagnostics{lang.Errorf(at, "asl/definition", "%v", err)}
	}
	if diags := serverless(source); diags != nil {
		return nil, diags
	}
	root, diags := machine.Parse(source)
	if root == nil {
		return nil, diags
	}
	return &cfn.Definition{Source: source, Root: root, Name: stem(o.Definition)}, diags
}

// serverless reports a Serverless Framework file that declares machines. It is nil for any other.
func serverless(source *lang.Source) hcl.Diagnostics {
	const key = "stepFunctions:"
	at := strings.Index(source.Text, "\n"+key) + 1
	if at == 0 || !strings.Contains(source.Text, "service:") {
		return nil
	}
	return hcl.Diagnostics{lang.Errorf(source.Range(value.Span{Start: at, End: at + len(key)}), rule,
		"cliplan does not read the Serverless Framework's files; run `serverless package`, and name the template that it writes, .serverless/cloudformation-template-update-stack.json")}
}

func stem(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return cmp.Or(name, "machine")
}

func (o *Origin) resource(files *lang.Files, at hcl.Range) (*cfn.Definition, hcl.Diagnostics) {
	var diags hcl.Diagnostics
	if o.found == nil {
		var machines []*cfn.Machine
		machines, diags = cfn.Find(files, o.Template, at)
		var err error
		switch o.found, err = cfn.Select(machines, o.Resource); {
		case diags.HasErrors() && (err != nil || o.Resource == ""): // the one that is meant may be in what could not be read
			return nil, diags
		case err != nil:
			return nil, append(diags, lang.Errorf(at, rule, "cannot use %s: %v", files.Name(o.Template), err))
		}
		for _, d := range diags { // they are about other stacks and resources
			d.Severity = hcl.DiagWarning
		}
	}
	given := map[string]string{}
	for name, v := range o.Substitutions.All() {
		if s, ok := v.(value.String); ok {
			given[name] = string(s)
		} else {
			given[name] = value.JSON(v)
		}
	}
	d, more := o.found.Resolve(given)
	return d, append(diags, more...)
}

func (o *Origin) terraform(files *lang.Files, at hcl.Range) (*cfn.Definition, hcl.Diagnostics) {
	machines, diags := terraform.Find(files, o.Template, at)
	if diags.HasErrors() {
		return nil, diags
	}
	names := seq.Map(machines, func(m *terraform.Machine) string { return m.Name })
	i := slices.Index(names, o.Resource)
	switch {
	case len(names) == 0:
		return nil, append(diags, lang.Errorf(at, rule, "cannot use %s: it holds no state machine", files.Name(o.Template)))
	case i < 0 && (o.Resource != "" || len(names) > 1):
		return nil, append(diags, lang.Errorf(at, rule, "cannot use %s: name one of its state machines, %s", files.Name(o.Template), strings.Join(names, ", ")))
	}
	m := machines[max(i, 0)]
	written, diags := m.Definition()
	if written == nil {
		return nil, diags
	}
	o.Substitutions = written.Substitutions.Merged(o.Substitutions)
	d := &cfn.Definition{Source: written.Source, Root: written.Root}
	if written.File != "" {
		if d, diags = (Origin{Definition: written.File}).file(files, at); d == nil {
			return nil, diags
		}
	}
	d.Name, d.Type = m.Name, m.Type.String()
	return d, diags
}

// Step adds to a plan the state_machine block that refers to this origin.
// A label that is taken is numbered.
func (o Origin) Step(file *lang.Block, at lang.Place, label string) *lang.Block {
	step := file.Add(at, "state_machine", file.FreeLabel("state_machine", label))
	if o.Template == "" {
		step.Set("definition", at.Path(o.Definition))
	} else {
		step.Set("template", at.Path(o.Template))
	}
	if o.Resource != "" {
		step.Set("resource", at.Quote(o.Resource))
	}
	if o.Type != nil {
		step.Set("type", at.Quote(o.Type.String()))
	}
	if o.Substitutions.Len() > 0 {
		step.Set("substitutions", at.Literal(o.Substitutions))
	}
	return step
}

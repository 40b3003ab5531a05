// Package terraform finds the state machines that a Terraform module declares,
// and where each definition is written. It runs no Terraform and reads no state:
// locals and the defaults of variables are followed, and whatever only an apply
// would know stays a ${placeholder}.
package terraform

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

const rule lang.Rule = "asl/template"

// A Machine is an aws_sfn_state_machine resource, or a use of the step-functions module.
type Machine struct {
	Name string // the block's last label
	Type machine.Type

	block  *lang.Block
	module *module
}

// A Definition is in File, or else inline, as Root with its spans in Source.
type Definition struct {
	File   string
	Source *lang.Source
	Root   *value.Node
	// Substitutions holds the placeholders whose values can be worked out.
	Substitutions *value.Object
}

// IsFile reports whether a path is named as Terraform's source.
func IsFile(path string) bool { return filepath.Ext(path) == ".tf" }

// MayDeclare reports whether the text of a .tf file may declare machines.
func MayDeclare(text string) bool {
	return strings.Contains(text, "aws_sfn_state_machine") || strings.Contains(text, "step-functions")
}

// Find returns the machines declared in one .tf file, which is reported at the
// given place if it cannot be read.
func Find(files *lang.Files, path string, at hcl.Range) ([]*Machine, hcl.Diagnostics) {
	source, err := files.Read(path, limit.PlanFile)
	if err != nil {
		return nil, hcl.Diagnostics{lang.Errorf(at, rule, "%v", err)}
	}
	if !MayDeclare(source.Text) {
		return nil, nil
	}
	file, diags := lang.ParseHCL(source)
	if file == nil {
		return nil, diags
	}
	m := readModule(files, filepath.Dir(source.Path))
	if diags := m.assign(files, at); diags != nil {
		return nil, diags
	}
	var machines []*Machine
	for _, b := range file.Blocks {
		isResource := b.Type == "resource" && b.Label() == "aws_sfn_state_machine"
		isModule := b.Type == "module" && len(b.Labels) > 0 && strings.Contains(m.text(setting(b, "source")), "step-functions")
		if (isResource || isModule) && setting(b, "definition") != nil {
			found := &Machine{Name: b.Labels[len(b.Labels)-1], block: b, module: m}
			if strings.EqualFold(m.text(setting(b, "type")), machine.Express.String()) {
				found.Type = machine.Express
			}
			machines = append(machines, found)
		}
	}
	return machines, nil
}

// readModule passes over the files that do not parse: they can only add values.
func readModule(files *lang.Files, dir string) *module {
	m := &module{dir: dir, names: map[string]lang.Expr{}}
	if files.Allowed(dir) == nil {
		m.entries, _ = os.ReadDir(dir)
	}
	for _, entry := range m.entries {
		if !IsFile(entry.Name()) {
			continue
		}
		if source, err := files.Read(filepath.Join(dir, entry.Name()), limit.PlanFile); err == nil {
			if file, _ := lang.ParseHCL(source); file != nil {
				m.declare(file)
			}
		}
	}
	return m
}

// assign gives variables their values from the files that Terraform reads unasked, in its order.
func (m *module) assign(files *lang.Files, at hcl.Range) hcl.Diagnostics {
	names := []string{"terraform.tfvars", "terraform.tfvars.json"}
	for _, entry := range m.entries {
		if strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".auto.tfvars") {
			names = append(names, entry.Name())
		}
	}
	for _, name := range names {
		settings, err := lang.ReadSettings(files, filepath.Join(m.dir, name))
		if diags, ok := errors.AsType[hcl.Diagnostics](err); ok {
			return diags
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return hcl.Diagnostics{lang.Errorf(at, rule, "%v", err)}
		}
		for _, s := range settings {
			m.names["var."+s.Name] = s.Expr
		}
	}
	return nil
}

// Definition returns nil when the definition is built in a way that only Terraform can follow.
func (m *Machine) Definition() (*Definition, hcl.Diagnostics) {
	m.module.steps = 0
	e := m.module.follow(setting(m.block, "definition"))
	for call, ok := e.(*lang.Call); ok && len(call.Args) > 0; call, ok = e.(*lang.Call) {
		switch inner := m.module.follow(call.Args[0]); call.Name {
		case "file", "templatefile":
			if d := m.module.file(call); d != nil {
				return d, nil
			}
			e = nil
		case "jsonencode", "jsondecode", "yamldecode", "trimspace", "chomp":
			e = inner
		default:
			return m.inline(e)
		}
	}
	return m.inline(e)
}

func (m *Machine) inline(e lang.Expr) (*Definition, hcl.Diagnostics) {
	switch e.(type) {
	case *lang.Object, *lang.Call:
		if root := m.module.node(e); m.module.steps <= maxSteps && root.Value.Kind() == value.ObjectKind {
			return &Definition{Source: e.Where().Source, Root: root}, nil
		}
	case *lang.Template, *lang.Literal:
		if strings.HasPrefix(e.Where().Text(), "<<") {
			return m.module.heredoc(e)
		}
	}
	at := m.block.Setting("definition").Range()
	if _, isReference := e.(*lang.Index); isReference && strings.HasPrefix(lang.PrintExpr(e), "var.") {
		return nil, hcl.Diagnostics{lang.Errorf(at, rule,
			"%s has no value here, since the module's caller gives it; test the caller's file, with definition = \"FILE\"", lang.PrintExpr(e))}
	}
	return nil, hcl.Diagnostics{lang.Errorf(at, rule,
		"cliplan follows file(), templatefile(), jsonencode({...}) and heredocs, and cannot work this definition out; save it as a file and test that, with definition = \"FILE\"")}
}

// file returns nil if the path is not known.
func (m *module) file(call *lang.Call) *Definition {
	path := m.text(call.Args[0])
	if path == "" {
		return nil
	}
	d := &Definition{File: lang.Resolve(m.dir, path), Substitutions: value.NewObject(0)}
	if len(call.Args) > 1 && call.Args[1] != nil {
		for _, variable := range m.node(call.Args[1]).Children {
			if m.steps <= maxSteps && isKnown(variable.Value) {
				d.Substitutions.Set(variable.Key, variable.Value)
			}
		}
	}
	return d
}

// heredoc reads the text between the markers as if it were a template's file,
// with blanks in place of all that is before it so that positions hold.
func (m *module) heredoc(e lang.Expr) (*Definition, hcl.Diagnostics) {
	at, text := e.Where(), strings.TrimRight(e.Where().Text(), "\r\n")
	start, end := strings.IndexByte(text, '\n'), strings.LastIndexByte(text, '\n')
	blanks := []byte(at.Source.Text[:at.Span.Start+start])
	for i, c := range blanks {
		if c != '\n' {
			blanks[i] = ' '
		}
	}
	root, diags := machine.Parse(&lang.Source{Name: at.Source.Name, Text: string(blanks) + text[start:end]})
	if root == nil {
		return nil, diags
	}
	d := &Definition{Source: at.Source, Root: root, Substitutions: value.NewObject(0)}
	lang.Walk(e, func(part lang.Expr) {
		if _, isReference := part.(*lang.Index); isReference {
			if v := m.known(part); v != nil {
				d.Substitutions.Set(lang.PrintExpr(part), v)
			}
		}
	})
	return d, nil
}

// setting returns nil for one that is not written.
func setting(b *lang.Block, name string) lang.Expr {
	if s := b.Setting(name); s != nil {
		return s.Expr
	}
	return nil
}

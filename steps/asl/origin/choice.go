package origin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/cfn"
)

// A Choice is what a command line says about which machines are meant.
type Choice struct {
	Path          string // a definition, a template, a cdk.out folder or a .tf file; "" for the project's machines
	Name          string // one of them, by name or by logical id; "" for all
	Substitutions *value.Object
}

// Machines returns at least one machine, or an error that may be hcl.Diagnostics.
// Without a Path they are among the configured ones or, if there are none, those
// that Discover finds. The diagnostics tell what else was there but could not be read.
func (c Choice) Machines(files *lang.Files, configured []Named) ([]Named, hcl.Diagnostics, error) {
	all, diags := configured, hcl.Diagnostics(nil)
	where := "this project"
	switch {
	case c.Path != "":
		where = files.Name(c.Path)
		if o := At(files, c.Path); o.Definition != "" && !isMissing(files, c.Path) {
			return []Named{{stem(c.Path), Origin{Definition: o.Definition, Substitutions: c.Substitutions}}}, nil, nil
		}
		all, diags = In(files, c.Path)
	case len(configured) == 0:
		all, diags = Discover(files)
	}
	chosen, err := c.among(all)
	switch {
	case len(all) == 0 && diags.HasErrors():
		return nil, nil, diags
	case err != nil:
		return nil, diags, fmt.Errorf("cannot use %s: %w", where, err)
	case c.Name != "": // it was found, so what else is there does not matter
		diags = nil
	}
	for i := range chosen {
		chosen[i].Substitutions = chosen[i].Substitutions.Merged(c.Substitutions)
	}
	return chosen, diags, nil
}

func (c Choice) among(all []Named) ([]Named, error) {
	if len(all) == 0 {
		return nil, errors.New("it holds no state machine")
	}
	chosen := slices.DeleteFunc(slices.Clone(all), func(m Named) bool { return c.Name != "" && m.Name != c.Name && m.Resource != c.Name })
	if len(chosen) > 0 {
		return chosen, nil
	}
	var resources []*cfn.Machine
	for _, m := range all {
		if m.found != nil {
			resources = append(resources, m.found)
		}
	}
	found, err := cfn.Select(resources, c.Name)
	// sfn-test takes the start of a logical id. Here it must be the start of only one.
	if begun := seq.Filter(resources, func(m *cfn.Machine) bool { return strings.HasPrefix(m.ID, c.Name) }); err != nil && len(begun) == 1 {
		found, err = begun[0], nil
	}
	switch {
	case err == nil:
		return []Named{all[slices.IndexFunc(all, func(m Named) bool { return m.found == found })]}, nil
	case len(resources) == len(all):
		return nil, err
	}
	return nil, fmt.Errorf("it holds no state machine %q%s", c.Name, lang.Suggest(c.Name, names(all)))
}

// One returns the only machine of a list, for a command that takes no more.
func One(all []Named) (Named, error) {
	if len(all) != 1 {
		return Named{}, fmt.Errorf("there are several state machines; choose with --name one of %s", strings.Join(names(all), ", "))
	}
	return all[0], nil
}

func names(all []Named) []string { return seq.Map(all, func(m Named) string { return m.Name }) }

// An Extract is a machine's definition as a file of its own.
type Extract struct {
	JSON     []byte
	StandIns []string // the parameters and imports whose values were made up
}

// Extract works the definition out without validating it. It is nil after an error.
func (o Origin) Extract(files *lang.Files) (*Extract, hcl.Diagnostics) {
	d, diags := o.load(files, hcl.Range{})
	if d == nil {
		return nil, diags
	}
	tree := d.Root
	if o.found == nil && o.Substitutions.Len() > 0 { // cfn fills a template's placeholders, and the compiler all others
		compiled, diags := o.Compile(files, hcl.Range{})
		if compiled == nil {
			return nil, diags
		}
		tree = compiled.Tree
	}
	return &Extract{[]byte(value.IndentedJSON(tree.Value) + "\n"), d.StandIns}, diags
}

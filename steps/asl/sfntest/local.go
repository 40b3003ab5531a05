package sfntest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
	"cliplan/steps/asl/origin"
)

// A Local holds what a mock file of Step Functions Local does not say.
type Local struct {
	Machines []origin.Named // those that it may be for
	Input    string         // a file with the input of every case; "" for {}
	Name     string         // the entry of StateMachines; "" for all that fit a machine
}

// IsLocal reports whether s is a mock file of Step Functions Local.
func IsLocal(s *lang.Source) bool {
	return strings.Contains(s.Text, `"MockedResponses"`) && strings.Contains(s.Text, `"StateMachines"`)
}

type local struct {
	*translation
	root    node
	machine *machine.Machine
}

// Translate returns a plan with a step for each of the file's StateMachines, and a
// case for each of their test cases.
func (o Local) Translate(s *lang.Source, files *lang.Files) (*lang.Block, hcl.Diagnostics) {
	t := &translation{files: files}
	root, file := t.parse(s), &lang.Block{Place: s.At(value.Span{})}
	var candidates []candidate
	for _, m := range o.Machines {
		if compiled, diags := m.Compile(files, hcl.Range{}); compiled != nil {
			candidates = append(candidates, candidate{m, &local{t, root, compiled.Machine}})
		} else if len(o.Machines) == 1 {
			return nil, diags
		}
	}
	entries := entries(root, o.Name)
	for _, entry := range entries {
		fitting := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return len(entries)*len(candidates) > 1 && !c.fits(entry) })
		if i := slices.IndexFunc(fitting, func(c candidate) bool { return strings.EqualFold(c.Name, entry.Key) }); i >= 0 {
			fitting = fitting[i : i+1]
		}
		switch len(fitting) {
		case 0:
			t.diags = append(t.diags, lang.Warnf(entry.head().Range(), rule, "%s is left out: no machine here has all the states that it mocks", entry.Key))
		case 1:
			o.step(file, fitting[0], entry)
		default:
			t.errorf(entry.head(), "%s could be %s or %s; name its definition with --asl, or choose with --cdk-state-machine", entry.Key, fitting[0].Name, fitting[1].Name)
		}
	}
	if len(file.Blocks) == 0 && !t.diags.HasErrors() {
		t.errorf(root.head(), "there is nothing to import; name the definition with --asl, and one of StateMachines with --name")
	}
	return t.finish(file)
}

type candidate struct {
	origin.Named
	*local
}

func (o Local) step(file *lang.Block, c candidate, entry node) {
	at := entry.head()
	if len(entry.get("TestCases").members()) == 0 {
		c.errorf(at, "%s has no TestCases", entry.Key)
	}
	step := c.Step(file, at, entry.Key)
	file.Blocks = file.Blocks[:len(file.Blocks)-1] // the shared mocks read better above it
	step.Comment = "The mock file holds no expectations. Each path and error below is the one seen on import:\nreview it, and add what your tests asserted, such as output."
	run := machine.Execution{Context: machine.Context{MachineName: entry.Key}}
	if readsContext(c.machine, "$$ context") {
		setContext(step, "machine_name", at.Quote(entry.Key))
	}
	if o.Input != "" {
		input := dataFile{name: entry, path: c.files.Abs(o.Input), format: cmp.Or(dataFile{path: o.Input}.extension(), "json")}
		if run.Input = input.decode(); run.Input != nil {
			step.Set("input", input.data())
		}
	}
	c.cases(file, step, entry.get("TestCases").members(), run)
	file.Blocks = append(file.Blocks, step)
}

// entries returns the members of StateMachines, or the one with a name.
func entries(root node, name string) []node {
	if !root.has("a mock file of Step Functions Local", "StateMachines MockedResponses") {
		return nil
	}
	machines := root.get("StateMachines")
	if name == "" {
		return machines.members()
	}
	if !machines.get(name).there() {
		root.t.errorf(machines.head(), "StateMachines has no %q%s", name, lang.Suggest(name, keysOf(machines.members())))
		return nil
	}
	return []node{machines.get(name)}
}

func (l *local) fits(entry node) bool {
	return !slices.ContainsFunc(entry.get("TestCases").members(), func(c node) bool {
		return slices.ContainsFunc(c.members(), func(use node) bool { return l.machine.State(use.Key) == nil })
	})
}

func keysOf(members []node) []string { return seq.Map(members, func(m node) string { return m.Key }) }

package execute

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/sfntest"
)

const (
	kind      = "state_machine"
	caseLabel = "execute"
)

// hasSteps reports whether the plan says itself what to run.
func (r Request) hasSteps() bool { return len(stepsOf(r.plan, kind)) > 0 }

func stepsOf(plan *lang.Plan, kind string) []*lang.Block {
	if plan == nil {
		return nil
	}
	return seq.Filter(plan.Steps, func(b *lang.Block) bool { return b.Type == kind })
}

// prepare returns a plan, and the address in it of the case to run. It changes r.plan.
func (r Request) prepare() (plan *lang.Plan, address string, err error) {
	source := &lang.Source{} // without a name, so that no report points into it
	at := source.At(value.Span{})
	if r.plan == nil {
		r.plan = &lang.Plan{Source: source}
	}
	step, stepKey, err := r.step(at)
	if err != nil {
		return nil, "", err
	}
	c, caseKey, err := r.pickCase(step)
	if err != nil {
		return nil, "", err
	}
	if r.mockFile != "" {
		err = r.addMocks(c)
	}
	if err == nil && r.Input != "" {
		err = r.setInput(c)
	}
	adopt(step, r.Loader.Grammar)
	return r.plan, kind + label(step) + stepKey + label(c) + caseKey, err
}

func label(b *lang.Block) string { return value.Path{value.Key(b.Label())}.String() }

// adopt gives the blocks that were added to a loaded plan their schemas.
func adopt(b *lang.Block, outer *lang.Schema) {
	if b.Schema == nil {
		b.Schema = outer.Inner(b.Type)
	}
	for _, inner := range b.Blocks {
		adopt(inner, b.Schema)
	}
}

// choose returns the block that a flag names, and the for_each key that follows the name.
func choose(blocks []*lang.Block, name, what, flag string) (b *lang.Block, key string, err error) {
	var labels []string
	for _, b := range blocks {
		labels = append(labels, b.Label())
		key, named := strings.CutPrefix(name, b.Label())
		switch repeated := b.Setting("for_each") != nil; {
		case named && repeated && strings.HasPrefix(key, "["):
			return b, key, nil
		case name != b.Label() && (name != "" || len(blocks) > 1):
		case repeated:
			return nil, "", fmt.Errorf(`the %s %q has a for_each; choose one with %s '%[2]s["KEY"]', as "cliplan list" shows them`, what, b.Label(), flag)
		default:
			return b, "", nil
		}
	}
	if name == "" {
		return nil, "", fmt.Errorf("choose a %s with %s: %s", what, flag, strings.Join(labels, ", "))
	}
	return nil, "", fmt.Errorf("there is no %s %q%s", what, name, lang.Suggest(name, labels))
}

func (r Request) step(at lang.Place) (step *lang.Block, key string, err error) {
	if r.hasSteps() {
		step, key, err = choose(stepsOf(r.plan, kind), strings.TrimPrefix(r.Name, kind+"."), kind, "--name")
		if err == nil && r.machine != nil {
			step.Settings = slices.DeleteFunc(step.Settings, func(s *lang.Setting) bool {
				return slices.Contains([]string{"definition", "template", "resource"}, s.Name)
			})
			for _, s := range r.machine.Step(&lang.Block{}, at, "").Settings {
				step.Set(s.Name, s.Expr)
			}
		}
		return step, key, err
	}
	step = r.machine.Step(&lang.Block{}, at, r.machine.Name)
	sets := seq.Map(stepsOf(r.plan, "mock_set"), func(set *lang.Block) lang.Expr { return at.Ref("mock_set", set.Label()) })
	step.Set("use", at.List(sets...))
	r.plan.Steps = append(r.plan.Steps, step)
	return step, "", nil
}

// pickCase returns the case that was named, or a step's only case when there is
// nothing else to go by, or else a new one that has just the step's mocks.
func (r Request) pickCase(step *lang.Block) (c *lang.Block, key string, err error) {
	cases := step.BlocksOf("case")
	mocked := step.Setting("use") != nil || step.Block("mock") != nil || step.Block("reader") != nil
	only := len(cases) == 1 && cases[0].Setting("for_each") == nil
	if r.mockFile == "" && (r.Case != "" || only && (r.Input == "" || !mocked)) {
		return choose(cases, strings.TrimPrefix(r.Case, kind+label(step)+"."), "case", "--case")
	}
	name := caseLabel
	for slices.ContainsFunc(cases, func(b *lang.Block) bool { return b.Label() == name }) {
		name += "_"
	}
	return step.Add(step.Place, "case", name), "", nil
}

func (r Request) addMocks(c *lang.Block) error {
	if r.machine == nil {
		return errors.New("a mock file goes with a definition or a template, not with a plan")
	}
	compiled, diags := r.machine.Compile(r.Loader.Files, hcl.Range{})
	if compiled != nil {
		c.Blocks, diags = sfntest.Mocks(r.Loader.Files, r.mockFile, r.Case, compiled.Machine)
	}
	if diags.HasErrors() {
		return diags
	}
	return nil
}

func (r Request) setInput(c *lang.Block) error {
	source := &lang.Source{Name: "<input>", Text: r.Input}
	r.Loader.Files.Add(source)
	at := source.At(value.Span{End: len(r.Input)})
	input, err := value.ParseJSON(r.Input)
	if err == nil {
		c.Set("input", at.Literal(input))
		return nil
	}
	if _, missing := os.Stat(r.Loader.Files.Abs(r.Input)); missing == nil {
		c.Set("input", at.Call("data", at.Quote(r.Input)))
		return nil
	}
	d := source.Diagnose(err)
	d.Summary = "--input is neither a file nor JSON: " + d.Summary
	return hcl.Diagnostics{d}
}

package generate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cliplan/eval"
	"cliplan/eval/mock"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl"
	"cliplan/steps/asl/generate/search"
	"cliplan/steps/asl/machine"
)

// An Extension is what was added to one step of a plan.
type Extension struct {
	Address string
	Step    *lang.Block // as it is written
	Machine *machine.Machine
	Name    string // in the context object
	*Report
	Failing int // of the cases that were there

	secrets []eval.Secret // of the plan
}

// errNoStep means that a plan does not test the machine that cases are wanted for.
var errNoStep = errors.New("it has no state_machine step for this machine")

// extend returns a plan's text with cases added for what its machines leave
// uncovered, and nothing else changed. With wanted, only some machines get them.
// The plan's own cases are run to see what they reach, and so are the new ones.
func (p Prover) extend(ctx context.Context, text string, wanted func(*machine.Machine) bool) (string, []Extension, error) {
	chosen := func(step *eval.Block) bool {
		tested := asl.Inspect(step)
		return tested != nil && (wanted == nil || wanted(tested.Machine))
	}
	mayBeChosen := func(step *eval.Block) bool {
		return step.Type() == asl.Kind().Schema.Name && (step.AwaitsBuild() || chosen(step))
	}
	p.unfinished = true
	before, err := p.Run(ctx, text, mayBeChosen)
	if err != nil {
		return "", nil, err
	}
	var extensions []Extension
	var subjects []string
	for _, step := range steps(before.Program) {
		if !chosen(step) || step.Syntax().Source != step.Plan() || slices.Contains(subjects, asl.Inspect(step).Subject) {
			continue
		}
		tested := asl.Inspect(step)
		subjects = append(subjects, tested.Subject)
		cases, r, err := more(ctx, step, before)
		if err == nil && len(cases) > 0 {
			hide(cases, secretsOf(ctx, before))
			text, err = p.insert(text, step.Label(), cases)
		}
		if err != nil {
			return "", nil, err
		}
		failing := slices.DeleteFunc(before.Unpassed(), func(r *report.Result) bool { return !within(r, step) })
		extensions = append(extensions, Extension{step.Address(), step.Syntax(), tested.Machine, tested.Context.MachineName, r, len(failing), before.secrets})
	}
	if len(extensions) == 0 && len(before.Unpassed()) > 0 {
		return "", nil, errors.New("no machine of the plan could be run:\n" + before.Text())
	} else if len(extensions) == 0 {
		return "", nil, errNoStep
	}
	after, err := p.Run(ctx, text, mayBeChosen)
	if err != nil {
		return "", nil, err
	}
	return text, extensions, after.newCasesPass(before.Program)
}

// newCasesPass returns an error unless each case that an earlier program lacks has run and
// passed. The author's own failures are no reason to stop, so it leaves them out.
func (p Proof) newCasesPass(earlier *eval.Program) error {
	old := map[string]bool{}
	for _, entry := range earlier.AllEntries() {
		old[entry.Address] = true
	}
	var failed []*report.Result
	for _, step := range p.Results {
		for _, c := range step.Children {
			if !old[c.ID] && c.Status == report.Skipped {
				return fmt.Errorf("the new cases of %s would be skipped, so nothing was added: %s", step.ID, c.Reason)
			} else if !old[c.ID] && c.Status != report.Passed {
				failed = append(failed, c)
			}
		}
	}
	if p.Results = failed; failed != nil {
		return fmt.Errorf("the new case %s does not pass the checks that it inherits, so nothing was added:\n%s", failed[0].ID, p.Text())
	}
	return nil
}

// complete adds to a built step, which passes by itself, cases for what it leaves
// uncovered and the coverage that it then reaches.
func (p Prover) complete(ctx context.Context, step *lang.Block) (*Report, error) {
	run, err := p.Run(ctx, p.Print(&lang.Block{Blocks: []*lang.Block{step}}), nil)
	if err != nil {
		return nil, err
	}
	checked := steps(run.Program)[0]
	cases, r, err := more(ctx, checked, run)
	if err != nil {
		return nil, err
	}
	step.Blocks = append(step.Blocks, cases...)
	r.Cases += len(checked.Children())
	demand(step, r)
	return r, nil
}

const addedNotice = "The cases from here on were generated. They expect what the machine does today: review them."

func within(r *report.Result, step *eval.Block) bool {
	rest, inside := strings.CutPrefix(r.ID, step.Address())
	return inside && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// more returns cases for what a run left uncovered of a step's machine. They
// start from the author's input and use the step's plain mocks where those serve.
func more(ctx context.Context, step *eval.Block, run Proof) ([]*lang.Block, *Report, error) {
	tested := asl.Inspect(step)
	o := search.Options{Covered: covered(run.Coverage, tested.Subject), Shared: sharedAnswers(step, tested.Machine), Context: tested.Context}
	var labels []string
	for _, b := range append(step.Children(), step) {
		if labels = append(labels, b.Label()); o.Input == nil && b.Setting("input") != nil {
			o.Input = known(b, "input")
		}
	}
	found, err := search.Find(ctx, tested.Machine, o)
	if err != nil {
		return nil, nil, err
	}
	found.Input, found.Shared = known(step, "input"), o.Shared
	for _, c := range found.Cases {
		// The happy path is the author's to name, so this one is named for its first choice.
		if first := slices.IndexFunc(c.Goals, func(g search.Goal) bool { return g.Kind == search.Rule }); c.Happy && first >= 0 && len(step.Children()) > 0 {
			c.Happy, c.Goals[0], c.Goals[first] = false, c.Goals[first], c.Goals[0]
		}
	}
	w := newWriter(tested.Machine, found, lang.Place{}, labels)
	if expect := step.Syntax().Block("expect"); expect != nil {
		for _, s := range expect.Settings {
			w.inherited = append(w.inherited, s.Name)
		}
	}
	cases := w.cases()
	if len(cases) > 0 {
		cases[0].Comment = strings.TrimSpace(addedNotice + "\n" + cases[0].Comment)
	}
	return cases, newReport(tested.Machine, found), nil
}

// known returns a setting's value, or nil if only a run can tell it.
func known(b *eval.Block, name string) value.Value {
	v, err := b.Eval(name)
	if err != nil || v == nil || value.Holds(v, value.UnknownKind) {
		return nil
	}
	return v
}

func covered(all []*report.Coverage, subject string) func(search.Goal) bool {
	hit := map[report.PointID]bool{}
	for _, c := range all {
		for _, point := range c.Points {
			if c.Subject == subject && point.Hits > 0 {
				hit[report.PointID{Class: point.Class, Name: point.Name}] = true
			}
		}
	}
	return func(g search.Goal) bool {
		if g.Kind == search.State {
			return hit[report.PointID{Class: "states", Name: g.State.Name}]
		}
		rules, catchers, retriers := asl.BranchPoints(g.State)
		names := [][]string{search.Rule: rules, search.Catcher: catchers, search.Retrier: retriers}[g.Kind]
		return hit[report.PointID{Class: "branches", Name: names[g.Index]}]
	}
}

// sharedAnswers returns what a step answers each state with, where that is the same for every call.
func sharedAnswers(step *eval.Block, m *machine.Machine) map[*machine.State]search.Answer {
	shared := map[*machine.State]search.Answer{}
	for _, s := range m.States {
		typ, way := answerBlock(s)
		blocks := step.Blocks(typ)
		for _, set := range step.Refs("use") {
			blocks = append(blocks, set.Blocks(typ)...)
		}
		i := slices.IndexFunc(blocks, func(b *eval.Block) bool {
			name := mock.NameOf(b)
			return name == s.Name || m.State(name) == nil && eval.Glob(name, s.Name)
		})
		if i < 0 || blocks[i].Setting(way) == nil {
			continue
		}
		conditional := slices.ContainsFunc(blocks[i].Syntax().Settings, func(s *lang.Setting) bool {
			return s.Name != way && s.Name != "name" && s.Name != "optional"
		})
		if v := known(blocks[i], way); v != nil && !conditional {
			shared[s] = search.Answer{Value: v}
		}
	}
	return shared
}

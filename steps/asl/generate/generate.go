// Package generate writes the plan for a state machine: its mocks, a few cases
// that reach all of it, and as expectations what those cases do today. Finding
// the cases is package search's job, and asking a model for more is package draft's.
// The same definition always gives the same plan.
package generate

import (
	"context"

	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl/generate/search"
	"cliplan/steps/asl/machine"
	"cliplan/steps/asl/origin"
)

// Notice is the comment above a generated step.
const Notice = "Generated from the definition. The data is made up, and each expectation is what the\n" +
	"machine does today, right or wrong: review them before you rely on them."

// Fill adds to a state_machine block an input, mocks, cases that pass, and the
// coverage that they reach.
func Fill(ctx context.Context, step *lang.Block, m *origin.Compiled) (*Report, error) {
	best := findWithStandIns(ctx, m.Machine, search.Options{Context: contextOf(step, m)})
	if best.err != nil {
		return nil, best.err
	}
	best.substitute(step)
	found := best.Result
	w := newWriter(best.machine, found, step.Place, nil)
	step.Comment = Notice
	if !value.Equal(found.Input, value.ObjectOf()) {
		step.Set("input", w.at.Literal(found.Input))
	}
	cases := w.cases()
	for _, state := range w.callable() {
		if w.usesShared[state] {
			step.Blocks = append(step.Blocks, w.mock(state, found.Shared[state], 0))
		}
	}
	step.Blocks = append(step.Blocks, cases...)
	r := newReport(best.machine, found)
	demand(step, r)
	return r, nil
}

// demand has a step keep the coverage that it has reached.
func demand(step *lang.Block, r *Report) {
	coverage := step.Add(step.Place, "coverage")
	coverage.Set("states", step.Literal(value.Int(r.States.Percent())))
	if r.Branches.Total > 0 {
		coverage.Set("branches", step.Literal(value.Int(r.Branches.Percent())))
	}
}

// contextOf returns the context in which a new step runs its machine: a template gives that its name.
func contextOf(step *lang.Block, m *origin.Compiled) machine.Context {
	if step.Setting("template") == nil {
		return machine.Context{}
	}
	return machine.Context{MachineName: m.Name}
}

// addMockSet adds to a plan a mock_set with which the machine takes its happy path,
// and a local with the input for that. Tasks off that path get optional mocks.
func addMockSet(ctx context.Context, file *lang.Block, label string, m *machine.Machine) (input *lang.Setting, set *lang.Block, err error) {
	found, err := search.Find(ctx, m, search.Options{})
	if err != nil {
		return nil, nil, err
	}
	w, happy := newWriter(m, found, file.Place, nil), found.Cases[0]
	label = file.FreeLabel("mock_set", label)
	locals := file.Add(w.at, "locals")
	locals.Comment = "An input with which the mocks below take the machine along its happy path."
	input = locals.Set(Label(label)+"_input", w.at.Literal(happy.Input))
	set = file.Add(w.at, "mock_set", label)
	set.Comment = "Generated from the definition, with made-up data. Give it to a state_machine with\nuse = [" +
		lang.PrintExpr(w.at.Ref("mock_set", label)) + "]"
	for _, state := range w.callable() {
		if runs := answerRuns(happy.Calls, state); len(runs) > 0 {
			set.Blocks = append(set.Blocks, w.mocksFor(state, runs, nil)...)
			continue
		}
		answer, has := found.Shared[state]
		if !has {
			answer = search.UsualAnswer(state)
		}
		mock := w.mock(state, answer, 0)
		mock.Set("optional", w.at.Literal(value.Bool(true)))
		set.Blocks = append(set.Blocks, mock)
	}
	return input, set, nil
}

package generate

import (
	"maps"
	"slices"

	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/generate/search"
	"cliplan/steps/asl/machine"
)

// A writer turns what a search found into blocks.
type writer struct {
	machine   *machine.Machine
	found     *search.Result
	at        lang.Place
	labels    []string // that are taken
	inherited []string // the fields that a case must expect, or else its step's expectation holds

	usesShared map[*machine.State]bool
	checked    map[*machine.State]bool // some case expects its requests
}

func newWriter(m *machine.Machine, found *search.Result, at lang.Place, labels []string) *writer {
	return &writer{machine: m, found: found, at: at, labels: labels, usesShared: map[*machine.State]bool{}, checked: map[*machine.State]bool{}}
}

// callable returns the states that a mock or a reader answers.
func (w *writer) callable() []*machine.State {
	return slices.DeleteFunc(slices.Clone(w.machine.States), func(s *machine.State) bool {
		return s.Kind != machine.Task && (s.Map == nil || s.Map.Reader == nil)
	})
}

func (w *writer) cases() []*lang.Block {
	return seq.Map(w.found.Cases, w.caseBlock)
}

func (w *writer) caseBlock(c *search.Case) *lang.Block {
	b := &lang.Block{Place: w.at, Type: "case", Labels: []string{w.label(c)}}
	if c.Crash != nil {
		b.Comment = "Check this one: " + crashText(c.Crash) + ".\nThat is often a mistake in the definition."
	}
	if text := description(c); text != "" {
		b.Set("description", w.at.Quote(text))
	}
	if w.found.Input == nil || !value.Equal(c.Input, w.found.Input) {
		b.Set("input", w.at.Literal(c.Input))
	}
	if c.Context.Len() > 0 || c.Seed != nil {
		context := b.Add(w.at, "context")
		for name, v := range c.Context.All() {
			context.Set(name, w.at.Literal(v))
		}
		if c.Seed != nil {
			context.Set("random_seed", w.at.Literal(value.Int(int64(*c.Seed))))
		}
	}
	for _, state := range inOrder(called(c)) {
		var shared *search.Answer
		if answer, has := w.found.Shared[state]; has {
			shared = &answer
		}
		b.Blocks = append(b.Blocks, w.mocksFor(state, answerRuns(c.Calls, state), shared)...)
	}
	w.expect(b.Add(w.at, "expect"), c)
	return b
}

func called(c *search.Case) map[*machine.State]bool {
	states := map[*machine.State]bool{}
	for _, call := range c.Calls {
		states[call.State] = true
	}
	return states
}

// inOrder returns the keys of a map as the definition has them.
func inOrder[V any](byState map[*machine.State]V) []*machine.State {
	return slices.SortedFunc(maps.Keys(byState), func(a, b *machine.State) int { return a.Index - b.Index })
}

// An answerRun is one answer, given to some calls in a row.
type answerRun struct {
	search.Answer
	times int
}

func answerRuns(calls []search.Call, state *machine.State) []answerRun {
	var runs []answerRun
	for _, c := range calls {
		if c.State != state {
			continue
		}
		if len(runs) == 0 || !runs[len(runs)-1].Equal(c.Answer) {
			runs = append(runs, answerRun{Answer: c.Answer})
		}
		runs[len(runs)-1].times++
	}
	return runs
}

// mocksFor returns the blocks that give a state's answers. The last answer is left to the step's mock if that gives it.
func (w *writer) mocksFor(state *machine.State, runs []answerRun, shared *search.Answer) []*lang.Block {
	var blocks []*lang.Block
	for i, run := range runs {
		if i == len(runs)-1 {
			if shared != nil && run.Equal(*shared) {
				w.usesShared[state] = true
				break
			}
			run.times = 0
		}
		blocks = append(blocks, w.mock(state, run.Answer, run.times))
	}
	return blocks
}

// answerBlock returns the type of block that answers a state, and the setting that holds a result.
func answerBlock(state *machine.State) (typ, way string) {
	if state.Kind == machine.Map {
		return "reader", "items"
	}
	return "mock", "return"
}

// mock returns the block for an answer, which with 0 times is for every call.
func (w *writer) mock(state *machine.State, a search.Answer, times int) *lang.Block {
	typ, way := answerBlock(state)
	b := &lang.Block{Place: w.at, Type: typ, Labels: []string{state.Name}}
	v := a.Value
	if a.Throws {
		thrown := v.(*value.Object)
		way, v = "throw", value.ObjectOf(value.M("error", thrown.Get("Error")), value.M("cause", thrown.Get("Cause")))
	}
	b.Set(way, w.at.Literal(v))
	if a.Delay > 0 {
		b.Set("delay", w.at.Quote(value.Duration(a.Delay).String()))
	}
	if times > 0 {
		b.Set("times", w.at.Literal(value.Int(times)))
	}
	return b
}

package asl

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"cliplan/eval"
	"cliplan/eval/mock"
	"cliplan/eval/report"
	"cliplan/lang"
)

// A step is what the cases of one state_machine share. It is also the step's
// Handle, by which a mock of another step runs the machine as a child.
type step struct {
	*subject
	block          *eval.Block
	hooks          Hooks
	rebuilt        bool // the definition is newer than the plan's check
	mocks, readers *mock.Step
	meter          *meter

	mu       sync.Mutex
	children map[*step]*meter // what this step's cases reached in the machines that they started
}

func (hooks Hooks) open(_ context.Context, b *eval.Block) (eval.Result, error) {
	s := &step{block: b, hooks: hooks, rebuilt: b.AwaitsBuild(), children: map[*step]*meter{}}
	subject, diags := compiledOnce(b, s.rebuilt)
	if subject == nil {
		return eval.Result{}, diags
	}
	for _, d := range diags {
		if lang.RuleOf(d) == "asl/encoding" {
			b.Engine().Note(d.Subject.Filename + ": " + d.Summary)
		}
	}
	if hooks.Open != nil {
		hooks.Open(b, subject.id, subject.Machine)
	}
	s.subject, s.meter, s.mocks, s.readers = subject, newMeter(subject), Mocks().Open(b, subject.callable(isTask)...), Readers().Open(b, subject.callable(hasReader)...)
	return eval.Result{Handle: s, Child: s.runCase, Finish: s.finish}, nil
}

func (s *step) childMeter(child *step) *meter {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.children[child] == nil {
		s.children[child] = newMeter(child.subject)
	}
	return s.children[child]
}

func (s *step) finish() eval.Result {
	own := s.meter.coverage(s.block.Engine().Details)
	own.Goals = s.block.Goals(states, branches)
	all := slices.Concat([]*report.Coverage{own}, s.mocks.Coverage(), s.readers.Coverage())
	// A child's step has finished already, so what was reached of it since is told here.
	byAddress := func(a, b *step) int { return strings.Compare(a.block.Address(), b.block.Address()) }
	for _, child := range slices.SortedFunc(maps.Keys(s.children), byAddress) {
		all = append(all, s.children[child].coverage(false))
		for _, c := range slices.Concat(child.mocks.Coverage(), child.readers.Coverage()) {
			c.Goals = nil
			all = append(all, c)
		}
	}
	return eval.Result{Coverage: all}
}

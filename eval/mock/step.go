package mock

import (
	"context"
	"maps"
	"slices"
	"sync"

	"cliplan/eval"
	"cliplan/eval/report"
)

// A Step holds the blocks of one form that a step's cases share. It is safe for concurrent use.
type Step struct {
	form   *Form
	names  []string
	own    *group
	shared []*group // the step's own, then those of its sets

	mu   sync.Mutex
	sets map[string]*group // by address
}

// Open reads a step's blocks of this form. Their errors are kept in the step, as a getter's are.
// Names are those that can be called, if they are known: a star in one of them is no wildcard.
func (f *Form) Open(step *eval.Block, names ...string) *Step {
	s := &Step{form: f, names: names, own: f.group(step, names), sets: map[string]*group{}}
	s.shared = s.withSets(s.own)
	return s
}

func (s *Step) withSets(g *group) []*group {
	groups := []*group{g}
	for _, set := range g.owner.Refs("use") {
		s.mu.Lock()
		used, read := s.sets[set.Address()]
		if !read {
			if used = s.form.group(set, s.names); set.Err() == nil {
				s.sets[set.Address()] = used
			}
		}
		s.mu.Unlock()
		groups = append(groups, used)
	}
	return groups
}

// Case returns the dispatcher of one of the step's cases. Errors are kept in the case.
func (s *Step) Case(ctx context.Context, c *eval.Block) *Dispatcher {
	own := s.form.group(c, s.names)
	first := s.withSets(own)
	groups := first
	for _, g := range s.shared {
		if !slices.Contains(first, g) { // a set that both the case and the step use answers as one
			groups = append(groups, g)
		}
	}
	return &Dispatcher{form: s.form, ctx: ctx, reader: c, groups: groups, own: own.rules}
}

// For returns a dispatcher of the step's own mocks for a case of another step.
func (s *Step) For(ctx context.Context, c *eval.Block) *Dispatcher {
	return &Dispatcher{form: s.form, ctx: ctx, reader: c, groups: s.shared}
}

// Coverage is for the step's Finish. Through it, a complete run fails the step or
// the set whose mock no case used.
func (s *Step) Coverage() []*report.Coverage {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := s.own.coverage(true)
	for _, address := range slices.Sorted(maps.Keys(s.sets)) {
		all = append(all, s.sets[address].coverage(false)...)
	}
	return all
}

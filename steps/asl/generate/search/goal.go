package search

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/steps/asl/machine"
)

// GoalKind tells the things that coverage counts apart.
type GoalKind uint8

// The kinds of goal.
const (
	State GoalKind = iota
	Rule           // of a Choice, or its Default
	Catcher
	Retrier
)

// A Goal is one thing that some case should make happen.
type Goal struct {
	Kind  GoalKind
	State *machine.State
	Index int // in the state's Rules, Catchers or Retriers
}

// Goals returns all the goals of a machine in source order.
func Goals(m *machine.Machine) []Goal {
	var goals []Goal
	for _, s := range m.States {
		for kind, n := range []int{State: 1, Rule: len(s.Rules), Catcher: len(s.Catchers), Retrier: len(s.Retriers)} {
			for i := range n {
				if g := (Goal{GoalKind(kind), s, i}); !g.dead() {
					goals = append(goals, g)
				}
			}
		}
	}
	return goals
}

// Range returns where the goal stands in the definition.
func (g Goal) Range() hcl.Range {
	switch g.Kind {
	case Rule:
		return g.State.Rules[g.Index].Range
	case Catcher:
		return g.State.Catchers[g.Index].Range
	case Retrier:
		return g.State.Retriers[g.Index].Range
	}
	return g.State.Range
}

func (g Goal) String() string {
	switch {
	case g.Kind == State:
		return fmt.Sprintf("the state %q", g.State.Name)
	case g.Kind == Rule && g.State.Rules[g.Index].Condition == nil:
		return fmt.Sprintf("the Default of %q", g.State.Name)
	}
	return fmt.Sprintf("%s %d of %q", [...]string{Rule: "rule", Catcher: "catcher", Retrier: "retrier"}[g.Kind], g.Index+1, g.State.Name)
}

// Errors returns the ErrorEquals of a catcher or a retrier.
func (g Goal) Errors() []string {
	if g.Kind == Catcher {
		return g.State.Catchers[g.Index].Errors
	}
	return g.State.Retriers[g.Index].Errors
}

// errorsFor returns the errors by which a call of the thrower may reach a catcher
// or a retrier: those that it takes and no earlier one does.
func (g Goal) errorsFor(thrower *machine.State) []string {
	var names []string
	for _, name := range g.Errors() {
		if name == machine.ErrAll || name == machine.ErrTaskFailed {
			names = append(names, ordinaryError(thrower), "UnexpectedError", machine.ErrTimeout, machine.ErrTaskFailed)
		} else {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		for i := range g.Index {
			if machine.Handles(Goal{g.Kind, g.State, i}.Errors(), name) {
				return true
			}
		}
		return !machine.Handles(g.Errors(), name)
	})
}

// dead reports whether no error can select a catcher or a retrier. Coverage leaves such a one out.
func (g Goal) dead() bool {
	return g.Kind == Catcher && g.State.Catchers[g.Index].Dead || g.Kind == Retrier && g.State.Retriers[g.Index].Dead
}

// troubled reports whether a state is, or by its name sounds like, part of handling a failure.
func troubled(s *machine.State) bool {
	if s.Kind == machine.Choice {
		return false
	}
	return s.Kind == machine.Fail || slices.ContainsFunc(Words(s.Name), func(word string) bool {
		return word == "not" || word == "no" || slices.ContainsFunc(troubleStems, func(stem string) bool { return strings.HasPrefix(word, stem) })
	})
}

var troubleStems = []string{
	"fail", "error", "reject", "cancel", "invalid", "timeout", "timed", "abort", "denied", "deny", "declin",
	"rollback", "revert", "compensat", "unsuccess", "unsupported", "unknown", "refund", "dlq",
}

// distances returns, by State.Index, how far each state is from a good end of its flow.
func distances(m *machine.Machine) []int {
	const trouble, unreachable = 1000, 1 << 30
	far := make([]int, len(m.States))
	for i := range far {
		far[i] = unreachable
	}
	for changed := true; changed; {
		changed = false
		for _, s := range slices.Backward(m.States) {
			d := 0
			if s.Next != nil {
				d = far[s.Next.Index]
			} else if s.Kind == machine.Choice {
				d = unreachable
				for _, rule := range s.Rules {
					d = min(d, far[rule.Next.Index])
				}
			}
			if d++; s.Kind == machine.Fail {
				d += 10 * trouble
			} else if troubled(s) {
				d += trouble
			}
			if d < far[s.Index] {
				far[s.Index], changed = d, true
			}
		}
	}
	return far
}

// predecessors returns, for each state, those that go on to it or start it.
func predecessors(m *machine.Machine) [][]*machine.State {
	before := make([][]*machine.State, len(m.States))
	for _, s := range m.States {
		next := s.Successors()
		for _, flow := range s.Flows {
			next = append(next, flow.Start)
		}
		for _, to := range next {
			before[to.Index] = append(before[to.Index], s)
		}
	}
	return before
}

// leadingTo returns the states from which an execution can go on to one of the given ones.
func (s *searcher) leadingTo(targets []*machine.State) map[*machine.State]bool {
	leads := map[*machine.State]bool{}
	for len(targets) > 0 {
		state := targets[0]
		if targets = targets[1:]; !leads[state] {
			leads[state], targets = true, append(targets, s.before[state.Index]...)
			for _, flow := range state.Flows {
				targets = append(targets, flow.States...)
			}
		}
	}
	return leads
}

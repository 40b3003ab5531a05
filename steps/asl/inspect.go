package asl

import (
	"cliplan/eval"
	"cliplan/steps/asl/machine"
)

// A Tested is what a command that works on a checked plan can know of one of its steps.
type Tested struct {
	*machine.Machine
	Subject string          // as in the step's coverage
	Context machine.Context // of a case that sets none
}

// Inspect returns what a state_machine step tests, or nil if it is another kind
// of block or only a run can tell. A step that awaits a build must have been run.
func Inspect(step *eval.Block) *Tested {
	if step.Type() != schema().Name {
		return nil
	}
	s, _ := checked(step)
	if step.AwaitsBuild() && step.Known("definition", "template", "resource", "type", "substitutions") {
		s, _ = compiledOnce(step, true)
	}
	if s == nil {
		return nil
	}
	context, _ := contextOf(step, s.machineName)
	return &Tested{s.Machine, s.id, context}
}

// BranchPoints returns the names of the coverage points of a state's rules, catchers and retriers.
func BranchPoints(s *machine.State) (rules, catchers, retriers []string) {
	names := func(n int, name func(*machine.State, int) string) []string {
		all := make([]string, n)
		for i := range all {
			all[i] = name(s, i)
		}
		return all
	}
	return names(len(s.Rules), rulePoint), names(len(s.Catchers), catcherPoint), names(len(s.Retriers), retrierPoint)
}

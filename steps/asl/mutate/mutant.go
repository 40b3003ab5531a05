package mutate

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// A Class is a kind of change.
type Class string

// The classes.
const (
	Comparison Class = "comparison"
	Boundary   Class = "boundary"
	Next       Class = "next"
	Retry      Class = "retry"
	Catch      Class = "catch"
	Path       Class = "path"
	Arithmetic Class = "arithmetic"
)

// A Mutant is one small change to a definition.
type Mutant struct {
	Class  Class
	State  string
	Change string // in words
	Range  hcl.Range

	at *value.Node
	to *value.Member // or nil to drop it
	// shows has the events of which a case needs one to tell it from the original, the likeliest first.
	shows []event
}

// An event is something that happens in a state: with Chose, Erred or Caught, to one rule, retrier or catcher.
type event struct {
	kind  machine.EventKind
	index int
}

var entered = event{kind: machine.Entered}

// A lister gathers the mutants of one state.
type lister struct {
	source  *lang.Source
	state   *machine.State
	shows   []event // for the mutants being added
	mutants []Mutant
}

// mutantsOf returns the changes to try on one state of a machine. AWS may refuse some.
func mutantsOf(m *machine.Machine, s *machine.State) []Mutant {
	l := &lister{source: m.Source, state: s}
	l.transitions()
	l.handlers()
	for i, rule := range s.Rules {
		if rule.Condition == nil {
			continue
		}
		if l.shows = []event{{machine.Chose, i}, entered}; !s.JSONata {
			l.condition(rule.Condition)
		}
		l.fields(rule.Node)
	}
	for i, catcher := range s.Catchers {
		if l.shows = []event{{machine.Caught, i}}; !catcher.Dead {
			l.fields(catcher.Node)
		}
	}
	l.shows = []event{entered}
	l.fields(s.Node)
	return l.mutants
}

// add notes another value for a node, or with nil its loss.
func (l *lister) add(class Class, at *value.Node, to value.Value, format string, args ...any) {
	var member *value.Member
	if to != nil {
		member = new(value.M(at.Key, to))
	}
	l.note(class, at, at, member, fmt.Sprintf(format, args...))
}

// note keeps a change of one node, unless it is none, and reports it where another stands.
func (l *lister) note(class Class, at, shown *value.Node, to *value.Member, change string) {
	if to != nil && to.Key == at.Key && value.Equal(to.Value, at.Value) {
		return
	}
	span := shown.Span
	if shown.Key != "" {
		span = shown.KeySpan
	}
	l.mutants = append(l.mutants, Mutant{class, l.state.Name, change, l.source.Range(span), at, to, l.shows})
}

func (l *lister) redirect(n *value.Node, from, to *machine.State) {
	l.add(Next, n, value.String(to.Name), "%s goes to %q instead of %q", n.Key, to.Name, from.Name)
}

// transitions skips the next state, and sends each rule and catcher where a sibling goes.
func (l *lister) transitions() {
	s := l.state
	l.shows = []event{{kind: machine.Exited}}
	if next := s.Next; next != nil && next.Next != nil && next.Next != next {
		l.redirect(s.Node.Get("Next"), next, next.Next)
	} else if next != nil {
		n := s.Node.Get("Next")
		l.note(Next, n, n, new(value.M("End", value.Bool(true))), fmt.Sprintf("it ends here instead of going to %q", next.Name))
	}
	targets := s.Successors()
	elsewhere := func(n *value.Node, own int) {
		for i := range targets {
			if other := targets[(own+i)%len(targets)]; other != targets[own] {
				l.redirect(n, targets[own], other)
				return
			}
		}
	}
	for i, rule := range s.Rules {
		l.shows = []event{{machine.Chose, i}}
		elsewhere(cmp.Or(rule.Node.Get("Next"), rule.Node), i)
	}
	for i, catcher := range s.Catchers {
		if l.shows = []event{{machine.Caught, i}}; !catcher.Dead {
			elsewhere(catcher.Node.Get("Next"), len(targets)-len(s.Catchers)+i)
		}
	}
}

func (l *lister) handlers() {
	retriers := l.state.Retriers
	for i, r := range retriers {
		// One that never retries matters only by keeping errors from those after it.
		idle := !slices.ContainsFunc(retriers[i:], func(r *machine.Retrier) bool { return r.MaxAttempts > 0 && !r.Dead })
		if l.shows = []event{{machine.Erred, i}}; !r.Dead && !idle {
			l.add(Retry, r.Node, nil, "the retrier for %s is dropped", value.Clip(strings.Join(r.Errors, ", "), 60))
		}
	}
	for i, c := range l.state.Catchers {
		if l.shows = []event{{machine.Caught, i}}; !c.Dead {
			l.add(Catch, c.Node, nil, "the catcher for %s is dropped", value.Clip(strings.Join(c.Errors, ", "), 60))
		}
	}
}

func (l *lister) condition(c *machine.Condition) {
	field := c.Node.Get(c.Operator)
	become := func(class Class, operator string) {
		l.note(class, field, field, new(value.M(operator, field.Value)), c.Operator+" becomes "+operator)
	}
	for _, operand := range c.Operands {
		l.condition(operand)
	}
	switch {
	case c.Operator == "Not":
		// Negating the operand has the same effect.
	case c.Operands != nil:
		for i := 0; i < len(c.Operands) && len(c.Operands) > 1; i++ {
			n := c.Operands[i].Node
			l.add(Comparison, n, nil, "part %d of this %s is dropped", i+1, c.Operator)
		}
		if len(c.Operands) > 1 {
			become(Comparison, map[string]string{"And": "Or", "Or": "And"}[c.Operator])
		}
	case c.OperandPath == nil && c.Operand.Kind() == value.BoolKind:
		flipped := !c.Operand.(value.Bool)
		l.add(Comparison, field, flipped, "%s of %s becomes %t", c.Operator, c.Variable, flipped)
	case strings.Contains(c.Operator, "ThanEquals"):
		become(Boundary, strings.Replace(c.Operator, "ThanEquals", "Than", 1))
		become(Comparison, strings.NewReplacer("LessThanEquals", "GreaterThan", "GreaterThanEquals", "LessThan").Replace(c.Operator))
	case strings.Contains(c.Operator, "Than"):
		become(Boundary, strings.Replace(c.Operator, "Than", "ThanEquals", 1))
		become(Comparison, strings.NewReplacer("LessThan", "GreaterThanEquals", "GreaterThan", "LessThanEquals").Replace(c.Operator))
	default:
		l.negate(c, field)
	}
}

// negate turns a test for equality round, and moves a number that it compares with.
func (l *lister) negate(c *machine.Condition, field *value.Node) {
	test, rest := value.NewObject(2), value.NewObject(2)
	for key, v := range c.Node.Value.(*value.Object).All() {
		if key == "Variable" || key == c.Operator {
			test.Set(key, v)
		} else {
			rest.Set(key, v)
		}
	}
	l.note(Comparison, c.Node, field, new(value.M(c.Node.Key, rest.With("Not", test))), fmt.Sprintf("%s of %s is negated", c.Operator, c.Variable))
	if n, ok := c.Operand.(value.Number); ok {
		if next, err := value.FromRat(new(big.Rat).Add(n.Rat(), big.NewRat(1, 1))); err == nil {
			l.add(Boundary, field, next, "%s compares with %v instead of %v", c.Operator, next, n)
		}
	}
}

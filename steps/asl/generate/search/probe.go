package search

import (
	"slices"

	"cliplan/eval/jsonata"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// A Probe is a situation in which one test of a Choice rule alone decides the rule.
// Coverage does not count it, but without it that test could be wrong or gone unseen.
type Probe struct {
	Rule int // in the state's Rules
	Part int // from 1 among the rule's tests, or 0 if it has only one
	// The test is Condition or, in JSONata, Query.
	Condition *machine.Condition
	Query     *jsonata.Node
	// With Boundary the two sides of the test are equal. Otherwise it gives Holds.
	Boundary, Holds bool

	state  *machine.State
	beside []sibling
	expr   *jsonata.Expr
}

// A part is a rule's condition, or a piece of it, in either language.
type part struct {
	condition *machine.Condition
	query     *jsonata.Node
}

// A sibling is a part that must leave the decision to another.
type sibling struct {
	part
	decisive value.Bool
	later    bool // so it may be one that cannot be evaluated
}

// split returns "And", "Or" or "Not" with its operands, and no operands for a single test.
func (p part) split() (operator string, operands []part) {
	if p.query == nil {
		for _, c := range p.condition.Operands {
			operands = append(operands, part{condition: c})
		}
		return p.condition.Operator, operands
	}
	var nodes []*jsonata.Node
	switch n := p.query; {
	case n.Stages != nil || n.Group != nil:
	case n.Kind == jsonata.BinaryNode && n.Op == jsonata.And, n.Kind == jsonata.BlockNode && len(n.Operands) == 1:
		operator, nodes = "And", n.Operands
	case n.Kind == jsonata.BinaryNode && n.Op == jsonata.Or:
		operator, nodes = "Or", n.Operands
	case n.Kind == jsonata.CallNode && n.Operands[0].Text == "not" && len(n.Operands) == 2:
		operator, nodes = "Not", n.Operands[1:]
	}
	for _, n := range nodes {
		operands = append(operands, part{query: n})
	}
	return operator, operands
}

// ordered reports whether a test is one of <, <=, > and >=, on numbers or times.
func (p part) ordered() bool {
	var o order
	if p.query != nil && p.query.Kind == jsonata.BinaryNode {
		o = symbolOrder(p.query.Op.String())
	} else if p.query == nil {
		var k kind
		if o, k = orderOf(p.condition.Operator); k == text {
			return false
		}
	}
	return o&unequal != 0 && o != unequal
}

// mostParts is how many tests of one rule are probed, so that the cases stay few.
const mostParts = 8

// probes returns those of one rule, each boundary before the probe that it may serve for too.
func (s *searcher) probes(state *machine.State, rule int) (probes []*Probe) {
	root := part{condition: state.Rules[rule].Condition}
	var expr *jsonata.Expr
	if root.condition != nil && root.condition.Operator == "Condition" {
		root.condition = nil
		if expr = s.parse(state.Rules[rule].Node.Get("Condition")).query; expr != nil {
			root.query = expr.Root()
		}
	}
	count := 0
	var walk func(p part, beside []sibling, holds bool)
	walk = func(p part, beside []sibling, holds bool) {
		operator, operands := p.split()
		for i, operand := range operands {
			around, want := slices.Clone(beside), holds != (operator == "Not")
			for j, other := range operands {
				if j != i {
					around, want = append(around, sibling{other, operator == "Or", j > i}), operator == "Or"
				}
			}
			if count < mostParts {
				walk(operand, around, want)
			}
		}
		probe := Probe{Rule: rule, Condition: p.condition, Query: p.query, Holds: holds, state: state, beside: beside, expr: expr}
		if operands != nil {
			// An Or within an And must also be seen to fail as a whole, and the other way round.
			if p.query == nil && beside != nil && len(operands) > 1 && holds == (operator == "And") {
				probes = append(probes, &probe)
			}
			return
		}
		if count++; beside != nil {
			probe.Part = count
		}
		if boundary := probe; p.ordered() {
			boundary.Boundary = true
			probes = append(probes, &boundary)
		}
		if beside != nil {
			probes = append(probes, &probe)
		}
	}
	if root != (part{}) {
		walk(root, nil, true)
	}
	return probes
}

// probe returns the term that is true if a visit is in a probe's situation.
func (tr *tracer) probe(p *Probe, v *visit) term {
	in := tr.before(v)
	q := query{scope: in, expr: p.expr}
	test := func(of part) term {
		if of.query != nil {
			return truth(q.term(of.query))
		}
		return in.condition(of.condition)
	}
	gives := func(t term, want value.Bool) term {
		return term{value: value.Bool(t.value == want), invert: func(value.Value) []edit { return t.become(want) }}
	}
	var own term
	switch {
	case !p.Boundary:
		own = gives(test(part{p.Condition, p.Query}), value.Bool(p.Holds))
	case p.Query != nil:
		own = level(q.term(p.Query.Operands[0]), q.term(p.Query.Operands[1]))
	default:
		own = level(in.sides(p.Condition))
	}
	needs := []term{own}
	for _, other := range p.beside {
		if t := test(other.part); !other.later || t.value != nil {
			needs = append(needs, gives(t, !other.decisive))
		}
	}
	for _, earlier := range p.state.Rules[:p.Rule] {
		needs = append(needs, gives(in.condition(earlier.Condition), false))
	}
	return junction(false, needs)
}

// level is whether the two sides of a comparison are the same number or time.
func level(left, right term) term {
	k := number
	if timestamp.fits(left.value) || timestamp.fits(right.value) {
		k = timestamp
	}
	return comparison(value.Bool(k.fits(left.value) && value.Equal(left.value, right.value)), left, equal, right, k)
}

// probed returns a visit of a run that is in a probe's situation, or nil.
func (s *searcher) probed(t *trace, p *Probe) *visit {
	if !t.meets(Goal{State, p.state, 0}) {
		return nil
	}
	visits := seq.Filter(t.visits, func(v *visit) bool { return v.state == p.state && v.rule >= p.Rule })
	tr := s.tracer(t)
	for i, v := range visits {
		// A counting loop meets its boundary in its last turns.
		if (i < 4 || i >= len(visits)-4) && tr.probe(p, v).value == value.Bool(true) {
			return v
		}
	}
	return nil
}

// pickProbes returns runs for the probes that none of the picks meets. A Choice
// that a plan's own cases reach is left to its author.
func (s *searcher) pickProbes(picks []pick, tidy func(*trace) *trace) (more []pick) {
	defer func() { s.aim = nil }()
	for _, g := range s.goals {
		if g.Kind != Rule || s.best[g] == nil || s.best[g].crash != nil || !s.wanted[Goal{State, g.State, 0}] {
			continue
		}
		for _, p := range s.probes(g.State, g.Index) {
			if !s.canWork() {
				return more
			}
			if slices.ContainsFunc(slices.Concat(picks, more), func(have pick) bool { return s.probed(have.trace, p) != nil }) {
				continue
			}
			from := s.best[g]
			if i := slices.IndexFunc(picks, func(have pick) bool { return have.meets(g) && have.crash == nil }); i >= 0 {
				from = picks[i].trace
			}
			v := from.visits[slices.IndexFunc(from.visits, func(v *visit) bool { return v.state == g.State && v.rule == g.Index })]
			s.aim = &aim{p, v.place}
			t := s.steer(from.scenario, from.routeBefore(v), false, func(t *trace) bool { return s.probed(t, p) != nil })
			if t != nil && t.crash == nil {
				t = tidy(t)
				more = append(more, pick{trace: t, goals: []Goal{{Rule, g.State, s.probed(t, p).rule}}, probe: p})
			}
		}
	}
	return more
}

// An aim is the probe that the search is after, and the visit at which.
type aim struct {
	*Probe
	place
}

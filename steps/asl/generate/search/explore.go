package search

import (
	"slices"

	"cliplan/lang/seq"
	"cliplan/steps/asl/machine"
)

// A rank orders runs by how well they serve as a case: the lowest is the plainest.
type rank [6]int

func (s *searcher) rank(t *trace) rank {
	if t.rank != nil {
		return *t.rank
	}
	var crashes, ending, throws, troubles, repeats, states int
	if t.crash != nil {
		crashes = 1
	}
	switch t.outcome.Status {
	case machine.StatusFailed:
		ending = 1
	case machine.StatusTimedOut:
		ending = 2
	}
	for _, c := range t.calls {
		if c.Throws {
			throws = 1
		}
	}
	for _, v := range t.visits {
		repeats += min(v.nth, 1)
	}
	for g := range t.hits {
		if g.Kind == State && s.troubled[g.State.Index] {
			troubles++
		} else if g.Kind == State {
			states++
		}
	}
	t.rank = &rank{crashes, throws, ending, troubles, repeats, -states}
	return *t.rank
}

func (s *searcher) plainer(a, b *trace) int {
	x, y := s.rank(a), s.rank(b)
	return slices.Compare(x[:], y[:])
}

// keep adds a run to those that the search goes on from, if it does something new.
func (s *searcher) keep(t *trace) {
	if t == nil {
		return
	}
	if v := t.crash; v != nil {
		s.noteCrash(t)
		if v.took() == len(v.state.Rules) && v.state.Kind == machine.Choice {
			return
		}
	}
	if key := s.signature(t); !s.seen[key] {
		s.seen[key], s.pool = true, append(s.pool, t)
	}
	for g := range t.hits {
		if best := s.best[g]; best == nil || s.plainer(t, best) < 0 {
			s.best[g] = t
		}
	}
	for _, c := range slices.Backward(t.calls) {
		if _, known := s.usual[c.visit.state]; !known && !c.Throws && t.crash == nil {
			s.usual[c.visit.state] = Answer{Value: c.Value}
		}
	}
}

// noteInPassing keeps an unrepaired run for a catcher or a retrier that it happens
// to meet: some are there for nothing but a failed JSONata expression.
func (s *searcher) noteInPassing(t *trace) {
	if t.outcome == nil || t.crash == nil || t.crash.crash.Name() == machine.ErrRuntime {
		return
	}
	for g := range t.hits {
		if g.Kind >= Catcher && s.passing[g] == nil {
			s.passing[g] = t
		}
	}
}

// signature tells runs apart by the goals that they meet and by their length.
func (s *searcher) signature(t *trace) (sum uint64) {
	for g := range t.hits {
		h := uint64(g.State.Index)<<24 | uint64(g.Index)<<2 | uint64(g.Kind)
		h = (h + 1) * 0x9e3779b97f4a7c15
		sum += (h ^ h>>29) * 0xbf58476d1ce4e5b9
	}
	return sum + uint64(min(len(t.visits), 2*len(t.hits)))<<1 + uint64(s.rank(t)[0])
}

// open reports whether a goal still lacks a run in which every field can be evaluated.
func (s *searcher) open(g Goal) bool {
	return s.wanted[g] && (s.best[g] == nil || s.best[g].crash != nil)
}

// turningPoints returns the visits at which it is worth leaving a run: the first few and the last to each state.
func (t *trace) turningPoints() []*visit {
	counts, last := map[*machine.State]int{}, map[*machine.State]*visit{}
	for _, v := range t.visits {
		last[v.state] = v
	}
	return slices.DeleteFunc(slices.Clone(t.visits), func(v *visit) bool {
		counts[v.state]++
		return counts[v.state] > 2 && last[v.state] != v
	})
}

// happiest improves a run, one choice at a time, towards one that succeeds, avoids
// trouble and does as much as it can.
func (s *searcher) happiest(t *trace) *trace {
	done := map[place]bool{}
	for s.work < s.budget/4 {
		points := t.turningPoints()
		i := slices.IndexFunc(points, func(v *visit) bool { return v.rule >= 0 && !done[v.place] })
		if i < 0 {
			break
		}
		from, v := t, points[i]
		done[v.place] = true
		for _, rule := range s.preferred(v.state) {
			if rule == v.rule || v.state.Rules[rule].Next.Kind == machine.Fail || s.work >= s.budget/4 {
				continue
			}
			if other := s.flip(from, v, rule); other != nil && s.plainer(other, t) < 0 {
				t = other
			}
		}
	}
	return t
}

// fewTries is how often the first pass tries for one goal.
const fewTries = 4

// explore first goes straight for each open goal from the runs that pass by it.
// For goals that this leaves open, it then varies whatever comes before them.
func (s *searcher) explore() {
	tries := map[Goal]int{}
	worth := func(g Goal) bool {
		tries[g]++
		return s.open(g) && (tries[g] == 1 || tries[g] <= fewTries && s.best[g] == nil)
	}
	for i := 0; i < len(s.pool) && s.canWork(); i++ {
		s.branchOut(s.pool[i], worth)
	}
	s.workLimit = min(s.workLimit, s.work+s.budget/8)
	for i := 0; i < len(s.pool) && s.canWork(); i++ {
		var targets []*machine.State
		for _, g := range s.goals {
			if s.open(g) {
				targets = append(targets, g.State)
			}
		}
		if len(targets) == 0 {
			return
		}
		before, leads := len(s.pool), s.leadingTo(targets)
		s.branchOut(s.pool[i], s.open)
		s.vary(s.pool[i], leads)
		s.branchOut(s.pool[i], func(g Goal) bool {
			return g.Kind == Rule && leads[g.State.Rules[g.Index].Next] || g.Kind == Catcher && leads[g.State.Catchers[g.Index].Next]
		})
		for j := before; j < len(s.pool); j++ {
			if fresh := s.pool[j]; slices.ContainsFunc(s.goals, func(g Goal) bool { return s.best[g] == fresh }) {
				s.branchOut(fresh, s.open)
			}
		}
	}
}

// branchOut tries for the goals beside a run that are worth it.
func (s *searcher) branchOut(t *trace, worth func(Goal) bool) {
	for _, v := range t.turningPoints() {
		state := v.state
		for i := range state.Rules {
			if v.rule >= 0 && i != v.rule && worth(Goal{Rule, state, i}) {
				s.keep(s.flip(t, v, i))
			}
		}
		for kind, n := range []int{Catcher: len(state.Catchers), Retrier: len(state.Retriers)} {
			for i := range n {
				if g := (Goal{GoalKind(kind), state, i}); !t.meets(g) && !g.dead() && worth(g) {
					s.keep(s.provoke(t, v, g))
				}
			}
		}
		if state.Kind == machine.Map && v.first != nil && len(v.first) == 0 && worth(Goal{State, state.Flows[0].Start, 0}) {
			s.keep(s.grow(t, v, sampleItems))
		}
	}
}

// findMismatches looks for data that a Choice without a Default has no rule for.
func (s *searcher) findMismatches() {
	for _, state := range s.machine.States {
		t := s.best[Goal{State, state, 0}]
		if n := len(state.Rules); n > 0 && state.Rules[n-1].Condition != nil && t != nil {
			v := t.visits[slices.IndexFunc(t.visits, func(v *visit) bool { return v.state == state })]
			s.keep(s.flip(t, v, n))
		}
	}
}

// provoke returns a run like t in which a visit meets one of its catchers or retriers.
func (s *searcher) provoke(t *trace, v *visit, g Goal) *trace {
	meets := func(t *trace) bool { return t.meets(g) }
	tried := map[*machine.State]bool{}
	for _, c := range slices.Concat(t.callsInside(v), t.callsOf(v)) {
		state := c.visit.state
		if tried[state] {
			continue
		}
		tried[state] = true
		for _, name := range g.errorsFor(state) {
			if found := s.throwUntil(t, c, name, g); found != nil {
				return s.finish(*found, meets)
			}
		}
	}
	return nil
}

func (t *trace) callsOf(v *visit) []*call {
	return seq.Filter(t.calls, func(c *call) bool { return c.visit == v })
}

func (t *trace) callsInside(v *visit) []*call {
	return seq.Filter(t.calls, func(c *call) bool { return c.visit.inside(v) })
}

// throwUntil has a state throw from one call on, and stop once that has met a goal.
func (s *searcher) throwUntil(t *trace, c *call, name string, g Goal) *scenario {
	state := c.visit.state
	answers := t.scenario.padded(state, c.index+1)
	before, after := answers[:c.index:c.index], answers[c.index:]
	probe := s.run(t.scenario.with(state, append(before, throw(name))...))
	made, met := probe.hits[g]
	if !met {
		return nil
	}
	for _, thrown := range probe.calls[:made] {
		if thrown.visit.state == state && thrown.index >= c.index {
			before = append(before, thrown.Answer)
		}
	}
	sc := probe.scenario.with(state, append(before, after...)...)
	return &sc
}

// grow returns a run like t in which a Map has n items.
func (s *searcher) grow(t *trace, v *visit, n int) *trace {
	for range 4 {
		edits := s.tracer(t).items(v).resized(n)
		if len(edits) == 0 {
			return nil
		}
		if t = s.finish(t.scenario.apply(edits[0], onward), anyRun); t == nil {
			return nil
		}
		i := slices.IndexFunc(t.visits, func(w *visit) bool { return w.place == v.place })
		if i < 0 {
			return nil
		}
		if v = t.visits[i]; len(v.first) > 0 {
			break
		}
	}
	return t
}

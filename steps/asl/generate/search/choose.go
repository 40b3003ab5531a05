package search

import (
	"maps"
	"slices"
	"strings"

	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// A pick is a run that is to become a case, with the goals that it is there for.
type pick struct {
	*trace
	goals []Goal
	happy bool
	probe *Probe
}

// pickCases chooses few runs that together meet every goal that any run met.
func (s *searcher) pickCases(happy *trace) []pick {
	var picks []pick
	covered := map[Goal]bool{}
	open := func(g Goal) bool { return s.wanted[g] && !covered[g] && s.best[g] != nil }
	add := func(t *trace, chief ...Goal) {
		p := pick{trace: t, happy: t == happy}
		for _, g := range append(chief, s.inOrder(t.hits)...) {
			// A run that crashes does not stand in for one that does not.
			if s.wanted[g] && t.meets(g) && !covered[g] && (t.crash == nil || s.best[g].crash != nil) {
				covered[g], p.goals = true, append(p.goals, g)
			}
		}
		if len(p.goals) > 0 {
			picks = append(picks, p)
		}
	}
	add(happy)
	for _, kind := range []GoalKind{Rule, Catcher, State} {
		for _, g := range s.goals {
			if g.Kind == kind && open(g) {
				add(s.best[g], g)
			}
		}
	}
	// One case retries all that can be retried along the way of another.
	for _, p := range slices.Concat([]pick{{trace: happy}}, picks) {
		if t := s.withRetries(p.trace, open); t != p.trace {
			add(t)
		}
	}
	for _, g := range s.goals {
		if open(g) {
			add(s.best[g], g)
		}
	}
	return withoutSpares(picks)
}

// withRetries makes a run meet the open retriers of the states that it enters, as far as it can.
func (s *searcher) withRetries(t *trace, open func(Goal) bool) *trace {
	for _, entered := range s.inOrder(t.hits) {
		for i := 0; entered.Kind == State && i < len(entered.State.Retriers); i++ {
			if g := (Goal{Retrier, entered.State, i}); open(g) && !t.meets(g) {
				t = s.withRetry(t, g)
			}
		}
	}
	return t
}

// inOrder returns those of some goals that the search has, in its order.
func (s *searcher) inOrder(met map[Goal]int) []Goal {
	goals := slices.DeleteFunc(slices.Collect(maps.Keys(met)), func(g Goal) bool { return g.dead() })
	slices.SortFunc(goals, func(a, b Goal) int { return s.places[a] - s.places[b] })
	return goals
}

// withRetry returns a run that does all that t does and meets a retrier too, or else t.
func (s *searcher) withRetry(t *trace, g Goal) *trace {
	i := slices.IndexFunc(t.visits, func(v *visit) bool { return v.state == g.State })
	if i < 0 {
		return t
	}
	more := s.provoke(t, t.visits[i], g)
	if more == nil || more.crash != nil && t.crash == nil || more.outcome.Status != t.outcome.Status {
		return t
	}
	for met := range t.hits {
		if !more.meets(met) {
			return t
		}
	}
	return more
}

// withoutSpares drops each pick whose goals one other case meets as well.
func withoutSpares(picks []pick) []pick {
	for i := 0; i < len(picks); i++ {
		spare := picks[i]
		heir := slices.IndexFunc(picks, func(other pick) bool {
			return other.trace != spare.trace && other.crash == nil && !other.retriesOnly() &&
				seq.Every(spare.goals, other.meets)
		})
		if heir >= 0 && !spare.happy {
			picks[heir].goals = append(picks[heir].goals, spare.goals...)
			picks, i = slices.Delete(picks, i, i+1), i-1
		}
	}
	return picks
}

func (p pick) retriesOnly() bool {
	return seq.Every(p.goals, func(g Goal) bool { return g.Kind == Retrier })
}

// alike runs a changed scenario, and returns the run if it goes the way of t.
func (s *searcher) alike(t *trace, sc scenario) (*trace, bool) {
	if !s.canWork() {
		return t, false
	}
	other := s.run(sc)
	sameGoals := maps.EqualFunc(t.hits, other.hits, func(int, int) bool { return true })
	if other.outcome == nil || !sameGoals || len(other.visits) != len(t.visits) || other.outcome.Status != t.outcome.Status ||
		(other.crash == nil) != (t.crash == nil) || t.crash != nil && other.crash.crash.Field != t.crash.crash.Field ||
		s.aim != nil && s.probed(other, s.aim.Probe) == nil {
		return t, false
	}
	return s.settled(other), true
}

// enrich supplies what a run reads and can do without, since JSONata passes over
// much that is undefined, and gives empty results a mark that shows where they flow.
func (s *searcher) enrich(t *trace) *trace {
	for i := range t.visits {
		for rounds, changed := 0, true; changed && rounds < 40 && isLenient(t.visits[i].state) && t.visits[i].nth < 3 && i < 200; rounds++ {
			changed = false
			for _, e := range s.tracer(t).supplyField(t.visits[i], nil) {
				if t, changed = s.alike(t, t.scenario.apply(e, onward)); changed {
					break
				}
			}
		}
	}
	marked := map[*machine.State]bool{}
	for i := range t.calls {
		c := t.calls[min(i, len(t.calls)-1)]
		state := c.visit.state
		path, isOwn := content(state)
		inner := c.Value
		for _, step := range path {
			inner = get(inner, step)
		}
		if state.Kind == machine.Task && isOwn && !c.Throws && !marked[state] && value.Equal(inner, value.ObjectOf()) {
			mark := value.String(strings.Join(Words(state.Name), "-"))
			e := edit{source: source{state: state, call: c.index}, path: path.Then(value.Key("from")), value: mark}
			marked[state] = true
			t, _ = s.alike(t, t.scenario.apply(e, onward))
		}
	}
	return t
}

// isLenient reports whether a state goes on with data that makes a poor example.
func isLenient(s *machine.State) bool { return s.JSONata || s.Resource.Service == "dynamodb" }

// align gives a run the shared input and answers wherever that does not change its way.
func (s *searcher) align(t *trace, input value.Value, shared map[*machine.State]Answer) *trace {
	if sc := t.scenario; input != nil && !value.Equal(sc.input, input) {
		sc.input = input
		t, _ = s.alike(t, sc)
	}
	for _, g := range s.inOrder(t.hits) {
		state := g.State
		usual, has := shared[state]
		answers := t.scenario.answers[state.Index]
		if !has || answers == nil || g.Kind != State {
			continue
		}
		if last := len(answers) - 1; !answers[last].Equal(usual) && !answers[last].Throws {
			t, _ = s.alike(t, t.scenario.with(state, append(answers[:last:last], usual)...))
		}
	}
	return t
}

// share makes the last result of each state in a run the shared one, unless there is one already.
func share(t *trace, shared map[*machine.State]Answer) {
	for _, c := range slices.Backward(t.calls) {
		if _, has := shared[c.visit.state]; !has && !c.Throws {
			shared[c.visit.state] = c.Answer
		}
	}
}

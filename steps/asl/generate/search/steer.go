package search

import (
	"cmp"
	"maps"
	"slices"

	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// A route gives the rule that each of some Choice visits is to take. Others are free.
type route map[place]int

func (r route) with(v *visit, rule int) route {
	next := maps.Clone(r)
	next[v.place] = rule
	return next
}

// routeBefore returns the choices of a run up to a visit, or with nil all of them.
func (t *trace) routeBefore(end *visit) route {
	r := route{}
	for _, v := range t.visits {
		if v == end {
			break
		}
		if v.rule >= 0 {
			r[v.place] = v.rule
		}
	}
	return r
}

// took returns the rule that a visit took. The index after the last rule stands for no match.
func (v *visit) took() int {
	if v.rule < 0 && v.crash != nil && v.crash.Field == v.state.Node.Get("Choices") {
		return len(v.state.Rules)
	}
	return v.rule
}

// An attempt is one step of steering that has yet to be run.
type attempt struct {
	from     scenario
	edit     *edit
	reach    reach
	route    route
	progress int // of the run that it derives from
	detours  int // how many second choices led to it
}

// An obstacle is the first thing in a run that keeps it from following its route to a clean end.
type obstacle struct {
	place
	field *value.Node
}

// patience is how many runs in a row may bring nothing new before steering gives up.
const patience = 60

// steer changes a scenario, one edit and one real run at a time, until it follows
// a route and ends with nothing missing. Failing that it returns the furthest run
// that is wanted, or nil. Edits that are far-fetched are used only if bold.
func (s *searcher) steer(start scenario, r route, bold bool, wanted func(*trace) bool) *trace {
	var best *trace
	bestProgress := -1
	pending := []attempt{{from: start, route: r}}
	tried, met := map[[2]uint64]bool{}, map[obstacle]bool{}
	for idle := 0; len(pending) > 0 && idle < patience && s.canWork(); {
		a := takeBest(&pending)
		sc := a.from
		if a.edit != nil {
			sc = sc.apply(*a.edit, a.reach)
		}
		key := [2]uint64{sc.hash(), a.route.hash()}
		if tried[key] {
			continue
		}
		tried[key] = true
		t := s.run(sc)
		isWanted := wanted(t)
		if isWanted && best == nil {
			// The aim is met, by whichever way: hold on to that way, as far as it was steered.
			a.route = t.routeWithin(a.route)
		}
		stop, progress, next := s.nextAttempts(t, a.route)
		if stop == nil && isWanted {
			return s.settled(t)
		}
		s.noteInPassing(t)
		isNew := stop != nil && !met[*stop] && stop.nth < fewTurns
		if idle++; isNew {
			met[*stop], idle = true, 0
		}
		// A field may lack several things, and the one to report is that which could not be supplied.
		further := isNew || a.detours == 0 && t.crash != nil && best != nil && best.crash != nil && len(t.hits) == len(best.hits)
		if isWanted && (t.outcome != nil || t.endless != nil) && (progress > bestProgress || progress == bestProgress && further) {
			best, bestProgress = t, progress
		}
		for i, n := range next {
			n.progress, n.detours = progress, a.detours+min(i, 3)
			if n.edit != nil && n.edit.farFetched {
				n.detours += 4
			}
			if bold || n.edit == nil || !n.edit.farFetched {
				pending = append(pending, n)
			}
		}
	}
	switch {
	case best == nil:
		return nil
	case best.endless != nil:
		return s.breakOut(best, wanted)
	}
	return s.settled(best)
}

// breakOut ends a loop that has no other way out by the failure of a Task or, as
// a last resort, by AWS's limits.
func (s *searcher) breakOut(t *trace, wanted func(*trace) bool) *trace {
	tried := map[*machine.State]bool{}
	for v := t.endless; v != nil && v.nth > 0; v = v.prev {
		if state := v.state; v.call != nil && !tried[state] {
			tried[state] = true
			answers := t.scenario.padded(state, 1)
			if ended := s.run(t.scenario.with(state, append(answers, throw(ordinaryError(state)))...)); ended.outcome != nil && wanted(ended) {
				return s.settled(ended)
			}
		}
	}
	if len(s.pool) > 0 || s.ranOut {
		return nil
	}
	patient := t.scenario
	s.ranOut, patient.turns = true, manyTurns
	return s.settled(s.run(patient))
}

// routeWithin returns the choices that the run made at the places of r.
func (t *trace) routeWithin(r route) route {
	taken := route{}
	for _, v := range t.visits {
		if rule, steered := r[v.place]; steered {
			if taken[v.place] = rule; v.rule >= 0 {
				taken[v.place] = v.rule
			}
		}
	}
	return taken
}

func (r route) hash() (sum uint64) {
	for at, rule := range r {
		h := uint64(at.nth)<<32 + uint64(rule)
		for i := range len(at.where) {
			h = (h ^ uint64(at.where[i])) * 1099511628211
		}
		sum += h
	}
	return sum
}

// takeBest removes the attempt with the fewest detours, the furthest and latest among those.
func takeBest(pending *[]attempt) attempt {
	best := 0
	for i, a := range *pending {
		if b := (*pending)[best]; cmp.Or(b.progress-a.progress, a.detours-b.detours) <= 0 {
			best = i
		}
	}
	a := (*pending)[best]
	*pending = slices.Delete(*pending, best, best+1)
	return a
}

// nextAttempts finds the first obstacle of a run, how many states lie before it, and ways past it.
func (s *searcher) nextAttempts(t *trace, r route) (stop *obstacle, progress int, next []attempt) {
	tr := s.tracer(t)
	add := func(edits []edit, how reach, r route) {
		for _, e := range edits {
			next = append(next, attempt{from: t.scenario, edit: &e, reach: how, route: r})
		}
	}
	for _, v := range t.visits {
		if v.nth == 0 {
			progress++
		}
		if s.aim != nil && s.aim.place == v.place {
			if test := tr.probe(s.aim.Probe, v); test.value != value.Bool(true) {
				add(test.become(value.Bool(true)), once, r)
				return &obstacle{v.place, v.state.Node}, progress, next
			}
		}
		rule, steered := r[v.place]
		undecided := v.state.Kind == machine.Choice && v.rule < 0 && v.crash != nil && v.crash.Field != v.state.Node.Get("InputPath")
		switch {
		case steered && v.took() == rule && v.rule < 0:
			return nil, progress, nil
		case steered && v.rule != rule && (v.rule >= 0 || undecided):
			add(tr.choose(v, rule), once, r)
			return &obstacle{place: v.place}, progress, next
		case undecided:
			for _, rule := range s.preferred(v.state) {
				add(tr.choose(v, rule), onward, r.with(v, rule))
			}
			return &obstacle{place: v.place}, progress, next
		case v.crash != nil && v == t.crash:
			add(tr.supply(v), onward, r)
			return &obstacle{v.place, v.crash.Field}, progress, next
		}
	}
	if t.endless == nil {
		return nil, progress, nil
	}
	for _, v := range t.exits(r) {
		for _, rule := range s.preferred(v.state) {
			if rule != v.rule {
				add(tr.choose(v, rule), onward, r.with(v, rule))
			}
		}
	}
	if last := t.endless; len(next) == 0 && s.worthWaiting(t) {
		s.waited[last.state]++
		patient := t.scenario
		patient.turns = manyTurns
		next = append(next, attempt{from: patient, route: r})
	}
	return &obstacle{place: place{where: t.endless.where}}, progress, next
}

// preferred returns the rules of a Choice, those nearest to a good end first.
func (s *searcher) preferred(choice *machine.State) []int {
	order := make([]int, len(choice.Rules))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return s.distance[choice.Rules[a].Next.Index] - s.distance[choice.Rules[b].Next.Index]
	})
	return order
}

// exits returns, for each Choice of an endless loop, the first visit that is free to leave it.
func (t *trace) exits(r route) []*visit {
	looping := map[string]int{}
	for v := t.endless; v != nil && v.nth > fewTurns/2; v = v.prev {
		if v.rule >= 0 {
			looping[v.where] = v.rule
		}
	}
	var exits []*visit
	for _, v := range t.visits {
		if _, steered := r[v.place]; v.rule >= 0 && !steered {
			if rule, loops := looping[v.where]; loops && rule == v.rule {
				exits = append(exits, v)
				delete(looping, v.where)
			}
		}
	}
	return exits
}

// worthWaiting reports whether an endless loop may yet end by itself, because its data changes.
func (s *searcher) worthWaiting(t *trace) bool {
	if t.scenario.turns == manyTurns || s.waited[t.endless.state] > 1 {
		return false
	}
	latest := map[*machine.State]*visit{}
	for v := t.endless; v != nil && v.nth >= t.endless.nth-2; v = v.prev {
		if later := latest[v.state]; later != nil && (!value.Equal(v.input, later.input) || !value.Equal(v.assigned, later.assigned)) {
			return true
		}
		latest[v.state] = v
	}
	return false
}

// settled tidies the scenario of a finished run for others to start from.
func (s *searcher) settled(t *trace) *trace {
	if t.outcome == nil {
		return nil
	}
	t.scenario = t.trimmed()
	t.scenario.turns = fewTurns
	for _, v := range t.visits {
		t.scenario.turns = max(t.scenario.turns, v.nth+fewTurns/2)
	}
	return t
}

// flip returns a run that is like t up to a Choice visit and takes another rule there.
func (s *searcher) flip(t *trace, v *visit, rule int) *trace {
	return s.steer(t.scenario, t.routeBefore(v).with(v, rule), rule < len(v.state.Rules), func(t *trace) bool {
		return slices.ContainsFunc(t.visits, func(w *visit) bool { return w.place == v.place && w.took() == rule })
	})
}

// finish returns a run of a changed scenario, repaired where it needs to be, that is wanted.
func (s *searcher) finish(sc scenario, wanted func(*trace) bool) *trace {
	t := s.run(sc)
	if !wanted(t) {
		return nil
	}
	return s.steer(sc, t.routeBefore(t.firstTrouble()), true, wanted)
}

// firstTrouble returns the visit from which on a run needs repair, or nil.
func (t *trace) firstTrouble() *visit {
	if t.crash != nil || t.endless == nil {
		return t.crash
	}
	// The loop's first turn may be what the run is wanted for.
	i := slices.IndexFunc(t.visits, func(v *visit) bool { return v.where == t.endless.where && v.nth == 1 })
	return t.visits[max(i, 0)]
}

func anyRun(*trace) bool { return true }

package generate

import (
	"cmp"
	"slices"
	"strings"

	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/generate/search"
	"cliplan/steps/asl/machine"
)

// Past these sizes a value is too long to review, and only its outline is expected.
const (
	longestPath = 60
	longestList = 12
	longestText = 300
	mostCalls   = 4
)

func (w *writer) expect(b *lang.Block, c *search.Case) {
	views := map[*machine.State]*lang.Block{}
	view := func(s *machine.State) *lang.Block {
		if views[s] == nil {
			views[s] = &lang.Block{Place: w.at, Type: "state", Labels: []string{s.Name}}
		}
		return views[s]
	}
	w.expectPath(b, c, view)
	w.expectEnd(b, c)
	for _, g := range c.Goals {
		w.expectGoal(g, c, view)
	}
	for s := range called(c) {
		w.expectCalls(s, c, view)
	}
	for _, s := range inOrder(views) {
		b.Blocks = append(b.Blocks, views[s])
	}
}

func visitsTo(s *machine.State, r search.Run) []search.Visit {
	return seq.Filter(r.Visits, func(v search.Visit) bool { return v.State == s })
}

func (w *writer) count(n int) lang.Expr { return w.at.Literal(value.Int(n)) }

func (w *writer) expectPath(b *lang.Block, c *search.Case, view func(*machine.State) *lang.Block) {
	var path, distinct []string
	var looping *machine.State
	for _, v := range c.Visits {
		if v.State.Flow.Owner != nil {
			continue
		}
		if path = append(path, v.State.Name); !slices.Contains(distinct, v.State.Name) {
			distinct = append(distinct, v.State.Name)
		} else {
			looping = cmp.Or(looping, v.State)
		}
	}
	if len(path) <= longestPath || looping == nil {
		b.Set("path", w.at.Literal(value.Strings(path)))
		return
	}
	b.Set("path", w.at.Call("in_order", w.at.Literal(value.Strings(distinct))))
	view(looping).Set("visits", w.count(len(visitsTo(looping, c.Run))))
}

func (w *writer) expectEnd(b *lang.Block, c *search.Case) {
	end, twin := c.Outcome, c.Twin.Outcome
	inherits := func(field string) bool { return slices.Contains(w.inherited, field) }
	f := cmp.Or(end.Failure, &machine.Failure{})
	if end.Status == machine.StatusTimedOut || end.Failure != nil && f.Error == nil || inherits("status") {
		b.Set("status", w.at.Quote(string(end.Status)))
	}
	orNull := func(v value.Value) value.Value { return cmp.Or[value.Value](v, value.Null{}) }
	if end.Output != nil || inherits("output") {
		b.Set("output", w.steady(orNull(end.Output), orNull(twin.Output)))
	}
	other := cmp.Or(twin.Failure, f)
	if f.Error != nil && end.Status == machine.StatusFailed || inherits("error") {
		b.Set("error", w.steady(orNull(f.Error), orNull(other.Error)))
	}
	// A cause is the author's only when a Fail state gives it.
	if f.Cause != nil && f.State.Kind == machine.Fail && f.Field == nil || inherits("cause") {
		b.Set("cause", w.steady(orNull(f.Cause), orNull(other.Cause)))
	}
	if inherits("variables") {
		b.Set("variables", w.steady(end.Variables, twin.Variables))
	}
	if jitters := w.jitters(c); end.Elapsed > 0 && !jitters || inherits("elapsed") {
		elapsed := w.at.Quote(value.Duration(end.Elapsed).String())
		if jitters {
			elapsed = w.at.Call("anything")
		}
		b.Set("elapsed", elapsed)
	}
}

// jitters reports whether the time that a case takes depends on --random-seed.
func (w *writer) jitters(c *search.Case) bool {
	return c.Seed == nil && (c.Outcome.Elapsed != c.Twin.Outcome.Elapsed || slices.ContainsFunc(c.Visits, func(v search.Visit) bool {
		return v.Attempts > 1 && slices.ContainsFunc(v.State.Retriers, func(r *machine.Retrier) bool { return r.FullJitter })
	}))
}

// expectGoal shows what the top-level path does not: retries, and the way through branches and iterations.
func (w *writer) expectGoal(g search.Goal, c *search.Case, view func(*machine.State) *lang.Block) {
	attempts, visits := 0, visitsTo(g.State, c.Run)
	for _, v := range visits {
		attempts += v.Attempts
	}
	if g.Kind >= search.Catcher && (attempts > len(visits) || g.Kind == search.Retrier) {
		view(g.State).Set("attempts", w.count(attempts))
	}
	owner := g.State.Flow.Owner
	if owner == nil || g.Kind == search.Retrier {
		return
	}
	if paths := innerPaths(owner, c.Run); paths != nil {
		view(owner).Set("paths", w.at.Literal(paths))
		return
	}
	reached := g.State
	if g.Kind == search.Rule {
		reached = g.State.Rules[g.Index].Next
	} else if g.Kind == search.Catcher {
		reached = g.State.Catchers[g.Index].Next
	}
	view(reached).Set("visits", w.count(len(visitsTo(reached, c.Run))))
}

// innerPaths returns the states that each branch or iteration entered, or nil if they are too many to spell out.
func innerPaths(owner *machine.State, r search.Run) value.List {
	visits := visitsTo(owner, r)
	if len(visits) != 1 || visits[0].Attempts != 1 || visits[0].Branches < 1 || visits[0].Branches > longestList {
		return nil
	}
	paths := make(value.List, visits[0].Branches)
	for _, v := range r.Visits {
		if v.State.Flow.Owner == owner {
			path, _ := paths[v.Branch].(value.List)
			if paths[v.Branch] = append(path, value.String(v.State.Name)); len(path) > longestPath {
				return nil
			}
		}
	}
	if slices.Contains(paths, nil) {
		return nil
	}
	return paths
}

// expectCalls checks what a state is sent, in the first case that calls it.
func (w *writer) expectCalls(s *machine.State, c *search.Case, view func(*machine.State) *lang.Block) {
	if w.checked[s] {
		return
	}
	fields := s.Node
	if s.Map != nil {
		fields = fields.Get("ItemReader")
	}
	var requests []lang.Expr
	var texts []string
	for i, call := range c.Calls {
		if call.State == s {
			request, _ := w.request(cmp.Or(fields.Get("Parameters"), fields.Get("Arguments")), call.Request, c.Twin.Calls[i].Request, true)
			if request == nil {
				return
			}
			requests, texts = append(requests, request), append(texts, lang.PrintExpr(request))
		}
	}
	switch {
	case len(requests) > 1 && len(slices.Compact(texts)) == 1:
		view(s).Set("calls", w.at.Call("every", requests[0]))
	case len(requests) > mostCalls:
		view(s).Set("calls", w.at.Call("in_order", w.at.List(requests[0], requests[len(requests)-1])))
	case len(requests) > 0:
		view(s).Set("calls", w.at.List(requests...))
	}
	w.checked[s] = len(requests) > 0
}

// request returns the expectation for what a template made, or nil if no part of
// it is worth one. It leaves out constants that are long or stand for a placeholder,
// and reports whether it did.
func (w *writer) request(template *value.Node, v, twin value.Value, outermost bool) (e lang.Expr, partial bool) {
	members, isObject := v.(*value.Object)
	others, _ := twin.(*value.Object)
	if template == nil || !isObject || template.Value.Kind() != value.ObjectKind {
		if template != nil && value.Equal(template.Value, v) && w.isSetting(template) {
			return nil, true
		}
		return w.steady(v, twin), false
	}
	var items []lang.Item
	var whole []int // the items that are objects taken over as they are
	for key, member := range members.All() {
		part := cmp.Or(template.Get(key), template.Get(key+".$"))
		inner, dropped := w.request(part, member, others.Get(key), false)
		if partial = partial || dropped; inner == nil {
			continue
		}
		if member.Kind() == value.ObjectKind && part != nil && part.Value.Kind() != value.ObjectKind {
			whole = append(whole, len(items))
		}
		items = append(items, w.at.Item(key, inner))
	}
	switch {
	case !partial:
		return w.at.Object(items...), false
	case len(items) == 0:
		return nil, true
	}
	for _, i := range whole {
		items[i].Value = w.at.Call("exactly", items[i].Value)
	}
	if e = w.at.Object(items...); outermost {
		e = w.at.Call("subset", e)
	}
	return e, true
}

// isSetting reports whether a constant belongs to the deployment or is too long to repeat.
func (w *writer) isSetting(n *value.Node) bool {
	written := w.machine.Source.At(n.Span).Text()
	text := value.JSON(n.Value)
	return len(text) > longestText/2 || strings.Contains(written, "${") || strings.Contains(text, "arn:") ||
		slices.ContainsFunc(w.machine.Placeholders, func(name string) bool { return strings.Contains(text, name) })
}

// steady returns the expectation for v. Where twin differs, as UUIDs and task tokens do, only the type is expected.
func (w *writer) steady(v, twin value.Value) lang.Expr {
	switch v := v.(type) {
	case *value.Object:
		if others, ok := twin.(*value.Object); ok && slices.Equal(v.Keys(), others.Keys()) {
			var items []lang.Item
			for key, member := range v.All() {
				items = append(items, w.at.Item(key, w.steady(member, others.Get(key))))
			}
			return w.at.Object(items...)
		}
	case value.List:
		if others, ok := twin.(value.List); ok && len(v) == len(others) {
			if len(v) > longestList {
				ends := w.at.List(w.steady(v[0], others[0]), w.steady(v[len(v)-1], others[len(v)-1]))
				return w.at.Call("all_of", w.at.Call("sized", w.count(len(v))), w.at.Call("in_order", ends))
			}
			items := make([]lang.Expr, len(v))
			for i := range v {
				items[i] = w.steady(v[i], others[i])
			}
			return w.at.List(items...)
		}
	}
	switch {
	case twin != nil && value.Equal(v, twin):
		return w.at.Literal(v)
	case twin == nil || v.Kind() != twin.Kind():
		return w.at.Call("anything")
	}
	return w.at.Call("of_type", w.at.Quote(strings.Replace(v.Kind().String(), "list", "array", 1)))
}

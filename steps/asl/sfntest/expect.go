package sfntest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// partial is sfn-test's partial rule, which is subset()'s. It is left out where
// there is no object for it to loosen.
func partial(n node) lang.Expr {
	switch {
	case n.is(value.ObjectKind) && len(n.Children) == 0:
		return n.at().Call("of_type", n.at().Quote("object"))
	case value.Holds(n.Value, value.ObjectKind):
		return n.head().Call("subset", n.data())
	}
	return n.data()
}

func matching(n node, mode string) lang.Expr {
	switch {
	case !n.there():
		return nil
	case mode == "partial":
		return partial(n)
	}
	return n.data()
}

func (s *suite) expect(parent *lang.Block, c node) {
	e := parent.Add(parent.Place, "expect")
	s.expectError(e, c.get("expectedError"))
	set(e, "output", matching(c.get("expectedOutput"), s.outputMatching))
	s.expectPath(e, c.get("expectedPath"))
	for _, n := range c.get("stateExpectations").list() {
		if n.keys("a state expectation", "state", "input output variables outputMatching") {
			s.expectState(e, n)
		}
	}
	for _, n := range c.get("mapExpectations").list() {
		if n.keys("a Map expectation", "state", "iterationCount iterationPaths") && s.mayBe(n.get("state"), machine.Map) {
			s.expectMap(e, n)
		}
	}
	for _, n := range c.get("parallelExpectations").list() {
		if n.keys("a Parallel expectation", "state", "branchCount branchPaths") && s.mayBe(n.get("state"), machine.Parallel) {
			s.expectParallel(e, n)
		}
	}
	if len(e.Settings)+len(e.Blocks) == 0 {
		parent.Blocks = parent.Blocks[:len(parent.Blocks)-1]
	}
}

// mayBe refuses the name of a state of another kind. An unknown one is the plan's check to report.
func (s *suite) mayBe(name node, kind machine.Kind) bool {
	st := s.machine.State(name.text())
	if st != nil && st.Kind != kind {
		name.errorf("%q is a %s state, not a %s state", st.Name, st.Kind, kind)
	}
	return st == nil || st.Kind == kind
}

// expectError takes a text for the error's name, unless it reads as a part of
// the cause: it has a space, or a Fail state or a mock has it in one.
func (s *suite) expectError(e *lang.Block, n node) {
	if !n.there() {
		return
	}
	name, cause := n, n.get("")
	if n.is(value.ObjectKind) && n.keys("expectedError", "", "type cause message") {
		if name, cause = n.get("type"), n.get("message"); !cause.there() {
			cause = n.get("cause")
		}
	} else if s.readsAsCause(n.text()) {
		name, cause = cause, name
	}
	if name.text() != "" {
		e.Set("error", name.at().Quote(name.text()))
	} else {
		e.Set("status", n.head().Quote("FAILED"))
	}
	if cause.text() != "" {
		e.Set("cause", cause.at().Call("containing", cause.at().Quote(cause.text())))
	}
}

func (s *suite) readsAsCause(text string) bool {
	fails := func(test func(*value.Node) bool) bool {
		return slices.ContainsFunc(s.machine.States, func(st *machine.State) bool { return st.Kind == machine.Fail && test(st.Node) })
	}
	if s.thrown[text] || fails(func(n *value.Node) bool { return n.Get("Error").AsString() == text }) {
		return false
	}
	for cause := range s.causes {
		if strings.Contains(cause, text) {
			return true
		}
	}
	return strings.Contains(text, " ") || fails(func(n *value.Node) bool { return strings.Contains(n.Get("Cause").AsString(), text) })
}

// expectPath also expects a failure when the path names a Fail state: that is
// how a suite has had to ask for one, since sfn-test never checks expectedError.
func (s *suite) expectPath(e *lang.Block, n node) {
	paths := n.list()
	if len(paths) == 0 || !paths[0].is(value.ListKind) {
		paths = []node{n}
	}
	if !n.is(value.ListKind) {
		return
	}
	var all []lang.Expr
	for _, p := range paths {
		all = append(all, s.path(p, s.pathMatching))
		for _, name := range p.list() {
			if st := s.machine.State(name.text()); st != nil && st.Kind == machine.Fail && e.Setting("error") == nil {
				e.Set("status", name.at().Quote("FAILED"))
			}
		}
	}
	if len(all) > 1 {
		e.Set("path", n.head().Call("all_of", all...))
	} else {
		e.Set("path", all[0])
	}
}

func (s *suite) path(n node, mode string) lang.Expr {
	names := seq.Map(n.list(), func(name node) lang.Expr { return name.at().Quote(name.text()) })
	if len(names) == 0 && n.is(value.ListKind) {
		n.errorf("an empty path checks nothing; name the states, or leave it out")
	}
	if mode == "includes" {
		return n.head().Call("consecutive", n.head().List(names...))
	}
	return n.head().List(names...)
}

// address respells Outer.0.Inner and the doubled Outer[0].Outer[0].Inner as Outer[0].Inner.
func (s *suite) address(text string) string {
	if s.machine.State(text) != nil {
		return text
	}
	var parts []string
	for part := range strings.SplitSeq(text, ".") {
		if _, err := strconv.Atoi(part); err == nil && len(parts) > 0 {
			parts[len(parts)-1] += "[" + part + "]"
		} else {
			parts = append(parts, part)
		}
	}
	return strings.Join(slices.Compact(parts), ".")
}

// firstVisit adds a state block. Like sfn-test, it looks at the state's first visit.
func firstVisit(e *lang.Block, at lang.Place, address string) *lang.Block {
	b := e.Add(at, "state", address)
	b.Set("visit", at.Literal(value.Int(0)))
	return b
}

func (s *suite) expectState(e *lang.Block, n node) {
	at, address := n.get("state").at(), s.address(n.get("state").text())
	mode, variables := n.get("outputMatching").choice(s.outputMatching, "partial", "exact"), n.get("variables")
	if !n.get("input").there() && !n.get("output").there() && len(variables.members()) == 0 {
		entered(e, at, address)
		return
	}
	b := firstVisit(e, at, address)
	set(b, "input", matching(n.get("input"), mode))
	set(b, "output", matching(n.get("output"), mode))
	var items []lang.Item
	for _, v := range variables.members() {
		want := v.data()
		if mode == "exact" && value.Holds(v.Value, value.ObjectKind) {
			want = v.head().Call("exactly", want)
		}
		items = append(items, v.head().Item(v.Key, want))
	}
	if len(items) > 0 {
		b.Set("variables", variables.head().Call("subset", variables.head().Object(items...)))
	}
}

// entered expects only that a state ran.
func entered(e *lang.Block, at lang.Place, address string) {
	e.Add(at, "state", address).Set("visits", at.Call("between", at.Literal(value.Int(1)), at.Literal(value.Null{})))
}

func (s *suite) expectMap(e *lang.Block, n node) {
	at, address, paths := n.get("state").at(), s.address(n.get("state").text()), n.get("iterationPaths")
	paths.keys("iterationPaths", "", "pathMatching all samples")
	mode := paths.get("pathMatching").choice(s.pathMatching, "exact", "includes")
	count, all := n.get("iterationCount"), paths.get("all")
	if count.there() && value.Equal(count.Value, value.Int(0)) {
		all = all.get("") // it holds of no iterations, and every() wants one
	}
	if count.there() || all.there() {
		b := firstVisit(e, at, address)
		set(b, "iterations", matching(count, "exact"))
		if all.there() {
			b.Set("paths", all.head().Call("every", s.path(all, mode)))
		}
	} else if !paths.get("samples").there() {
		entered(e, at, address)
	}
	s.indexedPaths(e, address, paths.get("samples").members(), mode)
}

func (s *suite) expectParallel(e *lang.Block, n node) {
	at, address, paths := n.get("state").at(), s.address(n.get("state").text()), n.get("branchPaths")
	indexed := slices.DeleteFunc(paths.members(), func(p node) bool { return p.Key == "pathMatching" })
	if count := n.get("branchCount"); count.there() {
		firstVisit(e, at, address).Set("branches", count.data())
	} else if len(indexed) == 0 {
		entered(e, at, address)
	}
	s.indexedPaths(e, address, indexed, paths.get("pathMatching").choice("exact", "exact", "includes"))
}

func (s *suite) indexedPaths(e *lang.Block, address string, paths []node, mode string) {
	for _, p := range paths {
		if i, err := strconv.Atoi(p.Key); err != nil || i < 0 {
			s.errorf(p.head(), "expected an index from 0, got %q", p.Key)
		} else {
			firstVisit(e, p.head(), fmt.Sprintf("%s[%d]", address, i)).Set("path", s.path(p, mode))
		}
	}
}

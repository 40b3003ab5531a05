package mock

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/eval/match"
	"cliplan/lang"
	"cliplan/lang/value"
)

// Written returns the blocks of this form in a step and its cases, for a kind's
// Check. Of the cases of one for_each, only the first is taken unless the block computes its name or its share of calls.
func (f *Form) Written(step *eval.Block) []*eval.Block {
	var mocks []*eval.Block
	seen := map[*lang.Block]bool{}
	for _, owner := range append([]*eval.Block{step}, step.ChildrenWith(f.Name)...) {
		for _, m := range owner.Blocks(f.Name) {
			if !seen[m.Syntax()] || !m.Fixed("name") || !m.Fixed("probability") {
				seen[m.Syntax()], mocks = true, append(mocks, m)
			}
		}
	}
	return mocks
}

// NameOf returns the pattern of the calls that a block answers, or "" if that is not known yet.
func NameOf(m *eval.Block) string {
	if v := m.Value("name"); v == nil {
		return m.Label()
	}
	return m.String("name")
}

// Check finds the mistakes in the blocks of this form in a step, its cases and the
// sets that they use. If the names that can be called are known, what says what
// they are, such as "Task state", and a block that answers none is a mistake.
func (f *Form) Check(step *eval.Block, what string, names []string) (diags hcl.Diagnostics) {
	known := map[string]bool{"": true}
	for _, name := range names {
		known[name] = true
	}
	misnamed := func(m *eval.Block) *hcl.Diagnostic {
		name := NameOf(m)
		if what == "" || known[name] || m.Bool("optional") && strings.Contains(name, "*") ||
			slices.ContainsFunc(names, func(callable string) bool { return eval.Glob(name, callable) }) {
			return nil
		}
		return m.Errorf("name", "mock/unknown-name", "there is no %s %q%s", what, name, lang.Suggest(name, names))[0]
	}
	for _, m := range f.Written(step) {
		diags = append(diags, f.checkMock(m)...)
		if d := misnamed(m); d != nil {
			diags = append(diags, d)
		}
	}
	schema := f.Schema()
	for _, set := range SetsOf(step) {
		own := !included(set) && set.Users() == 1
		for _, m := range set.Blocks(f.Name) {
			switch d := misnamed(m); {
			case d != nil && own && !m.Bool("optional"):
				diags = append(diags, d)
			case d != nil && lang.Closest(NameOf(m), names) != "": // it may be for another user of the set
				d.Severity = hcl.DiagWarning
				diags = append(diags, d)
			case d == nil:
				diags = append(diags, f.foreignSettings(&schema, step, m)...)
			}
		}
	}
	return diags
}

// foreignSettings refuses what a set's mock has only for the sake of another kind of step.
func (f *Form) foreignSettings(schema *lang.Schema, step, m *eval.Block) (diags hcl.Diagnostics) {
	for _, s := range m.Syntax().Settings {
		if schema.Attr(s.Name) == nil {
			diags = append(diags, lang.Errorf(s.Range(), "unknown-setting", "%s uses this set, and its %s has no setting %q", step.Address(), f.Name, s.Name))
		}
	}
	return diags
}

// SetsOf returns each set that a step or one of its cases uses, once.
func SetsOf(step *eval.Block) []*eval.Block {
	var sets []*eval.Block
	for _, owner := range append([]*eval.Block{step}, step.ChildrenWith("use")...) {
		for _, set := range owner.Refs("use") {
			if !slices.ContainsFunc(sets, func(other *eval.Block) bool { return other.Address() == set.Address() }) {
				sets = append(sets, set)
			}
		}
	}
	return sets
}

func (f *Form) checkMock(m *eval.Block) (diags hcl.Diagnostics) {
	fail := func(setting, format string, args ...any) {
		diags = append(diags, m.Errorf(setting, "mock/settings", format, args...)...)
	}
	for _, name := range []string{"name", "times", "cycle", "probability", "optional"} {
		if readsCall(m.Setting(name)) {
			fail(name, "%s cannot read call; use when to choose among calls", name)
		}
	}
	if m.Has("cycle") && !m.Has("sequence") {
		fail("cycle", "cycle needs a sequence")
	}
	if times, ok := m.Value("times").(value.Number); ok && times.Float() == 0 && !m.Bool("optional") {
		fail("times", "with times = 0 this %s never answers; set optional = true if that is meant", f.Name)
	}
	if p := m.Float("probability"); p < 0 || p > 1 {
		fail("probability", "probability is a share from 0 to 1, got %v", p)
	}
	ways := f.ways(func(name string) bool {
		return m.Has(name) && (m.Fixed(name) || name == "return" || name == "sequence") && gives(name, m.Value(name))
	}, "sequence")
	computed := slices.ContainsFunc(f.wayNames("sequence"), func(name string) bool { return !m.Fixed(name) })
	if problem := f.oneWay(ways); problem != "" && (len(ways) > 1 || !computed) {
		fail("", "this %s %s", f.Name, problem)
	}
	if _, problem := throwOf(m.Value("throw")); problem != "" {
		fail("throw", "%s", problem)
	}
	sequence, known := m.Value("sequence").(value.List)
	if known && len(sequence) == 0 && !m.Bool("optional") {
		fail("sequence", "the sequence is empty, so this %s never answers", f.Name)
	}
	if times := m.Int("times"); times > 0 && times < len(sequence) && m.Fixed("times") && !m.Bool("optional") {
		fail("times", "with times = %d the rest of the sequence of %d is never given; remove one or the other", times, len(sequence))
	}
	if match.Uses(m.Value("when"), "snapshot") {
		fail("when", "snapshot() works only in expect, so this %s never answers; expect the call's input there", f.Name)
	}
	for i, entry := range sequence {
		if _, problem := f.entry(m, entry); problem != "" {
			diags = append(diags, lang.Errorf(m.Range("sequence", value.Index(i)), "mock/settings", "%s", problem))
		}
	}
	return diags
}

// gives reports whether a setting with a value is a way of answering. One that is unknown may be.
func gives(name string, v value.Value) bool {
	switch v := v.(type) {
	case nil:
		return name == "return" // its error is reported elsewhere
	case value.Null:
		return name == "return"
	case value.Bool:
		return name == "return" || bool(v)
	}
	return true
}

func (f *Form) wayNames(more ...string) []string {
	var names []string
	for _, attr := range f.answerAttrs() {
		if attr.Name == "delay" {
			break
		}
		names = append(names, attr.Name)
	}
	return append(names, more...)
}

// ways returns the ways of answering that are given. A filler counts only if it stands alone.
func (f *Form) ways(given func(name string) bool, more ...string) []string {
	ways := slices.DeleteFunc(f.wayNames(more...), func(name string) bool { return !given(name) })
	if slices.Contains(ways, "return") || slices.Contains(ways, "sequence") {
		ways = slices.DeleteFunc(ways, f.fills)
	}
	return ways
}

func (f *Form) fills(name string) bool {
	return slices.ContainsFunc(f.Fillers, func(a lang.Attr) bool { return a.Name == name })
}

func (f *Form) oneWay(ways []string) (problem string) {
	switch len(ways) {
	case 0:
		return "gives no answer; set one of " + strings.Join(f.wayNames(), ", ")
	case 1:
		return ""
	}
	return fmt.Sprintf("has both %s and %s, and can answer in only one way", ways[0], ways[1])
}

func readsCall(s *lang.Setting) bool { return s != nil && lang.Reads(s.Expr, "call") }

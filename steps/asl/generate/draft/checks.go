package draft

import (
	"fmt"
	"maps"
	"slices"

	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
)

// checksOf returns what a case expects, its step's expectations included, by name.
func checksOf(c, step *lang.Block) map[string]lang.Expr {
	checks, asserts := map[string]lang.Expr{}, 0
	for _, b := range slices.Concat(step.Blocks, c.Blocks) {
		if condition := b.Setting("condition"); b.Type == "assert" && condition != nil {
			asserts++
			checks[fmt.Sprint("assert ", asserts)] = condition.Expr
		}
		if b.Type != "expect" {
			continue
		}
		for _, s := range b.Settings {
			checks[s.Name] = s.Expr
		}
		for _, view := range b.Blocks {
			for _, s := range view.Settings {
				checks[fmt.Sprintf("%s of state %q", s.Name, view.Label())] = s.Expr
			}
		}
	}
	return checks
}

// pinned counts the values that an expectation holds fast. The type of a text or a
// number counts as one, since no more can be said of a UUID. It also reports
// whether the expectation leaves anything open.
func pinned(e lang.Expr) (values int, open bool) {
	parts := lang.Parts(e)
	switch e := e.(type) {
	case nil:
		return 0, false
	case *lang.Object:
		parts = nil
		for _, item := range e.Items {
			parts = append(parts, item.Value)
		}
	case *lang.Call:
		if e.Name == "anything" {
			return 0, true
		}
		if e.Name == "of_type" && len(e.Args) == 1 {
			if typ, _ := lang.LiteralText(e.Args[0]); typ == "object" || typ == "array" {
				return 0, true
			}
		}
		open = isMatcher(e.Name) && e.Name != "exactly"
	}
	if len(parts) == 0 {
		return 1, open
	}
	for _, part := range parts {
		n, partOpen := pinned(part)
		values, open = values+n, open || partOpen
	}
	return values, open
}

func checksSomething(c, step *lang.Block) bool {
	for _, e := range checksOf(c, step) {
		if values, _ := pinned(e); values > 0 {
			return true
		}
	}
	return false
}

// heir returns the case of a later draft that stands for an earlier one: that with its
// label or, failing that, with its data. It is nil if there is none.
func heir(old, after *lang.Block) *lang.Block {
	data := func(c *lang.Block) string {
		return string(lang.Print(&lang.Block{
			Settings: slices.DeleteFunc(slices.Clone(c.Settings), func(s *lang.Setting) bool { return s.Name == "description" }),
			Blocks:   slices.DeleteFunc(slices.Clone(c.Blocks), func(b *lang.Block) bool { return b.Type == "expect" || b.Type == "assert" }),
		}))
	}
	cases := after.BlocksOf("case")
	if i := slices.IndexFunc(cases, func(c *lang.Block) bool { return c.Label() == old.Label() }); i >= 0 {
		return cases[i]
	}
	if i := slices.IndexFunc(cases, func(c *lang.Block) bool { return data(c) == data(old) }); i >= 0 {
		return cases[i]
	}
	return nil
}

// flag puts a comment on each case of a draft whose forerunner failed, since the model
// may have been right and the machine wrong. It returns doubts by the draft's own labels.
func flag(before, after *lang.Block, doubts map[string]string) map[string]string {
	inherited := map[string]string{}
	for _, old := range before.BlocksOf("case") {
		if c, doubt := heir(old, after), doubts[old.Label()]; c != nil && doubt != "" {
			inherited[c.Label()] = doubt
			c.Comment = "Check this one: the model changed it to agree with the machine. As first written it failed:\n" + value.Clip(phrase.OneLine(value.Printable(doubt)), 300)
		}
	}
	return inherited
}

// repeats returns how many times a case runs, where its text shows that.
func repeats(c *lang.Block) int {
	if each := c.Setting("for_each"); each != nil {
		if object, ok := each.Expr.(*lang.Object); ok {
			return len(object.Items)
		}
		return len(lang.Parts(each.Expr))
	}
	return 1
}

// weakened tells where a draft checks less than the one before it. Doubts has the cases that have failed.
func weakened(before, after *lang.Block, doubts map[string]string) (faults []string) {
	for _, old := range before.BlocksOf("case") {
		c := heir(old, after)
		if doubts[old.Label()] != "" && (c == nil || repeats(c) < repeats(old)) {
			faults = append(faults, fmt.Sprintf("the case %q failed, and all or part of it is now left out; put it back, with the right values", old.Label()))
		}
		if c == nil {
			continue
		}
		was, is := checksOf(old, before), checksOf(c, after)
		for _, name := range slices.Sorted(maps.Keys(was)) {
			had, _ := pinned(was[name])
			// One check may take the place of another, as an error does that of an output.
			if has, open := pinned(is[name]); is[name] == nil && len(is) < len(was) {
				faults = append(faults, fmt.Sprintf("the case %q no longer checks %s; put the check back, with the right value", old.Label(), name))
			} else if open && has < had {
				faults = append(faults, fmt.Sprintf("the case %q checks %s more loosely than before; give the right value in full", old.Label(), name))
			}
		}
	}
	return faults
}

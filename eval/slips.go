package eval

import (
	"slices"

	"cliplan/lang"
	"cliplan/lang/value"
)

// findSlips warns of what is allowed, but more often makes a block check less than it seems to.
func (p *Program) findSlips(b *lang.Block) {
	if s := b.Setting("for_each"); s != nil && !isCall(s.Expr, "range") && !readsEach(b) {
		p.diags = append(p.diags, lang.Warnf(s.Range(), "unused-each",
			"nothing here reads each, so every element checks the same thing; use each.value, or range(N) to repeat it"))
	}
	if s := b.Setting("groups"); s != nil && b.Schema.Field("groups") == nil {
		value.EachText(fixed(s.Expr), func(group string) { p.checkGroup(s, group) })
	}
	for _, inner := range b.Blocks {
		p.findSlips(inner)
	}
}

func (p *Program) checkGroup(s *lang.Setting, group string) {
	builtIn := []string{"live"}
	for _, kind := range p.engine.Kinds {
		builtIn = append(builtIn, kind.Schema.Group)
	}
	const shortest = 5 // shorter names are near each other by chance
	if closest := lang.Closest(group, builtIn); len(closest) >= shortest && !slices.Contains(builtIn, group) {
		p.diags = append(p.diags, lang.Warnf(s.Expr.Range(), "near-group", "--group %s will leave this out; did you mean %[1]q for %q?", closest, group))
	}
}

// readsEach reports whether a block, or one inside it, reads the element of its for_each.
func readsEach(b *lang.Block) bool {
	return slices.ContainsFunc(b.Settings, func(s *lang.Setting) bool { return s.Name != "for_each" && lang.Reads(s.Expr, "each") }) ||
		slices.ContainsFunc(b.Blocks, func(inner *lang.Block) bool {
			if s := inner.Setting("for_each"); s != nil {
				return lang.Reads(s.Expr, "each")
			}
			return readsEach(inner)
		})
}

func isCall(e lang.Expr, name string) bool {
	call, ok := e.(*lang.Call)
	return ok && call.Name == name
}

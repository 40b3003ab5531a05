package lang

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// validate ties b and all inside it to their schemas. What does not fit is
// reported and dropped, so that later phases see only well-formed blocks.
func validate(b *Block, s *Schema, diags *hcl.Diagnostics) {
	b.Schema = s
	fail := func(at Place, rule Rule, format string, args ...any) bool {
		*diags = append(*diags, Errorf(at.Range(), rule, format, args...))
		return true
	}
	b.Settings = slices.DeleteFunc(b.Settings, func(setting *Setting) bool {
		switch name := setting.Name; {
		case s.open || s.Attr(name) != nil:
			return false
		case s.Inner(name) != nil:
			return fail(setting.Place, "unknown-setting", "%s is a block, not a setting; write %s { ... } without the =", name, s.Inner(name).Header())
		default:
			return fail(setting.Place, "unknown-setting", "%s has no %s %q%s", s.title(), s.settingWord(), name, s.hint(name, s.attrNames()))
		}
	})

	first := map[[2]string]*Block{}
	b.Blocks = slices.DeleteFunc(b.Blocks, func(inner *Block) bool {
		schema := s.Inner(inner.Type)
		switch {
		case schema == nil && s.Attr(inner.Type) != nil:
			return fail(inner.Place, "unknown-block", "%s is a setting, not a block; write %s = ...", inner.Type, inner.Type)
		case schema == nil:
			return fail(inner.Place, "unknown-block", "%s has no block %q%s", s.title(), inner.Type, s.hint(inner.Type, s.blockNames()))
		}
		validate(inner, schema, diags)
		if len(inner.Labels) != min(len(schema.Label), 1) || schema.Label != "" && inner.Label() == "" {
			return fail(inner.Place, "label", "this block is written %s { ... }", schema.Header())
		}
		key := [2]string{inner.Type, inner.Label()}
		if earlier := first[key]; earlier != nil && !schema.Repeat {
			*diags = append(*diags, repeated(inner, earlier))
			return true
		}
		first[key] = inner
		if schema == s.Child && s.Field(inner.Label()) != nil {
			fail(inner.Place, "label", "a %s may not be named %q, which is a result field of its %s", inner.Type, inner.Label(), s.Name)
		}
		return false
	})
}

func repeated(b, earlier *Block) *hcl.Diagnostic {
	what := "the " + b.Type + " block"
	if b.Label() != "" {
		what = fmt.Sprintf("%s %q", b.Type, b.Label())
	}
	return repeatedAt(what, b.Place, earlier.Place)
}

func repeatedAt(what string, at, earlier Place) *hcl.Diagnostic {
	first := earlier.Range()
	return Errorf(at.Range(), "repeated-name", "%s is written twice; the first is at %s:%d", what, first.Filename, first.Start.Line)
}

func (s *Schema) title() string {
	if s.Name == "" {
		return "a plan"
	}
	return s.Name
}

func (s *Schema) settingWord() string {
	if s.Name == "expect" {
		return "result field"
	}
	return "setting"
}

// hint ends the message about a name that s lacks: with the place where the name
// does belong, if there is one, and else with the closest spelling.
func (s *Schema) hint(name string, candidates []string) string {
	if expect := s.Inner("expect"); expect != nil && (expect.Attr(name) != nil || expect.Inner(name) != nil) {
		return "; to check it, put it in an expect block"
	}
	for child := s.Child; child != nil; child = child.Child {
		if child.Attr(name) != nil || child.Inner(name) != nil {
			return "; it belongs in a " + child.Name + " block"
		}
	}
	if closest := Closest(name, slices.Concat(s.attrNames(), s.blockNames())); closest != "" {
		return Suggest(name, []string{closest})
	}
	if s.Name == "" {
		return Suggest(name, nil) + "; `cliplan help` lists the kinds of step"
	}
	return Suggest(name, candidates)
}

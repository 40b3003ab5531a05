package draft

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval/fn"
	"cliplan/eval/match"
	"cliplan/lang"
	"cliplan/lang/phrase"
)

// A permit lists what one type of block may hold. Anything else is refused, so
// that what the language gains later is refused too.
type permit struct{ settings, blocks string }

func permitFor(typ string) permit {
	const answer = "name when times optional sequence cycle throw hang delay "
	return map[string]permit{
		"step":   {"input description", "mock reader context case expect assert"},
		"mocks":  {"input", "mock reader"},
		"case":   {"input description for_each", "mock reader context expect assert"},
		"mock":   {answer + "return heartbeat", ""},
		"reader": {answer + "items objects", ""},
		// The schema checks the names in these.
		"context": {"*", ""}, "expect": {"*", "state"}, "state": {"*", ""}, "assert": {"*", ""},
	}[typ]
}

// pureFunctions read nothing but their arguments, and make nothing much larger.
const pureFunctions = "jsonencode jsondecode base64encode base64decode merge concat length lookup keys values contains " +
	"upper lower join split tostring tonumber min max sum abs floor ceil fake try can alltrue anytrue"

func isAllowedFunction(name string) bool {
	if name == "snapshot" || name == "conforming" { // these can name files
		return false
	}
	return isMatcher(name) || phrase.Among(pureFunctions, name)
}

func isMatcher(name string) bool {
	return slices.ContainsFunc(match.Functions(), func(f fn.Function) bool { return f.Name == name })
}

var originSettings = []string{"definition", "template", "resource", "type", "substitutions"}

// unwrap returns the body of a draft that comes inside the block it is meant for.
// Where the machine is, and how much must be covered, is not the draft's to say.
func unwrap(file *lang.Block) (*lang.Block, hcl.Diagnostics) {
	body := file
	if len(file.Blocks) == 1 && len(file.Settings) == 0 && slices.Contains([]string{"state_machine", "mock_set"}, file.Blocks[0].Type) {
		body = file.Blocks[0]
	}
	var diags hcl.Diagnostics
	body.Settings = slices.DeleteFunc(body.Settings, func(s *lang.Setting) bool {
		ours := slices.Contains(originSettings, s.Name)
		if ours {
			diags = append(diags, screenExpr(s.Expr, nil)...)
		}
		return ours
	})
	body.Blocks = slices.DeleteFunc(body.Blocks, func(b *lang.Block) bool { return b.Type == "coverage" })
	return body, diags
}

const rule lang.Rule = "draft"

// screen refuses all in a block but cases, mocks and expectations over plain data.
func screen(b *lang.Block, typ string) (diags hcl.Diagnostics) {
	p := permitFor(typ)
	for _, s := range b.Settings {
		if p.settings != "*" && !phrase.Among(p.settings, s.Name) {
			diags = append(diags, lang.Errorf(s.Range(), rule, "a draft may not set %s here", s.Name))
		}
		diags = append(diags, screenExpr(s.Expr, []string{"call", "each", "self", lang.SplatName})...)
	}
	for _, inner := range b.Blocks {
		if !phrase.Among(p.blocks, inner.Type) {
			diags = append(diags, lang.Errorf(inner.Range(), rule, "a draft may hold only cases, mocks and expectations, and no %s block here", inner.Type))
			continue
		}
		if diags = append(diags, screen(inner, inner.Type)...); inner.Type == "case" && !checksSomething(inner, b) {
			diags = append(diags, lang.Errorf(inner.Range(), rule, "the case %q checks nothing; give it an expect block with its path and its output or error", inner.Label()))
		}
	}
	return diags
}

func screenExpr(e lang.Expr, names []string) (diags hcl.Diagnostics) {
	switch e := e.(type) {
	case *lang.Call:
		if !isAllowedFunction(e.Name) {
			diags = append(diags, lang.Errorf(e.Range(), rule, "a draft may not call %s(); write the data out", e.Name))
		}
	case *lang.Name:
		if !slices.Contains(names, e.Name) {
			diags = append(diags, lang.Errorf(e.Range(), rule, "a draft may not refer to %s; write the data out", e.Name))
		}
	case *lang.For:
		diags = screenExpr(e.Over, names)
		for _, part := range []lang.Expr{e.Key, e.Value, e.If} {
			diags = append(diags, screenExpr(part, append(slices.Clip(names), e.KeyName, e.ValueName))...)
		}
		return diags
	}
	for _, part := range lang.Parts(e) {
		diags = append(diags, screenExpr(part, names)...)
	}
	return diags
}

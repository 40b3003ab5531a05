package mock

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
)

// SetKind returns the kind mock_set, which holds blocks of any of the given forms.
func SetKind(forms ...*Form) eval.Kind {
	forms = joined(forms)
	schema := lang.Schema{
		Name: "mock_set", Declaration: true,
		Doc: "Mocks that several steps or cases share, by `use`. A mock that none of them calls fails the set, " +
			"unless it is optional or the set is for other plans too: it is in an included file, or in a file of nothing but sets.",
		Example: "mock_set \"happy\" {\n  mock \"Charge\" { return = { Payload = { ok = true } } }\n}",
	}
	for _, f := range forms {
		schema.Blocks = append(schema.Blocks, f.Schema())
	}
	return eval.Kind{
		Schema: schema,
		Check: func(b *eval.Block) (diags hcl.Diagnostics) {
			for _, f := range forms {
				for _, m := range b.Blocks(f.Name) {
					diags = append(diags, f.checkMock(m)...)
				}
			}
			return diags
		},
		Run: func(_ context.Context, b *eval.Block) (eval.Result, error) {
			var coverage []*report.Coverage
			for _, f := range forms {
				if g := f.group(b, nil); !included(b) && b.HasOtherKinds() {
					coverage = append(coverage, g.coverage(true)...)
				}
			}
			return eval.Result{Coverage: coverage}, nil
		},
	}
}

func included(set *eval.Block) bool { return set.Syntax().Source != set.Plan() }

// joined makes one form of those that share a name.
func joined(forms []*Form) []*Form {
	var all []*Form
	add := func(attrs *[]lang.Attr, more []lang.Attr) {
		for _, attr := range more {
			if !slices.ContainsFunc(*attrs, func(a lang.Attr) bool { return a.Name == attr.Name }) {
				*attrs = append(*attrs, attr)
			}
		}
	}
	for _, f := range forms {
		i := slices.IndexFunc(all, func(g *Form) bool { return g.Name == f.Name })
		if i < 0 {
			doc := "As in the step that uses the set."
			i, all = len(all), append(all, &Form{Name: f.Name, Label: "NAME", Doc: doc, NoReturn: f.NoReturn, Call: map[string]cty.Type{}})
		}
		maps.Copy(all[i].Call, f.Call)
		add(&all[i].Ways, f.Ways)
		add(&all[i].Fillers, f.Fillers)
		add(&all[i].Extra, f.Extra)
	}
	return all
}

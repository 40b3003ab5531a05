package workflow

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script"
)

func check(b *eval.Block) hcl.Diagnostics {
	diags := slices.Concat(checkScript(b), Mock.Check(b, "", nil), Child.Check(b, "", nil), b.CheckGoals("lines", "branches"), checkSettings(b))
	for _, child := range Child.Written(b) {
		if child.Has("script") && (child.Has("delay") || child.Has("tokens")) {
			diags = append(diags, child.Errorf("script", "mock/settings", "a child that really runs takes the time and tokens of its own agents; put delay and tokens on their mocks")...)
		}
		diags = append(diags, checkScript(child)...)
	}
	for _, c := range b.Children() {
		diags = append(diags, checkSettings(c)...)
	}
	return diags
}

// checkSettings checks the values that are known. A run calls it again for the rest.
func checkSettings(b *eval.Block) (diags hcl.Diagnostics) {
	if n, known := b.Value("concurrency").(value.Number); known && (n.Float() < 1 || n.Float() > script.MaxConcurrency) {
		diags = append(diags, b.Errorf("concurrency", "type", "concurrency must be from 1 to %d, got %s", script.MaxConcurrency, n)...)
	}
	if n, known := b.Value("sweep_sample").(value.Number); known && n.Float() == 0 {
		diags = append(diags, b.Errorf("sweep_sample", "type", "sweep_sample must be at least 1; leave it out to sweep every call")...)
	}
	with, known := b.Value("sweep_with").(value.List)
	if known && len(with) == 0 {
		diags = append(diags, b.Errorf("sweep_with", "nothing-checked", "sweep_with is empty, so no call would fail")...)
	}
	for i, way := range with {
		if text, _ := way.(value.String); !value.IsUnknown(way) && !slices.Contains(ways, string(text)) {
			diags = append(diags, lang.Errorf(b.Range("sweep_with", value.Index(i)), "type", `sweep_with takes the texts "null" and "reject", got %s`, value.Describe(way)))
		}
	}
	return diags
}

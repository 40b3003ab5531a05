package short

import (
	"context"
	"errors"
	"path"

	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/security/leak"
)

type leakFinding struct {
	File string `json:"file"`
	Rule string `json:"rule"`
	Line int    `json:"line"`
}

// NoLeak searches the files under root that a policy names.
func NoLeak(ctx context.Context, r Runner, root, policy string) (*Answer, error) {
	p, err := noLeakPlan(r, root, policy)
	if err != nil {
		return nil, err
	}
	found, ok, run, err := handle[*leak.Report](ctx, r, p)
	switch {
	case err != nil:
		return nil, err
	case !ok || run.Interrupted:
		return nil, noVerdict(run)
	case len(found.Problems) > 0:
		return nil, errors.Join(found.Problems[:min(len(found.Problems), 20)]...)
	}
	findings := seq.Map(found.Findings, func(f leak.Finding) leakFinding { return leakFinding{f.File, f.Rule, f.Line} })
	return &Answer{Run: run, Passed: run.Passed(), Data: struct {
		Passed       bool          `json:"passed"`
		RulesVersion int           `json:"rulesVersion"`
		Files        []string      `json:"files"`
		Findings     []leakFinding `json:"findings"`
	}{run.Passed(), leak.RulesVersion, found.Paths, findings}}, nil
}

func noLeakPlan(r Runner, root, policy string) (*plan, error) {
	d, err := readDocument(r.Engine.Files, policy)
	if err != nil {
		return nil, err
	}
	for _, canary := range d.texts(d.root.Get("canaries")) {
		r.Engine.Mask.Add("canary", canary)
	}
	d.Object(d.root, "a policy", []string{"paths"}, "canaries", "exclude", "rules", "binary", "patterns", "allow")
	for i, name := range d.texts(d.root.Get("paths")) {
		if path.Clean(name) == "." {
			d.Errorf(d.At(d.root.Get("paths").Children[i]), `a policy names paths under the root, not the root itself; "**" is all of them`)
		}
	}
	p := newPlan("no_leak", "policy")
	p.step.Place = d.Source.At(value.Span{Start: d.root.Span.Start, End: d.root.Span.Start + 1})
	p.step.Set("root", p.Quote(root))
	d.copy(p.step, d.root, "paths", "canaries", "exclude", "rules", "binary")
	for _, n := range d.Members(d.root.Get("patterns")) {
		p.step.Add(d.Source.At(n.KeySpan), "rule", n.Key).Set("pattern", d.Source.Data(n))
	}
	for _, n := range d.List(d.root.Get("allow")) {
		d.Object(n, "a waiver", []string{"sha256", "reason"}, "rule", "file")
		allow := p.step.Add(d.At(n), "allow")
		d.copy(allow, n, "sha256", "reason", "rule", "file")
		allow.Set("optional", p.Literal(value.Bool(true))) // the output has no place for any failure but a finding
	}
	return p, d.err()
}

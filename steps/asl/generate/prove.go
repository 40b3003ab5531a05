package generate

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
)

// A Prover runs the text of a plan before it is saved.
type Prover struct {
	Loader *lang.Loader
	Engine func() (*eval.Engine, error)
	Path   string // where the plan is to go, from which its paths are read

	unfinished bool // a step may have no case yet
}

// A Proof is a plan that was checked and run.
type Proof struct {
	Program *eval.Program
	*report.Run

	secrets []eval.Secret
}

// Source returns text as the file at the prover's path.
func (p Prover) Source(text string) *lang.Source {
	return p.Loader.Files.AddPlan(p.Path, text)
}

// Print returns the text of a built plan, with its paths spelt from where it is to go.
func (p Prover) Print(file *lang.Block) string {
	return string(lang.PrintAt(file, filepath.Dir(p.Loader.Files.Abs(p.Path))))
}

// Run checks a plan and runs the steps that only chooses, or with nil all of it.
// Mistakes in the plan are an error of type hcl.Diagnostics.
func (p Prover) Run(ctx context.Context, text string, only func(step *eval.Block) bool) (proof Proof, err error) {
	e, err := p.Engine()
	if err != nil {
		return Proof{}, err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	plan, diags := p.Loader.Load(p.Source(text))
	program, more := e.Check(ctx, plan)
	diags = slices.DeleteFunc(append(diags, more...), func(d *hcl.Diagnostic) bool {
		return d.Severity != hcl.DiagError || p.unfinished && lang.RuleOf(d) == "nothing-checked"
	})
	if len(diags) > 0 {
		return Proof{}, diags
	}
	var filter eval.Filter
	if only != nil {
		for _, step := range steps(program) {
			if only(step) {
				filter.Only = append(filter.Only, step.Address())
			}
		}
		if filter.Only == nil {
			return Proof{program, &report.Run{}, e.Secrets()}, nil
		}
	}
	selection, err := eval.Select([]*eval.Program{program}, filter)
	if err != nil {
		return Proof{}, err
	}
	return Proof{program, e.Run(ctx, selection, nil), e.Secrets()}, context.Cause(ctx)
}

// prove returns an error unless all of a plan passes.
func (p Prover) prove(ctx context.Context, text string) error {
	proof, err := p.Run(ctx, text, nil)
	if err == nil && !proof.Passed() {
		return errors.New("the generated plan does not pass, so it was not written:\n" + proof.Text())
	}
	return err
}

// Text returns the report of the run.
func (p Proof) Text() string {
	var text strings.Builder
	_ = report.Write(&text, "text", p.Run, report.Options{}) // a Builder does not fail
	return strings.TrimSpace(text.String())
}

// Unpassed returns the steps and cases whose own checks failed or had no verdict.
func (p Proof) Unpassed() []*report.Result {
	var all []*report.Result
	for _, step := range p.Results {
		for _, r := range append([]*report.Result{step}, step.Children...) {
			if r.Status == report.Failed || r.Status == report.Errored {
				all = append(all, r)
			}
		}
	}
	return all
}

func steps(program *eval.Program) []*eval.Block {
	var all []*eval.Block
	for _, entry := range program.AllEntries() {
		if entry.Parent == "" {
			all = append(all, program.Inspect(entry.Address))
		}
	}
	return all
}

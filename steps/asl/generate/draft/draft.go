// Package draft asks a model to turn a generated plan into one with realistic
// data and business cases. What the model writes is untrusted: it is screened,
// linted and run, and a draft that fails goes back with its errors. A draft is
// never repaired here. Only a Model sends anything anywhere.
package draft

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl/generate"
	"cliplan/steps/asl/machine"
	"cliplan/steps/asl/origin"
)

// A Writer has a model improve generated blocks for one machine.
type Writer struct {
	Model    Model
	Machine  *machine.Machine
	Prover   generate.Prover
	Attempts int
	Timeout  time.Duration // for each answer; 0 for the formula
	Say      func(format string, args ...any)
	Mask     func(string) string // hides secrets from the model

	after string // the plan that a draft is to stand in, whose variables its step may read
}

const notice = "Written by a model and run against the definition. The cases pass today, which does not\nmake them right: review them before you rely on them."

// Cases replaces the input, mocks and cases of a generated step with a model's.
// The step then passes, but may cover less than it did.
func (w Writer) Cases(ctx context.Context, step *lang.Block) error {
	skeleton := &lang.Block{Blocks: slices.DeleteFunc(slices.Clone(step.Blocks), func(b *lang.Block) bool { return b.Type == "coverage" })}
	if input := step.Setting("input"); input != nil {
		skeleton.Set("input", input.Expr)
	}
	return w.converse(ctx, wantCases, skeleton, "step", func(body *lang.Block) (*fault, error) {
		if body.Block("case") == nil {
			return faultOf("the answer holds no case block"), nil
		}
		drafted := &lang.Block{Type: step.Type, Labels: step.Labels, Comment: notice}
		for _, s := range slices.Concat(step.Settings, body.Settings) {
			drafted.Set(s.Name, s.Expr).Comment = s.Comment
		}
		lent := lend(skeleton, body)
		drafted.Blocks = slices.Concat(lent, body.Blocks)
		f, unused, err := w.try(ctx, drafted, lent)
		if f == nil && err == nil {
			*step = *drafted
			step.Blocks = slices.DeleteFunc(step.Blocks, func(b *lang.Block) bool { return slices.Contains(unused, b) })
		}
		return f, err
	})
}

// Append returns a plan's text with a step of a model's cases after it, for the
// machine of a step that is there. The model is not shown the plan.
func (w Writer) Append(ctx context.Context, text string, beside generate.Extension) (string, error) {
	file, diags := lang.ParseHCL(w.Prover.Source(text))
	if diags.HasErrors() {
		return "", errors.New("a model's cases can be added only to a plan in HCL; name a new one with --output")
	}
	step := file.Add(lang.Place{}, beside.Step.Type, file.FreeLabel(beside.Step.Type, beside.Step.Label()+"_drafted"))
	for _, s := range beside.Step.Settings {
		if slices.Contains(originSettings, s.Name) {
			step.Set(s.Name, s.Expr)
		}
	}
	if _, err := generate.Fill(ctx, step, &origin.Compiled{Machine: w.Machine, Name: beside.Name}); err != nil {
		return "", err
	}
	w.after = strings.TrimRight(text, "\r\n") + "\n\n"
	if err := w.Cases(ctx, step); err != nil {
		return "", err
	}
	added := "\n" + w.Prover.Print(&lang.Block{Blocks: []*lang.Block{step}})
	if !strings.HasSuffix(text, "\n") {
		added = "\n" + added
	}
	if strings.Contains(text, "\r\n") {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	return text + added, nil
}

// Mocks replaces the input and the mocks that were generated with a model's.
// Step is a block that names the machine, with which they are tried.
func (w Writer) Mocks(ctx context.Context, input *lang.Setting, set, step *lang.Block) error {
	skeleton := &lang.Block{Blocks: set.Blocks}
	skeleton.Set("input", input.Expr)
	return w.converse(ctx, wantMocks, skeleton, "mocks", func(body *lang.Block) (*fault, error) {
		if len(body.Blocks) == 0 {
			return faultOf("the answer holds no mock block"), nil
		}
		for _, b := range body.Blocks {
			if slices.ContainsFunc(set.Blocks, func(own *lang.Block) bool { return own.Label() == b.Label() && own.Setting("optional") != nil }) {
				b.Set("optional", b.Literal(value.Bool(true))) // it lies off the happy path
			}
		}
		given := skeleton.Setting("input")
		if own := body.Setting("input"); own != nil {
			given = own
		}
		lent, trial := lend(skeleton, body), *step
		trial.Blocks = slices.Concat(body.Blocks, lent)
		mocks := slices.Clone(trial.Blocks)
		trial.Add(trial.Place, "case", "happy_path").Set("input", given.Expr)
		f, unused, err := w.try(ctx, &trial, lent)
		if f == nil && err == nil {
			input.Expr, set.Blocks = given.Expr, slices.DeleteFunc(mocks, func(b *lang.Block) bool { return slices.Contains(unused, b) })
			set.Comment = strings.Replace(set.Comment, "Generated from the definition, with made-up data", "Written by a model and run against the definition", 1)
		}
		return f, err
	})
}

// lend returns the skeleton's shared mocks for the states that a draft has none for.
func lend(skeleton, body *lang.Block) []*lang.Block {
	return slices.DeleteFunc(slices.Clone(skeleton.Blocks), func(b *lang.Block) bool {
		return b.Type == "case" || slices.ContainsFunc(body.Blocks, func(own *lang.Block) bool { return own.Type == b.Type && own.Label() == b.Label() })
	})
}

// converse asks until accept finds no fault with a draft that has passed screening.
func (w Writer) converse(ctx context.Context, wanted string, skeleton *lang.Block, typ string, accept func(*lang.Block) (*fault, error)) error {
	turns := []string{w.Mask(firstTurn(w.Machine, wanted, string(lang.Print(skeleton))))}
	failed := &lang.Block{}       // the latest draft that ran, whose checks the next must keep
	doubts := map[string]string{} // by case: how it first failed
	for attempt := 1; ; attempt++ {
		answer, err := w.ask(ctx, turns, attempt)
		if err != nil {
			return err
		}
		body, f, err := w.read(answer, typ)
		if err != nil {
			return err
		}
		if f == nil {
			inherited := flag(failed, body, doubts)
			if faults := weakened(failed, body, doubts); faults != nil {
				f = faultOf(faults...)
			} else if f, err = accept(body); err != nil {
				return err
			}
			if f != nil && f.cases != nil {
				maps.Copy(f.cases, inherited)
				failed, doubts = body, f.cases
			}
		}
		if f == nil {
			w.Say("draft %d passes", attempt)
			return nil
		}
		if w.Say("draft %d does not pass: %s", attempt, f.lines[0]); attempt >= w.Attempts {
			return fmt.Errorf("no draft passed, so nothing was written; allow more with --max-attempts, or leave out --ai. The last one:\n\n%s", f.detail)
		}
		turns = append(turns, answer+"\n", w.Mask(f.feedback(attempt)))
	}
}

// progressEvery is how often a long wait is reported.
const progressEvery = 10 * time.Second

func (w Writer) ask(ctx context.Context, turns []string, attempt int) (string, error) {
	limit := w.Timeout
	if limit == 0 {
		limit = Timeout(w.Machine)
	}
	w.Say("asking %v (attempt %d of %d, waiting up to %v)", w.Model, attempt, w.Attempts, limit)
	timeout := fmt.Errorf("%v timed out after %v; allow more with --timeout", w.Model, limit)
	ctx, stop := context.WithTimeoutCause(ctx, limit, timeout)
	var heard atomic.Int64
	var ticking sync.WaitGroup
	defer ticking.Wait()
	defer stop()
	ticking.Go(func() {
		for waited := progressEvery; ; waited += progressEvery {
			select {
			case <-ctx.Done():
				return
			case <-time.After(progressEvery):
				w.Say("still waiting after %v, with %d bytes received", waited, heard.Load())
			}
		}
	})
	answer, err := w.Model.Ask(ctx, system, turns, func(n int) { heard.Store(int64(n)) })
	switch {
	case err != nil && ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err == nil && strings.TrimSpace(answer) == "":
		return "", errors.New("the model's answer is empty")
	}
	return answer, err
}

// read finds, parses and screens the draft in an answer.
func (w Writer) read(answer, typ string) (*lang.Block, *fault, error) {
	text, err := code(answer)
	if errors.Is(err, errNoCode) {
		return nil, faultOf(fmt.Sprintf("%v; it says %q", err, value.Clip(strings.TrimSpace(answer), 200))), nil
	} else if err != nil {
		return nil, nil, err
	}
	source := &lang.Source{Name: "draft", Text: text}
	w.Prover.Loader.Files.Add(source)
	body, diags := lang.ParseHCL(source)
	if !diags.HasErrors() {
		body, diags = unwrap(body)
		diags = append(diags, screen(body, typ)...)
	}
	if diags.HasErrors() {
		return nil, w.mistakes(diags), nil
	}
	return body, nil, nil
}

func (w Writer) mistakes(diags hcl.Diagnostics) *fault {
	f, files := &fault{}, w.Prover.Loader.Files
	for _, d := range lang.Sorted(diags) {
		line := strings.TrimSuffix(d.Summary+": "+d.Detail, ": ")
		if d.Subject != nil && files.Source(d.Subject.Filename) != nil {
			written, _ := files.Source(d.Subject.Filename).Line(d.Subject.Start.Line)
			line += ", in `" + value.Clip(strings.TrimSpace(written), 120) + "`"
		}
		f.lines = append(f.lines, line)
	}
	var detail strings.Builder
	_ = report.WriteDiagnostics(&detail, "text", diags, files, func(text string) string { return text }, report.Options{}) // a Builder does not fail
	f.detail = strings.TrimSpace(detail.String())
	return f
}

// try lints and runs a step. It also returns those of the lent mocks that nothing
// called, which is no fault of the draft.
func (w Writer) try(ctx context.Context, step *lang.Block, lent []*lang.Block) (f *fault, unused []*lang.Block, err error) {
	// Chosen by name, the step is not judged on its unused mocks.
	proof, err := w.Prover.Run(ctx, w.after+w.Prover.Print(&lang.Block{Blocks: []*lang.Block{step}}), func(b *eval.Block) bool {
		return b.Type() == step.Type && b.Label() == step.Label()
	})
	if diags, ok := errors.AsType[hcl.Diagnostics](err); ok {
		return w.mistakes(diags), nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	f = &fault{cases: map[string]string{}}
	for _, r := range proof.Unpassed() {
		for _, failure := range r.Failures {
			line := r.ID + ": " + failure.Message
			if len(failure.Marks) > 0 && failure.Marks[0].Text != "" {
				line += " (" + strings.TrimSpace(failure.Marks[0].Path+" "+failure.Marks[0].Text) + ")"
			}
			f.lines = append(f.lines, line)
			if b := proof.Program.Inspect(r.ID); b.Type() == "case" && f.cases[b.Label()] == "" {
				f.cases[b.Label()] = w.Mask(strings.TrimPrefix(line, r.ID+": "))
			}
		}
	}
	if len(f.lines) > 0 {
		f.detail = proof.Text()
		return f, nil, nil
	}
	for _, c := range proof.Coverage {
		for _, point := range c.Points {
			if point.Class != "mocks" || point.Hits > 0 {
				continue
			}
			if i := slices.IndexFunc(lent, func(b *lang.Block) bool { return point.Name == fmt.Sprintf("%s %q", b.Type, b.Label()) }); i >= 0 {
				unused = append(unused, lent[i])
			} else {
				f.lines = append(f.lines, "no case used "+point.Name)
			}
		}
	}
	if len(f.lines) > 0 {
		return faultOf(f.lines...), nil, nil
	}
	return nil, unused, nil
}

// Package record writes a first case from what a command really does. It runs the
// command as a contract would, twice, and expects what stayed the same; what differed,
// or names the present time, becomes a matcher, and no secret is written. The plan is
// proven against both runs. It starts nothing itself: the caller runs each plan.
package record

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"cliplan/eval"
	"cliplan/eval/match"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps"
)

// A Request says what to record. Its paths start from Files.Dir.
type Request struct {
	Args    []string
	Env     []string // as NAME=VALUE
	Stdin   string   // a file, or ""
	From    string   // a folder to start from, or ""
	Network string   // or "" for the default
	Timeout time.Duration
	Name    string // of the case; "" to take one from the arguments
	Plan    string // where the plan will be saved; "-" for the working directory

	Files   *lang.Files
	Environ []string // the caller's, to know a secret by
}

// A Runner checks and runs a plan with the given kinds and variables.
type Runner func(context.Context, *lang.Source, []eval.Kind, map[string]eval.Input) (*report.Run, error)

// A Recording is a plan that has passed.
type Recording struct {
	Plan  *lang.Block
	Notes []string // what its user should know
}

// A Failure is a run of the command that cannot be made a passing case.
type Failure struct {
	Cause string
	Run   *report.Run
}

func (f *Failure) Error() string { return f.Cause }

// A sample is what one run of the command gave.
type sample struct {
	fields  *value.Object
	files   *value.Object // nil if they could not be read
	compute func(string, value.Value) (value.Value, error)
}

func (s sample) text(field string) string {
	return value.AsString(s.fields.Get(field))
}

// replay takes the place of running the command, which may not be harmless to repeat.
func (s sample) replay(eval.Func) eval.Func {
	return func(_ context.Context, b *eval.Block) (result eval.Result, err error) {
		for _, folder := range steps.FolderNames() {
			b.Provide(folder.Name, s.fields.Get(folder.Name))
		}
		result.Values, result.Defaults = s.fields, map[string]value.Value{"exit": nil}
		result.Compute = func(name string, want value.Value) (value.Value, error) {
			if name != "files" {
				return s.compute(name, want)
			}
			named := value.NewObject(0)
			for _, path := range match.Keys(want) {
				named.Set(path, s.files.Get(path))
			}
			return named, nil
		}
		return result, nil
	}
}

type recorder struct {
	Request
	run     Runner
	secrets *secrets
	samples []sample
}

// Record runs a command and returns a plan for it.
func Record(ctx context.Context, request Request, run Runner) (*Recording, error) {
	r := &recorder{Request: request, run: run, secrets: findSecrets(request)}
	for _, input := range append(r.named(os.FileMode.IsRegular), r.Stdin, r.From) {
		if input != "" {
			r.secrets.learn(r.Files.Abs(input))
		}
	}
	for i := range 2 {
		if i > 0 { // so that a clock in whole seconds shows
			select {
			case <-time.After(time.Until(time.Now().Truncate(time.Second).Add(time.Second + 20*time.Millisecond))):
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
		if result, err := r.try(ctx, r.draft(false), r.secrets.inputs(), r.sampling); err != nil {
			return nil, err
		} else if result.ExitCode() != 0 {
			return nil, &Failure{"the command cannot be recorded; nothing was written", result}
		}
	}
	plan := r.draft(false)
	for _, s := range r.samples {
		if result, err := r.try(ctx, plan, r.secrets.inputs(), s.replay); err != nil {
			return nil, err
		} else if result.ExitCode() != 0 {
			return nil, &Failure{"no case was found that fits both runs of the command; nothing was written", result}
		}
	}
	return r.settle(ctx, plan)
}

// settle lets stand-ins take the place of secrets if the command is content with them.
func (r *recorder) settle(ctx context.Context, plan *lang.Block) (*Recording, error) {
	notes := r.notes()
	if len(r.secrets.unnamed()) == 0 {
		return &Recording{plan, notes}, nil
	}
	withStandIns := r.draft(true)
	result, err := r.try(ctx, withStandIns, nil, func(runCase eval.Func) eval.Func { return runCase })
	if err != nil {
		return nil, err
	}
	advice := "a secret became var.%s; give it with --var %[1]s=... or CLIPLAN_VAR_%[1]s"
	if result.ExitCode() == 0 {
		plan, advice = withStandIns, "a secret became var.%s, and the case passes with a stand-in for it"
	}
	for _, name := range r.secrets.unnamed() {
		notes = append(notes, fmt.Sprintf(advice, name))
	}
	return &Recording{plan, notes}, nil
}

// try runs a plan as it would be printed, with its case run by what through returns.
func (r *recorder) try(ctx context.Context, plan *lang.Block, inputs map[string]eval.Input, through func(eval.Func) eval.Func) (*report.Run, error) {
	contract := steps.Contract()
	start := contract.Run
	contract.Run = func(ctx context.Context, b *eval.Block) (eval.Result, error) {
		result, err := start(ctx, b)
		result.Child = through(result.Child)
		return result, err
	}
	path := r.Files.Abs(r.Plan)
	source := &lang.Source{Name: "<recording>", Path: path, Text: string(lang.PrintAt(plan, filepath.Dir(path)))}
	r.Files.Add(source)
	result, err := r.run(ctx, source, []eval.Kind{steps.CLI(), steps.Seed(), contract}, inputs)
	if err != nil {
		return nil, err
	}
	report.DropRerun(result.Results)
	return result, ctx.Err()
}

func (r *recorder) sampling(runCase eval.Func) eval.Func {
	return func(ctx context.Context, b *eval.Block) (eval.Result, error) {
		result, err := runCase(ctx, b)
		if result.Values == nil {
			return result, err
		}
		result.Defaults = map[string]value.Value{"exit": nil} // whatever it exits with is to be recorded
		files, _ := result.Compute("files", nil)              // too many to read are too many to expect
		s := sample{fields: result.Values, compute: result.Compute}
		s.files, _ = files.(*value.Object)
		r.samples = append(r.samples, s)
		return result, err
	}
}

// draft builds the plan, with expectations once there are two samples.
func (r *recorder) draft(standIns bool) *lang.Block {
	file, c := r.skeleton(standIns)
	if len(r.samples) < 2 {
		c.Set("allow_canaries", at.Literal(value.Strings([]string{"stdout", "stderr"})))
	} else {
		r.expect(c)
	}
	return file
}

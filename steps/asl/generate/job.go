package generate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/steps/asl/machine"
	"cliplan/steps/asl/origin"
)

// Stdout is the output that stands for no file.
const Stdout = "-"

// A Job writes the files of one command. Nothing is saved until it has been run.
type Job struct {
	Loader *lang.Loader
	Engine func() (*eval.Engine, error)
	// Drafter, if set, gives what improves the blocks generated for one machine.
	Drafter func(Prover, *machine.Machine) Drafter

	Output string // the one file for all machines, Stdout, or "" for a file each in plans/
	Force  bool   // replace a file that is there
	// Claim refuses a path that may not be written, before any work is done for it.
	Claim func(path string) error
	Save  func(path string, content []byte, replace bool) error

	Say      func(format string, args ...any)
	Warn     func(hcl.Diagnostics)
	Findings io.Writer // for Report.Print
}

// A Drafter rewrites generated blocks. Package draft has one.
type Drafter interface {
	Cases(ctx context.Context, step *lang.Block) error
	Append(ctx context.Context, text string, beside Extension) (string, error)
	Mocks(ctx context.Context, input *lang.Setting, set, step *lang.Block) error
}

// ErrIncomplete means that some machines got no file. The reasons have been told.
var ErrIncomplete = errors.New("some machines were left out")

// A subject is one machine to write for.
type subject struct {
	origin.Named
	compiled *origin.Compiled
}

// Tests writes a plan for each machine, or adds to the one that is there.
func (j Job) Tests(ctx context.Context, machines []origin.Named) error {
	return j.eachFile(ctx, machines, ".hcl", func(path string, subjects []subject) error {
		if j.hasPlan(path) && !j.Force {
			return j.extend(ctx, path, subjects)
		}
		return j.create(ctx, path, subjects)
	})
}

// Mocks writes a mock_set for each machine.
func (j Job) Mocks(ctx context.Context, machines []origin.Named) error {
	return j.eachFile(ctx, machines, ".mocks.hcl", func(path string, subjects []subject) error {
		if err := j.Claim(path); err != nil {
			return err
		}
		prover, file := j.prover(path), &lang.Block{}
		for _, s := range subjects {
			label := Label(s.Name)
			input, set, err := addMockSet(ctx, file, label, s.compiled.Machine)
			if err == nil && j.Drafter != nil {
				err = j.Drafter(prover, s.compiled.Machine).Mocks(ctx, input, set, s.Step(&lang.Block{}, lang.Place{}, label))
			}
			if err != nil {
				return fmt.Errorf("cannot write mocks for %s: %w", s.Name, err)
			}
		}
		return j.save(path, prover.Print(file), "wrote %s; include it in a plan, and name its mock_set in the use of a state_machine")
	})
}

// eachFile calls write for every file, with the machines that go in it. One that
// cannot be written does not keep the others from it.
func (j Job) eachFile(ctx context.Context, machines []origin.Named, suffix string, write func(string, []subject) error) (incomplete error) {
	var paths []string
	subjects := map[string][]subject{}
	for _, named := range machines {
		compiled, diags := named.Compile(j.Loader.Files, hcl.Range{})
		if compiled == nil {
			j.Warn(diags)
			incomplete = ErrIncomplete
			continue
		}
		path := j.Output
		if path == "" {
			path = filepath.Join("plans", Label(named.Name)+suffix)
		}
		if subjects[path] = append(subjects[path], subject{named, compiled}); len(subjects[path]) == 1 {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		switch err := write(path, subjects[path]); {
		case err == nil:
		case len(paths) == 1 || ctx.Err() != nil:
			return err
		default:
			j.Say("%v", err)
			incomplete = ErrIncomplete
		}
	}
	return incomplete
}

// create writes a new plan.
func (j Job) create(ctx context.Context, path string, subjects []subject) error {
	if err := j.Claim(path); err != nil {
		return err
	}
	prover, file := j.prover(path), &lang.Block{}
	var reports []*Report
	for _, s := range subjects {
		step := s.Step(file, lang.Place{}, Label(s.Name))
		r, err := Fill(ctx, step, s.compiled)
		if err == nil && j.Drafter != nil {
			if err = j.Drafter(prover, s.compiled.Machine).Cases(ctx, step); err == nil {
				r, err = prover.complete(ctx, step)
			}
		}
		if err != nil {
			return fmt.Errorf("cannot write cases for %s: %w", s.Name, err)
		}
		reports = append(reports, r)
	}
	text := prover.Print(file)
	if err := prover.prove(ctx, text); err != nil {
		return err
	}
	for i, r := range reports {
		if r.Cases == 1 {
			j.Say("%s: 1 case reaches %s", subjects[i].Name, r.Summary())
		} else {
			j.Say("%s: %d cases reach %s", subjects[i].Name, r.Cases, r.Summary())
		}
		r.Print(j.Findings)
	}
	j.Say("the expectations describe what the machine does today, right or wrong: review them")
	return j.save(path, text, "wrote %s; run it with `cliplan run %[1]s`")
}

func (j Job) save(path, text, done string) error {
	err := j.Save(path, []byte(text), j.Force)
	if err == nil && path != Stdout {
		j.Say(done, j.Loader.Files.Name(path))
	}
	return err
}

func (j Job) prover(path string) Prover {
	if path == Stdout {
		path = "plan.hcl"
	}
	return Prover{Loader: j.Loader, Engine: j.Engine, Path: path}
}

// Package execute runs a state machine on one input and shows what each state did
// with the data. It adds one case to a plan, or picks one of the plan's own, and
// follows it as the engine runs it. Expectations play no part.
package execute

import (
	"context"
	"errors"
	"fmt"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/steps/asl"
	"cliplan/steps/asl/origin"
)

// A Request says what to run.
type Request struct {
	Loader *lang.Loader
	// Path is a plan, a definition, a template or "". Mocks is a plan, a mock file of
	// sfn-test's or of Step Functions Local's, or "".
	Path, Mocks string
	// Find returns the machine with a name, or the only one, at a path or wherever
	// else the caller says. Elsewhere tells that the caller does, and Fills that Find has substitutions or a
	// resource to apply.
	Find             func(path, name string) (origin.Named, error)
	Elsewhere, Fills bool

	Name  string // of the plan's state_machine step or, if it has none, of the machine
	Case  string // of the step, or else of the mock file
	Input string // JSON, or the path of a data file; "" for the case's own

	// plan gives the mocks: those of a state_machine step or, if it has none, of all its mock sets.
	plan     *lang.Plan
	machine  *origin.Named // if set, it is run in place of the step's own
	mockFile string
}

// An Execution is a checked case that is ready to run.
type Execution struct {
	Trace
	// Hint says what may help if there is no verdict, or is "".
	Hint string

	engine  *eval.Engine
	program *eval.Program
	address string
}

// Check reads what the request names, and checks it on an engine that has checked nothing yet.
func (r Request) Check(ctx context.Context, e *eval.Engine) (*Execution, error) {
	if err := r.read(); err != nil {
		return nil, err
	}
	x := &Execution{engine: e, Hint: r.hint()}
	e.Kinds = asl.Hooks{Trace: func(address string) asl.Tracer {
		if address != x.address {
			return nil
		}
		return &x.Trace
	}}.In(e.Kinds)
	plan, address, err := r.prepare()
	if err != nil {
		return nil, err
	}
	program, diags := e.Check(ctx, plan)
	if diags.HasErrors() {
		return nil, diags
	}
	if program.Inspect(address) == nil {
		addresses := seq.Map(program.AllEntries(), func(entry eval.Entry) string { return entry.Address })
		return nil, fmt.Errorf("the plan has no %s%s", address, lang.Suggest(address, addresses))
	}
	x.program, x.address = program, address
	return x, nil
}

// Run fills the trace in. If that then has no Outcome, the report tells why.
func (x *Execution) Run(ctx context.Context) (*report.Run, error) {
	selection, err := eval.Select([]*eval.Program{x.program}, eval.Filter{Only: []string{x.address}})
	if err != nil {
		return nil, err
	}
	run := x.engine.Run(ctx, selection, nil)
	report.DropRerun(run.Results)
	return run, nil
}

// read loads the plan, if either path is one, and finds the machine unless the plan has it.
func (r *Request) read() error {
	planPath, machinePath := r.Mocks, r.Path
	if r.isPlan(r.Path) {
		planPath, machinePath, r.mockFile = r.Path, "", r.Mocks
	} else if !lang.IsPlanName(r.Mocks) {
		planPath, r.mockFile = "", r.Mocks
	}
	if planPath != "" {
		source, err := r.Loader.Read(planPath)
		if err != nil {
			return err
		}
		plan, diags := r.Loader.Load(source)
		if r.plan = plan; diags.HasErrors() {
			return diags
		}
	}
	name := r.Name
	if r.hasSteps() {
		if name = ""; machinePath == "" && !r.Elsewhere && r.Fills {
			return errors.New("the plan says itself which machine it runs, and with which substitutions; name a definition or a template, and give the plan as --mock")
		} else if machinePath == "" && !r.Elsewhere {
			return nil
		}
	}
	named, err := r.Find(machinePath, name)
	r.machine = &named
	return err
}

func (r Request) isPlan(path string) bool {
	if path == "" || lang.IsPlanName(path) {
		return path != ""
	}
	source, err := r.Loader.Read(path)
	return err == nil && r.Loader.Translator(source) != nil
}

func (r Request) hint() string {
	switch {
	case r.plan == nil && r.mockFile == "":
		return "give mocks with --mock FILE; `cliplan generate mock` writes a first one"
	case r.Case == "" && r.hasSteps():
		return "for the mocks of one case, add --case NAME"
	}
	return ""
}

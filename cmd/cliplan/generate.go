package main

import (
	"context"
	"errors"
	"runtime"

	"github.com/spf13/pflag"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/steps/asl/generate"
	"cliplan/steps/asl/origin"
)

func generateTestCommand() command {
	return command{
		name: "generate test", args: "[PLAN or DEFINITION]", summary: "Write cases that reach all of a state machine",
		doc: "It works out the inputs and mock results from the definition, and expects what the machine does today. " +
			"A plan that is there already gets cases only for what it leaves uncovered, and keeps its text. " +
			"With no machine named, each one found in this folder gets a plan.",
		setup: func(flags *pflag.FlagSet) action {
			var g generateFlags
			g.add(flags, "plans/NAME.hcl")
			g.plans.add(flags)
			return g.test
		},
	}
}

func generateMockCommand() command {
	return command{
		name: "generate mock", args: "[DEFINITION]", summary: "Write a state machine's happy-path mocks as a mock_set",
		doc: "Each result has the shape that its integration really returns, and the fields that later states read.",
		setup: func(flags *pflag.FlagSet) action {
			var g generateFlags
			g.add(flags, "plans/NAME.mocks.hcl")
			return func(ctx context.Context, c *caller, args []string) error {
				return g.write(ctx, c, args, generate.Job.Mocks)
			}
		},
	}
}

type generateFlags struct {
	machine machineFlags
	output  planOutput
	plans   planFlags
	ai      aiFlags
}

func (g *generateFlags) add(flags *pflag.FlagSet, usual string) {
	g.machine.add(flags)
	g.output.add(flags, usual)
	g.ai.add(flags)
}

func (g *generateFlags) test(ctx context.Context, c *caller, args []string) error {
	if len(args) != 1 || !lang.IsPlanName(args[0]) {
		return g.write(ctx, c, args, generate.Job.Tests)
	}
	if g.output.path != "" || g.output.force {
		return usageError("cases are added to " + args[0] + " where it is, so leave out --output and --force")
	}
	if m := g.machine; m.asl+m.cdk+m.cdkOut+m.resource+m.name != "" {
		g.output.path = args[0]
		return g.write(ctx, c, nil, generate.Job.Tests)
	}
	if g.machine.substitutions.Len() > 0 {
		return usageError(args[0] + " has its own substitutions, so leave out --substitution")
	}
	job, err := g.job(c)
	if err != nil {
		return err
	}
	return job.Extend(ctx, args[0])
}

// write does some work for the machines that the command line chooses.
func (g *generateFlags) write(ctx context.Context, c *caller, args []string, work func(generate.Job, context.Context, []origin.Named) error) error {
	job, err := g.job(c)
	if err != nil {
		return err
	}
	machines, complete, err := g.machine.machines(c, args...)
	if err != nil {
		return err
	}
	if err = work(job, ctx, machines); errors.Is(err, generate.ErrIncomplete) || err == nil && !complete {
		return exitCode(2)
	}
	return err
}

func (g *generateFlags) job(c *caller) (generate.Job, error) {
	job := generate.Job{
		Loader: c.loader(), Output: g.output.path, Force: g.output.force,
		Say: c.say, Warn: c.printDiagnostics, Findings: maskedWriter{c.stderr, c.mask},
	}
	job.Engine = func() (*eval.Engine, error) { return c.engine(&g.plans, eval.Options{Jobs: runtime.GOMAXPROCS(0)}) }
	job.Claim = func(path string) error { return (&planOutput{path, g.output.force}).settle(c, "") }
	job.Save = func(path string, content []byte, replace bool) (err error) {
		if path != generate.Stdout {
			return c.create(path, content, replace)
		}
		_, err = c.stdout.Write(content)
		return err
	}
	err := g.ai.settle(c, &job)
	return job, err
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/spf13/pflag"

	"cliplan/eval"
	"cliplan/eval/project"
	"cliplan/eval/report"
	"cliplan/steps/asl/mutate"
)

type mutateFlags struct {
	plans  planFlags
	least  float64
	jobs   int
	format *string
}

func mutateCommand() command {
	return command{
		name: "mutate", args: "[PATH...]", summary: "Find the mistakes in a state machine that its cases would miss",
		doc: "It changes each definition that the plans test in one small way at a time, in memory: a comparison, a boundary, a Next, " +
			"a dropped Retry or Catch, a path. It lists the changes that no case notices. The default path is plans/.",
		setup: func(flags *pflag.FlagSet) action {
			var m mutateFlags
			flags.Float64Var(&m.least, "min", 0, "exit with 1 if less than this `PERCENT` of the changes is noticed")
			m.format = choice(flags, "format", "what to print", "text", "json")
			flags.IntVarP(&m.jobs, "jobs", "j", 0, "try `N` changes at once (default: one for each core)")
			m.plans.add(flags)
			return m.run
		},
	}
}

func (m *mutateFlags) run(ctx context.Context, c *caller, args []string) error {
	if !(m.least >= 0 && m.least <= 100) {
		return usageError("--min takes a percentage from 0 to 100")
	}
	if m.jobs < 0 {
		return usageError("--jobs takes a number from 1")
	}
	paths, err := c.planPaths(args)
	if err != nil {
		return err
	}
	suite := mutate.Suite{Jobs: cmp.Or(m.jobs, runtime.GOMAXPROCS(0))}
	suite.Engine = func() (*eval.Engine, error) { return c.engine(&m.plans, eval.Options{Jobs: 1}) }
	suite.Load = func(ctx context.Context, e *eval.Engine) ([]*eval.Program, error) {
		files, err := c.check(ctx, e, &m.plans, paths)
		return project.Programs(files), err
	}
	if isTerminal(c.stderr) {
		suite.Progress = func(done, total int) { fmt.Fprintf(c.stderr, "\r%d of %d mutants", done, total) }
	}
	outcomes, err := suite.Run(ctx)
	if suite.Progress != nil {
		fmt.Fprint(c.stderr, "\r\x1b[K")
	}
	if failing, ok := errors.AsType[mutate.Failing](err); ok {
		_ = report.Write(c.stderr, "text", failing.Run, report.Options{Color: colored(c.stderr)}) // there is nowhere else to say it
	}
	if err != nil {
		return err
	}
	r := mutate.NewReport(outcomes, m.least, c.mask.Mask)
	if r.Total == 0 && m.least > 0 {
		return errors.New("the definitions have nothing to change, so there is no score to hold to --min")
	}
	write := map[string]func(io.Writer) error{"text": r.WriteText, "json": r.WriteJSON}[*m.format]
	if err := c.print(write); err != nil || r.Passed {
		return err
	}
	return exitCode(1)
}

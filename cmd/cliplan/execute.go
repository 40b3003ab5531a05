package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
	"cliplan/steps/asl/execute"
	"cliplan/steps/asl/origin"
)

func executeCommand() command {
	return command{
		name: "execute", args: "[PATH]", summary: "Run a state machine on one input and show each state's data",
		doc: "The path is a plan, a definition or a template. With a plan, the Tasks are answered by its step's mocks, or with --case by that case's; expectations are not checked. " +
			"It exits 1 if the execution fails, and 2 if a Task has no mock.",
		setup: func(flags *pflag.FlagSet) action {
			var x executeFlags
			flags.StringVarP(&x.request.Input, "input", "i", "", "the input: `JSON`, a data file, or - for stdin (default: the case's, or {})")
			flags.StringVarP(&x.request.Mocks, "mock", "m", "", "take the mocks from this `FILE`: a plan, or a mock file of sfn-test or Step Functions Local")
			flags.StringVar(&x.request.Case, "case", "", "take the input and the mocks from the case with this `NAME`")
			x.format = choice(flags, "format", "what to print", "text", "json")
			flags.BoolVarP(&x.verbose, "verbose", "v", false, "show every value whole, and every iteration")
			x.machine.add(flags)
			x.plans.add(flags)
			return x.run
		},
	}
}

type executeFlags struct {
	plans   planFlags
	machine machineFlags
	request execute.Request
	format  *string
	verbose bool
}

func (x *executeFlags) run(ctx context.Context, c *caller, args []string) error {
	if len(args) > 1 {
		return usageError("name one plan, definition or template")
	}
	r, m := x.request, x.machine
	r.Loader, r.Path, r.Name, r.Elsewhere = c.loader(), cmp.Or(args...), m.name, m.asl+m.cdk+m.cdkOut != ""
	r.Fills = m.substitutions.Len() > 0 || m.resource != ""
	r.Find = func(path, name string) (origin.Named, error) {
		m.name = name
		return m.machine(c, path)
	}
	if r.Input == "-" {
		text, err := io.ReadAll(io.LimitReader(c.stdin, limit.Data.Max+1))
		if err := cmp.Or(err, limit.Data.Check("the input", len(text))); err != nil {
			return err
		}
		r.Input = cmp.Or(lang.Text(text), " ")
	}
	e, err := c.engine(&x.plans, eval.Options{Jobs: 1})
	if err != nil {
		return err
	}
	defer e.Close()
	var execution *execute.Execution
	if err := limit.WatchLint(ctx, func(ctx context.Context) (err error) {
		execution, err = r.Check(ctx, e)
		return err
	}); err != nil {
		return err
	}
	run, err := execution.Run(ctx)
	if err != nil {
		return err
	}
	return x.show(c, execution, run)
}

func (x *executeFlags) show(c *caller, execution *execute.Execution, run *report.Run) error {
	var text string
	if *x.format == "json" {
		text = c.mask.Mask(value.IndentedJSON(execution.JSON())) + "\n"
	} else {
		text = c.clean(execution.Text(x.verbose))
	}
	if _, err := fmt.Fprint(c.stdout, text); err != nil {
		return err
	}
	switch {
	case execution.Outcome == nil:
		err := report.Write(c.stderr, "text", run, report.Options{Color: colored(c.stderr)})
		if execution.Hint != "" {
			c.say("%s", execution.Hint)
		}
		return cmp.Or[error](err, exitCode(2))
	case execution.Outcome.Failure != nil:
		return exitCode(1)
	}
	return nil
}

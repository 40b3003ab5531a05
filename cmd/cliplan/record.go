package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/steps/proc"
	"cliplan/steps/record"
)

func recordCommand() command {
	return command{
		name: "record", args: "-- COMMAND...", summary: "Write a passing case from what a command does",
		doc: "The command runs twice as a case would: in a private folder, with a bare environment and a copy of each file that an argument names. " +
			"What differs, such as ids and times, becomes a matcher, and no secret is written. The plan is proven against both runs.",
		setup: func(flags *pflag.FlagSet) action {
			var request record.Request
			flags.SetInterspersed(false)
			var output planOutput
			output.add(flags, "-")
			flags.StringVar(&request.Name, "name", "", "the case's `NAME`")
			flags.StringVar(&request.From, "from", "", "start in a copy of this `FOLDER`")
			flags.StringVar(&request.Stdin, "stdin", "", "give the command this `FILE` as its input")
			flags.StringArrayVar(&request.Env, "env", nil, "add a variable, as `NAME=VALUE`; may be repeated")
			network := choice(flags, "network", "what the command may reach", proc.Networks()...)
			flags.DurationVar(&request.Timeout, "timeout", 0, "the `TIME` that one run may take, if not 30s")
			return func(ctx context.Context, c *caller, args []string) error {
				if flags.Changed("network") {
					request.Network = *network
				}
				request.Args, request.Files, request.Environ = args, c.files, os.Environ()
				return c.record(ctx, request, &output)
			}
		},
	}
}

func (c *caller) record(ctx context.Context, request record.Request, output *planOutput) error {
	switch {
	case len(request.Args) == 0:
		return usageError("give the command to record, after --")
	case slices.ContainsFunc(request.Env, func(setting string) bool { return strings.Index(setting, "=") < 1 }):
		return usageError("--env takes NAME=VALUE")
	}
	if err := output.settle(c, "-"); err != nil {
		return err
	}
	request.Plan = output.path
	recording, err := record.Record(ctx, request, c.runRecording)
	if ctx.Err() != nil {
		return errors.New("interrupted; nothing was written")
	} else if failure, ok := errors.AsType[*record.Failure](err); ok {
		_ = report.Write(c.stderr, "text", failure.Run, report.Options{Color: colored(c.stderr)}) // the cause matters more
	}
	if err != nil {
		return err
	}
	for _, note := range recording.Notes {
		c.say("%s", note)
	}
	return output.write(c, recording.Plan)
}

func (c *caller) runRecording(ctx context.Context, plan *lang.Source, kinds []eval.Kind, inputs map[string]eval.Input) (*report.Run, error) {
	e := &eval.Engine{Kinds: kinds, Files: c.files, Mask: c.mask, Log: c.log, Getenv: os.LookupEnv, Inputs: inputs, Options: eval.Options{Jobs: 1}}
	defer e.Close()
	file, diags := lang.ParseHCL(plan)
	if err := errorsOf(diags); err != nil {
		return nil, err
	}
	program, err := c.checkBlock(ctx, e, plan, file)
	if err != nil {
		return nil, err
	}
	return c.run(ctx, e, []*eval.Program{program}, eval.Filter{})
}

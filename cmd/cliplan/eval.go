package main

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"cliplan/eval"
	"cliplan/eval/project"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

func evalCommand() command {
	return command{
		name: "eval", args: "EXPRESSION", summary: "Print the value of one expression as JSON",
		doc: "Paths start from the current folder. With --plan, the expression can read that plan's variables and locals.",
		setup: func(flags *pflag.FlagSet) action {
			var plans planFlags
			plan := flags.String("plan", "", "the plan `FILE` whose names are in scope")
			raw := flags.BoolP("raw", "r", false, "print a string as it is, without quotes")
			plans.add(flags)
			return func(ctx context.Context, c *caller, args []string) error {
				if len(args) != 1 {
					return usageError("give one expression, in quotes")
				}
				v, err := evaluate(ctx, c, &plans, *plan, args[0])
				if err != nil {
					return err
				}
				text, isText := v.(value.String)
				if !isText || !*raw {
					text = value.String(value.IndentedJSON(v))
				}
				_, err = fmt.Fprintln(c.stdout, c.mask.Mask(string(text)))
				return err
			}
		},
	}
}

func evaluate(ctx context.Context, c *caller, plans *planFlags, plan, text string) (value.Value, error) {
	e, err := c.engine(plans, eval.Options{})
	if err != nil {
		return nil, err
	}
	defer e.Close()
	source := &lang.Source{Name: "<expression>", Text: text}
	c.files.Add(source)
	expression, diags := lang.ParseExpr(source)
	if err := errorsOf(diags); err != nil {
		return nil, err
	}
	file := &lang.Block{}
	if plan != "" {
		at := source.At(value.Span{})
		file.Set("include", at.List(at.Quote(plan)))
	}
	var result value.Value
	err = limit.WatchLint(ctx, func(ctx context.Context) error {
		program, err := c.checkBlock(ctx, e, source, file)
		if err == nil {
			err = project.UnusedInput(e.Inputs, nil, []*project.File{{Plan: program.Plan}})
		}
		if err == nil {
			result, err = program.Eval(ctx, expression)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"cliplan/eval"
)

func listCommand() command {
	return command{
		name: "list", args: "[PATH...]", summary: "Print the address of each case that a run would list",
		doc: "Like lint, it starts nothing and sees no environment.",
		setup: func(flags *pflag.FlagSet) action {
			var plans planFlags
			var filter eval.Filter
			format := choice(flags, "format", "what to print", "text", "json")
			addFilterFlags(flags, &filter)
			plans.add(flags)
			return func(ctx context.Context, c *caller, args []string) error {
				programs, err := c.inspect(ctx, &plans, filter, args)
				if err != nil {
					return err
				}
				return c.print(func(w io.Writer) error { return writeList(c, w, programs, *format) })
			}
		},
	}
}

func writeList(c *caller, w io.Writer, programs []*eval.Program, format string) error {
	type item struct {
		ID          string   `json:"id"`
		Plan        string   `json:"plan"`
		File        string   `json:"file"`
		Line        int      `json:"line"`
		Groups      []string `json:"groups"`
		Description string   `json:"description,omitempty"`
		Skip        string   `json:"skip,omitempty"`
	}
	items := []item{}
	for _, p := range programs {
		for _, e := range p.Entries() {
			if e.Leaf && format == "text" {
				fmt.Fprintln(w, c.clean(e.Address))
			} else if e.Leaf {
				items = append(items, item{c.mask.Mask(e.Address), p.Plan.Source.Name, e.Range.Filename, e.Range.Start.Line, e.Groups, c.mask.Mask(e.Description), c.mask.Mask(e.Skip)})
			}
		}
	}
	if format == "text" {
		return nil
	}
	return json.NewEncoder(w).Encode(items)
}

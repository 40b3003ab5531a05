package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"cliplan/eval/report"
	"cliplan/eval/runs"
	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/security/scanner"
)

func compareCommand() command {
	return command{
		name: "compare", args: "[SUITE] EARLIER LATER", summary: "Say what is new, fixed, back and unchanged between two run folders", json: true,
		doc: "SUITE is security, agent or plan, and both runs must be of it. Runs that are incomplete, or that did not look at the same things, are refused.",
		setup: func(flags *pflag.FlagSet) action {
			failOn := flags.StringSlice("fail-on", nil, "exit with 1 if this `LIST` is not empty; may be repeated: "+strings.Join(runs.Classes(), ", "))
			least := choice(flags, "min-severity", "the mildest finding that --fail-on counts", runs.Severities()...)
			format := choice(flags, "format", "what to print", "json", "text", "html")
			return func(_ context.Context, c *caller, args []string) error {
				if len(*failOn) == 0 && (flags.Changed("fail-on") || flags.Changed("min-severity")) {
					return usageError("--fail-on names no list, so nothing could fail")
				}
				if err := respellClasses(*failOn); err != nil {
					return err
				}
				fails := func(found *runs.Comparison) bool { return found.Holds(*failOn, runs.Severity(*least)) }
				comparison, err := c.compareFolders(args, fails)
				if err != nil {
					return err
				}
				err = c.print(func(w io.Writer) error {
					if *format == "text" {
						return comparison.WriteText(w)
					} else if *format == "html" {
						return report.Write(w, "html", comparison.Report(*failOn, runs.Severity(*least)), report.Options{})
					}
					_, err := fmt.Fprintln(w, value.JSON(comparison.Value()))
					return err
				})
				if err == nil && fails(comparison) {
					return exitCode(1)
				}
				return err
			}
		},
	}
}

// respellClasses turns the names of --fail-on into those of runs.Classes.
func respellClasses(names []string) error {
	for i, name := range names {
		if name == "came_back" || name == "came-back" { // as plans spell it
			names[i] = "cameBack"
		} else if !slices.Contains(runs.Classes(), name) {
			return usageError(fmt.Sprintf("--fail-on cannot be %q%s", name, lang.Suggest(name, runs.Classes())))
		}
	}
	return nil
}

// compareFolders refuses folders that pass the gate only because the later one comes first.
func (c *caller) compareFolders(args []string, fails func(*runs.Comparison) bool) (*runs.Comparison, error) {
	if len(args) != 2 && len(args) != 3 {
		return nil, usageError("give a suite and two run folders")
	}
	var records [2]*runs.Record
	var errs [2]error
	seq.InParallel(2, args[len(args)-2:], func(i int, dir string) { records[i], errs[i] = scanner.ReadRun(c.files, dir) })
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	suite := records[0].Suite
	if len(args) == 3 {
		suite = args[0]
	}
	comparison, err := runs.Compare(suite, records[0], records[1])
	if err == nil && records[0].Follows(records[1]) && !fails(comparison) {
		if inOrder, err := runs.Compare(suite, records[1], records[0]); err == nil && fails(inOrder) {
			return nil, fmt.Errorf("%s was made after %s, so what it added would count as fixed; give the earlier run first", args[len(args)-2], args[len(args)-1])
		}
	}
	return comparison, err
}

package main

import (
	"context"
	"fmt"
	"io"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/pflag"

	"cliplan/eval/project"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/phrase"
)

func lintCommand() command {
	return command{
		name: "lint", args: "[PATH...]", summary: "Find every mistake that shows without running a step",
		doc: "It takes plans, state machine definitions, templates, Workflow scripts and folders of them; the default is plans/. " +
			"Given a file, it also checks the project's plans that use it. It starts nothing, sees no environment, and reads only inside the project. " +
			"It exits 1 if it finds an error. To waive a warning, write `cliplan:ignore RULE` on its line or the line above.",
		setup: func(flags *pflag.FlagSet) action {
			var l lintFlags
			l.format = choice(flags, "format", "what to print", report.DiagnosticFormats...)
			flags.BoolVar(&l.changed, "changed", false, "the paths come from version control: pass over those that are deleted or of no concern")
			flags.BoolVar(&l.strict, "strict", false, "exit 1 for a warning too")
			flags.BoolVarP(&l.verbose, "verbose", "v", false, "show every finding in full")
			l.plans.add(flags)
			return l.run
		},
	}
}

type lintFlags struct {
	plans                    planFlags
	format                   *string
	changed, strict, verbose bool
}

func (l *lintFlags) run(ctx context.Context, c *caller, args []string) error {
	paths, err := c.planPaths(args)
	if l.changed {
		paths, err = args, nil
	}
	if err != nil {
		return err
	}
	engine, err := c.inspector(&l.plans, paths)
	if err != nil {
		return err
	}
	var files []*project.File
	if err := limit.WatchLint(ctx, func(ctx context.Context) (err error) {
		files, err = c.project(&l.plans).Lint(ctx, paths, l.changed, engine)
		return err
	}); err != nil {
		return err
	}
	var diags, deferred hcl.Diagnostics
	for _, f := range files {
		if diags = append(diags, f.Diags...); f.Program != nil {
			deferred = append(deferred, f.Program.Deferred...)
		}
	}
	diags = lang.Unwaived(diags, c.files)
	if err := project.UnusedInput(engine(c.files).Inputs, nil, files); err != nil && !diags.HasErrors() && !l.changed {
		return err
	}
	err = c.print(func(w io.Writer) error { return l.write(c, w, len(files), diags, lang.Sorted(deferred)) })
	if err == nil && (diags.HasErrors() || l.strict && len(diags) > 0) {
		return exitCode(1)
	}
	return err
}

func (l *lintFlags) write(c *caller, w io.Writer, files int, diags, deferred hcl.Diagnostics) error {
	if *l.format == "json" {
		diags = append(diags, deferred...)
	}
	err := report.WriteDiagnostics(w, *l.format, diags, c.files, c.mask.Mask, report.Options{Color: colored(c.stdout), Verbose: l.verbose, Folder: c.repositoryFolder()})
	if *l.format != "text" {
		return err
	}
	for _, d := range deferred {
		fmt.Fprintln(w, c.clean(fmt.Sprintf("note: %s:%d: %s", d.Subject.Filename, d.Subject.Start.Line, d.Summary)))
	}
	if len(diags) == 0 {
		fmt.Fprintf(w, "ok: %s checked\n", phrase.Count(files, "file"))
	}
	return err
}

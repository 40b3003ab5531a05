package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/pflag"

	"cliplan/eval"
	"cliplan/eval/project"
	"cliplan/eval/report"
	"cliplan/eval/runs"
	"cliplan/lang/limit"
	"cliplan/steps/asl/sfntest"
	"cliplan/steps/proc"
)

// runFlags are the flags of `cliplan run`.
type runFlags struct {
	plans   planFlags
	filter  eval.Filter
	options eval.Options
	output  outputFlags
	suites  []string

	watching bool
}

func runCommand() command {
	const once, reports = "`cliplan execute`, with the same flags, to run one input", "--format junit, or --report junit=FILE (or json)"
	return command{
		name: "run", args: "[PATH...]", summary: "Run plans",
		doc: "A path is a plan, or a folder to search for plans; the default is plans/ and, beside an sfn-test.config.yaml, that project's suites, less those already imported into plans/. Every plan is checked before any step starts.",
		instead: map[string]string{
			"asl": once, "a": once, "cdk": once, "c": once, "cdk-state-machine": once, "mock": once, "m": once, "input": once, "i": once,
			"reporter": reports, "r": reports, "output": reports, "o": reports,
		},
		setup: func(flags *pflag.FlagSet) action {
			var r runFlags
			r.add(flags)
			return r.start
		},
	}
}

func addFilterFlags(flags *pflag.FlagSet, filter *eval.Filter) {
	flags.StringArrayVar(&filter.Only, "only", nil, "only the addresses that match a `GLOB`, and what they need; may be repeated")
	flags.StringSliceVar(&filter.Groups, "group", nil, "only the steps of a `GROUP`, and what they need; may be repeated")
	flags.Func("shard", "only part `I/N` of the cases, with I from 1", func(text string) error {
		_, err := fmt.Sscanf(text, "%d/%d\n", &filter.Shard, &filter.Total)
		if err != nil || filter.Shard < 1 || filter.Shard > filter.Total {
			return errors.New("expected I/N with I from 1 to N, such as 2/4")
		}
		return nil
	})
}

func (r *runFlags) add(flags *pflag.FlagSet) {
	addFilterFlags(flags, &r.filter)
	for _, name := range []string{"suite", "name"} { // as in sfn-test
		flags.FuncP(name, name[:1], "run the sfn-test suite with this path or `NAME`, or those of the machine with it", func(suite string) error {
			r.suites = append(r.suites, suite)
			return nil
		})
	}
	r.plans.add(flags)
	flags.IntVarP(&r.options.Jobs, "jobs", "j", 0, "run `N` cases at once (default: one more than the cores)")
	flags.BoolVar(&r.options.Bail, "bail", false, "start nothing more after a failure")
	flags.BoolVar(&r.options.Update, "update", false, "write the snapshots and baselines of cases that otherwise pass; not when CI is set")
	flags.BoolVar(&r.options.Live, "live", false, "also run what is marked live")
	flags.BoolVar(&r.options.Keep, "keep", false, "leave the cases' private folders in place")
	flags.BoolVar(&r.options.RequireGuard, "require-guard", false, "make it an error if the network cannot be guarded")
	flags.BoolVar(&r.watching, "watch", false, "keep running the plans that a changed file affects")
	addHistoryFlags(flags, &r.options)
	r.output.add(flags)
}

func (r *runFlags) start(ctx context.Context, c *caller, args []string) error {
	var records []string
	for _, folder := range []string{r.options.Previous, r.options.Out} {
		if folder != "" {
			records = append(records, filepath.Join(folder, runs.RecordFile))
		}
	}
	if err := cmp.Or(r.output.spare(c, "a file of variables", r.plans.varFiles...), r.output.spare(c, "the record of a run", records...)); err != nil {
		return err
	}
	for _, suite := range r.suites {
		paths, err := sfntest.Locate(c.files, suite)
		if args = append(args, paths...); err != nil {
			return r.output.refuse(c, err)
		}
	}
	if r.watching {
		return r.watch(ctx, c, args)
	}
	_, err := r.run(ctx, c, args)
	return err
}

func (r *runFlags) run(ctx context.Context, c *caller, args []string) (*report.Run, error) {
	e, err := r.engine(c)
	if err != nil {
		return nil, r.output.refuse(c, err)
	}
	run, err := r.checkAndRun(ctx, c, e, args)
	if err := e.Close(); err != nil {
		c.say("%v", err)
	}
	if err != nil {
		return nil, r.output.refuse(c, err)
	}
	return run, r.output.write(c, run)
}

func (r *runFlags) engine(c *caller) (*eval.Engine, error) {
	options := r.options
	if options.Jobs < 0 {
		return nil, usageError("--jobs takes a number from 1")
	} else if options.Jobs == 0 {
		options.Jobs = runtime.GOMAXPROCS(0) + 1 // the spare one uses a core while another waits for its program to start or end
	}
	options.Jobs = proc.Room(options.Jobs)
	inCI := options.Update && os.Getenv("CI") != ""
	options.Update = options.Update && !inCI
	options.Details = r.output.detailed() || r.filter.Total > 0 && *r.output.format == "json" // to be merged
	options.Rerun = r.rerun()
	e, err := c.engine(&r.plans, options)
	if inCI {
		e.Note("--update writes nothing when CI is set")
	}
	return e, err
}

// rerun lists the flags that decide how one case ends.
func (r *runFlags) rerun() (words []string) {
	add := func(flag string, values ...string) {
		for _, v := range values {
			words = append(words, flag, v)
		}
	}
	add("--var-file", r.plans.varFiles...)
	add("--var", r.plans.vars...)
	add("--limit", limit.Settings...)
	if r.options.Previous != "" {
		add("--previous", r.options.Previous)
	}
	if r.plans.randomSeed != 0 {
		words = append(words, fmt.Sprint("--random-seed=", r.plans.randomSeed))
	}
	if r.options.Live {
		words = append(words, "--live")
	}
	return words
}

func (r *runFlags) checkAndRun(ctx context.Context, c *caller, e *eval.Engine, args []string) (*report.Run, error) {
	paths, err := c.planPaths(args)
	if err != nil {
		return nil, err
	}
	if r.filter.Total > 0 {
		e.Files = c.files.Track()
	}
	files, err := c.check(ctx, e, &r.plans, paths)
	if err != nil {
		return nil, err
	}
	r.output.withdraw(c)
	run, err := c.runRecorded(ctx, e, project.Programs(files), r.filter)
	if err == nil && run.Shard != nil {
		run.Shard.Inputs = project.Inputs(e, files, run.Started)
	}
	return run, err
}

// run runs what a filter selects of checked plans, with a line of progress on a terminal.
func (c *caller) run(ctx context.Context, e *eval.Engine, programs []*eval.Program, filter eval.Filter) (*report.Run, error) {
	selection, err := eval.Select(programs, filter)
	if err != nil {
		return nil, err
	}
	var progress *report.Progress
	if isTerminal(c.stderr) && !c.log.IsInfo() {
		progress = report.NewProgress(c.stderr, selection.Leaves)
	}
	defer progress.Close()
	c.log.Info("running", "plans", len(programs), "cases", selection.Leaves, "jobs", e.Jobs)
	return e.Run(ctx, selection, progress.Done), nil
}

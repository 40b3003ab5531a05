package main

import (
	"context"
	"fmt"
	"slices"

	"cliplan/eval"
	"cliplan/eval/project"
	"cliplan/eval/report"
	"cliplan/eval/watch"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/phrase"
	"cliplan/lang/seq"
)

// watch is `cliplan run --watch`. Once the plans have been found, only Ctrl-C ends it.
func (r *runFlags) watch(ctx context.Context, c *caller, args []string) error {
	if r.filter.Total > 0 || r.options.Out != "" {
		return usageError("--watch goes with neither --shard nor --out")
	}
	paths, err := c.planPaths(args)
	if err == nil {
		_, err = c.project(&r.plans).Load(paths)
	}
	if err != nil {
		return err
	}
	session := watch.Session{
		Project: project.Bounds(c.files.Dir, paths),
		Survey:  func(ctx context.Context) []*project.File { return r.survey(ctx, c, paths) },
		Run: func(ctx context.Context, plans, changed, failing []string) *report.Run {
			if len(changed) > 0 {
				fmt.Fprintln(c.stderr)
				c.say("%s changed; running %s", c.someNames(changed), c.someNames(plans))
			}
			round := *r
			round.filter.Plans = plans
			run, err := round.run(ctx, c, paths)
			if c.conclude(nil, err); len(failing) > 0 {
				c.say("not affected, and still failing: %s", c.someNames(failing))
			}
			return run
		},
		Idle: func(written []string) {
			if len(written) > 0 {
				c.say("%s changed during several runs in a row, and is taken for their output; save it again if it is not", c.someNames(written))
			}
			c.say("watching for changes; Ctrl-C stops")
		},
	}
	for _, path := range paths {
		session.Paths = append(session.Paths, c.files.Abs(path))
	}
	for _, path := range r.plans.varFiles {
		session.Common = append(session.Common, c.files.Abs(path))
	}
	for _, file := range r.output.files {
		session.Outputs = append(session.Outputs, c.files.Abs(file.path))
	}
	session.Watch(ctx)
	return exitCode(130)
}

// survey returns the plans of which something is selected. It leaves their mistakes for the run to report.
func (r *runFlags) survey(ctx context.Context, c *caller, paths []string) (files []*project.File) {
	c.files = &lang.Files{Dir: c.files.Dir}
	err := limit.WatchLint(ctx, func(ctx context.Context) (err error) {
		files, err = c.project(&r.plans).Load(paths)
		for _, f := range files {
			e, _ := c.engine(&r.plans, eval.Options{})
			e.Files = f.Files
			project.Check(ctx, e, []*project.File{f})
			e.Close()
		}
		return err
	})
	if c.conclude(nil, err) != 0 {
		return nil
	}
	if slices.ContainsFunc(files, func(f *project.File) bool { return f.Diags.HasErrors() }) {
		return files
	}
	if _, err := eval.Select(project.Programs(files), r.filter); err != nil {
		return files
	}
	return slices.DeleteFunc(files, func(f *project.File) bool { return len(f.Program.Entries()) == 0 })
}

func (c *caller) someNames(paths []string) string {
	return phrase.First(seq.Map(paths, c.files.Name), 3, ", ")
}

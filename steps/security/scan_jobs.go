package security

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"cliplan/eval"
	"cliplan/eval/runs"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/seq"
	"cliplan/steps/proc"
	"cliplan/steps/security/scanner"
)

// A job is one tool at work on one repository.
type job struct {
	repo *repo
	tool *tool

	idle    bool // the repository holds nothing that the tool reads
	started bool
	end     scanner.Ending
	found   scanner.Findings
	err     error
}

// scan runs every tool on every repository, and returns what they found or why
// that may not be all.
func (a *audit) scan(ctx context.Context) (*runs.Record, []eval.Broken) {
	var jobs []*job
	for _, r := range a.repos {
		for _, t := range a.tools {
			jobs = append(jobs, &job{repo: r, tool: t})
		}
	}
	settings := make([]string, len(a.repos))
	// Scanners spend much of their time on the network, so each gets a slot whatever -j says.
	seq.InParallel(max(a.block.Engine().Jobs, len(a.tools)), jobs, func(i int, j *job) {
		j.err = inEmptyFolder(func(folder *proc.Folder) error { return j.run(ctx, folder) })
		if j.tool == a.codeQL() {
			settings[i/len(a.tools)] = gitHubSettings(ctx, j.tool, j.repo.Slug)
		}
	})
	recorder := runs.From(ctx)
	a.describe(recorder, settings)

	record := &runs.Record{Suite: scanner.Suite, Complete: true, Coverage: []string{}}
	var failures []eval.Broken
	for _, j := range jobs {
		j.store(recorder)
		if j.err != nil {
			failure := j.tool.block.Failure("", "%s on %s %s", j.tool.Name, j.repo.Name, shown(a.block, j.err.Error()))
			failure.Detail = lastWords(a.block, j.end.Stderr)
			failures = append(failures, eval.Broken(failure))
		}
		for _, o := range j.found.Observations {
			// A baseline is stored masked, and must match what is found the next time.
			mask := a.block.Engine().Mask.Mask
			o.ID, o.File, o.Rule, o.Message = mask(o.ID), mask(o.File), mask(o.Rule), shown(a.block, o.Message)
			record.Observations = append(record.Observations, o)
		}
		record.Coverage = append(record.Coverage, j.found.Coverage...)
		a.tellGaps(recorder, j.repo, j.tool.Name, j.found.Gaps)
	}
	for _, r := range a.repos {
		a.tellGaps(recorder, r, "every scanner", r.gaps)
	}
	for _, t := range a.tools {
		if t.named && !slices.ContainsFunc(jobs, func(j *job) bool { return j.tool == t && !j.idle }) {
			failures = append(failures, eval.Broken(t.block.Failure("", "%s scanned nothing: no checkout has %s", t.Name, t.Needs)))
		}
	}
	record.Settle(nil)
	recorder.Observe(record.Observations...)
	recorder.Cover(record.Coverage...)
	return record, failures
}

// run gives the tool an export of its own, since it may build or install in it.
// Its error follows the names of the tool and the repository in a sentence.
func (j *job) run(ctx context.Context, folder *proc.Folder) error {
	if err := j.repo.checkout.Export(ctx, j.repo.Commit, folder.Root, folder.Temp); err != nil {
		return fmt.Errorf("did not start: %w", err)
	}
	root, err := os.OpenRoot(folder.Root)
	if err != nil {
		return fmt.Errorf("did not start: %w", err)
	}
	defer root.Close()
	t, target := j.tool, j.repo.Target
	target.Dir, target.Files = folder.Root, root.FS()
	if j.idle = !t.Applies(target); j.idle {
		return nil
	}
	if err := t.Prepare(root); err != nil {
		return fmt.Errorf("did not start: %w", err)
	}
	if t.output != "" { // one that was committed is not this run's
		if err := root.Remove(t.output); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("did not start: %w", err)
		}
	}
	env := slices.Clone(t.env)
	for name, text := range t.Env {
		env.Set(name, text)
	}
	if store := filepath.Join(folder.Temp, "objects"); t.History {
		if err := j.repo.checkout.Borrow(ctx, store); err != nil {
			return fmt.Errorf("did not start: %w", err)
		}
		env.Set("GIT_OBJECT_DIRECTORY", store)
	}
	end, err := execute(ctx, target.Dir, env, t.Args(target))
	j.started, j.end = true, scanner.Ending{Exit: end.Exit, Stdout: target.Relative(end.Stdout), Stderr: target.Relative(end.Stderr)}
	if err != nil {
		j.end.Exit = cmp.Or(end.Exit, -1)
		return fmt.Errorf("did not finish: %w", err)
	}
	if t.output != "" {
		files := lang.Files{Dir: target.Dir, Within: []string{target.Dir}}
		text, err := files.Text(filepath.Join(target.Dir, t.output), limit.Data)
		if err != nil {
			return fmt.Errorf("exited with %d and left no output: %w", end.Exit, err)
		}
		j.end.Stdout = target.Relative(text)
	}
	j.found, err = t.Judge(target, j.end)
	return err
}

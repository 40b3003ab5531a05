package security

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"cliplan/eval"
	"cliplan/eval/runs"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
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
	var all sync.WaitGroup
	// Scanners spend much of their time on the network, so each gets a slot whatever -j says.
	slots := make(chan struct{}, max(a.block.Engine().Jobs, len(a.tools)))
	settings := make([]string, len(a.repos))
	for i, r := range a.repos {
		for _, t := range a.tools {
			j := &job{repo: r, tool: t}
			jobs = append(jobs, j)
			slots <- struct{}{}
			all.Go(func() {
				j.err = inEmptyFolder(func(folder *proc.Folder) error { return j.run(ctx, folder) })
				if t == a.codeQL() {
					settings[i] = gitHubSettings(ctx, t, r.Slug)
				}
				<-slots
			})
		}
	}
	all.Wait()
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
	end, err := execute(ctx, target.Dir, env, t.Args(target))
	j.started, j.end = true, scanner.Ending{Exit: end.Exit, Stdout: target.Relative(end.Stdout), Stderr: target.Relative(end.Stderr)}
	if err != nil {
		j.end.Exit = cmp.Or(end.Exit, -1)
		return fmt.Errorf("did not finish: %w", err)
	}
	if t.output != "" {
		files := lang.Files{Dir: target.Dir, Within: []string{target.Dir}}
		content, err := files.Bytes(filepath.Join(target.Dir, t.output), limit.Data)
		if err != nil {
			return fmt.Errorf("exited with %d and left no output: %w", end.Exit, err)
		}
		j.end.Stdout = target.Relative(lang.Text(content))
	}
	j.found, err = t.Judge(target, j.end)
	return err
}

// describe writes down what was scanned, and with what.
func (a *audit) describe(recorder *runs.Recorder, settings []string) {
	if !recorder.Extends() { // a later stage scans the commits that are listed already
		for _, r := range a.repos {
			recorder.Scope(scanner.CommitsSection, fmt.Sprintf("%s `%s`", r.Slug, r.Commit))
		}
	}
	for _, t := range a.tools {
		recordTool(recorder, t.section("Tools"), t.program, t.version)
	}
	if a.codeQL() != nil {
		recorder.Scope("GitHub settings", settings...)
	}
}

func (t *tool) section(usual string) string {
	if t.Name == "socket" {
		return "Socket"
	}
	return usual
}

func (j *job) store(recorder *runs.Recorder) {
	if !j.started {
		return
	}
	stem, ending := path.Join("raw", j.tool.block.Engine().Mask.Mask(j.repo.Name), j.tool.Name), fmt.Sprintf("%s exit=%d", j.tool.program, j.end.Exit)
	if j.err != nil { // not .json, where something that looks like no findings would be read as such
		recorder.File(stem+".failed.txt", j.end.Stdout+"\n"+shown(j.tool.block, j.end.Stderr))
	} else if recorder.File(stem+".json", j.end.Stdout); j.tool.Name == "codeql" {
		ending = fmt.Sprintf("codeql open_alerts=%d", len(j.found.Observations))
	}
	recorder.Scope(j.tool.section(scanner.ExitsSection), j.repo.Name+" "+ending)
}

func (a *audit) tellGaps(recorder *runs.Recorder, r *repo, who string, gaps []string) {
	engine := a.block.Engine()
	for _, gap := range gaps {
		recorder.Scope("Not scanned", fmt.Sprintf("%s %s %s", r.Name, who, runs.Code(engine.Mask.Mask(gap))))
	}
	if len(gaps) > 0 {
		engine.Note(fmt.Sprintf("%s left %s of %s unscanned: %s", who, phrase.Count(len(gaps), "part"), r.Name, value.Clip(strings.Join(gaps, ", "), 400)))
	}
}

// gitHubSettings says which of GitHub's own protections are on. Only a repository's
// administrators may see them, so one that cannot be read is "unknown" and no error.
func gitHubSettings(ctx context.Context, gh *tool, slug string) string {
	var settings struct {
		Features map[string]struct{ Status string } `json:"security_and_analysis"`
		State    string
	}
	for _, resource := range []string{"", "/code-scanning/default-setup"} {
		end, err := execute(ctx, gh.block.Dir(), gh.env, slices.Concat(gh.Command, []string{"api", "repos/" + slug + resource}))
		if err == nil && end.Exit == 0 {
			json.Unmarshal([]byte(end.Stdout), &settings)
		}
	}
	status := func(feature string) string { return cmp.Or(settings.Features[feature].Status, "unknown") }
	return fmt.Sprintf("%s: secret_scanning=%s push_protection=%s security_updates=%s codeql=%s", slug,
		status("secret_scanning"), status("secret_scanning_push_protection"), status("dependabot_security_updates"), cmp.Or(settings.State, "unknown"))
}

package short

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cliplan/eval/runs"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
	"cliplan/steps/security"
	"cliplan/steps/security/checkout"
	"cliplan/steps/security/scanner"
)

// An Audit says what to scan.
type Audit struct {
	Checkouts []string
	Ref       string
	Scanners  []string // as NAME or NAME@VERSION; none for the standard ones
}

func (a Audit) plan() *plan {
	p := newPlan("scan", "audit")
	p.step.Set("checkouts", p.texts(a.Checkouts...))
	p.step.Set("ref", p.Quote(a.Ref))
	for _, given := range a.Scanners {
		name, version, pinned := strings.Cut(given, "@")
		if block := p.step.Add(p.Place, "scanner", name); pinned {
			block.Set("version", p.Quote(version))
		}
	}
	return p
}

// Scan records an audit in a new run folder. It passes whatever it finds, if it is complete.
func Scan(ctx context.Context, r Runner, a Audit) (*Answer, error) {
	recorder, err := r.start(scanner.Suite, "scan")
	if err != nil {
		return nil, err
	}
	return r.stage(ctx, recorder, "scan", a.plan())
}

// Socket adds Socket's alerts to a complete audit, for the commits that it scanned.
func Socket(ctx context.Context, r Runner, checkouts []string) (*Answer, error) {
	files, dir := r.Engine.Files, r.Engine.Out
	record, err := scanner.ReadRun(files, dir)
	if err != nil {
		return nil, err
	}
	if _, err := runs.Read(files, dir); err != nil {
		return nil, fmt.Errorf("%s has no run.json, and such a folder is only read", dir)
	}
	commits, err := scannedCommits(ctx, files, dir, checkouts)
	if err != nil {
		return nil, err
	}
	recorder, err := runs.Extend(dir, scanner.Suite, "socket", record)
	if err != nil {
		return nil, err
	}
	socket, _ := scanner.Lookup("socket")
	p := Audit{checkouts, "origin/main", []string{"socket@" + socket.Pin}}.plan()
	p.step.Set("commits", p.Literal(commits))
	return r.stage(ctx, recorder, "socket", p)
}

// scannedCommits finds each checkout in a folder's SCOPE.md, and returns the commits by name.
func scannedCommits(ctx context.Context, files *lang.Files, dir string, checkouts []string) (*value.Object, error) {
	scope, err := files.Text(filepath.Join(dir, runs.ScopeFile), limit.Data)
	if err != nil {
		return nil, err
	}
	listed, commits := scanner.Commits(scope), value.NewObject(len(checkouts))
	for _, given := range checkouts {
		c, err := checkout.Open(ctx, files.Abs(given))
		if err != nil {
			return nil, err
		}
		name := filepath.Base(c.Dir)
		slug := cmp.Or(c.Slug, name)
		if _, err := os.Stat(filepath.Join(files.Abs(dir), "raw", name, "socket.json")); err == nil {
			return nil, fmt.Errorf("%s already has Socket's alerts for %s; a stage is recorded once, so start a new run", dir, name)
		}
		found := slices.Compact(listed[slug])
		if len(found) != 1 {
			return nil, fmt.Errorf("%s lists %d commits of %s, where Socket needs one; give the checkouts that were scanned", filepath.Join(dir, runs.ScopeFile), len(found), slug)
		}
		commits.Set(name, value.String(found[0]))
	}
	return commits, nil
}

func (r Runner) stage(ctx context.Context, recorder *runs.Recorder, stage string, p *plan) (*Answer, error) {
	p.accept(p.step, "new")
	run, err := r.record(ctx, recorder, p)
	if err != nil {
		return nil, err
	}
	recorder.Exit(stage, min(run.ExitCode(), 1))
	record, err := recorder.Conclude(run)
	if err != nil {
		return nil, err
	}
	return &Answer{Data: record, Passed: record.Complete, Run: run}, nil
}

type check struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

type readiness struct {
	Ready    bool    `json:"ready"`
	Baseline string  `json:"baseline"`
	Checks   []check `json:"checks"`
}

func (r *readiness) add(name string, met bool, detail string) {
	status := "pass"
	if !met {
		status, r.Ready = "fail", false
	}
	r.Checks = append(r.Checks, check{name, status, detail})
}

// Preflight says whether Scan could start, and changes nothing.
func Preflight(ctx context.Context, r Runner, a Audit) (*Answer, error) {
	p := a.plan()
	p.step.Set("preflight", p.Literal(value.Bool(true)))
	conditions, _, run, err := handle[[]security.Condition](ctx, r, p)
	if err == nil && (run.Interrupted || conditions == nil) {
		return nil, noVerdict(run)
	}
	result := readiness{Ready: true, Baseline: "new"}
	if err != nil {
		result.add("arguments", false, Describe(err))
	}
	for _, c := range conditions {
		result.add(c.Name, c.Met, c.Detail)
	}
	if dir := r.Engine.Previous; dir != "" {
		previous, err := Previous(r.Engine.Files, dir)
		if result.Baseline = "comparison"; err == nil {
			err = previous.Usable(scanner.Suite)
		}
		switch {
		case err != nil:
			result.add("previous run", false, err.Error())
		case len(previous.Coverage) == 0:
			result.add("previous run", false, "it does not record its coverage, so no later run compares with it")
		default:
			result.add("previous run", true, dir)
		}
	}
	return &Answer{Data: result, Passed: result.Ready}, nil
}

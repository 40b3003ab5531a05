package security

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"cliplan/eval/runs"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
	"cliplan/steps/security/scanner"
)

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

package scanner

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cliplan/eval/runs"
	"cliplan/lang"
	"cliplan/lang/limit"
)

// Suite is the suite of a run of scanners.
const Suite = "security"

// The sections of SCOPE.md that are read back.
const (
	CommitsSection = "Commits"
	ExitsSection   = "Tool exit codes"
)

// ReadRun loads the record of any run folder and changes nothing in it. A legacy
// folder, which has no run.json, gets one rebuilt from its raw output.
func ReadRun(files *lang.Files, dir string) (*runs.Record, error) {
	record, err := runs.Read(files, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return readLegacy(files, dir)
	}
	if err == nil && record.Suite == Suite && slices.ContainsFunc(record.Observations, isBare) {
		describe(files, dir, record)
	}
	return record, err
}

func isBare(o *runs.Observation) bool { return o.Tool == "" }

// describe fills in observations that are only ids, so that they too are
// followed when they move. The ids stand whatever the raw output says.
func describe(files *lang.Files, dir string, record *runs.Record) {
	raw := &runs.Record{}
	readRaw(files, dir, "", raw)
	raw.Settle(nil)
	for i, o := range record.Observations {
		var parts []string
		at, found := slices.BinarySearchFunc(raw.Observations, o.ID, func(x *runs.Observation, id string) int { return strings.Compare(x.ID, id) })
		switch {
		case !isBare(o):
		case found:
			record.Observations[i] = raw.Observations[at]
		case json.Unmarshal([]byte(o.ID), &parts) == nil && len(parts) == 5 && parts[1] == "semgrep":
			o.Repo, o.Tool, o.Rule, o.File = parts[0], parts[1], parts[2], parts[3]
			o.Line, _ = strconv.Atoi(parts[4])
		}
	}
}

func readLegacy(files *lang.Files, dir string) (*runs.Record, error) {
	scope, err := files.Text(filepath.Join(dir, runs.ScopeFile), limit.Data)
	if _, noRaw := os.Stat(filepath.Join(files.Abs(dir), "raw")); errors.Is(err, fs.ErrNotExist) && noRaw != nil {
		return nil, fmt.Errorf("%s is not a run folder: it has no run.json, %s or raw", files.Name(dir), runs.ScopeFile)
	}
	record := &runs.Record{Suite: Suite, Coverage: []string{}}
	if err == nil {
		err = checkExits(scope)
	}
	if err != nil {
		record.Problems = []string{err.Error()}
	}
	if err := readRaw(files, dir, scope, record); err != nil {
		return nil, err
	}
	if len(record.Coverage) == 0 {
		record.Problems = append(record.Problems, "raw holds no scanner output")
	}
	record.Complete = len(record.Problems) == 0
	record.Settle(nil)
	return record, nil
}

func checkExits(scope string) error {
	lines := regexp.MustCompile(`(\S+) exit=(\S*)`).FindAllStringSubmatch(scope, -1)
	if !strings.Contains(scope, "## "+ExitsSection) || len(lines) == 0 {
		return fmt.Errorf("its %s lists no tool exit codes", runs.ScopeFile)
	}
	for _, line := range lines {
		code, err := strconv.Atoi(line[2])
		result := slices.ContainsFunc(allTools(), func(t Tool) bool { return t.Command[0] == line[1] && slices.Contains(t.Exits, code) })
		if !result || err != nil || line[1] == "socket" && code != 0 { // cli-testing took that for a failure, and stopped
			return fmt.Errorf("its %s says %s", runs.ScopeFile, line[0])
		}
	}
	return nil
}

func readRaw(files *lang.Files, dir, scope string, into *runs.Record) error {
	known := append(Standard(), "socket")                         // all that cli-testing runs
	names, _ := fs.Glob(os.DirFS(files.Abs(dir)), "raw/*/*.json") // the pattern is sound
	for _, name := range names {
		file, stem := filepath.Join(dir, name), strings.TrimSuffix(path.Base(name), ".json")
		if !slices.Contains(known, stem) {
			return fmt.Errorf("%s is not the output of a known scanner%s", files.Name(file), lang.Suggest(stem, known))
		}
		output, err := files.Text(file, limit.Data)
		if err != nil {
			return err
		}
		tool, _ := Lookup(stem)
		repo := path.Base(path.Dir(name))
		// With one alert on each line, only the count tells none from a request that failed.
		if stem == "codeql" && strings.TrimSpace(output) == "" && strings.Contains(scope, " "+repo+" codeql open_alerts=0") {
			output = "[]"
		}
		r, err := tool.reading(Target{Name: repo}, Ending{Stdout: output})
		if err != nil {
			return fmt.Errorf("%s: %s %w", files.Name(file), tool.Name, err)
		}
		into.Observations, into.Coverage = append(into.Observations, r.Observations...), append(into.Coverage, r.Coverage...)
	}
	return nil
}

// Commits returns the commit of each owner/repo that a SCOPE.md lists.
func Commits(scope string) map[string][]string {
	commits := map[string][]string{}
	for _, m := range regexp.MustCompile("(?m)^- (.+) `([0-9a-f]{40,64})`\\s*$").FindAllStringSubmatch(scope, -1) {
		commits[m[1]] = append(commits[m[1]], m[2])
	}
	return commits
}

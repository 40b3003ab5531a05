// Package scanner knows outside security scanners: how each is called, which of
// its endings are results, and how its output becomes observations. Output that
// is not as documented is an error, never an empty list. It starts no program and
// knows no plans.
package scanner

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// A Tool is one scanner.
type Tool struct {
	Name    string            // in ids and file names
	Command []string          // the program, and what comes before the tool's own arguments
	Options []string          // the arguments that a plan may replace
	Exits   []int             // the exit codes that come with a result
	Needs   string            // a glob; a repository without a match has nothing for this tool
	Pin     string            // the version that the standard audit demands, if any
	Env     map[string]string // settings that the caller's own may not replace
	History bool              // it reads the earlier commits too

	prepare   func(export *os.Root, file string) error
	arguments func(t Target, options []string) []string
	version   func(options []string) []string
	alarms    bool // an exit code other than 0 means that something was found
	checkLog  func(log string) error
	read      func(*reading) error
}

// A Target is one exported commit.
type Target struct {
	Name     string // the checkout's folder name
	Checkout string
	Slug     string // owner/repo
	Branch   string
	Commit   string
	Dir      string // the export, where scanners run
	Files    fs.FS  // its content; nil when only stored output is at hand
}

// allTools returns the built-in scanners.
func allTools() []Tool {
	around := func(before string, after ...string) func(Target, []string) []string {
		return func(_ Target, options []string) []string {
			return slices.Concat(strings.Fields(before), options, after)
		}
	}
	gitleaksVersion := func([]string) []string { return []string{"version"} }
	return []Tool{{
		Name: "osv", Pin: "2.6.0", Command: []string{"osv-scanner"}, Exits: []int{0, 1}, alarms: true,
		arguments: around("scan source -r --format json", "."), prepare: dropGitignore, checkLog: checkOSVLog, read: readOSV,
	}, {
		Name: "semgrep", Pin: "1.178.0", Command: []string{"semgrep"}, Exits: []int{0},
		Options:   strings.Fields("--config p/javascript --config p/typescript --config p/nodejs --config p/secrets --config p/github-actions"),
		arguments: around("scan --metrics=off --quiet --json --timeout 120 --timeout-threshold 0 --jobs 2", "."), prepare: dropGitignore, read: readSemgrep,
	}, {
		Name: "zizmor", Pin: "1.30.1", Command: []string{"zizmor"}, Exits: []int{0, 11, 12, 13, 14}, alarms: true, Needs: ".github",
		arguments: around("--offline --format json", ".github"), prepare: dropGitignore, checkLog: checkZizmorLog, read: readZizmor,
		Env: map[string]string{"RUST_LOG": "info"}, // only a warning tells of a workflow that it could not read
	}, {
		Name: "codeql", Command: []string{"gh"}, Exits: []int{0}, read: readCodeQL,
		arguments: func(t Target, options []string) []string {
			return around("api --paginate --slurp", "repos/"+t.Slug+"/code-scanning/alerts?state=open&per_page=100")(t, options)
		},
	}, {
		Name: "socket", Pin: "1.1.179", Command: []string{"socket"}, Exits: []int{0, 1}, alarms: true, read: readSocket,
		arguments: func(t Target, options []string) []string {
			// The banner shows part of the token.
			return around("scan create --no-interactive --json --report --report-level warn", "--repo", t.Name, "--branch", t.Branch,
				"--commit-hash", t.Commit, "--set-as-alerts-page", "false", "--cwd", t.Dir, "--no-banner", "--no-spinner")(t, options)
		},
	}, {
		Name: "gitleaks", Command: []string{"gitleaks"}, Exits: []int{0, 1}, alarms: true, version: gitleaksVersion,
		arguments: around("dir --no-banner --no-color --redact -f json -r -", "."), prepare: recode, read: readGitleaks,
		checkLog: gitleaksLog(`scanned ~[1-9]`, "bytes"),
	}, {
		Name: "gitleaks_history", History: true, Command: []string{"gitleaks"}, Exits: []int{0, 1}, alarms: true, version: gitleaksVersion, read: readGitleaks,
		arguments: func(t Target, options []string) []string {
			return around("git --no-banner --no-color --redact -f json -r -", "--log-opts", wholeHistory+t.Commit, t.Checkout)(t, options)
		},
		checkLog: gitleaksLog(`\b[1-9]\d* commits scanned`, "commits"),
	}, {
		Name: "govulncheck", Command: []string{"govulncheck"}, Exits: []int{0}, Needs: "go.mod",
		arguments: around("-json", "./..."), read: readGovulncheck,
		// Asking for the version reads the database, so it needs the same -db.
		version: func(options []string) []string { return append(slices.Clone(options), "-version") },
	}, {
		Name: "actionlint", Command: []string{"actionlint"}, Exits: []int{0, 1}, alarms: true, Needs: workflows, read: readActionlint,
		arguments: func(t Target, options []string) []string {
			files, _ := fs.Glob(t.Files, workflows) // it finds them itself only in a git work tree
			return slices.Concat([]string{"-format", "{{json .}}"}, options, files)
		},
	}}
}

const workflows = ".github/workflows/*.y*ml"

// wholeHistory has `git log` also show what a merge itself added and files marked
// -diff, and undoes the user's settings that would change what gitleaks reads.
const wholeHistory = "--diff-merges=remerge --text --root --no-textconv --no-color --pretty=medium --date=default "

// Standard returns the names of the scanners that run when none is named.
func Standard() []string { return []string{"osv", "semgrep", "zizmor", "codeql"} }

// Lookup returns the built-in scanner of that name.
func Lookup(name string) (Tool, bool) {
	all := allTools()
	if i := slices.IndexFunc(all, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return all[i], true
	}
	return Tool{}, false
}

// Names returns the names of the built-in scanners.
func Names() (names []string) {
	for _, t := range allTools() {
		names = append(names, t.Name)
	}
	return names
}

// Args returns the command line that scans a target.
func (t Tool) Args(target Target) []string {
	if t.arguments == nil {
		return slices.Concat(t.Command, t.Options)
	}
	return slices.Concat(t.Command, t.arguments(target, t.Options))
}

// VersionArgs returns the command line that prints the tool's version.
func (t Tool) VersionArgs() []string {
	if t.version == nil {
		return slices.Concat(t.Command, []string{"--version"})
	}
	return slices.Concat(t.Command, t.version(t.Options))
}

// Applies reports whether the target holds anything that the tool reads.
func (t Tool) Applies(target Target) bool {
	found, _ := fs.Glob(target.Files, t.Needs)
	return t.Needs == "" || len(found) > 0
}

// Versions returns the words of a program's output that are version numbers.
func Versions(output string) (versions []string) {
	for word := range strings.FieldsFuncSeq(output, func(c rune) bool { return c <= ' ' || strings.ContainsRune("@,()/", c) }) {
		if word = strings.TrimPrefix(word, "v"); word != "" && word[0]-'0' < 10 && strings.Contains(word, ".") {
			versions = append(versions, word)
		}
	}
	return versions
}

// refuseLog fails on a line by which a tool admits, without failing, that it left something out.
func refuseLog(log string, admissions ...string) error {
	for line := range strings.Lines(log) {
		if slices.ContainsFunc(admissions, func(s string) bool { return strings.Contains(line, s) }) {
			return fmt.Errorf("left part of its work undone: %s", strings.TrimSpace(line))
		}
	}
	return nil
}

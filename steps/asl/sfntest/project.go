package sfntest

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/origin"
)

// ConfigName is the name of sfn-test's project file.
const ConfigName = "sfn-test.config.yaml"

// A project is the folder that sfn-test would be run in.
type project struct {
	*translation
	dir    string
	config node // not there when the folder has no project file
}

// projectAround returns the project that a file in dir belongs to: the nearest folder
// of its repository with a project file, or else the working directory.
func (t *translation) projectAround(dir string) *project {
	for ; !t.exists(filepath.Join(dir, ConfigName)); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return t.project(t.files.Dir)
		}
	}
	return t.project(dir)
}

func (t *translation) project(dir string) *project {
	p := &project{translation: t, dir: dir, config: node{t: t}}
	if path := filepath.Join(dir, ConfigName); t.exists(path) {
		p.configure(t.read(path, lang.Place{}))
	}
	return p
}

// configure takes a project file. A misspelt folder or context would leave suites out or change what they test.
func (p *project) configure(config node) {
	p.config = config
	if !config.there() || config.is(value.NullKind) || !config.loose("a project file", "", "version paths executionContext stateMachines") {
		return
	}
	config.get("paths").loose("paths", "", "mocks testSuites testData extracted coverage")
	config.get("executionContext").loose("executionContext", "", contextKeys)
}

func (t *translation) exists(path string) bool {
	info, err := t.files.Stat(path)
	return err == nil && !info.IsDir()
}

// first returns the first path that exists, or "".
func (t *translation) first(paths ...string) string {
	if i := slices.IndexFunc(paths, t.exists); i >= 0 {
		return paths[i]
	}
	return ""
}

func (p *project) folder(key, usual string) string {
	return lang.Resolve(p.dir, cmp.Or(p.config.get("paths").get(key).text(), filepath.Join("sfn-test", usual)))
}

func (p *project) suitesFolder() string { return p.folder("testSuites", "test-suites") }

// suiteName returns NAME of NAME.test.yaml, or "" for another file.
func suiteName(path string) string {
	for _, ending := range []string{".test.yaml", ".test.yml"} {
		if name := filepath.Base(path); strings.HasSuffix(strings.ToLower(name), ending) {
			return name[:len(name)-len(ending)]
		}
	}
	return ""
}

func (p *project) suites() (paths []string) {
	if dir := p.suitesFolder(); p.files.Allowed(dir) == nil {
		err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
			if err == nil && suiteName(path) != "" {
				paths = append(paths, path)
			}
			return err
		})
		if err != nil && (!os.IsNotExist(err) || p.config.get("paths").get("testSuites").there()) {
			p.errorf(p.config.get("paths").get("testSuites").at(), "cannot read the suites: %v", err)
		}
	}
	return paths
}

// machine returns the entry of stateMachines with a name.
func (p *project) machine(name string) (entry node, names []string) {
	for _, m := range p.config.get("stateMachines").list() {
		if names = append(names, m.get("name").text()); m.get("name").text() == name {
			return m, names
		}
	}
	return entry, names
}

func (p *project) origin(entry node) (origin.Origin, bool) {
	source := entry.get("source")
	if !entry.has("a state machine", "name source") || !source.loose("source", "type path", "stateMachineName") {
		return origin.Origin{}, false
	}
	path := lang.Resolve(p.dir, source.get("path").text())
	if source.get("type").choice("asl", "asl", "cdk") == "asl" {
		return origin.Origin{Definition: path}, true
	}
	return origin.Origin{Template: path, Resource: source.get("stateMachineName").text()}, true
}

// mockNamed returns the file that a bare name stands for, or "".
func (p *project) mockNamed(name string) string {
	var paths []string
	for _, dir := range []string{p.folder("mocks", "mocks"), filepath.Join(p.dir, "sfn-test", "mocks")} {
		for _, ending := range []string{".mock.yaml", ".mock.yml", ".yaml", ".yml"} {
			for _, spelt := range []string{ending, strings.TrimSuffix(ending, filepath.Ext(ending)) + strings.ToUpper(filepath.Ext(ending)), strings.ToUpper(ending)} {
				paths = append(paths, filepath.Join(dir, name+spelt))
			}
		}
	}
	return p.first(paths...)
}

// ProjectTranslator returns the translator for sfn-test's project file.
func ProjectTranslator() lang.Translator {
	detect := func(s *lang.Source) bool { return filepath.Base(s.Path) == ConfigName }
	return lang.Translator{Name: "sfn-test project", Detect: detect, Translate: translateProject}
}

// translateProject makes one plan of all the suites. With none, sfn-test runs
// each machine once, and so does the plan.
func translateProject(s *lang.Source, files *lang.Files) (*lang.Block, hcl.Diagnostics) {
	t := &translation{files: files}
	p := &project{translation: t, dir: filepath.Dir(s.Path)}
	if p.configure(t.parse(s)); !p.config.there() {
		return nil, t.diags
	}
	file := &lang.Block{Place: p.config.head()}
	suites := p.suites()
	for _, path := range suites {
		p.suite(file, p.read(path, file.Place))
	}
	if len(suites) == 0 {
		for _, entry := range p.config.get("stateMachines").list() {
			p.once(file, entry)
		}
	}
	if len(file.Blocks) == 0 && !t.diags.HasErrors() {
		t.errorf(file.Place, "this project has no stateMachines, and no *.test.yaml in %s", files.Name(p.suitesFolder()))
	}
	return t.finish(file)
}

// finish gives no plan after an error, which would only cause more of them.
func (t *translation) finish(file *lang.Block) (*lang.Block, hcl.Diagnostics) {
	if t.diags.HasErrors() {
		file = nil
	}
	return file, lang.Sorted(t.diags)
}

// Locate returns the files to run for sfn-test's --suite or --name: the suite at
// that path, the one of that name in the project, or else those of that machine.
func Locate(files *lang.Files, name string) ([]string, error) {
	t := &translation{files: files}
	if t.exists(files.Abs(name)) {
		return []string{name}, nil
	}
	p := t.projectAround(files.Dir)
	suites := p.suites()
	found := seq.Filter(suites, func(path string) bool { return suiteName(path) == name })
	if len(found) == 0 {
		found = seq.Filter(suites, func(path string) bool { return t.read(path, lang.Place{}).get("stateMachine").AsString() == name })
	}
	switch {
	case t.diags.HasErrors():
		return nil, t.diags
	case len(found) > 0:
		return found, nil
	}
	for i, path := range suites {
		suites[i] = suiteName(path)
	}
	return nil, fmt.Errorf("there is no suite %q in %s%s", name, files.Name(p.suitesFolder()), lang.Suggest(name, suites))
}

// Machines returns those that the project file of the working directory names.
func Machines(files *lang.Files) ([]origin.Named, hcl.Diagnostics) {
	p := (&translation{files: files}).project(files.Dir)
	var all []origin.Named
	for _, entry := range p.config.get("stateMachines").list() {
		if o, ok := p.origin(entry); ok {
			all = append(all, origin.Named{Name: entry.get("name").text(), Origin: o})
		}
	}
	return all, p.diags
}

// Extracted returns the folder where the project of the working directory keeps
// extracted definitions, or "" if there is no project file.
func Extracted(files *lang.Files) string {
	p := (&translation{files: files}).project(files.Dir)
	if !p.config.there() {
		return ""
	}
	return lang.Resolve(p.dir, cmp.Or(p.config.get("paths").get("extracted").text(), ".sfn-test/extracted"))
}

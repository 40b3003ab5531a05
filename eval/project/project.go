package project

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/seq"
)

// A Project reads the plans of one command.
type Project struct {
	Files       *lang.Files
	Grammar     *lang.Schema
	Translators []lang.Translator
	Linters     []lang.Linter
	Except      []string // absolute paths that are no plans, whatever their names
}

// A File is one plan, or one bare file that lint knows.
type File struct {
	Path    string
	Plan    *lang.Plan    // nil for a bare file
	Program *eval.Program // once the plan is checked
	Diags   hcl.Diagnostics
	// Files has read the plan. Its Used lists the plan's own files and, after Lint, all that it reads.
	Files *lang.Files

	folder string // where it was found, if it was not named
	source *lang.Source
	linter *lang.Linter
	err    error
}

// NotAPlan refuses a file that was named as a plan, but is what the linter of that name reads.
type NotAPlan struct{ File, Linter string }

func (e NotAPlan) Error() string {
	return fmt.Sprintf("%s is not a plan but a %s; `cliplan init` writes a plan for it", e.File, e.Linter)
}

func (f *File) known() bool { return f.Plan != nil || f.linter != nil }

// inParallel calls do for each file, on all cores.
func inParallel(files []*File, do func(*File)) {
	seq.InParallel(runtime.GOMAXPROCS(0), files, func(_ int, f *File) { do(f) })
}

func (p *Project) loader(f *File) *lang.Loader {
	return &lang.Loader{Files: f.Files, Grammar: p.Grammar, Translators: p.Translators}
}

// load reads a file, and loads it if it is a plan. With subjects, it may be a linter's instead.
func (p *Project) load(f *File, subjects bool) {
	f.Files = p.Files.Track()
	loader := p.loader(f)
	if f.source, f.err = loader.Read(f.Path); f.err != nil {
		if f.folder != "" && (!lang.IsPlanName(f.Path) || named(foreign, f.Path)) {
			f.err = nil // nothing shows that it is ours
		}
		return
	}
	switch {
	case f.folder == "":
	case p.isForeign(f.source):
		return
	case !p.mayRead(f.Path, subjects):
		p.loadStray(f)
		return
	}
	plan := lang.IsPlanName(f.Path) || loader.Translator(f.source) != nil
	if i := -1; !plan {
		claims := func(l lang.Linter) bool {
			return l.Detect(f.source) || l.Owns && subjects && f.folder == "" && named(l.Names, f.Path)
		}
		if i = slices.IndexFunc(p.Linters, claims); i >= 0 && subjects {
			f.linter = &p.Linters[i]
		} else if i >= 0 && f.folder == "" {
			f.err = NotAPlan{f.source.Name, p.Linters[i].Name}
		} else if i < 0 && f.folder != "" && named(nearNames, f.Path) {
			p.loadStray(f)
		}
	}
	if plan {
		f.Plan, f.Diags = loader.Load(f.source)
	}
}

// insist loads a file that was named but not recognised, so that the loader says what is wrong with it.
func (p *Project) insist(f *File) {
	if !f.known() && f.err == nil && f.folder == "" {
		if f.Plan, f.Diags = p.loader(f).Load(f.source); f.Diags.HasErrors() {
			others := seq.Map(p.Linters, func(l lang.Linter) string { return l.Name })
			first := lang.Sorted(f.Diags)[0]
			first.Detail = strings.TrimSpace(first.Detail + "\nThis file was read as a plan, since it was not recognised as a " + phrase.List(others, "or") + ".")
		}
	}
}

// outermost drops the files that are not known, and the plans that another includes.
// Of plans that include each other, the first stays.
func outermost(files []*File) []*File {
	files = slices.DeleteFunc(files, func(f *File) bool { return !f.known() })
	includers := map[string][]int{}
	for i, f := range files {
		if f.Plan != nil {
			for _, real := range f.Plan.RealPaths[1:] {
				includers[real] = append(includers[real], i)
			}
		}
	}
	var kept []*File
	for i, f := range files {
		covers := func(j int) bool { return j < i || !slices.Contains(includers[files[j].Plan.RealPaths[0]], i) }
		if f.Plan == nil || !slices.ContainsFunc(includers[f.Plan.RealPaths[0]], covers) {
			kept = append(kept, f)
		}
	}
	return kept
}

func firstError(files []*File) error {
	for _, f := range files {
		if f.err != nil {
			return f.err
		}
	}
	return nil
}

// eachHolds returns an error for a folder among paths in which nothing was found.
func (p *Project) eachHolds(paths []string, files []*File) error {
	for _, given := range paths {
		abs := p.Files.Abs(given)
		if folderOf(abs) == abs && !slices.ContainsFunc(files, func(f *File) bool { return f.known() && lang.Inside(abs, f.Path) }) {
			return fmt.Errorf("there is no plan in %s: plans are named *.hcl, *.plan.yaml or *.plan.yml", p.Files.Name(abs))
		}
	}
	return nil
}

// Load returns the plans that paths name or hold, in order.
func (p *Project) Load(paths []string) ([]*File, error) {
	files, err := p.find(paths, false)
	if err != nil {
		return nil, err
	}
	inParallel(files, func(f *File) {
		p.load(f, false)
		p.insist(f)
	})
	if err = firstError(files); err == nil {
		err = p.eachHolds(paths, files)
	}
	return outermost(files), err
}

// PlanFiles returns the HCL files that paths name or hold, without reading them.
func (p *Project) PlanFiles(paths []string) ([]string, error) {
	files, err := p.find(paths, false)
	var found []string
	for _, f := range files {
		if f.folder == "" || strings.EqualFold(filepath.Ext(f.Path), ".hcl") && !named(foreign, f.Path) {
			found = append(found, f.Path)
		}
	}
	return found, err
}

// Check checks loaded plans on one engine, which can then run them.
func Check(ctx context.Context, e *eval.Engine, files []*File) {
	inParallel(files, func(f *File) { f.check(ctx, e) })
}

func (f *File) check(ctx context.Context, e *eval.Engine) {
	var diags hcl.Diagnostics
	f.Program, diags = e.Check(ctx, f.Plan)
	f.Diags = append(f.Diags, diags...)
}

// Programs returns the checked plans of files.
func Programs(files []*File) []*eval.Program {
	return seq.Map(files, func(f *File) *eval.Program { return f.Program })
}

package project

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/seq"
)

// Lint checks the plans and bare files that paths name or hold, and the project's
// other plans that use a named file. Each plan gets an engine of its own. With
// changed, the paths come from version control, so one that is gone or that
// cliplan does not know is no mistake.
func (p *Project) Lint(ctx context.Context, paths []string, changed bool, engine func(*lang.Files) *eval.Engine) ([]*File, error) {
	files, err := p.find(paths, true)
	if err != nil {
		return nil, err
	}
	lint := func(f *File) {
		if f.linter != nil {
			f.Diags = f.linter.Lint(f.source, f.Files)
		} else if f.Plan != nil && f.Program == nil {
			e := engine(f.Files)
			e.Linting = true
			defer e.Close()
			f.check(ctx, e)
		}
	}
	inParallel(files, func(f *File) {
		if changed && named(foreign, f.Path) {
			f.folder = filepath.Dir(f.Path) // so it is judged as one that was found
		}
		if p.load(f, true); changed && (errors.Is(f.err, fs.ErrNotExist) || !lang.IsPlanName(f.Path)) {
			f.err = nil
		}
	})
	if err = firstError(files); err == nil && !changed {
		err = p.eachHolds(paths, files)
	}
	if err != nil {
		return nil, err
	}
	users := p.users(files, lint)
	for _, f := range files {
		if !changed && !slices.ContainsFunc(users, func(user *File) bool { return user.uses(f) }) {
			p.insist(f)
		}
	}
	files = outermost(append(files, users...))
	inParallel(files, lint)
	return files, nil
}

// uses reports whether a plan reads a file, or lists a folder that holds it.
func (f *File) uses(other *File) bool {
	return slices.ContainsFunc(f.Files.Used(), func(used string) bool { return lang.Inside(used, other.Path) })
}

// users returns the plans, not among files, that use one of those that were named.
func (p *Project) users(files []*File, lint func(*File)) []*File {
	given := seq.Filter(files, func(f *File) bool { return f.folder == "" })
	onlyPlans := seq.Every(given, func(f *File) bool { return lang.IsPlanName(f.Path) })
	listed := map[string]bool{}
	for _, f := range files {
		listed[f.Path] = true
	}
	var others []*File
	for _, path := range p.neighbours(given) {
		if !listed[path] {
			others = append(others, &File{Path: path, folder: filepath.Dir(path)})
		}
	}
	inParallel(others, func(f *File) {
		if !onlyPlans || p.mayInclude(f.Path) {
			p.load(f, false)
		}
	})
	if others = outermost(others); !onlyPlans {
		inParallel(others, lint)
	}
	return slices.DeleteFunc(others, func(other *File) bool {
		if onlyPlans {
			return !slices.ContainsFunc(other.Plan.Included, func(s *lang.Source) bool { return listed[s.Path] })
		}
		return !slices.ContainsFunc(given, other.uses)
	})
}

// mayInclude spares parsing a plan that cannot include another.
func (p *Project) mayInclude(path string) bool {
	text, _ := p.Files.Text(path, limit.PlanFile)
	return strings.Contains(text, "include")
}

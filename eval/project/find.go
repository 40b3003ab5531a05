// Package project turns the paths of a command line into checked plans. It finds
// the plans in folders, leaves out those that another includes, and for lint adds
// those that use a named file. It starts nothing and prints nothing.
package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"cliplan/lang"
)

// unsearched names the folders that hold nothing of the project's own.
var unsearched = []string{"node_modules", "vendor", "cdk.out", "snapshots", "testdata"}

func named(globs []string, file string) bool {
	name := strings.ToLower(filepath.Base(file))
	return slices.ContainsFunc(globs, func(glob string) bool {
		matches, _ := path.Match(glob, name)
		return matches
	})
}

// walk returns, in order, the files in a folder that may be plans or, for lint, their
// subjects. It follows links to folders, but enters none that is in seen.
func (p *Project) walk(dir string, deep, subjects bool, seen map[string]bool) ([]string, error) {
	if err := p.Files.Allowed(dir); err != nil {
		return nil, &fs.PathError{Path: dir, Err: err}
	}
	seen[lang.RealPath(dir)] = true
	entries, err := os.ReadDir(dir)
	var found []string
	for _, entry := range entries {
		name, file := entry.Name(), filepath.Join(dir, entry.Name())
		linked := entry.Type()&fs.ModeSymlink != 0 && folderOf(file) == file
		switch {
		case name[0] == '.' && (name != ".claude" || !subjects):
		case !entry.IsDir() && !linked:
			if (p.mayRead(file, subjects) || named(nearNames, file)) && !slices.Contains(p.Except, file) {
				found = append(found, file)
			}
		case !deep || slices.Contains(unsearched, name) || seen[lang.RealPath(file)]:
		case !linked || p.follows(file):
			more, failed := p.walk(file, deep, subjects, seen)
			found, err = append(found, more...), cmp.Or(err, failed)
		}
	}
	return found, err
}

// follows reports whether a link to a folder is searched: it is if it is one of plans/,
// whose plans would else go unrun, and may be read. Other links lead to builds and stores.
func (p *Project) follows(link string) bool {
	inPlans := slices.Contains(strings.Split(p.Files.Name(link), "/"), "plans")
	return inPlans && p.Files.Allowed(link) == nil && !lang.Inside(lang.RealPath(link), lang.RealPath(filepath.Dir(link)))
}

func (p *Project) mayRead(file string, subjects bool) bool {
	return lang.IsPlanName(file) ||
		slices.ContainsFunc(p.Translators, func(t lang.Translator) bool { return named(t.Names, file) }) ||
		subjects && slices.ContainsFunc(p.Linters, func(l lang.Linter) bool { return named(l.Names, file) })
}

// find returns a File for each path that is one, and for each candidate in the others.
func (p *Project) find(paths []string, subjects bool) ([]*File, error) {
	var files []*File
	seen := map[string]*File{}
	add := func(file, folder string) {
		if seen[file] == nil {
			seen[file] = &File{Path: file, folder: folder}
			files = append(files, seen[file])
		} else if folder == "" {
			seen[file].folder = ""
		}
	}
	for _, given := range paths {
		abs := p.Files.Abs(given)
		if info, err := os.Stat(abs); err != nil || !info.IsDir() {
			add(abs, "")
			continue
		}
		found, err := p.walk(abs, true, subjects, map[string]bool{})
		if e, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, fmt.Errorf("cannot read %s: %w", p.Files.Name(e.Path), e.Err)
		}
		for _, file := range found {
			add(file, abs)
		}
	}
	return files, nil
}

// workTree returns the git work tree that holds a folder, or "".
func workTree(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		} else if filepath.Dir(dir) == dir {
			return ""
		}
	}
}

// folderOf returns a path if it is a folder, and else the folder that holds it.
func folderOf(abs string) string {
	if info, err := os.Stat(abs); err == nil && info.IsDir() {
		return abs
	}
	return filepath.Dir(abs)
}

// Bounds returns the folders that make up the project of some paths: the git work
// tree of each, or else its folder and the current one. A link that came with the
// project, as one in dir's work tree or the default plans/ did, does not widen it.
func Bounds(dir string, paths []string) []string {
	var bounds []string
	seen, here := map[string]bool{}, workTree(dir)
	add := func(folder string) {
		if real := lang.RealPath(folder); !slices.Contains(bounds, real) {
			bounds = append(bounds, real)
		}
	}
	for _, given := range paths {
		abs := lang.Resolve(dir, given)
		folder := folderOf(abs)
		if seen[folder] {
			continue
		}
		seen[folder] = true
		top := cmp.Or(here, dir)
		if (here != "" && lang.Inside(here, folder) || given == "plans") && !lang.Inside(lang.RealPath(top), lang.RealPath(folder)) {
			add(top)
		} else if tree := workTree(folder); tree != "" {
			add(tree)
		} else {
			add(folder)
			add(dir)
		}
	}
	return bounds
}

// neighbours returns the plans that might use some files: all in their git work
// tree or, without one, those nearby.
func (p *Project) neighbours(files []*File) []string {
	var found []string
	seen := map[string]bool{}
	search := func(dir string, deep bool) {
		if !seen[dir] {
			seen[dir] = true
			more, _ := p.walk(dir, deep, false, map[string]bool{}) // a folder that cannot be read was not asked for
			found = append(found, more...)
		}
	}
	for _, f := range files {
		dir := filepath.Dir(f.Path)
		if seen[dir] {
			continue
		}
		if tree := workTree(dir); tree != "" {
			search(tree, true)
			seen[dir] = true
			continue
		}
		for _, near := range []string{dir, p.Files.Dir} {
			search(filepath.Join(near, "plans"), true)
			search(near, false)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

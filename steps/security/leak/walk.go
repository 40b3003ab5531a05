package leak

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"cliplan/lang"
	"cliplan/lang/limit"
)

// A Tree says which files to scan.
type Tree struct {
	Root    string
	Paths   []string // files, folders and globs under Root
	Exclude []string // likewise
	Binary  bool     // scan a file that holds a NUL byte, instead of refusing it, and unpack gzip
}

// selects matches in either letter case, so that *.log does not pass over A.LOG,
// and either spelling of an accent. An exclusion is exact: both choices err towards scanning.
func selects(glob, name string) bool {
	fold := func(s string) string { return strings.ToLower(norm.NFC.String(s)) }
	return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(fold(glob), fold(name))
}

// under reports whether a glob matches a path or one of the folders above it.
func under(glob, name string) bool {
	glob = path.Clean(glob)
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if glob == name || doublestar.MatchUnvalidated(glob, name) {
			return true
		}
	}
	return false
}

// A walk lists what a Tree selects. Paths are relative to the root, with slashes.
type walk struct {
	Tree
	ctx      context.Context
	show     func(name string) string
	isFile   map[string]bool // by each path that was selected
	entries  int
	bytes    int64
	problems []error // which leave the rest to be scanned
}

func (w *walk) problem(name, format string, args ...any) {
	w.problems = append(w.problems, fmt.Errorf("%s %s", w.show(name), fmt.Sprintf(format, args...)))
}

// unreadable leaves out the path that the system's error holds, which may be sensitive.
func (w *walk) unreadable(name string, err error) {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	w.problem(name, "cannot be read: %v", err)
}

func (w *walk) abs(name string) string { return filepath.Join(w.Root, filepath.FromSlash(name)) }

func (w *walk) excluded(name string) bool {
	return slices.ContainsFunc(w.Exclude, func(glob string) bool { return under(glob, name) })
}

// add selects one of Tree.Paths. Its error ends the scan.
func (w *walk) add(given string) error {
	name := filepath.FromSlash(given)
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(w.Root, name) // a failure leaves "", which is not local
	}
	if !filepath.IsLocal(name) {
		w.problem(given, "is not under the root")
		return nil
	}
	name = path.Clean(filepath.ToSlash(name))
	base, glob := name, ""
	if _, err := os.Lstat(w.abs(name)); err != nil && strings.ContainsAny(name, "*?[{") {
		if err := lang.CheckGlob(name); err != nil {
			w.problem(name, "does not exist, and %v", err)
			return nil
		}
		base, _ = doublestar.SplitPattern(name)
		glob = name
	}
	for dir := path.Dir(base); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(w.abs(dir)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			w.problem(dir, isLink)
			return nil
		}
	}
	selected, problems := 0, len(w.problems)
	switch info, err := os.Lstat(w.abs(base)); {
	case err == nil:
		if selected, err = w.visit(base, fs.FileInfoToDirEntry(info), glob); err != nil {
			return err
		}
	case !errors.Is(err, fs.ErrNotExist):
		w.unreadable(base, err)
	case glob == "":
		w.problem(name, "does not exist")
	}
	if selected == 0 && len(w.problems) == problems {
		w.problem(name, "matches nothing")
	}
	return nil
}

const isLink = "is a symlink, which is never followed; exclude it, or scan what it leads to"

// visit selects what matches glob at or below name, or all of it when glob is
// empty, and returns how many paths that is.
func (w *walk) visit(name string, entry fs.DirEntry, glob string) (selected int, err error) {
	if w.excluded(name) {
		return 0, nil
	}
	w.entries++
	if err := errors.Join(context.Cause(w.ctx), limit.LeakPaths.Check("the number of paths", w.entries)); err != nil {
		return 0, err
	}
	if glob != "" && name != "." && selects(glob, name) {
		glob = ""
	}
	if glob == "" {
		if _, seen := w.isFile[name]; seen {
			return 1, nil
		}
		if selected = 1; name != "." {
			w.isFile[name] = false
		}
	} else if !mayHold(name, glob) {
		return 0, nil
	}
	switch {
	case entry.IsDir():
		children, err := os.ReadDir(w.abs(name))
		if err != nil {
			w.unreadable(name, err)
		}
		for _, child := range children {
			n, err := w.visit(path.Join(name, child.Name()), child, glob)
			if err != nil {
				return 0, err
			}
			selected += n
		}
	case entry.Type()&fs.ModeSymlink != 0:
		// A link that the glob does not match matters only if matches could lie behind it.
		if target, err := os.Stat(w.abs(name)); glob == "" || err == nil && target.IsDir() {
			w.problem(name, isLink)
		}
	case glob != "":
	case !entry.Type().IsRegular():
		w.problem(name, "is not a regular file")
	default:
		info, err := entry.Info()
		if err != nil {
			w.unreadable(name, err)
			break
		}
		w.isFile[name] = true
		if w.bytes += info.Size(); w.bytes > limit.LeakBytes.Max {
			return 0, limit.LeakBytes.Exceeded("with " + w.show(name) + ", the size of the files")
		}
	}
	return selected, nil
}

// mayHold reports whether a folder could have something below it that matches glob.
func mayHold(dir, glob string) bool {
	if dir == "." || strings.Contains(glob, "{") { // an alternative may hold slashes
		return true
	}
	parts := strings.Split(glob, "/")
	for part := range strings.SplitSeq(dir, "/") {
		if parts[0] == "**" {
			return true
		}
		if len(parts) == 1 || !selects(parts[0], part) {
			return false
		}
		parts = parts[1:]
	}
	return true
}

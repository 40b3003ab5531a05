package lang

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cliplan/lang/limit"
)

// CheckGlob refuses a pattern that is malformed, or has too many choices to try.
func CheckGlob(pattern string) error {
	if !doublestar.ValidatePattern(pattern) {
		return errors.New("this is not a valid pattern; check its brackets and braces")
	}
	choices := 1
	for _, group := range strings.Split(pattern, "{")[1:] {
		choices *= 1 + strings.Count(group, ",")
		if err := limit.GlobChoices.Check("this pattern", choices); err != nil {
			return err
		}
	}
	return nil
}

// Glob returns the regular files that a pattern names, sorted and spelt from dir as the pattern is.
func (f *Files) Glob(ctx context.Context, dir, pattern string, options ...doublestar.GlobOption) ([]string, error) {
	if err := CheckGlob(pattern); err != nil {
		return nil, err
	}
	fixed, pattern := doublestar.SplitPattern(path.Clean(pattern))
	root := Resolve(dir, fixed)
	var names []string
	err := doublestar.GlobWalk(folder{ctx, f, root}, pattern, func(name string, _ fs.DirEntry) error {
		if info, err := f.Stat(filepath.Join(root, name)); err == nil && info.Mode().IsRegular() {
			names = append(names, path.Join(fixed, name))
		} else if errors.Is(err, ErrOutside) {
			return err
		}
		return nil
	}, append(options, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())...)
	slices.Sort(names)
	return slices.Compact(names), err
}

// A folder is the fs.FS of what files may read below root, until ctx ends.
type folder struct {
	ctx   context.Context
	files *Files
	root  string
}

func (f folder) Stat(name string) (fs.FileInfo, error) {
	if err := f.ctx.Err(); err != nil {
		return nil, err
	}
	return f.files.Stat(filepath.Join(f.root, name))
}

// Open opens only folders, which is all that a glob needs: a named pipe would block.
func (f folder) Open(name string) (fs.File, error) {
	if info, err := f.Stat(name); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fs.ErrNotExist
	}
	return os.Open(filepath.Join(f.root, name))
}

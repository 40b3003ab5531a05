package proc

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"cliplan/lang"
	"cliplan/lang/limit"
)

// A tree lists what a seed holds. The files' content stays on disk.
type tree struct {
	top   *entry
	count int
}

type entry struct {
	name     string
	index    int
	mode     fs.FileMode
	modified time.Time // kept in copies, for programs such as git and make
	source   string    // a file's path, or a link's target
	entries  []*entry  // sorted by name
	// parts is the text of a file that names the seed's own folder, split at that
	// name. A copy names its own folder instead, or cases would share the seed's.
	parts []string
}

func (t *tree) newFolder(name string) *entry {
	t.count++
	return &entry{name: name, index: t.count - 1, mode: fs.ModeDir | 0o700}
}

// A scanner lists a folder, and refuses whatever would let a program in a copy
// reach the original or anything else outside.
type scanner struct {
	tree
	dir     string
	bounds  *os.Root
	private bool // dir is a Folder's top, whose temporary files are left out
}

func scan(dir string, private bool) (*tree, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	bounds, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer bounds.Close()
	s := scanner{dir: dir, bounds: bounds, private: private}
	s.top = s.newFolder("")
	return &s.tree, s.list(s.top, ".")
}

func (s *scanner) list(parent *entry, dir string) error {
	found, err := os.ReadDir(filepath.Join(s.dir, dir))
	if err != nil {
		return err
	}
	for _, item := range found {
		info, err := os.Lstat(filepath.Join(s.dir, dir, item.Name())) // on Windows, the times in a listing lag
		if err != nil {
			return err
		}
		if info.Mode()&fs.ModeSocket != 0 { // left by a program that has ended
			continue
		}
		name := filepath.Join(dir, item.Name())
		e := s.newFolder(item.Name())
		e.mode, e.modified = info.Mode(), info.ModTime()
		if !s.private { // a read-only checkout must give the verdicts of any other
			e.mode |= 0o200
		}
		parent.entries = append(parent.entries, e)
		switch {
		case s.private && name == "tmp":
		case e.mode.IsDir():
			err = s.list(e, name)
		case e.mode.IsRegular():
			e.source = filepath.Join(s.dir, name)
			if err = s.checkGit(name); err == nil && s.private && info.Size() <= limit.Data.Max {
				e.parts, err = s.splitAtTop(e.source)
			}
		case e.mode&fs.ModeSymlink != 0:
			e.source, err = s.link(name)
		default:
			err = fmt.Errorf("%s is not a file, a folder or a link, so it cannot be copied", s.key(name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// splitAtTop splits a text file at the private folder's name, which is the same
// however the text escapes its slashes. It gives nil for any other file.
func (s *scanner) splitAtTop(path string) ([]string, error) {
	content, err := os.ReadFile(path)
	name := filepath.Base(s.dir)
	if err != nil || !bytes.Contains(content, []byte(name)) || bytes.IndexByte(content, 0) >= 0 {
		return nil, err
	}
	return strings.Split(string(content), name), nil
}

// key spells a path as a plan would.
func (s *scanner) key(name string) string {
	if s.private {
		return keyOf(name)
	}
	return filepath.ToSlash(name)
}

// link returns the target that a copy of the link is to have.
func (s *scanner) link(name string) (string, error) {
	path := filepath.Join(s.dir, name)
	target, err := os.Readlink(path)
	if err != nil {
		return "", err
	}
	outside := fmt.Errorf("%s is a link to %s, outside the seed, where a case could change the real thing; put a copy in its place", s.key(name), target)
	if !lang.Inside(s.dir, lang.Resolve(filepath.Dir(path), target)) {
		return "", outside
	}
	if filepath.IsAbs(target) { // in a copy it must lead to that copy's file
		return filepath.Rel(filepath.Dir(path), target)
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		if !lang.Inside(s.dir, real) {
			return "", outside
		}
		return target, nil
	}
	// It leads nowhere yet, but other links on its way may still take it outside.
	if _, err := s.bounds.Stat(name); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && !errors.Is(err, syscall.ELOOP) {
		return "", outside
	}
	return target, nil
}

// checkGit refuses the files by which git finds a repository or a work tree
// somewhere else.
func (s *scanner) checkGit(name string) error {
	base := strings.ToLower(filepath.Base(name))
	inGit := strings.EqualFold(filepath.Base(filepath.Dir(name)), ".git")
	points := base == ".git" || inGit && base == "commondir"
	if inGit && base == "config" {
		config, err := s.bounds.ReadFile(name)
		if err != nil {
			return err
		}
		points = slices.ContainsFunc(strings.Split(string(config), "\n"), func(line string) bool {
			setting, _, _ := strings.Cut(line, "=")
			return strings.EqualFold(strings.TrimSpace(setting), "worktree")
		})
	}
	if points {
		return fmt.Errorf("%s points git to a repository or work tree elsewhere, which a case could change; make the repository in a run block of the seed", s.key(name))
	}
	return nil
}

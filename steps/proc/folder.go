package proc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	"cliplan/lang/limit"
)

const folderPrefix = "cliplan-"

// A Folder is a private place to run in. It comes from a Seed.
type Folder struct {
	Root, Home, Temp string // side by side, and free of links

	top      string
	seed     *Seed
	copies   []stamp     // of each of the seed's entries, as it was put here
	verified int64       // when those were last known to be right
	occupied atomic.Bool // a process may be left in it
}

// CheckKey says what is wrong with the name of a file in a folder, if anything.
// A key is under the root, or under the home if it starts with ~/.
func CheckKey(key string) error {
	_, err := place(key)
	return err
}

// place turns a key into a path below a folder's top.
func place(key string) (string, error) {
	area, rest := "root", key
	if key == "~" || strings.HasPrefix(key, "~/") {
		area, rest = "home", "."+key[1:]
	}
	if !filepath.IsLocal(filepath.FromSlash(rest)) || strings.Contains(key, "\x00") {
		return "", fmt.Errorf("the path %q is outside the case's folder; write it relative to root, or start it with ~/ for home", key)
	}
	return filepath.FromSlash(path.Join(area, rest)), nil
}

// keyOf undoes place.
func keyOf(name string) string {
	area, rest, _ := strings.Cut(filepath.ToSlash(name), "/")
	if area == "home" {
		return "~/" + rest
	}
	return cmp.Or(rest, ".")
}

// within calls use with a key's path and a handle that no link can lead out of.
func (f *Folder) within(key string, use func(top *os.Root, name string) error) error {
	name, err := place(key)
	if err != nil {
		return err
	}
	top, err := os.OpenRoot(f.top)
	if err != nil {
		return err
	}
	defer top.Close()
	if err = use(top, name); escapes(top, err) {
		// The handle refuses every absolute link, also one that stays in the folder.
		real, _ := filepath.EvalSymlinks(filepath.Join(f.top, name))
		if name, _ = filepath.Rel(f.top, real); real == "" || !filepath.IsLocal(name) {
			return fmt.Errorf("%s goes through a link that leads out of the case's folder, or nowhere", key)
		}
		err = use(top, name)
	}
	if problem, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", key, problem.Err)
	}
	return err
}

// escapes reports whether err is the handle's refusal to leave, which package os does not export.
func escapes(top *os.Root, err error) bool {
	if err == nil {
		return false
	}
	_, refusal := top.Stat("..")
	return errors.Is(err, errors.Unwrap(refusal))
}

// Write puts a file in place, with the folders above it; a key that ends in / makes
// a folder. The file has the mode of the one that it replaces, or else the usual
// one, and is executable if it starts with #!.
func (f *Folder) Write(key, content string) error { return f.WriteMode(key, content, 0) }

// WriteMode is Write with exactly this mode, unless that is 0.
func (f *Folder) WriteMode(key, content string, exact fs.FileMode) error {
	return f.within(key, func(top *os.Root, name string) error {
		if strings.HasSuffix(key, "/") {
			return top.MkdirAll(name, 0o755)
		}
		if err := top.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(name, "home") { // ssh and others refuse settings that anyone can read
			mode = 0o600
		}
		if info, err := top.Lstat(name); err == nil && !info.IsDir() { // it may be read-only, a pipe, or linked to another file
			if info.Mode().IsRegular() {
				mode = info.Mode().Perm()
			}
			top.Remove(name)
		}
		if strings.HasPrefix(content, "#!") {
			mode |= (mode & 0o444) >> 2
		}
		mode = cmp.Or(exact, mode)
		defer holdForks(mode)()
		file, err := top.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
		if err != nil {
			return err
		}
		_, err = file.WriteString(content)
		return errors.Join(err, file.Chmod(mode), file.Close()) // whatever the caller's umask
	})
}

// Dir returns the path of a folder to run in, which must be there.
func (f *Folder) Dir(key string) (dir string, err error) {
	err = f.within(key, func(top *os.Root, name string) error {
		dir = filepath.Join(f.top, name)
		_, err := top.Stat(name)
		return err
	})
	return dir, err
}

// A File is what was found under a key.
type File struct {
	Exists  bool
	Content string
	Names   []string // of a folder's entries, sorted; nil for a file
}

// Read looks at what is under a key now.
func (f *Folder) Read(key string) (found File, err error) {
	err = f.within(key, func(top *os.Root, name string) error {
		info, err := top.Stat(name)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			if _, err := top.Lstat(name); err == nil {
				return fmt.Errorf("%s is a link that leads nowhere", key)
			}
			return nil
		} else if err != nil {
			return err
		}
		found.Exists = true
		if info.IsDir() {
			entries, err := fs.ReadDir(top.FS(), filepath.ToSlash(name))
			found.Names = make([]string, len(entries))
			for i, entry := range entries {
				found.Names[i] = entry.Name()
			}
			return err
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is neither a file nor a folder", key)
		}
		if info.Size() > limit.Data.Max {
			return limit.Data.Exceeded(key)
		}
		file, err := top.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		var content strings.Builder
		content.Grow(int(info.Size()))
		_, err = io.CopyN(&content, file, info.Size())
		found.Content = content.String()
		return err
	})
	return found, err
}

// Release gives the folder up.
func (f *Folder) Release() error {
	if !f.occupied.Load() && f.seed.shelve(f) {
		return nil
	}
	return dropTop(f.top)
}

// remove deletes a tree, following no links, whatever its permissions.
func remove(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	filepath.WalkDir(path, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() { // before the walk reads it
			os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}

package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"

	"cliplan/lang/seq"
)

// A Seed hands out folders that all start with the same content. A released
// folder is handed out again, once all that differs from the seed has been put
// back: checking a file costs a small part of copying it.
type Seed struct {
	tree *tree

	mu     sync.Mutex
	idle   []*Folder
	closed bool
}

// Empty returns a seed of empty folders.
func Empty() *Seed {
	t := new(tree)
	t.top = t.newFolder("")
	for _, name := range []string{"home", "root", "tmp"} {
		t.top.entries = append(t.top.entries, t.newFolder(name))
	}
	return &Seed{tree: t}
}

// Freeze returns a seed with the folder's present root and home. The folder must
// stay as it is, and not be released, until the seed is closed.
func (f *Folder) Freeze() (*Seed, error) {
	t, err := scan(f.top, true)
	if err != nil {
		return nil, err
	}
	return &Seed{tree: t}, nil
}

// Disturbed returns the key of a file or folder that has changed, against that rule,
// in the folder from which the seed was frozen; or "".
func (s *Seed) Disturbed(original *Folder) string {
	var find func(parent *entry, dir string) string
	find = func(parent *entry, dir string) string {
		for _, e := range parent.entries {
			name := filepath.Join(dir, e.name)
			if inner := find(e, name); inner != "" {
				return inner
			}
			if now, _ := stampOf(filepath.Join(original.top, name)); name != "tmp" && now.modified != e.modified.UnixNano() {
				return keyOf(name)
			}
		}
		return ""
	}
	return find(s.tree.top, "")
}

// CheckSource says why a folder of the user's cannot go into a seed, if it cannot.
func CheckSource(dir string) error {
	_, err := scan(dir, false)
	return err
}

// Copy puts the content of a folder of the user's into the root.
func (f *Folder) Copy(dir string) error {
	t, err := scan(dir, false)
	if err != nil {
		return err
	}
	r := restorer{copies: make([]stamp, t.count)}
	for _, e := range t.top.entries {
		if err := r.restore(e, filepath.Join(f.Root, e.name)); err != nil {
			return err
		}
	}
	return nil
}

// Folder returns a private copy of the seed.
func (s *Seed) Folder() (*Folder, error) {
	if f := s.unshelve(); f != nil {
		if f.reset() == nil {
			return f, nil
		}
		dropTop(f.top)
	}
	top, err := makeTop()
	if err != nil {
		return nil, fmt.Errorf("cannot make a private folder: %w", err)
	}
	f := &Folder{
		Root: filepath.Join(top, "root"), Home: filepath.Join(top, "home"), Temp: filepath.Join(top, "tmp"),
		top: top, seed: s, copies: make([]stamp, s.tree.count),
	}
	if f.copies[s.tree.top.index], err = stampOf(top); err == nil {
		err = f.reset()
	}
	if err != nil {
		dropTop(top)
		return nil, fmt.Errorf("cannot fill a private folder: %w", err)
	}
	return f, nil
}

func (f *Folder) reset() error {
	top := f.seed.tree.top
	r := restorer{copies: f.copies, verified: f.verified, topName: filepath.Base(f.top)}
	now, err := stampOf(f.top)
	switch {
	case err != nil || !now.sameFile(f.copies[top.index]): // it is never made anew: its name may be somebody else's by now
		return fs.ErrNotExist
	case r.untouched(top, now):
		err = r.restoreInner(top, f.top)
	default:
		err = errors.Join(r.restoreEntries(top, f.top), r.finish(top, f.top))
	}
	f.verified = fileClock()
	return err
}

func (s *Seed) unshelve() *Folder {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.idle) == 0 {
		return nil
	}
	f := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	return f
}

func (s *Seed) shelve(f *Folder) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.idle = append(s.idle, f)
	}
	return !s.closed
}

// Close deletes the released folders. Those released later are deleted then.
func (s *Seed) Close() error {
	s.mu.Lock()
	idle := s.idle
	s.idle, s.closed = nil, true
	s.mu.Unlock()
	problems := make([]error, len(idle))
	// Removing takes a descriptor for each level of folders, and programs may still be running.
	seq.InParallel(Room(4*len(idle))/4, idle, func(i int, f *Folder) { problems[i] = dropTop(f.top) })
	return errors.Join(problems...)
}

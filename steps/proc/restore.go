package proc

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A stamp tells whether a file has been touched. The zero stamp is of no file.
type stamp struct {
	inode, links   uint64
	mode           uint32
	user, group    uint32
	size, modified int64
	changed        int64 // the inode's change time, which no program can set; 0 if unknown
}

func (s stamp) sameFile(other stamp) bool {
	return s.inode == other.inode && s.mode == other.mode && s.user == other.user && s.group == other.group
}

func fileClock() int64 { return time.Now().UnixNano() }

// A restorer makes a folder equal to a tree, whatever it held before.
type restorer struct {
	copies   []stamp
	verified int64
	topName  string
}

// settled reports whether any change since the last check would have altered a
// stamp. File times move in steps, so one made just before it proves nothing.
func (r *restorer) settled(s stamp) bool {
	step := 20 * time.Millisecond
	if s.changed%int64(time.Second) == 0 {
		step = 2 * time.Second
	}
	return s.changed != 0 && s.changed+int64(step) < r.verified
}

// restoreInner restores what belongs in a folder.
func (r *restorer) restoreInner(e *entry, path string) error {
	doubtful := e.entries
	if len(doubtful) > 4 { // for fewer, opening the folder costs more than it saves
		doubtful = nil
		eachStamp(path, e.entries, func(inner *entry, now stamp) {
			if inner.entries != nil || !r.untouched(inner, now) {
				doubtful = append(doubtful, inner)
			}
		})
	}
	for _, inner := range doubtful {
		if err := r.restore(inner, path+string(filepath.Separator)+inner.name); err != nil {
			return err
		}
	}
	return nil
}

func (r *restorer) untouched(e *entry, now stamp) bool {
	return now == r.copies[e.index] && r.settled(now)
}

func (r *restorer) restore(e *entry, path string) error {
	was := r.copies[e.index]
	if was == (stamp{}) {
		return r.create(e, path)
	}
	now, err := stampOf(path)
	switch {
	case err != nil:
	case r.untouched(e, now):
		return r.restoreInner(e, path)
	case e.mode.IsDir() && (now == was || now.sameFile(was) && len(e.entries) > 0):
		if err := r.restoreEntries(e, path); err != nil || now == was && len(e.entries) == 0 {
			return err
		}
		return r.finish(e, path)
	case e.mode.IsRegular() && now == was && e.parts == nil && sameContent(e.source, path):
		return nil
	}
	if err := remove(path); err != nil {
		return err
	}
	return r.create(e, path)
}

// restoreEntries deletes what does not belong in a folder and restores the rest.
func (r *restorer) restoreEntries(e *entry, path string) error {
	found, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, item := range found {
		if _, belongs := slices.BinarySearchFunc(e.entries, item.Name(), func(e *entry, name string) int { return strings.Compare(e.name, name) }); !belongs {
			if err := remove(filepath.Join(path, item.Name())); err != nil {
				return err
			}
		}
	}
	return r.restoreInner(e, path)
}

func (r *restorer) create(e *entry, path string) (err error) {
	switch {
	case e.mode.IsDir():
		err = os.Mkdir(path, 0o700)
		for i := 0; i < len(e.entries) && err == nil; i++ {
			err = r.create(e.entries[i], path+string(filepath.Separator)+e.entries[i].name)
		}
		if err == nil && e.mode.Perm() != 0o700 {
			err = os.Chmod(path, e.mode)
		}
	case e.mode.IsRegular():
		err = r.copyFile(e, path)
	default:
		err = os.Symlink(e.source, path)
	}
	if err != nil {
		return err
	}
	return r.finish(e, path)
}

// finish gives a copy its time and takes its stamp.
func (r *restorer) finish(e *entry, path string) (err error) {
	if !e.modified.IsZero() && e.mode&fs.ModeSymlink == 0 {
		if err := os.Chtimes(path, e.modified, e.modified); err != nil {
			return err
		}
	}
	r.copies[e.index], err = stampOf(path)
	return err
}

func (r *restorer) copyFile(e *entry, to string) error {
	var source io.Reader = strings.NewReader(strings.Join(e.parts, r.topName))
	if e.parts == nil {
		file, err := os.Open(e.source)
		if err != nil {
			return err
		}
		defer file.Close()
		source = file
	}
	defer holdForks(e.mode)()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Chmod(e.mode.Perm()), target.Close())
}

func sameContent(a, b string) bool {
	var files [2]*os.File
	var buffers [2]*chunk
	for i, path := range [...]string{a, b} {
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		files[i], buffers[i] = file, chunks.Get().(*chunk)
		defer chunks.Put(buffers[i])
	}
	for {
		n, errA := io.ReadFull(files[0], buffers[0][:])
		m, errB := io.ReadFull(files[1], buffers[1][:])
		if errA != errB || !bytes.Equal(buffers[0][:n], buffers[1][:m]) {
			return false
		}
		if errA != nil {
			return errA == io.EOF || errA == io.ErrUnexpectedEOF
		}
	}
}

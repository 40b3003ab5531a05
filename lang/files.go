package lang

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"cliplan/lang/limit"
)

// Files reads the user's files and remembers them, so that a report can quote
// the lines that it points to. It is safe for concurrent use.
type Files struct {
	// Dir is the absolute working directory, which names are relative to.
	Dir string
	// Within, when it is not empty, confines reading to these folders. Lint sets it.
	Within []string

	sources sync.Map // by name
	shared  *Files   // of a tracking Files: the one that keeps the sources
	used    sync.Map // likewise: the absolute paths asked for
}

// Track returns a Files that shares f's sources, and notes each path that it is asked for.
func (f *Files) Track() *Files {
	return &Files{Dir: f.Dir, Within: f.Within, shared: cmp.Or(f.shared, f)}
}

// Used returns, in order, the files and folders that a Files from Track was asked
// for, whether they exist or not.
func (f *Files) Used() []string {
	var paths []string
	for path := range f.used.Range {
		paths = append(paths, path.(string))
	}
	slices.Sort(paths)
	return paths
}

// ErrOutside is the refusal to read a file that is not in Files.Within.
var ErrOutside = errors.New("it is outside the project, where lint does not read")

// Abs returns the absolute form of a path that may be relative to Dir.
func (f *Files) Abs(path string) string { return Resolve(f.Dir, path) }

// Resolve returns path if it is absolute, and else joins it to dir.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// RealPath returns path with its links followed, or as it is if they cannot be.
func RealPath(path string) string {
	real, _ := filepath.EvalSymlinks(path)
	return cmp.Or(real, path)
}

// Inside reports whether the clean absolute path is dir or lies below it.
func Inside(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Name returns path as messages show it.
func (f *Files) Name(path string) string {
	path = f.Abs(path)
	if rel, err := filepath.Rel(f.Dir, path); err == nil && !strings.HasPrefix(filepath.ToSlash(rel), "../../../") {
		return filepath.ToSlash(rel)
	}
	return path
}

// Allowed returns ErrOutside if path, with its links followed, may not be read.
func (f *Files) Allowed(path string) error {
	if f.shared != nil {
		f.used.Store(f.Abs(path), true)
	}
	if len(f.Within) == 0 {
		return nil
	}
	// The part of the path that exists decides, so that the answer does not
	// reveal which files there are outside.
	existing, rest := f.Abs(path), ""
	for {
		if real, err := filepath.EvalSymlinks(existing); err == nil {
			existing = real
			break
		}
		if _, err := os.Lstat(existing); err == nil || filepath.Dir(existing) == existing {
			return ErrOutside
		}
		existing, rest = filepath.Dir(existing), filepath.Join(filepath.Base(existing), rest)
	}
	if slices.ContainsFunc(f.Within, func(dir string) bool { return inProject(dir, filepath.Join(existing, rest)) }) {
		return nil
	}
	return ErrOutside
}

// inProject is Inside, less git's own files, where CI keeps the checkout's token.
func inProject(dir, path string) bool {
	rel, _ := filepath.Rel(dir, path)
	return Inside(dir, path) && !slices.Contains(strings.Split(strings.ToLower(rel), string(filepath.Separator)), ".git")
}

// Stat describes a file that may be read. Its errors are like those of Bytes.
func (f *Files) Stat(path string) (fs.FileInfo, error) {
	err := f.Allowed(path)
	if err == nil {
		var info fs.FileInfo
		if info, err = os.Stat(f.Abs(path)); err == nil {
			return info, nil
		} else if err = errors.Unwrap(err); err == syscall.ENOTDIR {
			err = fs.ErrNotExist
		}
	}
	return nil, fmt.Errorf("cannot read %s: %w", f.Name(path), err)
}

// Bytes returns the exact content of a regular file no larger than most.
// Its errors name the file, and wrap fs.ErrNotExist or ErrOutside.
func (f *Files) Bytes(path string, most *limit.Limit) ([]byte, error) {
	content, err := f.read(f.Abs(path), most)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, missingFile{f, f.Abs(path), err}
	} else if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", f.Name(path), err)
	}
	return content, nil
}

// Text is Bytes for a text file.
func (f *Files) Text(path string, most *limit.Limit) (string, error) {
	content, err := f.Bytes(path, most)
	return Text(unsafe.String(unsafe.SliceData(content), len(content))), err // nothing else holds these bytes
}

// A missingFile says why a path that works on Windows or macOS does not work here.
// It looks only when printed, since many callers expect a file to be missing.
type missingFile struct {
	files *Files
	path  string
	err   error
}

func (m missingFile) Unwrap() error { return m.err }

func (m missingFile) Error() string {
	message := fmt.Sprintf("cannot read %s: %v", m.files.Name(m.path), m.err)
	if strings.Contains(m.files.Name(m.path), `\`) && filepath.Separator == '/' {
		return message + `; write / between folders, not \`
	}
	dir, name := filepath.Split(m.path)
	entries, _ := os.ReadDir(dir) // the folder may be missing too
	for _, entry := range entries {
		if entry.Name() != name && strings.EqualFold(entry.Name(), name) && m.files.Allowed(filepath.Join(dir, entry.Name())) == nil {
			return fmt.Sprintf("%s; %s differs only in letter case", message, entry.Name())
		}
	}
	return message
}

func (f *Files) read(path string, most *limit.Limit) ([]byte, error) {
	if err := f.Allowed(path); err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > most.Max:
		return nil, most.Exceeded("its size")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := make([]byte, info.Size())
	_, err = io.ReadFull(file, content)
	return content, err
}

// Read returns a text file no larger than most, and remembers it for excerpts.
func (f *Files) Read(path string, most *limit.Limit) (*Source, error) {
	content, err := f.Bytes(path, most)
	if err != nil {
		return nil, err
	}
	s := &Source{Name: f.Name(path), Path: f.Abs(path), Text: Text(content), Mark: MarkOf(content)}
	f.Add(s)
	return s, nil
}

// Add remembers a source that did not come from Read.
func (f *Files) Add(s *Source) { cmp.Or(f.shared, f).sources.Store(s.Name, s) }

// Source returns the source that a range names, or nil.
func (f *Files) Source(name string) *Source {
	s, _ := cmp.Or(f.shared, f).sources.Load(name)
	source, _ := s.(*Source)
	return source
}

// AddPlan returns text as the plan at path, and remembers it. Its lines end in LF
// whatever the file's do, so that heredocs mean the same on every checkout.
func (f *Files) AddPlan(path, text string) *Source { return f.addPlan(path, text, Unmarked) }

func (f *Files) addPlan(path, text string, mark Mark) *Source {
	s := &Source{Name: f.Name(path), Path: f.Abs(path), Text: strings.ReplaceAll(text, "\r\n", "\n"), Mark: mark}
	f.Add(s)
	return s
}

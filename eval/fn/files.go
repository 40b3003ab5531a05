package fn

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

func fileFunctions() []Function {
	return section("Files and the environment", []Function{
		{
			Name: "data", Example: `data("users.csv", { key = "name", json = ["age"] })`,
			Doc: "Reads a JSON, JSONC, JSONL, YAML, CSV or TSV file. CSV and TSV give a list of objects of strings; the header shows the delimiter, and empty rows are dropped. " +
				"Options: key (a column that names the rows, giving an object), json (columns to parse; an empty cell is null), header_row (its line, from 1), delimiter, and format (in place of the extension).",
			Params: params(text("path"), object("options").optional()), Result: anyType, Run: data, Check: checkData,
		},
		fileReader("file", "Returns the exact bytes of a file. Like every path here, it is relative to the plan file.", func(s string) (value.Value, error) { return value.String(s), nil }),
		fileReader("filebase64", "Returns a file as padded Base64.", base64Encode),
		{
			Name: "fileexists", Example: `fileexists("users.csv")`, Doc: "Tells whether a file is there. A folder is an error.",
			Params: params(text("path")), Result: cty.Bool, Run: fileExists,
		},
		{
			Name: "fileset", Example: `fileset(".", "**/*.csv")`,
			Doc:    "Lists, sorted and relative to the folder, the files in it that match a pattern of *, **, ?, [a-z] and {a,b}. A missing folder is an error.",
			Params: params(text("folder"), text("pattern")), Result: textList(), Run: fileSet, Check: checkFileSet,
		},
		{
			Name: "abspath", Example: `basename(abspath("users.csv"))`, Doc: "Returns the absolute form of a path, with forward slashes.",
			Params: params(text("path")), Result: cty.String,
			Run: func(c *Call) (value.Value, error) { return value.String(filepath.ToSlash(c.path(0))), nil },
		},
		rewriter("basename", `basename("a/b.txt")`, "Returns the last part of a path.", filepath.Base),
		rewriter("dirname", `dirname("a/b.txt")`, "Returns a path without its last part.", func(s string) string { return filepath.ToSlash(filepath.Dir(s)) }),
		{
			Name: "env", Example: `env("NOTES_REGION", "eu")`,
			Doc:    "Returns a variable of the caller's environment, or else the default. With no default, an unset variable is an error. Lint sees the result as unknown.",
			Params: params(text("name"), datum("default").optional()), Result: anyType, Run: env,
		},
	})
}

func (c *Call) path(i int) string { return lang.Resolve(c.Dir, c.String(i)) }

func fileReader(name, doc string, decode func(string) (value.Value, error)) Function {
	return Function{Name: name, Example: name + `("hello.txt")`, Doc: doc, Params: params(text("path")), Result: cty.String,
		Run: func(c *Call) (value.Value, error) {
			return c.load(name, func(content []byte) (value.Value, error) { return decode(string(content)) })
		}}
}

// A fileCache keeps what was made of files for as long as they stay the same.
type fileCache struct {
	mutex   sync.Mutex
	entries map[[2]string]*cachedFile // by path and use
	bytes   int64
}

type cachedFile struct {
	info fs.FileInfo
	load func() (value.Value, error)
}

// load returns what decode makes of the file in argument 0. Calls with the same
// use must decode alike, since they share the result.
func (c *Call) load(use string, decode func([]byte) (value.Value, error)) (value.Value, error) {
	path := c.path(0)
	load := func() (value.Value, error) {
		content, err := c.Host.Files.Bytes(path, limit.Data)
		if err != nil {
			return nil, err
		}
		return decode(content)
	}
	if info, err := c.Host.Files.Stat(path); err == nil && settled(info) {
		load = c.Host.shared().files.share([2]string{path, use}, info, load)
	}
	v, err := load()
	if _, placed := err.(*ArgError); placed {
		return nil, err
	}
	return v, blame(0, err)
}

// settled reports whether a further write to a file would change its time, which
// a file system keeps only to a clock tick, or to a second or two.
func settled(info fs.FileInfo) bool {
	tick := 20 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return time.Since(info.ModTime()).Abs() > tick
}

func (f *fileCache) share(key [2]string, info fs.FileInfo, load func() (value.Value, error)) func() (value.Value, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if e := f.entries[key]; e != nil && e.info.Size() == info.Size() && e.info.ModTime().Equal(info.ModTime()) && os.SameFile(e.info, info) {
		return e.load
	}
	// Cases that each read a file of their own must not add up without end.
	if f.bytes += info.Size(); f.entries == nil || f.bytes > 4*limit.Data.Max {
		f.entries, f.bytes = map[[2]string]*cachedFile{}, info.Size()
	}
	f.entries[key] = &cachedFile{info, sync.OnceValues(load)}
	return f.entries[key].load
}

func fileExists(c *Call) (value.Value, error) {
	switch info, err := c.Host.Files.Stat(c.path(0)); {
	case errors.Is(err, fs.ErrNotExist):
		return value.Bool(false), nil
	case err != nil:
		return nil, blame(0, err)
	case !info.Mode().IsRegular():
		return nil, c.Errorf(0, "%s is there, but is not a regular file", c.Host.Files.Name(c.path(0)))
	}
	return value.Bool(true), nil
}

func checkFileSet(c *Call) error {
	if pattern, known := c.Args[1].(value.String); known {
		return blame(1, lang.CheckGlob(string(pattern)))
	}
	return nil
}

func fileSet(c *Call) (value.Value, error) {
	if err := checkFileSet(c); err != nil {
		return nil, err
	}
	if info, err := c.Host.Files.Stat(c.path(0)); err != nil {
		return nil, blame(0, err)
	} else if !info.IsDir() {
		return nil, c.Errorf(0, "%s is not a folder", c.Host.Files.Name(c.path(0)))
	}
	if path.IsAbs(c.String(1)) {
		return nil, c.Errorf(1, "the pattern must be relative to the folder")
	}
	names, err := c.Host.Files.Glob(c.Context, c.path(0), c.String(1))
	return value.Strings(names), blame(0, err)
}

// ErrUnset is wrapped by the error of env() for a variable that the caller lacks.
var ErrUnset = errors.New("is not set")

func env(c *Call) (value.Value, error) {
	switch {
	case c.Host.Getenv == nil && (len(c.Args) == 1 || c.Args[1].Kind() == value.StringKind):
		return value.Unknown{Type: cty.String}, nil
	case c.Host.Getenv == nil:
		return value.Any, nil
	}
	if s, ok := c.Host.Getenv(c.String(0)); ok {
		return value.String(s), nil
	}
	if len(c.Args) > 1 {
		return c.Args[1], nil
	}
	name := value.Preview(c.Args[0], 60)
	return nil, c.Errorf(0, `the environment variable %s %w; to allow that, give a default: env(%s, null)`, name, ErrUnset, name)
}

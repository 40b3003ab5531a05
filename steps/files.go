package steps

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/eval/match"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// files gives the result field of that name. An expectation that names paths sees
// only those. Anything else, and exactly(), sees every file.
func (f *Folder) files(want value.Value) (value.Value, error) {
	named := match.Keys(want)
	keys, links := named, map[string]string{}
	if _, plain := want.(*value.Object); !plain && (len(keys) == 0 || match.IsExactly(want)) {
		all, err := f.fileKeys(links)
		if err != nil {
			return nil, err
		}
		keys = append(all, keys...)
	}
	found, size := value.NewObject(len(keys)), 0
	for _, key := range keys {
		file, err := f.Read(f.Key(key))
		if err != nil && links[key] != "" && !slices.Contains(named, key) {
			found.Set(key, value.ObjectOf(value.M("link_to", value.String(links[key]))))
			continue
		}
		size += len(file.Content)
		if err == nil {
			err = limit.Data.Check("the size of the files", size)
		}
		switch {
		case err != nil:
			return nil, err
		case file.Names != nil:
			found.Set(key, value.Strings(file.Names))
		case file.Exists:
			found.Set(key, value.String(file.Content))
		}
	}
	return found, nil
}

// fileKeys lists the files and links under root and home, and notes where each link leads.
func (f *Folder) fileKeys(links map[string]string) (keys []string, err error) {
	for _, area := range [...]struct{ dir, prefix string }{{f.Root, ""}, {f.Home, "~/"}} {
		err := fs.WalkDir(os.DirFS(area.dir), ".", func(path string, entry fs.DirEntry, err error) error {
			switch {
			case path == "." && errors.Is(err, fs.ErrNotExist): // the program removed it
				return nil
			case err != nil:
			case entry.Type() == fs.ModeSymlink:
				links[area.prefix+path], err = os.Readlink(filepath.Join(area.dir, path))
				fallthrough
			case entry.Type().IsRegular():
				keys = append(keys, area.prefix+path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// checkFiles finds the expectations of files that would hold whatever the program did.
func checkFiles(expect *eval.Block) hcl.Diagnostics {
	want := expect.Value("files")
	diags := checkFolderKeys(expect, "files", match.Keys(want))
	named, _ := want.(*value.Object)
	for key, content := range named.All() {
		if advice := notAPath(key); advice != "" && match.Uses(content, "absent") {
			diags = append(diags, lang.Errorf(expect.Range("files", value.Key(key)), "nothing-checked", "a file of the very name %q is sure to be absent; %s", key, advice))
		}
	}
	return diags
}

// notAPath says what to write for a key that is meant for a shell or for Windows, or returns "".
func notAPath(key string) string {
	switch first, _, _ := strings.Cut(key, "/"); {
	case strings.Contains(key, "*"):
		return `name the folder, which is the list of its entries, as in "logs" = lacking(".tmp")`
	case strings.Contains(key, `\`):
		return "write / between folders, on every system"
	case strings.HasPrefix(first, "$") && first == strings.ToUpper(first):
		return "paths are under root, or under home with ~/"
	}
	return ""
}

package steps

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/proc"
)

// A Folder is the private place in which the programs of one block run.
type Folder struct {
	*proc.Folder
	kept bool
}

type emptySeedKey struct{}

// OpenFolder makes a copy of b's seed, binds root and home for b, and puts the
// files of its write setting in place. The caller must Close it.
func OpenFolder(b *eval.Block) (*Folder, error) {
	engine := b.Engine()
	from := eval.Once(engine, emptySeedKey{}, proc.Empty)
	if isSet(b, "seed") {
		if seed := b.Ref("seed"); seed != nil {
			from = seed.Handle().(*preparedSeed).copies
		}
	}
	if err := b.Err(); err != nil {
		return nil, err
	}
	private, err := from.Folder()
	if err != nil {
		return nil, err
	}
	f := &Folder{Folder: private, kept: engine.Keep}
	if f.kept {
		f.Keep()
		engine.Note(fmt.Sprintf("kept the folder of %s: %s", b.Address(), f.Root))
	}
	b.Provide("root", value.String(f.Root))
	b.Provide("home", value.String(f.Home))
	if err := f.put(b, "write"); err != nil {
		_ = f.Close(context.Background()) // the first error says more
		return nil, err
	}
	return f, nil
}

// Close gives the folder up, unless the caller asked to keep it.
func (f *Folder) Close(context.Context) error {
	if f.kept {
		return nil
	}
	return f.Release()
}

// put writes the files of a setting.
func (f *Folder) put(b *eval.Block, setting string) error {
	if !isSet(b, setting) {
		return nil
	}
	var mode fs.FileMode
	if isSet(b, "write_mode") {
		var diags hcl.Diagnostics
		if mode, diags = writeMode(b); diags != nil {
			return diags
		}
	}
	for key, content := range b.Object(setting).All() {
		if text, ok := content.(value.String); ok {
			if err := f.WriteMode(f.Key(key), string(text), mode); err != nil {
				return b.Errorf(setting, "path", "cannot write: %v", err)
			}
		}
	}
	return b.Err()
}

// Key lets a plan spell a path in the folder in full, as in "${home}/.config".
func (f *Folder) Key(path string) string {
	for _, area := range [...]struct{ dir, prefix string }{{f.Root, "."}, {f.Home, "~"}} {
		if rest, ok := strings.CutPrefix(path, area.dir); ok && lang.Inside(area.dir, filepath.Clean(path)) {
			return area.prefix + filepath.ToSlash(rest)
		}
	}
	return path
}

// paths returns the folder's result fields.
func (f *Folder) paths() []value.Member {
	return []value.Member{value.M("root", value.String(f.Root)), value.M("home", value.String(f.Home))}
}

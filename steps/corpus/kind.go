// Package corpus is the kind that keeps a folder of the project equal to a seed,
// so that docs and demos show the data that the tests use.
package corpus

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
	"cliplan/steps"
)

// Kind returns the kind corpus.
func Kind() eval.Kind {
	return eval.Kind{
		Schema: lang.Schema{
			Name: "corpus", Group: "seed", Builds: true, Provides: steps.FolderNames(),
			Doc: "A seed, written out as a folder of the project. `--update` writes the files, and any other run fails if they have fallen behind the seed. " +
				"Nothing is ever deleted, and a folder that holds other files is left as it is.",
			Example: `seed "people" {
  files = { for i in range(20) : "people/${i}.txt" => fake("name", i) }
}

corpus "demo" {
  seed = seed.people
  to   = "../docs/demo"
}`,
			Attrs: []lang.Attr{
				{Name: "seed", Type: lang.Ref("seed"), Required: true, Doc: "What to write out."},
				{Name: "to", Type: lang.Path, Required: true, Doc: "The folder. In its files, secrets are masked and the seed's own path is `$ROOT` or `$HOME`."},
				{Name: "dir", Type: cty.String, Default: value.String("."), Doc: "The part of the seed to write: a folder under `root`, or under `home` with `~/`."},
			},
			Result: []lang.Field{{Name: "paths", Type: cty.List(cty.String), Doc: "The files, in order."}},
		},
		Check: steps.CheckSettings,
		Run:   run,
	}
}

func run(_ context.Context, b *eval.Block) (eval.Result, error) {
	folder, err := steps.OpenFolder(b)
	if err != nil {
		return eval.Result{}, err
	}
	result, engine, to := eval.Result{Close: folder.Close}, b.Engine(), b.String("to")
	from, err := folder.Dir(folder.Key(b.String("dir")))
	if err != nil {
		return result, b.Errorf("dir", "path", "%v", err)
	}
	wanted, err := readTree(from, nil)
	if err != nil {
		return result, b.Errorf("seed", "file", "%v", err)
	}
	if len(wanted) == 0 {
		return result, b.Errorf("seed", "nothing-checked", `the seed has no files there; for those of its home, set dir = "~/"`)
	}
	stored, err := readTree(to, wanted)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		result.Failures = []report.Failure{b.Failure("to", "in %s, %v", engine.Files.Name(to), err)}
		return result, nil
	}
	paths, private := slices.Sorted(maps.Keys(wanted)), strings.NewReplacer(folder.Root, "$ROOT", folder.Home, "$HOME")
	var stale []string
	for _, path := range paths {
		wanted[path] = private.Replace(engine.Mask.Mask(wanted[path]))
		if text, there := stored[path]; !there || withLF(text) != withLF(wanted[path]) {
			stale = append(stale, path)
		}
	}
	result.Values = value.ObjectOf(value.M("paths", value.Strings(paths)))
	if len(stale) > 0 && !engine.Update {
		failure := b.Failure("to", "%s is behind the seed in %d of %d files; run with --update to write them", engine.Files.Name(to), len(stale), len(paths))
		failure.Detail = strings.Join(stale[:min(len(stale), 10)], "\n")
		result.Failures = []report.Failure{failure}
		return result, nil
	}
	for _, path := range stale {
		if err := lang.WriteFile(filepath.Join(to, path), []byte(wanted[path])); err != nil {
			return result, err
		}
	}
	if len(stale) > 0 {
		engine.Note(fmt.Sprintf("files written to %s: %d", engine.Files.Name(to), len(stale)))
	}
	return result, b.Err()
}

// withLF undoes what a checkout may do to the line ends of text, in either direction.
func withLF(content string) string {
	if strings.Contains(content, "\x00") {
		return content
	}
	return strings.ReplaceAll(content, "\r\n", "\n")
}

// readTree returns the files under a folder by path. Given allowed, it stops at any other.
func readTree(dir string, allowed map[string]string) (map[string]string, error) {
	files, tree := map[string]string{}, os.DirFS(dir)
	return files, fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || slices.Contains([]string{".DS_Store", "Thumbs.db", "desktop.ini"}, entry.Name()) { // left by looking at a folder
			return err
		}
		if _, ok := allowed[path]; allowed != nil && !ok {
			return fmt.Errorf("%s is not in the seed; delete it, or give the corpus a folder of its own", path)
		}
		info, err := entry.Info()
		if err == nil && !info.Mode().IsRegular() {
			err = fmt.Errorf("%s is not a regular file", path)
		} else if err == nil {
			err = limit.Data.Check(path, int(info.Size()))
		}
		if err != nil {
			return err
		}
		content, err := fs.ReadFile(tree, path)
		files[path] = string(content)
		return err
	})
}

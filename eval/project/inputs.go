package project

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"cliplan/eval"
	"cliplan/eval/mask"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// Inputs returns a digest of each variable of a finished run, and of each file that it
// read but did not write, so that shards of different runs can be told apart. Secrets,
// the checkout's place and line endings are left out. The engine's Files is from Track.
func Inputs(e *eval.Engine, files []*File, started time.Time) map[string]string {
	var secrets mask.Masker // not the engine's, which also has the canaries of this shard's cases
	for _, s := range e.Secrets() {
		secrets.Add(s.Label, s.Text)
	}
	digest := func(text string) string {
		return fmt.Sprintf("%.8x", sha256.Sum256([]byte(secrets.Mask(strings.ReplaceAll(text, "\r\n", "\n")))))
	}
	here := strings.TrimRight(value.JSON(value.String(e.Files.Dir)), `"`)
	digests, paths := map[string]string{}, e.Files.Used()
	for _, f := range files {
		paths = append(paths, f.Files.Used()...)
		for name, v := range f.Program.Variables() {
			digests[name+" of "+f.Plan.Source.Name] = digest(strings.ReplaceAll(value.JSON(v), here, `".`))
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if info, err := os.Stat(path); err != nil || info.ModTime().After(started) && info.ModTime().Before(time.Now()) {
			continue
		}
		if text, err := e.Files.Text(path, limit.Data); err == nil { // or it is a folder
			digests[e.Files.Name(path)] = digest(text)
		}
	}
	return digests
}

// UnusedInput refuses a value for a variable that no plan has: the default would be tested in
// its place. Of environ, which may be nil, it looks at the variables that are meant for plans.
func UnusedInput(inputs map[string]eval.Input, environ []string, files []*File) error {
	var declared []string
	for _, f := range files {
		for i := 0; f.Plan != nil && i < len(f.Plan.Variables); i++ {
			declared = append(declared, f.Plan.Variables[i].Label())
		}
	}
	// A file of variables, like the environment, may serve several plans, so there only a likely misspelling counts.
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		if !slices.Contains(declared, name) && (inputs[name].Expr == nil || lang.Misspelt(name, declared) != "") {
			return fmt.Errorf("no plan has a variable %q%s", name, lang.Suggest(name, declared))
		}
	}
	const prefix = "CLIPLAN_VAR_"
	for _, entry := range environ {
		entry, ours := strings.CutPrefix(entry, prefix)
		name, _, _ := strings.Cut(entry, "=")
		if !ours || slices.Contains(declared, name) {
			continue
		}
		meant := lang.Misspelt(name, declared)
		_, set := os.LookupEnv(prefix + meant) // on Windows, in any letter case
		if _, given := inputs[meant]; meant != "" && !set && !given {
			return fmt.Errorf("%s%s is set, but no plan has a variable %[2]q; did you mean %[1]s%[3]s?", prefix, name, meant)
		}
	}
	return nil
}

package record

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps"
)

// at is the place of syntax that is only printed.
var at lang.Place

// skeleton builds the plan that runs the command, and returns its case too.
func (r *recorder) skeleton(standIns bool) (file, c *lang.Block) {
	file = &lang.Block{Comment: "Recorded by `cliplan record`. It describes what the command does today, so review it."}
	r.secrets.declare(file, standIns)

	words := r.programWords()
	name := label(strings.TrimSuffix(filepath.Base(r.Args[words-1]), filepath.Ext(r.Args[words-1])), "program")
	command := r.secrets.exprs(r.Args[:words])
	for _, i := range []int{0, words - 1} {
		if word := r.Args[i]; i > 0 || filepath.Base(word) != word {
			if path := r.Files.Abs(word); !filepath.IsAbs(word) || lang.Inside(r.Files.Dir, path) {
				command[i] = at.Path(path)
			}
		}
	}
	file.Add(at, "cli", name).Set("command", at.List(command...))
	if r.From != "" {
		file.Add(at, "seed", "start").Set("from", at.Path(r.Files.Abs(r.From)))
	}
	contract := file.Add(at, "contract", name)
	contract.Set("cli", at.Ref("cli", name))
	if r.From != "" {
		contract.Set("seed", at.Ref("seed", "start"))
	}

	c = contract.Add(at, "case", cmp.Or(r.Name, r.caseName()))
	if len(r.Args) > words {
		c.Set("args", at.List(r.secrets.exprs(r.Args[words:])...))
	}
	r.addSettings(c)
	return file, c
}

func (r *recorder) addSettings(c *lang.Block) {
	var env, inputs []lang.Item
	for _, setting := range r.Env {
		name, text, _ := strings.Cut(setting, "=")
		env = append(env, at.Item(name, r.secrets.exprs([]string{text})[0]))
	}
	if env != nil {
		c.Set("env", at.Object(env...))
	}
	for _, path := range r.named(os.FileMode.IsRegular) {
		inputs = append(inputs, at.Item(path, at.Call("file", at.Path(r.Files.Abs(path)))))
	}
	if inputs != nil {
		c.Set("write", at.Object(inputs...))
	}
	if r.Stdin != "" {
		c.Set("stdin", at.Call("file", at.Path(r.Files.Abs(r.Stdin))))
	}
	if r.Network != "" {
		c.Set("network", at.Quote(r.Network))
	}
	if r.Timeout > 0 {
		c.Set("timeout", at.Quote(r.Timeout.String()))
	}
}

// programWords counts the arguments that name the program: one, or an interpreter
// with all up to its script. A script runs where it is, beside what it imports.
func (r *recorder) programWords() int {
	if steps.IsInterpreter(r.Args[0]) {
		for i, arg := range r.Args[1:] {
			if slices.Contains([]string{"-c", "-e", "-m", "-p"}, arg) {
				break
			}
			if info, err := os.Stat(r.Files.Abs(arg)); err == nil && info.Mode().IsRegular() {
				return i + 2
			}
		}
	}
	return 1
}

// named returns the arguments that name something of a type in the working directory.
// The command gets a copy of such a file, so it cannot harm the original.
func (r *recorder) named(is func(os.FileMode) bool) (paths []string) {
	for _, arg := range r.Args[r.programWords():] {
		if strings.HasPrefix(arg, "-") {
			_, arg, _ = strings.Cut(arg, "=")
		}
		path := filepath.ToSlash(filepath.Clean(arg))
		if info, err := os.Stat(r.Files.Abs(path)); r.From == "" && filepath.IsLocal(arg) && err == nil && is(info.Mode()) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// notes says how the recorded runs may differ from one in the user's own shell.
func (r *recorder) notes() (notes []string) {
	for _, path := range r.named(os.FileMode.IsDir) {
		notes = append(notes, "the command ran in a private folder, without your "+path+"/; to give it a copy of a folder, use --from")
	}
	for _, arg := range r.Args[r.programWords():] {
		if _, err := os.Stat(arg); err == nil && filepath.IsAbs(arg) && lang.Inside(r.Files.Dir, arg) {
			notes = append(notes, arg+" is an absolute path, so the case uses the original, and only on this machine; a relative one gets a copy")
		}
	}
	if exit := r.samples[0].fields.Get("exit"); !value.Equal(exit, value.Int(0)) {
		notes = append(notes, "the command exited with "+value.JSON(exit)+", and the case expects that; if it missed your files or variables, see --from and --env")
	}
	return notes
}

// caseName joins the first arguments, up to one that is not a plain word.
func (r *recorder) caseName() string {
	var words []string
	for _, arg := range r.Args[r.programWords():] {
		word := strings.TrimLeft(arg, "-")
		if len(words) == 3 || len(word) < 2 || len(word) > 20 || !value.IsIdentifier(word) || r.secrets.hide(arg) != arg {
			break
		}
		words = append(words, word)
	}
	return label(strings.Join(words, "_"), "runs")
}

// label makes an identifier of text.
func label(text, fallback string) string {
	text = strings.Trim(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(text), "_"), "_")
	if !value.IsIdentifier(text) {
		return fallback
	}
	return text
}

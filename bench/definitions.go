package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// validateAll judges every file in one Node process. A file on which asl-validator
// throws is one that it has refused.
const validateAll = `const fs = require("fs"), [program, ...files] = process.argv.slice(2);
const load = require("module").createRequire(fs.realpathSync(program));
const validate = load("../src/validator.js"), yaml = load("yaml");
for (const file of files) {
  const text = fs.readFileSync(file, "utf8");
  let valid = false;
  try { valid = validate(/\.ya?ml$/.test(file) ? yaml.parse(text) : JSON.parse(text)).isValid; } catch {}
  console.log(valid ? "accepted" : "refused", file);
}
`

// definitionsRace lints the definitions in the folder that BENCH_DEFINITIONS names,
// of which one is invalid. The tools' verdicts differ, so only the files judged are counted.
func definitionsRace(d *Desk) []Tool {
	files, err := copyDefinitions(d)
	if errors.Is(err, fs.ErrNotExist) {
		missing := Tool{Name: "asl-validator", Missing: noDefinitions}
		return []Tool{missing, missing}
	}
	d.err = errors.Join(d.err, err)
	ours := Tool{
		Name: "cliplan", Args: slices.Concat([]string{d.cliplan, "lint", "--format", "json"}, files), Exit: 1, Cases: len(files) - 1,
		Passed: func(stdout, _ string) (int, error) {
			var report struct {
				Diagnostics []struct{ Severity, File string }
			}
			err, refused := json.Unmarshal([]byte(stdout), &report), map[string]bool{}
			for _, found := range report.Diagnostics {
				if found.Severity == "error" {
					refused[found.File] = true
				}
			}
			return len(files) - len(refused), err
		},
	}
	peer := Find(Tool{
		Name: "asl-validator", Args: []string{"asl-validator"}, Cases: len(files), Passed: Lines("^(accepted|refused) "), Target: Target{Faster: 10}, Slow: true,
	}, "npm install asl-validator@4.0.0")
	peer.Args = slices.Concat([]string{"node", d.Write("validate.js", validateAll)}, peer.Args, files)
	return []Tool{ours, peer}
}

const noDefinitions = "no definitions; name their folder in BENCH_DEFINITIONS"

func copyDefinitions(d *Desk) (names []string, err error) {
	folder := cmp.Or(os.Getenv("BENCH_DEFINITIONS"), "../../shared/corpus/asl-real")
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".json", ".yaml", ".yml", ".asl"}, filepath.Ext(path)) {
			return err
		}
		content, err := os.ReadFile(path)
		if text := string(content); strings.Contains(text, "StartAt") && !strings.Contains(text, "AWS::") {
			names = append(names, d.Write(fmt.Sprint(len(names), "-", entry.Name()), text))
		}
		return err
	})
	return names, err
}

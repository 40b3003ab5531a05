package steps

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/proc"
)

// CLI returns the kind that declares a program.
func CLI() eval.Kind {
	return eval.Kind{
		Schema: lang.Schema{
			Name: "cli", Declaration: true, Provides: FolderNames(),
			Doc: "A program for other steps to run. `root` and `home` are those of the case that runs it.",
			Example: `cli "notes" {
  command = ["../dist/notes", "--no-color"]
  env     = { NOTES_DIR = "${root}/data" }
  version = "1.4.0"
}`,
			Attrs: slices.Concat([]lang.Attr{
				{Name: "command", Type: lang.Command, Required: true,
					Doc: "The program and its first arguments. Entries that start with `./` or `../` are relative to this file; a bare name is looked up on `PATH`."},
				{Name: "version", Type: cty.String, Doc: "The version that the program must print, as a whole word, before any step uses it."},
				{Name: "version_args", Type: cty.List(cty.String), Default: value.List{value.String("--version")}, Doc: "The arguments that make it print its version."},
			}, Settings("env", "inherit_env")),
		},
		Check: func(b *eval.Block) hcl.Diagnostics {
			return slices.Concat(checkCommand(b), CheckVersion(b), CheckSettings(b))
		},
		Run: runCLI,
	}
}

func checkCommand(b *eval.Block) hcl.Diagnostics {
	if command, known := b.Value("command").(value.List); known && (len(command) == 0 || command[0] == value.String("")) {
		return b.Errorf("command", "type", `command needs a program, as in ["git", "status"]`)
	}
	return nil
}

// CheckVersion refuses a version that would pin nothing, as an empty variable gives.
func CheckVersion(b *eval.Block) hcl.Diagnostics {
	if version, known := b.Value("version").(value.String); known && strings.TrimSpace(string(version)) == "" {
		return b.Errorf("version", "nothing-checked", "version is empty, so any would do; for no check, give null")
	}
	return nil
}

func runCLI(ctx context.Context, b *eval.Block) (eval.Result, error) {
	if diags := CheckVersion(b); diags != nil {
		return eval.Result{}, diags
	}
	version := strings.TrimSpace(b.String("version")) // as file("VERSION") gives it
	if version == "" {
		return eval.Result{}, nil
	}
	folder, err := OpenFolder(b)
	if err != nil {
		return eval.Result{}, err
	}
	result := eval.Result{Close: folder.Close}
	launch, err := folder.LaunchArgs(b, slices.Concat(b.Strings("command"), b.Strings("version_args")))
	if err != nil {
		return result, err
	}
	ended, err := proc.Run(ctx, launch.Command)
	if err != nil {
		return result, err
	}
	result.Failures, result.Explain = launch.Judge(ended), launch.Explain(ended)
	switch {
	case ended.Killed != nil:
	case ended.Exit != 0:
		result.Failures = append(result.Failures, b.Failure("version", "asked for its version, the program exited with %d; if it takes other arguments for that, set version_args", ended.Exit))
	case !NamesVersion(ended.Stdout+"\n"+ended.Stderr, version):
		result.Failures = append(result.Failures, b.Failure("version", "the program is not version %s", version))
	}
	return result, nil
}

// NamesVersion reports whether text holds a version, and not just one that it is part
// of: 1.2.3 is in "v1.2.3." and "go1.2.3+abc", but not in "11.2.3" or "1.2.3-rc1".
func NamesVersion(text, version string) bool {
	for from := 0; ; from++ {
		at := strings.Index(text[from:], version)
		if at < 0 {
			return false
		}
		from += at
		before, after := strings.TrimSuffix(text[:from], "."), text[from+len(version):]
		if after != "" && (after[0] == '.' || after[0] == '-') {
			after = after[1:]
		}
		continues := after != "" && (unicode.IsDigit(rune(after[0])) || unicode.IsLetter(rune(after[0])))
		if !continues && (before == "" || !unicode.IsDigit(rune(before[len(before)-1]))) {
			return true
		}
	}
}

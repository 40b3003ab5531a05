// Package install is the kind that installs a package as its users would, into a
// private prefix, and tries what it got.
package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps"
)

// Kind returns the kind install.
func Kind() eval.Kind {
	texts := cty.List(cty.String)
	return eval.Kind{
		Schema: lang.Schema{
			Name: "install", Group: "ux", Timeout: 10 * time.Minute,
			Doc: "An installation into a fresh prefix and home. Its stages stop at the first that fails: the manager's version, the install, the launchers, the program's version, and a first command, " +
				"whose result the step has. A package with dependencies to fetch needs `network = \"any\"`. Unless `timeout` is set, each stage has 3 minutes.",
			Example: `install "notes" {
  for_each     = ["npm", "pnpm", "bun"]
  manager      = each.value
  tarball      = "../dist/notes-1.4.0.tgz"
  upgrade_from = "../dist/notes-1.3.0.tgz"

  before_upgrade = ["add", "milk"]
  args           = ["list"]
  expect {
    stdout   = containing("milk")
    warnings = []
  }
}`,
			Provides: append(steps.FolderNames(),
				lang.Field{Name: "prefix", Type: cty.String, Doc: "The empty folder to install into."},
				lang.Field{Name: "package", Type: cty.String, Doc: "For `command`: what is being installed, which is first `upgrade_from` if there is one."}),
			Attrs: append([]lang.Attr{
				{Name: "manager", Type: cty.String, Required: true, Doc: "`npm`, `pnpm`, `bun` or `go`; or any name, with `command`. Use `for_each` for several."},
				{Name: "tarball", Type: lang.Path, Doc: "The packed file to install. An npm package's `package.json` gives the defaults for `bin` and `version`."},
				{Name: "package", Type: cty.String, Doc: "In place of `tarball`: a Go package's folder, starting with `./` or `../`, or a name for the manager to fetch."},
				{Name: "upgrade_from", Type: cty.String, Doc: "An older tarball or package, which is installed and checked first, in the same prefix."},
				{Name: "before_upgrade", Type: texts, Doc: "Arguments for the older program, to make state that the newer must read."},
				{Name: "command", Type: lang.Command, Doc: "The command that installs `package` into `prefix`, for a manager that cliplan does not know or for other flags."},
				{Name: "bin_dir", Type: cty.String, Doc: "Where that command puts launchers, from `prefix`. By default `bin`."},
				{Name: "bin", Type: cty.String, Doc: "The launcher to run."},
				{Name: "version", Type: cty.String, Doc: "The version that it must print, as a whole word."},
				{Name: "version_args", Type: texts, Default: value.List{value.String("--version")}, Doc: "The arguments that make it print its version; `[]` if there are none."},
				{Name: "args", Type: texts, Doc: "The arguments of the first command. Without them, the result is that of `version_args`."},
			}, steps.Settings("env", "inherit_env", "seed", "write", "network", "canaries", "allow_canaries")...),
			Result: append(steps.ProgramFields(),
				lang.Field{Name: "launcher", Type: cty.String, Doc: "The installed program's path, so that a `cli` can run a whole contract on it."},
				lang.Field{Name: "warnings", Type: texts, Doc: "The lines in which the manager warned, as of blocked install scripts. They are reported, and fail only if `expect` says so."},
				lang.Field{Name: "manager_version", Type: cty.String, Doc: "The manager's version, to pin it; \"\" with `command`."},
				lang.Field{Name: "sha256", Type: cty.String, Doc: "The tarball's digest, or \"\"."}),
		},
		Check: check,
		Run:   run,
	}
}

func check(b *eval.Block) hcl.Diagnostics {
	diags := append(steps.CheckSettings(b), steps.CheckVersion(b)...)
	name := b.String("manager")
	switch {
	case b.Has("tarball") == b.Has("package"):
		return append(diags, b.Errorf("", "missing-setting", "an install step takes either tarball or package")...)
	case b.Has("before_upgrade") && !b.Has("upgrade_from"):
		return append(diags, b.Errorf("before_upgrade", "missing-setting", "before_upgrade needs upgrade_from")...)
	case b.Has("version") && b.Known("version_args") && len(b.Strings("version_args")) == 0:
		return append(diags, b.Errorf("version", "unused-setting", "with no version_args, nothing would check this version")...)
	case b.Has("command") || !b.Known("manager"):
	case !slices.Contains(managerNames(), name):
		return append(diags, b.Errorf("manager", "unknown-name", "give the command that installs with %q, which cliplan does not know%s", name, lang.Suggest(name, managerNames()))...)
	case name == "go" && b.Has("tarball"):
		return append(diags, b.Errorf("tarball", "type", `go installs a package, such as package = "../cmd/notes"`)...)
	}
	for _, setting := range []string{"tarball", "package", "upgrade_from"} {
		if path, local := locate(b, setting); local {
			err := b.Engine().Files.Allowed(path)
			if err == nil {
				_, err = os.Stat(path)
			}
			if err != nil {
				diags = append(diags, b.Unreadable(setting, fmt.Errorf("cannot install %s: %w", b.Engine().Files.Name(path), cmp.Or(errors.Unwrap(err), err)))...)
			}
		}
	}
	return diags
}

func run(ctx context.Context, b *eval.Block) (eval.Result, error) {
	folder, err := steps.OpenFolder(b)
	if err != nil {
		return eval.Result{}, err
	}
	in := &installation{block: b, folder: folder, prefix: filepath.Join(folder.Home, "prefix"), figures: value.NewObject(4)}
	b.Provide("prefix", value.String(in.prefix))
	if diags := check(b); diags != nil {
		return eval.Result{Close: folder.Close}, diags
	}
	result, err := in.run(ctx)
	if errors.Is(err, errStageFailed) {
		result, err = in.failed, nil
	}
	in.figures.Set("warnings", value.Strings(in.warnings))
	if result.Values != nil {
		result.Values.Set("launcher", value.String(in.launcher))
		for _, name := range []string{"warnings", "manager_version", "sha256"} {
			result.Values.Set(name, in.figures.Get(name))
		}
	}
	for _, warning := range in.warnings {
		b.Engine().Note(b.Address() + ": " + warning)
	}
	result.Close, result.Details = folder.Close, &report.Details{Figures: in.figures.With("stages", in.stages)}
	return result, err
}

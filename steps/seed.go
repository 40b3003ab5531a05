package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/steps/proc"
)

// Seed returns the kind that prepares the content of private folders.
func Seed() eval.Kind {
	forRuns := Settings("cli", "env", "inherit_env", "network", "canaries", "allow_canaries", "leak_rules", "write_mode")
	forRuns[0].Required = false
	return eval.Kind{
		Schema: lang.Schema{
			Name: "seed", Group: "seed", Declaration: true, Order: lang.InOrder,
			Doc: "State to start from. It is prepared once, from `seed`, `from`, `files` and the `run` blocks in that order, and each case gets a fresh copy. " +
				"Where a text file names the seed's `root` or `home`, a copy names its own. It may hold no link that leaves it and no `.git` pointer file.",
			Example: `cli "git" { command = ["git"] }

seed "repository" {
  cli   = cli.git
  files = { "README.md" = "# Demo\n", "~/.gitconfig" = "[init]\ndefaultBranch = main\n" }

  run "init" { args = ["init"] }
  run "add" { args = ["add", "."] }
}`,
			Attrs: slices.Concat([]lang.Attr{
				{Name: "seed", Type: lang.Ref("seed"), Doc: "Another seed to build on."},
				{Name: "from", Type: lang.Path, Doc: "A folder whose content is copied into `root`. The copies can be written to."},
				{Name: "files", Type: cty.Map(cty.String), Doc: programSetting("write").Doc},
			}, forRuns),
			Provides: FolderNames(), Result: FolderNames(), Child: runSchema(),
		},
		Check: checkSeed,
		Run:   runSeed,
	}
}

func checkSeed(b *eval.Block) hcl.Diagnostics {
	diags := append(CheckSettings(b), checkFolderKeys(b, "files", b.Object("files").Keys())...)
	if from, files := b.String("from"), b.Engine().Files; from != "" {
		err := files.Allowed(from)
		if err == nil {
			err = proc.CheckSource(from)
		}
		if err != nil {
			diags = append(diags, b.Unreadable("from", cannotCopy(files, from, err))...)
		}
	}
	return diags
}

func cannotCopy(files *lang.Files, from string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot copy the folder %s: %w", files.Name(from), err)
}

// A preparedSeed is the Handle of a seed. Its copies are there once the runs have finished.
type preparedSeed struct{ copies *proc.Seed }

func runSeed(_ context.Context, b *eval.Block) (eval.Result, error) {
	folder, err := OpenFolder(b)
	if err != nil {
		return eval.Result{}, err
	}
	seed := &preparedSeed{}
	result := folder.shared()
	result.Handle = seed
	result.Finish = func() (last eval.Result) {
		var err error
		if seed.copies, err = folder.Freeze(); err != nil {
			last.Failures = []report.Failure{b.Failure("", "%v", err)}
		}
		return last
	}
	result.Close = func(ctx context.Context) (err error) {
		if seed.copies == nil {
			return folder.Close(ctx)
		}
		// A plan that hands out the seed's own folder means it to be used.
		if key := seed.copies.Disturbed(folder.Folder); key != "" && !b.IsRead("root") && !b.IsRead("home") {
			err = eval.Failed(b.Failure("", "a case changed %q in the seed itself, so the cases were not independent; if a binary file stores the seed's path, make that file in a run of each case", key))
		}
		return errors.Join(err, seed.copies.Close(), folder.Close(ctx))
	}
	if from := b.String("from"); from != "" {
		if err := folder.Copy(from); err != nil {
			return result, b.Unreadable("from", cannotCopy(b.Engine().Files, from, err))
		}
	}
	return result, folder.put(b, "files")
}

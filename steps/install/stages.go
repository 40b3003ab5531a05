package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps"
	"cliplan/steps/proc"
)

// An installation is one step under way.
type installation struct {
	block  *eval.Block
	folder *steps.Folder
	prefix string
	manager

	launcher string
	warnings []string
	stages   value.List
	figures  *value.Object
	failed   eval.Result // of the stage that ended it, if one did
}

const stageTimeout = 3 * time.Minute

var errStageFailed = errors.New("a stage failed")

func (in *installation) run(ctx context.Context) (result eval.Result, err error) {
	b := in.block
	setting := "package"
	if b.Has("tarball") {
		setting = "tarball"
	}
	wanted, err := readPackage(ctx, b, setting)
	if err != nil {
		return result, err
	}
	wanted.version = cmp.Or(strings.TrimSpace(b.String("version")), wanted.version)
	in.figures.Set("package", value.String(cmp.Or(wanted.name, wanted.shown)))
	in.figures.Set("version", value.String(wanted.version))
	in.figures.Set("sha256", value.String(wanted.sha256))
	if in.manager, err = newManager(ctx, b, in.prefix); err != nil {
		return result, err
	}
	if err := os.MkdirAll(in.prefix, 0o700); err != nil {
		return result, err
	}
	in.figures.Set("manager_version", value.String(""))
	if !b.Has("command") {
		_, ended, err := in.stage(ctx, "asking the manager's version", "manager", in.folder.Root, in.versionCommand)
		if err != nil {
			return result, err
		}
		in.figures.Set("manager_version", value.String(versionIn(ended.Stdout)))
	}
	if b.Has("upgrade_from") {
		if err := in.installOlder(ctx, wanted); err != nil {
			return result, err
		}
	}
	if err := in.install(ctx, wanted); err != nil {
		return result, err
	}
	args := b.Strings("version_args")
	if b.Has("args") {
		args = b.Strings("args")
	}
	launch, err := in.launch(append([]string{in.launcher}, args...))
	if err != nil {
		return result, err
	}
	ctx, cancel := in.forStage(ctx)
	defer cancel()
	if result, err = launch.Run(ctx); err == nil && result.Values != nil {
		in.record("the first command", launch, result.Values.Get("exit"), result.Values.Get("duration"))
	}
	return result, err
}

// forStage keeps a stage that hangs from taking all the time of the step, unless the plan has set that.
func (in *installation) forStage(ctx context.Context) (context.Context, context.CancelFunc) {
	if in.block.Has("timeout") {
		return context.WithCancel(ctx)
	}
	return eval.Within(ctx, stageTimeout)
}

func (in *installation) record(stage string, launch *steps.Launch, exit, duration value.Value) {
	in.stages = append(in.stages, value.ObjectOf(
		value.M("stage", value.String(stage)), value.M("command", value.String(launch.String())), value.M("exit", exit), value.M("duration", duration)))
}

func (in *installation) installOlder(ctx context.Context, wanted pack) error {
	older, err := readPackage(ctx, in.block, "upgrade_from")
	switch {
	case err != nil:
		return err
	case older.name != wanted.name && older.name != "" && wanted.name != "":
		return in.block.Errorf("upgrade_from", "type", "this is the package %q, so %q would not upgrade it", older.name, wanted.name)
	case older.target == wanted.target || older.sha256 != "" && older.sha256 == wanted.sha256:
		return in.block.Errorf("upgrade_from", "nothing-checked", "this is the very package that is to be installed, so nothing would be upgraded")
	}
	if err = in.install(ctx, older); err == nil && in.block.Has("before_upgrade") {
		_, _, err = in.stage(ctx, "the command before the upgrade", "before_upgrade", in.folder.Root, append([]string{in.launcher}, in.block.Strings("before_upgrade")...))
	}
	return err
}

// install puts one package in place, and checks its launchers and its version.
func (in *installation) install(ctx context.Context, p pack) error {
	b := in.block
	bin := cmp.Or(b.String("bin"), p.mainBin())
	if bin == "" && (p.name == "" || len(p.bins) > 0) {
		return b.Errorf(p.setting, "missing-setting", "set bin to the name of the launcher to run")
	}
	dir, command := in.command(p, in.folder.Root)
	if b.Has("command") {
		dir, command = in.folder.Root, b.With("package", value.String(p.target)).Strings("command")
	}
	launch, ended, err := in.stage(ctx, "installing "+p.shown, p.setting, dir, command)
	if p.setting != "upgrade_from" {
		in.warnings = warningsIn(b.Engine().Mask.Mask(ended.Stdout + "\n" + ended.Stderr))
	}
	if err != nil {
		return err
	}
	if bin == "" {
		return in.fail(launch, ended, b.Failure(p.setting, `%s installs no launcher: its package.json has no "bin"; if it has "directories.bin", set bin to the one to run`, p.shown))
	}
	for _, name := range append(slices.Clone(p.bins), bin) {
		if in.launcher, err = proc.LookPath(name, in.binDir, proc.Env{"PATH=" + in.binDir, "PATHEXT=" + os.Getenv("PATHEXT")}); err != nil {
			return in.fail(launch, ended, b.Failure(p.setting, "installing %s left no launcher %q that can be run%s", p.shown, name, in.launchers()))
		}
	}
	args := b.Strings("version_args")
	if p.version == "" || len(args) == 0 {
		return nil
	}
	launch, ended, err = in.stage(ctx, "asking the version of "+p.shown, "version_args", in.folder.Root, append([]string{in.launcher}, args...))
	if err == nil && !steps.NamesVersion(versionLine(ended.Stdout+"\n"+ended.Stderr, p.version), p.version) {
		return in.fail(launch, ended, b.Failure(p.setting, "the installed program does not say that it is version %s", p.version))
	}
	return err
}

func (in *installation) launchers() string {
	entries, _ := os.ReadDir(in.binDir) // a missing folder holds none
	names := seq.Map(entries, os.DirEntry.Name)
	if len(names) == 0 {
		return "; is the program's file in the package?"
	}
	return "; the folder of launchers holds " + strings.Join(names, ", ")
}

func (in *installation) launch(args []string) (*steps.Launch, error) {
	launch, err := in.folder.LaunchArgs(in.block, args)
	if err != nil {
		return nil, err
	}
	env := &launch.Command.Env
	env.Set("PATH", in.binDir+string(filepath.ListSeparator)+env.Get("PATH"))
	for _, entry := range in.env { // the plan's own env wins
		if name, text, _ := strings.Cut(entry, "="); in.block.Object("env").Get(name) == nil {
			env.Set(name, text)
		}
	}
	return launch, nil
}

// stage runs a command that must succeed. A failure is shown at a setting.
func (in *installation) stage(ctx context.Context, name, setting, dir string, args []string) (*steps.Launch, proc.Result, error) {
	launch, err := in.launch(args)
	if err != nil {
		return nil, proc.Result{}, err
	}
	launch.Command.Dir = dir
	ctx, cancel := in.forStage(ctx)
	defer cancel()
	ended, err := proc.Run(ctx, launch.Command)
	if err != nil && len(args) > 0 && args[0] == in.launcher { // the package's fault, where a missing manager is the machine's
		in.failed = eval.Result{Failures: []report.Failure{in.block.Failure("", "%s: %v", name, err)}}
		return launch, ended, errStageFailed
	} else if err != nil {
		return launch, ended, err
	}
	in.record(name, launch, value.Int(ended.Exit), value.Duration(ended.Duration))
	failures := launch.Judge(ended)
	if ended.Exit != 0 && ended.Killed == nil {
		failure := in.block.Failure(setting, "%s failed: the command %s", name, steps.Ending(ended))
		if launch.Command.Network == proc.NoNetwork && wantsNetwork(ended.Stdout+ended.Stderr) {
			failure.Marks[0].Text = fmt.Sprintf("it has dependencies to fetch; if this is meant, set network = %q", proc.AnyNetwork)
		}
		failures = append(failures, failure)
	}
	if failures != nil {
		return launch, ended, in.fail(launch, ended, failures...)
	}
	return launch, ended, nil
}

func (in *installation) fail(launch *steps.Launch, ended proc.Result, failures ...report.Failure) error {
	in.failed = eval.Result{Failures: failures, Explain: launch.Explain(ended)}
	return errStageFailed
}

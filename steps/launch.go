package steps

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
	"cliplan/steps/proc"
)

// A Launch is a command that is ready to start, with the block that asked for it.
type Launch struct {
	Command proc.Command

	program []string // the command of its cli, if it has one
	block   *eval.Block
	folder  *Folder       // nil for a helper
	sends   []*eval.Block // one for each of Command.Sends
	leaks   leakPolicy
}

// Launch prepares the program that a setting of b refers to, such as "cli", to run
// in the folder with b's args and other Settings.
func (f *Folder) Launch(b *eval.Block, setting string) (*Launch, error) {
	cli := b.Ref(setting)
	if cli == nil {
		if err := b.Err(); err != nil {
			return nil, err
		}
		return nil, b.Errorf(setting, "missing-setting", "this %s needs the setting %q", b.Type(), setting)
	}
	command := cli.Strings("command")
	args := command
	if isSet(b, "args") {
		args = append(args, b.Strings("args")...)
	}
	l, err := f.launch(b, args, cli, b)
	if err == nil {
		l.program = command
	}
	return l, err
}

// LaunchArgs is Launch for a command that is given in full.
func (f *Folder) LaunchArgs(b *eval.Block, args []string) (*Launch, error) {
	return f.launch(b, args, b)
}

func (f *Folder) launch(b *eval.Block, args []string, environments ...*eval.Block) (l *Launch, err error) {
	l = &Launch{block: b, folder: f, Command: proc.Command{Args: args, Dir: f.Root, Env: f.Env(), Folder: f.Folder}}
	c := &l.Command
	if c.Terminal = isSet(b, "tty") && b.Bool("tty"); c.Terminal {
		c.Env.Set("TERM", "xterm-256color")
	}
	for _, from := range environments {
		applyEnv(&c.Env, from)
	}
	if isSet(b, "dir") && b.String("dir") != "" {
		if c.Dir, err = f.Dir(f.Key(b.String("dir"))); err != nil {
			return nil, b.Errorf("dir", "path", "cannot run there: %v", err)
		}
	}
	if b.Syntax().Schema.Attr("network") != nil {
		c.Network = proc.Network(max(slices.Index(proc.Networks(), b.String("network")), 0))
	}
	if err := l.readInput(); err != nil {
		return nil, err
	}
	if l.leaks, err = readLeakPolicy(b); err != nil {
		return nil, err
	}
	if err := b.Err(); err != nil {
		return nil, err
	}
	return l, requireGuard(b.Engine(), c.Network)
}

// Helper prepares a trusted command, to run in the plan's folder with the caller's
// environment and network. It reads b's env and stdin.
func Helper(b *eval.Block, args []string) (*Launch, error) {
	l := &Launch{block: b, Command: proc.Command{Args: args, Dir: b.Dir(), Env: os.Environ(), Network: proc.AnyNetwork}}
	l.Command.Env.Unset("PWD") // it names the caller's folder, and a shell sets its own
	maskCallersSecrets(b.Engine())
	applyEnv(&l.Command.Env, b)
	if err := l.readInput(); err != nil {
		return nil, err
	}
	return l, b.Err()
}

func applyEnv(env *proc.Env, b *eval.Block) {
	if isSet(b, "inherit_env") {
		env.Inherit(b.Strings("inherit_env")...)
		maskCallersSecrets(b.Engine())
	}
	if !isSet(b, "env") {
		return
	}
	for name, v := range b.Object("env").All() {
		if text, ok := v.(value.String); ok {
			env.Set(name, string(text))
		} else {
			env.Unset(name)
		}
	}
}

// readInput takes stdin, and the dialogue of the innermost block that has one.
func (l *Launch) readInput() error {
	if isSet(l.block, "stdin") {
		l.Command.Stdin = l.block.String("stdin")
	}
	for _, b := range l.block.AllBlocks("send") {
		if len(l.sends) > 0 && b.Address() != l.sends[0].Address() {
			break
		}
		send, diags := readSend(b)
		if diags != nil {
			return diags
		}
		l.sends, l.Command.Sends = append(l.sends, b), append(l.Command.Sends, send)
	}
	return nil
}

func requireGuard(engine *eval.Engine, network proc.Network) error {
	if network == proc.AnyNetwork {
		return nil
	}
	err := proc.GuardError()
	if err != nil && engine.RequireGuard {
		return fmt.Errorf("--require-guard was given, and the network guard is not available: %w", err)
	} else if err != nil {
		engine.Note("the network guard is not available, so programs could use the network unseen: " + err.Error())
	}
	return nil
}

// outputFields declares what every program that has ended gives.
func outputFields() []lang.Field {
	return []lang.Field{
		{Name: "exit", Type: cty.Number, Default: value.Int(0), Doc: "The exit code; after a signal, 128 plus its number."},
		{Name: "signal", Type: cty.String, Doc: "The signal that ended the program, such as `SIGINT`, or null. Expecting one takes the place of `exit = 0`."},
		{Name: "stdout", Type: cty.String, Doc: "The standard output, byte for byte."},
		{Name: "stderr", Type: cty.String, Doc: "The standard error, byte for byte."},
		{Name: "json", Type: lang.Data, Doc: "`stdout` as exactly one JSON value."},
		{Name: "duration", Type: lang.Duration, Doc: "The real time that the program took."},
	}
}

// ProgramFields declares the result of Run in a private folder.
func ProgramFields() []lang.Field {
	files := lang.Field{Name: "files", Type: cty.Map(lang.Data), Partial: true,
		Doc: "The text of each file, by path under `root`, or under `home` with `~/`. A folder is the sorted list of its entries. Only the paths named are checked, unless they stand in `exactly()`."}
	return slices.Concat(outputFields(), []lang.Field{files}, FolderNames())
}

// Run runs the program to its end.
func (l *Launch) Run(ctx context.Context) (eval.Result, error) {
	ended, err := proc.Run(ctx, l.Command)
	if err != nil {
		return eval.Result{}, err
	}
	if isSet(l.block, "crlf_as_lf") && l.block.Bool("crlf_as_lf") {
		ended.Stdout, ended.Stderr = strings.ReplaceAll(ended.Stdout, "\r\n", "\n"), strings.ReplaceAll(ended.Stderr, "\r\n", "\n")
	}
	result := eval.Result{Failures: l.Judge(ended), Explain: l.Explain(ended)}
	// Cut-off output proves nothing, and a diff would show what a leak rule found.
	if ended.Killed != nil || len(result.Failures) > 0 && l.leaks.patternIn(ended) {
		return result, nil
	}
	fields := []value.Member{
		value.M("exit", value.Int(ended.Exit)), value.M("signal", value.Null{}),
		value.M("stdout", value.String(ended.Stdout)), value.M("stderr", value.String(ended.Stderr)),
		value.M("duration", value.Duration(ended.Duration)),
	}
	if ended.Signal != "" {
		fields[1].Value, result.Defaults = value.String(ended.Signal), l.signalDefaults(ended)
	}
	if l.folder != nil {
		result.Root, fields = l.folder.Root, append(fields, l.folder.paths()...)
	}
	result.Values = value.ObjectOf(fields...)
	result.Compute = l.compute(ended.Stdout)
	return result, nil
}

func (l *Launch) compute(stdout string) func(string, value.Value) (value.Value, error) {
	var early value.Value
	var earlyErr error
	if l.folder != nil && l.block.IsRead("files") { // by then, a later run may have changed them
		early, earlyErr = l.folder.files(nil)
	}
	return func(name string, want value.Value) (value.Value, error) {
		switch {
		case name == "json":
			return l.decode(stdout)
		case name != "files":
			return nil, nil
		case want == nil && (early != nil || earlyErr != nil):
			return early, earlyErr
		}
		return l.folder.files(want)
	}
}

// signalDefaults adapts the default checks to a program that a signal ended. A
// loose check of its exit code, such as not(0), is not to let a crash pass.
func (l *Launch) signalDefaults(ended proc.Result) map[string]value.Value {
	b := l.block
	if b.Expects("signal") {
		return map[string]value.Value{"exit": nil}
	}
	sent := slices.ContainsFunc(l.Command.Sends, func(s proc.Send) bool { return string(s.Signal) == ended.Signal })
	if b.Expects("exit") && !sent {
		if want, _ := b.Expect().Eval("exit"); want.Kind() == value.MatcherKind {
			return map[string]value.Value{"signal": value.Null{}}
		}
	}
	return nil
}

func (l *Launch) decode(stdout string) (value.Value, error) {
	decoded, err := value.ParseJSON(stdout)
	switch {
	case err == nil:
		return decoded, nil
	case stdout == "":
		return nil, errors.New("stdout is not JSON: it is empty")
	case l.block.Private():
		return nil, errors.New("stdout is not JSON")
	}
	// The error quotes text from where decoding stopped, which may be inside a secret.
	if _, err = value.ParseJSON(l.hide(stdout)); err == nil {
		return nil, errors.New("stdout is not JSON: a secret in it is not valid there")
	}
	return nil, fmt.Errorf("stdout is not JSON: %w", err)
}

// Judge returns what fails a program whatever the plan expects of it: a timeout,
// too much output, a missing script, a use of the network, a prompt that never came, a leak.
func (l *Launch) Judge(ended proc.Result) []report.Failure {
	var failures []report.Failure
	b := l.block
	if _, tooLong := errors.AsType[*limit.Error](ended.Killed); tooLong {
		failures = append(failures, b.Failure("", "%v", ended.Killed))
	} else if ended.Killed != nil {
		failures = append(failures, b.Failure("timeout", "the program %v, and was killed", ended.Killed))
	}
	if ended.Exit != 0 {
		if script := missingScript(l.program); script != "" {
			failures = append(failures, b.Failure("", "the program never ran: there is no script %s", b.Engine().Files.Name(script)))
		}
	}
	if len(ended.Refused) > 0 {
		failures = append(failures, l.networkFailure(ended.Refused))
	}
	if len(ended.Unsent) > 0 && len(ended.Unsent) <= len(l.sends) {
		send := l.sends[len(l.sends)-len(ended.Unsent)]
		failures = append(failures, send.Failure("after", "the program never printed %q", l.hide(ended.Unsent[0].After)))
	}
	return append(failures, l.leaks.find(b, ended)...)
}

func (l *Launch) networkFailure(refused []proc.Attempt) report.Failure {
	setting, needed := "", proc.Loopback
	if isSet(l.block, "network") {
		setting = "network"
	}
	failure := l.block.Failure(setting, "the program tried to %s", refused[0])
	for i, attempt := range refused {
		if needed = max(needed, attempt.Needs()); i > 0 && i < 5 {
			failure.Detail += "and to " + attempt.String() + "\n"
		}
	}
	failure.Marks[0].Text = fmt.Sprintf("network is %q; if this is meant, set network = %q", l.Command.Network, needed)
	return failure
}

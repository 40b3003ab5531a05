package steps

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"cliplan/eval"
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

	strayScript error // see stray; it is looked for before the program can change the folder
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
	if err != nil {
		return nil, err
	}
	l.program = command
	if script := scriptOf(command); filepath.Ext(script) != "" {
		l.strayScript = l.stray(cli, script)
	}
	return l, l.strayProgram(cli)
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
	l.Command.Env.AnchorPath()
	maskCallersSecrets(b.Engine())
	applyEnv(&l.Command.Env, b)
	if err := l.readInput(); err != nil {
		return nil, err
	}
	return l, b.Err()
}

func applyEnv(env *proc.Env, b *eval.Block) {
	if isSet(b, "inherit_env") {
		path := env.Get("PATH")
		if env.Inherit(b.Strings("inherit_env")...); env.Get("PATH") != path {
			env.AnchorPath()
		}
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

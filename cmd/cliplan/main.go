// Cliplan runs plans: HCL or YAML files that say what a program, a Step Functions
// machine or a Workflow script must do. This package only wires things up: flags,
// logging, and the lists of commands, kinds and translators.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/pflag"

	"cliplan/lang"
)

// A command is one thing that cliplan can be asked to do.
type command struct {
	name    string // one word, or two: "generate test"
	args    string // as usage shows them: "[PATH...]"
	summary string // one line
	doc     string // more, if that is not enough
	hidden  bool   // left out of help and the manual
	json    bool   // its errors are {"error": TEXT}, as those of cli-testing are
	// instead says what to write for flags that another tool's command of this name has.
	instead map[string]string
	// setup declares the flags and returns what to do once they are parsed.
	setup func(*pflag.FlagSet) action
}

// An action's error is printed and gives exit code 2, unless it is an exitCode.
// Diagnostics are shown with their source lines. The context ends on Ctrl-C.
type action func(ctx context.Context, c *caller, args []string) error

// An exitCode ends a command that has already said what there is to say.
type exitCode int

func (e exitCode) Error() string { return fmt.Sprint("exit code ", int(e)) }

// A usageError is a mistake in a command's arguments.
type usageError string

func (e usageError) Error() string { return string(e) }

func main() {
	postponeCollection()
	os.Exit(dispatch(os.Args[1:]))
}

func dispatch(args []string) int {
	c, err := newCaller()
	if err != nil {
		fmt.Fprintln(os.Stderr, "cliplan:", err)
		return 2
	}
	if len(args) == 0 {
		writeOverview(c.stderr)
		return 2
	}
	cmd, args, err := findCommand(args)
	if err != nil {
		return c.conclude(nil, err)
	}
	if len(args) == 1 && len(args[0]) > 1 && args[0][0] == '-' && strings.Contains("0123456789(", args[0][1:2]) {
		args = []string{"--", args[0]} // a negative number, not a flag
	}
	flags, act := cmd.flags(c)
	if err := flags.Parse(args); errors.Is(err, pflag.ErrHelp) {
		return c.conclude(cmd, writeCommandHelp(c.stdout, cmd))
	} else if err != nil {
		return c.conclude(cmd, cmd.flagError(flags, err))
	}
	ending := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
	if signal.Ignored(syscall.SIGHUP) { // by nohup; caught all the same, or the programs under test would ignore it too
		ending = ending[:2]
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), ending...)
	// A second Ctrl-C ends the process at once. One on the heels of the first is the same:
	// timeout(1) and npm pass a signal on to a process that its group also gets.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	// A closed stdout must give an error, not end the process before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	code := c.conclude(cmd, act(ctx, c, flags.Args()))
	if ctx.Err() != nil && code != 0 {
		return 130
	}
	return code
}

// findCommand returns the command that args start with, and the rest. Flags that
// every command has may stand before its name.
func findCommand(args []string) (*command, []string, error) {
	var common []string
	for len(args) > 1 && slices.Contains([]string{"--log-level", "--limit"}, strings.Split(args[0], "=")[0]) {
		n := 2 - min(strings.Count(args[0], "="), 1)
		common, args = append(common, args[:n]...), args[n:]
	}
	if len(args) == 0 {
		return nil, nil, usageError("name a command")
	}
	if alias := map[string]string{"-h": "help", "--help": "help", "--version": "version", "-V": "version"}[args[0]]; alias != "" {
		args = append([]string{alias}, args[1:]...)
	}
	all := commands()
	for words := min(2, len(args)); words > 0; words-- {
		name := strings.Join(args[:words], " ")
		if i := slices.IndexFunc(all, func(cmd command) bool { return cmd.name == name }); i >= 0 {
			return &all[i], append(common, args[words:]...), nil
		}
	}
	var firsts, seconds []string
	for _, cmd := range all {
		first, second, _ := strings.Cut(cmd.name, " ")
		if firsts = append(firsts, first); first == args[0] {
			seconds = append(seconds, second)
		}
	}
	switch {
	case len(seconds) > 0 && len(args) > 1 && (args[1] == "-h" || args[1] == "--help"):
		return findCommand([]string{"help", args[0]})
	case len(seconds) > 0:
		return nil, nil, usageError(fmt.Sprintf("%s needs one of these after it: %s", args[0], strings.Join(seconds, ", ")))
	case lang.IsPlanName(args[0]):
		return nil, nil, usageError(fmt.Sprintf("there is no command %q; did you mean `cliplan run %[1]s`?", args[0]))
	}
	return nil, nil, usageError(fmt.Sprintf("there is no command %q%s", args[0], lang.Suggest(args[0], firsts)))
}

// flags returns the command's flags, with those that every command has, and its action.
func (cmd *command) flags(c *caller) (*pflag.FlagSet, action) {
	flags := newFlagSet()
	act := cmd.setup(flags)
	c.addFlags(flags)
	return flags, act
}

func newFlagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags, flags.Usage = false, func() {}
	return flags
}

func (cmd *command) flagError(flags *pflag.FlagSet, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return usageError(err.Error())
	}
	if other := cmd.instead[unknown.GetSpecifiedName()]; other != "" {
		return usageError(fmt.Sprintf("%v; use %s", err, other))
	}
	var names []string
	flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	if closest := lang.Closest(unknown.GetSpecifiedName(), names); closest != "" {
		return usageError(fmt.Sprintf("%v; did you mean --%s?", err, closest))
	}
	return usageError(err.Error())
}

// conclude prints an action's error and returns the exit code.
func (c *caller) conclude(cmd *command, err error) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if cmd != nil && cmd.json {
		c.sayJSON(cmd, err)
		return 2
	}
	if diags, ok := errors.AsType[hcl.Diagnostics](err); ok {
		c.printDiagnostics(diags)
		return 2
	}
	c.say("%v", err)
	if _, usage := errors.AsType[usageError](err); usage && cmd != nil {
		fmt.Fprintf(c.stderr, "usage: %s\nSee `cliplan %s --help`.\n", cmd.usage(), cmd.name)
	} else if usage {
		fmt.Fprintln(c.stderr, "See `cliplan help`.")
	}
	return 2
}

func (cmd *command) usage() string {
	return strings.TrimSpace("cliplan " + cmd.name + " [flags] " + cmd.args)
}

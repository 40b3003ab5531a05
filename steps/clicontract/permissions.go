package clicontract

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps"
	"cliplan/steps/mcp"
	"cliplan/steps/proc"
)

// How a program says that a permission is denied.
const (
	deniedExit = 5
	deniedCode = "permission_error"
)

// Permissions returns the kind behind the deny key of a cli-contract plan.
func Permissions() eval.Kind {
	names := cty.List(cty.String)
	return eval.Kind{
		Schema: lang.Schema{
			Name: "permissions", Group: "security", Timeout: 10 * time.Minute, Provides: steps.FolderNames(),
			Doc: "The `deny` check of a cli-contract plan, for programs that follow that tool's conventions. " +
				"It takes each command that `commands --json` says reads or writes the service, learns its permission key from `--dry-run`, and denies that key in the file that `config show` names. " +
				"The command must then exit with 5, print nothing on stdout and give `permission_error` on stderr; and so must the `*_read` or `*_write` tool of `mcp serve`.",
			Example: `cli "chat" { command = ["node", "../dist/chat.js"] }

permissions "deny" {
  cli     = cli.chat
  profile = "personal"
  expect { unkeyed = [] }
}`,
			Attrs: append([]lang.Attr{
				{Name: "profile", Type: cty.String, Required: true, Doc: "The profile's name, which the program takes as its first argument."},
				{Name: "run_timeout", Type: lang.Duration, Default: value.Duration(5 * time.Second), Doc: "The time for one run of the program, or one call of a tool."},
			}, steps.Settings("cli", "seed", "env", "inherit_env", "canaries", "leak_rules")...),
			Result: []lang.Field{
				{Name: "denied", Type: names, Doc: "The commands that were tried with their key denied."},
				{Name: "unkeyed", Type: names, Doc: "Those that reach the service but name no key, and so were not."},
			},
		},
		Check: steps.CheckSettings,
		Run:   runPermissions,
	}
}

// A denial is one run of the check.
type denial struct {
	block    *eval.Block
	folder   *steps.Folder
	profile  string
	config   string // the path of the program's settings
	keyed    []keyedCommand
	unkeyed  []string
	failures []report.Failure
}

type keyedCommand struct {
	command
	key string
}

func runPermissions(ctx context.Context, b *eval.Block) (eval.Result, error) {
	folder, err := steps.OpenFolder(b)
	if err != nil {
		return eval.Result{}, err
	}
	d := &denial{block: b, folder: folder, profile: b.String("profile")}
	err = d.check("deny-keys", d.learn(ctx))
	var denied []string
	for i := 0; err == nil && i < len(d.keyed); i++ {
		c := d.keyed[i]
		denied, err = append(denied, c.String()), d.check("deny:"+c.String(), d.denyCommand(ctx, c))
	}
	if err == nil {
		err = d.check("deny-mcp", d.denyTools(ctx))
	}
	fields := value.ObjectOf(value.M("denied", value.Strings(denied)), value.M("unkeyed", value.Strings(d.unkeyed)))
	return eval.Result{Fields: eval.Fields{Values: fields}, Failures: d.failures, Close: folder.Close}, err
}

// check records a failed check under the original's id for it, and returns any other error.
func (d *denial) check(id string, err error) error {
	failed, ok := errors.AsType[eval.Failed](err)
	if !ok {
		return err
	}
	failed.Message = id + ": " + failed.Message
	d.failures = append(d.failures, report.Failure(failed))
	return nil
}

func (d *denial) launch(args ...string) (*steps.Launch, error) {
	launch, err := d.folder.Launch(d.block, "cli")
	if err == nil {
		launch.Command.Args = append(launch.Command.Args, args...)
	}
	return launch, err
}

func (d *denial) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	return eval.Within(ctx, d.block.Duration("run_timeout"))
}

// An outcome is a run of the program that has ended by itself.
type outcome struct {
	proc.Result
	launch *steps.Launch
}

func (o outcome) shown() string {
	return "ran: " + o.launch.String() + o.launch.Shown("stdout", o.Stdout) + o.launch.Shown("stderr", o.Stderr)
}

func (o outcome) failed(format string, args ...any) error {
	return eval.Failed{Message: fmt.Sprintf(format, args...), Detail: o.shown()}
}

func (d *denial) run(ctx context.Context, args ...string) (o outcome, err error) {
	if o.launch, err = d.launch(args...); err != nil {
		return o, err
	}
	ctx, cancel := d.limited(ctx)
	defer cancel()
	if o.Result, err = proc.Run(ctx, o.launch.Command); err != nil {
		return o, err
	}
	if failures := o.launch.Judge(o.Result); failures != nil {
		return o, steps.Closing(failures, "\n"+o.shown())
	}
	return o, nil
}

// decoded gives nil for text that is not JSON, in which no member is then found.
func decoded(text string) value.Value {
	v, _ := value.ParseJSON(text)
	return v
}

// learn asks the program for its commands, its settings file and each command's key.
func (d *denial) learn(ctx context.Context) error {
	listing, err := d.run(ctx, "commands", "--json")
	if err != nil {
		return err
	}
	var tree command
	if err := json.Unmarshal([]byte(listing.Stdout), &tree); err != nil {
		return listing.failed("stdout is not a tree of commands in JSON")
	}
	settings, err := d.run(ctx, d.profile, "config", "show", "--json")
	if err != nil {
		return err
	}
	d.config = d.folder.Key(value.StringAt(decoded(settings.Stdout), "item", "config_file"))
	if d.config == "" || proc.CheckKey(d.config) != nil {
		return settings.failed("item.config_file does not name a file in the private folder")
	}
	var keyed []keyedCommand
	wanted, found := map[string]bool{"read": true}, map[string]bool{}
	for _, c := range tree.remote() {
		preview, err := d.run(ctx, slices.Concat([]string{d.profile}, c.words(), []string{"--dry-run", "--json", "--no-input"})...)
		if err != nil {
			return err
		}
		wanted[c.Effects.Remote] = true
		if key := value.StringAt(decoded(preview.Stdout), "item", "permission", "key"); key != "" {
			keyed, found[c.Effects.Remote] = append(keyed, keyedCommand{c, key}), true
		} else {
			d.unkeyed = append(d.unkeyed, c.String())
		}
	}
	d.keyed = keyed
	for _, effect := range []string{"read", "write"} {
		if wanted[effect] && !found[effect] {
			return eval.Failed{Message: "no command whose effects.remote is " + effect + " gives item.permission.key for --dry-run, so none could be denied"}
		}
	}
	return nil
}

// deny writes settings that deny the keys of some commands.
func (d *denial) deny(commands ...keyedCommand) error {
	permissions := value.NewObject(len(commands))
	for _, c := range commands {
		permissions.Set(c.key, value.String("deny"))
	}
	profile := value.ObjectOf(value.M("permissions", permissions))
	return d.folder.Write(d.config, value.JSON(value.ObjectOf(value.M("profiles", value.ObjectOf(value.M(d.profile, profile))))))
}

func (d *denial) denyCommand(ctx context.Context, c keyedCommand) error {
	if err := d.deny(c); err != nil {
		return err
	}
	o, err := d.run(ctx, slices.Concat([]string{d.profile}, c.words(), []string{"--json", "--no-input"})...)
	switch {
	case err != nil:
		return err
	case o.Exit != deniedExit:
		return o.failed("with %s denied, the program %s, not %d", c.key, steps.Ending(o.Result), deniedExit)
	case value.StringAt(decoded(o.Stderr), "error", "code") != deniedCode:
		return o.failed("with %s denied, stderr is not JSON with the error code %s", c.key, deniedCode)
	case o.Stdout != "":
		return o.failed("with %s denied, stdout is not empty", c.key)
	}
	return nil
}

func (d *denial) denyTools(ctx context.Context) error {
	commands := seq.Filter(d.keyed, keyedCommand.offeredOverMCP)
	if len(commands) == 0 {
		return nil
	}
	launch, err := d.launch(d.profile, "mcp", "serve")
	if err = errors.Join(err, d.deny(commands...)); err != nil {
		return err
	}
	starting, cancel := d.limited(ctx)
	defer cancel()
	client, err := mcp.Dial(starting, d.block, launch)
	tried := false
	for i := 0; err == nil && i < len(commands); i++ {
		tools := client.Tools()
		// A server need not offer writing at all.
		if at := slices.IndexFunc(tools, func(tool string) bool { return strings.HasSuffix(tool, "_"+commands[i].Effects.Remote) }); at >= 0 {
			tried, err = true, d.denyTool(ctx, client, tools[at], commands[i])
		}
	}
	if err == nil && !tried {
		err = eval.Failed{Message: "the server has no *_read or *_write tool for these commands, so nothing was tried"}
	}
	if closing := d.check("deny-mcp", client.Close()); closing != nil {
		return closing
	}
	return err
}

// denyTool records a call that is not refused, and returns an error only if the session cannot go on.
func (d *denial) denyTool(ctx context.Context, client *mcp.Client, tool string, c keyedCommand) error {
	ctx, cancel := d.limited(ctx)
	defer cancel()
	call := func(arguments *value.Object) (problem value.Value, err error) {
		answer, err := client.Call(ctx, tool, value.ObjectOf(value.M("command", value.String(c.String())), value.M("arguments", arguments)))
		if !answer.IsError {
			return nil, err
		} else if answer.Structured == nil {
			answer.Structured = decoded(answer.Text)
		}
		return value.At(answer.Structured, "error"), err
	}
	problem, err := call(value.NewObject(0))
	if schema := value.At(problem, "details", "arguments"); schema != nil && value.StringAt(problem, "code") == "validation_error" {
		problem, err = call(fill(schema))
	}
	if code := value.StringAt(problem, "code"); err == nil && code != deniedCode {
		return d.check("deny-mcp", eval.Failed{Message: fmt.Sprintf("with %s denied, %s gave %s for %q, not %s", c.key, tool, cmp.Or(code, "no error code"), c, deniedCode)})
	}
	return err
}

package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"cliplan/eval"
	"cliplan/eval/expr"
	"cliplan/eval/manual"
	"cliplan/lang"
	"cliplan/lang/seq"
)

func helpCommand() command {
	return command{
		name: "help", args: "[TOPIC]", summary: "Describe a kind of step, a command, a function or a topic",
		setup: func(*pflag.FlagSet) action {
			return func(_ context.Context, c *caller, args []string) error {
				return c.print(func(w io.Writer) error { return writeHelp(w, strings.Join(args, " ")) })
			}
		},
	}
}

// topics returns the pages of the reference that are not about one kind.
func topics() []*manual.Page {
	return []*manual.Page{manual.Language(grammar()), manual.Matchers(), manual.Functions(), manual.Limits(), commandsPage()}
}

func kindPages() []*manual.Page {
	return seq.Map(kinds(), func(kind eval.Kind) *manual.Page { return manual.Kind(&kind.Schema) })
}

func writeHelp(w io.Writer, topic string) error {
	if topic == "" {
		writeOverview(w)
		return nil
	}
	var found, names []string
	for _, page := range append(kindPages(), topics()...) {
		if names = append(names, page.Name); page.Name == topic {
			found = append(found, page.Text())
		}
	}
	for _, cmd := range commands() {
		if names = append(names, cmd.name); !cmd.hidden && strings.HasPrefix(cmd.name+" ", topic+" ") {
			found = append(found, cmd.describe(&manual.Page{}).Text())
		}
	}
	for name, f := range expr.Functions() {
		if names = append(names, name); name == topic {
			found = append(found, manual.Function(f).Text())
		}
	}
	if len(found) == 0 { // a block such as mock or variable
		for _, page := range manual.Blocks(grammar(), topic) {
			found = append(found, page.Text())
		}
	}
	if len(found) == 0 {
		slices.Sort(names)
		return fmt.Errorf("there is no help on %q%s", topic, lang.Suggest(topic, names))
	}
	_, err := io.WriteString(w, strings.Join(found, "\n"))
	return err
}

func writeOverview(w io.Writer) {
	p := &manual.Page{}
	p.Say("cliplan runs plans: HCL or YAML files that say what a program, a Step Functions machine or a Workflow script must do.")
	p.Say("Usage: cliplan COMMAND [flags] [ARGUMENTS]")
	var rows [][]string
	for _, cmd := range commands() {
		if !cmd.hidden {
			rows = append(rows, []string{cmd.name, cmd.summary})
		}
	}
	p.Heading(2, "Commands")
	p.Table([]string{"Command", "Does"}, rows)
	names := func(pages []*manual.Page) string {
		return strings.Join(seq.Map(pages, func(page *manual.Page) string { return page.Name }), ", ")
	}
	p.Say("Kinds of step: " + names(kindPages()))
	p.Say("Other topics: " + names(topics()))
	p.Say("`cliplan help NAME` describes any of these, or a function.")
	io.WriteString(w, p.Text())
}

func writeCommandHelp(w io.Writer, cmd *command) error {
	p := cmd.describe(&manual.Page{})
	describeCommonFlags(p)
	_, err := io.WriteString(w, p.Text())
	return err
}

func (cmd *command) describe(p *manual.Page) *manual.Page {
	p.Code("text", "usage: "+cmd.usage())
	p.Say(strings.TrimSpace(cmd.summary + ". " + cmd.doc))
	flags := newFlagSet()
	cmd.setup(flags)
	describeFlags(p, flags)
	return p
}

func describeCommonFlags(p *manual.Page) {
	flags := newFlagSet()
	new(caller).addFlags(flags)
	p.Heading(2, "Flags of every command")
	describeFlags(p, flags)
}

func describeFlags(p *manual.Page, flags *pflag.FlagSet) {
	var rows [][]string
	flags.VisitAll(func(f *pflag.Flag) {
		argument, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + argument)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		if !f.Hidden {
			rows = append(rows, []string{"`" + name + "`", usage})
		}
	})
	p.Table([]string{"Flag", "Meaning"}, rows)
}

func commandsPage() *manual.Page {
	p := &manual.Page{Name: "commands"}
	p.Heading(1, "Commands")
	p.Table([]string{"Exit code", "Meaning"}, [][]string{
		{"0", "Everything passed."},
		{"1", "A check failed; for lint, an error was found."},
		{"2", "A bad plan or flag, nothing executed, or a step that could not be run to a verdict."},
		{"130", "Interrupted."},
	})
	describeCommonFlags(p)
	for _, cmd := range commands() {
		if !cmd.hidden {
			p.Heading(2, cmd.name)
			cmd.describe(p)
		}
	}
	return p
}

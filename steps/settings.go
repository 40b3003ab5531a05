package steps

import (
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/proc"
)

// Settings declares, by name, the settings that OpenFolder, Launch and Judge read.
// A kind takes those that make sense for it.
func Settings(names ...string) []lang.Attr {
	attrs := make([]lang.Attr, len(names))
	for i, name := range names {
		attrs[i] = programSetting(name)
		attrs[i].Name = name
	}
	return attrs
}

func programSetting(name string) lang.Attr {
	texts, textMap := cty.List(cty.String), cty.Map(cty.String)
	switch name {
	case "cli":
		return lang.Attr{Type: lang.Ref("cli"), Required: true, Inherit: lang.Replace, Doc: "The program to run."}
	case "seed":
		return lang.Attr{Type: lang.Ref("seed"), Inherit: lang.Replace, Doc: "What the private folder holds at first. Without one it is empty."}
	case "args":
		return lang.Attr{Type: texts, Inherit: lang.Replace, Doc: "Arguments, after those of the `cli`. No shell reads them."}
	case "env":
		return lang.Attr{Type: textMap, Inherit: lang.Combine, Doc: "Variables to add to the bare environment. Null removes one."}
	case "inherit_env":
		return lang.Attr{Type: texts, Inherit: lang.Replace, Doc: "Variables to pass on from the caller's environment. A name may end in `*`. Those named like a secret are masked."}
	case "stdin":
		return lang.Attr{Type: cty.String, Inherit: lang.Replace, Doc: "The program's input. Without it, the input is empty."}
	case "dir":
		return lang.Attr{Type: cty.String, Inherit: lang.Replace, Doc: "The working directory: a folder under `root`, or under `home` with `~/`."}
	case "write":
		return lang.Attr{Type: textMap, Inherit: lang.Combine, Doc: "Files to put in place first, by path under `root`, or under `home` with `~/`. Text that starts with `#!` is made executable, and a path that ends in `/` makes a folder."}
	case "write_mode":
		return lang.Attr{Type: cty.String, Inherit: lang.Replace, Doc: "The permissions of the files that the plan writes, in octal. Without it they are `644`, or `600` under `~/`."}
	case "network":
		return lang.Attr{Type: cty.String, Default: value.String("none"), OneOf: proc.Networks(), Inherit: lang.Replace,
			Doc: "The IP addresses that the program may use. On Linux, any other attempt is refused and fails the check, even if the program ignores the error."}
	case "tty":
		return lang.Attr{Type: cty.Bool, Default: value.Bool(false), Inherit: lang.Replace,
			Doc: "Run on a terminal of 80 columns. All that it shows, typed text included, is `stdout`, with CRLF as LF; `stderr` is empty."}
	case "crlf_as_lf":
		return lang.Attr{Type: cty.Bool, Default: value.Bool(false), Inherit: lang.Replace, Doc: "Read each CRLF in `stdout` and `stderr` as LF."}
	case "canaries":
		return lang.Attr{Type: texts, Inherit: lang.Combine, Secret: true, Doc: "Stand-ins for secrets. Output that holds one, plain or encoded, fails; and cliplan never prints one."}
	case "allow_canaries":
		return lang.Attr{Type: texts, Inherit: lang.Replace, Doc: "The streams, `stdout` or `stderr`, that may hold canaries and sensitive values."}
	case "leak_rules":
		return lang.Attr{Type: texts, Inherit: lang.Replace, Doc: "Patterns of credentials that neither stream may hold, by the names that `no_leak` gives its rules."}
	}
	panic("steps: there is no shared setting " + name)
}

// FolderNames declares the names that OpenFolder binds.
func FolderNames() []lang.Field {
	return []lang.Field{
		{Name: "root", Type: cty.String, Lasting: true, Doc: "The path of the private working directory."},
		{Name: "home", Type: cty.String, Doc: "The path of the private home folder."},
	}
}

func sendSchema() lang.Schema {
	return lang.Schema{
		Name: "send", Repeat: true,
		Doc: "One turn in a dialogue with the program. Turns go in order, and one that never comes, or a signal that comes after the program's end, fails the check.",
		Attrs: []lang.Attr{
			{Name: "after", Type: cty.String, Doc: "Wait until the program has printed this text, past what earlier turns waited for."},
			{Name: "text", Type: cty.String, Doc: "Type this text. End it with `\\n` to press Enter."},
			{Name: "signal", Type: cty.String, Doc: "Send this signal, such as `SIGINT` for Ctrl-C, to the program and its children."},
		},
	}
}

// isSet reports whether b's kind has a setting, and the plan gives it.
func isSet(b *eval.Block, name string) bool {
	return b.Syntax().Schema.Attr(name) != nil && b.Has(name)
}

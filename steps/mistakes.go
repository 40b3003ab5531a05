package steps

import (
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/proc"
	"cliplan/steps/security/leak"
)

// CheckSettings finds the mistakes in the Settings of a block and of all inside it.
func CheckSettings(b *eval.Block) hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, s := range b.Syntax().Settings {
		switch s.Name {
		case "env":
			diags = append(diags, checkEnvNames(b)...)
		case "write":
			diags = append(diags, checkFolderKeys(b, s.Name, b.Object(s.Name).Keys())...)
		case "write_mode":
			_, problems := writeMode(b)
			diags = append(diags, problems...)
		case "dir":
			if dir := b.String(s.Name); dir != "" {
				diags = append(diags, checkFolderKeys(b, s.Name, []string{dir})...)
			}
		case "canaries":
			if b.Known(s.Name) && slices.Contains(b.Strings(s.Name), "") {
				diags = append(diags, b.Errorf(s.Name, "nothing-checked", "a canary is empty, so it could never be found")...)
			}
		case "allow_canaries":
			diags = append(diags, checkChoices(b, s.Name, streamNames())...)
		case "leak_rules":
			diags = append(diags, checkChoices(b, s.Name, leak.RuleNames())...)
		}
	}
	for _, expect := range b.Blocks("expect") {
		if expect.Syntax().Setting("files") != nil {
			diags = append(diags, checkFiles(expect)...)
		}
	}
	if isSet(b, "tty") && !b.HasChildren() && b.Bool("tty") && b.Expects("stderr") {
		if want, _ := b.Expect().Eval("stderr"); want != value.Value(value.String("")) {
			diags = append(diags, b.Expect().Errorf("stderr", "nothing-checked", "%s runs on a terminal, where all output is stdout and stderr is always empty; expect this of stdout", b.Address())...)
		}
	}
	for _, send := range b.Blocks("send") {
		_, problems := readSend(send)
		diags = append(diags, problems...)
	}
	// The blocks of one for_each share their mistakes, so one report is enough.
	faulty := map[*lang.Block]hcl.Diagnostics{}
	for _, child := range b.Children() {
		if faulty[child.Syntax()] == nil {
			faulty[child.Syntax()] = CheckSettings(child)
		}
	}
	return slices.Concat(append(slices.Collect(maps.Values(faulty)), diags)...)
}

func writeMode(b *eval.Block) (fs.FileMode, hcl.Diagnostics) {
	mode, err := strconv.ParseUint(b.String("write_mode"), 8, 9)
	if (err != nil || mode == 0) && b.Known("write_mode") && b.Has("write_mode") {
		return 0, b.Errorf("write_mode", "type", `write_mode takes permissions in octal, such as "600"`)
	}
	return fs.FileMode(mode), nil
}

func checkEnvNames(b *eval.Block) (diags hcl.Diagnostics) {
	for name := range b.Object("env").All() {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			diags = append(diags, lang.Errorf(b.Range("env", value.Key(name)), "type", "%q cannot be the name of a variable", name))
		}
	}
	return diags
}

func checkFolderKeys(b *eval.Block, setting string, keys []string) (diags hcl.Diagnostics) {
	for _, key := range keys {
		if err := proc.CheckKey(key); err != nil {
			diags = append(diags, lang.Errorf(b.Range(setting, value.Key(key)), "path", "%v", err))
		}
	}
	return diags
}

func checkChoices(b *eval.Block, setting string, choices []string) (diags hcl.Diagnostics) {
	for i, element := range value.AsList(b.Value(setting)) {
		if name, known := element.(value.String); known && !slices.Contains(choices, string(name)) {
			diags = append(diags, lang.Errorf(b.Range(setting, value.Index(i)), "type",
				"%s cannot hold %q%s", setting, name, lang.Suggest(string(name), choices)))
		}
	}
	return diags
}

func readSend(b *eval.Block) (proc.Send, hcl.Diagnostics) {
	send := proc.Send{After: b.String("after"), Text: b.String("text")}
	if !b.Known("text", "signal") {
		return send, nil
	}
	name := b.String("signal")
	if (name == "") == (send.Text == "") {
		return send, b.Errorf("", "missing-setting", "a send block takes either text or signal")
	}
	if name != "" {
		var ok bool
		if send.Signal, ok = proc.ParseSignal(name); !ok {
			choices := seq.Map(proc.Signals(), func(signal proc.Signal) string { return string(signal) })
			return send, b.Errorf("signal", "type", "there is no signal %q to send%s", name, lang.Suggest(name, choices))
		}
	}
	return send, nil
}

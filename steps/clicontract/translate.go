// Package clicontract reads the plans of cli-contract, the runner in
// @wirecat/cli-testing, by translating them into cliplan's own. Its cases become
// the runs of one case that keeps going, and each check keeps its place in the JSON,
// so that a failure points there. The one thing that a plan cannot spell out, the
// permission check that asks the program for its commands, is the kind Permissions.
package clicontract

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/security/leak"
)

// Translator returns the translator of cli-contract plans.
func Translator() lang.Translator {
	return lang.Translator{Name: "cli-contract", Names: []string{"*.json"}, Detect: detect, Translate: translate}
}

// detect takes a plan with mistakes in it too, so that they are reported; but not
// a table of cases that some other plan reads.
func detect(s *lang.Source) bool {
	if !strings.EqualFold(filepath.Ext(s.Name), ".json") || !strings.Contains(s.Text, `"cases"`) {
		return false
	}
	plan, err := value.JSONOptions{RepeatedKeys: true}.ParseTree(s.Text)
	if err != nil {
		return strings.Contains(s.Text, `"command"`) && strings.Contains(s.Text, `"stream"`)
	}
	cases, command := plan.Get("cases"), plan.Get("command")
	if cases == nil {
		return false
	}
	has := func(keys ...string) bool {
		return slices.ContainsFunc(cases.Children, func(c *value.Node) bool {
			return !slices.ContainsFunc(keys, func(key string) bool { return c.Get(key) == nil })
		})
	}
	return has("id", "stream", "kind") || command != nil && (len(cases.Children) == 0 || has("stream") || has("id", "exit"))
}

type translation struct {
	lang.Reader
	plan *value.Node
	file *lang.Block
	name string // of the contract

	interpreter lang.Expr // what runs another entry, or nil if that is a program itself
	bindings    map[string]binding
	fixtures    map[string]*value.Node // their text, by path
	entries     map[string]string      // the names of their cli blocks, by path
	ids         map[string]bool
}

func translate(s *lang.Source, _ *lang.Files) (*lang.Block, hcl.Diagnostics) {
	plan, err := value.JSONOptions{}.ParseTree(s.Text)
	if err != nil {
		return nil, hcl.Diagnostics{s.Diagnose(err)}
	}
	t := &translation{
		Reader: lang.Reader{Source: s, Rule: "cli-contract", Diags: new(hcl.Diagnostics), Remark: isRemark},
		plan:   plan, file: &lang.Block{},
		name:     strings.TrimSuffix(filepath.Base(s.Name), filepath.Ext(s.Name)),
		bindings: map[string]binding{"root": func(at lang.Place) lang.Expr { return at.Ref("root") }},
		fixtures: map[string]*value.Node{}, entries: map[string]string{}, ids: map[string]bool{},
	}
	if t.Object(plan, "a cli-contract plan", []string{"command", "cases"}, "args", "fixtures", "previous", "canaries", "artifacts", "mcp", "deny") {
		t.addProgram()
		t.addContract()
		t.addArtifacts()
		t.addServerChecks()
	}
	if t.Diags.HasErrors() {
		return nil, *t.Diags
	}
	return t.file, *t.Diags
}

func (t *translation) addProgram() {
	n := t.plan.Get("command")
	name, at := t.Text(n), t.At(n)
	command, runsScripts := []lang.Expr{at.Quote(name)}, strings.TrimSuffix(filepath.Base(name), ".exe") == "node"
	for _, arg := range t.List(t.plan.Get("args")) {
		text := t.Text(arg)
		if runsScripts = runsScripts || isDotted(text) || filepath.IsAbs(text); isDotted(text) {
			command = append(command, t.projectPath(arg))
		} else {
			command = append(command, t.template(arg, true))
		}
	}
	if strings.Contains(name, "/") && !filepath.IsAbs(name) {
		command[0] = t.projectPath(n)
	} else if runsScripts {
		t.interpreter = command[0]
	}
	addEnvironment(t.file, at)
	t.file.Add(at, "cli", "program").Set("command", at.List(command...))
}

// addEntry declares a script or a build that some cases run, and returns its name.
func (t *translation) addEntry(name string, path lang.Expr) string {
	if name == "entry" && len(t.entries) > 0 {
		name = fmt.Sprint("entry_", len(t.entries)+1)
	}
	command := []lang.Expr{path}
	if t.interpreter != nil {
		command = []lang.Expr{t.interpreter, path}
	}
	t.file.Add(path.Where(), "cli", name).Set("command", path.Where().List(command...))
	return name
}

// addEnvironment declares what the original gives each program: one folder for everything.
func addEnvironment(file *lang.Block, at lang.Place) {
	folders, flags := value.NewObject(0), value.ObjectOf(value.M("NODE_NO_WARNINGS", value.String("1")))
	for _, variable := range [...][2]string{
		{"HOME", ""}, {"USERPROFILE", ""}, {"TEMP", ""}, {"TMPDIR", ""},
		{"XDG_CONFIG_HOME", "/config"}, {"XDG_STATE_HOME", "/state"}, {"XDG_CACHE_HOME", "/cache"}, {"XDG_DATA_HOME", "/data"},
		{"XDG_RUNTIME_DIR", "/runtime"}, {"APPDATA", "/config"}, {"LOCALAPPDATA", "/state"}, {"MESSAGING_STORE", "/store.sqlite"},
	} {
		folders.Set(variable[0], value.String(variable[1]))
	}
	for _, app := range [...]string{"MAX", "TG", "WA", "ZM"} {
		for _, kind := range [...]string{"CONFIG", "STATE", "CACHE"} {
			folders.Set(app+"_"+kind+"_DIR", value.String("/"+app+"/"+kind))
		}
		flags.Set(app+"_NO_UPDATE_CHECK", value.String("1"))
	}
	locals := file.Add(at, "locals")
	locals.Comment = "The environment that cli-contract gives a program. Keep the variables that yours reads."
	locals.Set("under_root", at.Literal(folders))
	locals.Set("switches", at.Literal(flags))
}

// addStep adds a block that runs the plan's program as the original would.
func (t *translation) addStep(at lang.Place, kind, name string) *lang.Block {
	step := t.file.Add(at, kind, name)
	step.Set("cli", at.Ref("cli", "program"))
	folders := &lang.For{
		Place: at, KeyName: "name", ValueName: "path", Over: at.Ref("local", "under_root"),
		Key: at.Ref("name"), Value: &lang.Template{Place: at, Parts: []lang.Expr{at.Ref("root"), at.Ref("path")}},
	}
	step.Set("env", at.Call("merge", folders, at.Ref("local", "switches")))
	t.guardLeaks(step, "leak_rules")
	return step
}

// guardLeaks gives a step the plan's canaries, and the original's patterns as the named setting.
func (t *translation) guardLeaks(step *lang.Block, rules string) {
	step.Set(rules, step.Literal(value.Strings([]string{"bearer", "jwt", "phone", "credential-field"})))
	canaries := t.plan.Get("canaries")
	for _, canary := range t.List(canaries) {
		if utf8.RuneCountInString(t.Text(canary)) < leak.ShortestCanary && canary.Value.Kind() == value.StringKind {
			t.Errorf(t.At(canary), "a canary needs at least %d characters", leak.ShortestCanary)
		}
	}
	if canaries != nil && len(canaries.Children) > 0 {
		step.Set("canaries", t.Source.Data(canaries))
	}
}

func (t *translation) addContract() {
	list := t.plan.Get("cases")
	at := t.Source.At(list.KeySpan)
	cases := &lang.Block{Place: at, Type: "case", Labels: []string{"cases"}}
	cases.Set("keep_going", at.Literal(value.Bool(true)))
	t.addPrevious(cases)
	t.addFixtures(cases)
	for _, n := range t.List(list) {
		t.addCase(cases, n)
	}
	if len(list.Children) == 0 {
		t.Errorf(t.At(list), "a plan needs at least one case")
	}
	contract := t.addStep(at, "contract", t.name)
	contract.Set("timeout", at.Quote("5s"))
	contract.Set("crlf_as_lf", at.Literal(value.Bool(true)))
	contract.Add(at, "expect").Set("signal", at.Literal(value.Null{}))
	contract.Blocks = append(contract.Blocks, cases)
}

func (t *translation) addPrevious(cases *lang.Block) {
	n := t.plan.Get("previous")
	if n == nil {
		return
	}
	at, entry, version := t.Source.At(n.KeySpan), n.Get("entry"), n.Get("version")
	const anyVersion = `\d+\.\d+\.\d+`
	pattern := anyVersion
	switch {
	case entry == nil && version == nil && t.Object(n, "previous", nil, "bin"):
		t.Warnf(at, "cliplan installs no earlier release; install it, and name its entry with --var previous_entry=PATH")
		variable := t.file.Add(at, "variable", "previous_entry")
		variable.Set("type", at.Quote("path"))
		variable.Set("description", at.Quote("The entry of the last published release. Install that first; cliplan installs nothing."))
		t.bindings["previousEntry"] = func(at lang.Place) lang.Expr { return at.Ref("var", "previous_entry") }
		t.addEntry("previous", t.bindings["previousEntry"](at))
	case t.Object(n, "previous", []string{"entry", "version"}, "bin"):
		t.bindings["previousEntry"] = func(at lang.Place) lang.Expr { return at.Call("abspath", t.projectPath(entry)) }
		t.addEntry("previous", t.projectPath(entry))
		if at, pattern = t.At(version), regexp.QuoteMeta(t.Text(version)); !regexp.MustCompile(`^` + anyVersion + `$`).MatchString(t.Text(version)) {
			t.Errorf(at, `version must be exact, such as "1.2.3"`)
		}
	default:
		return
	}
	run := cases.Add(at, "run", "previous-version")
	t.ids[run.Label()] = true
	run.Set("cli", at.Ref("cli", "previous"))
	run.Set("args", at.List(at.Quote("--version")))
	expect := run.Add(at, "expect")
	expect.Set("stdout", at.Call("matching", at.Quote(`^\s*`+pattern+`\s*$`)))
	expect.Set("stderr", at.Quote(""))
}

func (t *translation) addFixtures(cases *lang.Block) {
	var items []lang.Item
	for _, n := range t.List(t.plan.Get("fixtures")) {
		if !t.Object(n, "a fixture", []string{"path", "text"}) {
			continue
		}
		path, at := t.rootPath(n.Get("path")), t.At(n.Get("path"))
		if t.fixtures[path] != nil {
			t.Errorf(at, "there is a fixture at %s already", path)
		}
		t.fixtures[path] = n.Get("text")
		items = append(items, at.Item(path, t.template(n.Get("text"), false)))
	}
	if len(items) > 0 {
		cases.Set("write", t.At(t.plan.Get("fixtures")).Object(items...))
		cases.Set("write_mode", cases.Quote("600"))
	}
}

// root refers to the folder that the cases have left.
func (t *translation) root(at lang.Place) lang.Expr {
	return at.Ref("contract", t.name, "cases", "root")
}

func (t *translation) addArtifacts() {
	n := t.plan.Get("artifacts")
	paths := seq.Map(t.List(n), func(path *value.Node) lang.Expr { return t.At(path).Quote(t.rootPath(path)) })
	if len(paths) > 0 {
		scan := t.file.Add(t.Source.At(n.KeySpan), "no_leak", "no-leak-artifacts")
		scan.Set("root", t.root(scan.Place))
		scan.Set("paths", t.At(n).List(paths...))
		t.guardLeaks(scan, "rules")
	}
}

func (t *translation) addServerChecks() {
	if n := t.plan.Get("mcp"); t.Object(n, "mcp", []string{"args", "snapshot"}) {
		at := t.Source.At(n.KeySpan)
		t.file.Add(at, "seed", "after_cases").Set("from", t.root(at))
		server := t.addStep(at, "mcp", "mcp-schema")
		server.Set("seed", at.Ref("seed", "after_cases"))
		args := seq.Map(t.List(n.Get("args")), func(arg *value.Node) lang.Expr { return t.At(arg).Quote(t.Text(arg)) })
		server.Set("args", t.At(n.Get("args")).List(args...))
		server.Set("timeout", at.Quote("5s"))
		server.Set("tool_fields", at.Literal(value.Strings([]string{"annotations", "inputSchema", "name"})))
		server.Set("ignore_keywords", at.Literal(value.Strings([]string{"$schema", "description"})))
		file := n.Get("snapshot")
		server.Add(at, "expect").Set("tools", t.At(file).Call("snapshot", t.projectPath(file)))
	}
	if n := t.plan.Get("deny"); t.Object(n, "deny", []string{"profile"}) {
		profile := n.Get("profile")
		t.addStep(t.Source.At(n.KeySpan), "permissions", "deny").Set("profile", t.At(profile).Quote(t.Text(profile)))
	}
}

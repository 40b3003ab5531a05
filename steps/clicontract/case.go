package clicontract

import (
	"cmp"
	"regexp"
	"slices"

	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps"
)

// addCase turns one of the plan's cases into a run.
func (t *translation) addCase(cases *lang.Block, n *value.Node) {
	if !t.Object(n, "a case", []string{"id", "args", "exit", "stream", "kind"},
		"diagnostic", "diagnosticPattern", "errorCode", "json", "capture", "contains", "snapshot", "files", "previous", "entry", "allowSensitiveOutput") {
		return
	}
	run := cases.Add(t.At(n.Get("id")), "run", t.label(n.Get("id")))
	if cli := t.caseProgram(n); cli != nil {
		run.Set("cli", cli)
	}
	args := seq.Map(t.List(n.Get("args")), func(arg *value.Node) lang.Expr { return t.template(arg, true) })
	run.Set("args", t.At(n.Get("args")).List(args...))
	if allow := n.Get("allowSensitiveOutput"); t.Flag(allow) {
		run.Set("allow_canaries", t.At(allow).List(t.At(allow).Quote("stdout")))
	}

	expect := run.Add(run.Place, "expect")
	if exit := n.Get("exit"); t.Must(exit, value.NumberKind, "a number") {
		expect.Set("exit", t.At(exit).Literal(exit.Value))
	}
	stream := t.Choice(n.Get("stream"), "stdout", "stderr")
	isJSON := t.Choice(n.Get("kind"), "text", "json") == "json"
	if stream != "stdout" && stream != "stderr" {
		return
	}
	t.expectOtherStream(expect, n, stream)
	t.expectStream(expect, n, stream, isJSON)

	// The case's own file checks may use what it captures, and later cases certainly may.
	var captures []*value.Node
	if capture := n.Get("capture"); isJSON && t.Must(capture, value.ObjectKind, "an object") {
		captures = capture.Children
	}
	paths := make([]value.Path, len(captures))
	for i, capture := range captures {
		paths[i] = t.pointer(capture)
		if at := t.Source.At(capture.KeySpan); t.bindings[capture.Key] != nil {
			t.Errorf(at, "%q is bound already, and a name can be bound only once", capture.Key)
		} else if !captureName().MatchString(capture.Key) {
			t.Errorf(at, "a capture's name is made of letters, digits, _ and -")
		}
		t.bindings[capture.Key] = captured(stream, paths[i], "self")
		at := t.At(capture)
		addAssert(run, at.Call("jq", t.bindings[capture.Key](at), at.Quote(`type | IN("string", "number")`)),
			"the capture "+capture.Key+" must find a string or a number")
	}
	t.expectFiles(run, expect, n.Get("files"))
	for i, capture := range captures {
		t.bindings[capture.Key] = captured(stream, paths[i], "run", run.Label())
	}
}

// captured binds a part of the JSON in a stream of the result that name and keys lead to.
func captured(stream string, path value.Path, name string, keys ...string) binding {
	return func(at lang.Place) lang.Expr {
		if stream == "stderr" {
			return follow(at, at.Call("jsondecode", at.Ref(name, append(keys, "stderr")...)), path)
		}
		return follow(at, at.Ref(name, append(keys, "json")...), path)
	}
}

func addAssert(run *lang.Block, condition lang.Expr, message string) {
	assert := run.Add(condition.Where(), "assert")
	assert.Set("condition", condition)
	assert.Set("message", condition.Where().Quote(message))
}

// label returns the name of a case's run: its id, unless plans keep that word for a result field.
func (t *translation) label(n *value.Node) string {
	id := t.Text(n)
	if t.ids[id] {
		t.Errorf(t.At(n), "the id %q is used twice", id)
	} else if id == "" && n.Value.Kind() == value.StringKind {
		t.Errorf(t.At(n), "the id is empty")
	}
	t.ids[id] = true
	if slices.ContainsFunc(steps.ProgramFields(), func(f lang.Field) bool { return f.Name == id }) {
		return id + " case"
	}
	return id
}

// caseProgram returns the reference to the program of a case that does not run the plan's own.
func (t *translation) caseProgram(n *value.Node) lang.Expr {
	previous := t.Flag(n.Get("previous"))
	if previous && t.bindings["previousEntry"] == nil {
		t.Errorf(t.At(n.Get("previous")), `this case runs the previous build, but the plan has no "previous"`)
	}
	if entry := n.Get("entry"); entry != nil {
		path := t.Text(entry)
		if t.entries[path] == "" {
			t.entries[path] = t.addEntry("entry", t.projectPath(entry))
		}
		return t.At(entry).Ref("cli", t.entries[path])
	}
	if previous {
		return t.At(n.Get("previous")).Ref("cli", "previous")
	}
	return nil
}

func (t *translation) expectOtherStream(expect *lang.Block, n *value.Node, stream string) {
	exact, pattern, other := n.Get("diagnostic"), n.Get("diagnosticPattern"), "stderr"
	want := t.At(n.Get("stream")).Quote("")
	if exact != nil {
		want = t.At(exact).Quote(t.Text(exact))
	}
	if pattern != nil {
		at, source := t.At(pattern), t.Text(pattern)
		want = at.Call("matching", at.Quote("^(?:"+source+")$"))
		if _, err := regexp.Compile(source); err != nil {
			t.Errorf(at, "diagnosticPattern is not a regular expression in RE2's syntax: %v", err)
		} else if exact != nil {
			t.Errorf(at, "give diagnostic or diagnosticPattern, not both")
		}
	}
	if stream == "stderr" {
		if other, want = "stdout", t.At(n.Get("stream")).Quote(""); exact != nil || pattern != nil {
			t.Warnf(t.At(cmp.Or(exact, pattern)), `this is ignored, because stream is not "stdout"`)
		}
	}
	expect.Set(other, want)
}

func (t *translation) expectStream(expect *lang.Block, n *value.Node, stream string, isJSON bool) {
	var checks []lang.Expr
	switch {
	case isJSON && stream == "stdout":
		expect.Set("json", t.jsonChecks(n))
	case isJSON:
		checks = append(checks, t.At(n.Get("kind")).Call("as_json", t.jsonChecks(n)))
	default:
		for _, key := range []string{"errorCode", "json", "capture"} {
			if ignored := n.Get(key); ignored != nil {
				t.Warnf(t.Source.At(ignored.KeySpan), `%s is ignored, because kind is not "json"`, key)
			}
		}
	}
	if part := n.Get("contains"); t.Text(part) != "" {
		checks = append(checks, t.At(part).Call("containing", t.At(part).Quote(t.Text(part))))
	}
	if file := n.Get("snapshot"); file != nil {
		checks = append(checks, t.At(file).Call("snapshot", t.projectPath(file)))
	}
	if len(checks) > 0 {
		expect.Set(stream, allOf(checks))
	}
}

func (t *translation) jsonChecks(n *value.Node) lang.Expr {
	var checks []lang.Expr
	typed := false // a check already demands an object or a list
	if code := n.Get("errorCode"); t.Text(code) != "" {
		at := t.At(code)
		checks, typed = append(checks, at.Call("subset", at.Object(at.Item("error", at.Object(at.Item("code", at.Literal(code.Value))))))), true
	}
	if want := n.Get("json"); want != nil {
		expected := t.expectedJSON(want, nil, func(leaf *value.Node, _ value.Path) lang.Expr { return t.template(leaf, true) })
		checks = append(checks, t.subset(want, expected))
		typed = typed || want.Value.Kind() == value.ObjectKind || want.Value.Kind() == value.ListKind
	}
	if at := t.At(n.Get("kind")); !typed {
		checks = append(checks, at.Call("one_of", at.Call("of_type", at.Quote("object")), at.Call("of_type", at.Quote("list"))))
	}
	return allOf(checks)
}

func (t *translation) expectFiles(run, expect *lang.Block, files *value.Node) {
	var items []lang.Item
	checks := map[string][]lang.Expr{}
	for _, file := range t.List(files) {
		if !t.Object(file, "a file check", []string{"path"}, "text", "json", "sha256", "unchanged") {
			continue
		}
		path := t.rootPath(file.Get("path"))
		if checks[path] == nil {
			items = append(items, t.At(file.Get("path")).Item(path, nil))
		}
		checks[path] = append(checks[path], t.fileChecks(run, file, path)...)
	}
	for i, item := range items {
		path, _ := lang.LiteralText(item.Key)
		items[i].Value = allOf(checks[path])
	}
	if len(items) > 0 {
		expect.Set("files", t.At(files).Object(items...))
	}
}

// fileChecks returns at least one expectation of a file. An expectation cannot read
// its own run's result, so a part that uses the run's own capture becomes an assert.
func (t *translation) fileChecks(run *lang.Block, file *value.Node, path string) (checks []lang.Expr) {
	at := t.At(file.Get("path"))
	content := at.Ref("self", "files", path)
	asserted := func(got, want lang.Expr) bool {
		if lang.Reads(want, "self") {
			addAssert(run, &lang.Operation{Place: want.Where(), Op: "==", Left: got, Right: want}, path+" does not hold what the case captured")
		}
		return lang.Reads(want, "self")
	}
	if text := file.Get("text"); text != nil {
		if want := t.template(text, false); !asserted(content, want) {
			checks = append(checks, want)
		}
	}
	if digest := file.Get("sha256"); digest != nil {
		if want := t.template(digest, true); !asserted(at.Call("sha256", content), want) {
			checks = append(checks, t.At(digest).Call("as_sha256", want))
		}
	}
	if json := file.Get("json"); json != nil {
		expected := t.expectedJSON(json, nil, func(leaf *value.Node, inside value.Path) lang.Expr {
			if want := t.template(leaf, true); !asserted(follow(at, at.Call("jsondecode", content), inside), want) {
				return want
			}
			return t.At(leaf).Call("anything")
		})
		checks = append(checks, t.At(json).Call("as_json", t.subset(json, expected)))
	}
	if unchanged := file.Get("unchanged"); t.Flag(unchanged) {
		if fixture := t.fixtures[path]; fixture != nil {
			checks = append(checks, t.template(fixture, false))
		} else {
			t.Errorf(t.At(unchanged), "%s is not a fixture, so there is nothing for it to be unchanged from", path)
		}
	}
	if len(checks) == 0 {
		checks = append(checks, at.Call("of_type", at.Quote("string")))
	}
	return checks
}

package asl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/eval/match"
	"cliplan/eval/mock"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// check validates the definition, and all that the step says of its states.
func check(step *eval.Block) hcl.Diagnostics {
	diags := checkSettings(step)
	var s *subject
	// Before a run, a definition that will be built anew is no ground for a refusal.
	if step.Engine().Linting || !step.AwaitsBuild() {
		var found hcl.Diagnostics
		s, found = checked(step)
		diags = append(diags, found...)
	}
	diags = append(diags, checkMocks(s, step)...)
	for _, b := range append(step.ChildrenWith("context"), step) {
		_, found := contextOf(b, "")
		diags = append(diags, found...)
	}
	if s == nil {
		return diags
	}
	varies := map[*lang.Block]bool{} // of each case as written that has been checked
	for _, b := range append(step.ChildrenWith("expect"), step) {
		if again, seen := varies[b.Syntax()]; again || !seen {
			diags, varies[b.Syntax()] = append(diags, checkExpectations(s, b)...), again || computesNames(b)
		}
	}
	return diags
}

// computesNames reports whether the states that a case names may differ between the elements of its for_each.
func computesNames(c *eval.Block) bool {
	expect := c.Expect()
	return expect != nil && !expect.Fixed("path") || slices.ContainsFunc(c.Views("state"), func(view *eval.Block) bool {
		return !view.Fixed("name") || !view.Fixed("path") || !view.Fixed("paths")
	})
}

func checkSettings(step *eval.Block) (diags hcl.Diagnostics) {
	if !step.HasChildren() && step.Users() == 0 {
		diags = step.Errorf("", "nothing-checked", "%s has no case, and no mock starts it, so it checks nothing", step.Address())
	}
	return append(diags, step.CheckGoals(states, branches)...)
}

// checkMocks takes a nil subject for a machine that is not known, and then any name will do.
func checkMocks(s *subject, step *eval.Block) hcl.Diagnostics {
	machines, known := reachable(s, step)
	if !known {
		return append(Mocks().Check(step, "", nil), Readers().Check(step, "", nil)...)
	}
	var tasks, readers []string
	for _, m := range machines {
		tasks, readers = append(tasks, m.callable(isTask)...), append(readers, m.callable(hasReader)...)
	}
	diags := append(Mocks().Check(step, "Task state", tasks), Readers().Check(step, "Map state with an ItemReader", readers)...)
	for _, m := range Mocks().Written(step) {
		diags = append(diags, checkMock(s.State(mock.NameOf(m)), m)...)
	}
	for _, r := range Readers().Written(step) {
		diags = append(diags, checkReader(s.State(mock.NameOf(r)), r)...)
	}
	return diags
}

// reachable returns a step's machine and those that its mocks may start, at any depth.
func reachable(s *subject, step *eval.Block) (machines []*subject, known bool) {
	if s == nil {
		return nil, false
	}
	machines = []*subject{s}
	seen := map[string]bool{step.Address(): true}
	for pending := []*eval.Block{step}; len(pending) > 0; pending = pending[1:] {
		mocks := Mocks().Written(pending[0])
		for _, set := range mock.SetsOf(pending[0]) {
			mocks = append(mocks, set.Blocks("mock")...)
		}
		for _, m := range mocks {
			child := m.Ref("machine")
			if child == nil || seen[child.Address()] {
				continue
			}
			s, _ := checked(child)
			if s == nil || child.AwaitsBuild() {
				return nil, false
			}
			seen[child.Address()], machines, pending = true, append(machines, s), append(pending, child)
		}
	}
	return machines, true
}

// checkMock finds what does not fit the Task that a mock names, if it names just one.
func checkMock(task *machine.State, m *eval.Block) hcl.Diagnostics {
	if task == nil || !isTask(task) {
		return nil
	}
	resource := task.Resource
	if m.Ref("machine") != nil && !resource.StartsExecution() {
		return m.Errorf("machine", "asl/settings", "the Task %q calls %s, which does not start a state machine", task.Name, resource.ARN)
	}
	if resource.Service != "lambda" || resource.Action != "invoke" || resource.Pattern != machine.RequestResponse || !m.Fixed("return") || m.Bool("optional") {
		return nil
	}
	result, ok := m.Value("return").(*value.Object)
	if ok && result.Len() > 0 && result.Get("Payload") == nil && result.Get("StatusCode") == nil {
		return hcl.Diagnostics{lang.Warnf(m.Range("return"), "asl/unwrapped-result", "lambda:invoke gives the function's result under Payload, and a mock wraps nothing; write { Payload = ... }")}
	}
	return nil
}

// checkReader finds the mistakes in what a reader supplies to a state, which is nil unless it names just one.
func checkReader(s *machine.State, r *eval.Block) (diags hcl.Diagnostics) {
	if items := r.Value("items"); items != nil && !slices.Contains([]value.Kind{value.ListKind, value.ObjectKind, value.UnknownKind, value.NullKind}, items.Kind()) {
		return r.Errorf("items", "type", "items must be a list or an object, got %s; text to parse goes in objects", value.Describe(items))
	}
	setting, objects := "objects", r.Object("objects")
	if paths := r.Object("files"); paths != nil && r.Known("files") {
		var err error
		if objects, err = load(r.Engine().Files, paths); err != nil {
			return r.Unreadable("files", err)
		}
		setting = "files"
	}
	if s == nil || !hasReader(s) || !r.Known(setting) {
		return diags
	}
	if engine := r.Engine(); !engine.Linting { // a case that passes on a misread object is told of too
		if doubts := s.Map.Reader.Doubts(beginnings(objects)); doubts != nil {
			at := r.Range(setting)
			engine.Note(fmt.Sprintf("%s:%d: %s", at.Filename, at.Start.Line, doubts[0]))
		}
		return diags
	}
	for _, doubt := range s.Map.Reader.Doubts(objects) {
		diags = append(diags, lang.Warnf(r.Range(setting), "asl/misread-object", "%s", doubt))
	}
	return diags
}

// beginnings cuts long S3 objects to their first lines, which show how they were saved.
func beginnings(objects *value.Object) *value.Object {
	const most = 64 << 10
	cut := value.NewObject(objects.Len())
	for key, content := range objects.All() {
		if text, ok := content.(value.String); ok && len(text) > most {
			content = text[:strings.LastIndexByte(string(text[:most]), '\n')+1]
		}
		cut.Set(key, content)
	}
	return cut
}

// checkExpectations looks at the states and statuses that apply to a step or a case.
func checkExpectations(s *subject, b *eval.Block) (diags hcl.Diagnostics) {
	expect := b.Expect()
	if expect == nil {
		return nil
	}
	statuses := []string{string(machine.StatusSucceeded), string(machine.StatusFailed), string(machine.StatusTimedOut)}
	diags = append(checkNames(expect, "status", statuses, "a status"), checkNames(expect, "path", s.topLevel, "a top-level state")...)
	for _, view := range b.Views("state") {
		if !view.Known("name") {
			continue
		}
		a, found := resolveView(s.Machine, view)
		if diags = append(diags, found...); found != nil {
			continue
		}
		var inner []string
		for _, flow := range a.state.Flows {
			inner = append(inner, machine.StateNames(flow.States)...)
		}
		for _, field := range []string{"path", "paths"} {
			if view.Has(field) {
				diags = append(diags, checkNames(view, field, inner, fmt.Sprintf("a state directly inside %q", a.state.Name))...)
			}
		}
	}
	return diags
}

// checkNames finds the texts in an expectation that are none of names. One that
// must not occur is an error, because that check could not fail. Any other fails
// its own case, and so is only a warning.
func checkNames(expect *eval.Block, field string, names []string, what string) (diags hcl.Diagnostics) {
	want, _ := expect.Eval(field)
	match.Texts(want, func(text string, unwanted, searched bool) {
		partial := searched && (unwanted || field == "status")
		if slices.ContainsFunc(names, func(name string) bool { return name == text || partial && strings.Contains(name, text) }) {
			return
		}
		d := lang.Warnf(expect.Range(field), "asl/unknown-state", "%q is not %s%s", value.Clip(text, 100), what, lang.Suggest(text, names))
		if unwanted {
			d.Severity = hcl.DiagError
		}
		diags = append(diags, d)
	})
	return diags
}

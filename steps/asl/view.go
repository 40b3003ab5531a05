package asl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/match"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

func stateSchema() lang.Schema {
	names := cty.List(cty.String)
	return lang.Schema{
		Name: "state", Label: "STATE",
		Doc: "What must hold of one state, at any depth. `Pack[1].Label` is the state `Label` in iteration or branch 1 of `Pack`, counted from 0, and `Pack[1]` is that iteration or branch itself. A state that was never entered fails the case, unless `visits = 0`.",
		Attrs: []lang.Attr{
			{Name: "name", Type: cty.String, Doc: "The state, in place of the label."},
			{Name: "visit", Type: lang.Integer, Doc: "Which visit the block speaks of, when there are several: 0 is the first and -1 the last. `visits`, `attempts` and `calls` always cover them all."},
		},
		Result: []lang.Field{
			{Name: "visits", Type: cty.Number, Doc: "How often the state was entered. Retries add nothing."},
			{Name: "attempts", Type: cty.Number, Doc: "How often it was tried, retries included."},
			{Name: "calls", Type: cty.List(lang.Data), Doc: "What a Task or an ItemReader was sent each time, after `Parameters` or `Arguments`, in order."},
			{Name: "input", Type: lang.Data, Doc: "The state's input, before `InputPath`."},
			{Name: "output", Type: lang.Data, Doc: "What it handed on; after a caught error, the catcher's output."},
			{Name: "variables", Type: cty.Map(lang.Data), Doc: "The variables in scope when it was left."},
			{Name: "error", Type: cty.String, Doc: "The name of the error that ended the visit, caught or not; else null."},
			{Name: "cause", Type: cty.String, Doc: "That error's cause, or null."},
			{Name: "elapsed", Type: lang.Duration, Doc: "The virtual time that the visit took."},
			{Name: "iterations", Type: cty.Number, Doc: "How many iterations of a Map began, in its last attempt. A batch is one."},
			{Name: "branches", Type: cty.Number, Doc: "How many branches of a Parallel state began."},
			{Name: "paths", Type: cty.List(names), Doc: "The states that each iteration or branch entered, by index."},
			{Name: "path", Type: names, Doc: "The states that one iteration or branch entered. The label must end in its index."},
			{Name: "files", Type: cty.Map(cty.String), Doc: "The text of the files that a ResultWriter exported: `manifest.json`, `SUCCEEDED_0.json`, `FAILED_0.json`, `PENDING_0.json`. Only those named are checked."},
		},
	}
}

func stateLabel(view *eval.Block) string { return cmp.Or(view.String("name"), view.Label()) }

// lacks says why what a names cannot have a field, or returns "".
func (a address) lacks(field string) string {
	s := a.state
	var fits bool
	var owner string
	switch field {
	case "path":
		fits, owner = a.strand, `one iteration or branch, such as "Pack[0]"`
	case "attempts":
		fits, owner = !a.strand, "a state"
	case "calls":
		fits, owner = !a.strand && (s.Kind == machine.Task || hasReader(s)), "a Task or a Map with an ItemReader"
	case "iterations":
		fits, owner = !a.strand && s.Kind == machine.Map, "a Map state"
	case "branches":
		fits, owner = !a.strand && s.Kind == machine.Parallel, "a Parallel state"
	case "paths":
		fits, owner = !a.strand && s.Flows != nil, "a Map or a Parallel state"
	case "files":
		fits, owner = !a.strand && s.Node.Get("ResultWriter").Get("Resource") != nil, "a Map whose ResultWriter exports to S3"
	default:
		return ""
	}
	switch {
	case fits:
		return ""
	case a.strand:
		return fmt.Sprintf("%s belongs to %s, and this is one index of %q", field, owner, s.Name)
	}
	return fmt.Sprintf("%s belongs to %s, and %q is a %s state", field, owner, s.Name, s.Kind)
}

// resolveView returns what a state block names, and its mistakes.
func resolveView(m *machine.Machine, view *eval.Block) (address, hcl.Diagnostics) {
	a, err := parseAddress(m, stateLabel(view))
	if err != nil {
		return a, view.Errorf("name", "asl/unknown-state", "%v", err)
	}
	var diags hcl.Diagnostics
	for _, s := range view.Syntax().Settings {
		if why := a.lacks(s.Name); why != "" {
			diags = append(diags, lang.Errorf(s.Range(), "asl/state-field", "%s", why))
		}
	}
	return a, diags
}

func newWatch(m *machine.Machine, view *eval.Block) (*watch, error) {
	a, diags := resolveView(m, view)
	if diags != nil {
		return nil, diags
	}
	w := &watch{address: a, choice: view.Int("visit"), keepCalls: view.Expects("calls"), keepPaths: view.Expects("paths")}
	w.keepVariables, w.expectsError = view.Expects("variables"), view.Expects("error") || view.Expects("cause")
	if a.strand {
		w.begun = map[*machine.Branch]bool{}
	}
	return w, nil
}

// subjects answers a state block from what its watch gathered.
func (w *watch) subjects(view *eval.Block) ([]eval.Subject, error) {
	label := stateLabel(view)
	var ofOneVisit []string
	for _, s := range view.Syntax().Settings {
		if !slices.Contains([]string{"name", "visit", "visits", "attempts", "calls"}, s.Name) {
			ofOneVisit = append(ofOneVisit, s.Name)
		}
	}
	switch chooses := view.Value("visit") != nil; {
	case w.visits == 0 && (!view.Expects("visits") || len(ofOneVisit) > 0):
		return nil, fmt.Errorf("state %q was never entered", label)
	case w.visits > 1 && !chooses && len(ofOneVisit) > 0:
		return nil, fmt.Errorf("state %q was entered %d times; to check its %s, choose one with visit = 0 for the first or -1 for the last%s",
			label, w.visits, strings.Join(ofOneVisit, " and "), w.indexHint())
	case w.visits > 0 && w.chosen() == nil:
		return nil, fmt.Errorf("state %q has no visit %d: it was entered %s", label, w.choice, times(w.visits))
	}
	subject := eval.Subject{Fields: eval.Fields{Compute: w.field}}
	if label != view.Label() {
		subject.Name = label
	}
	return []eval.Subject{subject}, nil
}

func (w *watch) indexHint() string {
	if owner := w.state.Flow.Owner; owner != nil && owner.Kind == machine.Map && len(w.within) == 0 {
		return fmt.Sprintf(", or name an iteration: %q", owner.Name+"[0]."+w.state.Name)
	}
	return ""
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprint(n, " times")
}

func (w *watch) field(name string, want value.Value) (value.Value, error) {
	v := w.chosen()
	switch name {
	case "visits":
		return value.Int(w.visits), nil
	case "attempts":
		return value.Int(w.attempts), nil
	case "calls":
		return w.calls, nil
	case "input":
		return v.input, nil
	case "output":
		if want == value.Value(value.Null{}) && !w.expectsError {
			want = nil // nothing else would notice that the state failed or was stopped
		}
		return output(v.output, v.failure, fmt.Sprintf("state %q", w.state.Name), want)
	case "variables":
		return v.variables, nil
	case "error", "cause":
		return failurePart(v.failure, name, want), nil
	case "elapsed":
		return value.Duration(v.end - v.start), nil
	case "path":
		return v.paths[0], nil
	case "paths":
		return value.ListOf(v.paths, func(path value.List) value.Value { return path }), nil
	case "files":
		return v.files(want)
	}
	return value.Int(v.strands), nil
}

// files returns the exported files that want names, or all of them for a matcher.
func (v *visit) files(want value.Value) (value.Value, error) {
	if v.export == nil {
		return nil, fmt.Errorf("the ResultWriter exported no files")
	}
	all := v.export.Files()
	if want.Kind() != value.ObjectKind {
		return all, nil
	}
	named := value.NewObject(all.Len())
	for _, name := range match.Keys(want) {
		if !slices.Contains(machine.ExportNames(), name) {
			return nil, fmt.Errorf("a ResultWriter never exports a file %q%s", name, lang.Suggest(name, machine.ExportNames()))
		}
		if text := all.Get(name); text != nil {
			named.Set(name, text)
		}
	}
	return named, nil
}

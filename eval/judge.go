package eval

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/expr"
	"cliplan/eval/match"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/value"
)

// A judge checks the expectations and asserts of one node against its result.
type judge struct {
	node      *node
	block     *Block
	snapshots snapshotFiles
	failures  []report.Failure
	errors    hcl.Diagnostics // of expectations that could not be evaluated
}

func (j *judge) fields() {
	n := j.node
	for i := range n.schema().Result {
		field := &n.schema().Result[i]
		if n.passesOn(field.Name) {
			continue
		}
		if _, s := n.expectation(field.Name); s != nil {
			j.field(field)
			continue
		}
		want, replaced := n.result.Defaults[field.Name]
		if !replaced {
			want = field.Default
		}
		if want != nil {
			j.compare(field.Name, n.result.Fields, field.Name, want, nil)
		}
	}
}

// field checks what the plan expects of a field. Plain objects merge key by key;
// anything else stands for the whole field, so it replaces or is replaced.
func (j *judge) field(field *lang.Field) {
	var inner []*value.Object
	for l, s := range j.node.expectations(field) {
		want := j.want(l, s)
		keys, plain := want.(*value.Object)
		if want == nil || inner != nil && !plain {
			return
		}
		if inner != nil {
			want = value.ObjectOf(slices.DeleteFunc(slices.Clone(keys.Members()), func(m value.Member) bool {
				return slices.ContainsFunc(inner, func(o *value.Object) bool { return o.Get(m.Key) != nil })
			})...)
		}
		if j.compare(field.Name, j.node.result.Fields, field.Name, want, s.Expr); !plain {
			return
		}
		inner = append(inner, keys)
	}
}

func (j *judge) want(l layer, s *lang.Setting) value.Value {
	want, diags := j.block.frame.setting(l, s, l.syntax.Schema.Attr(s.Name))
	if j.errors = append(j.errors, diags...); len(diags) > 0 {
		return nil
	}
	return want
}

func (j *judge) views() {
	for _, schema := range j.node.schema().Views {
		if j.node.passesOn(schema.Name) {
			continue
		}
		views := j.block.Views(schema.Name)
		for i, view := range views {
			j.view(view, views[:i])
		}
	}
}

// view checks one view block, less the fields that a block further in has replaced.
func (j *judge) view(view *Block, earlier []*Block) {
	var settings []*lang.Setting
	chooses := func(b *Block) bool {
		return slices.ContainsFunc(b.Syntax().Settings, func(s *lang.Setting) bool { return b.Syntax().Schema.Field(s.Name) == nil })
	}
	replaced := false
	for _, s := range view.Syntax().Settings {
		if slices.ContainsFunc(earlier, func(inner *Block) bool {
			return inner.layers[0].node != view.layers[0].node && inner.Label() == view.Label() && inner.Expects(s.Name) && !chooses(inner) && !chooses(view)
		}) {
			replaced = true
		} else if view.Syntax().Schema.Field(s.Name) != nil {
			settings = append(settings, s)
		}
	}
	if replaced && len(settings) == 0 {
		return
	}
	title := fmt.Sprintf("%s %q", view.Type(), view.Label())
	subjects, err := j.node.result.View(view)
	if err == nil && len(subjects) == 0 {
		err = fmt.Errorf("%s matches nothing", title)
	}
	if err != nil {
		j.failures = append(j.failures, failuresOf(err, view.Syntax().Place)...)
		return
	}
	for _, s := range settings {
		want, common := j.want(view.layers[0], s), view.Syntax().Schema.Field(s.Name).Common
		for i := 0; i < len(subjects) && want != nil; i++ {
			label := title
			if subjects[i].Name != "" && !common {
				label += " (" + subjects[i].Name + ")"
			}
			if !j.compare(label+" "+s.Name, subjects[i].Fields, s.Name, want, s.Expr) || common {
				break
			}
		}
	}
}

// compare checks one field against what is written, or against its default if
// written is nil, and reports whether it held.
func (j *judge) compare(label string, fields Fields, name string, want value.Value, written lang.Expr) bool {
	at := j.node.syntax.Place
	if written != nil {
		at = written.Where()
	}
	got, err := fields.get(name, want)
	if err != nil {
		j.failures = append(j.failures, failuresOf(err, at)...)
		return false
	}
	j.snapshots.node, j.snapshots.field, j.snapshots.detail = j.node, label, ""
	verdict := match.Compare(want, got, &match.Env{Context: j.block.frame.ctx, Mask: j.node.program.engine.Mask.Mask, Root: j.node.result.Root, Snapshots: &j.snapshots})
	if verdict.Stopped != nil {
		j.errors = append(j.errors, lang.Errorf(at.Range(), "limit", "the comparison of %s was stopped before it was done: %v", label, verdict.Stopped))
		return false
	}
	if len(verdict.Mismatches) == 0 {
		return true
	}
	failure := report.Failure{Message: label + verdict.Mismatches[0].Path.String() + " differs", Diff: verdict.Diff}
	if verdict.Count > 1 {
		failure.Message = fmt.Sprintf("%s differs in %d places", label, verdict.Count)
	}
	// An exit code, a flag or a time gives nothing away, and as_shape hides values by itself.
	field := j.node.schema().Field(name)
	harmless := field != nil && (lang.Is(field.Type, cty.Number) || lang.Is(field.Type, cty.Bool) || lang.Is(field.Type, lang.Duration))
	hide := j.block.Private() && !harmless && !match.Uses(want, "as_shape")
	if hide {
		failure.Diff = ""
	}
	if j.snapshots.detail != "" {
		failure = report.Failure{Message: j.snapshots.summary, Detail: j.snapshots.detail}
	}
	for _, m := range verdict.Mismatches {
		if hide {
			m.Message = "does not match; the value is " + withheld
		}
		mark := report.Mark{Range: at.Range(), Path: label + m.Path.String(), Text: m.Message}
		if written != nil {
			mark.Range = expr.Locate(written, m.Trail).Range()
		} else {
			mark.Text += " (checked unless expect sets " + name + ")"
		}
		failure.Marks = append(failure.Marks, mark)
	}
	j.failures = append(j.failures, failure)
	return false
}

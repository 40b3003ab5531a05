// Package expr evaluates plan expressions on exact values. Checking is the same
// walk: what only a run can know is a typed unknown, and branches that are not
// taken are visited too, for their misspelt names. What names mean is the
// caller's business, and the functions are those of eval/fn and eval/match.
package expr

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/fn"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// A Scope gives names their meaning. Besides data it may hand out references:
// values of value.OpaqueKind, such as `var` or a step, that only it can open.
type Scope interface {
	// Lookup returns the value of a bare name, or nil.
	Lookup(name string) value.Value
	// Names lists the bare names, for a spelling hint.
	Names() []string
	// Member returns a part of a reference.
	Member(ref value.Value, key string) (value.Value, error)
	// Use returns what a reference is worth when it is taken whole.
	Use(ref value.Value) (value.Value, error)
}

// A NameError is a mistake in how a plan is written, whatever the data. Neither
// try() nor an untaken branch hides it.
type NameError string

func (e NameError) Error() string { return string(e) }

// A CycleError is like a NameError, for a name whose value needs itself.
type CycleError string

func (e CycleError) Error() string { return string(e) }

// A Walk evaluates expressions for one goroutine.
type Walk struct {
	Context   context.Context
	Scope     Scope
	Functions map[string]*fn.Function
	// Host.Checking allows unknowns, and has the walk go on after a mistake.
	Host *fn.Host
	// Trace, if set, sees the value of each reference and call.
	Trace func(lang.Expr, value.Value)
	// Unset, if set, is given the error of an env() that is not set, which is then unknown.
	Unset func(...*hcl.Diagnostic)

	diags  hcl.Diagnostics
	loop   []binding
	turns  int // of all loops
	muted  muting
	failed bool // by a mistake that was muted
	halted bool
}

type binding struct {
	name  string
	value value.Value
}

// muting says which mistakes are not reported. Those in names always are.
type muting uint8

const (
	loud    muting = iota
	untaken        // only a literal that a function can never take is reported
	trying
)

// Rules of the diagnostics that callers tell apart.
const (
	RuleName        lang.Rule = "unknown-name"
	RuleValue       lang.Rule = "value"
	RuleMissingFile lang.Rule = "missing-file"
)

// Eval returns the value of e. With an error, the value is or holds an unknown.
func (w *Walk) Eval(e lang.Expr) (value.Value, hcl.Diagnostics) {
	w.diags, w.turns, w.failed, w.halted = nil, 0, false, false
	v := w.eval(e)
	return v, w.diags
}

// stopped reports whether there is no point in going on.
func (w *Walk) stopped() bool { return w.halted || w.failed && !w.Host.Checking }

func (w *Walk) report(at lang.Expr, rule lang.Rule, format string, args ...any) value.Value {
	if !w.stopped() {
		w.diags = append(w.diags, lang.Errorf(at.Range(), rule, format, args...))
	}
	w.failed = true
	return value.Any
}

// fail reports a mistake that depends on the data.
func (w *Walk) fail(at lang.Expr, format string, args ...any) value.Value {
	return w.failAs(RuleValue, at, format, args...)
}

func (w *Walk) failAs(rule lang.Rule, at lang.Expr, format string, args ...any) value.Value {
	if w.muted != loud {
		w.failed = true
		return value.Any
	}
	return w.report(at, rule, format, args...)
}

// blame reports an error by its type.
func (w *Walk) blame(at lang.Expr, err error) value.Value {
	if _, past := errors.AsType[*limit.Error](err); past || w.Context.Err() != nil {
		if w.Context.Err() != nil {
			err = fmt.Errorf("this was stopped before it was done: %w", context.Cause(w.Context))
		}
		w.report(at, "limit", "%v", err)
		w.halted = true
		return value.Any
	}
	if _, ok := errors.AsType[NameError](err); ok {
		return w.report(at, RuleName, "%v", err)
	}
	if _, ok := errors.AsType[CycleError](err); ok {
		return w.report(at, "cycle", "%v", err)
	}
	if diags, ok := errors.AsType[hcl.Diagnostics](err); ok { // of a local, which has its own place
		if w.muted == loud && !w.stopped() {
			w.diags = append(w.diags, diags...)
		}
		w.failed = true
		return value.Any
	}
	return w.fail(at, "%v", err)
}

// mute evaluates e with some mistakes unreported, and says whether there were none.
func (w *Walk) mute(level muting, e lang.Expr) (value.Value, bool) {
	muted, failed, reported := w.muted, w.failed, len(w.diags)
	w.muted, w.failed = max(level, muted), false
	v := w.eval(e)
	ok := !w.failed
	w.muted, w.failed = muted, failed || len(w.diags) > reported
	return v, ok
}

// visit looks for misspelt names in expressions whose value is not needed.
func (w *Walk) visit(exprs ...lang.Expr) {
	for _, e := range exprs {
		if e != nil && w.Host.Checking {
			w.mute(untaken, e)
		}
	}
}

func (w *Walk) eval(e lang.Expr) value.Value {
	if w.stopped() {
		return value.Any
	}
	switch e := e.(type) {
	case *lang.Literal:
		return e.Value
	case *lang.Name, *lang.Index:
		return w.traced(e, w.use(e, w.navigate(e)))
	case *lang.Call:
		return w.traced(e, w.call(e))
	case *lang.List:
		return w.list(e)
	case *lang.Object:
		return w.object(e)
	case *lang.Template:
		return w.template(e)
	case *lang.For:
		return w.repeat(e)
	case *lang.Splat:
		return w.traced(e, w.splat(e))
	case *lang.Conditional:
		return w.conditional(e)
	case *lang.Operation:
		return w.operation(e)
	}
	panic(fmt.Sprintf("expr: no rule for %T", e))
}

func (w *Walk) traced(e lang.Expr, v value.Value) value.Value {
	if w.Trace != nil && len(w.loop) == 0 && w.muted == loud {
		w.Trace(e, v)
	}
	return v
}

// mayBe reports whether v is an unknown that could turn out to have one of the types.
func mayBe(v value.Value, types ...cty.Type) bool {
	u, ok := v.(value.Unknown)
	return ok && (lang.Is(u.Type, lang.Data) || slices.ContainsFunc(types, u.Type.Equals))
}

func (w *Walk) list(e *lang.List) value.Value {
	if e.Fixed != nil {
		return e.Fixed
	}
	list := make(value.List, len(e.Items))
	for i, item := range e.Items {
		list[i] = w.eval(item)
	}
	return list
}

func (w *Walk) object(e *lang.Object) value.Value {
	if e.Fixed != nil {
		return e.Fixed
	}
	o := value.NewObject(len(e.Items))
	known := true
	for _, item := range e.Items {
		key, ok := w.text(item.Key, w.eval(item.Key), "a key")
		v := w.eval(item.Value)
		if known = known && ok; ok && o.Index(key) >= 0 {
			w.report(item.Key, "repeated-name", "the key %q is written twice", value.Clip(key, 60))
		} else if ok {
			o.Set(key, v)
		}
	}
	if !known {
		return value.Any
	}
	return o
}

// text is Text with a complaint. It is quietly not ok for an unknown that may be text.
func (w *Walk) text(at lang.Expr, v value.Value, role string) (string, bool) {
	text, ok := value.Text(v)
	if !ok && !mayBe(v, cty.String, cty.Number, cty.Bool, lang.Duration, lang.Path, lang.Count, lang.Integer) {
		hint := ""
		if v.Kind() == value.ListKind || v.Kind() == value.ObjectKind {
			hint = "; jsonencode() makes text of it"
		}
		w.fail(at, "%s must be text, a number or a boolean, got %s%s", role, value.Describe(v), hint)
	}
	return text, ok
}

func (w *Walk) template(e *lang.Template) value.Value {
	var joined strings.Builder
	known := true
	for _, part := range e.Parts {
		text, ok := w.text(part, w.eval(part), "a part of a template")
		if err := limit.Data.Check("this text", joined.Len()+len(text)); err != nil {
			return w.blame(e, err)
		}
		joined.WriteString(text)
		known = known && ok
	}
	if !known {
		return value.Unknown{Type: cty.String}
	}
	return value.String(joined.String())
}

// truth evaluates a condition.
func (w *Walk) truth(e lang.Expr) (holds, known bool) {
	v := w.eval(e)
	b, known := v.(value.Bool)
	if !known && !mayBe(v, cty.Bool) {
		w.fail(e, "a condition must be true or false, got %s", value.Describe(v))
	}
	return bool(b), known
}

func (w *Walk) conditional(e *lang.Conditional) value.Value {
	switch holds, known := w.truth(e.If); {
	case !known:
		w.eval(e.Then)
		w.eval(e.Else)
		return value.Any
	case holds:
		w.visit(e.Else)
		return w.eval(e.Then)
	}
	w.visit(e.Then)
	return w.eval(e.Else)
}

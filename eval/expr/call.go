package expr

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/fn"
	"cliplan/eval/match"
	"cliplan/lang"
	"cliplan/lang/value"
)

// Declarations lists every function and matcher, in the order of the manual.
func Declarations() []fn.Function {
	// These two choose which arguments are evaluated, so the walk itself runs them.
	control := []fn.Function{{
		Name: "try", Section: "Control", Result: lang.Data, Example: `try({ a = 1 }.b, "none")`,
		Params: []fn.Param{{Name: "expressions", Type: lang.Data, Variadic: true}},
		Doc:    "The value of the first expression that gives no error. A misspelt name is still an error; a misspelt key of data cannot be seen.",
	}, {
		Name: "can", Section: "Control", Result: cty.Bool, Example: `can(tonumber("x"))`,
		Params: []fn.Param{{Name: "expression", Type: lang.Data}},
		Doc:    "Whether the expression gives no error.",
	}}
	return slices.Concat(match.Functions(), fn.Library(), []fn.Function{templateString()}, control)
}

var functions struct {
	sync.Once
	byName map[string]*fn.Function
}

// Functions returns Declarations by name.
func Functions() map[string]*fn.Function {
	functions.Do(func() {
		all := Declarations()
		functions.byName = make(map[string]*fn.Function, len(all))
		for i := range all {
			functions.byName[all[i].Name] = &all[i]
		}
	})
	return functions.byName
}

// matcherHint names the matcher that a call of one argument was likely meant to be, or is "".
func matcherHint(e *lang.Call) string {
	if len(e.Args) != 1 {
		return ""
	}
	switch e.Name {
	case "contains", "contain", "strcontains", "includes":
		return "; in expect, use containing(x)"
	case "matches", "match", "regex", "startswith", "endswith":
		return "; in expect, use matching(regex)"
	}
	return ""
}

func (w *Walk) call(e *lang.Call) value.Value {
	f := w.Functions[e.Name]
	switch {
	case f == nil:
		w.visit(e.Args...)
		what := "function"
		if e.Tag {
			what = "tag or function"
		}
		hint := cmp.Or(matcherHint(e), lang.Suggest(e.Name, slices.Sorted(maps.Keys(w.Functions))), "; see `cliplan help functions` and `cliplan help matchers`")
		return w.report(e, "unknown-function", "there is no %s %q%s", what, e.Name, hint)
	case !e.Spread && f.CheckArity(len(e.Args)) != nil:
		w.visit(e.Args...)
		return w.report(e, "arguments", "%v%s", f.CheckArity(len(e.Args)), matcherHint(e))
	case f.Run == nil:
		return w.attempt(e)
	}
	args := make([]value.Value, len(e.Args))
	for i, arg := range e.Args {
		args[i] = w.eval(arg)
	}
	if w.stopped() {
		return value.Any
	}
	if last := len(args) - 1; e.Spread {
		list, ok := args[last].(value.List)
		if !ok && value.IsUnknown(args[last]) {
			return value.Any
		} else if !ok {
			return w.fail(e.Args[last], "... needs a list, got %s", value.Describe(args[last]))
		}
		args = append(args[:last], list...)
	}
	v, err := f.Call(&fn.Call{Context: w.Context, Args: args, Dir: e.Dir(w.Host.Files.Dir), Host: w.Host})
	if err != nil {
		return w.callFailed(e, err)
	}
	if numbers, ok := v.(value.List); ok && e.Name == "range" { // a loop of its own
		w.spend(e, len(numbers))
	}
	return v
}

func (w *Walk) callFailed(e *lang.Call, err error) value.Value {
	var at lang.Expr = e
	if arg, ok := errors.AsType[*fn.ArgError](err); ok && arg.Index < len(e.Args) {
		at = e.Args[arg.Index]
	}
	_, literal := at.(*lang.Literal)
	switch {
	case errors.Is(err, fn.ErrUnset) && w.Unset != nil && w.muted == loud:
		w.Unset(lang.Errorf(at.Range(), RuleValue, "%v", err))
		return value.Unknown{Type: cty.String}
	case errors.Is(err, fs.ErrNotExist):
		return w.failAs(RuleMissingFile, at, "%v", err)
	case literal && w.muted == untaken && w.Context.Err() == nil && errors.As(err, new(*fn.ArgError)) && w.failsAlone(e):
		return w.report(at, RuleValue, "%v", err)
	}
	return w.blame(at, err)
}

// failsAlone reports whether a call fails whatever its arguments that are not
// literals hold, as with a query that does not compile.
func (w *Walk) failsAlone(e *lang.Call) bool {
	args := make([]value.Value, len(e.Args))
	for i, arg := range e.Args {
		args[i] = value.Any
		if l, ok := arg.(*lang.Literal); ok {
			args[i] = l.Value
		}
	}
	_, err := w.Functions[e.Name].Call(&fn.Call{Context: w.Context, Args: args, Dir: e.Dir(w.Host.Files.Dir), Host: w.Host})
	return err != nil
}

// attempt runs try() and can().
func (w *Walk) attempt(e *lang.Call) value.Value {
	if e.Spread {
		return w.report(e, "arguments", "%s cannot take its arguments from a list", e.Name)
	}
	for i, arg := range e.Args {
		if e.Name == "try" && i == len(e.Args)-1 {
			return w.eval(arg)
		}
		v, ok := w.mute(trying, arg)
		known := !ok || !w.Host.Checking || !value.Holds(v, value.UnknownKind)
		switch {
		case e.Name == "can" && known:
			return value.Bool(ok)
		case e.Name == "can":
			return unknownBool
		case ok:
			for _, rest := range e.Args[i+1:] {
				if w.Host.Checking {
					w.mute(trying, rest)
				}
			}
			if known {
				return v
			}
			return value.Any
		}
	}
	return value.Any
}

package expr

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// A Step is a reference to a step, case or run.
type Step interface {
	value.Value
	// StepKind returns the kind of a step, and "" for a case or a run.
	StepKind() string
}

// A TypeError says which part of a value does not have its declared type.
type TypeError struct {
	Path  value.Path
	Cause string // follows the name of the setting
}

func mistyped(wanted string, got value.Value) *TypeError {
	switch got.Kind() {
	case value.MatcherKind:
		return &TypeError{Cause: fmt.Sprintf("must be %s, got %s; a matcher can only stand where a value is expected", wanted, value.Describe(got))}
	case value.OpaqueKind:
		if !strings.HasPrefix(wanted, "a reference") {
			return &TypeError{Cause: fmt.Sprintf("must be %s, got %s; read one of its result fields", wanted, value.Describe(got))}
		}
	}
	return &TypeError{Cause: fmt.Sprintf("must be %s, got %s", wanted, value.Describe(got))}
}

func (e *TypeError) under(step value.Step) *TypeError {
	e.Path = slices.Insert(e.Path, 0, step)
	return e
}

// Convert returns v as a value of the declared type t. Paths start from dir.
func Convert(v value.Value, t cty.Type, dir string) (value.Value, *TypeError) {
	if u, ok := v.(value.Unknown); ok {
		return convertUnknown(u, t)
	}
	switch kind, isRef := lang.RefKind(t); {
	case lang.Is(t, lang.Data) || lang.Is(t, lang.Expected):
		budget := limit.Data.Max
		return v, checkData(v, lang.Is(t, lang.Expected), 0, &budget)
	case isRef:
		if step, ok := v.(Step); ok && (kind == "" || step.StepKind() == kind) {
			return v, nil
		} else if kind == "" {
			return nil, mistyped("a reference to a step, case or run, such as exec.build", v)
		}
		return nil, mistyped(fmt.Sprintf("a reference such as %s.NAME, without quotes (in YAML, ${%[1]s.NAME})", kind), v)
	case t.IsListType() || lang.Is(t, lang.Command):
		return convertList(v, t, dir)
	case t.IsMapType() || t.IsObjectType():
		return convertObject(v, t, dir)
	}
	return convertScalar(v, t, dir)
}

func convertUnknown(u value.Unknown, t cty.Type) (value.Value, *TypeError) {
	if lang.Is(t, lang.Data) || lang.Is(t, lang.Expected) {
		return u, nil
	}
	want := Unknown(t).(value.Unknown)
	_, isRef := lang.RefKind(t)
	scalar := func(t cty.Type) bool { return t.IsPrimitiveType() || lang.Is(t, lang.Duration) }
	if !lang.Is(u.Type, lang.Data) && (isRef || scalar(u.Type) != scalar(want.Type)) {
		return nil, &TypeError{Cause: fmt.Sprintf("must be a %s, got a %s", lang.TypeString(t), lang.TypeString(u.Type))}
	}
	return want, nil
}

// checkData finds what may not stand in data. The budget bounds the walk over a
// value that shares its parts.
func checkData(v value.Value, matchers bool, depth int, budget *int64) *TypeError {
	if *budget -= 2; *budget < 0 {
		return &TypeError{Cause: strings.TrimSpace(limit.Data.Exceeded("").Error())}
	}
	if err := limit.Nesting.Check("", depth-1); err != nil {
		*budget = -1 // its path would fill the screen
		return &TypeError{Cause: strings.TrimSpace(err.Error())}
	}
	inner := func(part value.Value, step value.Step) *TypeError {
		err := checkData(part, matchers, depth+1, budget)
		if err != nil && *budget >= 0 {
			err.under(step)
		}
		return err
	}
	switch v := v.(type) {
	case value.String:
		*budget -= int64(len(v))
	case value.List:
		for i, element := range v {
			if err := inner(element, value.Index(i)); err != nil {
				return err
			}
		}
	case *value.Object:
		for _, m := range v.Members() {
			if err := inner(m.Value, value.Key(m.Key)); err != nil {
				return err
			}
		}
	default:
		if v.Kind() == value.OpaqueKind || v.Kind() == value.MatcherKind && !matchers {
			return mistyped("data", v)
		}
	}
	return nil
}

func convertList(v value.Value, t cty.Type, dir string) (value.Value, *TypeError) {
	list, ok := v.(value.List)
	if !ok && lang.Is(t, lang.Command) {
		return nil, mistyped(`a list such as ["git", "status"], since no shell splits it`, v)
	} else if !ok {
		return nil, mistyped("a list", v)
	}
	converted := make(value.List, len(list))
	for i, element := range list {
		element, err := Convert(element, partType(t, ""), dir)
		if err != nil {
			return nil, err.under(value.Index(i))
		}
		if s, ok := element.(value.String); ok && lang.Is(t, lang.Command) && isDotted(string(s)) {
			element = value.String(resolve(dir, string(s)))
		}
		converted[i] = element
	}
	return converted, nil
}

// isDotted reports whether an entry of a command is a path from the plan's folder.
// Go's package patterns, which end in /..., are not.
func isDotted(entry string) bool {
	entry = filepath.ToSlash(entry)
	return (strings.HasPrefix(entry, "./") || strings.HasPrefix(entry, "../")) && !strings.HasSuffix(entry, "/...")
}

// resolve keeps a final slash, which means something to programs such as rsync.
func resolve(dir, path string) string {
	if strings.HasSuffix(path, "/") {
		return lang.Resolve(dir, path) + string(filepath.Separator)
	}
	return lang.Resolve(dir, path)
}

// convertObject leaves a null member as it is: in a map it takes back an inherited key.
func convertObject(v value.Value, t cty.Type, dir string) (value.Value, *TypeError) {
	o, ok := v.(*value.Object)
	if !ok {
		return nil, mistyped("an object", v)
	}
	var keys []string
	if t.IsObjectType() {
		keys = slices.Sorted(maps.Keys(t.AttributeTypes()))
	}
	converted := value.NewObject(o.Len())
	for key, member := range o.All() {
		if t.IsObjectType() && !t.HasAttribute(key) {
			return nil, &TypeError{value.Path{value.Key(key)}, "is not a key that it takes" + lang.Suggest(key, keys)}
		}
		if member.Kind() != value.NullKind {
			var err *TypeError
			if member, err = Convert(member, partType(t, key), dir); err != nil {
				return nil, err.under(value.Key(key))
			}
		}
		converted.Set(key, member)
	}
	for _, key := range keys {
		if member := o.Get(key); !t.AttributeOptional(key) && (member == nil || member.Kind() == value.NullKind && !lang.Is(t.AttributeType(key), lang.Data)) {
			return nil, &TypeError{Cause: fmt.Sprintf("needs the key %q", key)}
		}
	}
	return converted, nil
}

// convertScalar also reads numbers and booleans from text, as a CSV cell or --var gives them.
func convertScalar(v value.Value, t cty.Type, dir string) (value.Value, *TypeError) {
	text, isText := value.Text(v)
	switch {
	case lang.Is(t, cty.String):
		if v.Kind() == value.StringKind {
			return v, nil
		} else if isText {
			return value.String(text), nil
		}
		return nil, mistyped("text", v)
	case lang.Is(t, lang.Path):
		if text == "" {
			return nil, mistyped("a path", v)
		}
		return value.String(lang.Resolve(dir, text)), nil
	case lang.Is(t, cty.Bool):
		if text == "true" || text == "false" {
			return value.Bool(text == "true"), nil
		}
		return nil, mistyped("true or false", v)
	case lang.Is(t, lang.Duration):
		if d, ok := value.AsDuration(v); ok && d >= 0 {
			return value.Duration(d), nil
		}
		return nil, mistyped(`a duration with units, such as "30s" or "1m30s"`, v)
	}
	n, err := value.ParseNumber(text)
	i, whole := n.Int()
	switch {
	case lang.Is(t, lang.Count) && (err != nil || !whole || i < 0):
		return nil, mistyped("a whole number that is not negative", v)
	case lang.Is(t, lang.Integer) && (err != nil || !whole):
		return nil, mistyped("a whole number", v)
	case err != nil:
		return nil, mistyped("a number", v)
	}
	return n, nil
}

// Locate returns the part of e that gave the part of its value at path, or the
// nearest that can be told. An index step into a matcher picks an argument.
func Locate(e lang.Expr, path value.Path) lang.Expr {
	for _, step := range path {
		var parts []lang.Expr
		switch e := e.(type) {
		case *lang.List:
			parts = e.Items
		case *lang.Call:
			if f := Functions()[e.Name]; f != nil && f.TakesUnknowns && !e.Spread {
				parts = e.Args
			}
		case *lang.Object:
			for _, item := range e.Items {
				if key, ok := lang.LiteralText(item.Key); ok && step.Index < 0 && key == step.Key {
					parts, step = []lang.Expr{item.Value}, value.Index(0)
				}
			}
		}
		if step.Index < 0 || step.Index >= len(parts) {
			break
		}
		e = parts[step.Index]
	}
	return e
}

package mock

import (
	"fmt"
	"slices"
	"time"

	"cliplan/eval"
	"cliplan/eval/expr"
	"cliplan/lang"
	"cliplan/lang/value"
)

// An Answer is what a mock says to one call. Exactly one of Return, Throw, Hang
// and the form's Ways is set, unless a filler stands alone.
type Answer struct {
	Return value.Value
	Throw  *Throw
	Hang   bool
	Delay  time.Duration
	// Own holds the form's Ways, Fillers and Extra that are set, converted to their types.
	Own *value.Object
	// Mock is the block that answered, for its place and its references.
	Mock *eval.Block
}

// A Throw is the error that a call ends with.
type Throw struct {
	Error, Cause string
	HasCause     bool // an empty cause differs from none
}

func throwOf(v value.Value) (t *Throw, problem string) {
	const wanted = `throw takes { error = "NAME", cause = "TEXT" }`
	switch v := v.(type) {
	case nil, value.Null, value.Unknown:
		return nil, ""
	case value.String:
		return &Throw{Error: string(v)}, ""
	case *value.Object:
		t = &Throw{}
		for key, member := range v.All() {
			text, isText := member.(value.String)
			switch kind := member.Kind(); {
			case key != "error" && key != "cause":
				return nil, fmt.Sprintf("%s, and has no %q%s", wanted, key, lang.Suggest(key, []string{"error", "cause"}))
			case !isText && kind != value.UnknownKind && (key == "error" || kind != value.NullKind):
				return nil, fmt.Sprintf("the %s of a throw is a string, got %s; jsonencode() makes one of data", key, value.Describe(member))
			case key == "error":
				t.Error = string(text)
			default:
				t.Cause, t.HasCause = string(text), isText
			}
		}
		if v.Get("error") == nil {
			return nil, wanted + ", and error is missing"
		}
		return t, ""
	}
	return nil, wanted + ", got " + value.Describe(v)
}

// entry returns the settings in one entry of a mock's sequence, converted to their types.
func (f *Form) entry(m *eval.Block, v value.Value) (settings *value.Object, problem string) {
	written, ok := v.(*value.Object)
	if value.IsUnknown(v) {
		return nil, ""
	} else if !ok {
		return nil, "each entry of a sequence is an object such as { return = ... }, got " + value.Describe(v)
	}
	attrs := slices.DeleteFunc(f.answerAttrs(), func(a lang.Attr) bool { _, ref := lang.RefKind(a.Type); return ref })
	settings = value.NewObject(written.Len())
	for key, member := range written.All() {
		i := slices.IndexFunc(attrs, func(a lang.Attr) bool { return a.Name == key })
		if i < 0 {
			names := make([]string, len(attrs))
			for i := range attrs {
				names[i] = attrs[i].Name
			}
			return nil, fmt.Sprintf("an entry of a sequence has no %q%s", key, lang.Suggest(key, names))
		}
		if key != "return" && member.Kind() == value.NullKind {
			continue
		} else if key != "return" {
			var err *expr.TypeError
			if member, err = expr.Convert(member, attrs[i].Type, m.Dir()); err != nil {
				return nil, fmt.Sprintf("%s%s %s", key, err.Path, err.Cause)
			}
		}
		settings.Set(key, member)
	}
	ways := f.ways(func(name string) bool { return settings.Get(name) != nil && gives(name, settings.Get(name)) })
	if len(ways) == 0 && slices.ContainsFunc(f.Fillers, func(a lang.Attr) bool { return m.Has(a.Name) }) {
		return settings, ""
	}
	if problem := f.oneWay(ways); problem != "" {
		return nil, "this entry of the sequence " + problem
	}
	_, problem = throwOf(settings.Get("throw"))
	return settings, problem
}

// answer evaluates a mock's answer. Entry, if it is not nil, is from its sequence and overrides it.
func (f *Form) answer(m *eval.Block, attrs []lang.Attr, entry *value.Object) (*Answer, error) {
	a := &Answer{Mock: m}
	ways, filled := 0, false
	for i := range attrs {
		name := attrs[i].Name
		v := entry.Get(name)
		if v == nil && (m.Has(name) || attrs[i].Default != nil) {
			var err error
			if v, err = m.Eval(name); err != nil {
				return nil, err
			}
		}
		if v == nil || name != "return" && v.Kind() == value.NullKind {
			continue
		}
		way := name == "return" || name == "throw" || name == "hang" || slices.ContainsFunc(f.Ways, func(a lang.Attr) bool { return a.Name == name })
		if way && gives(name, v) {
			ways++
		}
		filled = filled || f.fills(name) && gives(name, v)
		if problem := a.set(name, v); problem != "" {
			return nil, m.Errorf(name, "mock/settings", "%s", problem)
		}
	}
	if ways > 1 || ways == 0 && !filled {
		return nil, m.Errorf("", "mock/settings", "this %s must answer in exactly one way, and here it has %d", f.Name, ways)
	}
	return a, nil
}

func (a *Answer) set(name string, v value.Value) (problem string) {
	switch name {
	case "return":
		a.Return = v
	case "throw":
		a.Throw, problem = throwOf(v)
	case "hang":
		a.Hang = v == value.Bool(true)
	case "delay":
		a.Delay, _ = value.AsDuration(v)
	default:
		if a.Own == nil {
			a.Own = value.NewObject(1)
		}
		a.Own.Set(name, v)
	}
	return problem
}

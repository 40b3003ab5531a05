package lang

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang/value"
)

// A Reader takes typed parts from another tool's decoded JSON or YAML, and gathers
// what is wrong with them. A part that is missing or mistaken reads as its zero value.
type Reader struct {
	Source *Source
	Rule   Rule
	Diags  *hcl.Diagnostics
	// Secret keeps values out of messages: the file may hold secrets not yet known as such.
	Secret bool
	// Remark, if set, tells the keys that any object may have as a comment.
	Remark func(key string) bool
}

// At returns the place of n, or the start of the file if it is not there.
func (r Reader) At(n *value.Node) Place {
	if n == nil {
		return r.Source.At(value.Span{})
	}
	return r.Source.At(n.Span)
}

// Head places a collection at its key or its first line, so that a message quotes no more.
func (r Reader) Head(n *value.Node) Place {
	switch {
	case n != nil && n.Key != "":
		return r.Source.At(n.KeySpan)
	case n.Is(value.ObjectKind) && len(n.Children) > 0:
		return r.Source.At(n.Children[0].KeySpan)
	}
	return r.At(n)
}

// Errorf reports a mistake.
func (r Reader) Errorf(at Place, format string, args ...any) {
	*r.Diags = append(*r.Diags, Errorf(at.Range(), r.Rule, format, args...))
}

// Warnf reports what is probably one.
func (r Reader) Warnf(at Place, format string, args ...any) {
	*r.Diags = append(*r.Diags, Warnf(at.Range(), r.Rule, format, args...))
}

// Must reports whether n is there and of a kind. If it is of another, it says what is wanted.
func (r Reader) Must(n *value.Node, kind value.Kind, wanted string) bool {
	switch {
	case n == nil || n.Is(kind):
	case r.Secret:
		r.Errorf(r.At(n), "%s must be %s", cmp.Or(n.Key, "this"), wanted)
	default:
		r.Errorf(r.At(n), "%s must be %s, got %s", cmp.Or(n.Key, "this"), wanted, value.Describe(n.Value))
	}
	return n.Is(kind)
}

// Text reads a string. A YAML scalar is taken as it is spelt, so that a name may be 404.
func (r Reader) Text(n *value.Node) string {
	if n != nil && n.Plain && !n.Is(value.NullKind) {
		return n.Text
	}
	r.Must(n, value.StringKind, "a string")
	return n.AsString()
}

// Flag reads true or false.
func (r Reader) Flag(n *value.Node) bool {
	return r.Must(n, value.BoolKind, "true or false") && n.Value == value.Bool(true)
}

// Choice reads one of some texts.
func (r Reader) Choice(n *value.Node, choices ...string) string {
	before := len(*r.Diags)
	text := r.Text(n)
	if slices.Contains(choices, text) {
		return text
	} else if n != nil && len(*r.Diags) == before {
		r.Errorf(r.At(n), "%s cannot be %q%s", n.Key, value.Clip(text, 60), Suggest(text, choices))
	}
	return ""
}

// List reads the elements of a list.
func (r Reader) List(n *value.Node) []*value.Node {
	if !r.Must(n, value.ListKind, "a list") {
		return nil
	}
	return n.Children
}

// Members reads an object whose keys the author invents.
func (r Reader) Members(n *value.Node) []*value.Node {
	if !r.Must(n, value.ObjectKind, "an object") {
		return nil
	}
	return n.Children
}

// Has reports whether n is an object with the required keys.
func (r Reader) Has(n *value.Node, what string, required ...string) bool {
	if !r.Must(n, value.ObjectKind, "an object") {
		return false
	}
	complete := true
	for _, key := range required {
		if n.Get(key) == nil {
			r.Errorf(r.Head(n), "%s needs the key %q", what, key)
			complete = false
		}
	}
	return complete
}

// Object is Has, and refuses any key that is neither required nor optional: a
// misspelt check would check nothing.
func (r Reader) Object(n *value.Node, what string, required []string, optional ...string) bool {
	for i := 0; n.Is(value.ObjectKind) && i < len(n.Children); i++ {
		key := n.Children[i].Key
		if !slices.Contains(required, key) && !slices.Contains(optional, key) && (r.Remark == nil || !r.Remark(key)) {
			r.Errorf(r.Source.At(n.Children[i].KeySpan), "%s has no key %q%s", what, value.Clip(key, 60), Suggest(key, slices.Concat(required, optional)))
		}
	}
	return r.Has(n, what, required...)
}

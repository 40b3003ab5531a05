package machine

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
)

// fields reads one object of a definition. What a caller asks for is thereby
// allowed, and close refuses the rest, so the grammar is written only once.
type fields struct {
	*compiler
	node    *value.Node
	what    string // "a Task state"
	known   []string
	foreign []string // allowed in the other query language
}

// fields returns a reader for n, or nil if n is nil or no object.
func (c *compiler) fields(n *value.Node, what string) *fields {
	if n == nil {
		return nil
	}
	if n.Value.Kind() != value.ObjectKind {
		c.errorf(n, "asl/wrong-type", "%s must be an object, got %s", what, value.Describe(n.Value))
		return nil
	}
	return &fields{compiler: c, node: n, what: what, known: make([]string, 0, 24)}
}

func (f *fields) get(name string) *value.Node {
	f.known = append(f.known, name)
	return f.node.Get(name)
}

// only is get for a field that exists in just one query language.
func (f *fields) only(jsonata bool, name string) *value.Node {
	if f.state.JSONata == jsonata {
		return f.get(name)
	}
	f.foreign = append(f.foreign, name)
	return nil
}

func (f *fields) has(name string) bool { return f.node.Get(name) != nil }

func (f *fields) close() {
	for _, n := range f.node.Children {
		switch {
		case slices.Contains(f.known, n.Key):
		case slices.Contains(f.foreign, n.Key) && f.state.JSONata:
			f.keyErrorf(n, "asl/mixed-languages", "%s is a JSONPath field, and this state's QueryLanguage is JSONata", n.Key)
		case slices.Contains(f.foreign, n.Key):
			f.keyErrorf(n, "asl/mixed-languages", `%s is a JSONata field; set "QueryLanguage": "JSONata" on the state or the machine`, n.Key)
		default:
			hint := ""
			if closest := lang.Closest(n.Key, f.known); closest != "" {
				hint = fmt.Sprintf("; did you mean %q?", closest)
			}
			f.keyErrorf(n, "asl/unknown-field", "%s has no field %q%s", f.what, n.Key, hint)
		}
	}
}

func (f *fields) require(names ...string) {
	for _, name := range names {
		if !f.has(name) {
			f.errorf(f.node, "asl/missing-field", "%s needs %s", f.what, name)
		}
	}
}

// atMostOne refuses all but the first of the named fields, and reports whether there is one.
func (f *fields) atMostOne(names ...string) bool {
	first := ""
	for _, name := range names {
		switch n := f.node.Get(name); {
		case n == nil:
		case first == "":
			first = name
		default:
			f.keyErrorf(n, "asl/conflicting-fields", "%s cannot have both %s and %s", f.what, first, name)
		}
	}
	return first != ""
}

func (f *fields) exactlyOne(names ...string) {
	if !f.atMostOne(names...) {
		f.errorf(f.node, "asl/missing-field", "%s needs %s", f.what, phrase.List(names, "or"))
	}
}

func (c *compiler) wrongType(n *value.Node, want string) {
	c.errorf(n, "asl/wrong-type", "%s must be %s, got %s", n.Key, want, value.Describe(n.Value))
}

func (f *fields) object(name string) *fields { return f.fields(f.get(name), name) }

// text returns a string field and its node, which is nil if there is no such string.
func (f *fields) text(name string) (string, *value.Node) {
	n := f.get(name)
	if n == nil {
		return "", nil
	}
	text, ok := n.Value.(value.String)
	if !ok {
		f.wrongType(n, "a string")
		return "", nil
	}
	return string(text), n
}

// choice returns a field that must be one of the given words, or "".
func (f *fields) choice(name string, words ...string) string {
	text, n := f.text(name)
	if n != nil && !slices.Contains(words, text) {
		f.errorf(n, "asl/bad-value", "%s must be %s, got %q", name, phrase.List(words, "or"), text)
		return ""
	}
	return text
}

// list returns the elements of a list field.
func (f *fields) list(name string, mayBeEmpty bool) []*value.Node {
	switch n := f.get(name); {
	case n == nil:
	case n.Value.Kind() != value.ListKind:
		f.wrongType(n, "a list")
	case len(n.Children) == 0 && !mayBeEmpty:
		f.errorf(n, "asl/empty", "%s cannot be empty", name)
	default:
		return n.Children
	}
	return nil
}

// texts returns a list field that must hold at least one string, and only strings.
func (f *fields) texts(name string) []string {
	var texts []string
	for _, n := range f.list(name, false) {
		if text, ok := n.Value.(value.String); ok {
			texts = append(texts, string(text))
		} else {
			f.errorf(n, "asl/wrong-type", "%s must hold strings, got %s", name, value.Describe(n.Value))
		}
	}
	return texts
}

// scalar returns the value of a field that wants a number or a boolean, where a
// filled placeholder is text that spells one.
func (c *compiler) scalar(n *value.Node) value.Value {
	if text, ok := n.Value.(value.String); ok && c.filled[n].whole {
		if v, err := value.ParseJSON(string(text)); err == nil {
			return v
		}
	}
	return n.Value
}

// bounds are the values that a numeric field takes, ends included.
type bounds struct {
	min, max float64
	fraction bool
}

func (b bounds) String() string {
	what, from := "a whole number", strconv.FormatFloat(b.min, 'f', -1, 64)
	if b.fraction {
		what = "a number"
	}
	if b.max >= math.MaxInt32 {
		return what + " of " + from + " or more"
	}
	return what + " from " + from + " to " + strconv.FormatFloat(b.max, 'f', -1, 64)
}

func (b bounds) typed(x float64) bool { return b.fraction || x == math.Trunc(x) }
func (b bounds) hold(x float64) bool  { return b.typed(x) && x >= b.min && x <= b.max }

// number returns a numeric field, or fallback if it is missing, wrong or an unfilled placeholder.
func (f *fields) number(name string, b bounds, fallback float64) float64 {
	if x, ok := f.numberIn(f.get(name), b); ok {
		return x
	}
	return fallback
}

func (c *compiler) numberIn(n *value.Node, b bounds) (float64, bool) {
	if n == nil || c.filled[n].unfilled != "" {
		return 0, false
	}
	switch number, ok := c.scalar(n).(value.Number); {
	case !ok:
		c.wrongType(n, b.String())
	case !b.hold(number.Float()):
		c.errorf(n, "asl/bad-value", "%s must be %s, got %s", n.Key, b, number)
	default:
		return number.Float(), true
	}
	return 0, false
}

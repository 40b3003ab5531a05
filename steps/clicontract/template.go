package clicontract

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"cliplan/lang"
	"cliplan/lang/value"
)

var (
	captureName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_-]+$`) })
	placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{[A-Za-z0-9_-]+\}\}`) })
)

// A binding gives the expression for a {{name}} that is written at a place.
type binding func(lang.Place) lang.Expr

// template turns each {{name}} of a string into a reference. A string that is only
// a placeholder keeps the value's type, if typed is set.
func (t *translation) template(n *value.Node, typed bool) lang.Expr {
	text, at := t.Text(n), t.At(n)
	var parts []lang.Expr
	from := 0
	for _, span := range placeholder().FindAllStringIndex(text, -1) {
		name := text[span[0]+2 : span[1]-2]
		bound := t.bindings[name]
		if bound == nil {
			t.Errorf(at, "nothing has captured {{%s}} by now%s", name, lang.Suggest(name, slices.Sorted(maps.Keys(t.bindings))))
			continue
		}
		if span[0] > from {
			parts = append(parts, at.Quote(text[from:span[0]]))
		}
		parts, from = append(parts, bound(at)), span[1]
	}
	if from < len(text) || from == 0 {
		parts = append(parts, at.Quote(text[from:]))
	}
	if len(parts) == 1 && (typed || from == 0 || text == "{{root}}") {
		return parts[0]
	}
	return &lang.Template{Place: at, Parts: parts}
}

// expectedJSON copies a JSON value, with leaf for each string and the path to it.
func (t *translation) expectedJSON(n *value.Node, path value.Path, leaf func(*value.Node, value.Path) lang.Expr) lang.Expr {
	switch n.Value.Kind() {
	case value.StringKind:
		return leaf(n, path)
	case value.ListKind:
		items := make([]lang.Expr, len(n.Children))
		for i, child := range n.Children {
			items[i] = t.expectedJSON(child, path.Then(value.Index(i)), leaf)
		}
		return t.At(n).List(items...)
	case value.ObjectKind:
		items := make([]lang.Item, len(n.Children))
		for i, child := range n.Children {
			items[i] = t.Source.At(child.KeySpan).Item(child.Key, t.expectedJSON(child, path.Then(value.Key(child.Key)), leaf))
		}
		return t.At(n).Object(items...)
	}
	return t.At(n).Literal(n.Value)
}

// subset wraps what expectedJSON made of n in the original's subset match.
func (t *translation) subset(n *value.Node, expected lang.Expr) lang.Expr {
	switch at, kind := t.At(n), n.Value.Kind(); {
	case kind == value.ObjectKind && len(n.Children) == 0:
		return at.Call("of_type", at.Quote("object"))
	case kind == value.ObjectKind || kind == value.ListKind:
		return at.Call("subset", expected)
	}
	return expected
}

// pointer reads a JSON pointer. A whole number becomes an index, which also finds an object's key.
func (t *translation) pointer(n *value.Node) (path value.Path) {
	text := t.Text(n)
	if n.Value.Kind() == value.StringKind && !strings.HasPrefix(text, "/") {
		t.Errorf(t.At(n), `a capture takes a JSON pointer to a string or a number, such as "/items/0/id"`)
	}
	for _, token := range strings.Split(text, "/")[1:] {
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && strconv.Itoa(i) == token {
			path = append(path, value.Index(i))
		} else {
			path = append(path, value.Key(strings.NewReplacer("~1", "/", "~0", "~").Replace(token)))
		}
	}
	return path
}

// follow returns the expression for the part of e at path.
func follow(at lang.Place, e lang.Expr, path value.Path) lang.Expr {
	for _, step := range path {
		key := at.Quote(step.Key)
		if step.Index >= 0 {
			key = at.Literal(value.Int(step.Index))
		}
		e = &lang.Index{Place: at, Of: e, Key: key}
	}
	return e
}

// allOf joins expectations of one value. There is at least one.
func allOf(checks []lang.Expr) lang.Expr {
	if len(checks) == 1 {
		return checks[0]
	}
	return checks[0].Where().Call("all_of", checks...)
}

package machine

import (
	"errors"
	"slices"
	"strings"

	"cliplan/lang/value"
	"cliplan/steps/asl/intrinsic"
	"cliplan/steps/asl/jsonpath"
)

// sees is a set of the things that a field may read, or does read.
type sees uint8

const (
	seesResult sees = 1 << iota
	seesError
	seesItem
	seesContext
	seesToken  // Task.Token, or something that holds it
	namesToken // Task.Token itself
)

// A template is a field whose value is built from the data: Parameters, Output
// and their like.
type template struct {
	node *value.Node
	sees sees
	expr
}

func (t *template) seen() sees {
	if t == nil {
		return 0
	}
	return t.sees
}

type expr interface {
	eval(*scope) (value.Value, *Failure)
}

type literal struct{ value.Value }

func (l literal) eval(*scope) (value.Value, *Failure) { return l.Value, nil }

type listExpr []expr

func (l listExpr) eval(in *scope) (value.Value, *Failure) {
	list := make(value.List, len(l))
	for i, e := range l {
		var failure *Failure
		if list[i], failure = e.eval(in); failure != nil {
			return nil, failure
		}
	}
	return list, nil
}

type objectExpr struct {
	keys   []string
	values []expr
}

func (o *objectExpr) eval(in *scope) (value.Value, *Failure) {
	object := value.NewObject(len(o.keys))
	for i, e := range o.values {
		v, failure := e.eval(in)
		if failure != nil {
			return nil, failure
		}
		object.Set(o.keys[i], v)
	}
	return object, nil
}

type pathExpr struct {
	node *value.Node
	path *jsonpath.Path
}

func (p *pathExpr) eval(in *scope) (value.Value, *Failure) {
	v, err := p.path.In(in)
	if _, missing := errors.AsType[*jsonpath.NotFoundError](err); missing || p.path.IsCall() {
		if failure := in.nullInput(p.node, p.path); failure != nil {
			return nil, failure
		}
		return nil, in.runtimeError(p.node, "The JSONPath '%s' specified for the field '%s' could not be found in the input '%s'", p.path, p.node.Key, in.searched(p.path))
	}
	if err != nil {
		return nil, in.invalidPath(p.node, p.path, err)
	}
	return v, nil
}

type callExpr struct {
	node *value.Node
	call *intrinsic.Call
}

func (c *callExpr) eval(in *scope) (value.Value, *Failure) {
	v, err := c.call.Eval(in)
	if e, ok := errors.AsType[*intrinsic.PathError](err); ok {
		return nil, in.runtimeError(c.node, "The function '%s' had the following error: The JsonPath argument for the field '%s' could not be found in the input '%s'", c.call, e.Path, in.searched(e.Path))
	}
	if e, ok := errors.AsType[*intrinsic.Error](err); ok {
		failure := in.runtimeError(c.node, "There was an error while evaluating the intrinsic function: %s. %s", c.call, e.Cause)
		failure.detail = e.Detail
		return nil, failure
	}
	return v, nil
}

// templating is the state of compiling one template.
type templating struct {
	*compiler
	may, does sees
}

// template compiles n, which may be nil, in the language of the current state.
func (c *compiler) template(n *value.Node, may sees) *template {
	if n == nil {
		return nil
	}
	t := templating{compiler: c, may: may}
	e := t.compile(n)
	return &template{n, t.does, e}
}

func (c *compiler) objectTemplate(n *value.Node, may sees) *template {
	if n != nil && n.Value.Kind() != value.ObjectKind {
		c.wrongType(n, "an object")
		return nil
	}
	return c.template(n, may)
}

// compile returns the expression for n. A part without queries is one literal,
// shared by all executions.
func (t *templating) compile(n *value.Node) expr {
	dynamic := func(e expr) bool { _, ok := e.(literal); return !ok }
	switch v := n.Value.(type) {
	case value.String:
		if t.state.JSONata {
			return t.query(n, string(v))
		}
	case value.List:
		list := make(listExpr, len(v))
		for i, child := range n.Children {
			list[i] = t.compile(child)
		}
		if slices.ContainsFunc(list, dynamic) {
			return list
		}
	case *value.Object:
		o := &objectExpr{}
		for _, child := range n.Children {
			key, e := t.member(n, child)
			o.keys, o.values = append(o.keys, key), append(o.values, e)
		}
		if slices.ContainsFunc(o.values, dynamic) {
			return o
		}
	}
	return literal{n.Value}
}

func (t *templating) member(object, n *value.Node) (string, expr) {
	key, isPath := strings.CutSuffix(n.Key, ".$")
	text, _ := n.Value.(value.String)
	switch {
	case isPath && !t.state.JSONata:
		if object.Get(key) != nil {
			t.keyErrorf(n, "asl/conflicting-fields", "%q and %q give the same key", key, n.Key)
		}
		return key, t.pathOrCall(n)
	case isPath:
		t.warnf(n, "asl/not-evaluated", "a key that ends in .$ means nothing in JSONata; write %q with a {%% %%} expression", key)
	case t.state.JSONata:
	case strings.HasPrefix(string(text), "$.") || strings.HasPrefix(string(text), "$$.") || intrinsic.IsCall(string(text)) && strings.HasSuffix(string(text), ")"):
		t.warnf(n, "asl/not-evaluated", "this is passed on as text; to evaluate it, name the key %q", n.Key+".$")
	case isQuery(string(text)):
		t.warnf(n, "asl/not-evaluated", "this is passed on as text, because the state's QueryLanguage is JSONPath")
	}
	return n.Key, t.compile(n)
}

func (t *templating) pathOrCall(n *value.Node) expr {
	text, ok := n.Value.(value.String)
	if !ok {
		t.wrongType(n, "a path or an intrinsic function")
		return &pathExpr{}
	}
	if !intrinsic.IsCall(string(text)) {
		path := t.path(n)
		if path != nil && path.IsCall() {
			t.warnf(n, "asl/failing-path", "AWS calls no path function here, so this never finds anything; for the length of a list use States.ArrayLength")
		}
		return &pathExpr{n, path}
	}
	call, err := intrinsic.Parse(string(text))
	if err != nil {
		t.errorf(n, "asl/bad-intrinsic", "%s is no valid intrinsic function: %v", n.Key, err)
		return &callExpr{}
	}
	if err := call.Check(); err != nil {
		t.warnf(n, "asl/failing-intrinsic", "this call always fails: %v", err)
	}
	for path := range call.Paths() {
		t.note(n, path)
	}
	return &callExpr{n, call}
}

// path compiles a field that must be a path, and returns nil if it is none.
func (t *templating) path(n *value.Node) *jsonpath.Path {
	text, ok := n.Value.(value.String)
	if !ok {
		t.wrongType(n, "a path")
		return nil
	}
	path, err := jsonpath.Parse(string(text))
	if err != nil {
		t.errorf(n, "asl/bad-path", "%s is no valid path: %v", n.Key, err)
		return nil
	}
	t.note(n, path)
	return path
}

// note records what a path reads.
func (t *templating) note(n *value.Node, path *jsonpath.Path) {
	for _, name := range path.Variables() {
		t.state.reads = append(t.state.reads, variableUse{name: name, node: n})
	}
	if path.Root == jsonpath.Context {
		part := ""
		if len(path.Segments) > 0 && len(path.Segments[0].Names) == 1 {
			part = path.Segments[0].Names[0]
		}
		t.noteContext(n, part)
	}
}

// noteContext records a read of one part of the context object, or with "" of all of it.
func (t *templating) noteContext(n *value.Node, part string) {
	t.does |= seesContext
	switch {
	case part == "":
		t.does |= seesToken
	case part == "Task":
		t.does |= seesToken | namesToken
	case part == "Map" && t.may&seesItem == 0:
		t.warnf(n, "asl/no-map-item", "the context object has Map.Item only in ItemSelector; pass the item on from there")
	}
}

func (c *compiler) path(n *value.Node) *jsonpath.Path { return (&templating{compiler: c}).path(n) }

func (c *compiler) pathOrCall(n *value.Node) expr { return (&templating{compiler: c}).pathOrCall(n) }

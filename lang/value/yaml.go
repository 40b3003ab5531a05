package value

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"cliplan/lang/limit"
)

// YAMLOptions adapts the YAML decoder to a format built on it.
type YAMLOptions struct {
	// Tag is given each node that carries a tag of the format's own, and returns
	// the node to use in its place. Without it such a tag is an error.
	Tag func(*Node) (*Node, error)
	// RepeatedKeys lets the last of two equal keys win, instead of being an error.
	RepeatedKeys bool
}

// ParseYAML decodes one YAML document by the 1.2 core schema: dates, `yes` and
// `on` stay text. Repeated keys and a second document are errors; an empty text
// is null. A failure is a *SyntaxError.
func ParseYAML(text string) (Value, error) {
	root, err := YAMLOptions{}.ParseTree(text)
	if err != nil {
		return nil, err
	}
	return root.Value, nil
}

// ParseTree is ParseYAML with the position of every value.
func (o YAMLOptions) ParseTree(text string) (*Node, error) {
	// The library builds every node before any can be counted, at 200 bytes each.
	if err := limit.YAMLNodes.Check("this file, by its punctuation,", strings.Count(text, ",")+strings.Count(text, "- ")+strings.Count(text, "-\n")+strings.Count(text, ":")); err != nil {
		return nil, SyntaxErrorAt(text, 0, "%v", err)
	}
	r := yamlReader{text: text, options: o, lines: []int{0}, anchors: map[*yaml.Node]*anchor{}}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			r.lines = append(r.lines, i+1)
		}
	}
	text = swapRunes(text, oldBreaks, standIns)
	r.disguised = text != r.text
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var first, second yaml.Node
	if err := decoder.Decode(&first); err == io.EOF || err == nil && len(first.Content) == 0 {
		return &Node{Value: Null{}}, nil
	} else if err != nil {
		return nil, r.loadError(err)
	}
	switch err := decoder.Decode(&second); {
	case err == io.EOF:
	case err != nil:
		return nil, r.loadError(err)
	case len(second.Content) > 0 && (second.Content[0].Kind != yaml.ScalarNode || second.Content[0].Value != ""):
		return nil, r.fail(&second, "a second YAML document starts here; a file may hold only one")
	}
	return r.node(first.Content[0], 0)
}

// The library breaks lines at three characters that are plain text since YAML 1.2, and
// would change a value that holds one. It is shown noncharacters in their place.
const oldBreaks, standIns = "\u0085\u2028\u2029", "\ufdd0\ufdd1\ufdd2"

func swapRunes(text, from, to string) string {
	for i, old := range []rune(from) {
		text = strings.ReplaceAll(text, string(old), string([]rune(to)[i]))
	}
	return text
}

type yamlReader struct {
	text    string
	options YAMLOptions
	lines   []int // where each line starts
	anchors map[*yaml.Node]*anchor
	nodes   int // so far, with aliases expanded
	deepest int

	disguised bool // the library has read standIns

	line, column, at int // the last position found, so that one long line is not walked again and again
}

// An anchor is decoded once. Its node is nil until that is done, which exposes a loop.
type anchor struct {
	node          *Node
	nodes, height int
}

func (r *yamlReader) offset(line, column int) int {
	if line < 1 || line > len(r.lines) {
		return len(r.text) * min(max(line, 0), 1)
	}
	if line != r.line || column < r.column {
		r.line, r.column, r.at = line, 1, r.lines[line-1]
	}
	for ; r.column < column && r.at < len(r.text); r.column++ {
		_, size := utf8.DecodeRuneInString(r.text[r.at:])
		r.at += size
	}
	return r.at
}

func (r *yamlReader) fail(y *yaml.Node, format string, args ...any) error {
	return SyntaxErrorAt(r.text, r.offset(y.Line, y.Column), format, args...)
}

func (r *yamlReader) loadError(err error) error {
	e, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return SyntaxErrorAt(r.text, 0, "%v", err)
	}
	offset, cause := r.offset(e.Mark.Line, e.Mark.Column), strings.TrimSpace(e.Message+" "+e.ContextMsg)
	switch {
	case strings.HasPrefix(r.text[offset:], "\t"):
		cause = "YAML allows no tab in indentation; use spaces"
	case strings.Contains(cause, "max depth"):
		return SyntaxErrorAt(r.text, offset, "%v", limit.Nesting.Exceeded("this nesting"))
	}
	return SyntaxErrorAt(r.text, offset, "%s", cause)
}

// bytesPerNode is how much of a long scalar counts as a node, since an alias repeats that too.
const bytesPerNode = 64

func (r *yamlReader) grow(y *yaml.Node, nodes, depth int) error {
	r.nodes += nodes
	r.deepest = max(r.deepest, depth)
	if err := cmp.Or(limit.YAMLNodes.Check("this file", r.nodes), limit.Nesting.Check("this nesting", depth)); err != nil {
		return r.fail(y, "%v", err)
	}
	return nil
}

func (r *yamlReader) node(y *yaml.Node, depth int) (*Node, error) {
	if y.Kind == yaml.AliasNode {
		a := r.anchors[y.Alias]
		if a == nil || a.node == nil {
			return nil, r.fail(y, "the alias *%s is inside the value that it names", y.Value)
		}
		shared := *a.node
		return &shared, r.grow(y, a.nodes, depth+a.height)
	}
	if y.Anchor == "" {
		return r.tagged(y, depth)
	}
	a := &anchor{}
	r.anchors[y] = a
	nodes, deepest := r.nodes, r.deepest
	r.deepest = depth
	n, err := r.tagged(y, depth)
	*a = anchor{n, r.nodes - nodes, r.deepest - depth}
	r.deepest = max(r.deepest, deepest)
	return n, err
}

func (r *yamlReader) tagged(y *yaml.Node, depth int) (*Node, error) {
	start := r.offset(y.Line, y.Column)
	n := &Node{Span: Span{start, start}}
	err := r.grow(y, 1+len(y.Value)/bytesPerNode, depth)
	switch {
	case err != nil:
	case y.Kind == yaml.MappingNode:
		err = r.mapping(y, n, depth+1)
	case y.Kind == yaml.SequenceNode:
		err = r.sequence(y, n, depth+1)
	default:
		err = r.scalar(y, n)
	}
	if err != nil {
		return nil, err
	}
	if y.Kind != yaml.ScalarNode {
		r.closeSpan(y, n)
	}
	switch y.Tag {
	case "", "!", "!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!timestamp", "!!merge":
		return n, nil
	}
	if r.options.Tag == nil {
		return nil, r.fail(y, "the tag %s is not known here", y.Tag)
	}
	n.Tag = y.Tag
	if n, err = r.options.Tag(n); err != nil {
		return nil, r.fail(y, "%v", err)
	}
	return n, nil
}

// closeSpan ends a collection after its last part, and its bracket if it has one.
func (r *yamlReader) closeSpan(y *yaml.Node, n *Node) {
	for _, child := range n.Children {
		n.Span.End = max(n.Span.End, child.Span.End)
	}
	if y.Style&yaml.FlowStyle != 0 {
		n.Span.End += strings.IndexAny(r.text[n.Span.End:], "]}") + 1
	}
}

func (r *yamlReader) sequence(y *yaml.Node, n *Node, depth int) error {
	list := make(List, len(y.Content))
	n.Value, n.Children = list, make([]*Node, len(list))
	for i, element := range y.Content {
		child, err := r.node(element, depth)
		if err != nil {
			return err
		}
		list[i], n.Children[i] = child.Value, child
	}
	return nil
}

func (r *yamlReader) mapping(y *yaml.Node, n *Node, depth int) error {
	o := NewObject(len(y.Content) / 2)
	n.Value = o
	var merged []*Node
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, err := r.node(y.Content[i], depth)
		if err != nil {
			return err
		}
		child, err := r.node(y.Content[i+1], depth)
		switch kind := key.Value.Kind(); {
		case err != nil:
			return err
		case kind == ListKind || kind == ObjectKind || key.Tag != "":
			return r.fail(y.Content[i], "a key must be plain text; if this is a template, put the whole value in quotes")
		case key.Plain && key.Text == "<<" && merged != nil && !r.options.RepeatedKeys:
			return r.fail(y.Content[i], "the key << is written twice; to merge several mappings, give it a list")
		case key.Plain && key.Text == "<<" && child.Is(ListKind) && child.Tag == "":
			merged = append(merged, child.Children...)
		case key.Plain && key.Text == "<<":
			merged = append(merged, child)
		case o.Index(key.Text) >= 0 && r.options.RepeatedKeys:
			child.Key, child.KeySpan = key.Text, key.Span
			o.Set(child.Key, child.Value)
			n.Children[o.Index(child.Key)] = child
		case o.Index(key.Text) >= 0:
			return r.fail(y.Content[i], "the key %q is written twice", Clip(key.Text, 60))
		default:
			child.Key, child.KeySpan = key.Text, key.Span
			o.Set(child.Key, child.Value)
			n.Children = append(n.Children, child)
		}
	}
	for _, from := range merged {
		if !from.Is(ObjectKind) || from.Tag != "" {
			return SyntaxErrorAt(r.text, from.Span.Start, "<< merges only plain mappings")
		}
		for _, child := range from.Children {
			if o.Index(child.Key) < 0 {
				o.Set(child.Key, child.Value)
				n.Children = append(n.Children, child)
			}
		}
	}
	return nil
}

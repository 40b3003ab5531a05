package lang

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang/value"
)

// parseYAML reads a YAML plan. The grammar says which keys are blocks; all other
// checks are left to validate, so that both syntaxes get the same messages.
func parseYAML(s *Source, grammar *Schema) (*Block, hcl.Diagnostics) {
	keepTag := func(n *value.Node) (*value.Node, error) { return n, nil }
	tree, err := value.YAMLOptions{Tag: keepTag}.ParseTree(s.Text)
	if err != nil {
		return nil, hcl.Diagnostics{s.Diagnose(err)}
	}
	r := yamlPlan{source: s, templates: map[value.Span]Expr{}}
	root := &Block{Place: s.At(value.Span{})}
	r.body(root, grammar, tree)
	return root, r.diags
}

type yamlPlan struct {
	source    *Source
	diags     hcl.Diagnostics
	templates map[value.Span]Expr // aliases may ask for one a million times
}

// mapping reports whether n is a mapping or nothing at all, and complains if not.
func (r *yamlPlan) mapping(n *value.Node, wanted string) bool {
	if kind := n.Value.Kind(); n.Tag == "" && (kind == value.ObjectKind || kind == value.NullKind) {
		return true
	}
	got := value.Describe(n.Value)
	if n.Tag != "" {
		got = "the tag " + n.Tag
	}
	r.diags = append(r.diags, Errorf(r.source.Range(n.Span), "syntax", "expected %s, got %s", wanted, got))
	return false
}

func (r *yamlPlan) body(b *Block, s *Schema, n *value.Node) {
	if !r.mapping(n, "a mapping with the settings of "+s.title()) {
		return
	}
	for _, child := range n.Children {
		at := r.source.At(child.KeySpan)
		if inner := s.Inner(child.Key); inner != nil {
			r.blocks(b, inner, child, at, nil)
		} else {
			b.Settings = append(b.Settings, &Setting{Place: at, Name: child.Key, Expr: r.expr(child)})
		}
	}
}

// blocks adds the blocks that n holds: a list repeats them, and a key gives the label.
func (r *yamlPlan) blocks(parent *Block, s *Schema, n *value.Node, at Place, labels []string) {
	switch {
	case n.Is(value.ListKind) && n.Tag == "" && (len(n.Children) > 0 || labels == nil): // an empty one would drop a named block
		for _, element := range n.Children {
			first := element.Span
			if len(element.Children) > 0 && element.Value.Kind() == value.ObjectKind {
				first = element.Children[0].KeySpan
			}
			r.blocks(parent, s, element, r.source.At(first), labels)
		}
	case s.Label == "" || labels != nil:
		r.body(parent.Add(at, s.Name, labels...), s, n)
	case r.mapping(n, "a mapping from the label of each "+s.Name+" to its settings"):
		for _, child := range n.Children {
			r.blocks(parent, s, child, r.source.At(child.KeySpan), []string{child.Key})
		}
	}
}

func (r *yamlPlan) expr(n *value.Node) Expr {
	at := r.source.At(n.Span)
	if n.Tag == "" {
		return r.untagged(n, at)
	}
	call := &Call{Place: at, Name: strings.TrimPrefix(n.Tag, "!"), Tag: true}
	if !n.Plain || n.Text != "" {
		call.Args = []Expr{r.untagged(n, at)}
	}
	return call
}

func (r *yamlPlan) untagged(n *value.Node, at Place) Expr {
	switch v := n.Value.(type) {
	case value.List:
		return r.source.tree(n, r.expr)
	case *value.Object:
		object := r.source.tree(n, r.expr).(*Object)
		for i, child := range n.Children {
			if isTemplate(child.Key) {
				object.Items[i].Key = r.template(child.Key, r.source.At(child.KeySpan))
			}
		}
		return object
	case value.String:
		if isTemplate(string(v)) {
			return r.template(string(v), at)
		}
	}
	return &Literal{Place: at, Value: n.Value, YAML: true, Spelling: n.Text}
}

func isTemplate(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "%{")
}

func (r *yamlPlan) template(text string, at Place) Expr {
	if r.templates[at.Span] == nil {
		e, diags := parseTemplate(text, at)
		r.templates[at.Span], r.diags = cmp.Or(e, at.Literal(value.Any)), append(r.diags, diags...)
	}
	return r.templates[at.Span]
}

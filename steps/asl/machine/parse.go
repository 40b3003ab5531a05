package machine

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/value"
)

// bareTag marks a placeholder that stands in JSON without quotes.
const bareTag = "${}"

// Parse decodes a definition written in JSON or YAML. A ${Placeholder} may stand
// for a JSON value without quotes, as it does in Terraform's templates.
func Parse(source *lang.Source) (*value.Node, hcl.Diagnostics) {
	parse := value.YAMLOptions{}.ParseTree
	ext := strings.ToLower(filepath.Ext(source.Name))
	if ext != ".yaml" && ext != ".yml" && (ext == ".json" || strings.HasPrefix(strings.TrimSpace(source.Text), "{")) {
		parse = ParseJSON
	}
	tree, err := parse(source.Text)
	if err != nil { // so no text that is sound as it stands is read in another way
		if text := withoutInnerQuotes(source.Text); text != source.Text {
			tree, err = parse(text)
		}
	}
	if err == nil {
		return tree, nil
	}
	d := source.Diagnose(err)
	if d.Subject != nil && strings.HasPrefix(source.Text[min(d.Subject.Start.Byte, len(source.Text)):], "%{") {
		d.Summary = "cliplan does not evaluate Terraform's %{ } directives; save the rendered definition as a file and test that"
	}
	return nil, hcl.Diagnostics{d}
}

var quotingPlaceholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{ *[\w.-]+[\[( ](?:[^{}"\\\n]*"[^{}"\\\n]*")+[^{}"\\\n]*\}`)
})

// withoutInnerQuotes blanks the quotes in Terraform's ${queue["a"].url}, which would end a JSON string.
func withoutInnerQuotes(text string) string {
	return quotingPlaceholder().ReplaceAllStringFunc(text, strings.NewReplacer(`"`, " ").Replace)
}

// ParseJSON is Parse for JSON text. It reads each bare placeholder as a number of the
// same width, so that positions hold, and then puts the placeholder back in the tree.
func ParseJSON(text string) (*value.Node, error) {
	bare := barePlaceholders(text)
	if len(bare) == 0 {
		return value.JSONOptions{}.ParseTree(text)
	}
	masked := []byte(text)
	for start, end := range bare {
		copy(masked[start:end], "0"+strings.Repeat(" ", end-start-1))
	}
	tree, err := value.JSONOptions{}.ParseTree(string(masked))
	if err != nil {
		return nil, err
	}
	return rewrite(tree, nil, func(n *value.Node) *value.Node {
		end, ok := bare[n.Span.Start]
		if !ok {
			return n
		}
		placeholder := *n
		placeholder.Value, placeholder.Span.End, placeholder.Tag = value.String(text[n.Span.Start:end]), end, bareTag
		return &placeholder
	}), nil
}

// barePlaceholders maps the start of each placeholder outside strings to its end.
func barePlaceholders(text string) map[int]int {
	if !strings.Contains(text, "${") {
		return nil
	}
	bare := map[int]int{}
	for i, quoted := 0, false; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == '$' && !quoted:
			if name := placeholderAt(text[i:]); name != "" {
				bare[i] = i + len("${}") + len(name)
			}
		}
	}
	return bare
}

// rewrite returns n with every key passed through key, if that is not nil, and
// every scalar through leaf. Parts that do not change are shared with n.
func rewrite(n *value.Node, key func(string) string, leaf func(*value.Node) *value.Node) *value.Node {
	kind := n.Value.Kind()
	if kind != value.ObjectKind && kind != value.ListKind {
		return leaf(n)
	}
	var children []*value.Node
	for i, child := range n.Children {
		next := rewrite(child, key, leaf)
		if key != nil && kind == value.ObjectKind {
			if name := key(child.Key); name != child.Key {
				if next == child {
					next = new(*child)
				}
				next.Key = name
			}
		}
		if next != child && children == nil {
			children = append(make([]*value.Node, 0, len(n.Children)), n.Children[:i]...)
		}
		if children != nil {
			children = append(children, next)
		}
	}
	if children == nil {
		return n
	}
	changed := *n
	if kind == value.ListKind {
		changed.SetElements(children)
	} else {
		changed.SetMembers(children) // two keys may have become one, as they would in the filled text
	}
	return &changed
}

package short

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// A document is a JSON file being read, which may hold a canary not yet known as one.
type document struct {
	lang.Reader
	root *value.Node
}

func readDocument(files *lang.Files, path string) (*document, error) {
	source, err := files.Read(path, limit.Data)
	if err != nil {
		return nil, err
	}
	root, err := value.JSONOptions{}.ParseTree(source.Text)
	if err != nil {
		mistake := source.Diagnose(err)
		mistake.Summary, _, _ = strings.Cut(mistake.Summary, ", got ")
		return nil, hcl.Diagnostics{mistake}
	}
	return &document{lang.Reader{Source: source, Rule: "type", Diags: new(hcl.Diagnostics), Secret: true}, root}, nil
}

func (d *document) err() error {
	if len(*d.Diags) == 0 {
		return nil
	}
	return *d.Diags
}

// word reads a string that is not empty.
func (d *document) word(n *value.Node) string {
	if n.Is(value.StringKind) && n.AsString() == "" {
		d.Errorf(d.At(n), "%s must not be empty", n.Key)
	}
	return d.Text(n)
}

func (d *document) texts(n *value.Node) (all []string) {
	for _, element := range d.List(n) {
		all = append(all, d.Text(element))
	}
	return all
}

// copy gives a block a setting for each of the keys that an object has.
func (d *document) copy(to *lang.Block, from *value.Node, keys ...string) {
	for _, key := range keys {
		if n := from.Get(key); n != nil {
			to.Set(key, d.Source.Data(n))
		}
	}
}

package lang

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang/value"
)

// ReadSettings reads a file of names and values: JSON or YAML by its ending, and else HCL.
func ReadSettings(files *Files, path string) ([]*Setting, error) {
	s, err := (&Loader{Files: files}).Read(path)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(s.Text) == "" { // as a failed export leaves it
		return nil, fmt.Errorf("%s is empty, so the defaults would be tested in place of its variables", s.Name)
	}
	var root *value.Node
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json", ".jsonc":
		root, err = value.JSONOptions{Comments: true}.ParseTree(s.Text)
	case ".yaml", ".yml":
		root, err = value.YAMLOptions{}.ParseTree(s.Text)
	default:
		file, diags := ParseHCL(s)
		if !diags.HasErrors() && len(file.Blocks) > 0 {
			diags = append(diags, Errorf(file.Blocks[0].Range(), "unknown-block", "a file of variables holds only NAME = VALUE lines"))
		}
		if diags.HasErrors() {
			return nil, unquoted(files, s, diags)
		}
		return file.Settings, nil
	}
	if err != nil {
		return nil, unquoted(files, s, hcl.Diagnostics{s.Diagnose(err)})
	}
	if kind := root.Value.Kind(); kind != value.ObjectKind && kind != value.NullKind {
		return nil, unquoted(files, s, hcl.Diagnostics{Errorf(s.Range(root.Span), "type", "a file of variables holds an object of names and values")})
	}
	var settings []*Setting
	for _, member := range root.Children {
		e := s.Data(member)
		if literal, ok := e.(*Literal); ok && member.Plain {
			literal.YAML, literal.Spelling = true, member.Text
		}
		settings = append(settings, &Setting{Place: s.At(member.KeySpan), Name: member.Key, Expr: e})
	}
	return settings, nil
}

// unquoted keeps diagnostics from quoting a file whose secrets are not known yet.
func unquoted(files *Files, s *Source, diags hcl.Diagnostics) error {
	files.Add(&Source{Name: s.Name, Path: s.Path})
	return diags
}

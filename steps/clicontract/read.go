package clicontract

import (
	"path/filepath"
	"slices"
	"strings"

	"cliplan/lang"
	"cliplan/lang/value"
)

// isRemark reports whether a key is one of the usual ways to write a comment in JSON.
func isRemark(key string) bool {
	return slices.Contains([]string{"description", "comment", "comments", "note", "notes", "remark", "remarks", "name", "title", "reason"}, key) ||
		strings.HasPrefix(key, "x-") || strings.IndexAny(key, "$_/#") == 0
}

// rootPath reads a path under the temporary root, as a key of a case's folder.
func (t *translation) rootPath(n *value.Node) string {
	path := t.Text(n)
	if n.Value.Kind() == value.StringKind && !filepath.IsLocal(path) {
		t.Errorf(t.At(n), "the path %q must be relative, and stay under the temporary root", path)
		return "."
	}
	if path = filepath.ToSlash(filepath.Clean(path)); strings.HasPrefix(path, "~") { // here it does not mean home
		return "./" + path
	}
	return path
}

// projectPath reads a path from the plan's folder.
func (t *translation) projectPath(n *value.Node) lang.Expr {
	path := t.Text(n)
	if path == "" && n.Value.Kind() == value.StringKind {
		t.Errorf(t.At(n), "this must name a file")
	}
	if !filepath.IsAbs(path) && !isDotted(path) {
		path = "./" + path
	}
	return t.At(n).Path(path)
}

func isDotted(path string) bool {
	return strings.HasPrefix(path, "./") || strings.HasPrefix(path, "../")
}

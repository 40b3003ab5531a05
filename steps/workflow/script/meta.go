package script

import (
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script/syntax"
)

const metaExample = "export const meta = { name: '...', description: '...' }"

// findMeta returns the statement that declares meta at the top level, or nil.
func findMeta(t *syntax.Tree) (ast.Statement, *ast.Binding) {
	for _, statement := range t.Body {
		var list []*ast.Binding
		switch s := statement.(type) {
		case *ast.LexicalDeclaration:
			list = s.List
		case *ast.VariableStatement:
			list = s.List
		}
		for _, binding := range list {
			if name, ok := binding.Target.(*ast.Identifier); ok && name.Name == "meta" {
				return statement, binding
			}
		}
	}
	return nil, nil
}

// exportOf returns the index of the foreign `export` that stands before a statement, or -1.
func exportOf(t *syntax.Tree, statement ast.Statement) int {
	for i, f := range t.Foreign {
		start := t.Start(statement)
		if f.Form == syntax.Export && f.Span.End <= start && strings.TrimSpace(t.Text[f.Span.End:start]) == "" && f.Span.End-f.Span.Start == len("export") {
			return i
		}
	}
	return -1
}

// readMeta checks the script's first statement and returns its object. It also
// returns which of the foreign forms is that statement's `export`.
func readMeta(t *syntax.Tree) (meta *value.Node, export int, diags hcl.Diagnostics) {
	refuse := func(at value.Span, format string, args ...any) {
		diags = append(diags, lang.Errorf(t.Source.Range(at), "workflow/meta", format, args...))
	}
	statement, binding := findMeta(t)
	if statement == nil {
		refuse(value.Span{}, "the script has no meta; start it with %s", metaExample)
		return nil, -1, diags
	}
	export = exportOf(t, statement)
	declaration, _ := statement.(*ast.LexicalDeclaration)
	switch {
	case export < 0 || declaration == nil || declaration.Token != token.CONST || len(declaration.List) > 1:
		refuse(t.Span(binding.Target), "meta must be declared on its own as %s", metaExample)
	case statement != t.Body[0]:
		refuse(t.Span(binding.Target), "meta must be the first statement; move it to the top, where only comments may come before it")
	}
	if _, ok := binding.Initializer.(*ast.ObjectLiteral); !ok {
		if binding.Initializer != nil && t.Text[t.Start(binding.Initializer)] == '{' {
			refuse(t.Span(binding.Target), "meta must be only an object literal, and what follows its closing brace is read as part of it; put a semicolon there")
		} else {
			refuse(t.Span(binding), "meta must be an object literal, as in %s", metaExample)
		}
		return nil, export, diags
	}

	meta = t.Literal(binding.Initializer, nil)
	var check func(*value.Node)
	check = func(n *value.Node) {
		if n.Key == "__proto__" || n.Key == "constructor" || n.Key == "prototype" {
			refuse(n.KeySpan, "meta may not have the key %q; rename it", n.Key)
		}
		if value.IsUnknown(n.Value) {
			refuse(n.Span, "meta may hold only literal values, with no names, calls, spreads, ${...} or +; write this one out in full")
		}
		for _, child := range n.Children {
			check(child)
		}
	}
	check(meta)
	if meta.Value.Kind() != value.ObjectKind {
		return nil, export, diags
	}
	for _, key := range []string{"name", "description"} {
		member := meta.Get(key)
		if member == nil {
			refuse(t.Span(binding.Target), "meta has no %s; add %s: '...'", key, key)
		} else if text, _ := member.Value.(value.String); text == "" && !value.IsUnknown(member.Value) {
			refuse(member.Span, "meta.%s must be a string that is not empty, got %s", key, value.Describe(member.Value))
		}
	}
	return meta, export, diags
}

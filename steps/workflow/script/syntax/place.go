package syntax

import (
	"bytes"
	"iter"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/hashicorp/hcl/v2"

	"cliplan/lang/value"
)

// mostDepth bounds a tree, chains of operators and calls included, since every walk of it recurses.
const mostDepth = 5_000

const nestedTooDeeply = "this is past the nesting limit of a script, about 5,000 levels with chains of operators included; split it into statements"

// index lists the nodes and tells code from comments and literals.
func (t *Tree) index() (tooDeep *Error) {
	t.parents = make(map[ast.Node]ast.Node, len(t.Text)/16)
	t.code = []byte(t.Text)
	var parent ast.Node = t.Root.Body
	t.parents[parent] = t.Root
	var visit func(ast.Node)
	depth := 0
	visit = func(n ast.Node) {
		if depth++; depth > mostDepth && tooDeep == nil {
			tooDeep = &Error{min(Offset(n.Idx1()), len(t.Text)), nestedTooDeeply}
		}
		if tooDeep != nil {
			return
		}
		t.Nodes = append(t.Nodes, n)
		t.parents[n] = parent
		t.fillLiteral(n)
		outer := parent
		parent = n
		Children(n, visit)
		parent, depth = outer, depth-1
	}
	for _, statement := range t.Body {
		visit(statement)
	}
	for at := 0; ; {
		slash := bytes.IndexByte(t.code[at:], '/')
		if slash < 0 {
			break
		}
		at += slash
		n := commentLength(t.Text[at:])
		t.fill(at, at+n, ' ')
		at += max(n, 1)
	}
	t.bindings = sync.OnceValue(t.bind)
	return tooDeep
}

func (t *Tree) fillLiteral(n ast.Node) {
	switch n := n.(type) {
	case *ast.StringLiteral, *ast.RegExpLiteral:
		t.fill(Offset(n.Idx0()), Offset(n.Idx1()), '"')
	case *ast.TemplateLiteral:
		for _, element := range n.Elements {
			// The parser places each element one character late.
			_, size := utf8.DecodeLastRuneInString(t.Text[:Offset(element.Idx)])
			start := Offset(element.Idx) - size
			end := start
			for ; t.Text[end] != '`' && t.Text[end:end+2] != "${"; end++ {
				if t.Text[end] == '\\' {
					end++
				}
			}
			t.fill(start, end, '"')
		}
	}
}

func (t *Tree) fill(start, end int, with byte) {
	for i := start; i < min(end, len(t.code)); i++ {
		t.code[i] = with
	}
}

// Offset turns one of the parser's positions into an offset in the script.
func Offset(idx file.Idx) int { return int(idx) - 1 - len(Prefix) }

// Start returns where n begins, with the parentheses that open just before it.
// These are its own if n is a statement or follows an operator.
func (t *Tree) Start(n ast.Node) int {
	start := Offset(first(n))
	for at := start; at > 0; {
		r, size := utf8.DecodeLastRune(t.code[:at])
		if at -= size; r == '(' {
			start = at
		} else if !unicode.IsSpace(r) && r != '\ufeff' {
			break
		}
	}
	return start
}

// first is Idx0, which misses the tag of a template.
func first(n ast.Node) file.Idx {
	idx := n.Idx0()
	for n != nil {
		var next ast.Node
		Children(n, func(child ast.Node) {
			if next == nil {
				next = child
			}
		})
		if template, ok := n.(*ast.TemplateLiteral); ok && template.Tag != nil {
			idx = min(idx, template.Tag.Idx0())
		}
		n = next
	}
	return idx
}

// End returns where n ends.
func (t *Tree) End(n ast.Node) int {
	if e, ok := n.(*ast.NewExpression); ok && e.RightParenthesis > 0 {
		return Offset(e.RightParenthesis) + 1
	}
	return min(Offset(n.Idx1()), len(t.Text))
}

// Span returns the text that n covers, without parentheses around it.
func (t *Tree) Span(n ast.Node) value.Span { return value.Span{Start: Offset(n.Idx0()), End: t.End(n)} }

// Range places n in the file.
func (t *Tree) Range(n ast.Node) hcl.Range { return t.Source.Range(t.Span(n)) }

// Quote returns the start of n's source text, for a message.
func (t *Tree) Quote(n ast.Node) string {
	span := t.Span(n)
	return value.Clip(string(bytes.Join(bytes.Fields([]byte(t.Source.Text[span.Start:min(span.End, span.Start+200)])), []byte(" "))), 40)
}

// Parent returns the node that holds n, or nil for Root.
func (t *Tree) Parent(n ast.Node) ast.Node { return t.parents[n] }

// Ancestors yields each node around n, innermost first, with the child that leads to n.
func (t *Tree) Ancestors(n ast.Node) iter.Seq2[ast.Node, ast.Node] {
	return func(yield func(parent, child ast.Node) bool) {
		for parent := t.parents[n]; parent != nil && yield(parent, n); parent = t.parents[n] {
			n = parent
		}
	}
}

// Function returns the innermost function around n, which may be Root.
func (t *Tree) Function(n ast.Node) ast.Node {
	for parent := range t.Ancestors(n) {
		if IsFunction(parent) {
			return parent
		}
	}
	return nil
}

// IsFunction reports whether n is a function of either spelling.
func IsFunction(n ast.Node) bool { return Parameters(n) != nil }

// Parameters returns the parameters of a function, or nil for any other node.
func Parameters(n ast.Node) *ast.ParameterList {
	switch n := n.(type) {
	case *ast.FunctionLiteral:
		return n.ParameterList
	case *ast.ArrowFunctionLiteral:
		return n.ParameterList
	}
	return nil
}

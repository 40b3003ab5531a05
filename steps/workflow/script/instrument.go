package script

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"cliplan/steps/workflow/script/syntax"
)

// A Point is a place whose runs are counted.
type Point struct {
	Offset  int
	Branch  string // such as "else" or "right of ??"; empty for a statement
	Counter int    // its index in Trace.Hits
}

// The prelude's side of the instrumented text.
const (
	counters = reserved + "c"
	thrown   = reserved + "t" // a setter that notes what the script throws on purpose
	fixed    = reserved + "f" // a setter that notes a schema which nothing can change
)

// An instrumenter adds counters to a script. It only ever inserts text before a
// token, so it needs no end positions, which the parser is vague about.
type instrumenter struct {
	*Script
	inserts []insert
}

func (s *Script) instrument() {
	in := &instrumenter{Script: s}
	s.tails, s.usings = map[int]bool{}, usings(s.Tree)
	t, text := s.Tree, s.Tree.Text
	body := t.Body
	if statement, _ := findMeta(t); statement != nil && statement == body[0] {
		// The runtime cuts meta off, so the body cannot read it.
		start, end := t.Start(statement), len(text)
		if body = body[1:]; len(body) > 0 {
			end = t.Start(body[0])
		}
		text = text[:start] + syntax.Blank(text[start:end]) + text[end:]
	}
	if len(body) > 0 {
		in.dispose(body, t.Start(body[0]), len(text), "\n")
	}
	var visit func(ast.Node)
	visit = func(n ast.Node) {
		in.node(n)
		syntax.Children(n, visit)
	}
	for _, statement := range body {
		visit(statement)
	}
	slices.SortStableFunc(s.Points, func(a, b Point) int { return cmp.Compare(a.Offset, b.Offset) })
	s.text = edit(text, in.inserts)
}

// count inserts a format whose %s is the increment of a new counter.
func (in *instrumenter) count(at int, format, branch string, shownAt int) {
	in.inserts = append(in.inserts, insert{at: at, text: fmt.Sprintf(format, fmt.Sprintf("%s[%d]++", counters, in.counters))})
	in.Points = append(in.Points, Point{shownAt, branch, in.counters})
	in.counters++
}

func (in *instrumenter) before(n ast.Node, format, branch string) {
	at := in.Tree.Start(n)
	in.count(at, format, branch, at)
}

// Each form is a prefix that changes neither the value nor the grouping of what follows.
const (
	beforeListed     = "%s;"
	beforeBody       = " if(%s,0);else " // the space keeps it apart from an else or a do
	beforeExpression = "(%s,0)?0:"
)

func (in *instrumenter) node(n ast.Node) {
	in.statement(n)
	t := in.Tree
	switch n := n.(type) {
	case *ast.BlockStatement:
		in.dispose(n.List, syntax.Offset(n.LeftBrace)+1, syntax.Offset(n.RightBrace), "")
	case *ast.Binding:
		if fixedSchema(t, n) {
			in.inserts = append(in.inserts, insert{at: t.Start(n.Initializer), text: fixed + "="})
		}
	case *ast.IfStatement:
		at := syntax.Offset(n.If)
		if n.Alternate == nil {
			// `if (test) body` becomes `if (!(test)) count; else body`.
			in.inserts = append(in.inserts, insert{at: at + len("if"), text: "(!"})
			in.count(t.Start(n.Consequent), ")%s;else ", "if not taken", at)
		} else {
			in.before(n.Alternate, beforeBody, "else")
		}
		in.count(t.Start(n.Consequent), beforeBody, "if taken", at)
	case *ast.CaseStatement:
		if len(n.Consequent) > 0 {
			in.count(t.Start(n.Consequent[0]), beforeListed, "case", syntax.Offset(n.Case))
		}
	case *ast.CatchStatement:
		in.count(syntax.Offset(n.Body.LeftBrace)+1, beforeListed, "catch", syntax.Offset(n.Catch))
	case *ast.ThrowStatement:
		if !in.rethrows(n) {
			in.inserts = append(in.inserts, insert{at: t.Start(n.Argument), text: " " + thrown + "="})
		}
	case *ast.NewExpression:
		if in.keepsError(n) {
			in.inserts = append(in.inserts, insert{at: syntax.Offset(n.New), text: thrown + "="})
		}
	case *ast.ConditionalExpression:
		in.before(n.Consequent, beforeExpression, "? side")
		in.before(n.Alternate, beforeExpression, ": side")
	case *ast.BinaryExpression:
		if neutral := neutralOperand(n.Operator); neutral != "" {
			in.before(n.Right, "(%s,"+neutral+")"+n.Operator.String(), "right of "+n.Operator.String())
		}
	case *ast.ExpressionBody:
		in.before(n.Expression, beforeExpression, "")
		if call, ok := n.Expression.(*ast.CallExpression); ok && callsAgent(t, call) {
			in.tails[syntax.Offset(call.Callee.Idx0())] = true
		}
	}
}

func neutralOperand(operator token.Token) string {
	switch operator {
	case token.LOGICAL_AND:
		return "1"
	case token.LOGICAL_OR:
		return "0"
	case token.COALESCE:
		return "null"
	}
	return ""
}

// statement counts n if it is a statement that does something when reached.
func (in *instrumenter) statement(n ast.Node) {
	switch n.(type) {
	case *ast.BlockStatement, *ast.EmptyStatement, *ast.FunctionDeclaration, *ast.CaseStatement, *ast.CatchStatement:
	case ast.Statement:
		switch in.Tree.Parent(n).(type) {
		case *ast.BlockStatement, *ast.CaseStatement:
			in.before(n, beforeListed, "")
		case *ast.LabelledStatement, *ast.ForLoopInitializerLexicalDecl: // counted with what holds it
		default:
			in.before(n, beforeBody, "")
		}
	}
}

// keepsError reports whether n makes an error that is stored or handed on. Thrown
// from elsewhere, or used to reject a promise, it is still the script's own.
func (in *instrumenter) keepsError(n *ast.NewExpression) bool {
	if name, ok := n.Callee.(*ast.Identifier); !ok || !strings.HasSuffix(name.Name.String(), "Error") {
		return false
	}
	switch parent := in.Tree.Parent(n).(type) {
	case *ast.CallExpression:
		return parent.Callee != n
	case *ast.AssignExpression, *ast.Binding, *ast.ReturnStatement, *ast.ExpressionBody:
		return true
	}
	return false
}

// rethrows reports whether a throw only passes on an error that it was handed.
func (in *instrumenter) rethrows(n *ast.ThrowStatement) bool {
	name, ok := n.Argument.(*ast.Identifier)
	if !ok {
		return false
	}
	binding := in.Tree.Binding(name)
	return binding != nil && binding.Value == nil
}

// An insert is text added at an offset of the original.
type insert struct {
	at    int
	text  string
	moved int // where it starts in the edited text
}

func edit(original string, inserts []insert) *edited {
	slices.SortStableFunc(inserts, func(a, b insert) int { return cmp.Compare(a.at, b.at) })
	var text strings.Builder
	done := 0
	for i, in := range inserts {
		text.WriteString(original[done:in.at])
		done, inserts[i].moved = in.at, text.Len()
		text.WriteString(in.text)
	}
	text.WriteString(original[done:])
	e := &edited{inserts: inserts}
	e.Text = text.String()
	return e
}

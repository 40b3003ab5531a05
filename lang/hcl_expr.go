package lang

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/unicode/norm"

	"cliplan/lang/limit"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

func (c *converter) fail(at Place, rule Rule, format string, args ...any) Expr {
	c.diags = append(c.diags, Errorf(at.Range(), rule, format, args...))
	return at.Literal(value.Any)
}

func (c *converter) exprs(parsed []hclsyntax.Expression) []Expr {
	return seq.Map(parsed, c.expr)
}

func (c *converter) expr(parsed hclsyntax.Expression) Expr {
	if parsed == nil {
		return nil
	}
	at := c.place(parsed.Range())
	if err := limit.Nesting.Check("this nesting", c.depth); err != nil {
		return c.fail(at, "limit", "%v", err)
	}
	c.depth++
	defer func() { c.depth-- }()

	switch e := parsed.(type) {
	case *hclsyntax.LiteralValueExpr:
		return c.literal(e.Val, c.slice(e.SrcRange), at)
	case *hclsyntax.ScopeTraversalExpr:
		return c.traverse(&Name{c.place(e.Traversal[0].SourceRange()), e.Traversal.RootName()}, e.Traversal[1:])
	case *hclsyntax.RelativeTraversalExpr:
		return c.traverse(c.expr(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return &Index{at, c.expr(e.Collection), c.expr(e.Key)}
	case *hclsyntax.FunctionCallExpr:
		return &Call{Place: at, Name: e.Name, Args: c.exprs(e.Args), Spread: e.ExpandFinal}
	case *hclsyntax.TupleConsExpr:
		return &List{Place: at, Items: c.exprs(e.Exprs)}
	case *hclsyntax.ObjectConsExpr:
		object := &Object{Place: at, Items: make([]Item, len(e.Items))}
		for i, item := range e.Items {
			object.Items[i] = Item{c.expr(item.KeyExpr), c.expr(item.ValueExpr)}
		}
		return object
	case *hclsyntax.ObjectConsKeyExpr:
		return c.key(e, at)
	case *hclsyntax.TemplateExpr:
		defer func(outer bool) { c.quoted = outer }(c.quoted)
		c.quoted = strings.HasPrefix(c.slice(e.SrcRange), `"`)
		return c.template(e)
	case *hclsyntax.TemplateWrapExpr:
		return c.expr(e.Wrapped)
	case *hclsyntax.ParenthesesExpr:
		return c.expr(e.Expression)
	case *hclsyntax.ForExpr:
		if e.KeyVar == e.ValVar {
			return c.fail(at, "repeated-name", "the key and the value of this loop are both named %s", e.KeyVar)
		}
		return &For{Place: at, KeyName: e.KeyVar, ValueName: e.ValVar, Group: e.Group,
			Over: c.expr(e.CollExpr), Key: c.expr(e.KeyExpr), Value: c.expr(e.ValExpr), If: c.expr(e.CondExpr)}
	case *hclsyntax.SplatExpr:
		return &Splat{at, c.expr(e.Source), c.expr(e.Each)}
	case *hclsyntax.AnonSymbolExpr:
		return &Name{at, SplatName}
	case *hclsyntax.ConditionalExpr:
		return &Conditional{at, c.expr(e.Condition), c.expr(e.TrueResult), c.expr(e.FalseResult)}
	case *hclsyntax.BinaryOpExpr:
		return &Operation{at, operator(e.Op), c.expr(e.LHS), c.expr(e.RHS)}
	case *hclsyntax.UnaryOpExpr:
		if l, ok := e.Val.(*hclsyntax.LiteralValueExpr); ok && e.Op == hclsyntax.OpNegate && l.Val.Type() == cty.Number {
			return c.literal(l.Val, "-"+c.slice(l.SrcRange), at)
		}
		return &Operation{at, operator(e.Op), nil, c.expr(e.Val)}
	}
	return c.fail(at, "syntax", "this kind of expression is not supported")
}

func operator(op *hclsyntax.Operation) string {
	return map[*hclsyntax.Operation]string{
		hclsyntax.OpLogicalOr: "||", hclsyntax.OpLogicalAnd: "&&", hclsyntax.OpLogicalNot: "!",
		hclsyntax.OpEqual: "==", hclsyntax.OpNotEqual: "!=",
		hclsyntax.OpGreaterThan: ">", hclsyntax.OpGreaterThanOrEqual: ">=", hclsyntax.OpLessThan: "<", hclsyntax.OpLessThanOrEqual: "<=",
		hclsyntax.OpAdd: "+", hclsyntax.OpSubtract: "-", hclsyntax.OpNegate: "-",
		hclsyntax.OpMultiply: "*", hclsyntax.OpDivide: "/", hclsyntax.OpModulo: "%",
	}[op]
}

// literal takes a number from its source text, which the parser has rounded.
func (c *converter) literal(v cty.Value, source string, at Place) Expr {
	switch {
	case v.IsNull():
		return at.Literal(value.Null{})
	case v.Type() == cty.Bool:
		return at.Literal(value.Bool(v.True()))
	case v.Type() == cty.String:
		return at.Quote(exactText(v.AsString(), strings.TrimSuffix(strings.TrimPrefix(source, `"`), `"`), true))
	}
	spelt, _ := value.JSONNumber(source)
	n, err := value.ParseNumber(spelt)
	if err != nil {
		return c.fail(at, "limit", "%v", err)
	}
	return at.Literal(n)
}

func (c *converter) key(e *hclsyntax.ObjectConsKeyExpr, at Place) Expr {
	if e.ForceNonLiteral {
		return c.expr(e.Wrapped)
	}
	if name := hcl.ExprAsKeyword(e.Wrapped); name != "" {
		return at.Quote(name)
	}
	if _, dotted := e.Wrapped.(*hclsyntax.ScopeTraversalExpr); dotted {
		return c.fail(at, "syntax", "this key is ambiguous: put it in quotes if it is text, or in parentheses if it is a reference")
	}
	return c.expr(e.Wrapped)
}

func (c *converter) traverse(of Expr, steps hcl.Traversal) Expr {
	if err := limit.Nesting.Check("this chain", c.depth+len(steps)); err != nil {
		return c.fail(of.Where(), "limit", "%v", err)
	}
	for _, step := range steps {
		at := c.place(step.SourceRange())
		var key Expr
		switch step := step.(type) {
		case hcl.TraverseAttr:
			key = c.span(step.SrcRange.End.Byte-len(step.Name), step.SrcRange.End.Byte).Quote(step.Name)
		case hcl.TraverseIndex:
			source := strings.Trim(c.slice(step.SrcRange), "[]. \t\n")
			if step.Key.Type() == cty.Number {
				if _, plain := value.JSONNumber(source); !plain { // a comment stands in the brackets
					source = step.Key.AsBigFloat().Text('g', 20)
				}
			}
			key = c.literal(step.Key, source, at)
		}
		at.Span.Start = min(at.Span.Start, of.Where().Span.Start)
		of = &Index{at, of, key}
	}
	return of
}

// template converts a template whose way of quoting c knows. The bodies of its
// directives are templates too, quoted in the same way.
func (c *converter) template(t *hclsyntax.TemplateExpr) Expr {
	at := c.place(t.SrcRange)
	if err := limit.Nesting.Check("this nesting", c.depth); err != nil {
		return c.fail(at, "limit", "%v", err)
	}
	c.depth++
	defer func() { c.depth-- }()

	parts := seq.Map(t.Parts, c.part)
	if len(parts) == 1 {
		if text, ok := LiteralText(parts[0]); ok {
			return at.Quote(text)
		}
	}
	return &Template{at, parts}
}

func (c *converter) part(parsed hclsyntax.Expression) Expr {
	at := c.place(parsed.Range())
	switch e := parsed.(type) {
	case *hclsyntax.LiteralValueExpr:
		if e.Val.Type() == cty.String {
			return at.Quote(exactText(e.Val.AsString(), c.slice(e.SrcRange), c.quoted))
		}
	case *hclsyntax.TemplateJoinExpr:
		loop := e.Tuple.(*hclsyntax.ForExpr)
		return &For{Place: at, KeyName: loop.KeyVar, ValueName: loop.ValVar, Join: true,
			Over: c.expr(loop.CollExpr), Value: c.template(loop.ValExpr.(*hclsyntax.TemplateExpr))}
	case *hclsyntax.ConditionalExpr:
		if strings.HasPrefix(c.slice(e.SrcRange), "%{") {
			return &Conditional{at, c.expr(e.Condition),
				c.template(e.TrueResult.(*hclsyntax.TemplateExpr)), c.template(e.FalseResult.(*hclsyntax.TemplateExpr))}
		}
	}
	return c.expr(parsed)
}

// exactText undoes the Unicode normalisation that the parser has applied to the
// text it made from source. The parser may also have trimmed white space, so the
// white space comes from its text and the words between from the source.
func exactText(parsed, source string, quoted bool) string {
	if !strings.ContainsFunc(parsed+source, func(r rune) bool { return r > '~' }) && !strings.Contains(strings.ToLower(source), `\u`) {
		return parsed
	}
	token := hclsyntax.Token{Type: hclsyntax.TokenStringLit, Bytes: []byte(source)}
	if quoted {
		token.Type = hclsyntax.TokenQuotedLit
	}
	written, _ := hclsyntax.ParseStringLiteralToken(token)
	if norm.NFC.String(written) == parsed {
		return written
	}
	var exact strings.Builder
	for word := range strings.FieldsSeq(written) {
		space, rest, found := strings.Cut(parsed, norm.NFC.String(word))
		if !found {
			break
		}
		exact.WriteString(space + word)
		parsed = rest
	}
	return exact.String() + parsed
}

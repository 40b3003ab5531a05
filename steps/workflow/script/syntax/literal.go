package syntax

import (
	"math"
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"cliplan/lang/value"
)

// Literal returns the data that e spells out. For each part that is not a
// literal it asks other, which may be nil; when that has no answer either, the
// part is unknown. An object or list whose very members are in doubt is unknown.
func (t *Tree) Literal(e ast.Expression, other func(ast.Expression) *value.Node) *value.Node {
	if other == nil {
		other = func(ast.Expression) *value.Node { return nil }
	}
	node := &value.Node{Value: scalar(e), Span: t.Span(e)}
	var doubt ast.Node
	switch e := e.(type) {
	case *ast.ArrayLiteral:
		doubt = t.list(node, e, other)
	case *ast.ObjectLiteral:
		doubt = t.object(node, e, other)
	}
	if doubt != nil {
		return &value.Node{Value: value.Any, Span: t.Span(doubt)}
	}
	if node.Value == nil {
		if found := other(e); found != nil {
			copied := *found
			return &copied
		}
		node.Value = value.Any
	}
	return node
}

func scalar(e ast.Expression) value.Value {
	switch e := e.(type) {
	case *ast.NullLiteral:
		return value.Null{}
	case *ast.BooleanLiteral:
		return value.Bool(e.Value)
	case *ast.StringLiteral:
		return value.String(e.Value.String())
	case *ast.TemplateLiteral:
		if e.Tag == nil && len(e.Expressions) == 0 {
			return value.String(e.Elements[0].Parsed.String())
		}
	case *ast.NumberLiteral:
		switch n := e.Value.(type) {
		case int64:
			return value.Int(n)
		case float64:
			if !math.IsInf(n, 0) {
				return value.Float(n)
			}
		}
	case *ast.UnaryExpression:
		if n, ok := scalar(e.Operand).(value.Number); ok && e.Operator == token.MINUS {
			return value.Float(-n.Float())
		}
	}
	return nil
}

// list fills in node, or returns the element that leaves its length in doubt.
func (t *Tree) list(node *value.Node, e *ast.ArrayLiteral, other func(ast.Expression) *value.Node) ast.Node {
	for _, element := range e.Value {
		switch element := element.(type) {
		case nil:
			return e
		case *ast.SpreadElement:
			spread := other(element.Expression)
			if spread == nil || spread.Value.Kind() != value.ListKind {
				return element
			}
			node.Children = append(node.Children, spread.Children...)
		default:
			node.Children = append(node.Children, t.Literal(element, other))
		}
	}
	node.SetElements(node.Children)
	return nil
}

// object fills in node, or returns the property that leaves its keys in doubt.
func (t *Tree) object(node *value.Node, e *ast.ObjectLiteral, other func(ast.Expression) *value.Node) ast.Node {
	object := value.NewObject(len(e.Value))
	set := func(member *value.Node) {
		if i := object.Index(member.Key); i >= 0 {
			node.Children = slices.Replace(node.Children, i, i+1, member)
		} else {
			node.Children = append(node.Children, member)
		}
		object.Set(member.Key, member.Value)
	}
	for _, property := range e.Value {
		if p, ok := property.(*ast.SpreadElement); ok {
			spread := other(p.Expression)
			if spread == nil || spread.Value.Kind() != value.ObjectKind {
				return p
			}
			for _, member := range spread.Children {
				set(member)
			}
			continue
		}
		name, at, holds := Member(property)
		if at == nil {
			return property
		}
		member := t.Literal(holds, other)
		member.Key, member.KeySpan = name, t.Span(at)
		set(member)
	}
	node.Value = object
	return nil
}

// Member takes apart a property of an object or a pattern. The key is nil when
// the property is computed, spread or an accessor.
func Member(p ast.Property) (name string, key ast.Node, holds ast.Expression) {
	switch p := p.(type) {
	case *ast.PropertyShort:
		return p.Name.Name.String(), &p.Name, &p.Name
	case *ast.PropertyKeyed:
		if p.Computed || p.Kind == ast.PropertyKindGet || p.Kind == ast.PropertyKindSet {
			break
		}
		switch k := scalar(p.Key).(type) {
		case value.String:
			return string(k), p.Key, p.Value
		case value.Number:
			return k.String(), p.Key, p.Value
		}
	}
	return "", nil, nil
}

package mutate

import (
	"slices"
	"strings"

	"cliplan/eval/jsonata"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
	"cliplan/steps/asl/intrinsic"
	"cliplan/steps/asl/jsonpath"
	"cliplan/steps/asl/machine"
)

// fields changes how a state, a rule or a catcher moves data.
func (l *lister) fields(holder *value.Node) {
	for _, n := range holder.Children {
		switch n.Key {
		case "Branches", "Iterator", "ItemProcessor", "Comment", "Result", "Retry", "Choices", "Catch":
		case "InputPath", "OutputPath", "ResultPath", "ItemsPath":
			if n.Value != value.String("$") {
				l.add(Path, n, nil, "%s %s is dropped", n.Key, strings.Trim(value.JSON(n.Value), `"`))
			}
		default:
			l.expressions(n)
		}
	}
}

func (l *lister) expressions(n *value.Node) {
	text, _ := n.Value.(value.String)
	if query, ok := machine.Query(text); ok && l.state.JSONata {
		l.query(n, query)
	} else if strings.HasSuffix(n.Key, ".$") && !l.state.JSONata {
		l.jsonPath(n, string(text))
	}
	for _, child := range n.Children {
		l.expressions(child)
	}
}

// jsonPath has a field read what lies around the value that it should. A function would
// refuse that whatever the cases expect, so a call that reads data becomes a constant.
func (l *lister) jsonPath(n *value.Node, text string) {
	if call, err := intrinsic.Parse(text); err == nil {
		if len(slices.Collect(call.Paths())) > 0 {
			l.add(Path, n, value.String("States.Format('other')"), "%s is a constant instead of %s", n.Key, brief(text))
		}
		return
	}
	p, err := jsonpath.Parse(text)
	if cut := strings.LastIndexAny(text, ".["); err == nil && cut > 0 && p.IsReference() {
		outer := strings.TrimSuffix(text[:cut], ".")
		l.add(Path, n, value.String(outer), "%s reads %s instead of %s", n.Key, outer, text)
	}
}

func brief(text string) string { return value.Clip(phrase.OneLine(text), 70) }

// A swap is another operator for a JSONata one.
type swap struct {
	class    Class
	operator string
}

func swapsFor(operator jsonata.Operator) []swap {
	return map[jsonata.Operator][]swap{
		jsonata.Less: {{Boundary, "<="}, {Comparison, ">="}}, jsonata.LessOrEqual: {{Boundary, "<"}, {Comparison, ">"}},
		jsonata.Greater: {{Boundary, ">="}, {Comparison, "<="}}, jsonata.GreaterOrEqual: {{Boundary, ">"}, {Comparison, "<"}},
		jsonata.Equal: {{Comparison, "!="}}, jsonata.NotEqual: {{Comparison, "="}},
		jsonata.And: {{Comparison, "or"}}, jsonata.Or: {{Comparison, "and"}},
		jsonata.Add: {{Arithmetic, "-"}}, jsonata.Subtract: {{Arithmetic, "+"}},
		jsonata.Multiply: {{Arithmetic, "/"}}, jsonata.Divide: {{Arithmetic, "*"}},
	}[operator]
}

// isIdle reports whether an operator and its opposite both leave the left side as it is.
func isIdle(n *jsonata.Node) bool {
	switch right := n.Operands[1].Value; n.Op {
	case jsonata.Add, jsonata.Subtract:
		return value.Equal(right, value.Int(0))
	case jsonata.Multiply, jsonata.Divide:
		return value.Equal(right, value.Int(1))
	}
	return false
}

// query changes each operator of a JSONata expression, or the end of one that is only a path.
func (l *lister) query(n *value.Node, text string) {
	expr, err := jsonata.Compile(text)
	if err != nil {
		return
	}
	before := len(l.mutants)
	jsonata.Walk(expr.Root(), func(node *jsonata.Node) bool {
		if node.Kind == jsonata.BinaryNode && !isIdle(node) {
			for _, s := range swapsFor(node.Op) {
				head, tail := text[:node.Offset], text[node.Offset+len(node.Op.String()):]
				near := strings.ToValidUTF8(head[max(len(head)-30, 0):], "")
				if len(head) > 30 {
					near = value.Ellipsis + near
				}
				l.add(s.class, n, value.String("{%"+head+s.operator+tail+"%}"), "%s becomes %s in %s", node.Op, s.operator, brief(near+text[node.Offset:]))
			}
		}
		return true
	})
	root := expr.Root()
	switch last := len(root.Operands) - 1; {
	case len(l.mutants) > before:
	case n.Key == "Condition":
		l.add(Comparison, n, value.String("{% $not("+text+") %}"), "%s is negated", brief(text))
	case root.Kind == jsonata.PathNode && last > 1 && root.Operands[last].Kind == jsonata.NameNode:
		outer := strings.TrimRight(text[:root.Operands[last].Offset], ". \t\n`")
		l.add(Path, n, value.String("{%"+outer+" %}"), "%s reads %s instead of %s", n.Key, brief(outer), brief(text))
	default:
		l.add(Path, n, value.String("other"), "%s is a constant instead of %s", n.Key, brief(text))
	}
}

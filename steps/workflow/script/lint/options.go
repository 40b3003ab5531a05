package lint

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script/schema"
	"cliplan/steps/workflow/script/syntax"
)

// agentOptions returns the options of an agent call, as far as they are known.
func (l *linter) agentOptions(call *ast.CallExpression) *value.Node {
	if argument(call, 1) == nil {
		return nil
	}
	return l.constant(argument(call, 1))
}

// option returns one option of an agent call, also when others are spread in before it.
func (l *linter) option(call *ast.CallExpression, name string) *value.Node {
	if object, ok := argument(call, 1).(*ast.ObjectLiteral); ok {
		for _, property := range slices.Backward(object.Value) {
			if key, at, holds := syntax.Member(property); at == nil {
				break
			} else if key == name {
				return l.constant(holds)
			}
		}
	}
	return l.agentOptions(call).Get(name)
}

func (l *linter) options() {
	const rule = "workflow/option"
	names := strings.Fields("label phase schema model effort isolation agentType stallMs disallowedTools bashCommandClamp")
	for _, call := range l.calls["agent"] {
		if options := l.agentOptions(call); options != nil && options.Value.Kind() == value.ObjectKind {
			for _, option := range options.Children {
				if !slices.Contains(names, option.Key) {
					l.diags = append(l.diags, lang.Warnf(l.Source.Range(option.KeySpan), rule, "agent ignores the option %q%s", option.Key, lang.Suggest(option.Key, names)))
				}
			}
		}
		for name, choices := range map[string][]string{
			"effort": {"low", "medium", "high", "xhigh", "max"}, "isolation": {"worktree"}, "model": {"haiku", "sonnet", "opus", "inherit"},
		} {
			option := l.option(call, name)
			// Any model may exist, so only a near miss of a known one is suspect.
			if text, ok := textOf(option); ok && !slices.Contains(choices, text) && (name != "model" || lang.Closest(text, choices) != "") {
				l.diags = append(l.diags, lang.Warnf(l.Source.Range(option.Span), rule, "agent has no %s %q%s", name, text, lang.Suggest(text, choices)))
			}
		}
		if s := l.option(call, "schema"); s != nil && s.Value != (value.Null{}) && s.Value != value.Bool(false) && s.Value != value.String("") {
			l.schema(s)
		}
	}
}

func textOf(n *value.Node) (string, bool) {
	if n == nil {
		return "", false
	}
	text, ok := n.Value.(value.String)
	return string(text), ok
}

func (l *linter) schema(root *value.Node) {
	for _, flaw := range schema.Check(root.Value) {
		node := root.At(flaw.Path)
		at := node.KeySpan
		if at.End == 0 || len(flaw.Path) == 0 {
			at = value.Span{Start: node.Span.Start, End: node.Span.Start + 1}
		}
		if flaw.Certain {
			l.diags = append(l.diags, lang.Errorf(l.Source.Range(at), "workflow/schema", "the agent call rejects: schema%s %s", flaw.Path, flaw.Message))
		} else {
			l.diags = append(l.diags, lang.Warnf(l.Source.Range(at), "workflow/schema", "schema%s %s here", flaw.Path, flaw.Message))
		}
	}
}

package asl

import (
	"fmt"
	"strings"

	"cliplan/eval/report"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
	"cliplan/steps/asl/origin"
)

const edgeLabelWidth = 48

// Draw returns a machine as a graph.
func Draw(m *origin.Compiled) *report.Graph { return new(draw(m.Root, m.Name)) }

// draw returns a flow as a graph. A node's edges are its Next or its rules, then
// its retriers, then its catchers.
func draw(flow *machine.Flow, title string) report.Graph {
	g := report.Graph{Title: title, Start: flow.Start.Name}
	for _, s := range flow.States {
		g.Nodes = append(g.Nodes, drawState(s))
	}
	return g
}

func drawState(s *machine.State) report.Node {
	n := report.Node{Name: s.Name, Type: s.Kind.String(), Line: s.Range.Start.Line, Point: report.PointID{Class: states, Name: s.Name}}
	switch s.Kind {
	case machine.Choice:
		n.Shape = report.Decision
	case machine.Succeed:
		n.Shape = report.Success
	case machine.Fail:
		n.Shape = report.Fault
	}
	if s.Next != nil {
		n.Edges = append(n.Edges, report.Edge{To: s.Next.Name})
	}
	branch := func(to *machine.State, label, point string) {
		n.Edges = append(n.Edges, report.Edge{
			To: to.Name, Label: value.Clip(label, edgeLabelWidth), Recovery: s.Kind != machine.Choice,
			Point: report.PointID{Class: branches, Name: point},
		})
	}
	for i, rule := range s.Rules {
		branch(rule.Next, spell(rule.Condition), rulePoint(s, i))
	}
	for i, retrier := range s.Retriers {
		branch(s, "retry "+errorNames(retrier.Errors), retrierPoint(s, i))
	}
	for i, catcher := range s.Catchers {
		branch(catcher.Next, errorNames(catcher.Errors), catcherPoint(s, i))
	}
	for i, flow := range s.Flows {
		title := "each item"
		if s.Kind == machine.Parallel {
			title = fmt.Sprint("branch ", i)
		}
		n.Branches = append(n.Branches, draw(flow, title))
	}
	return n
}

// spell writes the test of a Choice rule in short: `$.total > 100`.
func spell(c *machine.Condition) string {
	switch {
	case c == nil:
		return "Default"
	case c.Operator == "Condition":
		if text, ok := c.Operand.(value.String); ok {
			return phrase.OneLine(strings.TrimSuffix(strings.TrimPrefix(string(text), "{%"), "%}"))
		}
		return value.JSON(c.Operand)
	case c.Variable == nil && c.Operands == nil: // a placeholder stands for them
		return c.Operator
	case c.Operator == "Not":
		return "not (" + spell(c.Operands[0]) + ")"
	case c.Operands != nil:
		parts := make([]string, len(c.Operands))
		for i, operand := range c.Operands {
			if parts[i] = spell(operand); len(operand.Operands) > 1 {
				parts[i] = "(" + parts[i] + ")"
			}
		}
		return strings.Join(parts, " "+strings.ToLower(c.Operator)+" ")
	}
	if test, ok := strings.CutPrefix(c.Operator, "Is"); ok {
		if c.Operand == value.Bool(false) {
			test = "not " + test
		}
		return fmt.Sprint(c.Variable, " is ", strings.ToLower(test))
	}
	if c.OperandPath != nil {
		return fmt.Sprintf("%s %s %s", c.Variable, symbol(strings.TrimSuffix(c.Operator, "Path")), c.OperandPath)
	}
	return fmt.Sprintf("%s %s %s", c.Variable, symbol(c.Operator), value.JSON(c.Operand))
}

func symbol(operator string) string {
	for _, pair := range [][2]string{{"LessThanEquals", "<="}, {"GreaterThanEquals", ">="}, {"LessThan", "<"}, {"GreaterThan", ">"}, {"Equals", "=="}} {
		if strings.HasSuffix(operator, pair[0]) {
			return pair[1]
		}
	}
	return "matches"
}

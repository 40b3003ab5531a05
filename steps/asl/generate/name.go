package generate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cliplan/eval/jsonata"
	"cliplan/lang/phrase"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/generate/search"
	"cliplan/steps/asl/machine"
)

// Label spells a name as a plan's labels are: "Check Stock?" is check_stock.
func Label(name string) string {
	label := cmp.Or(firstWords(name), "state")
	if label[0] >= '0' && label[0] <= '9' {
		return "step_" + label
	}
	return label
}

func firstWords(text string) string {
	const most = 5
	words := search.Words(text)
	return strings.Join(words[:min(len(words), most)], "_")
}

// label returns a free name that says what a case is there for.
func (w *writer) label(c *search.Case) string {
	g := c.Goals[0]
	choices := []string{goalLabel(c)}
	if g.Kind == search.Rule && !c.Happy {
		choices = append(choices, Label(g.State.Name)+"_"+choices[0])
	}
	for n := 2; ; n++ {
		for _, label := range choices {
			if !slices.Contains(w.labels, label) {
				w.labels = append(w.labels, label)
				return label
			}
		}
		choices = []string{fmt.Sprint(goalLabel(c), "_", n)}
	}
}

func retried(c *search.Case) (states []*machine.State) {
	for _, g := range c.Goals {
		if g.Kind == search.Retrier && !slices.Contains(states, g.State) {
			states = append(states, g.State)
		}
	}
	return states
}

func goalLabel(c *search.Case) string {
	g := c.Goals[0]
	state := Label(g.State.Name)
	switch {
	case c.Happy && c.Outcome.Failure == nil:
		return "happy_path"
	case c.Happy:
		return "main_path"
	case c.Probe != nil:
		return probeLabel(c.Probe, state)
	case g.Kind == search.State:
		return "reaches_" + state
	case g.Kind == search.Rule:
		return ruleLabel(g.State.Rules[g.Index])
	case g.Kind == search.Retrier && len(retried(c)) > 1:
		return "errors_are_retried"
	case g.Kind == search.Retrier:
		return state + "_is_retried"
	}
	switch name := strings.TrimRight(g.Errors()[0], "."); name {
	case machine.ErrAll, machine.ErrTaskFailed:
		return state + "_fails"
	case machine.ErrTimeout, machine.ErrHeartbeat:
		return state + "_times_out"
	default:
		return state + "_" + Label(strings.TrimSuffix(name[strings.LastIndexByte(name, '.')+1:], "Exception"))
	}
}

func ruleLabel(rule *machine.Rule) string {
	next := Label(rule.Next.Name)
	if rule.Condition == nil {
		return "otherwise_" + next
	}
	return cmp.Or(testLabel(rule.Condition, false), "goes_to_"+next)
}

func probeLabel(p *search.Probe, state string) string {
	subject, verdict := fmt.Sprint(state, "_rule_", p.Rule+1), fmt.Sprint("_test_is_", p.Holds)
	if p.Boundary {
		verdict = "_on_the_boundary"
	}
	if p.Query != nil {
		return cmp.Or(queryLabel(p.Query), subject) + verdict
	}
	test := *p.Condition
	if p.Boundary {
		test.Operator = "Exactly"
	}
	return cmp.Or(testLabel(&test, !p.Holds && !p.Boundary), subject+verdict)
}

// queryLabel returns the last name that a JSONata test reads, or "".
func queryLabel(test *jsonata.Node) (label string) {
	jsonata.Walk(test, func(n *jsonata.Node) bool {
		if n.Kind == jsonata.NameNode || n.Kind == jsonata.VariableNode && n.Text != "" {
			label = Label(n.Text)
		}
		return true
	})
	return label
}

// testLabel spells a comparison of a field with a constant, and anything else as "".
func testLabel(c *machine.Condition, negated bool) string {
	if c.Operator == "Not" {
		return testLabel(c.Operands[0], !negated)
	}
	subject := ""
	for i := 0; c.Variable != nil && c.Operand != nil && i < len(c.Variable.Segments); i++ {
		if names := c.Variable.Segments[i].Names; len(names) == 1 && !slices.Contains([]string{"S", "N", "L", "M", "BOOL"}, names[0]) {
			subject = Label(names[0])
		}
	}
	if subject == "" {
		return ""
	}
	verb, operand := relation(c.Operator), operandLabel(c.Operand)
	if test, isTest := strings.CutPrefix(c.Operator, "Is"); isTest {
		operand, negated = strings.ToLower(test), negated == (c.Operand == value.Bool(true))
	}
	if negated {
		verb = strings.Replace(verb, "is", "is not", 1)
	}
	return strings.Replace(subject+"_"+strings.ReplaceAll(verb, " ", "_")+"_"+operand, "is_not_present", "is_missing", 1)
}

func operandLabel(v value.Value) string {
	text := value.JSON(v)
	if digits, negative := strings.CutPrefix(text, "-"); negative {
		text = "minus " + digits
	}
	return cmp.Or(firstWords(text), "empty")
}

// relation puts a comparison's operator into words.
func relation(operator string) string {
	for _, r := range [][2]string{
		{"LessThanEquals", "is at most"}, {"GreaterThanEquals", "is at least"}, {"TimestampLess", "is before"}, {"TimestampGreater", "is after"},
		{"LessThan", "is under"}, {"GreaterThan", "is over"}, {"Matches", "is like"}, {"Exactly", "is exactly"},
	} {
		if strings.Contains(operator, r[0]) {
			return r[1]
		}
	}
	return "is"
}

// description says in a sentence what a case is there for.
func description(c *search.Case) string {
	g := c.Goals[0]
	switch {
	case c.Happy || g.Kind == search.State:
		return ""
	case g.Kind == search.Catcher:
		return fmt.Sprintf("%s catches %s and goes to %s", g.State.Name, strings.Join(g.Errors(), " or "), g.State.Catchers[g.Index].Next.Name)
	case g.Kind == search.Retrier:
		return "An error meets each retrier of " + listed(machine.StateNames(retried(c)))
	}
	rule := g.State.Rules[g.Index]
	if p := c.Probe; p != nil {
		test, verdict := fmt.Sprint("rule ", p.Rule+1), fmt.Sprint(p.Holds)
		if p.Condition != nil {
			test = fmt.Sprintf("the test `%s`", value.Clip(conditionText(p.Condition, false), 80))
		} else if p.Part > 0 {
			test = fmt.Sprint("test ", p.Part, " of ", test)
		}
		if p.Boundary {
			verdict = "on its boundary"
		}
		return fmt.Sprintf("%s goes to %s when %s is %s", g.State.Name, rule.Next.Name, test, verdict)
	}
	if rule.Condition == nil {
		return fmt.Sprintf("%s goes to %s when no rule matches", g.State.Name, rule.Next.Name)
	}
	return value.Clip(fmt.Sprintf("%s goes to %s when %s", g.State.Name, rule.Next.Name, conditionText(rule.Condition, false)), 160)
}

func listed(names []string) string {
	const most = 4
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return phrase.List(names, "and")
}

func conditionText(c *machine.Condition, nested bool) string {
	switch c.Operator {
	case "Condition":
		query, _ := machine.Query(c.Operand)
		return strings.ReplaceAll(phrase.OneLine(cmp.Or(query, value.JSON(c.Operand))), `"`, "'")
	case "Not":
		return "not (" + conditionText(c.Operands[0], false) + ")"
	case "And", "Or":
		parts := seq.Map(c.Operands, func(operand *machine.Condition) string { return conditionText(operand, true) })
		text := strings.Join(parts, " "+strings.ToLower(c.Operator)+" ")
		if nested {
			return "(" + text + ")"
		}
		return text
	}
	if test, isTest := strings.CutPrefix(c.Operator, "Is"); isTest {
		if c.Operand != value.Bool(true) {
			test = "not " + test
		}
		return fmt.Sprint(c.Variable, " is ", strings.ToLower(test))
	}
	if c.OperandPath != nil {
		return fmt.Sprint(c.Variable, " ", relation(c.Operator), " ", c.OperandPath)
	}
	operand := value.JSON(c.Operand)
	if text, ok := c.Operand.(value.String); ok {
		operand = "'" + string(text) + "'"
	}
	return fmt.Sprint(c.Variable, " ", relation(c.Operator), " ", operand)
}

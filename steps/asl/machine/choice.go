package machine

import (
	"slices"
	"strings"
	"sync"
	"time"

	"cliplan/lang/value"
	"cliplan/steps/asl/jsonpath"
)

// A comparison is the meaning of one JSONPath operator.
type comparison struct {
	operand operandType
	holds   func(v, operand value.Value) bool
}

// An operandType is one of the types that rules compare.
type operandType struct {
	name string
	is   func(value.Value) bool
}

func ofKind(kind value.Kind) func(value.Value) bool {
	return func(v value.Value) bool { return v != nil && v.Kind() == kind }
}

var comparisons = sync.OnceValue(func() map[string]comparison {
	text := operandType{"a string", ofKind(value.StringKind)}
	number := operandType{"a number", ofKind(value.NumberKind)}
	boolean := operandType{"true or false", ofKind(value.BoolKind)}
	timestamp := operandType{"a timestamp such as 2024-01-31T12:00:00Z", func(v value.Value) bool { _, ok := asTime(v); return ok }}
	all := map[string]comparison{}
	// A value of another type never matches, and is never converted.
	add := func(name string, t operandType, holds func(v, operand value.Value) bool) {
		all[name] = comparison{t, func(v, operand value.Value) bool { return t.is(v) && t.is(operand) && holds(v, operand) }}
		if name != "StringMatches" {
			all[name+"Path"] = all[name]
		}
	}
	ordered := func(prefix string, t operandType, compare func(a, b value.Value) int) {
		for suffix, orders := range map[string][]int{"Equals": {0}, "LessThan": {-1}, "GreaterThan": {1}, "LessThanEquals": {-1, 0}, "GreaterThanEquals": {0, 1}} {
			add(prefix+suffix, t, func(v, operand value.Value) bool { return slices.Contains(orders, compare(v, operand)) })
		}
	}
	ordered("String", text, func(a, b value.Value) int { return strings.Compare(value.Plain(a), value.Plain(b)) })
	ordered("Numeric", number, func(a, b value.Value) int { return a.(value.Number).Cmp(b.(value.Number)) })
	ordered("Timestamp", timestamp, func(a, b value.Value) int {
		x, _ := asTime(a)
		y, _ := asTime(b)
		return x.Compare(y)
	})
	add("BooleanEquals", boolean, value.Equal)
	add("StringMatches", text, func(v, pattern value.Value) bool { return matches(value.Plain(v), value.Plain(pattern)) })
	for name, is := range map[string]func(value.Value) bool{
		"IsString": text.is, "IsNumeric": number.is, "IsBoolean": boolean.is, "IsTimestamp": timestamp.is,
		"IsNull": ofKind(value.NullKind), "IsPresent": func(v value.Value) bool { return v != nil },
	} {
		all[name] = comparison{boolean, func(v, wanted value.Value) bool { return value.Bool(is(v)) == wanted }}
	}
	return all
})

// asTime reads a timestamp of RFC 3339, with a capital T and Z.
func asTime(v value.Value) (time.Time, bool) {
	text, _ := v.(value.String)
	// Go also takes a one-digit hour and a comma before the fraction.
	if len(text) < len("2006-01-02T15:04:05Z") || text[13] != ':' || text[19] == ',' {
		return time.Time{}, false
	}
	t, err := time.Parse(time.RFC3339, string(text))
	return t, err == nil
}

const openEscape = "in StringMatches a backslash must stand before * or another backslash"

// patternPieces splits a StringMatches pattern at its stars. It reports false
// for a backslash that escapes neither a star nor a backslash.
func patternPieces(pattern string) (pieces []string, ok bool) {
	var piece []byte
	ok = true
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '*':
			pieces, piece = append(pieces, string(piece)), piece[:0]
		case c == '\\' && i+1 < len(pattern) && (pattern[i+1] == '*' || pattern[i+1] == '\\'):
			i++
			piece = append(piece, pattern[i])
		default:
			piece, ok = append(piece, c), ok && c != '\\'
		}
	}
	return append(pieces, string(piece)), ok
}

func matches(text, pattern string) bool {
	pieces, _ := patternPieces(pattern)
	last := len(pieces) - 1
	if last == 0 {
		return text == pieces[0]
	}
	text, ok := strings.CutPrefix(text, pieces[0])
	for i := 1; ok && i < last; i++ {
		_, text, ok = strings.Cut(text, pieces[i])
	}
	return ok && strings.HasSuffix(text, pieces[last])
}

func (f *fields) choices() {
	s := f.state
	f.require("Choices")
	for _, n := range f.list("Choices", false) {
		r := f.fields(n, "a Choice rule")
		if r == nil {
			continue
		}
		rule := &Rule{Range: f.place(n), Node: n}
		r.require("Next")
		f.link(r, "Next", &rule.Next)
		rule.assign, rule.output = r.assign(0), r.template(r.only(true, "Output"), 0)
		rule.Condition = r.condition()
		s.Rules = append(s.Rules, rule)
	}
	if n := f.node.Get("Default"); n != nil {
		rule := &Rule{Range: f.place(n), Node: n, outflow: s.outflow}
		f.link(f, "Default", &rule.Next)
		s.Rules = append(s.Rules, rule)
	}
	f.known = append(f.known, "Default")
}

// condition compiles the test of a rule, and closes f.
func (f *fields) condition() *Condition {
	c := &Condition{Node: f.node}
	f.text("Comment")
	variable := f.only(false, "Variable")
	var operators []string
	for _, n := range f.node.Children {
		if _, compares := comparisons()[n.Key]; compares || n.Key == "And" || n.Key == "Or" || n.Key == "Not" {
			operators = append(operators, n.Key)
			f.only(false, n.Key)
		}
	}
	defer f.close()
	if n := f.only(true, "Condition"); f.state.JSONata {
		if f.require("Condition"); n != nil {
			c.Operator, c.Operand, c.query = "Condition", f.scalar(n), &setting{node: n, query: f.template(n, 0)}
			if !c.query.isExpression() {
				if c.query = (&setting{literal: c.Operand}); c.Operand.Kind() != value.BoolKind {
					f.wrongType(n, "true, false or a {% %} expression")
				}
			}
		}
		return c
	}
	if len(operators) == 0 {
		f.errorf(f.node, "asl/missing-field", "%s needs And, Or, Not or a comparison such as StringEquals", f.what)
		for name := range comparisons() {
			f.known = append(f.known, name)
		}
		slices.Sort(f.known)
		return c
	}
	f.atMostOne(operators...)
	c.Operator = operators[0]
	if c.comparison = comparisons()[c.Operator]; c.holds != nil {
		f.comparison(c, variable)
		return c
	}
	f.atMostOne(c.Operator, "Variable")
	parts := []*value.Node{f.node.Get("Not")}
	if c.Operator != "Not" {
		parts = f.list(c.Operator, false)
	}
	for _, n := range parts {
		if part := f.fields(n, "a rule inside "+c.Operator); part != nil {
			c.Operands = append(c.Operands, part.condition())
		}
	}
	return c
}

func (f *fields) comparison(c *Condition, variable *value.Node) {
	if f.require("Variable"); variable != nil {
		c.Variable = f.path(variable)
	}
	n := f.node.Get(c.Operator)
	if strings.HasSuffix(c.Operator, "Path") {
		c.OperandPath = f.path(n)
		return
	}
	if c.Operand = n.Value; !c.operand.is(c.Operand) {
		c.Operand = f.scalar(n)
	}
	switch text, _ := c.Operand.(value.String); {
	case !c.operand.is(c.Operand):
		f.wrongType(n, c.operand.name)
	case c.Operator == "StringMatches":
		if _, ok := patternPieces(string(text)); !ok {
			c.openEscape = true
			f.warnf(n, "asl/failing-pattern", "this fails on any string: "+openEscape)
		}
	case strings.HasPrefix(string(text), "$."):
		f.warnf(n, "asl/not-evaluated", "this is compared as text; to compare with the value at that path, use %sPath", c.Operator)
	}
}

func (c *Condition) eval(in *scope) (bool, *Failure) {
	switch c.Operator {
	case "Condition":
		v, failure := c.query.typed(in, value.BoolKind)
		return v == value.Bool(true), failure
	case "Not":
		holds, failure := c.Operands[0].eval(in)
		return !holds, failure
	case "And", "Or":
		decisive := c.Operator == "Or"
		for _, operand := range c.Operands {
			if holds, failure := operand.eval(in); holds == decisive || failure != nil {
				return holds, failure
			}
		}
		return !decisive, nil
	}
	invalid := func(field string, path *jsonpath.Path) *Failure {
		return in.runtimeError(c.Node.Get(field), "Invalid path '%s': The choice state's condition path references an invalid value.", path)
	}
	if c.Operator != "IsPresent" {
		if failure := in.nullInput(c.Node.Get("Variable"), c.Variable); failure != nil {
			return false, failure
		}
	}
	v, err := c.Variable.In(in)
	if c.openEscape && c.operand.is(v) {
		return false, in.runtimeError(c.Node.Get(c.Operator), "Invalid pattern: "+openEscape)
	}
	if err != nil && c.Operator != "IsPresent" {
		return false, invalid("Variable", c.Variable)
	}
	operand := c.Operand
	if c.OperandPath != nil {
		if operand, err = c.OperandPath.In(in); err != nil {
			return false, invalid(c.Operator, c.OperandPath)
		}
	}
	return c.holds(v, operand), nil
}

// choose runs a Choice state.
func (b *Branch) choose() {
	for i, rule := range b.state.Rules {
		if rule.Condition != nil {
			holds, failure := rule.Condition.eval(b.over(b.effective))
			if failure != nil {
				b.fail(failure)
				return
			}
			if !holds {
				continue
			}
		}
		b.emit(Event{Kind: Chose, Index: i})
		b.conclude(&rule.outflow, b.effective, rule.Next)
		return
	}
	b.fail(b.over(nil).runtimeError(b.state.Node.Get("Choices"), "Failed to transition out of the state. The state does not point to a next state."))
}

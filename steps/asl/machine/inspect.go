package machine

import (
	"maps"
	"time"

	"cliplan/eval/jsonata"
	"cliplan/lang/value"
)

// This file lends single rules of the interpreter to tools that reason about a
// definition, so that they need no copy of them.

// Context returns the context object of the state that b is in. It may use up a task token.
func (b *Branch) Context() *value.Object { return b.contextObject() }

// Holds applies a comparison to the value of its Variable and to its operand.
func (c *Condition) Holds(v, operand value.Value) bool { return c.holds(v, operand) }

// Handles reports whether an ErrorEquals list takes an error that a Task throws.
func Handles(errorEquals []string, name string) bool {
	return (&Failure{Error: value.String(name)}).matchedBy(nil, errorEquals)
}

// Timestamp reads a timestamp as Choice and Wait states do.
func Timestamp(v value.Value) (time.Time, bool) { return asTime(v) }

// PatternPieces returns the texts between the stars of a StringMatches pattern.
func PatternPieces(pattern string) []string {
	pieces, _ := patternPieces(pattern)
	return pieces
}

// Query returns the JSONata inside {% %}, if v is such a string.
func Query(v value.Value) (string, bool) {
	text, _ := v.(value.String)
	if !isQuery(string(text)) {
		return "", false
	}
	return string(text[2 : len(text)-2]), true
}

// QueryFunctions returns what AWS adds to JSONata, for use outside an execution:
// $uuid always gives id.
func QueryFunctions(id string) map[string]*jsonata.Function {
	functions := maps.Clone(addedFunctions())
	functions["uuid"] = jsonata.NewFunction("<:s>", func(jsonata.Call) (value.Value, error) { return value.String(id), nil })
	return functions
}

// With returns the machine with a value for a placeholder, or nil if that has one
// already or AWS would refuse the definition then.
func (m *Machine) With(placeholder string, v value.Value) *Machine {
	options := m.options
	if options.Substitutions.Get(placeholder) != nil {
		return nil
	}
	options.Substitutions = options.Substitutions.With(placeholder, v)
	other, _ := Compile(m.Source, m.written, options)
	return other
}

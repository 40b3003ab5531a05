package match

import (
	"math"
	"math/big"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"cliplan/lang/value"
)

// The library divides in floating point, where 0.3 is no multiple of 0.1 and
// 9007199254740993 is even. So the numbers that it would misjudge are looked up instead.

func divisor(schema *value.Object) (value.Number, bool) {
	n, ok := schema.Get("multipleOf").(value.Number)
	return n, ok && n.Float() > 0
}

func isMultiple(n, of value.Number) bool { return new(big.Rat).Quo(n.Rat(), of.Rat()).IsInt() }

// exactFor returns the schema in a form in which the library judges the multiples in data rightly.
func (s *Schema) exactFor(data value.Value) (*jsonschema.Resolved, error) {
	wrong := map[string][]value.Number{}
	for _, of := range s.divisors {
		if found := misjudged(nil, data, of); len(found) > 0 {
			slices.SortFunc(found, value.Number.Cmp)
			wrong[of.String()] = slices.CompactFunc(found, func(a, b value.Number) bool { return a.Cmp(b) == 0 })
		}
	}
	if len(wrong) == 0 {
		return s.resolved, nil
	}
	return resolve(editSchemas(s.source, func(schema *value.Object) *value.Object {
		of, ok := divisor(schema)
		if !ok || wrong[of.String()] == nil {
			return schema
		}
		others := slices.DeleteFunc(slices.Clone(schema.Members()), func(m value.Member) bool { return m.Key == "multipleOf" })
		return also(value.ObjectOf(others...), lookUp(wrong[of.String()], of))
	}))
}

func misjudged(found []value.Number, v value.Value, of value.Number) []value.Number {
	switch v := v.(type) {
	case value.Number:
		if _, rest := math.Modf(v.Float() / of.Float()); (rest == 0) != isMultiple(v, of) {
			return append(found, v)
		}
	case value.List:
		for _, e := range v {
			found = misjudged(found, e, of)
		}
	case *value.Object:
		for _, m := range v.Members() {
			found = misjudged(found, m.Value, of)
		}
	}
	return found
}

// lookUp is multipleOf, as a binary search for some sorted exceptions.
func lookUp(exceptions []value.Number, of value.Number) value.Value {
	if half := len(exceptions) / 2; half > 0 {
		return choose(keyword("maximum", exceptions[half-1]), lookUp(exceptions[:half], of), lookUp(exceptions[half:], of))
	}
	refused := refusal("is not a multiple of " + of.String())
	verdict := refused
	if isMultiple(exceptions[0], of) {
		verdict = value.Bool(true)
	}
	return choose(keyword("const", exceptions[0]), verdict, choose(keyword("multipleOf", of), value.Bool(true), refused))
}

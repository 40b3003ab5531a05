package match

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"cliplan/lang/value"
)

// The library judges in floating point, where 0.3 is no multiple of 0.1 and
// 9007199254740993 is even. So the multiples that it would misjudge are looked up
// instead, and a number that it would mistake for a bound is refused.

// eachNumber visits the numbers in v.
func eachNumber(v value.Value, visit func(value.Number)) {
	switch v := v.(type) {
	case value.Number:
		visit(v)
	case value.List:
		for _, e := range v {
			eachNumber(e, visit)
		}
	case *value.Object:
		for _, m := range v.Members() {
			eachNumber(m.Value, visit)
		}
	}
}

// noteNumbers keeps those of one schema's own keywords.
func (s *Schema) noteNumbers(schema *value.Object) *value.Object {
	if n, ok := divisor(schema); ok {
		s.divisors = append(s.divisors, n)
	}
	s.unique = s.unique || schema.Get("uniqueItems") != nil
	for key := range strings.FieldsSeq("const enum minimum maximum exclusiveMinimum exclusiveMaximum") {
		eachNumber(schema.Get(key), func(n value.Number) { s.bounds[n.Float()] = append(s.bounds[n.Float()], n) })
	}
	return schema
}

// checkPrecision returns an error if floating point would change what the schema says of a number in data.
func (s *Schema) checkPrecision(data value.Value) (err error) {
	eachNumber(data, func(n value.Number) {
		if math.IsInf(n.Float(), 0) {
			err = fmt.Errorf("%w: %s is too large", errUndecided, n)
		}
		for _, bound := range s.bounds[n.Float()] {
			if n.Cmp(bound) != 0 {
				err = fmt.Errorf("%w: %s is too near to the schema's %s; between() and plain values are exact", errUndecided, n, bound)
			}
		}
	})
	return err
}

// instance converts data for the library. Numbers that uniqueItems would take for one keep their digits.
func (s *Schema) instance(data value.Value) any {
	if !s.unique {
		return value.ToGo(data)
	}
	first, shared := map[float64]value.Number{}, map[float64]bool{}
	eachNumber(data, func(n value.Number) {
		if other, seen := first[n.Float()]; !seen {
			first[n.Float()] = n
		} else if other.Cmp(n) != 0 {
			shared[n.Float()] = true
		}
	})
	return value.ToGoWith(data, func(n value.Number) any {
		if shared[n.Float()] {
			return json.Number(n.String())
		}
		return n.Float()
	})
}

func divisor(schema *value.Object) (value.Number, bool) {
	n, ok := schema.Get("multipleOf").(value.Number)
	return n, ok && n.Float() > 0
}

func isMultiple(n, of value.Number) bool { return new(big.Rat).Quo(n.Rat(), of.Rat()).IsInt() }

// exactFor returns the schema in a form in which the library judges the multiples in data rightly.
func (s *Schema) exactFor(data value.Value) (*jsonschema.Resolved, error) {
	wrong := map[string][]value.Number{}
	for _, of := range s.divisors {
		if found := misjudged(data, of); len(found) > 0 {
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
		return also(without(schema, "multipleOf"), lookUp(wrong[of.String()], of))
	}))
}

func misjudged(data value.Value, of value.Number) (found []value.Number) {
	eachNumber(data, func(n value.Number) {
		if _, rest := math.Modf(n.Float() / of.Float()); (rest == 0) != isMultiple(n, of) {
			found = append(found, n)
		}
	})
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

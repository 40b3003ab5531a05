package schema

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"cliplan/lang"
	"cliplan/lang/value"
)

// A Breach is the first place where an answer does not fit its schema.
type Breach struct {
	Path    value.Path
	Message string // reads on from the path: `must be of type string, got ...`
}

// Validate judges an answer by a schema in which Check found no certain flaw.
func Validate(root, answer value.Value) *Breach {
	return (&validator{root: root}).value(root, answer)
}

type validator struct {
	root     value.Value
	refs     int  // followed on the way here
	circular bool // once known, no more are followed
}

// mostRefs ends a loop of references that never looks into the value.
const mostRefs = 500

func breach(format string, args ...any) *Breach {
	return &Breach{Message: fmt.Sprintf(format, args...)}
}

func (b *Breach) under(step value.Step) *Breach {
	b.Path = slices.Insert(b.Path, 0, step)
	return b
}

func (c *validator) value(schema, v value.Value) *Breach {
	if schema == value.Bool(false) {
		return breach("is not allowed")
	}
	s, ok := schema.(*value.Object)
	if !ok {
		return nil
	}
	if !hasType(s, v) {
		return breach("must be of type %s, got %s", strings.Join(types(s), " or "), value.Describe(v))
	}
	if only := s.Get("const"); only != nil && !value.Equal(only, v) {
		return breach("must be %s, got %s", value.Preview(only, 60), value.Describe(v))
	}
	if choices, ok := s.Get("enum").(value.List); ok && !choices.Contains(v) {
		return breach("must be one of %s, got %s", value.Preview(choices, 120), value.Describe(v))
	}
	var b *Breach
	switch v := v.(type) {
	case value.Number:
		b = validNumber(s, v)
	case value.String:
		b = validString(s, string(v))
	case value.List:
		b = c.list(s, v)
	case *value.Object:
		b = c.object(s, v)
	}
	if b != nil {
		return b
	}
	return c.combined(s, v)
}

func (c *validator) combined(s *value.Object, v value.Value) *Breach {
	parts, _ := s.Get("allOf").(value.List)
	if ref, ok := s.Get("$ref").(value.String); ok {
		if c.circular = c.circular || c.refs > mostRefs; c.circular {
			return breach("cannot be checked, since $ref goes round in a circle")
		}
		c.refs++
		defer func() { c.refs-- }()
		parts = append(slices.Clip(parts), resolve(c.root, string(ref)))
	}
	if test := s.Get("if"); test != nil && c.value(test, v) == nil {
		parts = append(slices.Clip(parts), s.Get("then"))
	} else if test != nil {
		parts = append(slices.Clip(parts), s.Get("else"))
	}
	for _, part := range parts {
		if b := c.value(part, v); b != nil {
			return b
		}
	}
	for _, key := range []string{"anyOf", "oneOf"} {
		choices, _ := s.Get(key).(value.List)
		fitting := 0
		for _, choice := range choices {
			if c.value(choice, v) == nil {
				fitting++
			}
		}
		if len(choices) > 0 && (fitting == 0 || fitting > 1 && key == "oneOf") {
			return breach("fits %d of the %d choices of %s", fitting, len(choices), key)
		}
	}
	if not := s.Get("not"); not != nil && c.value(not, v) == nil {
		return breach("fits the schema under not")
	}
	return nil
}

func validNumber(s *value.Object, v value.Number) *Breach {
	n := v.Float()
	for _, rule := range []struct {
		key, words string
		holds      func(limit float64) bool
	}{
		{"minimum", "at least", func(limit float64) bool { return n >= limit }},
		{"maximum", "at most", func(limit float64) bool { return n <= limit }},
		{"exclusiveMinimum", "above", func(limit float64) bool { return n > limit }},
		{"exclusiveMaximum", "below", func(limit float64) bool { return n < limit }},
		{"multipleOf", "a multiple of", func(limit float64) bool { return n/limit == math.Trunc(n/limit) }},
	} {
		if limit, ok := bound(s, rule.key); ok && !rule.holds(limit) {
			return breach("must be %s %v, got %s", rule.words, limit, v)
		}
	}
	return nil
}

// sized checks the pair of keywords that bound a length, such as minItems and maxItems.
func sized(s *value.Object, suffix string, n int, of string) *Breach {
	if low, ok := bound(s, "min"+suffix); ok && float64(n) < low {
		return breach("must have at least %v %s, got %d", low, of, n)
	}
	if high, ok := bound(s, "max"+suffix); ok && float64(n) > high {
		return breach("must have at most %v %s, got %d", high, of, n)
	}
	return nil
}

func validString(s *value.Object, v string) *Breach {
	if pattern, ok := s.Get("pattern").(value.String); ok {
		if found, _ := matches(string(pattern), v); !found {
			return breach("must match /%s/, got %s", pattern, value.Describe(value.String(v)))
		}
	}
	return sized(s, "Length", utf8.RuneCountInString(v), "characters")
}

func (c *validator) list(s *value.Object, v value.List) *Breach {
	for i, element := range v {
		if b := c.value(itemSchema(s, i), element); b != nil {
			return b.under(value.Index(i))
		}
	}
	if s.Get("uniqueItems") == value.Bool(true) {
		if i := repeated(v); i >= 0 {
			return breach("repeats an earlier item").under(value.Index(i))
		}
	}
	if wanted := s.Get("contains"); wanted != nil && !slices.ContainsFunc(v, func(e value.Value) bool { return c.value(wanted, e) == nil }) {
		return breach("has no item that fits contains")
	}
	return sized(s, "Items", len(v), "items")
}

func (c *validator) object(s, v *value.Object) *Breach {
	needed := required(s)
	dependencies, _ := s.Get("dependencies").(*value.Object)
	for name, member := range v.All() {
		for _, schema := range propertySchemas(s, name) {
			if schema == value.Bool(false) {
				return breach("is not a property that the schema allows%s", lang.Suggest(name, properties(s).Keys())).under(value.Key(name))
			}
			if b := c.value(schema, member); b != nil {
				return b.under(value.Key(name))
			}
		}
		if c.value(s.Get("propertyNames"), value.String(name)) != nil {
			return breach("has a name that does not fit propertyNames").under(value.Key(name))
		}
		needed = append(needed, texts(dependencies.Get(name))...)
		if b := c.value(dependencies.Get(name), v); b != nil {
			return b
		}
	}
	for _, name := range needed {
		if v.Get(name) == nil {
			return breach("lacks the required property %q", name)
		}
	}
	return sized(s, "Properties", v.Len(), "properties")
}

// repeated returns the index of the first value that equals an earlier one, or -1.
func repeated(values value.List) int {
	seen := value.NewSet()
	return slices.IndexFunc(values, func(v value.Value) bool { return !value.Holds(v, value.UnknownKind) && !seen.Add(v) })
}

// The rest of this file reads keywords, and takes a malformed one for absent.

func texts(v value.Value) (out []string) {
	for _, element := range value.AsList(v) {
		if s, ok := element.(value.String); ok {
			out = append(out, string(s))
		}
	}
	return out
}

func required(s *value.Object) []string { return texts(s.Get("required")) }

func properties(s *value.Object) *value.Object {
	return value.AsObject(s.Get("properties"))
}

func bound(s *value.Object, key string) (float64, bool) {
	if n, ok := s.Get(key).(value.Number); ok {
		return n.Float(), true
	}
	return 0, false
}

func types(s *value.Object) []string {
	names := texts(s.Get("type"))
	if name, ok := s.Get("type").(value.String); ok {
		names = []string{string(name)}
	}
	if s.Get("nullable") == value.Bool(true) {
		names = append(names, "null")
	}
	return names
}

func onlyType(s *value.Object, name string) bool {
	return s.Get("type") == value.String(name) && s.Get("nullable") == nil
}

func isInteger(v value.Value) bool {
	n, ok := v.(value.Number)
	return ok && n.Float() == math.Trunc(n.Float())
}

func typeOf(v value.Value) string {
	switch v.Kind() {
	case value.NullKind:
		return "null"
	case value.BoolKind:
		return "boolean"
	case value.NumberKind:
		return "number"
	case value.ListKind:
		return "array"
	case value.ObjectKind:
		return "object"
	}
	return "string"
}

func hasType(s *value.Object, v value.Value) bool {
	allowed := types(s)
	return len(allowed) == 0 || slices.Contains(allowed, typeOf(v)) || slices.Contains(allowed, "integer") && isInteger(v)
}

func itemSchema(s *value.Object, i int) value.Value {
	tuple, ok := s.Get("items").(value.List)
	if !ok {
		return s.Get("items")
	} else if i < len(tuple) {
		return tuple[i]
	}
	return s.Get("additionalItems")
}

// propertySchemas returns the schemas that one property must fit: at least one.
func propertySchemas(s *value.Object, name string) (schemas []value.Value) {
	if own := properties(s).Get(name); own != nil {
		schemas = append(schemas, own)
	}
	patterns, _ := s.Get("patternProperties").(*value.Object)
	for pattern, schema := range patterns.All() {
		if found, _ := matches(pattern, name); found {
			schemas = append(schemas, schema)
		}
	}
	if schemas == nil {
		return []value.Value{cmp.Or(s.Get("additionalProperties"), value.Value(value.Bool(true)))}
	}
	return schemas
}

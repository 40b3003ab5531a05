package schema

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"cliplan/lang/value"
	"cliplan/steps/pattern"
)

// mostSynthesized bounds the values in one answer, where long texts count for more, and the length of each text.
const mostSynthesized = 100_000

// Synthesize makes an answer that fits a schema and takes a script down its main
// path: every property, one item in each list, true, the first of an enum, and a
// property's own name for its text. What given holds, at any depth, is kept, and
// nil holds nothing. The result can still miss an intricate schema, so Validate it.
func Synthesize(root, given value.Value) value.Value {
	m := &maker{validator: validator{root: root}, left: mostSynthesized}
	return m.make(root, given, "value", 0)
}

type maker struct {
	validator
	open []value.String // references being expanded
	left int
}

// make returns the nth distinct value for a schema, as far as it has that many.
func (m *maker) make(schema, given value.Value, name string, nth int) value.Value {
	if given != nil && given.Kind() != value.ObjectKind && given.Kind() != value.ListKind {
		return given
	}
	if m.left--; m.left < 0 || len(m.open) > 32 {
		return cmp.Or(given, value.Value(value.Null{}))
	}
	s, _ := schema.(*value.Object)
	if ref, ok := s.Get("$ref").(value.String); ok {
		m.open = append(m.open, ref)
		defer func() { m.open = m.open[:len(m.open)-1] }()
		return m.make(merged(s, "$ref", resolve(m.root, string(ref))), given, name, nth)
	}
	if parts, ok := s.Get("allOf").(value.List); ok {
		return m.make(merged(s, "allOf", parts...), given, name, nth)
	}
	var candidates []*value.Object
	if choices, ok := s.Get("anyOf").(value.List); ok {
		candidates = alternatives(s, "anyOf", choices)
	} else if choices, ok := s.Get("oneOf").(value.List); ok {
		candidates = alternatives(s, "oneOf", choices)
	} else if s.Get("if") != nil {
		candidates = alternatives(s, "if", value.List{s.Get("then"), s.Get("else")})
	}
	var v value.Value
	for attempt := range max(len(candidates), 1) {
		if candidates != nil {
			v = m.make(candidates[attempt], given, name, nth)
		} else {
			v = m.plain(s, given, name, nth)
		}
		if candidates == nil || m.value(s, v) == nil {
			break
		}
	}
	return v
}

func alternatives(s *value.Object, key string, choices value.List) (schemas []*value.Object) {
	for _, choice := range choices {
		schemas = append(schemas, merged(s, key, choice))
	}
	return schemas
}

// merged returns s with the keywords of parts in the place of one of its own.
func merged(s *value.Object, without string, parts ...value.Value) *value.Object {
	out := value.NewObject(s.Len())
	for key, v := range s.All() {
		if key != without {
			out.Set(key, v)
		}
	}
	for _, part := range parts {
		part, _ := part.(*value.Object)
		for key, v := range part.All() {
			switch inner := v.(type) {
			case *value.Object:
				if earlier, ok := out.Get(key).(*value.Object); ok {
					v = merged(earlier, "", inner)
				}
			case value.List:
				if earlier, ok := out.Get(key).(value.List); ok && key == "required" {
					v = slices.Concat(earlier, inner)
				}
			}
			out.Set(key, v)
		}
	}
	return out
}

func (m *maker) plain(s *value.Object, given value.Value, name string, nth int) value.Value {
	switch given := given.(type) {
	case *value.Object:
		return m.makeObject(s, given, nth)
	case value.List:
		return m.makeList(s, given, len(given), name)
	}
	if only := s.Get("const"); only != nil {
		return only
	}
	if choices, ok := s.Get("enum").(value.List); ok && len(choices) > 0 {
		fitting := slices.DeleteFunc(slices.Clone(choices), func(v value.Value) bool { return v == value.Null{} || m.value(s, v) != nil })
		if len(fitting) == 0 {
			return choices[0]
		}
		return fitting[nth%len(fitting)]
	}
	switch likelyType(s) {
	case "object":
		return m.makeObject(s, nil, nth)
	case "array":
		usual := 1
		if tuple, ok := s.Get("items").(value.List); ok {
			usual = len(tuple)
		} else if m.recursing() || s.Get("items") == value.Bool(false) {
			usual = 0
		}
		return m.makeList(s, nil, clamp(s, "Items", usual), name)
	case "boolean":
		return value.Bool(nth%2 == 0)
	case "number", "integer":
		return makeNumber(s, nth)
	case "null":
		return value.Null{}
	}
	m.left -= clamp(s, "Length", 0) / 16
	return makeString(s, name, nth)
}

// recursing reports whether a schema is being expanded inside itself, where only
// what is required is made.
func (m *maker) recursing() bool {
	last := len(m.open) - 1
	return last > 0 && slices.Contains(m.open[:last], m.open[last])
}

func likelyType(s *value.Object) string {
	allowed := types(s)
	if i := slices.IndexFunc(allowed, func(t string) bool { return t != "null" }); len(allowed) > 0 {
		return allowed[max(i, 0)]
	}
	switch {
	case s.Get("properties") != nil || s.Get("required") != nil:
		return "object"
	case s.Get("items") != nil:
		return "array"
	case s.Get("minimum") != nil || s.Get("maximum") != nil:
		return "number"
	}
	return "string"
}

// clamp brings a length within a pair of keywords such as minItems and maxItems.
func clamp(s *value.Object, suffix string, n int) int {
	if high, ok := bound(s, "max"+suffix); ok && high < float64(n) {
		n = int(high)
	}
	low, _ := bound(s, "min"+suffix)
	return max(n, int(min(low, mostSynthesized)), 0)
}

func (m *maker) makeObject(s, given *value.Object, nth int) value.Value {
	needed := required(s)
	out := value.NewObject(properties(s).Len())
	room := clamp(s, "Properties", properties(s).Len()+len(needed)) - len(needed)
	for _, name := range slices.Concat(properties(s).Keys(), needed, given.Keys()) {
		optional := given.Get(name) == nil && !slices.Contains(needed, name)
		if out.Get(name) != nil || optional && (room <= 0 || m.recursing()) {
			continue
		}
		schema := propertySchemas(s, name)[0]
		v := m.make(schema, given.Get(name), name, nth)
		if optional && m.value(schema, v) != nil {
			continue
		} else if optional {
			room--
		}
		out.Set(name, v)
	}
	for i := clamp(s, "Properties", 0) - out.Len(); i > 0; i-- {
		name := "key" + strconv.Itoa(i)
		out.Set(name, m.make(propertySchemas(s, name)[0], nil, name, nth))
	}
	return out
}

func (m *maker) makeList(s *value.Object, given value.List, n int, name string) value.Value {
	if given == nil {
		n = min(n, max(m.left, 0))
	}
	out := make(value.List, n)
	for i := range out {
		schema, element := itemSchema(s, i), value.Value(nil)
		if given != nil {
			element = given[i]
		} else if wanted := s.Get("contains"); wanted != nil && i == 0 {
			schema = merged(nil, "", schema, wanted)
		}
		out[i] = m.make(schema, element, name, i)
	}
	return out
}

func makeNumber(s *value.Object, nth int) value.Value {
	step, stepped := bound(s, "multipleOf")
	if !stepped {
		step = 1
	}
	low, hasLow := bound(s, "minimum")
	if above, ok := bound(s, "exclusiveMinimum"); ok {
		low, hasLow = above, true
	}
	high, hasHigh := bound(s, "maximum")
	if below, ok := bound(s, "exclusiveMaximum"); ok {
		high, hasHigh = below, true
	}
	candidates := []float64{step * float64(nth+1)}
	if first := math.Ceil(low/step) + float64(nth); hasLow {
		candidates = append(candidates, first*step, (first+1)*step)
	}
	if last := math.Floor(high/step) - float64(nth); hasHigh {
		candidates = append(candidates, last*step, (last-1)*step)
	}
	for _, n := range append(candidates, low/2+high/2) {
		if v := value.Float(n + 0); !math.IsInf(n, 0) && hasType(s, v) && validNumber(s, v) == nil {
			return v
		}
	}
	return value.Int(1)
}

func makeString(s *value.Object, name string, nth int) value.Value {
	if nth > 0 {
		name += "-" + strconv.Itoa(nth+1)
	}
	format, _ := s.Get("format").(value.String)
	switch {
	case format == "date-time":
		name = "2026-01-02T03:04:05Z"
	case format == "date":
		name = "2026-01-02"
	case format == "email":
		name += "@example.com"
	case format == "uri" || format == "url" || strings.HasSuffix(strings.ToLower(name), "url"):
		name = "https://example.com/" + name
	}
	letters := []rune(name)
	n := clamp(s, "Length", len(letters))
	text := string(letters[max(len(letters)-n, 0):]) + strings.Repeat("x", max(n-len(letters), 0))
	if expression, ok := s.Get("pattern").(value.String); ok {
		for _, repeats := range []int{nth + 1, clamp(s, "Length", 1)} {
			if validString(s, text) == nil {
				break
			}
			if made, ok := pattern.Example(string(expression), repeats); ok {
				text = made
			}
		}
	}
	return value.String(text)
}

// Package schema handles the JSON Schemas of agent() calls as the Workflow runtime
// does: draft-07 under Ajv's defaults, so unknown keywords are refused, `nullable`
// works, patterns are JavaScript's and `format` is not enforced. It finds the flaws
// of a schema, judges an answer, and makes one up.
package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"cliplan/lang"
	"cliplan/lang/value"
)

// A Flaw is something wrong with a schema.
type Flaw struct {
	Path    value.Path
	Message string // reads on from the path: `is not a keyword`
	// Certain says that the runtime rejects the call. Otherwise only a part that
	// an answer may leave out can never be filled in.
	Certain bool
}

// A form is what the value of a keyword must look like.
type form uint8

const (
	anything form = iota
	text
	boolean
	number
	count
	names
	list
	oneSchema
	schemaList
	schemaMap
	special // has a check of its own
)

var keywords = sync.OnceValue(func() map[string]form {
	forms := map[string]form{}
	for f, words := range []string{
		anything:   "const default $vocabulary $async deprecated contentSchema writeOnly",
		text:       "$id $comment title description format contentMediaType contentEncoding",
		boolean:    "uniqueItems readOnly nullable",
		number:     "minimum maximum exclusiveMinimum exclusiveMaximum",
		count:      "minLength maxLength minItems maxItems minProperties maxProperties",
		names:      "required",
		list:       "examples",
		oneSchema:  "additionalProperties additionalItems contains propertyNames not if then else",
		schemaList: "allOf anyOf oneOf",
		schemaMap:  "properties patternProperties definitions $defs",
		special:    "type enum items pattern multipleOf dependencies $ref $schema",
	} {
		for word := range strings.FieldsSeq(words) {
			forms[word] = form(f)
		}
	}
	return forms
})

func typeNames() []string {
	return []string{"object", "array", "string", "number", "integer", "boolean", "null"}
}

type checker struct {
	root  value.Value
	flaws []Flaw
}

// Check returns the flaws of the schema of an agent() call. Unknown values in it
// are taken to be right.
func Check(root value.Value) []Flaw {
	c := &checker{root: root}
	if s, ok := root.(*value.Object); ok {
		if t := s.Get("type"); t == nil {
			c.refuse(nil, "must have type 'object' at its root")
		} else if t != value.String("object") && !value.IsUnknown(t) {
			c.refuse(value.Path{value.Key("type")}, "must be 'object' at the root, got %s; put the value in a property", value.Preview(t, 40))
		}
		c.schema(s, nil, true)
	} else if !value.IsUnknown(root) {
		c.refuse(nil, "must be an object, got %s", value.Describe(root))
	}
	return c.flaws
}

func (c *checker) refuse(at value.Path, format string, args ...any) {
	c.flaws = append(c.flaws, Flaw{slices.Clone(at), fmt.Sprintf(format, args...), true})
}

// want reports whether v is of a kind, and refuses it if it is of another.
func (c *checker) want(v value.Value, kind value.Kind, at value.Path, what string) bool {
	if v.Kind() != kind && !value.IsUnknown(v) {
		c.refuse(at, "must be %s, got %s", what, value.Describe(v))
	}
	return v.Kind() == kind
}

// schema checks one schema. It is needed if every answer must have a value for it.
func (c *checker) schema(v value.Value, at value.Path, needed bool) {
	if v.Kind() == value.BoolKind || !c.want(v, value.ObjectKind, at, "a schema, such as { type: 'string' }") {
		return
	}
	s, before := v.(*value.Object), len(c.flaws)
	for key, v := range s.All() {
		c.keyword(s, key, v, append(at, value.Key(key)), needed)
	}
	if len(c.flaws) > before {
		return
	}
	if key, why := contradiction(s); why != "" {
		c.flaws = append(c.flaws, Flaw{slices.Clone(append(at, value.Key(key))), why + ", so no answer can fit", needed})
	}
}

func (c *checker) keyword(s *value.Object, key string, v value.Value, at value.Path, needed bool) {
	f, known := keywords()[key]
	if value.IsUnknown(v) { // it may even be undefined, and so not there
		return
	} else if !known {
		hint := lang.Suggest(key, slices.Sorted(maps.Keys(keywords())))
		if hint == "" {
			hint = "; remove it, or move it under properties if it names a field"
		}
		c.refuse(at, "is not a keyword of JSON Schema draft-07%s", hint)
		return
	}
	if partner := missingPartner(s, key); partner != "" {
		c.refuse(at, "does nothing without %s; add that or remove this", partner)
	}
	switch f {
	case text:
		c.want(v, value.StringKind, at, "a string")
	case boolean:
		c.want(v, value.BoolKind, at, "true or false")
	case number:
		c.want(v, value.NumberKind, at, "a number")
	case count:
		if c.want(v, value.NumberKind, at, "a number") && (!isInteger(v) || v.(value.Number).Float() < 0) {
			c.refuse(at, "must be a whole number from 0 up, got %s", value.JSON(v))
		}
	case names:
		c.names(v, at)
	case list:
		c.want(v, value.ListKind, at, "a list")
	case oneSchema:
		c.schema(v, at, false)
	case schemaList:
		c.schemas(v, at)
	case schemaMap:
		if c.want(v, value.ObjectKind, at, "an object of schemas") {
			for name, inner := range v.(*value.Object).All() {
				if key == "patternProperties" {
					c.pattern(name, append(at, value.Key(name)))
				} else if key != "properties" && !refersTo(c.root, name) {
					continue // Ajv compiles only the definitions that are used
				}
				c.schema(inner, append(at, value.Key(name)), needed && key == "properties" && onlyType(s, "object") && slices.Contains(required(s), name))
			}
		}
	case special:
		c.special(key, v, at)
	}
}

// missingPartner names the keyword without which Ajv refuses key, if s lacks it.
func missingPartner(s *value.Object, key string) string {
	switch {
	case key == "nullable" && s.Get("type") == nil:
		return "type"
	case (key == "then" || key == "else") && s.Get("if") == nil:
		return "if"
	case key == "if" && s.Get("then") == nil && s.Get("else") == nil:
		return "then or else"
	case key == "additionalItems" && !value.IsUnknown(s.Get("items")):
		if _, ok := s.Get("items").(value.List); !ok {
			return "a list of items"
		}
	}
	return ""
}

func (c *checker) special(key string, v value.Value, at value.Path) {
	switch key {
	case "type":
		c.types(v, at)
	case "enum":
		if c.want(v, value.ListKind, at, "a list") {
			c.distinct(v.(value.List), at)
		}
	case "items":
		if v.Kind() == value.ListKind {
			c.schemas(v, at)
		} else {
			c.schema(v, at, false)
		}
	case "pattern":
		if c.want(v, value.StringKind, at, "a regular expression in a string") {
			c.pattern(value.AsString(v), at)
		}
	case "multipleOf":
		if c.want(v, value.NumberKind, at, "a number") && v.(value.Number).Float() <= 0 {
			c.refuse(at, "must be above 0")
		}
	case "dependencies":
		c.dependencies(v, at)
	case "$ref":
		if c.want(v, value.StringKind, at, "a string") && resolve(c.root, value.AsString(v)) == nil && !value.Holds(c.root, value.UnknownKind) {
			c.refuse(at, "leads nowhere; point it into this schema, as in '#/definitions/name'")
		}
	case "$schema":
		if c.want(v, value.StringKind, at, "a string") {
			if uri := strings.TrimSuffix(value.AsString(v), "#"); uri != "http://json-schema.org/draft-07/schema" && uri != "http://json-schema.org/schema" {
				c.refuse(at, "names a dialect other than draft-07; remove it")
			}
		}
	}
}

func (c *checker) types(v value.Value, at value.Path) {
	types, several := v.(value.List)
	if !several {
		types = value.List{v}
	}
	if !c.distinct(types, at) {
		return
	}
	for _, t := range types {
		if name := value.AsString(t); c.want(t, value.StringKind, at, "the name of a type, in quotes") && !slices.Contains(typeNames(), name) {
			c.refuse(at, "has no type %s%s", value.JSON(t), lang.Suggest(name, typeNames()))
		}
	}
}

func (c *checker) dependencies(v value.Value, at value.Path) {
	c.want(v, value.ObjectKind, at, "an object")
	for name, inner := range value.AsObject(v).All() {
		if inner.Kind() == value.ListKind {
			c.names(inner, append(at, value.Key(name)))
		} else {
			c.schema(inner, append(at, value.Key(name)), false)
		}
	}
}

func (c *checker) schemas(v value.Value, at value.Path) {
	if !c.want(v, value.ListKind, at, "a list of schemas") {
		return
	}
	if len(v.(value.List)) == 0 {
		c.refuse(at, "must not be empty")
	}
	for i, inner := range v.(value.List) {
		c.schema(inner, append(at, value.Index(i)), false)
	}
}

func (c *checker) names(v value.Value, at value.Path) {
	if c.want(v, value.ListKind, at, "a list of property names") && len(v.(value.List)) > 0 && c.distinct(v.(value.List), at) {
		for i, name := range v.(value.List) {
			c.want(name, value.StringKind, append(at, value.Index(i)), "a property name")
		}
	}
}

// distinct refuses a list that is empty or repeats itself.
func (c *checker) distinct(values value.List, at value.Path) bool {
	if len(values) == 0 {
		c.refuse(at, "must not be empty")
		return false
	}
	if i := repeated(values); i >= 0 {
		c.refuse(append(at, value.Index(i)), "repeats %s; list it once", value.Preview(values[i], 40))
		return false
	}
	return true
}

func (c *checker) pattern(pattern string, at value.Path) {
	if _, err := matches(pattern, ""); err != nil {
		c.refuse(at, "is not a valid regular expression: %v", err)
	}
}

// contradiction returns a keyword of s that no value can satisfy, and why.
func contradiction(s *value.Object) (key, why string) {
	if onlyType(s, "object") && !value.IsUnknown(s.Get("properties")) && !value.IsUnknown(s.Get("patternProperties")) {
		for _, name := range required(s) {
			if slices.Contains(propertySchemas(s, name), value.Value(value.Bool(false))) {
				return "required", fmt.Sprintf("names %q, which is not among the allowed properties", name)
			}
		}
	}
	for _, bounds := range [][3]string{
		{"object", "minProperties", "maxProperties"}, {"array", "minItems", "maxItems"},
		{"string", "minLength", "maxLength"}, {"number", "minimum", "maximum"}, {"integer", "minimum", "maximum"},
	} {
		low, hasLow := bound(s, bounds[1])
		if high, hasHigh := bound(s, bounds[2]); hasLow && hasHigh && low > high && onlyType(s, bounds[0]) {
			return bounds[1], "is above " + bounds[2]
		}
	}
	if choices, ok := s.Get("enum").(value.List); ok && !value.Holds(s, value.UnknownKind) && !slices.ContainsFunc(choices, func(v value.Value) bool { return hasType(s, v) }) {
		return "enum", "has no value of type " + strings.Join(types(s), " or ")
	}
	return "", ""
}

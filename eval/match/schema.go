package match

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"cliplan/lang/value"
)

// A Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct {
	source   value.Value
	resolved *jsonschema.Resolved
	divisors []value.Number             // of each multipleOf
	bounds   map[float64][]value.Number // that values are compared with, by how the library sees them
	unique   bool                       // it has uniqueItems
	judges   kinds                      // those that it says anything of
}

// compileOwnSchema compiles a plan's schema that has passed checkKeywords, and enforces its formats.
func compileOwnSchema(v value.Value) (*Schema, error) {
	s, err := CompileForeignSchema(editSchemas(v, func(schema *value.Object) *value.Object { return enforceFormat(inDialect(schema)) }))
	if root, ok := v.(*value.Object); ok && err == nil {
		s.judges = 0
		for key := range root.All() {
			s.judges |= judgedKinds(key)
		}
	}
	return s, err
}

// inDialect names a schema's draft as the library does. A $ref is moved aside, since
// draft-07 would pass over the keywords beside it.
func inDialect(schema *value.Object) *value.Object {
	version, ok := schema.Get("$schema").(value.String)
	if ok && dialect(version) != "" {
		schema = schema.With("$schema", value.String(dialect(version)))
	}
	if ref := schema.Get("$ref"); ref != nil && schema.Len() > 1 {
		return also(without(schema, "$ref"), keyword("$ref", ref))
	}
	return schema
}

// CompileForeignSchema compiles a schema of draft 2020-12 or, if its $schema says so,
// draft-07. As the standard says, it passes over unknown keywords and formats.
// It fetches nothing, so every $ref must lead into the schema itself.
func CompileForeignSchema(v value.Value) (_ *Schema, err error) {
	s := &Schema{source: v, judges: anyKind, bounds: map[float64][]value.Number{}}
	editSchemas(v, s.noteNumbers)
	s.resolved, err = resolve(v)
	return s, err
}

func resolve(schema value.Value) (*jsonschema.Resolved, error) {
	var parsed jsonschema.Schema
	if err := json.Unmarshal(value.AppendJSON(nil, schema), &parsed); err != nil {
		if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("the schema's %q cannot be a JSON %s", e.Field[strings.LastIndexByte(e.Field, '.')+1:], e.Value)
		}
		return nil, fmt.Errorf("the schema is not valid: %w", err)
	}
	resolved, err := parsed.Resolve(nil)
	if err != nil {
		return nil, fmt.Errorf("the schema is not valid: %w", err)
	}
	return resolved, nil
}

var errUndecided = errors.New("the validator cannot tell")

// Validate returns the first way in which v breaks the schema, on one line. The
// error quotes the offending value in full, so mask it and then clip it.
func (s *Schema) Validate(v value.Value) error {
	resolved, err := s.exactFor(v)
	if err != nil {
		return err
	}
	if err = resolved.Validate(s.instance(v)); err == nil {
		return nil
	}
	if strings.HasPrefix(err.Error(), "reference cycle") {
		return fmt.Errorf("%w: the schema refers to itself without end", errUndecided)
	}
	return reword(err)
}

// The library has no way to add a keyword, so format and multipleOf are rewritten in those that it has.

// also returns a schema with one more demand. What $refs lead to stays where it is.
func also(schema *value.Object, demand value.Value) *value.Object {
	others, _ := schema.Get("allOf").(value.List)
	return schema.With("allOf", append(slices.Clip(others), demand))
}

func without(schema *value.Object, key string) *value.Object {
	rest := schema.Clone()
	rest.Delete(key)
	return rest
}

func keyword(name string, v value.Value) *value.Object { return value.ObjectOf(value.M(name, v)) }

func choose(condition, then, otherwise value.Value) value.Value {
	return value.ObjectOf(value.M("if", condition), value.M("then", then), value.M("else", otherwise))
}

const reasonMark = "\x00cliplan:"

// refusal is a schema that nothing fits, and whose error Validate words as the value and the reason.
func refusal(reason string) value.Value { return keyword("const", value.String(reasonMark+reason)) }

package match

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
)

// The keywords, by what they hold.
const (
	noteKeywords      = "$id $schema $comment $anchor $dynamicAnchor $vocabulary title description default deprecated readOnly writeOnly examples contentEncoding contentMediaType"
	dataKeywords      = "$ref $dynamicRef type enum const multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength pattern format minItems maxItems uniqueItems minContains maxContains minProperties maxProperties required dependentRequired"
	schemaKeywords    = "items prefixItems additionalItems contains unevaluatedItems additionalProperties propertyNames unevaluatedProperties allOf anyOf oneOf not if then else"
	schemaMapKeywords = "$defs definitions properties patternProperties dependentSchemas dependencies"

	draft7Keywords    = "additionalItems dependencies"
	draft2020Keywords = "prefixItems dependentRequired dependentSchemas"
)

// typedKeywords lists, for each type, the keywords that say nothing of any other.
var typedKeywords = [...]string{
	value.NumberKind: "multipleOf minimum maximum exclusiveMinimum exclusiveMaximum",
	value.StringKind: "minLength maxLength pattern format",
	value.ListKind:   "items prefixItems additionalItems unevaluatedItems contains minContains maxContains minItems maxItems uniqueItems",
	value.ObjectKind: "properties patternProperties additionalProperties unevaluatedProperties propertyNames required dependentRequired dependentSchemas dependencies minProperties maxProperties",
}

// judgedKinds returns the kinds of value that a keyword says anything of.
func judgedKinds(key string) kinds {
	if isNote(key) || key == "$defs" || key == "definitions" {
		return 0
	}
	for kind, words := range typedKeywords {
		if phrase.Among(words, key) {
			return 1 << kind
		}
	}
	return anyKind
}

func isNote(key string) bool { return phrase.Among(noteKeywords, key) || strings.HasPrefix(key, "x-") }

const (
	draft7    = "http://json-schema.org/draft-07/schema#"
	draft2020 = "https://json-schema.org/draft/2020-12/schema"
)

// dialect returns the draft by which a schema with this $schema is read, or "". What
// the drafts beside those two mean otherwise is refused keyword by keyword.
func dialect(version value.String) string {
	_, name, _ := strings.Cut(strings.TrimSuffix(string(version), "#"), "://json-schema.org/")
	switch {
	case phrase.Among("draft-04/schema draft-06/schema draft-07/schema", name):
		return draft7
	case phrase.Among("draft/2019-09/schema draft/2020-12/schema schema", name) || version == "":
		return draft2020
	}
	return ""
}

// checkKeywords walks a schema, which may hold unknowns, and reports whether it demands anything.
func checkKeywords(schema value.Value) (constrains bool, err error) {
	root, _ := schema.(*value.Object)
	version, _ := root.Get("$schema").(value.String)
	w := keywordWalk{draft7: dialect(version) == draft7}
	if dialect(version) == "" {
		return false, fmt.Errorf(`$schema is %q; the choices are %q and %q`, version, draft2020, draft7)
	}
	err = w.schema(schema, nil)
	return w.constrains, err
}

type keywordWalk struct{ draft7, constrains bool }

func (w *keywordWalk) schema(v value.Value, at value.Path) error {
	where := cmp.Or(strings.TrimPrefix(at.String(), "."), "the schema")
	switch v := v.(type) {
	case value.Unknown:
	case value.Bool:
		w.constrains = w.constrains || !bool(v)
	case *value.Object:
		for key, e := range v.All() {
			if err := w.keyword(key, e, where, at.Then(value.Key(key))); err != nil {
				return err
			}
			if why := idle(v, key); why != "" {
				return fmt.Errorf("%s has %q, which checks nothing %s", where, key, why)
			}
		}
	default:
		return fmt.Errorf("%s must be an object or a boolean, got %s", where, value.Describe(v))
	}
	return nil
}

// idle says why the rest of a schema leaves one of its keywords without effect, or returns "".
func idle(schema *value.Object, key string) string {
	has := func(key string) bool { return schema.Get(key) != nil }
	judged := judgedKinds(key)
	switch {
	case judged == 0 || key == "format": // OpenAPI gives numbers one
	case (key == "then" || key == "else") && !has("if"):
		return `without "if"`
	case key == "if" && !has("then") && !has("else"):
		return `without "then" or "else"`
	case (key == "minContains" || key == "maxContains") && !has("contains"):
		return `without "contains"`
	case judged&declaredKinds(schema.Get("type")) == 0:
		return fmt.Sprintf("of the type %s: it applies to %s", value.JSON(schema.Get("type")), judged)
	}
	return ""
}

// declaredKinds returns what the keyword type allows, as far as that is known.
func declaredKinds(names value.Value) (allowed kinds) {
	switch names := names.(type) {
	case value.String:
		if kind := kindNamed(names); kind != value.UnknownKind {
			return 1 << kind
		}
	case value.List:
		for _, name := range names {
			allowed |= declaredKinds(name)
		}
	}
	return cmp.Or(allowed, anyKind)
}

func (w *keywordWalk) keyword(key string, v value.Value, where string, at value.Path) error {
	list, isList := v.(value.List)
	switch {
	case isNote(key):
	case v.Kind() == value.NullKind && key != "const" && key != "type":
		return fmt.Errorf("%s has null for %q, which checks nothing", where, key)
	case key == "contentSchema":
		return fmt.Errorf("%s has %q, which the standard leaves unchecked; judge the text with as_json(conforming(...))", where, key)
	case w.draft7 && phrase.Among(draft2020Keywords, key):
		return fmt.Errorf("%s has %q, which draft-07 ignores; remove $schema", where, key)
	case !w.draft7 && (phrase.Among(draft7Keywords, key) || key == "items" && isList):
		return fmt.Errorf(`%s has %q in draft-07's form; set $schema to %q`, where, key, draft7)
	case phrase.Among(dataKeywords, key):
		return w.dataKeyword(key, v, where)
	case phrase.Among(schemaKeywords, key):
		if w.constrains = w.constrains || key == "not" || key == "oneOf" || key == "contains"; !isList {
			return w.schema(v, at)
		}
		for i, e := range list {
			if err := w.schema(e, at.Then(value.Index(i))); err != nil {
				return err
			}
		}
	case phrase.Among(schemaMapKeywords, key):
		if key == "$defs" || key == "definitions" { // they demand nothing until a $ref does
			defer func(before bool) { w.constrains = before }(w.constrains)
		}
		named, _ := v.(*value.Object)
		for name, e := range named.All() {
			if key == "dependencies" && e.Kind() == value.ListKind {
				w.constrains = true
			} else if err := w.schema(e, at.Then(value.Key(name))); err != nil {
				return err
			}
		}
	default:
		known := strings.Fields(strings.Join([]string{dataKeywords, schemaKeywords, schemaMapKeywords, noteKeywords}, " "))
		return fmt.Errorf("%s has the unknown keyword %q%s", where, key, lang.Suggest(key, known))
	}
	return nil
}

// dataKeyword checks a keyword whose value is no schema.
func (w *keywordWalk) dataKeyword(key string, v value.Value, where string) error {
	list, isList := v.(value.List)
	vacuous := key == "required" && isList && len(list) == 0 || key == "uniqueItems" && v == value.Bool(false) ||
		phrase.Among("minLength minItems minProperties", key) && value.Equal(v, value.Int(0))
	if name, known := v.(value.String); key == "format" && known && formats()[string(name)] == "" {
		if meant := lang.Misspelt(string(name), slices.Sorted(maps.Keys(formats()))); meant != "" {
			return fmt.Errorf("%s has the unknown format %q; did you mean %q?", where, name, meant)
		}
		vacuous = true // a note, as the standard has it
	}
	w.constrains = w.constrains || !vacuous
	if n, known := v.(value.Number); key == "multipleOf" && known && n.Float() <= 0 {
		return fmt.Errorf("%s has a %q that is not above 0", where, key)
	}
	if key == "type" {
		if !isList {
			list = value.List{v}
		}
		return checkTypeNames(list, where)
	}
	return nil
}

func checkTypeNames(names value.List, where string) error {
	known := []string{"string", "number", "integer", "boolean", "null", "array", "object"}
	for _, name := range names {
		if s, _ := name.(value.String); !value.IsUnknown(name) && !slices.Contains(known, string(s)) {
			return fmt.Errorf("%s has the unknown type %s%s", where, value.Preview(name, previewWidth), lang.Suggest(string(s), known))
		}
	}
	return nil
}

// editSchemas returns a schema in which edit has seen itself and each one inside it.
func editSchemas(v value.Value, edit func(*value.Object) *value.Object) value.Value {
	inner := func(v value.Value) value.Value { return editSchemas(v, edit) }
	switch v := v.(type) {
	case value.List:
		return value.ListOf(v, inner)
	case *value.Object:
		edited := v.Clone()
		for key, e := range v.All() {
			if named, ok := e.(*value.Object); ok && phrase.Among(schemaMapKeywords, key) {
				named = named.Clone()
				for name, schema := range named.All() {
					named.Set(name, inner(schema))
				}
				edited.Set(key, named)
			} else if phrase.Among(schemaKeywords, key) {
				edited.Set(key, inner(e))
			}
		}
		return edit(edited)
	}
	return v
}

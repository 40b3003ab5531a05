package drift

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cliplan/lang/value"
)

// A side is the way that data flows through a schema. Callers break when an
// input admits less than it did, or an output more.
type side struct {
	whole, part       string
	narrowed, widened Effect
}

var (
	input  = side{"the input", "argument", Breaking, Compatible}
	output = side{"the result", "result field", Compatible, Breaking}
)

// A walk compares two JSON Schemas, keyword by keyword.
type walk struct {
	*changes
	side
}

func (w walk) say(effect Effect, path, format string, args ...any) {
	place := w.whole
	if path != "" {
		place = w.part + " " + strings.TrimPrefix(path, ".")
	}
	w.add(effect, "%s %s", place, fmt.Sprintf(format, args...))
}

func (w walk) tighter(is bool) Effect {
	if is {
		return w.narrowed
	}
	return w.widened
}

func (w walk) schema(path string, d difference) {
	if closed := d.is == value.Bool(false); closed != (d.was == value.Bool(false)) {
		w.say(w.tighter(closed), path, "is %s allowed", choose(closed, "no longer", "now"))
		return
	}
	was, is := plain(value.AsObject(d.was)), plain(value.AsObject(d.is))
	w.properties(path, was, is)
	for keyword, d := range differences(was, is) {
		// With a union or a reference on one side only, the other keywords have moved, not changed.
		if slices.Contains([]string{"anyOf", "oneOf", "allOf", "$ref"}, keyword) && was.Len() > 0 && (d.was == nil || d.is == nil) {
			w.say(Review, path, "%s", difference{was, is})
			return
		}
	}
	for keyword, d := range differences(was, is) {
		w.keyword(path, keyword, d)
	}
}

func (w walk) keyword(path, keyword string, d difference) {
	switch keyword {
	case "properties", "required":
	case "type":
		w.types(path, d)
	case "enum":
		w.choices(path, d)
	case "minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties":
		w.bound(path, keyword, d, +1)
	case "maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties":
		w.bound(path, keyword, d, -1)
	case "pattern", "format", "multipleOf":
		effect := Review
		if d.was == nil || d.is == nil {
			effect = w.tighter(d.was == nil)
		}
		w.say(effect, path, "%s %s", keyword, d)
	case "uniqueItems":
		w.say(w.tighter(d.is == value.Bool(true)), path, "%s %s", keyword, d)
	case "items":
		if value.AsList(d.was) != nil || value.AsList(d.is) != nil {
			w.say(Review, path, "%s %s", keyword, d)
		} else {
			w.schema(path+"[]", d)
		}
	case "additionalProperties":
		if closed := d.is == value.Bool(false); closed != (d.was == value.Bool(false)) {
			// A result with further fields breaks nobody, just as a new field does not.
			w.say(choose(closed, w.narrowed, Compatible), path, "%s fields that are not listed", choose(closed, "no longer allows", "now allows"))
		} else {
			w.schema(path+".*", d)
		}
	case "anyOf", "oneOf":
		w.branches(path, keyword, d)
	case "$defs", "definitions":
		for name, d := range differences(value.AsObject(d.was), value.AsObject(d.is)) {
			if d.was != nil && d.is != nil { // otherwise a $ref has changed too, and says more
				w.schema("#"+name, d)
			}
		}
	case "title", "description", "examples", "deprecated", "$comment", "$schema", "$id":
		w.say(Compatible, path, "%s %s", keyword, d)
	default:
		w.say(Review, path, "%s %s", keyword, d)
	}
}

// plain respells what generators write in several ways: const as an enum, and
// "T or null" as T with a second type.
func plain(schema *value.Object) *value.Object {
	schema = schema.Clone()
	if only := schema.Get("const"); only != nil {
		schema.Set("enum", value.List{only})
		schema.Delete("const")
	}
	null := value.ObjectOf(value.M("type", value.String("null")))
	branches := value.AsList(schema.Get("anyOf"))
	if rest := without(branches, value.List{null}); len(branches) == 2 && len(rest) == 1 {
		if typ, ok := value.AsObject(rest[0]).Get("type").(value.String); ok {
			schema.Delete("anyOf")
			for keyword, v := range plain(value.AsObject(rest[0])).All() {
				schema.Set(keyword, v)
			}
			schema.Set("type", value.List{typ, value.String("null")})
		}
	}
	return schema
}

func (w walk) properties(path string, was, is *value.Object) {
	old, fresh := value.AsObject(was.Get("properties")), value.AsObject(is.Get("properties"))
	wasRequired, isRequired := required(was), required(is)
	names := slices.Concat(union(old, fresh), union(wasRequired, isRequired))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		at, d := path+value.Path{value.Key(name)}.String(), difference{old.Get(name), fresh.Get(name)}
		needed, wasNeeded := isRequired.Get(name) != nil, wasRequired.Get(name) != nil
		switch {
		case d.is == nil && d.was != nil:
			w.say(Breaking, at, "was removed")
		case d.was == nil && d.is != nil && !wasNeeded:
			w.say(choose(needed, w.narrowed, Compatible), at, "is new and %s", choose(needed, "required", "optional"))
		default:
			if needed != wasNeeded {
				w.say(w.tighter(needed), at, "is %s required", choose(needed, "now", "no longer"))
			}
			if !value.Equal(d.was, d.is) {
				w.schema(at, d)
			}
		}
	}
}

func required(schema *value.Object) *value.Object {
	names := value.NewObject(0)
	for _, name := range value.AsList(schema.Get("required")) {
		if text, ok := name.(value.String); ok {
			names.Set(string(text), name)
		}
	}
	return names
}

// A typeSet is the names in a "type". The empty one admits every type.
type typeSet []string

func typesOf(v value.Value) (set typeSet) {
	for _, name := range append(slices.Clone(value.AsList(v)), v) {
		if text, ok := name.(value.String); ok {
			set = append(set, string(text))
		}
	}
	return set
}

func (s typeSet) String() string { return cmp.Or(strings.Join(s, " or "), "any") }

func (s typeSet) covers(other typeSet) bool {
	return s == nil || other != nil && !slices.ContainsFunc(other, func(name string) bool {
		return !slices.Contains(s, name) && (name != "integer" || !slices.Contains(s, "number"))
	})
}

func (w walk) types(path string, d difference) {
	was, is := typesOf(d.was), typesOf(d.is)
	switch narrower, wider := was.covers(is), is.covers(was); {
	case narrower && wider:
	case narrower || wider:
		w.say(w.tighter(narrower), path, "type %s from %s to %s", choose(narrower, "narrowed", "widened"), was, is)
	default:
		w.say(Breaking, path, "type changed from %s to %s", was, is)
	}
}

func (w walk) choices(path string, d difference) {
	was, is := value.AsList(d.was), value.AsList(d.is)
	switch {
	case d.was == nil:
		w.say(w.narrowed, path, "is now limited to %s", previews(is))
	case d.is == nil:
		w.say(w.widened, path, "is no longer limited to %s", previews(was))
	default:
		if lost := without(was, is); len(lost) > 0 {
			w.say(w.narrowed, path, "can no longer be %s", previews(lost))
		}
		if gained := without(is, was); len(gained) > 0 {
			w.say(w.widened, path, "can now also be %s", previews(gained))
		}
	}
}

// bound compares a limit that admits less as it moves in the direction of sign.
func (w walk) bound(path, keyword string, d difference, sign int) {
	was, wasSet := d.was.(value.Number)
	is, isSet := d.is.(value.Number)
	w.say(w.tighter(isSet && (!wasSet || is.Cmp(was) == sign)), path, "%s %s", keyword, d)
}

func (w walk) branches(path, keyword string, d difference) {
	lost, gained := without(value.AsList(d.was), value.AsList(d.is)), without(value.AsList(d.is), value.AsList(d.was))
	switch {
	case d.was == nil:
		w.say(w.narrowed, path, "is now limited to %s", previews(gained))
	case len(lost) == 1 && len(gained) == 1:
		w.schema(path, difference{lost[0], gained[0]})
	case len(lost) > 0 && len(gained) > 0:
		w.say(Review, path, "%s %s", keyword, difference{lost, gained})
	case len(lost) > 0:
		w.say(w.narrowed, path, "can no longer be %s", previews(lost))
	case len(gained) > 0:
		w.say(w.widened, path, "can now also be %s", previews(gained))
	}
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

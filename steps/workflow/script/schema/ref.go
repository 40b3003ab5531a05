package schema

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cliplan/lang/value"
)

// resolve returns the schema that a $ref leads to, or nil.
func resolve(root value.Value, ref string) value.Value {
	id, pointer, _ := strings.Cut(ref, "#")
	if pointer != "" && pointer[0] != '/' {
		return withID(root, ref)
	}
	at := root
	if id != "" {
		at = withID(root, id)
	}
	for _, step := range strings.Split(pointer, "/")[1:] {
		step, _ = url.PathUnescape(step)
		step = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
		if list, ok := at.(value.List); ok {
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(list) {
				return nil
			}
			at = list[i]
		} else {
			object, _ := at.(*value.Object)
			at = object.Get(step)
		}
	}
	return at
}

func withID(v value.Value, id string) value.Value {
	object, _ := v.(*value.Object)
	if object.Get("$id") == value.String(id) {
		return v
	}
	for _, inner := range object.All() {
		if found := withID(inner, id); found != nil {
			return found
		}
	}
	return nil
}

func refersTo(v value.Value, name string) bool {
	if list, ok := v.(value.List); ok {
		return slices.ContainsFunc(list, func(element value.Value) bool { return refersTo(element, name) })
	}
	object, _ := v.(*value.Object)
	if ref, ok := object.Get("$ref").(value.String); ok && strings.HasSuffix(string(ref), "/"+name) {
		return true
	}
	return slices.ContainsFunc(object.Members(), func(m value.Member) bool { return refersTo(m.Value, name) })
}

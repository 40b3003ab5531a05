package mcp

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"cliplan/lang/value"
)

// A keywordEdit returns a keyword's new value, or nil to drop it.
type keywordEdit func(keyword string, v value.Value) value.Value

// dropKeywords returns a JSON Schema without the named keywords.
func dropKeywords(schema value.Value, names []string) value.Value {
	return editKeywords(schema, func(keyword string, v value.Value) value.Value {
		if slices.Contains(names, keyword) {
			return nil
		}
		return v
	})
}

// editKeywords returns a JSON Schema with its keywords edited, at any depth. A
// property that is named like one stays, and so does data such as a default.
func editKeywords(schema value.Value, edit keywordEdit) value.Value {
	switch schema := schema.(type) {
	case value.List:
		return value.ListOf(schema, func(inner value.Value) value.Value { return editKeywords(inner, edit) })
	case *value.Object:
		kept := value.NewObject(schema.Len())
		for keyword, v := range schema.All() {
			if v = edit(keyword, v); v != nil {
				kept.Set(keyword, editInside(keyword, v, edit))
			}
		}
		return kept
	}
	return schema
}

func editInside(keyword string, v value.Value, edit keywordEdit) value.Value {
	switch keyword {
	case "const", "default", "enum", "examples", "dependentRequired":
		return v
	case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
		if named, ok := v.(*value.Object); ok {
			kept := value.NewObject(named.Len())
			for name, inner := range named.All() {
				kept.Set(name, editKeywords(inner, edit))
			}
			return kept
		}
	}
	return editKeywords(v, edit)
}

// sortKeys keeps a snapshot still for a server whose maps have no order.
func sortKeys(v value.Value, order func(a, b string) int) value.Value {
	switch v := v.(type) {
	case value.List:
		return value.ListOf(v, func(element value.Value) value.Value { return sortKeys(element, order) })
	case *value.Object:
		members := slices.Clone(v.Members())
		slices.SortFunc(members, func(a, b value.Member) int { return order(a.Key, b.Key) })
		for i := range members {
			members[i].Value = sortKeys(members[i].Value, order)
		}
		return value.ObjectOf(members...)
	}
	return v
}

// alphabetical returns the order of JavaScript's localeCompare, which is that of cli-contract's snapshots.
func alphabetical() func(a, b string) int {
	collator := collate.New(language.English)
	return func(a, b string) int { return cmp.Or(collator.CompareString(a, b), strings.Compare(a, b)) }
}

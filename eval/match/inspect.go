package match

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"cliplan/lang"
	"cliplan/lang/value"
)

// SnapshotsIn lists the snapshots that want uses, but for those whose path is not
// known yet. JSON depends on the actual value, so it is never set.
func SnapshotsIn(want value.Value) []Snapshot { return appendSnapshots(nil, want, nil) }

func appendSnapshots(found []Snapshot, want value.Value, at value.Path) []Snapshot {
	switch w := want.(type) {
	case *matcher:
		if w.snapshot != nil && (len(w.args) == 0 || !value.IsUnknown(w.args[0])) {
			return append(found, Snapshot{File: w.snapshot.file, At: slices.Clone(at)})
		}
		for _, arg := range w.args {
			found = appendSnapshots(found, arg, at)
		}
	case value.List:
		for i, e := range w {
			found = appendSnapshots(found, e, append(at, value.Index(i)))
		}
	case *value.Object:
		for key, e := range w.All() {
			found = appendSnapshots(found, e, append(at, value.Key(key)))
		}
	}
	return found
}

// Keys returns the top-level keys that an expected object names, each once.
func Keys(want value.Value) []string {
	keys := value.NewObject(0)
	var visit func(value.Value)
	visit = func(v value.Value) {
		switch v := v.(type) {
		case *value.Object:
			for key, e := range v.All() {
				keys.Set(key, e)
			}
		case *matcher:
			for i := 0; i < len(v.args) && v.rule.logical; i++ {
				visit(v.args[i])
			}
		}
	}
	visit(want)
	return keys.Keys()
}

// CanMatch returns an error if want, or a part of it, can never fit a value of
// type t. Null fits every type, since any field may be null.
func CanMatch(want value.Value, t cty.Type) error {
	kind := kindOf(t)
	if kind == value.UnknownKind {
		return nil
	}
	switch w := want.(type) {
	case nil, value.Null, value.Absent:
		return nil
	case value.Unknown:
		if k := kindOf(w.Type); k != value.UnknownKind && !(texts|durations).has(k) || !(texts | durations).has(kind) {
			return fitsKind(k, aKind(k), t)
		}
		return nil
	case *matcher:
		return w.canMatch(t)
	case value.String:
		if _, ok := value.AsDuration(w); ok && kind == value.DurationKind {
			return nil
		}
	case value.Duration:
		if kind == value.StringKind {
			return nil
		}
	case value.List:
		for i := 0; i < len(w) && kind == value.ListKind; i++ {
			if err := CanMatch(w[i], elementType(t)); err != nil {
				return fmt.Errorf("at [%d]: %w", i, err)
			}
		}
	case *value.Object:
		if kind == value.ObjectKind {
			return fitsObject(w, t)
		}
	}
	return fitsKind(want.Kind(), value.Describe(want), t)
}

func (m *matcher) canMatch(t cty.Type) error {
	if kind := kindOf(t); !m.rule.applies.has(kind) {
		return fmt.Errorf("%s() applies to %s, but the value is %s%s", m.rule.name, m.rule.takes(), aKind(kind), m.rule.hint(kind))
	}
	if m.rule.fits != nil {
		return m.rule.fits(m, t)
	}
	for i := 0; i < len(m.args) && m.rule.logical; i++ {
		if err := CanMatch(m.args[i], t); err != nil {
			return err
		}
	}
	return nil
}

// takes names what the rule applies to, for a message.
func (r *rule) takes() kinds {
	if r.name == "between" { // its texts are only durations, spelt out
		return r.applies &^ texts
	}
	return r.applies
}

// hint suggests the decoder that would make the rule apply.
func (r *rule) hint(got value.Kind) string {
	if got == value.StringKind && r.applies == lists {
		return "; to decode it, wrap the matcher in as_lines(), as_json() or as_jsonl()"
	}
	return ""
}

func fitsObject(want *value.Object, t cty.Type) error {
	for key, e := range want.All() {
		member := elementType(t)
		if t.IsObjectType() && len(t.AttributeTypes()) > 0 {
			// Attribute lookups normalise their argument; the keys of a value are exact.
			var ok bool
			if member, ok = t.AttributeTypes()[key]; !ok {
				return fmt.Errorf("the value has no key %q%s", key, lang.Suggest(key, slices.Sorted(maps.Keys(t.AttributeTypes()))))
			}
		}
		if err := CanMatch(e, member); err != nil {
			return fmt.Errorf("at %s: %w", value.Path{value.Key(key)}, err)
		}
	}
	return nil
}

// fitsKind refuses what, which is of kind k, for a value of type t.
func fitsKind(k value.Kind, what string, t cty.Type) error {
	kind, hint := kindOf(t), ""
	switch {
	case k == kind || k == value.NullKind || k == value.UnknownKind:
		return nil
	case kind == value.DurationKind:
		hint = `; write a duration with its unit, as in "3s"`
	case kind == value.StringKind && (lists | objects).has(k):
		hint = "; to decode it, wrap the expectation in as_json() or as_lines()"
	}
	return fmt.Errorf("the value is %s, so %s can never match%s", aKind(kind), what, hint)
}

// kindOf returns UnknownKind for a type that may be any kind.
func kindOf(t cty.Type) value.Kind {
	switch {
	case t == cty.NilType:
	case t == cty.String:
		return value.StringKind
	case t == cty.Number:
		return value.NumberKind
	case t == cty.Bool:
		return value.BoolKind
	case t.IsListType() || t.IsSetType() || t.IsTupleType():
		return value.ListKind
	case t.IsMapType() || t.IsObjectType():
		return value.ObjectKind
	case t.IsCapsuleType() && t.FriendlyName() == "duration":
		return value.DurationKind
	}
	return value.UnknownKind
}

func elementType(t cty.Type) cty.Type {
	if t.IsCollectionType() {
		return t.ElementType()
	}
	return cty.DynamicPseudoType
}

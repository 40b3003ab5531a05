// Package value holds the data that plans, programs and machines exchange.
// Values are exact: objects keep their key order, numbers keep their digits and
// strings are bytes, never normalised. A value is not changed once it is shared,
// so it is safe for concurrent use. A nil Value means "not there".
//
// The package also decodes JSON and YAML into values, with or without source
// positions. It knows nothing of plans: see lang for those.
package value

import (
	"reflect"
	"time"

	"github.com/zclconf/go-cty/cty"
)

// Kind tells the types of values apart.
type Kind uint8

// The first six kinds are JSON's. MatcherKind and OpaqueKind are implemented
// by other packages as well.
const (
	NullKind Kind = iota
	BoolKind
	NumberKind
	StringKind
	ListKind
	ObjectKind
	DurationKind
	UnknownKind
	MatcherKind
	OpaqueKind
)

var kindNames = [...]string{"null", "boolean", "number", "string", "list", "object", "duration", "unknown value", "matcher", "reference"}

func (k Kind) String() string { return kindNames[k] }

// Value is Null, Bool, Number, String, List, *Object, Duration, Unknown, Absent,
// or another package's matcher or opaque value.
type Value interface{ Kind() Kind }

type (
	// Null is JSON's null.
	Null struct{}
	// Bool is true or false.
	Bool bool
	// String is any bytes, usually UTF-8.
	String string
	// List is a JSON array.
	List []Value
	// Duration is a span of real or virtual time. In JSON it is text such as "1.5s".
	Duration time.Duration
	// Unknown stands, while a plan is checked, for a value that only a run can give.
	Unknown struct{ Type cty.Type }
	// Absent is the matcher absent(). It lives here because jsonata() takes it for "no input".
	Absent struct{}
)

func (Null) Kind() Kind     { return NullKind }
func (Bool) Kind() Kind     { return BoolKind }
func (String) Kind() Kind   { return StringKind }
func (List) Kind() Kind     { return ListKind }
func (Duration) Kind() Kind { return DurationKind }
func (Unknown) Kind() Kind  { return UnknownKind }
func (Absent) Kind() Kind   { return MatcherKind }

func (d Duration) String() string { return time.Duration(d).String() }
func (Absent) String() string     { return "absent()" }

// DurationType is the declared type of a Duration.
var DurationType = cty.Capsule("duration", reflect.TypeFor[Duration]())

// Any is the unknown value of no particular type.
var Any Value = Unknown{cty.DynamicPseudoType}

// Strings returns a list of the given texts.
func Strings[S ~string](texts []S) List {
	list := make(List, len(texts))
	for i, s := range texts {
		list[i] = String(s)
	}
	return list
}

// ListOf returns the list of what convert makes of each item.
func ListOf[T any](items []T, convert func(T) Value) List {
	list := make(List, len(items))
	for i, item := range items {
		list[i] = convert(item)
	}
	return list
}

// Holds reports whether v, or anything inside its lists and objects, is of kind k.
func Holds(v Value, k Kind) bool {
	switch v := v.(type) {
	case nil:
		return false
	case List:
		for _, e := range v {
			if Holds(e, k) {
				return true
			}
		}
	case *Object:
		for _, m := range v.Members() {
			if Holds(m.Value, k) {
				return true
			}
		}
	}
	return v.Kind() == k
}

// Equal reports whether a and b are the same data: of one type, numbers by exact
// value, text byte for byte, key order ignored. A duration also equals its
// spelling with units, since that is how plans write one.
func Equal(a, b Value) bool {
	switch a := a.(type) {
	case nil:
		return b == nil
	case Null, Bool:
		return a == b
	case String:
		if b, ok := b.(Duration); ok {
			return Equal(b, a)
		}
		s, ok := b.(String)
		return ok && a == s
	case Number:
		b, ok := b.(Number)
		return ok && a.Cmp(b) == 0
	case Duration:
		b, ok := AsDuration(b)
		return ok && time.Duration(a) == b
	case List:
		b, ok := b.(List)
		if !ok || len(a) != len(b) {
			return false
		}
		for i := range a {
			if !Equal(a[i], b[i]) {
				return false
			}
		}
		return true
	case *Object:
		b, ok := b.(*Object)
		if !ok || a.Len() != b.Len() {
			return false
		}
		for _, m := range a.Members() {
			if !Equal(m.Value, b.Get(m.Key)) {
				return false
			}
		}
		return true
	}
	return false
}

// AsDuration returns the duration that v is, or spells with units.
func AsDuration(v Value) (time.Duration, bool) {
	switch v := v.(type) {
	case Duration:
		return time.Duration(v), true
	case String:
		d, err := time.ParseDuration(string(v))
		return d, err == nil
	}
	return 0, false
}

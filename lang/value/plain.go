package value

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
)

// ToGo converts v for a library that works on what encoding/json decodes: nil,
// bool, float64, string, []any and map[string]any. Key order and digits beyond a
// float64's are lost, so use it only at such an edge.
func ToGo(v Value) any { return ToGoWith(v, func(n Number) any { return n.Float() }) }

// ToGoWith is ToGo with the caller's form of numbers.
func ToGoWith(v Value, number func(Number) any) any {
	switch v := v.(type) {
	case Bool:
		return bool(v)
	case Number:
		return number(v)
	case String:
		return string(v)
	case Duration:
		return v.String()
	case List:
		list := make([]any, len(v))
		for i, e := range v {
			list[i] = ToGoWith(e, number)
		}
		return list
	case *Object:
		object := make(map[string]any, v.Len())
		for key, e := range v.All() {
			object[key] = ToGoWith(e, number)
		}
		return object
	}
	return nil
}

// FromGo converts what a library returns. Maps get their keys in sorted order,
// and any other type goes by way of its JSON form.
func FromGo(x any) (Value, error) {
	switch x := x.(type) {
	case nil:
		return Null{}, nil
	case Value:
		return x, nil
	case bool:
		return Bool(x), nil
	case string:
		return String(x), nil
	case int:
		return Int(x), nil
	case float64:
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return nil, fmt.Errorf("%v is not a JSON number", x)
		}
		return Float(x), nil
	case json.Number:
		return ParseNumber(string(x))
	case *big.Int:
		return ParseNumber(x.String())
	case []any:
		list := make(List, len(x))
		for i, e := range x {
			var err error
			if list[i], err = FromGo(e); err != nil {
				return nil, err
			}
		}
		return list, nil
	case map[string]any:
		o := NewObject(len(x))
		for _, key := range slices.Sorted(maps.Keys(x)) {
			v, err := FromGo(x[key])
			if err != nil {
				return nil, err
			}
			o.Set(key, v)
		}
		return o, nil
	}
	text, err := json.Marshal(x)
	if err != nil {
		return nil, err
	}
	return ParseJSON(string(text))
}

// MarshalJSON lets an object be a field of a struct that encoding/json writes.
func (o *Object) MarshalJSON() ([]byte, error) { return AppendJSON(nil, o), nil }

// UnmarshalJSON is the reverse of MarshalJSON.
func (o *Object) UnmarshalJSON(text []byte) error {
	v, err := ParseJSON(string(text))
	if err != nil {
		return err
	}
	decoded, ok := v.(*Object)
	if !ok {
		return fmt.Errorf("expected an object, got %s", Describe(v))
	}
	*o = *decoded
	return nil
}

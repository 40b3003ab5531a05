package value

// These read data of a shape that nobody has checked. What is missing, or of
// another type, reads as empty, so look-ups can be chained.

// AsString returns the text of a string.
func AsString(v Value) string {
	s, _ := v.(String)
	return string(s)
}

// AsList returns the elements of a list.
func AsList(v Value) List {
	list, _ := v.(List)
	return list
}

// AsObject returns v if it is an object.
func AsObject(v Value) *Object {
	o, _ := v.(*Object)
	return o
}

// At returns what is at the end of some keys.
func At(v Value, keys ...string) Value {
	for _, key := range keys {
		v = AsObject(v).Get(key)
	}
	return v
}

// StringAt returns the text of the string at the end of some keys.
func StringAt(v Value, keys ...string) string { return AsString(At(v, keys...)) }

// IsUnknown reports whether v itself is an Unknown. Holds looks inside too.
func IsUnknown(v Value) bool {
	_, is := v.(Unknown)
	return is
}

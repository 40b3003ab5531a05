package value

import "strconv"

// Text returns a string, number, boolean or duration as it appears in a template.
func Text(v Value) (string, bool) {
	switch v := v.(type) {
	case String:
		return string(v), true
	case Number:
		return v.String(), true
	case Bool:
		return strconv.FormatBool(bool(v)), true
	case Duration:
		return v.String(), true
	}
	return "", false
}

// EachText visits each string and number in v, at any depth.
func EachText(v Value, visit func(string)) {
	switch v := v.(type) {
	case String:
		visit(string(v))
	case Number:
		visit(v.String())
	case List:
		for _, element := range v {
			EachText(element, visit)
		}
	case *Object:
		for _, m := range v.Members() {
			EachText(m.Value, visit)
		}
	}
}

// Plain returns a string's text, the JSON of anything else, and "" for nothing.
func Plain(v Value) string {
	if s, ok := v.(String); ok || v == nil {
		return string(s)
	}
	return JSON(v)
}

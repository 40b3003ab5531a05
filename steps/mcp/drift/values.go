package drift

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"cliplan/lang/value"
)

const previewWidth = 60

// A difference is one thing before and after. A nil side was not there.
type difference struct{ was, is value.Value }

func (d difference) String() string {
	switch {
	case d.was == nil:
		return "is now " + value.Preview(d.is, previewWidth)
	case d.is == nil:
		return "was removed (it was " + value.Preview(d.was, previewWidth) + ")"
	}
	was, is := d.fromFirstChange()
	return "changed from " + value.Preview(was, previewWidth) + " to " + value.Preview(is, previewWidth)
}

// fromFirstChange drops most of a long start that two texts share, which would fill the preview.
func (d difference) fromFirstChange() (was, is value.Value) {
	a, _ := d.was.(value.String)
	b, _ := d.is.(value.String)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same < previewWidth/2 {
		return d.was, d.is
	}
	from := same - previewWidth/4
	for !utf8.RuneStart(a[from]) && from > 0 {
		from--
	}
	return value.Ellipsis + a[from:], value.Ellipsis + b[from:]
}

// differences yields the members that two objects do not share, in order of key.
func differences(was, is *value.Object) iter.Seq2[string, difference] {
	return func(yield func(string, difference) bool) {
		for _, key := range union(was, is) {
			if d := (difference{was.Get(key), is.Get(key)}); !value.Equal(d.was, d.is) && !yield(key, d) {
				return
			}
		}
	}
}

func union(a, b *value.Object) []string {
	keys := append(a.Keys(), b.Keys()...)
	slices.Sort(keys)
	return slices.Compact(keys)
}

func byKey(entries value.List, key string) *value.Object {
	named := value.NewObject(len(entries))
	for _, entry := range entries {
		if name, ok := value.AsObject(entry).Get(key).(value.String); ok {
			named.Set(string(name), entry)
		}
	}
	return named
}

// without returns the elements of all that some lacks.
func without(all, some value.List) value.List {
	there := make(map[string]bool, len(some))
	for _, v := range some {
		there[value.JSON(v)] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(v value.Value) bool { return there[value.JSON(v)] })
}

func previews(values value.List) string {
	return strings.TrimSuffix(strings.TrimPrefix(value.Preview(values, 2*previewWidth), "["), "]")
}

package lang

import (
	"slices"
	"unicode"
)

// Misspelt returns the candidate that name is a slip of the keys for, or "". Where
// a name of another's is allowed, this decides what is refused; Closest only gives hints.
// Names that differ in a digit or in the start of a word, such as GetOrder and SetOrder
// or token_a and token_b, are told apart on purpose.
func Misspelt(name string, candidates []string) string {
	closest := Closest(name, candidates)
	a, b := spell(name), spell(closest)
	length := len(b)
	for len(a) > 0 && len(b) > 0 && a[0].lower == b[0].lower {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1].lower == b[len(b)-1].lower {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	differing := slices.Concat(a, b)
	switch {
	case len(differing) == 0:
	case length < 3 || slices.ContainsFunc(differing, func(l letter) bool { return unicode.IsDigit(l.lower) }):
		return ""
	case len(a) == 2 && len(b) == 2 && a[0].lower == b[1].lower && a[1].lower == b[0].lower:
	case len(a) > 1 || len(b) > 1 || slices.ContainsFunc(differing, func(l letter) bool { return l.startsWord }):
		return ""
	}
	return closest
}

type letter struct {
	lower      rune
	startsWord bool
}

// spell returns the letters and digits of a name.
func spell(name string) (letters []letter) {
	before := ' '
	for _, r := range name {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			letters = append(letters, letter{unicode.ToLower(r), !unicode.IsLetter(before) || unicode.IsLower(before) && unicode.IsUpper(r)})
		}
		before = r
	}
	return letters
}

package value

import (
	"strconv"
	"strings"
)

// A Step leads into an object by Key or, when Index is not negative, into a list.
type Step struct {
	Key   string
	Index int
}

// Key returns the step into an object.
func Key(key string) Step { return Step{key, -1} }

// Index returns the step into a list.
func Index(i int) Step { return Step{Index: i} }

// A Path leads from a value to one inside it.
type Path []Step

// Then returns a new path with one more step.
func (p Path) Then(s Step) Path { return append(p[:len(p):len(p)], s) }

// String spells the path as jq does: `.items[2]["a b"]`. The empty path is "".
func (p Path) String() string {
	var b strings.Builder
	for _, s := range p {
		switch {
		case s.Index >= 0:
			b.WriteString("[" + strconv.Itoa(s.Index) + "]")
		case IsIdentifier(s.Key):
			b.WriteString("." + s.Key)
		default:
			b.WriteString("[" + strconv.Quote(s.Key) + "]")
		}
	}
	return b.String()
}

// IsIdentifier reports whether s can follow a dot in an address or a path.
func IsIdentifier(s string) bool {
	for i := range len(s) {
		c := s[i]
		letter := c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_'
		if !letter && (i == 0 || c-'0' >= 10 && c != '-') {
			return false
		}
	}
	return s != ""
}

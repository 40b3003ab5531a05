package eval

import "strings"

// Glob reports whether text matches a pattern in which * stands for any text and
// \* for a star. Nothing else is special, and a pattern matches its own text.
func Glob(pattern, text string) bool {
	if pattern == text {
		return true
	}
	head, rest, wild := cutWildcard(pattern)
	if !wild {
		return head == text
	}
	text, ok := strings.CutPrefix(text, head)
	for ok {
		if head, rest, wild = cutWildcard(rest); !wild {
			return strings.HasSuffix(text, head)
		}
		_, text, ok = strings.Cut(text, head)
	}
	return false
}

// cutWildcard returns the text that a pattern has before its first wildcard, and the pattern after it.
func cutWildcard(pattern string) (text, rest string, found bool) {
	text, rest, found = strings.Cut(pattern, "*")
	for found && strings.HasSuffix(text, `\`) {
		var more string
		more, rest, found = strings.Cut(rest, "*")
		text = text[:len(text)-1] + "*" + more
	}
	return text, rest, found
}

// literalGlob returns the pattern that has no wildcard and matches text.
func literalGlob(text string) string { return strings.ReplaceAll(text, "*", `\*`) }

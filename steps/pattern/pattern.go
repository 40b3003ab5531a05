// Package pattern makes up text that a regular expression matches, for generated
// inputs and synthesized answers.
package pattern

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// longest bounds an example, since nested repetitions multiply.
const longest = 100_000

// lookaround matches the assertions that only JavaScript's dialect has.
var lookaround = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\(\?<?[=!](?:\\.|\([^()]*\)|[^()\\])*\)`) })

// Example returns text that a pattern matches, with each open-ended repetition
// taken the given number of times, or as few more as it allows. Lookarounds are
// left to luck, and it fails for the rest of what only JavaScript can parse.
func Example(pattern string, repeats int) (string, bool) {
	parsed, err := syntax.Parse(lookaround().ReplaceAllString(pattern, ""), syntax.Perl)
	if err != nil {
		return "", false
	}
	var text strings.Builder
	var write func(*syntax.Regexp)
	write = func(re *syntax.Regexp) {
		times, parts := 1, re.Sub
		switch re.Op {
		case syntax.OpLiteral:
			text.WriteString(string(re.Rune))
		case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
			text.WriteByte('a')
		case syntax.OpCharClass:
			text.WriteRune(pickFrom(re.Rune))
		case syntax.OpAlternate:
			parts = parts[:1]
		case syntax.OpStar:
			times = repeats
		case syntax.OpPlus:
			times = max(1, repeats)
		case syntax.OpRepeat:
			if times = max(re.Min, repeats); re.Max >= 0 {
				times = min(times, re.Max)
			}
		}
		for ; times > 0 && text.Len() < longest; times-- {
			for _, part := range parts {
				write(part)
			}
		}
	}
	write(parsed)
	return text.String(), true
}

// pickFrom returns a readable character of a class, which is pairs of range ends.
func pickFrom(class []rune) rune {
	for _, r := range "a1A" {
		for ends := range slices.Chunk(class, 2) {
			if ends[0] <= r && r <= ends[1] {
				return r
			}
		}
	}
	if i := slices.IndexFunc(class, unicode.IsPrint); i >= 0 {
		return class[i]
	}
	return ' '
}

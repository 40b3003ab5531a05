package eval

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestGlob(t *testing.T) {
	for pattern, texts := range map[string][2][]string{ // what matches, and what does not
		`a*b*`:   {{"ab", "a*b", "axbx"}, {"a", "ba"}},
		`*a*a`:   {{"aa", "xaxa"}, {"a", "aax"}},
		`a\*b`:   {{"a*b", `a\*b`}, {"ab", "axb", `a\b`}},
		`\**\*`:  {{"**", "*x*"}, {"*", "x*"}},
		`a\b[?]`: {{`a\b[?]`}, {"ab?"}},
	} {
		for i, texts := range texts {
			for _, text := range texts {
				if Glob(pattern, text) != (i == 0) || !Glob(literalGlob(text), text) || Glob(literalGlob(text), text+"x") {
					t.Errorf("%s against %s is judged wrongly", pattern, text)
				}
			}
		}
	}
}

// FuzzGlob holds Glob to the regular expression that a pattern stands for.
func FuzzGlob(f *testing.F) {
	for _, pattern := range []string{`a*b*`, `*a*a`, `\**\*`, `a\\*`, `**`, ``} {
		for _, text := range []string{"", "aa", "a*b", "*x*", `a\*`} {
			f.Add(pattern, text)
		}
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		source := strings.NewReplacer(`\\\*`, `\*`, `\*`, `.*`, `\\`, `\\`).Replace(regexp.QuoteMeta(pattern))
		re, err := regexp.Compile(`(?s)^` + source + `$`)
		if err != nil || !utf8.ValidString(text) {
			return
		}
		if got, want := Glob(pattern, text), pattern == text || re.MatchString(text); got != want {
			t.Errorf("%q against %q: got %v", pattern, text, got)
		}
	})
}

package eval

import "testing"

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

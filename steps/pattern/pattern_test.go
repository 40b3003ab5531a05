package pattern

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestExample(t *testing.T) {
	for _, c := range []struct {
		pattern string
		repeats int
		want    string
	}{
		{`^[A-Z]{3}-\d+x*$`, 0, "AAA-1"},
		{`^[A-Z]{1,2}-\d+x*$`, 3, "AA-111xxx"},
		{`(red|green).`, 0, "reda"},
		{`^(?!\.)[^\x00-\x20\w]$`, 0, "!"},
	} {
		if got, ok := Example(c.pattern, c.repeats); got != c.want || !ok {
			t.Errorf("%s with %d repeats: got %q, want %q", c.pattern, c.repeats, got, c.want)
		}
	}
	if got, ok := Example(`(a)\1`, 1); ok {
		t.Errorf("a back-reference gave %q", got)
	}
}

func drawPattern(random *rand.Rand, depth int) string {
	forms := []string{`X`, `XX`, `(X|X)`, `(X)*`, `(X)+`, `(X)?`, `(X){2,3}`, `(X){2,}`}
	if depth == 0 {
		forms = []string{`a`, `é`, `\.`, `.`, `\d`, `\W`, `[^a]`, `[x-z]`, `(?i:k)`}
	}
	form := forms[random.IntN(len(forms))]
	for range strings.Count(form, "X") {
		form = strings.Replace(form, "X", drawPattern(random, depth-1), 1)
	}
	return form
}

func TestExamplesMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 300 {
		pattern := "^" + drawPattern(random, 3) + "$"
		if got, ok := Example(pattern, i%4); !ok || !regexp.MustCompile(pattern).MatchString(got) {
			t.Errorf("%s does not match %q", pattern, got)
		}
	}
}

func FuzzExample(f *testing.F) {
	f.Add(`^(?=x)((((((a+)+)+)+)+)+)+[^\x00-\x{10ffff}]$`, uint8(9))
	f.Fuzz(func(t *testing.T, pattern string, repeats uint8) {
		if got, _ := Example(pattern, int(repeats%10)); len(got) > longest+4*len(pattern) {
			t.Errorf("%s gives %d bytes", pattern, len(got))
		}
	})
}

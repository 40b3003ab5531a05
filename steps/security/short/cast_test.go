package short

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cliplan/eval"
	"cliplan/lang/property"
)

func TestAssignments(t *testing.T) {
	for _, tc := range []struct{ text, want string }{
		{"# note\r\nexport A='x y' # more\r\n\r\nB=\"$A/z\"\r\n", "map[A:x y B:x y/z]"},
		{"A=~/bin B=${HOME}; C=", "map[A:/home/t/bin B:/home/t C:]"},
		{"A=1\nMODELS=default small", "cast.env:2: expected NAME=VALUE, with quotes"},
		{"A=$(date)", "cast.env:1: expected NAME=VALUE; a cast is read, never run"},
		{"A=${HOME:-`date`}", "never run"},
		{"A=(1 2)", "expected NAME=VALUE"},
		{"A=$MISSPELT", "cast.env:1: MISSPELT: unbound variable"},
		{"A='open", "cast.env:1:3: reached EOF"},
	} {
		set, err := assignments("cast.env", tc.text, []string{"HOME=/home/t"})
		if got := fmt.Sprint(set, err); !strings.Contains(got, tc.want) {
			t.Errorf("%q: got %s, want %s", tc.text, got, tc.want)
		}
	}
}

func TestQuotedValuesStayText(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		want := rapid.StringMatching("[ -~é\n]{0,20}").Draw(t, "value")
		if set, err := assignments("cast.env", "A="+eval.Quote(want), nil); err != nil || set["A"] != want {
			t.Fatalf("got %q, %v", set["A"], err)
		}
	})
}

func FuzzAssignments(f *testing.F) {
	f.Add("export A='x y'\nB=\"${A:-z}\" C=$((1+2))")
	f.Fuzz(func(t *testing.T, text string) {
		if set, err := assignments("cast.env", text, nil); (set == nil) == (err == nil) {
			t.Fatalf("got %v and %v", set, err)
		}
	})
}

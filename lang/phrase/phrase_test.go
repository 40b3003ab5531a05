package phrase

import (
	"fmt"
	"testing"
)

func TestPhrases(t *testing.T) {
	letters := []string{"a", "b", "c"}
	for _, c := range []struct{ got, want string }{
		{Count(0, "case"), "0 cases"},
		{Count(1, "branch"), "1 branch"},
		{Count(2, "branch"), "2 branches"},
		{First(nil, 2, ", "), ""},
		{First(letters, 3, ", "), "a, b, c"},
		{First(letters, 1, "\n"), "a\nand 2 more"},
		{List(nil, "or"), ""},
		{List(letters[:1], "or"), "a"},
		{List(letters, "or"), "a, b or c"},
		{OneLine(" a\r\n\tb "), "a b"},
		{fmt.Sprint(Among("ab cd", "cd"), Among("ab cd", "b"), Among("ab cd", "")), "true false false"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

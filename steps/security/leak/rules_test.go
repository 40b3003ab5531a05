package leak

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"cliplan/lang/property"
)

const canary = "canary-7f3a9c1e"

func scanner(t testing.TB, p Policy) *Scanner {
	t.Helper()
	s, err := New(p)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func standard(t testing.TB) *Scanner {
	return scanner(t, Policy{Rules: RuleNames(), Canaries: []string{canary}, Patterns: []Pattern{{"ticket", `^id TKT-\d{4}$`}}})
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func TestText(t *testing.T) {
	s := standard(t)
	for text, want := range map[string]string{
		"Authorization: bEARER abcdefghij.~":         "bearer:1",
		"Bearer abcdefghijk":                         "",
		"pallbearer abcdefghijklmnop":                "",
		"Bearer%20abcdefghijkl":                      "bearer:1",
		"\n\neyJhbGciOiJI.eyJzdWIi.c2lnbmF0":         "jwt:3",
		"eyJhbGciOiJI.eyJzdWIi.short":                "",
		"+1 (555) 010-0199 or +15550100198":          "phone:1",
		"+155501001 +05550100199 +1234567890123456":  "",
		`{"access_token" : "abcdefghijklmnop"}`:      "credential-field:1",
		`"{\"Password\":\"abcdefghijklmnop\"}"`:      "credential-field:1",
		"API-KEY=\x1b[1mabcdefghijklmnop":            "credential-field:1",
		strings.Repeat("token="+digest("")+"\n", 2):  "credential-field:1 credential-field:2",
		"token=abcdefghijklmno":                      "",
		"a\r\ntoken=" + canary + "x\r\n" + canary:    "canary-1:2 credential-field:2 canary-1:3",
		"x\r\nid TKT-1234\r\nid TKT-12345\nTKT-1234": "ticket:2",
		"a\\n\\nb\nid TKT%2d1234":                    "ticket:2",
	} {
		var got []string
		for _, hit := range s.Text(text) {
			got = append(got, fmt.Sprintf("%s:%d", hit.Rule, hit.Line))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %v, want %q", text, got, want)
		}
	}
}

func TestRedact(t *testing.T) {
	got := standard(t).Redact("call +1 555 010 0199 with token=" + canary + "x.")
	if want := "call <redacted phone> with <redacted credential-field>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWaiverCoversOneTextOnly(t *testing.T) {
	s := scanner(t, Policy{Rules: RuleNames(), Waivers: []Waiver{{SHA256: digest("token=example-example-1")}}})
	got := s.Text("token=example-example-1\ntoken=example-example-1 token=example-example-2 +15550100199")
	want := []Hit{{"credential-field", 2, "", digest("token=example-example-2")}, {"phone", 2, "", ""}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestBadPolicies(t *testing.T) {
	all := RuleNames()
	for want, p := range map[string]Policy{
		"nothing to look for":       {},
		`did you mean "bearer"`:     {Rules: []string{"baerer"}},
		"canary 2 has 7 characters": {Canaries: []string{canary, "канарей"}},
		"missing closing )":         {Patterns: []Pattern{{"x", "("}}},
		"matches empty text":        {Patterns: []Pattern{{"x", "a*"}}},
		"needs a line break":        {Patterns: []Pattern{{"x", `a\nb`}}},
		"a name of its own":         {Patterns: []Pattern{{"jwt", "a"}}},
		"64 hex digits":             {Rules: all, Waivers: []Waiver{{SHA256: "abcd"}}},
		`the rule "fone"`:           {Rules: all, Waivers: []Waiver{{SHA256: digest(""), Rule: "fone"}}},
		"not a valid pattern":       {Rules: all, Waivers: []Waiver{{SHA256: digest(""), File: "["}}},
	} {
		if _, err := New(p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// agreesWithRegexps holds the built-in rules to the expressions that the manual gives.
func agreesWithRegexps() func(text string) string {
	defined := [builtIn]*regexp.Regexp{
		bearer:          regexp.MustCompile(`\b(?i:bearer)[\s\v]+[\w.~+/=-]{12,}`),
		jwt:             regexp.MustCompile(`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}`),
		phone:           regexp.MustCompile(`\+[1-9](?:[ ().-]*\d){9,14}\b`),
		credentialField: regexp.MustCompile(`(?i:token|password|api[_-]?key)[\s\v"']*[:=][\s\v"']*[\w.~+/=-]{16,}`),
	}
	return func(text string) string {
		var got, want [builtIn][][]int
		shapes{true, true, true, true}.find([]byte(text), 0, len(text), func(rule, start, end int) {
			got[rule] = append(got[rule], []int{start, end})
		})
		for rule, re := range defined {
			want[rule] = re.FindAllStringIndex(text, -1)
		}
		return cmp.Diff(want, got)
	}
}

func TestRulesAgreeWithRegexps(t *testing.T) {
	differ := agreesWithRegexps()
	parts := rapid.SampledFrom([]string{
		"Bearer ", "bearer", "TOKEN", "token=", "passWord", "api", "_", "-", "key", ":", "=", `"`, "'", " ", "\n", ".",
		"eyJ", "eyJabcdefgh.", "abcdefgh.", "abcdefgh", "x", "+", "+1", "0", "555", "01001", "(", ")", "é",
	})
	property.Check(t, func(t *rapid.T) {
		if diff := differ(strings.Join(rapid.SliceOfN(parts, 100, 400).Draw(t, "parts"), "")); diff != "" {
			t.Fatal(diff)
		}
	})
}

func FuzzRules(f *testing.F) {
	f.Add("Bearer abcdefghijkl token: 'abcdefghijklmnop' +1 555 010 0199 eyJabcdefgh.abcdefgh.abcdefgh \\u00e9%41\x1b[m")
	differ, s := agreesWithRegexps(), standard(f)
	f.Fuzz(func(t *testing.T, text string) {
		// regexp folds these two into k and s, and the rules do not.
		if diff := differ(text); diff != "" && !strings.ContainsAny(text, "\u212a\u017f") {
			t.Fatal(diff)
		}
		if len(s.Text(text)) == 0 && s.Redact(text) != text {
			t.Fatal("text without a hit was redacted")
		}
	})
}

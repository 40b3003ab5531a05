package mask

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMask(t *testing.T) {
	const canary = "canary-7f3a9c1e"
	for _, tc := range []struct {
		name       string
		secrets    []string
		text, want string
	}{
		{"no secrets", nil, "text", "text"},
		{"empty secret", []string{""}, "text", "text"},
		{"plain, twice", []string{canary}, "a " + canary + " b " + canary, "a <secret 0> b <secret 0>"},
		{"near miss", []string{canary}, "canary-7f3a9c1f", "canary-7f3a9c1f"},
		{"short", []string{"pw"}, "a pw, 7077", "a <secret 0>, 7077"},
		{"overlapping", []string{"abcdefgh12", "gh12345678"}, "<abcdefgh12345678>", "<<secret 0>>"},
		{"one inside another", []string{"7f3a9c1e", canary}, canary, "<secret 1>"},
		{"part of the placeholder", []string{"secret"}, "a secret", "a <secret 0>"},
		{"dressed as a placeholder", []string{canary}, "<secret " + canary + ">", "<secret <secret 0>>"},
		{"base64", []string{canary + "!"}, "x Y2FuYXJ5LTdmM2E5YzFlIQ== y", "x <secret 0> y"},
		{"base64 after other bytes", []string{canary}, "Basic dTpjYW5hcnktN2YzYTljMWU=", "Basic dTp<secret 0>"},
		{"base64 in a YAML block", []string{canary}, "  " + strings.Repeat("A", 56) + "Y2FuYXJ5\n  LTdmM2E5YzFl\n", "  " + strings.Repeat("A", 56) + "<secret 0>\n"},
		{"hex", []string{canary}, "0x63616E6172792D3766336139633165.", "0x<secret 0>."},
		{"percent", []string{"p@ss word/1"}, "?a=p%40ss+word%2f1&b=%70%40ss%20word/1", "?a=<secret 0>&b=<secret 0>"},
		{"JSON", []string{`pa"ss<😀>é`}, `{"a":"pa\"ss\u003c\ud83d\ude00>\u00E9"}`, `{"a":"<secret 0>"}`},
		{"JSON in JSON", []string{`pa"ss%41word`}, `"\"pa\\\"ss%41word\""`, `"\"<secret 0>\""`},
		{"HTML", []string{`p&s<"w'd>é`}, `<i>p&amp;s&lt;&quot;w&#39;d&#x3E;&#233;</i> &x; &#;`, "<i><secret 0></i> &x; &#;"},
		{"JSON in HTML", []string{`pa"ss&word`}, `&quot;pa\&quot;ss&amp;word&quot;`, "&quot;<secret 0>&quot;"},
		{"doubled quotes", []string{`it's "pw"`}, `"it's ""pw""" 'it''s "pw"' 'it'\''s "pw"'`, `"<secret 0>" '<secret 0>' '<secret 0>'`},
		{"quoted for the shell", []string{"it's a'secret"}, `'it'\''s a'\''secret'`, "'<secret 0>'"},
		{"printf %q", []string{"it's a'$ecret"}, `x it\'s\ a\'\$ecret`, "x <secret 0>"},
		{"quotes in a row and at the ends", []string{"'it''s secret'"}, `\''it'\'\''s secret'\'`, "<secret 0>"},
		{"other letter case", []string{"Canary-7F3a", "Pw"}, "canary-7f3a.example CANARY-7F3A pw", "<secret 0>.example <secret 0> pw"},
		{"accents as other systems write them", []string{"ca\u00f1ary-7f3a"}, "can\u0303ary-7f3a ca\xf1ary-7f3a", "<secret 0> <secret 0>"},
		{"from a file", []string{canary + "\r\n"}, "Y2FuYXJ5LTdmM2E5YzFl", "<secret 0>"},
		{"Go quoting", []string{"pass\x01\xff\a😀"}, `"pass\x01\xff\a\U0001f600"`, `"<secret 0>"`},
		{"colour", []string{canary}, "\x1b[1mcanary\x1b(B\x1b[m-7f3a\x1b[38;5;1m9c1e\x1b[0m", "\x1b[1m<secret 0>\x1b[0m"},
		{"quoted colour", []string{canary}, `"canary\x1b[0m-7f3a9c1e"`, `"<secret 0>"`},
		{"UTF-16", []string{"abcd"}, "a\x00b\x00c\x00d\x00", "<secret 0>"},
		{"lines", []string{"{\n  first line\r\nsecond\n}"}, "+ second\n- first line\n{}", "+ <secret 0>\n- <secret 0>\n{}"},
		{"cut off", []string{canary}, `got "id canary-7f…" and c…`, `got "id <secret 0>…" and c…`},
		{"cut off in an escape", []string{"canary<7f3a"}, `"canary\u00…`, `"<secret 0>…`},
		{"cut off after an escape", []string{`can"ary-7f3a`}, `"can\"ary…"`, `"<secret 0>…"`},
		{"cut off base64", []string{canary}, "Y2FuYXJ5LT…", "<secret 0>…"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var m Masker
			for i, secret := range tc.secrets {
				m.Add(fmt.Sprint(i), secret)
			}
			got := m.Mask(tc.text)
			if got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
			if again := m.Mask(got); again != got {
				t.Errorf("masking %q again gave %q", got, again)
			}
		})
	}
}

func TestFind(t *testing.T) {
	wrapped := strings.Repeat("QUFB", 17) + "Y2FuYXJ5\r\nLTdmM2E5YzFl"
	got := NewSet("other-secret", "canary-7f3a9c1e").Find("canary-7f3a9c1e other%2Dsecret canary… " + wrapped)
	want := []Match{{1, 0, 15, ""}, {0, 16, 30, "percent escapes"}, {1, 109, 131, "base64"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestManySecretsAtOnce(t *testing.T) {
	var m Masker
	var wg sync.WaitGroup
	for worker := range 4 {
		wg.Go(func() {
			for i := range 500 {
				label := fmt.Sprintf("%d.%03d", worker, i)
				m.Add("shared", "the-shared-one")
				m.Add(label, "canary-token-"+label)
				got := m.Mask("the-shared-one canary-token-" + label)
				if want := "<secret shared> <secret " + label + ">"; got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			}
		})
	}
	wg.Wait()
}

func FuzzMask(f *testing.F) {
	f.Add("p&ss\"word%41", `a p&amp;ss\&quot;word%41 &#x; \u00e9 %zz`+"\x1b[1m")
	f.Fuzz(func(t *testing.T, secret, text string) {
		secret = "Qz" + secret + "Kv9000" // which no placeholder holds
		var m Masker
		m.Add("x", secret)
		got := m.Mask(text + secret + text)
		if strings.Contains(got, secret) && !strings.Contains(secret, "<secret x>") || m.Mask(got) != got {
			t.Fatalf("got %q, and then %q", got, m.Mask(got))
		}
	})
}

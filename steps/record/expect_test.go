package record

import (
	"strings"
	"testing"
	"time"

	"cliplan/lang"
)

func TestContent(t *testing.T) {
	run := reading{
		names: []name{{"/tmp/c/root", at.Ref("root")}},
		hide:  findSecrets(Request{}).hide, now: time.Date(2031, 5, 6, 7, 8, 9, 0, time.UTC),
	}
	for _, row := range []struct{ name, first, second, want string }{
		{"the same", "a\nb\n", "a\nb\n", `"a\nb\n"`},
		{"the folder", "in /tmp/c/root/x", "in /tmp/c/root/x", `"in ${root}/x"`},
		{"a number with a label and a unit", "time=12ms", "time=7ms", `matching("^time=[\\d.]+ms$")`},
		{"an id of any alphabet", "ord_a-B9", "ord_Zz+1", `matching("^ord_\\S+$")`},
		{"a long hex id", "(0a1b2c3d)", "(ffee0011)", `matching("^\\([0-9a-f]+\\)$")`},
		{"more words", "a b c.", "a x y c.", `matching("^a .* c\\.$")`},
		{"today, twice", "2031-05-06", "2031-05-06", `matching("^\\d{4}-\\d\\d-\\d\\d$")`},
		{"this minute", "at 07:08, not 09:30", "at 07:08, not 09:30", `matching("^at \\d\\d:\\d\\d, not 09:30$")`},
		{"a key with no name", "k Zq8xW3mN7pL2vB9cR4tY6uJ1", "k Zq8xW3mN7pL2vB9cR4tY6uJ1", `matching("^k .+$")`},
		{"a long name and a digest", "describeEc2InstanceV2 3f786850e387550fdab836ed", "describeEc2InstanceV2 3f786850e387550fdab836ed", `"describeEc2InstanceV2 3f786850e387550fdab836ed"`},
		{"today in words", "on Tue May 06 2031", "on Tue May 06 2031", `matching("^on (?:\\pL+,? )?\\pL+ \\d+,? \\d{4}$")`},
		{"today with slashes", "5/6/2031", "5/6/2031", `matching("^\\d+[/.]\\d+[/.]\\d{4}$")`},
		{"another day in words", "9 May 2031", "9 May 2031", `"9 May 2031"`},
		{"another day", "2020-05-06", "2020-05-06", `"2020-05-06"`},
		{"one line of several", "a\nn 1\r\n", "a\nn 2\r\n", `as_lines(["a", matching("^n [\\d.]+$")])`},
		{"another order", "a\nb\n", "b\na\n", `as_lines(unordered(["a", "b"]))`},
		{"more lines", "a\nb\n", "c\na\nd\n", `as_lines(containing("a"))`},
		{"a secret, twice", "password: sesame", "password: sesame", `matching("^password: .+$")`},
		{"a secret of several words", `password = "correct horse"`, `password = "correct horse"`, `matching("^password = \".+\"$")`},
		{"a secret in a tag", "<password>sesame</password>", "<password>sesame</password>", `matching("^<password>.+</password>$")`},
		{"a secret after a space", "login y password hunter22", "login y password hunter22", `matching("^login y password .+$")`},
		{"prose about secrets", "password changed; key: user.email; tokens: 1200", "password changed; key: user.email; tokens: 1200", `"password changed; key: user.email; tokens: 1200"`},
		{"keys that hint at secrets", `{"tokens":["hunter22"],"secretValue":"hunter22","token_id":"ab12cd34","key":"a"}`, `{"tokens":["hunter22"],"secretValue":"hunter22","token_id":"ab12cd34","key":"a"}`,
			`as_json({ tokens = of_type("list"), secretValue = of_type("string"), token_id = "ab12cd34", key = "a" })`},
		{"a private key", "-----BEGIN PRIVATE KEY-----\nabc\n", "-----BEGIN PRIVATE KEY-----\nabc\n", `of_type("string")`},
		{"other bytes", "\xff\x00", "\xfe\x00", `of_type("string")`},
		{"keys that are ids", `{"a":1,"x1":2}`, `{"a":1,"x2":2}`, `as_json(subset({ a = 1 }))`},
		{"lists", `[[1,2],[1],3]`, `[[2,1],[1,1],null]`, `as_json([unordered([1, 2]), of_type("list"), anything()])`},
		{"a measurement", `{"elapsed_ms":0,"count":0}`, `{"elapsed_ms":0,"count":0}`, `as_json({ elapsed_ms = of_type("number"), count = 0 })`},
	} {
		if got := lang.PrintExpr(generaliser{run, run}.content([]string{row.first, row.second})); got != row.want {
			t.Errorf("%s:\n got %s\nwant %s", row.name, got, row.want)
		}
	}
}

func TestSecretsOfArguments(t *testing.T) {
	environ := []string{"MY_PASSWORD=abc123", "DB_PWD=hunter22x", "DATABASE_URL=db://ada:pw4url99@db.invalid", "USE_TOKEN=true"}
	for _, row := range []struct {
		args []string
		want string
	}{
		{[]string{"--api-key", "abc"}, `["--api-key", var.api_key]`},
		{[]string{"--token=abc", "--token=def"}, `["--token=${var.token}", "--token=${var.token_2}"]`},
		{[]string{"set", "password", "open sesame"}, `["set", "password", var.password]`},
		{[]string{"-H", "Authorization: Bearer 0123456789abcdef"}, `["-H", "Authorization: Bearer ${var.secret}"]`},
		{[]string{"db://ada:sesame@example.invalid"}, `["db://ada:${var.secret}@example.invalid"]`},
		{[]string{"--key", "abc123def456", "--pass", "abcdefgh", "-u", "ada:open-sesame"}, `["--key", var.key, "--pass", var.pass, "-u", "ada:${var.password}"]`},
		{[]string{"--key", "user.email", "--auth", "basic", "-u", "1000:1000"}, `["--key", "user.email", "--auth", "basic", "-u", "1000:1000"]`},
		{[]string{"login", "Xk29dLq0Zp7Vb3Nw8Rt5Yh"}, `["login", var.secret]`},
		{[]string{"mysql", "-psesame", "-p", "shop"}, `["mysql", "-p${var.password}", "-p", "shop"]`},
		{[]string{"docker", "login", "-p", "sesame"}, `["docker", "login", "-p", var.password]`},
		{[]string{"ssh", "-p", "2222", "-print", "--pin", "1.2.3", "--no-password", "list"}, `["ssh", "-p", "2222", "-print", "--pin", "1.2.3", "--no-password", "list"]`},
		{[]string{"--otp", "481516", "TOKEN_PROD=hunter22", "--token-file", "a1.txt"}, `["--otp", var.otp, "TOKEN_PROD=${var.token}", "--token-file", "a1.txt"]`},
		{[]string{"-uada:open-sesame", "--user=bo:other-sesame"}, `["-uada:${var.password}", "--user=bo:${var.password_2}"]`},
		{[]string{"https://x.invalid/?key=0123abcd&a=b"}, `["https://x.invalid/?key=${var.secret}&a=b"]`},
		{[]string{"https://0123456789abcdef@x.invalid"}, `["https://${var.secret}@x.invalid"]`},
		{[]string{"-H", "X-Auth: 0123abcd", "Cookie: a=1; sid=2"}, `["-H", "X-Auth: ${var.secret}", "Cookie: ${var.secret_2}"]`},
		{[]string{"sh", "-c", "shop --password sesame list"}, `["sh", "-c", "shop --password ${var.secret} list"]`},
		{[]string{"abc123", "hunter22x", "pw4url99", "true"}, `[var.my_password, var.db_pwd, var.password, "true"]`},
		{[]string{"token", "list", "--max-tokens", "5", "--token", "--json"}, `["token", "list", "--max-tokens", "5", "--token", "--json"]`},
	} {
		if got := lang.PrintExpr(at.List(findSecrets(Request{Args: row.args, Environ: environ}).exprs(row.args)...)); got != row.want {
			t.Errorf("%q:\n got %s\nwant %s", row.args, got, row.want)
		}
	}
}

func FuzzHide(f *testing.F) {
	f.Add(`{"token": "Bearer abc", "url": "db://a:b@c"} --pass 'x y' <key>`)
	hide := findSecrets(Request{}).hide
	f.Fuzz(func(t *testing.T, text string) {
		const secret = "Zq8xW3mN7pL2vB9cR4tY6uJ1"
		if hidden := hide(text + "\n" + secret); strings.Contains(hidden, secret) {
			t.Errorf("got %q", hidden)
		}
		for i := range strings.Fields(text) {
			secretArgument(strings.Fields(text), i)
		}
	})
}

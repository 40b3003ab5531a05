package steps

import "testing"

func TestSecretOf(t *testing.T) {
	for _, row := range []struct{ name, text, want string }{
		{"GITHUB_TOKEN", "abcdefgh", "abcdefgh"},
		{"PGPASSWORD", "abcdefgh", "abcdefgh"},
		{"DB_PWD", "abcdefgh", "abcdefgh"},
		{"TOKEN_PROD", "abcd1234", "abcd1234"},
		{"DATABASE_URL", "postgres://ada:abcd1234@db.invalid/shop", "abcd1234"},
		{"DATABASE_URL", "postgres://postgres:postgres@db.invalid/shop", ""}, // a word that output holds anyway
		{"GITHUB_TOKEN", "short", ""},
		{"PWD", "/home/ada/shop", ""},
		{"TOKEN_TYPE", "bearer256", ""},
		{"TOKENIZERS_PARALLELISM", "disabled", ""},
		{"PATH", "bin:usr/bin", ""},
	} {
		if got := SecretOf(row.name, row.text); got != row.want {
			t.Errorf("%s=%s: got %q, want %q", row.name, row.text, got, row.want)
		}
	}
}

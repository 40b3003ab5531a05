package steps

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"cliplan/steps/security/leak"
)

// wordsOf splits a name in snake case, kebab case or camel case, and lowers its words.
func wordsOf(name string) []string {
	var spaced strings.Builder
	before := ' '
	for _, c := range name {
		if unicode.IsLower(before) && unicode.IsUpper(c) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(c))
		before = c
	}
	return strings.FieldsFunc(spaced.String(), func(c rune) bool { return !unicode.IsLetter(c) })
}

// SecretWord returns the word by which the name of a variable, a flag or a key says that
// text is a secret, or "". The less the name says, the more text must look like one.
func SecretWord(name, text string) string {
	words := wordsOf(name)
	if len(words) == 0 || words[0] == "no" {
		return ""
	}
	last, long := words[len(words)-1], len(text) >= leak.ShortestCanary
	if last == "key" && len(words) > 1 && slices.Contains([]string{"api", "access", "private", "secret"}, words[len(words)-2]) {
		return words[len(words)-2] + "_key"
	}
	sure := func(word string) string {
		for _, ending := range []string{"secret", "password", "passwd", "passphrase", "passcode", "token", "credential", "credentials", "apikey", "authorization", "cookie", "jwt"} {
			if strings.HasSuffix(word, ending) {
				return ending
			}
		}
		return ""
	}
	switch {
	case sure(last) != "":
		return sure(last)
	case slices.Contains([]string{"auth", "pass", "pwd", "pat"}, last) && long && !filepath.IsAbs(text),
		slices.Contains([]string{"otp", "totp", "pin"}, last) && len(text) >= 4 && strings.Trim(text, "0123456789") == "",
		slices.Contains([]string{"key", "sig", "signature"}, last) && Opaque(text, leak.ShortestCanary):
		return last
	case slices.Contains([]string{"id", "ids", "name", "file", "path", "dir", "type", "count", "at"}, last) || !Opaque(text, leak.ShortestCanary):
		return ""
	}
	for _, word := range words { // as in TOKEN_PROD, or a list of tokens
		if word == "key" {
			return word
		} else if found := sure(strings.TrimSuffix(word, "s")); found != "" {
			return found
		}
	}
	return ""
}

// Opaque reports whether text is one word of at least some length, with letters and digits.
func Opaque(text string, length int) bool {
	return len(text) >= length && !strings.ContainsAny(text, " ./\\") && strings.ContainsFunc(text, unicode.IsLetter) && strings.ContainsFunc(text, unicode.IsDigit)
}

// SecretOf returns the secret in an environment variable, which is its value or the
// password of a URL; or "" if there is none that would not turn up by chance.
func SecretOf(name, text string) string {
	if address, err := url.Parse(text); err == nil && address.User != nil {
		if password, _ := address.User.Password(); Opaque(password, leak.ShortestCanary) {
			return password
		}
	}
	upper := strings.ToUpper(name)
	if len(text) < leak.ShortestCanary || filepath.IsAbs(text) || !strings.Contains(upper, "SECRET") && !strings.HasSuffix(upper, "_KEY") && SecretWord(name, text) == "" {
		return ""
	}
	return text
}

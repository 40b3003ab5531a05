package record

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"cliplan/steps"
	"cliplan/steps/security/leak"
)

// secretsIn returns what is or looks like a secret in text.
func secretsIn(text string) []string {
	found := labelledSecrets(text)
	for _, word := range keyText().FindAllString(text, -1) {
		if looksRandom(word) {
			found = append(found, word)
		}
	}
	return found
}

// secretForm matches a secret by a fixed word before it, or by its own form. The group that took part is the secret.
var secretForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i:(?:bearer|basic) +([\w.~+/=-]{12,}))` +
		`|(?i:cookie: *([^\r\n"']*=[^\r\n"']+))` +
		`|://[^\s/:@]*:([^\s/@]+)@|://([\w-]{16,})@` +
		`|hooks\.slack\.com/services/([\w/]+)|discord\.com/api/webhooks/([\w/-]+)` +
		`|\b((?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k[-_]|AIza)[\w-]{16,}|npm_[A-Za-z0-9]{20,}|A[KS]IA[0-9A-Z]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})` +
		`|(?s:(-----BEGIN [A-Z ]*PRIVATE KEY.*))`)
})

// A name that may be a secret's, with what parts it from its value; and that value.
var (
	labelText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)([\w-]*(?:secret|pass|token|credential|key|auth|cookie|jwt|otp|pin|pwd|pat|sig)[\w-]*)(["']? *[:=] *|>| +)`)
	})
	valueText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^["']?(?i:bearer|basic|token) +([^\s"']+)|^"([^"\n]+)"|^'([^'\n]+)'|^["']?([^\s"',;&\\<]+)`)
	})
)

// labelledSecrets returns the secrets that text itself declares to be such.
func labelledSecrets(text string) (found []string) {
	const shortest, longest = 4, 8 << 10
	for _, groups := range secretForm().FindAllStringSubmatch(text, -1) {
		found = append(found, cmp.Or(groups[1:]...))
	}
	for _, span := range labelText().FindAllStringSubmatchIndex(text, -1) {
		groups := valueText().FindStringSubmatch(text[span[1]:min(len(text), span[1]+longest)])
		if groups == nil {
			continue
		}
		name, held := text[span[2]:span[3]], cmp.Or(groups[1:]...)
		prose := text[span[3]:span[1]] == " " && name[0] != '-' && !steps.Opaque(held, leak.ShortestCanary)
		if len(held) >= shortest && !strings.ContainsAny(held[:1], "$<{[-") && !prose && steps.SecretWord(name, held) != "" {
			found = append(found, held)
		}
	}
	return found
}

// secretArgument returns the secret that the word at an index of a command is or ends in,
// going by the flag that it belongs to, and what to call that; or "".
func secretArgument(command []string, i int) (kind, text string) {
	flag, text, joined := strings.Cut(command[i], "=")
	switch word := command[i]; {
	case len(word) > 2 && word[0] == '-' && (word[1] == 'u' || word[1] == 'p'):
		flag, text = word[:2], word[2:]
	case joined && !strings.ContainsAny(flag, " ?") && steps.SecretWord(flag, text) != "" || flag == "--user":
	case i > 0 && !strings.HasPrefix(word, "-") && !strings.ContainsAny(command[i-1], "= "):
		flag, text = command[i-1], word
	default:
		return "", ""
	}
	uses := func(programs ...string) bool {
		return slices.ContainsFunc(command[:i], func(word string) bool { return slices.Contains(programs, filepath.Base(word)) })
	}
	_, password, _ := strings.Cut(text, ":")
	switch attached := text != command[i]; {
	case (flag == "-u" || flag == "--user") && len(password) >= leak.ShortestCanary && password[0] != '/':
		return "password", password
	case flag == "-p" && (attached && uses("mysql", "mysqldump", "mariadb") || uses("sshpass", "login")), flag == "-a" && uses("redis-cli"):
		return "password", text
	case attached || strings.HasPrefix(flag, "-") || len(text) >= leak.ShortestCanary:
		return steps.SecretWord(flag, text), text
	}
	return "", ""
}

// keyText matches what may be a key that has neither a name nor a known form.
var keyText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9][\w+/-]{15,}={0,2}`) })

// looksRandom reports whether text mixes the letter cases as chance does and names do
// not. Text in one case is left alone: it is more often a digest or an id, and worth checking.
func looksRandom(text string) bool {
	var upper, lower, digits, inWords, run int
	for _, c := range text + "." {
		switch {
		case unicode.IsLower(c):
			lower, run = lower+1, run+1
			continue
		case unicode.IsUpper(c):
			upper++
		case unicode.IsDigit(c):
			digits++
		}
		if run >= 3 {
			inWords += run
		}
		run = 0
	}
	n := len(text)
	return 5*min(upper, lower) >= n && 5*inWords < 2*n && 7*(upper+lower+digits) >= 6*n && (digits > 0 || n >= 32)
}

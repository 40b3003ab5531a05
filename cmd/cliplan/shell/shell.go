// Package shell is the shells' side of completion. Each script hands the line so
// far to `cliplan __complete`, and reads back what Write prints. What to offer is
// the caller's to say.
package shell

import (
	"embed"
	"fmt"
	"io"
	"strings"
	"unicode"

	"cliplan/lang/phrase"
)

//go:embed cliplan.*
var scripts embed.FS

// Script returns the completion script for a shell, or nil.
func Script(name string) []byte {
	text, _ := scripts.ReadFile("cliplan." + name)
	return text
}

// Words splits the start of a command line as a shell would, and expands nothing.
// The last word is the one being typed: it may be empty, or lack its closing quote.
func Words(line string) []string {
	var words []string
	var word strings.Builder
	var quote rune
	started, escaped := false, false
	for _, r := range line {
		switch {
		case escaped:
			if quote == '"' && !strings.ContainsRune("\"\\$`", r) {
				word.WriteByte('\\')
			}
			word.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'':
			started, escaped = true, true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			started, quote = true, r
		case quote == 0 && unicode.IsSpace(r):
			if started {
				words = append(words, word.String())
			}
			word.Reset()
			started = false
		default:
			word.WriteRune(r)
			started = true
		}
	}
	return append(words, word.String())
}

// A Choice is one word to offer.
type Choice struct{ Word, Doc string }

// Write prints the word being typed, and then a line for each choice that would
// finish it. The choices are for what follows lead, such as "--only=". With none,
// the scripts offer files.
func Write(w io.Writer, typed, lead string, choices []Choice) {
	fmt.Fprintln(w, typed)
	seen := map[string]bool{}
	for _, c := range choices {
		if word := lead + c.Word; strings.HasPrefix(word, typed) && !seen[word] && !strings.ContainsFunc(word, unicode.IsControl) {
			seen[word] = true
			fmt.Fprintf(w, "%s\t%s\n", word, phrase.OneLine(c.Doc))
		}
	}
}

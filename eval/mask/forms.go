package mask

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// shortestEncoded is the shortest encoded form worth looking for: the hex of a
// one-letter secret is in every timestamp.
const shortestEncoded = 6

// A needle is one spelling of a secret. Encodings with a fixed spelling become
// needles; those that leave the writer a choice for each character are undone
// by Decode instead.
type needle struct {
	text     string
	secret   int
	encoding string
}

// needles returns the spellings of a secret, and of each of its lines that has
// at least shortestLine bytes.
func needles(index int, secret string, shortestLine int) []needle {
	if secret == "" {
		return nil
	}
	all := []needle{{secret, index, ""}}
	// A secret read from a file ends in a line break, which the program that uses it drops.
	if trimmed := strings.TrimSpace(secret); trimmed != secret && len(trimmed) >= headSize {
		all = append(all, needles(index, trimmed, shortestLine)...)
	}
	if strings.Contains(secret, "\n") {
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); len(line) >= shortestLine {
				all = append(all, needle{line, index, ""})
			}
		}
	}
	add := func(encoding string, texts ...string) {
		for _, text := range texts {
			if len(text) >= shortestEncoded && text != secret {
				all = append(all, needle{text, index, encoding})
			}
		}
	}
	add(percent, strings.ReplaceAll(secret, " ", "+"))
	for _, quoted := range [...][2]string{{`"`, `""`}, {`'`, `''`}, {`'`, `'\''`}, {`'`, `'"'"'`}} { // CSV, YAML, SQL and the shell
		add("quoting", strings.ReplaceAll(secret, quoted[0], quoted[1]))
		// A shell may join quotes that follow each other, and spells those at either end in its own way.
		if inner := strings.Trim(secret, "'"); quoted[1] == `'\''` && strings.Contains(inner, "'") {
			inner = strings.ReplaceAll(inner, "'", quoted[1])
			add("quoting", inner, strings.ReplaceAll(inner, `''\`, `\`))
		}
	}
	add("another Unicode form", norm.NFC.String(secret), norm.NFD.String(secret))
	if old, err := charmap.Windows1252.NewEncoder().String(secret); err == nil {
		add("Windows-1252", old)
	}
	for _, alphabet := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		for shift := range 3 {
			// The characters at either end also hold bits of the neighbouring
			// bytes, so only those between them are certain.
			text := alphabet.EncodeToString(append(make([]byte, shift), secret...))
			first, last := (shift*8+5)/6, (shift+len(secret))*8/6
			add("base64", text[first:max(first, last)], text[first:], strings.TrimRight(text[first:], "="))
		}
	}
	digits := hex.EncodeToString([]byte(secret))
	add("hex", digits, strings.ToUpper(digits), fmt.Sprintf("% x", secret), fmt.Sprintf("% X", secret))
	var little, big []byte
	for _, unit := range utf16.Encode([]rune(secret)) {
		little = binary.LittleEndian.AppendUint16(little, unit)
		big = binary.BigEndian.AppendUint16(big, unit)
	}
	add("UTF-16", string(little), string(big))
	return all
}

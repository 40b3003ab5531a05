// Package mask finds known secrets in text, however a program wrote them out,
// and hides them. A Set says where they are; a Masker replaces them. Both see
// the same forms: base64 at any alignment, hex, UTF-16, percent, backslash and
// HTML escapes, doubled quotes, and text split by colour codes. Guessing at secrets nobody declared
// is the job of the leak rules.
package mask

import (
	"bytes"
	"strings"
	"sync"
	"sync/atomic"

	"cliplan/lang/value"
)

const (
	opening = "<secret "
	// shortestPiece is the shortest line, or cut-off start, of a secret that
	// is hidden. Less gives nothing away and is common in other text.
	shortestPiece = 3
	// shortestMade is the shortest text made of a secret that is hidden. A secret
	// that is split or decoded also gives short, ordinary words.
	shortestMade = 6
)

// A Masker hides secrets. The zero value holds none and is ready to use, from
// several goroutines at once.
type Masker struct {
	used atomic.Bool

	mu           sync.RWMutex
	set          Set
	known        map[string]string // labels by secret
	placeholders []string          // by the secret's index in set
	written      map[string]bool
	widest       int                              // of the placeholders
	starts       map[[shortestPiece]byte][]needle // for secrets that were cut off
}

// Add makes Mask write secret as <secret LABEL>. The first label given for a
// secret stands. An empty secret is ignored.
func (m *Masker) Add(label, secret string) {
	if _, known := m.label(secret); known || secret == "" {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, known := m.known[secret]; known {
		return
	}
	if m.known == nil {
		m.known, m.written = map[string]string{}, map[string]bool{}
		m.starts = map[[shortestPiece]byte][]needle{}
	}
	placeholder := opening + label + ">"
	all := needles(len(m.placeholders), secret, shortestPiece)
	if len(secret) >= headSize { // as in a host name or a heading, where little of it is lost
		all = append(all, needle{strings.ToLower(secret), len(m.placeholders), ""}, needle{strings.ToUpper(secret), len(m.placeholders), ""})
	}
	for _, n := range all {
		if m.set.add(n) && len(n.text) > shortestPiece {
			start := [shortestPiece]byte([]byte(n.text[:shortestPiece]))
			m.starts[start] = append(m.starts[start], n)
		}
	}
	m.known[secret], m.written[placeholder] = label, true
	m.placeholders = append(m.placeholders, placeholder)
	m.widest = max(m.widest, len(placeholder))
	m.used.Store(true)
}

func (m *Masker) label(text string) (label string, isSecret bool) {
	if m == nil || !m.used.Load() {
		return "", false
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	label, isSecret = m.known[text]
	return label, isSecret
}

// Follow is told what a function made of a text. If that text is a secret, those in
// made become secrets with its label.
func (m *Masker) Follow(from string, made value.Value) {
	if label, isSecret := m.label(from); isSecret {
		value.EachText(made, func(text string) {
			if len(text) >= shortestMade && !strings.Contains(text, from) {
				m.Add(label, text)
			}
		})
	}
}

// Mask returns text with every secret hidden, and with it each line of a secret
// that has several and the start of one cut off before value.Ellipsis. Secrets
// that overlap are hidden together. Masking the result again changes nothing.
func (m *Masker) Mask(text string) string {
	if m == nil || !m.used.Load() {
		return text
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	var out strings.Builder
	out.Grow(len(text))
	for rest := bytesOf(text); len(rest) > 0; {
		start, end := m.nextPlaceholder(rest)
		m.hide(&out, rest[:start])
		out.Write(rest[start:end])
		rest = rest[end:]
	}
	return out.String()
}

// nextPlaceholder returns the place of the first one that Mask could have
// written, or the end of text.
func (m *Masker) nextPlaceholder(text []byte) (start, end int) {
	for ; ; start += len(opening) {
		i := bytes.Index(text[start:], []byte(opening))
		if i < 0 {
			return len(text), len(text)
		}
		start += i
		for end = start + len(opening) + 1; end <= min(len(text), start+m.widest); end++ {
			if text[end-1] == '>' && m.written[string(text[start:end])] {
				return start, end
			}
		}
	}
}

func (m *Masker) hide(out *strings.Builder, text []byte) {
	var found []Match
	Decode(text, func(v *View) {
		found = m.appendCutOff(m.set.Append(found, v), v)
	})
	if len(found) == 0 {
		out.Write(text)
		return
	}
	sortMatches(found)
	// What lies between secrets is searched again, since it can decode
	// differently on its own, which is how a second Mask will see it.
	done := 0
	for _, f := range found {
		if f.Start >= done {
			m.hide(out, text[done:f.Start])
			out.WriteString(m.placeholders[f.Secret])
		}
		done = max(done, f.End)
	}
	m.hide(out, text[done:])
}

// appendCutOff adds the longest start of a secret before each ellipsis.
func (m *Masker) appendCutOff(found []Match, v *View) []Match {
	for from := 0; ; {
		i := bytes.Index(v.Text[from:], []byte(value.Ellipsis))
		if i < 0 {
			return found
		}
		cut := from + i
		for _, end := range [...]int{cut, from + beforeBrokenEscape(v.Text[from:cut])} {
			if n, size := m.startAtEnd(v.Text[from:end]); size > 0 {
				found = append(found, v.match(n, end-size, cut))
			}
		}
		from = cut + len(value.Ellipsis)
	}
}

func (m *Masker) startAtEnd(text []byte) (n needle, size int) {
	for size = min(len(text), m.set.longest); size >= shortestPiece; size-- {
		tail := text[len(text)-size:]
		for _, n := range m.starts[[shortestPiece]byte(tail)] {
			// A few characters of base64 or hex are as likely to be other text.
			enough := n.encoding == "" || size >= shortestEncoded
			if enough && len(n.text) > size && n.text[:size] == string(tail) {
				return n, size
			}
		}
	}
	return needle{}, 0
}

// beforeBrokenEscape returns where text ends without an escape that a cut left
// unfinished, such as `\u00` or `%2`.
func beforeBrokenEscape(text []byte) int {
	from := max(0, len(text)-len(`\ud83d\ude0`))
	if i := bytes.IndexAny(text[from:], `\%`); i >= 0 {
		return from + i
	}
	return len(text)
}

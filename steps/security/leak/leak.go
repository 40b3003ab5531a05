// Package leak looks for secrets in text and in files: declared canaries in every
// form that eval/mask knows, and text shaped like a credential. What it returns
// names rules, files and lines, never the text that matched. Whatever it could
// not read is an error and never a clean result. It knows nothing of plans.
package leak

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"cliplan/eval/mask"
	"cliplan/lang"
)

// RulesVersion changes when a built-in rule comes to match other text.
const RulesVersion = 1

// ShortestCanary is the fewest characters a canary may have. A shorter one
// would turn up by chance.
const ShortestCanary = 8

// A Policy says what counts as a leak.
type Policy struct {
	Rules    []string // built-in rules, from RuleNames
	Patterns []Pattern
	Canaries []string // the first is the rule canary-1
	Secrets  []Secret
	Waivers  []Waiver
}

// A Secret is a canary whose rule has a name. One that is too short to be a canary is left out.
type Secret struct{ Name, Text string }

// A Pattern is a rule of the user's own: a regular expression that is tried on each line.
type Pattern struct{ Name, Regexp string }

// A Waiver accepts one exact text wherever it is found, or only in some files.
type Waiver struct {
	SHA256 string // of the text that matched, in hex
	Rule   string // or empty, for any
	File   string // a glob; or empty, for any
}

// A Hit is a rule firing on a line. There is at most one for each rule and line.
type Hit struct {
	Rule     string
	Line     int    // from 1; 0 is a file's name
	Encoding string // how the text was hidden, or empty
	// SHA256 is what a Waiver needs. It is empty for a canary, and where the text
	// could be worked out from it by trying every value, as a phone number could.
	SHA256 string
}

// A Scanner applies one policy. It is safe for concurrent use.
type Scanner struct {
	names    []string // of all rules: the built-in ones, the patterns, the canaries
	shapes   shapes
	patterns []pattern
	canaries func() *mask.Set // not made for a policy that is only checked
	declared []string
	waivers  []Waiver
	waiving  map[[sha256.Size]byte][]int // the waivers of each digest
}

// New checks a policy and prepares it.
func New(p Policy) (*Scanner, error) {
	s := &Scanner{names: RuleNames(), declared: slices.Clone(p.Canaries), waivers: p.Waivers, waiving: map[[sha256.Size]byte][]int{}}
	for _, name := range p.Rules {
		rule := slices.Index(s.names, name)
		if rule < 0 {
			return nil, fmt.Errorf("there is no leak rule %q%s", name, lang.Suggest(name, s.names))
		}
		s.shapes[rule] = true
	}
	for _, own := range p.Patterns {
		compiled, err := compile(own.Regexp)
		switch {
		case err != nil:
			return nil, fmt.Errorf("rule %q: %w", own.Name, err)
		case own.Name == "" || slices.Contains(s.names, own.Name) || strings.HasPrefix(own.Name, "canary-"):
			return nil, fmt.Errorf("rule %q needs a name of its own", own.Name)
		}
		s.names, s.patterns = append(s.names, own.Name), append(s.patterns, compiled)
	}
	for i, canary := range p.Canaries {
		if n := utf8.RuneCountInString(canary); n < ShortestCanary {
			return nil, fmt.Errorf("canary %d has %d characters; it needs at least %d, or it would turn up by chance", i+1, n, ShortestCanary)
		}
		s.names = append(s.names, "canary-"+strconv.Itoa(i+1))
	}
	for _, secret := range p.Secrets {
		if utf8.RuneCountInString(secret.Text) >= ShortestCanary {
			s.names, s.declared = append(s.names, secret.Name), append(s.declared, secret.Text)
		}
	}
	s.canaries = sync.OnceValue(func() *mask.Set { return mask.NewSet(s.declared...) })
	if len(p.Rules)+len(p.Patterns)+len(s.declared) == 0 {
		return nil, fmt.Errorf("there is nothing to look for: give a rule or a canary")
	}
	for i, w := range p.Waivers {
		digest, err := hex.DecodeString(w.SHA256)
		if err != nil || len(digest) != sha256.Size {
			return nil, fmt.Errorf("a waiver's sha256 must be 64 hex digits: the hash of the text, not the text")
		}
		if w.Rule != "" && !slices.Contains(s.names, w.Rule) {
			return nil, fmt.Errorf("a waiver names the rule %q, which there is not%s", w.Rule, lang.Suggest(w.Rule, s.names))
		}
		if err := lang.CheckGlob(w.File); err != nil {
			return nil, fmt.Errorf("a waiver's file, %q: %w", w.File, err)
		}
		key := [sha256.Size]byte(digest)
		s.waiving[key] = append(s.waiving[key], i)
	}
	return s, nil
}

// Text returns the hits in a text, in order of line.
func (s *Scanner) Text(text string) []Hit {
	whole := []byte(text)
	hits, _ := s.hits("", whole, 0, len(whole))
	return onePerLine(hits)
}

// Redact returns text with each match written as <redacted RULE>, waived or not.
func (s *Scanner) Redact(text string) string {
	var out strings.Builder
	done := 0
	for _, m := range s.matches([]byte(text)) {
		if m.start >= done {
			out.WriteString(text[done:m.start] + "<redacted " + s.names[m.rule] + ">")
		}
		done = max(done, m.end)
	}
	return out.String() + text[done:]
}

// A match is one occurrence, placed in the text as it was written.
type match struct {
	rule, start, end int
	encoding         string
	text             string // decoded
}

// matches returns the occurrences in order. One that several views show is there
// once for each, the least decoded first.
func (s *Scanner) matches(text []byte) []match {
	var all []match
	var canaries []mask.Match
	mask.Decode(text, func(v *mask.View) {
		add := func(rule, start, end int) {
			m := match{rule: rule, encoding: v.Encoding, text: string(v.Text[start:end])}
			m.start, m.end = v.Source(start, end)
			all = append(all, m)
		}
		for from, to := range v.Fresh(0) {
			s.shapes.find(v.Text, from, to, add)
			for i, p := range s.patterns {
				p.find(v.Text, from, to, len(s.shapes)+i, add)
			}
		}
		canaries = s.canaries().Append(canaries, v)
	})
	for _, c := range canaries {
		all = append(all, match{len(s.shapes) + len(s.patterns) + c.Secret, c.Start, c.End, c.Encoding, s.declared[c.Secret]})
	}
	slices.SortStableFunc(all, func(a, b match) int { return a.start - b.start })
	return all
}

// hits returns what starts in text[from:to] and is not waived, with lines
// counted from there, and the index of each waiver that was used.
func (s *Scanner) hits(file string, text []byte, from, to int) (hits []Hit, waived []int) {
	line, ends := 1, map[int]int{}
	for _, m := range s.matches(text) {
		if m.start < ends[m.rule] {
			continue
		}
		if ends[m.rule] = m.end; m.start < from || m.start >= to {
			continue
		}
		line += bytes.Count(text[from:m.start], newline)
		from = m.start
		digest := sha256.Sum256([]byte(m.text))
		hit := Hit{s.names[m.rule], line, m.encoding, hex.EncodeToString(digest[:])}
		if i := slices.IndexFunc(s.waiving[digest], func(w int) bool { return s.waivers[w].covers(file, hit) }); i >= 0 {
			waived = append(waived, s.waiving[digest][i])
			continue
		}
		const guessable = 16
		if m.rule == phone || m.rule >= len(s.shapes)+len(s.patterns) || len(m.text) < guessable {
			hit.SHA256 = ""
		}
		hits = append(hits, hit)
	}
	return hits, waived
}

var newline = []byte{'\n'}

func (w Waiver) covers(file string, hit Hit) bool {
	return cmp.Or(w.Rule, hit.Rule) == hit.Rule && (w.File == "" || under(w.File, file))
}

func onePerLine(hits []Hit) []Hit {
	order := func(a, b Hit) int { return cmp.Or(a.Line-b.Line, strings.Compare(a.Rule, b.Rule)) }
	slices.SortStableFunc(hits, order)
	return slices.CompactFunc(hits, func(a, b Hit) bool { return order(a, b) == 0 })
}

package leak

import (
	"bytes"
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
)

// A pattern is a user's rule. Only lines that hold its literal go to the
// regular expression, which is some hundred times slower than looking for it.
type pattern struct {
	regexp  *regexp.Regexp
	literal literal // in every match; may be empty
}

type literal struct {
	text    string
	anyCase bool // the text is ASCII in lower case, and stands for either
}

func compile(source string) (pattern, error) {
	re, err := regexp.Compile(source)
	if err != nil {
		return pattern{}, err
	}
	if re.MatchString("") {
		return pattern{}, errors.New("its pattern matches empty text, so it would fire on every line")
	}
	tree, _ := syntax.Parse(source, syntax.Perl) // as regexp.Compile just did
	required := requiredLiteral(tree.Simplify())
	if strings.Contains(required.text, "\n") {
		return pattern{}, errors.New("its pattern needs a line break, but is tried on one line at a time")
	}
	return pattern{re, required}, nil
}

// requiredLiteral returns the longest text that it can see every match must hold.
func requiredLiteral(re *syntax.Regexp) (longest literal) {
	switch re.Op {
	case syntax.OpLiteral:
		if text := string(re.Rune); re.Flags&syntax.FoldCase == 0 {
			return literal{text, false}
		} else if len(text) == len(re.Rune) {
			return literal{strings.ToLower(text), true}
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range re.Sub {
			if l := requiredLiteral(sub); len(l.text) > len(longest.text) {
				longest = l
			}
		}
	}
	return longest
}

func (l literal) index(text []byte) int {
	if !l.anyCase {
		return bytes.Index(text, []byte(l.text))
	}
	first, last, end := l.text[0]|0x20, l.text[len(l.text)-1]|0x20, len(l.text)-1
	for i := range len(text) - end {
		if text[i]|0x20 == first && text[i+end]|0x20 == last && hasPrefixFold(text[i:], l.text) {
			return i
		}
	}
	return -1
}

// find reports the matches in the lines of text[from:to].
func (p pattern) find(text []byte, from, to, rule int, found func(rule, start, end int)) {
	// The long s and the kelvin sign are the only letters beyond ASCII that fold into it.
	if p.literal.anyCase && (bytes.Contains(text[from:to], []byte("\u017f")) || bytes.Contains(text[from:to], []byte("\u212a"))) {
		p.literal = literal{}
	}
	for from < to {
		i := p.literal.index(text[from:to])
		if i < 0 {
			return
		}
		from += bytes.LastIndexByte(text[from:from+i], '\n') + 1
		line, _, _ := bytes.Cut(text[from:to], newline)
		for _, m := range p.regexp.FindAllIndex(bytes.TrimSuffix(line, []byte{'\r'}), -1) {
			if m[1] > m[0] {
				found(rule, from+m[0], from+m[1])
			}
		}
		from += len(line) + 1
	}
}

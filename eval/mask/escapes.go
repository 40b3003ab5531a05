package mask

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const percent = "percent escapes"

// A layer is one way of escaping. Each of its escapes holds the trigger.
type layer struct {
	name    string
	trigger byte
	read    func(text []byte, at int) escape
}

var (
	colourLayer    = layer{"colour codes", 0x1b, readColour}
	backslashLayer = layer{"backslash escapes", '\\', readBackslash}
	percentLayer   = layer{percent, '%', readPercent}
	entityLayer    = layer{"HTML escapes", '&', readEntity}
	wrapLayer      = layer{"wrapped lines", '\n', readWrap}
)

// layers are undone in this order, which covers JSON inside JSON, a URL inside
// either or inside another, JSON inside a URL or a page, and coloured output in any.
var layers = [...]*layer{
	&colourLayer,
	&backslashLayer, &backslashLayer, &backslashLayer, &colourLayer,
	&entityLayer, &entityLayer, &percentLayer, &percentLayer, &backslashLayer, &colourLayer,
	&wrapLayer,
}

// An escape is a stretch of text and what it stands for. The zero value is none.
type escape struct {
	start, end int
	meaning    rune
	size       escapeSize
}

type escapeSize uint8

const (
	nothing escapeSize = iota
	oneByte
	oneRune
)

func (e escape) appendTo(out []byte) []byte {
	switch e.size {
	case oneByte:
		return append(out, byte(e.meaning))
	case oneRune:
		return utf8.AppendRune(out, e.meaning)
	}
	return out
}

// readColour reads a control sequence (ECMA-48, 5.4), or the choice of a
// character set that `tput sgr0` writes before one.
func readColour(text []byte, at int) escape {
	if at+2 >= len(text) {
		return escape{}
	}
	switch text[at+1] {
	case '(':
		return escape{start: at, end: at + 3}
	case '[':
		end := at + 2
		for end < len(text) && text[end] >= 0x20 && text[end] < 0x40 {
			end++
		}
		if end < len(text) && text[end] >= 0x40 && text[end] < 0x7f {
			return escape{start: at, end: end + 1}
		}
	}
	return escape{}
}

func readPercent(text []byte, at int) escape {
	if b, ok := number(text[at+1:], 2, 16); ok {
		return escape{at, at + 3, b, oneByte}
	}
	return escape{}
}

// readEntity reads a character reference of XML or HTML, by number or by one of XML's names.
func readEntity(text []byte, at int) escape {
	name, _, closed := bytes.Cut(text[at+1:min(len(text), at+len("&#x10ffff;"))], []byte{';'})
	if !closed || len(name) < 2 {
		return escape{}
	}
	r, ok := rune(0), true
	switch {
	case name[0] != '#':
		i := slices.Index([]string{"amp", "lt", "gt", "quot", "apos"}, string(name))
		if ok = i >= 0; ok {
			r = rune(`&<>"'`[i])
		}
	case name[1]|0x20 == 'x':
		r, ok = number(name[2:], len(name)-2, 16)
	default:
		r, ok = number(name[1:], len(name)-1, 10)
	}
	if !ok {
		return escape{}
	}
	return escape{at, at + len(name) + 2, r, oneRune}
}

// readBackslash reads the escapes of JSON, of quoted text in Go and its kin, and of a shell's word.
func readBackslash(text []byte, at int) escape {
	if at+1 == len(text) {
		return escape{}
	}
	switch c, rest := text[at+1], text[at+2:]; c {
	case 'a', 'b', 't', 'n', 'v', 'f', 'r':
		return escape{at, at + 2, '\a' + rune(strings.IndexByte("abtnvfr", c)), oneByte}
	case '0', '1', '2', '3':
		if b, ok := number(text[at+1:], 3, 8); ok {
			return escape{at, at + 4, b, oneByte}
		}
	case 'x':
		if b, ok := number(rest, 2, 16); ok {
			return escape{at, at + 4, b, oneByte}
		}
	case 'U':
		if r, ok := number(rest, 8, 16); ok {
			return escape{at, at + 10, r, oneRune}
		}
	case 'u':
		r, ok := number(rest, 4, 16)
		if !ok {
			break
		}
		if utf16.IsSurrogate(r) && len(rest) >= 10 && string(rest[4:6]) == `\u` {
			low, _ := number(rest[6:], 4, 16)
			if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
				return escape{at, at + 12, pair, oneRune}
			}
		}
		return escape{at, at + 6, r, oneRune}
	default:
		if strings.IndexByte(" !\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~", c) >= 0 {
			return escape{at, at + 2, rune(c), oneByte}
		}
	}
	return escape{}
}

// readWrap reads the line break that base64, PEM and `xxd -p` put after 76, 64
// and 60 characters, and the indent that YAML gives the next line.
func readWrap(text []byte, at int) escape {
	const narrowest = 60
	start := at
	if start > 0 && text[start-1] == '\r' {
		start--
	}
	if start < narrowest {
		return escape{}
	}
	for i := start - 1; i >= start-narrowest; i-- {
		if c := text[i]; (c|0x20)-'a' >= 26 && c-'0' >= 10 && c != '+' && c != '/' && c != '-' && c != '_' {
			return escape{}
		}
	}
	end := at + 1
	for end < len(text) && (text[end] == ' ' || text[end] == '\t') {
		end++
	}
	return escape{start: start, end: end}
}

// number reads exactly that many digits from the start of text.
func number(text []byte, digits int, base byte) (n rune, ok bool) {
	if len(text) < digits {
		return 0, false
	}
	for _, c := range text[:digits] {
		digit := c - '0'
		if digit > 9 {
			if digit = (c | 0x20) - 'a'; digit >= 6 {
				return 0, false
			}
			digit += 10
		}
		if digit >= base {
			return 0, false
		}
		n = n*rune(base) + rune(digit)
	}
	return n, true
}

package lang

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text decodes the content of a text file, honouring its byte order mark.
func Text[T string | []byte](content T) string {
	if MarkOf(content) == Unmarked { // a string then needs no copy
		return string(content)
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), []byte(content)) // bad UTF-16 becomes U+FFFD, not an error
	return string(text)
}

// A Mark names a byte order mark, for a message about another tool that does not honour it.
type Mark string

const (
	Unmarked  Mark = ""
	UTF8Mark  Mark = "UTF-8 with a byte order mark"
	UTF16Mark Mark = "UTF-16"
)

// MarkOf returns the mark that content starts with.
func MarkOf[T string | []byte](content T) Mark {
	switch head := string(content[:min(len(content), 3)]); {
	case head == "\ufeff":
		return UTF8Mark
	case strings.HasPrefix(head, "\xff\xfe"), strings.HasPrefix(head, "\xfe\xff"):
		return UTF16Mark
	}
	return Unmarked
}

// Content is the reverse of Text. Text that starts like a byte order mark gets a real one before it.
func Content(text string) []byte {
	if MarkOf(text) != Unmarked {
		text = "\ufeff" + text
	}
	return []byte(text)
}

// EncodeLike returns text in the encoding of a file's earlier content, with its byte order mark.
func EncodeLike(earlier []byte, text string) []byte {
	encoding := unicode.UTF8BOM
	switch MarkOf(earlier) {
	case Unmarked:
		return []byte(text)
	case UTF16Mark:
		encoding = unicode.UTF16(unicode.Endianness(earlier[0] == 0xff), unicode.UseBOM) // true is little-endian
	}
	content, _ := encoding.NewEncoder().Bytes([]byte(text)) // Unicode encodings take any text
	return content
}

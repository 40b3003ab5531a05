package lang

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text decodes the content of a text file, honouring its byte order mark.
func Text(content []byte) string { return string(UTF8(content)) }

// UTF8 is Text for a reader that takes bytes.
func UTF8(content []byte) []byte {
	if !marked(content) {
		return content
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // bad UTF-16 becomes U+FFFD, not an error
	return text
}

// A Mark names a byte order mark, for a message about another tool that does not honour it.
type Mark string

const (
	Unmarked  Mark = ""
	UTF8Mark  Mark = "UTF-8 with a byte order mark"
	UTF16Mark Mark = "UTF-16"
)

func markOf(content []byte) Mark {
	switch {
	case !marked(content):
		return Unmarked
	case bytes.HasPrefix(content, []byte("\ufeff")):
		return UTF8Mark
	}
	return UTF16Mark
}

// Unmark is Text for content that is already a string. It also names the mark.
func Unmark(content string) (string, Mark) {
	mark := markOf([]byte(content[:min(len(content), 4)]))
	if mark == Unmarked {
		return content, mark
	}
	return Text([]byte(content)), mark
}

// Content is the reverse of Text. Text that starts like a byte order mark gets a real one before it.
func Content(text string) []byte {
	content := []byte(text)
	if marked(content) {
		return append([]byte("\ufeff"), content...)
	}
	return content
}

func marked(content []byte) bool {
	for mark := range encodings() {
		if bytes.HasPrefix(content, []byte(mark)) {
			return true
		}
	}
	return false
}

// encodings returns the encoding that each byte order mark stands for.
func encodings() map[string]encoding.Encoding {
	return map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
}

// EncodeLike returns text in the encoding of a file's earlier content, with its byte order mark.
func EncodeLike(earlier []byte, text string) []byte {
	for mark, e := range encodings() {
		if bytes.HasPrefix(earlier, []byte(mark)) {
			content, _ := e.NewEncoder().Bytes([]byte(text)) // Unicode encodings take any text
			return content
		}
	}
	return []byte(text)
}

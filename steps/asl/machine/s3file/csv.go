package s3file

import (
	"slices"
	"strings"

	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// maxHeaders is AWS's bound on the size of the header row.
const maxHeaders = 10 << 10

// A formatError's text goes into a cause as it is.
type formatError string

func (e formatError) Error() string { return string(e) }

// A Table is a CSV file that has been checked. Its rows are decoded when they are
// asked for, so a million of them cost little more than their text.
type Table struct {
	text      string
	delimiter byte
	headers   []string
	starts    []int // of each row in text
}

// CSV reads a table. With no headers, the first row gives them.
//
// encoding/csv cannot serve: in AWS's dialect a backslash escapes a backslash, a
// quote or the delimiter, and is dropped before anything else.
func CSV(text string, delimiter byte, headers []string) (*Table, error) {
	scanner := csvScanner{text, delimiter}
	if headers == nil {
		var err error
		if headers, err = scanner.row(nil); err != nil {
			return nil, err
		}
	}
	if len(strings.Join(headers, ",")) > maxHeaders {
		return nil, formatError("CSV headers cannot be larger than 10 KiB.")
	}
	if len(slices.Compact(slices.Sorted(slices.Values(headers)))) < len(headers) {
		return nil, formatError("CSV headers cannot contain duplicates.")
	}
	// Short rows are padded, so a small file can stand for very many cells.
	lines := max(strings.Count(scanner.rest, "\n"), strings.Count(scanner.rest, "\r")) + 1
	if err := limit.ReaderValues.Check("a CSV file", lines*(len(headers)+1)); err != nil {
		return nil, err
	}
	t := &Table{text, delimiter, headers, make([]int, 0, lines)}
	var cells []string
	for {
		start := len(text) - len(scanner.rest)
		var err error
		if cells, err = scanner.row(cells[:0]); err != nil {
			return nil, err
		} else if len(cells) == 0 {
			return t, nil
		}
		t.starts = append(t.starts, start)
	}
}

// Len returns the number of rows below the headers.
func (t *Table) Len() int { return len(t.starts) }

// Row returns an object of strings. Short rows are padded and surplus cells dropped, as recorded on AWS.
func (t *Table) Row(i int) value.Value {
	scanner := csvScanner{t.text[t.starts[i]:], t.delimiter}
	cells, _ := scanner.row(make([]string, 0, 16)) // CSV has read it once
	members := make([]value.Member, len(t.headers))
	for i, header := range t.headers {
		if members[i] = value.M(header, value.String("")); i < len(cells) {
			members[i].Value = value.String(cells[i])
		}
	}
	return value.ObjectOf(members...)
}

type csvScanner struct {
	rest      string
	delimiter byte
}

// row appends the cells of the next line that is not empty, or none at the end.
func (s *csvScanner) row(cells []string) ([]string, error) {
	if s.rest = strings.TrimLeft(s.rest, "\r\n"); s.rest == "" {
		return cells, nil
	}
	for {
		cell, err := s.cell()
		if cells = append(cells, cell); err != nil || s.rest == "" || s.rest[0] != s.delimiter {
			return cells, err
		}
		s.rest = s.rest[1:]
	}
}

func (s *csvScanner) cell() (string, error) {
	text := s.rest
	var cell []byte // what lies before start, once a character has been dropped
	start, quoted, i := 0, false, 0
	drop := func() { cell, start = append(cell, text[start:i]...), i+1 }
scan:
	for ; i < len(text); i++ {
		c := text[i]
		if c != s.delimiter && c > '"' && c != '\\' {
			continue
		}
		var next byte
		if i+1 < len(text) {
			next = text[i+1]
		}
		switch {
		case c == '\\':
			if drop(); next == '\\' || next == '"' || next == s.delimiter {
				i++
			}
		case c == '"' && i > 0 && next == '"': // also in a cell without quotes around it, as in AWS's guide
			drop()
			i++
		case c == '"' && (quoted || i == 0):
			drop()
			quoted = !quoted
		case !quoted && (c == s.delimiter || c == '\n' || c == '\r'):
			break scan
		}
	}
	if s.rest = text[i:]; quoted {
		return "", formatError("Unterminated quoted field at end of CSV line.")
	}
	if len(cell) == 0 {
		return text[start:i], nil
	}
	return string(append(cell, text[start:i]...)), nil
}

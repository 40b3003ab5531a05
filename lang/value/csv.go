package value

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"

	"cliplan/lang/phrase"
)

// CSVOptions says what the text of a table does not show by itself.
type CSVOptions struct {
	Delimiter rune // 0 for the one that the header shows
	Tabs      bool // a tab in the header is the delimiter, whatever else it holds
	HeaderRow int  // the header's line, from 1; 0 for the first that is not empty
}

// A Table is decoded CSV.
type Table struct {
	Columns []string
	Rows    List  // objects of strings
	Lines   []int // where each row starts
}

const (
	csvDelimiters = ",;\t|"
	titleHint     = "if there is a title above the header, give the header's line as header_row"
)

// Parse decodes delimited text under a header. Cells are kept as written, except
// that every line ending is read as LF. Empty rows, and unnamed empty columns, are
// dropped. Text that could be read in two ways is refused, with a *SyntaxError.
func (o CSVOptions) Parse(text string) (Table, error) {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	for _, ending := range []string{"\r\r\n", "\r\n"} { // the first is from a CRLF writer on Windows in text mode
		text = strings.ReplaceAll(text, ending, "\n")
	}
	r := csvReader{text: text, line: 1, delimiter: o.Delimiter}
	if err := r.start(o); err != nil {
		return Table{}, err
	}
	return r.table()
}

type csvReader struct {
	text      string
	at, line  int // the start of a line and its number; they only move forward
	skipped   int // lines above the header
	delimiter rune
	records   *csv.Reader
}

// seek returns the offset of a line that is not above the last one sought.
func (r *csvReader) seek(line int) int {
	for ; r.line < line && r.at < len(r.text); r.line++ {
		current, _, _ := strings.Cut(r.text[r.at:], "\n")
		r.at = min(r.at+len(current)+1, len(r.text))
	}
	return r.at
}

func (r *csvReader) current() string {
	line, _, _ := strings.Cut(r.text[r.at:], "\n")
	return line
}

func (r *csvReader) fail(offset int, format string, args ...any) error {
	return SyntaxErrorAt(r.text, offset, format, args...)
}

// start finds the header and its delimiter.
func (r *csvReader) start(o CSVOptions) error {
	if err := CheckUTF8(r.text); err != nil {
		return err
	}
	if named, ok := strings.CutPrefix(strings.Trim(r.current(), `"`), "sep="); ok && len(named) == 1 && strings.Contains(csvDelimiters, named) { // Excel's
		if r.seek(2); r.delimiter == 0 {
			r.delimiter = rune(named[0])
		}
	}
	r.seek(o.HeaderRow)
	for strings.Trim(r.current(), csvDelimiters+`" `+string(r.delimiter)) == "" {
		if r.at == len(r.text) || r.line == o.HeaderRow {
			return r.fail(r.at, "expected a header of column names, but there is none here")
		}
		r.seek(r.line + 1)
	}
	r.skipped = r.line - 1
	if r.delimiter == 0 {
		if err := r.findDelimiter(o); err != nil {
			return err
		}
	}
	r.records = newRecords(r.text[r.at:], r.delimiter)
	// In `a, b, c` the space is part of the delimiter.
	header, delimiter := r.current(), string(r.delimiter)
	n := strings.Count(header, delimiter)
	r.records.TrimLeadingSpace = r.delimiter > ' ' && n > 0 && strings.Count(header, delimiter+" ") == n && r.width(r.delimiter) > 1
	return nil
}

func newRecords(text string, delimiter rune) *csv.Reader {
	records := csv.NewReader(strings.NewReader(text))
	records.Comma, records.FieldsPerRecord, records.ReuseRecord = delimiter, -1, true
	records.LazyQuotes = true // for a quote within a bare cell; next checks the quoted ones
	return records
}

// width counts the header's cells under a delimiter.
func (r *csvReader) width(delimiter rune) int {
	n, quoted := 1, false
	for _, c := range r.text[r.at:] {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '\n':
			return n
		case c == delimiter:
			n++
		}
	}
	return n
}

func (r *csvReader) findDelimiter(o CSVOptions) error {
	if r.delimiter = ','; o.Tabs {
		if r.delimiter = '\t'; r.width('\t') > 1 {
			return nil
		}
	}
	most, rival := 1, rune(0)
	for _, d := range csvDelimiters {
		if n := r.width(d); n > most {
			r.delimiter, most, rival = d, n, 0
		} else if n == most && n > 1 {
			rival = d
		}
	}
	if rival != 0 {
		return r.fail(r.at, "the header can be split at %q or at %q; say which with the option delimiter", string(r.delimiter), string(rival))
	}
	if o.HeaderRow > 0 {
		return nil
	}
	for _, d := range csvDelimiters {
		if d != r.delimiter && r.splitsRows(d, most) {
			return r.fail(r.at, "the rows are split at %q, but this line is not; %s, and if not, give the delimiter", string(d), titleHint)
		}
	}
	return nil
}

// splitsRows reports whether most of the first rows have one width under d, and
// that is more than the header's. The header then looks like a title.
func (r *csvReader) splitsRows(d rune, header int) bool {
	const sample = 50
	rows, widths := 0, map[int]int{}
	probe := csvReader{text: r.text, at: r.at, line: r.line}
	for probe.seek(probe.line+1) < len(r.text) && rows < sample {
		if strings.TrimSpace(probe.current()) == "" {
			continue
		}
		line := csvReader{text: probe.current()}
		if rows++; header == 1 || line.width(r.delimiter) != header {
			widths[line.width(d)]++
		}
	}
	for width, n := range widths {
		if width > 1 && n > 1 && 2*n >= rows {
			return true
		}
	}
	return false
}

// next returns the next record that is not empty and where it starts, or io.EOF.
func (r *csvReader) next() (cells []string, line, offset int, err error) {
	for !slices.ContainsFunc(cells, filled) {
		if cells, err = r.records.Read(); err != nil {
			return nil, 0, 0, err
		}
		for i, cell := range cells {
			row, column := r.records.FieldPos(i)
			at := min(r.seek(r.skipped+row)+column-1, len(r.text))
			if i == 0 {
				line, offset = r.line, at
			}
			if rest, quoted := strings.CutPrefix(r.text[at:], `"`); quoted {
				if rest, ok := strings.CutPrefix(rest, strings.ReplaceAll(cell, `"`, `""`)); !ok || !strings.HasPrefix(rest, `"`) {
					return nil, 0, 0, r.fail(at, `a cell that starts with a quote must end with one, and have any quote inside it doubled ("")`)
				}
			}
		}
	}
	return cells, line, offset, nil
}

func filled(cell string) bool { return strings.TrimSpace(cell) != "" }

func (r *csvReader) table() (Table, error) {
	header, headerLine, headerAt, err := r.next()
	if err == io.EOF {
		err = r.fail(r.at, "expected a header of column names, but there is none here")
	}
	if err != nil {
		return Table{}, err
	}
	header = slices.Clone(header)
	shape, needed := &Object{}, 0
	for i := range header {
		if header[i] = strings.TrimSpace(header[i]); header[i] == "" {
			continue
		}
		if shape.Index(header[i]) >= 0 {
			return Table{}, r.fail(headerAt, "two columns are named %q", Clip(header[i], 60))
		}
		shape.Set(header[i], Null{})
		needed = i + 1
	}
	t := Table{Columns: shape.Keys(), Rows: List{}, Lines: []int{}}
	for {
		cells, line, at, err := r.next()
		if err == io.EOF {
			return t, nil
		} else if err != nil {
			return Table{}, err
		}
		members := make([]Member, 0, shape.Len())
		problem := ""
		for i, cell := range cells {
			switch {
			case i < len(header) && header[i] != "":
				members = append(members, Member{header[i], String(cell)})
			case filled(cell) && i < len(header):
				problem = fmt.Sprintf("column %d has a value here, but no name in the header on line %d", i+1, headerLine)
			case filled(cell):
				needed = len(header)
				members = nil
			}
		}
		switch {
		case problem != "":
		case len(cells) < needed || members == nil:
			problem = fmt.Sprintf("this row has %s, but the header on line %d has %d", phrase.Count(len(cells), "cell"), headerLine, needed)
		case len(members) > 1 && !slices.ContainsFunc(members, func(m Member) bool { return m.Value != String(m.Key) }):
			return Table{}, r.fail(at, "this row repeats the header; remove it")
		}
		if problem != "" {
			if len(t.Rows) < 3 {
				problem += "; " + titleHint
			}
			return Table{}, r.fail(at, "%s", problem)
		}
		// Rows share the index: a shared object never gains or loses a key.
		t.Rows, t.Lines = append(t.Rows, &Object{members, shape.index}), append(t.Lines, line)
	}
}

package s3file

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cliplan/lang/seq"
)

// Delimiters are the characters that a CSVDelimiter can name, in the order of DelimiterNames.
const Delimiters = ",|;\t "

// DelimiterNames returns the values of CSVDelimiter.
func DelimiterNames() []string { return []string{"COMMA", "PIPE", "SEMICOLON", "TAB", "SPACE"} }

// CSVDoubts says where AWS reads a CSV file otherwise than a spreadsheet shows it.
// The arguments are those of CSV.
func CSVDoubts(text string, delimiter byte, headers []string) (doubts []string) {
	doubt := func(format string, args ...any) { doubts = append(doubts, fmt.Sprintf(format, args...)) }
	scanner := csvScanner{text, delimiter}
	line := func() int { return strings.Count(text[:len(text)-len(scanner.rest)], "\n") + 1 }
	var top [][]string // the first two rows that hold something
	emptyRows, firstEmpty, firstLong := 0, 0, 0
	for cells, _ := scanner.row(nil); len(cells) > 0; cells, _ = scanner.row(cells[:0]) {
		if filled(cells) == 0 {
			if emptyRows++; emptyRows == 1 {
				firstEmpty = line()
			}
		} else if len(top) < 2 {
			top = append(top, slices.Clone(cells))
		}
		if firstLong == 0 && len(top) > 0 && filled(cells[min(len(cells), cmp.Or(len(headers), len(top[0]))):]) > 0 {
			firstLong = line()
		}
	}
	if len(top) == 0 {
		return nil
	}
	padded := slices.IndexFunc(top[0], func(cell string) bool { return cell != strings.TrimSpace(cell) })
	switch other := otherDelimiter(top, delimiter); {
	case other >= 0:
		doubt(`its cells are separated by %q, but AWS splits them only at %q; set "CSVDelimiter": %q in the ReaderConfig, or save the file with %[2]q`,
			Delimiters[other:other+1], string(delimiter), DelimiterNames()[other])
	case len(top) == 2 && filled(top[0]) == 1 && filled(top[1]) > 1:
		doubt("its first row looks like a title, and AWS skips none; remove it")
	case firstLong > 0:
		doubt("line %d has more cells than there are headers, and AWS drops the rest", firstLong)
	case headers != nil && slices.Equal(top[0], headers):
		doubt(`its first row repeats the CSVHeaders, and AWS makes an item of it; remove it, or set "CSVHeaderLocation": "FIRST_ROW"`)
	case headers == nil && padded >= 0:
		doubt("AWS keeps the spaces in its header %q", top[0][padded])
	}
	if emptyRows > 0 {
		doubt("line %d has only empty cells, and AWS skips no such row (%d in all)", firstEmpty, emptyRows)
	}
	return doubts
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// otherDelimiter returns the place in Delimiters of one that all the rows hold
// when the first is one cell, or -1. Spaces are too common to tell anything.
func otherDelimiter(rows [][]string, own byte) int {
	if len(rows[0]) > 1 {
		return -1
	}
	return strings.IndexFunc(strings.TrimSuffix(Delimiters, " "), func(c rune) bool {
		return c != rune(own) && seq.Every(rows, func(row []string) bool { return strings.ContainsRune(strings.Join(row, ""), c) })
	})
}

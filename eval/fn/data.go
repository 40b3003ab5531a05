package fn

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"cliplan/lang"
	"cliplan/lang/value"
)

// dataOptions are the second argument of data(), checked.
type dataOptions struct {
	format string
	key    string
	json   []string
	csv    value.CSVOptions
}

var (
	dataFormats     = []string{"json", "jsonc", "jsonl", "ndjson", "yaml", "yml", "csv", "tsv"}
	dataOptionNames = []string{"key", "json", "header_row", "delimiter", "format"}
)

func (c *Call) dataOptions() (o dataOptions, err error) {
	var given *value.Object
	if len(c.Args) > 1 {
		given, _ = c.Args[1].(*value.Object)
	}
	for name, v := range given.All() {
		if !slices.Contains(dataOptionNames, name) {
			return o, c.Errorf(1, "there is no option %q%s", name, lang.Suggest(name, dataOptionNames))
		}
		if wanted := o.set(name, v); wanted != "" && v.Kind() != value.NullKind && !value.Holds(v, value.UnknownKind) {
			return o, c.Errorf(1, "the option %s must be %s, got %s", name, wanted, value.Describe(v))
		}
	}
	return o, nil
}

// set takes one option, or returns what it should have been.
func (o *dataOptions) set(name string, v value.Value) (wanted string) {
	s, isText := v.(value.String)
	switch name {
	case "key":
		if o.key = string(s); s == "" {
			return "the name of a column"
		}
	case "format":
		if o.format = string(s); !slices.Contains(dataFormats, o.format) {
			return "one of " + strings.Join(dataFormats, ", ")
		}
	case "delimiter":
		r, size := utf8.DecodeRuneInString(string(s))
		if size != len(s) || strings.ContainsRune("\"\r\n\x00\uFFFD", r) {
			return `one character, such as ";" or "\t"`
		}
		o.csv.Delimiter = r
	case "header_row":
		n, _ := v.(value.Number)
		line, whole := n.Int()
		if !whole || line < 1 {
			return "the number of a line, from 1"
		}
		o.csv.HeaderRow = int(line)
	case "json":
		columns, isList := v.(value.List)
		if isText {
			columns = value.List{s}
		} else if !isList || slices.ContainsFunc(columns, func(e value.Value) bool { return e.Kind() != value.StringKind }) {
			return "a list of column names"
		}
		for _, column := range columns {
			o.json = append(o.json, string(column.(value.String)))
		}
		o.json = slices.Compact(slices.Sorted(slices.Values(o.json)))
	}
	return ""
}

func checkData(c *Call) error {
	_, err := c.dataOptions()
	return err
}

func data(c *Call) (value.Value, error) {
	o, err := c.dataOptions()
	if err != nil {
		return nil, err
	}
	if o.format == "" {
		o.format = strings.ToLower(strings.TrimPrefix(filepath.Ext(c.String(0)), "."))
	}
	switch {
	case !slices.Contains(dataFormats, o.format):
		return nil, c.Errorf(0, `cannot tell the format of %s from its extension; give one, such as { format = "json" }, or read it as text with file()`, c.Host.Files.Name(c.path(0)))
	case !o.tabular() && (o.json != nil || o.csv != value.CSVOptions{}):
		return nil, c.Errorf(1, "the options json, header_row and delimiter are for CSV and TSV, not %s", strings.ToUpper(o.format))
	}
	use := o.format
	if len(c.Args) > 1 {
		use += value.JSON(c.Args[1])
	}
	return c.load(use, func(content []byte) (value.Value, error) {
		text := lang.Text(content)
		v, err := o.decode(text)
		if err != nil {
			err = cmp.Or(value.CheckUTF8(text), err)
		}
		name := c.Host.Files.Name(c.path(0))
		if e, ok := errors.AsType[*value.SyntaxError](err); ok {
			return nil, fmt.Errorf("%s:%d: %w", name, e.Line, cmp.Or(e.Unwrap(), errors.New(e.Cause)))
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return v, nil
	})
}

func (o dataOptions) tabular() bool { return o.format == "csv" || o.format == "tsv" }

func (o dataOptions) decode(s string) (v value.Value, err error) {
	var lines []int // of the rows, where the format gives them
	switch o.format {
	case "json", "jsonc":
		if v, err = (value.JSONOptions{Comments: o.format == "jsonc"}).Parse(s); err != nil {
			if _, lenient := (value.JSONOptions{Comments: true}).Parse(s); lenient == nil {
				err.(*value.SyntaxError).Cause += `; to allow comments and trailing commas, give { format = "jsonc" }`
			}
		}
	case "jsonl", "ndjson":
		v, err = value.ParseJSONL(s)
	case "yaml", "yml":
		if v, err = value.ParseYAML(s); strings.TrimSpace(s) == "" {
			err = errors.New("the file is empty; if null is meant, write null")
		}
	default:
		v, lines, err = o.table(s)
	}
	if err != nil || o.key == "" {
		return v, err
	}
	return keyed(v, o.key, lines)
}

func (o dataOptions) table(s string) (value.List, []int, error) {
	o.csv.Tabs = o.format == "tsv"
	table, err := o.csv.Parse(s)
	if err != nil {
		return nil, nil, err
	}
	for _, column := range append(slices.Clip(o.json), o.key) {
		if column != "" && !slices.Contains(table.Columns, column) {
			return nil, nil, fmt.Errorf("there is no column %q%s", column, lang.Suggest(column, table.Columns))
		}
	}
	for i, row := range table.Rows {
		row := row.(*value.Object)
		for _, column := range o.json {
			cell, _ := row.Get(column).(value.String)
			var v value.Value = value.Null{}
			if strings.TrimSpace(string(cell)) != "" {
				if v, err = value.ParseJSON(string(cell)); err != nil {
					return nil, nil, rowError(table.Lines, i, "the cell in column %q is not JSON: %s", column, err.(*value.SyntaxError).Cause)
				}
			}
			row.Set(column, v)
		}
	}
	return table.Rows, table.Lines, nil
}

func rowError(lines []int, row int, format string, args ...any) error {
	if lines == nil {
		return fmt.Errorf("row %d: %s", row+1, fmt.Sprintf(format, args...))
	}
	return &value.SyntaxError{Line: lines[row], Column: 1, Cause: fmt.Sprintf(format, args...)}
}

// keyed turns a list of rows into an object, by the text of one of their fields.
func keyed(v value.Value, key string, lines []int) (value.Value, error) {
	rows, ok := v.(value.List)
	if !ok {
		return nil, fmt.Errorf("the option key needs a list of rows, but the file holds %s", value.Describe(v))
	}
	named := value.NewObject(len(rows))
	for i, row := range rows {
		fields, _ := row.(*value.Object)
		name, _ := value.Text(fields.Get(key))
		switch first := named.Index(name); {
		case fields == nil:
			return nil, rowError(lines, i, "the option key needs each row to be an object, got %s", value.Describe(row))
		case fields.Get(key) == nil:
			return nil, rowError(lines, i, "there is no %q to name this row%s", key, lang.Suggest(key, fields.Keys()))
		case name == "":
			return nil, rowError(lines, i, "%q must name this row, but is %s", key, value.Describe(fields.Get(key)))
		case first >= 0 && lines != nil:
			return nil, rowError(lines, i, "the %s %q already names the row on line %d", key, value.Clip(name, 60), lines[first])
		case first >= 0:
			return nil, rowError(lines, i, "the %s %q already names row %d", key, value.Clip(name, 60), first+1)
		}
		named.Set(name, row)
	}
	return named, nil
}

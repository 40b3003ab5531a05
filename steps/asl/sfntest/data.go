package sfntest

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// A dataFile is a file that a mock takes its answers from.
type dataFile struct {
	name   node
	path   string
	format string // as data() names it; "" when nothing tells, which sfn-test takes for JSON
}

// dataFile resolves a path as sfn-test does. If nothing is there, it also looks
// beside the file that names it, so that a suite runs from any folder.
func (p *project) dataFile(name, format node) dataFile {
	written, dir := name.text(), p.folder("testData", "test-data")
	if strings.HasPrefix(written, "./") || strings.HasPrefix(written, "../") {
		dir = p.dir
	}
	path := lang.Resolve(dir, written)
	d := dataFile{name: name, path: cmp.Or(p.first(path, lang.Resolve(name.at().Dir(p.dir), written)), path)}
	d.format = format.choice(d.extension(), "json", "csv", "jsonl", "yaml")
	return d
}

// extension returns the format that the file's name tells, or "".
func (d dataFile) extension() string {
	ext := strings.ToLower(strings.TrimPrefix(filepath.Ext(d.path), "."))
	if slices.Contains([]string{"json", "csv", "tsv", "jsonl", "ndjson", "yaml", "yml"}, ext) {
		return ext
	}
	return ""
}

func (d dataFile) tabular() bool { return d.format == "csv" || d.format == "tsv" }

// opensList tells a JSON list from JSON lines, which are often saved as .json too.
func (d dataFile) opensList() bool {
	text, _ := d.name.t.files.Text(d.path, limit.Data) // data() reports a file that cannot be read
	return strings.HasPrefix(strings.TrimSpace(text), "[")
}

// data returns the call that reads the file.
func (d dataFile) data() lang.Expr {
	at := d.name.at()
	if format := cmp.Or(d.format, "json"); format != d.extension() {
		return at.Call("data", at.Path(d.path), at.Object(at.Item("format", at.Quote(format))))
	}
	return at.Call("data", at.Path(d.path))
}

// decode returns nil after reporting why the file cannot be read.
func (d dataFile) decode() value.Value {
	t := d.name.t
	source, err := t.files.Read(d.path, limit.Data)
	if err != nil {
		d.name.errorf("%v", err)
		return nil
	}
	var v value.Value
	switch d.format {
	case "csv", "tsv":
		var table value.Table
		table, err = value.CSVOptions{Tabs: d.format == "tsv"}.Parse(source.Text)
		v = table.Rows
	case "jsonl", "ndjson":
		v, err = value.ParseJSONL(source.Text)
	case "yaml", "yml":
		v, err = value.ParseYAML(source.Text)
	default:
		v, err = value.ParseJSON(source.Text)
	}
	if err != nil {
		t.diags = append(t.diags, source.Diagnose(err))
		return nil
	}
	return v
}

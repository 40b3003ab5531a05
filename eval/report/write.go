package report

import (
	"encoding/json"
	"fmt"
	"io"

	"cliplan/lang"
)

// Options shapes a report.
type Options struct {
	Color    bool
	Verbose  bool // list every result, and show every failure in full
	Coverage bool // add the coverage table
	// Folder leads from the top of the repository to the folder that files are named
	// from. It is for sarif and github, whose reader looks for files from the top.
	Folder string
}

// Formats lists what Write takes.
var Formats = []string{"text", "json", "junit", "html", "markdown", "sarif", "github", "lcov"}

// Write writes a report of r.
func Write(w io.Writer, format string, r *Run, o Options) error {
	switch format {
	case "text":
		return writeText(w, r.document(false), o)
	case "json":
		d := r.document(true)
		d.shareTrails()
		return writeJSON(w, d)
	case "junit":
		return writeJUnit(w, r.document(false))
	case "html":
		return writeHTML(w, r.document(true))
	case "markdown":
		return writeMarkdown(w, r.document(false))
	case "sarif":
		d := r.document(false)
		return writeSARIF(w, d.diagnostics(), !d.Interrupted && d.Summary.Passed+d.Summary.Failed > 0, o)
	case "github":
		return writeAnnotations(w, r.document(false).diagnostics(), o)
	case "lcov":
		return writeLCOV(w, r.document(false))
	}
	return unknownFormat(format, Formats)
}

func unknownFormat(format string, formats []string) error {
	return fmt.Errorf("there is no format %q%s", format, lang.Suggest(format, formats))
}

func writeJSON(w io.Writer, v any) error {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	return e.Encode(v)
}

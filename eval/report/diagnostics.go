package report

import (
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/seq"
)

// DiagnosticFormats lists what WriteDiagnostics takes.
var DiagnosticFormats = []string{"text", "json", "github", "sarif"}

// maxDiagnostics is how many the text format shows in full without Verbose.
const maxDiagnostics = 50

type diagnostic struct {
	Severity string `json:"severity"`
	Rule     string `json:"rule"`
	Message  string `json:"message"`
	Detail   string `json:"detail,omitempty"`
	place
}

func (d diagnostic) text() string { return strings.TrimSuffix(d.Message+"\n"+d.Detail, "\n") }

// diagnostics has one for each failure of a run.
func (d *document) diagnostics() []diagnostic {
	var found []diagnostic
	for _, e := range d.Results {
		rule := "failed-check"
		if e.Status == Errored {
			rule = "no-verdict"
		}
		for _, f := range e.Failures {
			at := *e.Header
			if len(f.Marks) > 0 {
				at = f.Marks[0].place
			}
			found = append(found, diagnostic{Severity: "error", Rule: rule, Message: e.ID + ": " + f.Message, place: at, Detail: f.Diff})
		}
	}
	if trouble := d.trouble(); trouble != "" { // or there would be nothing to tell it from a pass
		found = append(found, diagnostic{Severity: "error", Rule: "no-verdict", Message: trouble})
	}
	return found
}

// WriteDiagnostics writes diags in source order, each once. With none, the text
// and github formats write nothing.
func WriteDiagnostics(w io.Writer, format string, diags hcl.Diagnostics, files *lang.Files, mask func(string) string, o Options) error {
	c := newCleaner(files, mask)
	var counts struct {
		Errors   int `json:"errors"`
		Warnings int `json:"warnings"`
	}
	found := seq.Map(lang.Sorted(diags), func(d *hcl.Diagnostic) diagnostic {
		out := diagnostic{Severity: "error", Rule: string(lang.RuleOf(d)), Message: c.line(d.Summary), Detail: c.block(d.Detail)}
		if d.Subject != nil {
			out.place = c.place(*d.Subject, nil)
		}
		if d.Severity == hcl.DiagWarning {
			out.Severity = "warning"
			counts.Warnings++
		} else {
			counts.Errors++
		}
		return out
	})
	p := &page{color: o.Color}
	switch format {
	case "json":
		return writeJSON(w, struct {
			Schema      int          `json:"schema"`
			Passed      bool         `json:"passed"`
			Summary     any          `json:"summary"`
			Diagnostics []diagnostic `json:"diagnostics"`
		}{schemaVersion, counts.Errors == 0, counts, found})
	case "sarif":
		return writeSARIF(w, found, true, o)
	case "github":
		return writeAnnotations(w, found, o)
	case "text":
		for i, d := range found {
			p.diagnostic(d, o.Verbose || i < maxDiagnostics)
		}
		if len(found) > 1 {
			p.gap()
			p.linef("%s, %s", phrase.Count(counts.Errors, "error"), phrase.Count(counts.Warnings, "warning"))
		}
	default:
		return unknownFormat(format, DiagnosticFormats)
	}
	return p.writeLog(w)
}

func (p *page) diagnostic(d diagnostic, inFull bool) {
	tone := bad
	if d.Severity == "warning" {
		tone = caution
	}
	message := fmt.Sprintf("%s %s", p.paint(bold, d.Message), p.paint(dim, "["+d.Rule+"]"))
	if d.File != "" {
		message = d.place.String() + ": " + message
	}
	p.line(p.paint(tone, d.Severity+":") + " " + message)
	if inFull {
		if d.Quote != nil {
			p.markedLines([]mark{{place: d.place}}, max(2, len(fmt.Sprint(d.Line))), tone)
		}
		p.indented(d.Detail, output)
		p.gap()
	}
}

// from names a place's file from the folder that leads to the current one.
func (p place) from(folder string) place {
	if folder != "" && p.File != "" && !filepath.IsAbs(p.File) {
		p.File = path.Join(filepath.ToSlash(folder), filepath.ToSlash(p.File))
	}
	return p
}

func writeAnnotations(w io.Writer, found []diagnostic, o Options) error {
	var p page
	for _, d := range found {
		d.place = d.from(o.Folder)
		p.annotation(d)
	}
	return p.writeLog(w)
}

var (
	annotationData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// annotation writes a workflow command of GitHub Actions.
func (p *page) annotation(d diagnostic) {
	where := ""
	if d.File != "" {
		where = "file=" + annotationProperty.Replace(d.File) + ","
	}
	if d.Line > 0 {
		where += fmt.Sprintf("line=%d,", d.Line)
	}
	if d.EndLine > d.Line {
		where += fmt.Sprintf("endLine=%d,", d.EndLine)
	} else if d.Column > 0 { // columns are refused on a range of several lines
		where += fmt.Sprintf("col=%d,endColumn=%d,", d.Column, max(d.Column, d.EndColumn))
	}
	p.linef("::%s %stitle=%s::%s", d.Severity, where, annotationProperty.Replace(d.Rule), annotationData.Replace(d.text()))
}

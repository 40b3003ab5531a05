package report

import (
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/owenrumney/go-sarif/v2/sarif"

	"cliplan/lang/phrase"
)

// maxSARIFResults is the most that GitHub code scanning takes; it refuses a longer log whole.
const maxSARIFResults = 25_000

// writeSARIF also keeps to what code scanning demands beyond the schema: each result
// has a location and each rule its texts. It drops a log that is not successful.
func writeSARIF(w io.Writer, found []diagnostic, successful bool, o Options) error {
	log, err := sarif.New(sarif.Version210)
	if err != nil {
		return err
	}
	run := sarif.NewRun(sarif.Tool{Driver: sarif.NewDriver("cliplan")}).WithColumnKind("unicodeCodePoints")
	run.Tool.Driver.Rules = []*sarif.ReportingDescriptor{}
	invocation := run.AddInvocation(successful)
	// In a SARIF message, braces make placeholders and brackets make links.
	plain := strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`)
	notify := func(level, text string) {
		invocation.AddTToolExecutionNotification(sarif.NewNotification().WithLevel(level).WithTextMessage(plain.Replace(text)))
	}
	for i, d := range found {
		if d.File == "" {
			notify(d.Severity, d.text())
			continue
		} else if len(run.Results) == maxSARIFResults {
			notify("warning", phrase.Count(len(found)-i, "more result")+" left out")
			break
		}
		if rule := run.AddRule(d.Rule); rule.Help == nil {
			title := strings.ReplaceAll(d.Rule, "-", " ")
			rule.WithDescription(title).WithFullDescription(sarif.NewMultiformatMessageString("cliplan reports: " + title + ".")).
				WithTextHelp("The message says what is wrong. `cliplan lint` or `cliplan run` shows it with the source.")
		}
		result := sarif.NewRuleResult(d.Rule).WithLevel(d.Severity).WithMessage(sarif.NewTextMessage(plain.Replace(d.text())))
		result.AddLocation(d.from(o.Folder).sarif())
		run.AddResult(result)
	}
	log.AddRun(run)
	return writeJSON(w, log)
}

func (p place) sarif() *sarif.Location {
	uri := url.URL{Path: filepath.ToSlash(p.File)}
	if filepath.IsAbs(p.File) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	at := sarif.NewPhysicalLocation().WithArtifactLocation(sarif.NewSimpleArtifactLocation(uri.String()))
	if p.Line > 0 {
		at.Region = sarif.NewSimpleRegion(p.Line, max(p.Line, p.EndLine))
		if p.Column > 0 && p.EndColumn > 0 {
			at.Region.WithStartColumn(p.Column).WithEndColumn(p.EndColumn)
		}
	}
	return sarif.NewLocationWithPhysicalLocation(at)
}

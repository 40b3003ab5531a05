package scanner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"cliplan/eval/runs"
	"cliplan/lang/value"
)

type semgrepPoint struct{ Line, Col int }

func (p semgrepPoint) value() value.Value { return value.List{value.Int(p.Line), value.Int(p.Col)} }

// A semgrepGap is a rule that broke on one file.
type semgrepGap struct{ Rule, Path string }

func readSemgrep(r *reading) error {
	report, err := document[struct {
		Results []struct {
			Rule  string `json:"check_id"`
			Path  string
			Start semgrepPoint
			Extra struct{ Message, Severity, Lines string }
		}
		Errors []struct {
			Type          json.RawMessage
			Message, Path string
			Rule          string `json:"rule_id"`
		}
		Paths        struct{ Scanned []string }
		CoverageGaps []semgrepGap
	}](r.text)
	switch {
	case err != nil:
		return err
	case report.Results == nil:
		return missing("results")
	}
	for _, e := range report.Errors {
		// This error is a bug of semgrep's, which neither a change to the file nor a second try need mend.
		if string(e.Type) == `"Internal matching error"` && e.Rule != "" && e.Path != "" {
			report.CoverageGaps = append(report.CoverageGaps, semgrepGap{e.Rule, e.Path})
		} else if err := r.coverPartial(e.Type, e.Path); err != nil {
			return fmt.Errorf("%w: %s", err, e.Message)
		}
	}
	if report.Paths.Scanned != nil && len(report.Paths.Scanned) == 0 {
		return fmt.Errorf("%w: paths.scanned is empty", errScannedNothing)
	}
	for _, gap := range report.CoverageGaps {
		r.cover("rule-gap", gap.Rule, gap.Path)
		r.Gaps = append(r.Gaps, fmt.Sprintf("%s (the rule %s broke on it)", gap.Path, gap.Rule))
	}
	for _, f := range report.Results {
		if f.Start.Line < 1 {
			return missing("start.line in a result")
		}
		o := runs.Observation{Severity: severity(f.Extra.Severity), Message: f.Extra.Message, Rule: f.Rule, File: f.Path, Line: f.Start.Line}
		content := r.line(f.Path, o.Line)
		if content == "" && f.Extra.Lines != "requires login" {
			content = f.Extra.Lines
		}
		if content != "" {
			o.Fingerprint = r.fingerprint(f.Rule, f.Path, content)
		}
		if err := r.add(o, f.Rule, f.Path, strconv.Itoa(o.Line)); err != nil {
			return err
		}
	}
	return nil
}

// coverPartial notes the stretches that semgrep could not parse, and refuses any
// other error. The type is a name, or a name and its details in a list.
func (r *reading) coverPartial(errorType json.RawMessage, path string) error {
	var name string
	var spans []struct {
		Path       string
		Start, End semgrepPoint
	}
	if json.Unmarshal(errorType, &name) != nil && json.Unmarshal(errorType, &[]any{&name, &spans}) != nil || name != "PartialParsing" {
		return fmt.Errorf("it reports the error %s", cmp.Or(name, string(errorType)))
	}
	if len(spans) == 0 {
		r.Gaps = append(r.Gaps, cmp.Or(path, "a file")+" (not parsed in full)")
	}
	for _, span := range spans {
		key := append(value.Strings([]string{r.target.Name, r.tool, "partial", span.Path}), span.Start.value(), span.End.value())
		r.Coverage = append(r.Coverage, value.JSON(key))
		r.Gaps = append(r.Gaps, fmt.Sprintf("%s:%d-%d (not parsed)", span.Path, span.Start.Line, span.End.Line))
	}
	return nil
}

// Placeless returns coverage without the lines and columns of unparsed stretches,
// which change with every edit above them.
func Placeless(coverage []string) []string {
	keys := slices.Clone(coverage)
	for i, key := range keys {
		parsed, _ := value.ParseJSON(key)
		if parts, ok := parsed.(value.List); ok {
			keys[i] = value.JSON(slices.DeleteFunc(parts, func(part value.Value) bool { return part.Kind() == value.ListKind }))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

type codeQLAlert struct {
	Number json.Number
	Rule   struct {
		ID, Severity, Description string
		Security                  string `json:"security_severity_level"`
	}
	Instance struct {
		Message  struct{ Text string }
		Location struct {
			Path string
			Line int `json:"start_line"`
		}
	} `json:"most_recent_instance"`
}

// codeQLPage is an alert, or a list of alerts or of pages.
type codeQLPage []codeQLAlert

func (p *codeQLPage) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		*p = make(codeQLPage, 1)
		return json.Unmarshal(text, &(*p)[0])
	}
	var pages []codeQLPage
	err := json.Unmarshal(text, &pages)
	*p = slices.Concat(pages...)
	return err
}

func readCodeQL(r *reading) error {
	pages, err := documents[codeQLPage](r.text)
	if err != nil {
		return err
	}
	for _, a := range slices.Concat(pages...) {
		o := runs.Observation{
			Severity: severity(cmp.Or(a.Rule.Security, a.Rule.Severity)), Message: cmp.Or(a.Instance.Message.Text, a.Rule.Description),
			Rule: a.Rule.ID, File: a.Instance.Location.Path, Line: a.Instance.Location.Line,
			Fingerprint: r.fingerprint(a.Rule.ID, "", a.Number.String()), // GitHub follows moves itself
		}
		if err := r.add(o, a.Number.String(), a.Rule.ID); err != nil {
			return err
		}
	}
	return nil
}

// gitleaksLog demands a count above zero and no error, since gitleaks exits with 0 when git fails.
func gitleaksLog(count, what string) func(string) error {
	return func(log string) error {
		if !regexp.MustCompile(count).MatchString(log) {
			return fmt.Errorf("%w: it does not say that it scanned any %s", errScannedNothing, what)
		}
		return refuseLog(log, " ERR ", "partial scan")
	}
}

func readGitleaks(r *reading) error {
	report, err := document[[]struct {
		RuleID, Description, File, Commit string
		StartLine                         int
	}](r.text)
	if err != nil {
		return err
	}
	for _, f := range report {
		o := runs.Observation{Severity: "high", Message: f.Description, Rule: f.RuleID, File: f.File, Line: f.StartLine}
		if f.Commit == "" {
			err = r.addByContent(o)
		} else {
			o.Message = fmt.Sprintf("in commit %.12s: %s", f.Commit, o.Message)
			o.Fingerprint = r.fingerprint(f.RuleID, f.File, f.Commit+strconv.Itoa(f.StartLine))
			err = r.add(o, f.RuleID, f.File, f.Commit, strconv.Itoa(f.StartLine))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

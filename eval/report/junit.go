package report

import (
	"cmp"
	"encoding/xml"
	"io"
	"path"
	"strconv"
	"strings"

	"cliplan/lang/seq"
)

type junitCounts struct {
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Time     seconds `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    seconds       `xml:"time,attr"`
	Skipped *junitProblem `xml:"skipped"`
	Error   *junitProblem `xml:"error"`
	Failure *junitProblem `xml:"failure"`
}

type junitProblem struct {
	Message string `xml:"message,attr,omitempty"`
	Text    string `xml:",cdata"`
}

// seconds is written without an exponent, which JUnit's readers do not take.
type seconds float64

func (s seconds) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(s), 'f', 3, 64), nil
}

func (c *junitCounts) add(status Status) {
	c.Tests++
	if status == Failed {
		c.Failures++
	} else if status == Errored {
		c.Errors++
	}
}

// writeJUnit makes a suite of each step.
func writeJUnit(w io.Writer, d *document) error {
	all := junitSuites{Name: "cliplan", junitCounts: junitCounts{Time: seconds(d.DurationMS / 1000)}}
	suites := map[[2]string]*junitSuite{}
	results := d.Results
	if trouble := d.trouble(); trouble != "" { // or the report would show a pass
		results = append(results, entry{ID: "run", Plan: "cliplan", Status: Errored, Failures: []failure{{Title: trouble, Message: trouble}}})
	}
	names := map[[2]string]int{}
	for i := range results {
		e := &results[i]
		key := [2]string{e.Plan, e.Step}
		if suites[key] == nil {
			suites[key] = &junitSuite{Name: cmp.Or(e.Step, e.ID)}
			all.Suites = append(all.Suites, suites[key])
		}
		suite := suites[key]
		c := junitCase{Name: e.ID, Class: className(e.Plan), Time: seconds(e.DurationMS / 1000)}
		// Masking can make two names alike, and GitLab would keep only one of the results.
		name := [2]string{c.Class, c.Name}
		if names[name]++; names[name] > 1 {
			c.Name += " (" + strconv.Itoa(names[name]) + ")"
		}
		switch e.Status {
		case Skipped:
			c.Skipped = &junitProblem{Text: e.Reason} // the older schemas allow it no message
			suite.Skipped++
		case Failed:
			c.Failure = e.problem()
		case Errored:
			c.Error = e.problem()
		}
		all.add(e.Status)
		suite.add(e.Status)
		suite.Time += c.Time
		suite.Cases = append(suite.Cases, c)
	}
	_, before := io.WriteString(w, xml.Header)
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	err := encoder.Encode(all)
	_, after := io.WriteString(w, "\n")
	return cmp.Or(before, err, after)
}

// className spells a plan's file as its readers expect a class: Jenkins takes what
// follows the last dot for the class, and actions look in the failure's text for a
// file of that name, to find the line.
func className(plan string) string {
	stem := strings.TrimSuffix(plan, path.Ext(plan))
	if strings.EqualFold(path.Ext(stem), ".plan") {
		stem = stem[:len(stem)-len(".plan")]
	}
	return strings.Join(strings.FieldsFunc(stem, func(r rune) bool { return r == '/' || r == '\\' || r == '.' }), ".")
}

func (e *entry) problem() *junitProblem {
	messages := seq.Map(e.Failures, func(f failure) string { return f.Message })
	return &junitProblem{strings.Join(messages, "\n"), e.plainText()}
}

// plainText is e's failures as the text report shows them.
func (e *entry) plainText() string {
	var p page
	p.result(e)
	return p.String()
}

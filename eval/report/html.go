package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"cliplan/lang/seq"
	"cliplan/lang/value"
)

var (
	//go:embed html/report.html
	htmlFrame string
	//go:embed html/report.css
	htmlStyle string
	//go:embed html/figures.js
	figuresScript string
	//go:embed html/report.js
	reportScript string
)

// A view is what the page's script shows. It is smaller than the document: trails
// are lists of numbers, and each distinct trail and value is in Texts only once.
type view struct {
	Verdict  string        `json:"verdict"`
	Outcome  string        `json:"outcome"`
	Started  time.Time     `json:"started,omitzero"`
	Summary  Summary       `json:"summary"`
	Notes    []string      `json:"notes"`
	Results  []resultView  `json:"results"`
	Subjects []subjectView `json:"subjects"`
	Texts    []string      `json:"texts"`

	textIndex map[string]int
	subjects  map[string]int
	trails    map[*trail]*trailView
}

type resultView struct {
	ID       string      `json:"id"`
	Status   Status      `json:"status"`
	Time     string      `json:"time"`
	Plan     int         `json:"plan"` // in Texts
	Reason   string      `json:"reason,omitempty"`
	Failures string      `json:"failures,omitempty"` // as on a terminal, colours included
	Facts    [][2]string `json:"facts,omitempty"`
	Trail    *trailView  `json:"trail,omitempty"`
	Timeline []span      `json:"timeline,omitempty"`
	Plots    []Plot      `json:"plots,omitempty"`
}

type trailView struct {
	Subject int `json:"subject"`
	// Stops is in Texts: for each stop, "NODE,VISITS,EDGE,EDGE... ".
	Stops int `json:"stops"`
	// Data has, for each stop that has any, its node and its input, output and error in Texts.
	Data [][4]int `json:"data,omitempty"`
}

type subjectView struct {
	Name    string      `json:"name"`
	File    string      `json:"file"`
	Classes []classView `json:"classes"`
	SVG     string      `json:"svg,omitempty"`
	Nodes   []nodeView  `json:"nodes,omitempty"`

	index map[string]int // of the nodes
}

type classView struct {
	Class   string  `json:"class"`
	Total   int     `json:"total"`
	Percent string  `json:"percent"`
	Missed  []Point `json:"missed,omitempty"`
}

type nodeView struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Line int    `json:"line"`
}

// writeHTML writes one page that needs no other file. Its policy lets it run its
// own script and load nothing.
func writeHTML(w io.Writer, d *document) error {
	v := &view{
		Verdict: d.verdict(), Outcome: d.outcome(), Started: d.Started, Summary: d.Summary, Notes: d.Notes,
		Subjects: []subjectView{}, Texts: []string{""}, textIndex: map[string]int{"": 0}, subjects: map[string]int{}, trails: map[*trail]*trailView{},
	}
	for _, s := range d.Coverage {
		if !s.Hidden {
			v.subjects[s.Subject] = len(v.Subjects)
			v.Subjects = append(v.Subjects, s.view())
		}
	}
	v.Results = seq.Map(slices.Concat(d.Parents, d.Results), v.result)
	slices.SortStableFunc(v.Results, func(a, b resultView) int { return cmp.Compare(b.Status, a.Status) })
	digest := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	script := figuresScript + reportScript
	policy := fmt.Sprintf("default-src 'none'; style-src %s; script-src %s", digest(htmlStyle), digest(script))
	before, after, _ := strings.Cut(htmlFrame, "DATA")
	_, opened := fmt.Fprintf(w, before, policy, html.EscapeString(v.Verdict+" "+v.Outcome), htmlStyle)
	filled := json.NewEncoder(w).Encode(v) // which escapes "<", so no text can end the element that holds it
	_, closed := fmt.Fprintf(w, after, script)
	return cmp.Or(opened, filled, closed)
}

func (v *view) text(s string) int {
	i, ok := v.textIndex[s]
	if !ok {
		i = len(v.Texts)
		v.textIndex[s], v.Texts = i, append(v.Texts, s)
	}
	return i
}

func (s subject) view() subjectView {
	v := subjectView{Name: s.name(), File: s.File, Classes: seq.Map(shares(s.Points), func(c share) classView {
		return classView{c.class, c.total, c.percent(), c.missed}
	})}
	if s.Graph != nil {
		d := newDrawing(s.Graph, s.Points)
		v.SVG, v.index = d.svg(s.Graph), d.index
		v.Nodes = seq.Map(d.nodes, func(n *Node) nodeView { return nodeView{n.Name, n.Type, n.Line} })
	}
	return v
}

func (v *view) result(e entry) resultView {
	r := resultView{ID: e.ID, Status: e.Status, Time: elapsed(e.DurationMS), Plan: v.text(e.Plan), Reason: e.Reason}
	if e.Status >= Failed {
		p := page{color: true}
		p.result(&e)
		r.Failures = p.String()
	} else {
		r.Facts = seq.Map(e.Notes, func(n Note) [2]string { return [2]string{n.Label, n.Text} })
	}
	if e.Details == nil {
		return r
	}
	r.Timeline, r.Plots, r.Trail = e.Details.Timeline, e.Details.Plots, v.trail(e.Details.Trail)
	for name, figure := range e.Details.Figures.All() {
		r.Facts = append(r.Facts, [2]string{name, figureText(figure)})
	}
	return r
}

// figureText rounds a duration, which a report that was read holds as text, to three or four digits.
func figureText(v value.Value) string {
	text := value.Preview(v, glimpseWidth)
	if s, ok := v.(value.String); ok {
		text = string(s)
	}
	d, err := time.ParseDuration(text)
	if err != nil || d == 0 {
		return text
	}
	unit := time.Duration(1)
	for d/unit >= 2000 {
		unit *= 10
	}
	return d.Round(min(unit, time.Second)).String()
}

func (v *view) trail(t *trail) *trailView {
	if t == nil || v.trails[t] != nil {
		return v.trails[t]
	}
	subject, ok := v.subjects[t.Subject]
	if !ok || v.Subjects[subject].SVG == "" {
		return nil
	}
	out := &trailView{Subject: subject}
	stops := make([]byte, 0, 10*len(t.Stops))
	if len(t.Stops) > 0 && t.Stops[0].Input != "" {
		out.Data = make([][4]int, 0, len(t.Stops))
	}
	for _, s := range t.Stops {
		node, ok := v.Subjects[subject].index[s.Node]
		if !ok {
			continue
		}
		stops = strconv.AppendInt(append(strconv.AppendInt(stops, int64(node), 10), ','), int64(s.Visits), 10)
		for _, edge := range s.Edges {
			stops = strconv.AppendInt(append(stops, ','), int64(edge), 10)
		}
		if stops = append(stops, ' '); s.Input != "" || s.Output != "" || s.Error != "" {
			out.Data = append(out.Data, [4]int{node, v.text(s.Input), v.text(s.Output), v.text(s.Error)})
		}
	}
	out.Stops, v.trails[t] = v.text(string(stops)), out
	return out
}

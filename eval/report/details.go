package report

import (
	"math"
	"slices"
	"time"

	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// Details is what a kind can tell about one result besides its verdict. Each part
// is optional. The HTML report draws them, and the JSON report stores them.
type Details struct {
	Trail    *Trail
	Timeline []Span
	Plots    []Plot
	Figures  *value.Object // anything else, shown as a table of names and values
}

// A Graph is a flow of control, such as a state machine or one branch of it.
type Graph struct {
	Title string `json:"title,omitempty"`
	Start string `json:"start"` // a node's name
	Nodes []Node `json:"nodes"`
}

// A Node is one stop in a graph.
type Node struct {
	Name     string  `json:"name"` // unique in the outermost graph
	Type     string  `json:"type,omitempty"`
	Shape    Shape   `json:"shape,omitempty"`
	Line     int     `json:"line,omitempty"`
	Point    PointID `json:"point,omitzero"`  // whose hits colour the node
	Edges    []Edge  `json:"edges,omitempty"` // to nodes of the same graph, itself included
	Branches []Graph `json:"branches,omitempty"`
}

// A Shape says how a node is drawn. The zero one is a plain box.
type Shape string

// The shapes of nodes.
const (
	Decision Shape = "decision"
	Success  Shape = "success" // the flow ends here, well
	Fault    Shape = "fault"   // the flow ends here, badly
)

// An Edge is one way out of a node.
type Edge struct {
	To       string  `json:"to"`
	Label    string  `json:"label,omitempty"`
	Recovery bool    `json:"recovery,omitempty"` // taken after an error, and drawn dashed
	Point    PointID `json:"point,omitzero"`     // whose hits colour the edge; without one, the nodes at its ends do
}

// A PointID names one Point of the Coverage that a graph belongs to.
type PointID struct {
	Class string `json:"class"`
	Name  string `json:"name"`
}

// A Trail is the way that one case took through a graph.
type Trail struct {
	Subject string // of the Coverage that has the graph
	Stops   []Stop // one for each node that was entered, in the order of first entry
}

// A Stop sums up a case's visits to one node, so that a trail is never larger than its graph.
type Stop struct {
	Node   string
	Visits int
	Edges  []int // which of the node's edges were taken
	// Of the last visit. Reports clip them, so hand over the values as they are.
	Input, Output value.Value
	Error         string
}

// A Span is one bar of a timeline, in real or virtual time from the case's start.
type Span struct {
	Group      string // consecutive spans of one group, such as a phase, share a heading
	Label      string
	Start, End time.Duration
	Failed     bool
	Text       string // shown when the bar is picked: a prompt and its answer
}

// A Plot compares series of measurements on one scale.
type Plot struct {
	Title  string   `json:"title"`
	Unit   string   `json:"unit"` // "ms", "MB"
	Series []Series `json:"series"`
}

// A Series is drawn as its samples with their median; a single sample is a bar.
type Series struct {
	Name    string    `json:"name"`
	Samples []float64 `json:"samples"`
}

// details is Details as a document holds it.
type details struct {
	Trail    *trail        `json:"trail,omitempty"`
	TrailID  int           `json:"trail_id,omitempty"` // of results that share a trail, only the first holds it
	Timeline []span        `json:"timeline,omitempty"`
	Plots    []Plot        `json:"plots,omitempty"`
	Figures  *value.Object `json:"figures,omitempty"`
}

type trail struct {
	Subject string `json:"subject"`
	Stops   []stop `json:"stops"`
}

type stop struct {
	Node   string `json:"node"`
	Visits int    `json:"visits"`
	Edges  []int  `json:"edges,omitempty"`
	Input  string `json:"input,omitempty"` // JSON text, which may be cut short
	Output string `json:"output,omitempty"`
	Error  string `json:"error,omitempty"`
}

type span struct {
	Group   string  `json:"group,omitempty"`
	Label   string  `json:"label"`
	StartMS float64 `json:"start_ms"`
	EndMS   float64 `json:"end_ms"`
	Failed  bool    `json:"failed,omitempty"`
	Text    string  `json:"text,omitempty"`
}

// glimpseWidth bounds one value or text in the details.
const glimpseWidth = 2000

// dataRoom is how many bytes of values and texts a report keeps for results
// without failures, and for those with some.
var dataRoom = [2]int{8 << 20, 16 << 20}

// spelt is as much of a value's text as a report shows.
type spelt string

func spell(v value.Value) spelt {
	if text, ok := v.(spelt); ok {
		return text
	}
	return spelt(value.Preview(v, glimpseWidth))
}

func (spelt) Kind() value.Kind { return value.OpaqueKind }
func (s spelt) String() string { return string(s) }

func (c cleaner) details(d *Details, room *int) *details {
	// A result keeps all its data or none.
	roomy := *room > 0
	glimpse := func(v value.Value) string {
		if v == nil || !roomy {
			return ""
		}
		text := c.text(string(spell(v)))
		*room -= len(text)
		return text
	}
	out := &details{Plots: seq.Map(d.Plots, c.plot)}
	if d.Figures != nil {
		out.Figures = c.value(d.Figures).(*value.Object)
	}
	if out.Trail = c.trails[d.Trail]; d.Trail != nil && out.Trail == nil {
		out.Trail = &trail{c.line(d.Trail.Subject), seq.Map(d.Trail.Stops, func(s Stop) stop {
			return stop{c.line(s.Node), s.Visits, s.Edges, glimpse(s.Input), glimpse(s.Output), c.line(value.Clip(s.Error, glimpseWidth))}
		})}
		c.trails[d.Trail] = out.Trail
	}
	out.Timeline = seq.Map(d.Timeline, func(s Span) span {
		return span{c.line(s.Group), c.line(s.Label), milliseconds(s.Start), milliseconds(s.End), s.Failed, glimpse(spelt(value.Clip(s.Text, glimpseWidth)))}
	})
	return out
}

func (c cleaner) plot(p Plot) Plot {
	return Plot{c.line(p.Title), c.line(p.Unit), seq.Map(p.Series, func(s Series) Series {
		return Series{c.line(s.Name), slices.DeleteFunc(slices.Clone(s.Samples), func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })}
	})}
}

func (c cleaner) value(v value.Value) value.Value {
	switch v := v.(type) {
	case value.String:
		return value.String(c.text(string(v)))
	case value.List:
		return value.List(seq.Map(v, c.value))
	case *value.Object:
		o := value.NewObject(v.Len())
		for key, e := range v.All() {
			o.Set(c.line(key), c.value(e))
		}
		return o
	case value.Number:
		if masked := c.mask(v.String()); masked != v.String() {
			return value.String(masked)
		}
	}
	return v
}

func (c cleaner) graph(g Graph) Graph {
	point := func(p PointID) PointID { return PointID{c.line(p.Class), c.line(p.Name)} }
	return Graph{c.line(g.Title), c.line(g.Start), seq.Map(g.Nodes, func(n Node) Node {
		edges := seq.Map(n.Edges, func(e Edge) Edge { return Edge{c.line(e.To), c.line(e.Label), e.Recovery, point(e.Point)} })
		return Node{c.line(n.Name), c.line(n.Type), n.Shape, n.Line, point(n.Point), edges, seq.Map(n.Branches, c.graph)}
	})}
}

// shareTrails leaves a trail only with the first result that has it.
func (d *document) shareTrails() {
	first := map[*trail]*details{}
	shared := 0
	for _, e := range d.Results {
		if e.Details == nil || e.Details.Trail == nil {
			continue
		}
		holder := first[e.Details.Trail]
		if holder == nil {
			first[e.Details.Trail] = e.Details
			continue
		}
		if holder.TrailID == 0 {
			shared++
			holder.TrailID = shared
		}
		e.Details.Trail, e.Details.TrailID = nil, holder.TrailID
	}
}

// restore is the reverse of cleaner.details and shareTrails. Shared has the trails so far, by their ids.
func (d *details) restore(shared map[int]*Trail) *Details {
	if d == nil {
		return nil
	}
	stored := func(text string) value.Value {
		if text == "" {
			return nil
		}
		return spelt(text)
	}
	out := &Details{Plots: d.Plots, Figures: d.Figures, Timeline: seq.Map(d.Timeline, func(s span) Span {
		return Span{s.Group, s.Label, fromMilliseconds(s.StartMS), fromMilliseconds(s.EndMS), s.Failed, s.Text}
	})}
	if d.Trail != nil {
		out.Trail = &Trail{d.Trail.Subject, seq.Map(d.Trail.Stops, func(s stop) Stop {
			return Stop{s.Node, s.Visits, s.Edges, stored(s.Input), stored(s.Output), s.Error}
		})}
		shared[d.TrailID] = out.Trail
	} else if d.TrailID != 0 {
		out.Trail = shared[d.TrailID]
	}
	return out
}

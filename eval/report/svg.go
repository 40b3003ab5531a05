package report

import (
	"fmt"
	"html"
	"strings"

	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// Measures in pixels, for the monospaced font that report.css gives a drawing.
const (
	nameColumn  = 7.8
	smallColumn = 6.4
	headHeight  = 42
	loopHeight  = 16
	padding     = 14
	nameWidth   = 44 // in characters
	labelWidth  = 30
)

// A drawing is a graph as SVG, coloured by coverage. Its nodes are numbered, and
// the script finds node N and its edge E by data-node="N" and data-edge="N.E".
// Where edges go on as one, each ends, and its data-then names the part that they share.
type drawing struct {
	hits   map[PointID]int64
	index  map[string]int
	nodes  []*Node
	shared int // how many such parts there are
}

// A figure is part of a drawing, with its corner at the origin.
type figure struct {
	size
	svg string
}

func newDrawing(g *Graph, points []Point) *drawing {
	d := &drawing{hits: map[PointID]int64{}, index: map[string]int{}}
	for _, p := range points {
		d.hits[p.id()] = p.Hits
	}
	g.walk(func(n *Node) {
		d.index[n.Name] = len(d.nodes)
		d.nodes = append(d.nodes, n)
	})
	return d
}

// walk visits each node, and then the nodes of its branches.
func (g *Graph) walk(visit func(*Node)) {
	for i := range g.Nodes {
		visit(&g.Nodes[i])
		for b := range g.Nodes[i].Branches {
			g.Nodes[i].Branches[b].walk(visit)
		}
	}
}

func (d *drawing) svg(g *Graph) string {
	f := d.graph(g)
	w, h := f.w+2*padding, f.h+2*padding
	return fmt.Sprintf(`<svg class="graph" viewBox="%d %d %.0f %.0f" width="%.0f" height="%.0f">%s</svg>`, -padding, -padding, w, h, w, h, f.svg)
}

// reach is the class that tells whether all the points were reached.
func (d *drawing) reach(points ...PointID) string {
	class := ""
	for _, p := range points {
		if hits, counted := d.hits[p]; counted && hits == 0 {
			return "missed"
		} else if counted {
			class = "reached"
		}
	}
	return class
}

func (d *drawing) edgeClass(from *Node, e Edge) string {
	class := d.reach(e.Point, from.Point, d.nodes[d.index[e.To]].Point)
	if e.Recovery {
		class += " recovery"
	}
	return class
}

func (d *drawing) graph(g *Graph) figure {
	figures := make([]figure, len(g.Nodes))
	for i := range g.Nodes {
		figures[i] = d.node(&g.Nodes[i], g.Nodes[i].Name == g.Start)
	}
	l := layOut(g, seq.Map(figures, func(f figure) size { return f.size }), func(e Edge) size {
		if e.Label == "" {
			return size{}
		}
		return size{smallColumn*float64(columns(shorten(e.Label, labelWidth))) + 8, loopHeight}
	})
	var b strings.Builder
	d.edges(&b, g, l)
	for i, f := range figures {
		b.WriteString(f.at(l.nodes[i].x-f.w/2, l.nodes[i].y-f.h/2))
	}
	return figure{size{l.width, l.height}, b.String()}
}

func (d *drawing) edges(b *strings.Builder, g *Graph, l *layout) {
	type part struct {
		id, class, svg string
		then           *part
	}
	var parts []*part
	shared := map[*box]*part{}
	var trace func(p *part, from, first *box) *part
	trace = func(p *part, from, first *box) *part {
		parts = append(parts, p)
		var junction *box
		if p.svg, junction = l.arrow(from, first); junction != nil && shared[junction] == nil {
			d.shared++
			shared[junction] = trace(&part{id: fmt.Sprint("s", d.shared)}, junction, junction.next)
		}
		p.then = shared[junction]
		return p
	}
	for _, r := range l.routes {
		n := &g.Nodes[r.node]
		e, label := n.Edges[r.edge], r.label
		p := trace(&part{id: fmt.Sprintf("%d.%d", d.index[n.Name], r.edge), class: d.edgeClass(n, e)}, l.nodes[r.node], label)
		if e.Label != "" {
			p.svg += fmt.Sprintf(`<title>%s</title><rect x="%.0f" y="%.0f" width="%.0f" height="%.0f" rx="3"/>`, html.EscapeString(e.Label), label.x-label.w/2, label.y-label.h/2, label.w, label.h)
			p.svg += svgText("", label.x, label.y+4, html.EscapeString(shorten(e.Label, labelWidth)))
		}
		// A shared part looks like the first edge that leads to it, or the first that was taken.
		taken := func(p *part) bool { return strings.HasPrefix(p.class, "reached") }
		for then := p.then; then != nil && (then.class == "" && p.class != "" || taken(p) && !taken(then)); then = then.then {
			then.class = p.class
		}
	}
	for _, p := range parts {
		fmt.Fprintf(b, `<g class="edge %s" data-edge="%s"`, p.class, p.id)
		if p.then != nil {
			fmt.Fprintf(b, ` data-then="%s"`, p.then.id)
		}
		b.WriteString(">" + p.svg + "</g>")
	}
}

func (f figure) at(x, y float64) string {
	return fmt.Sprintf(`<g transform="translate(%.0f %.0f)">%s</g>`, x, y, f.svg)
}

// shorten leaves out the middle, since conditions and names often differ only at the end.
func shorten(text string, width int) string {
	letters := []rune(text)
	if len(letters) <= width {
		return text
	}
	return string(letters[:width/2-1]) + value.Ellipsis + string(letters[len(letters)-width/2:])
}

func svgText(class string, x, y float64, markup string) string {
	return fmt.Sprintf(`<text class="%s" x="%.0f" y="%.0f">%s</text>`, class, x, y, markup)
}

// arrow draws an edge straight down through each row, and curved between rows, as
// far as its target or a junction, which it returns.
func (l *layout) arrow(from, next *box) (svg string, junction *box) {
	const head = 6
	sign := float64(next.row - from.row)
	// An edge meets a node on the side that it comes from.
	port := func(node, other *box) float64 {
		room := max(node.w/2-padding, 0)
		return node.x + min(max((other.x-node.x)/3, -room), room)
	}
	x := port(from, next)
	var b strings.Builder
	fmt.Fprintf(&b, `<path d="M%.0f %.0f`, x, from.y+sign*from.h/2)
	for ; ; from, next = next, next.next {
		nextX, top, bottom := next.x, from.y+sign*l.heights[from.row]/2, next.y-sign*l.heights[next.row]/2
		if next.next == nil {
			nextX, bottom = port(next, from), bottom-sign*head/2
		}
		if nextX-x <= -1 || nextX-x >= 1 {
			fmt.Fprintf(&b, "V%.0fC%.0f %.0f %.0f %.0f %.0f %.0f", top, x, (top+bottom)/2, nextX, (top+bottom)/2, nextX, bottom)
			x = nextX
		}
		if y := next.y - sign*next.h/2; next.junction {
			return fmt.Sprintf(`%sV%.0f"/>`, &b, y), next
		} else if next.next == nil {
			return fmt.Sprintf(`%sV%.0f"/><path class="head" d="M%.0f %.0fl-4 %.0fh8z"/>`, &b, y-sign*head/2, x, y, -sign*head), nil
		}
	}
}

func (d *drawing) node(n *Node, start bool) figure {
	name, kind := shorten(n.Name, nameWidth), n.Type
	if start {
		kind = strings.TrimSpace("▸ " + kind)
	}
	count := ""
	if hits, counted := d.hits[n.Point]; counted {
		count = fmt.Sprintf(" ×%d", hits)
	}
	loops := map[int]string{}
	w := max(nameColumn*float64(columns(name)), smallColumn*float64(columns(kind+count)))
	for i, e := range n.Edges {
		if e.To == n.Name {
			loops[i] = "↻ " + shorten(e.Label, labelWidth)
			w = max(w, smallColumn*float64(columns(loops[i])))
		}
	}
	branches := make([]figure, len(n.Branches))
	inner := size{w: -padding}
	for i := range n.Branches {
		branches[i] = d.graph(&n.Branches[i])
		inner = size{inner.w + branches[i].w + 3*padding, max(inner.h, branches[i].h+3*padding)}
	}
	w = max(w, inner.w) + 2*padding
	top := float64(headHeight + loopHeight*len(loops))
	radius := 6
	if n.Shape == Success || n.Shape == Fault {
		radius = headHeight / 2
	}
	var b strings.Builder
	id := d.index[n.Name]
	fmt.Fprintf(&b, `<g class="node %s" data-node="%d" tabindex="0" role="button"><title>%s</title>`, d.reach(n.Point), id, html.EscapeString(n.Name))
	if n.Shape == Decision {
		fmt.Fprintf(&b, `<path d="M0 %.0fL11 0H%.0fL%.0f %.0fL%.0f %.0fH11z"/>`, top/2, w-11, w, top/2, w-11, top)
	} else {
		fmt.Fprintf(&b, `<rect width="%.0f" height="%.0f" rx="%d"/>`, w, top+inner.h, radius)
	}
	b.WriteString(svgText("name", w/2, 18, html.EscapeString(name)) + svgText("", w/2, 33, html.EscapeString(kind)+"<tspan>"+count+"</tspan>") + "</g>")
	y := float64(headHeight + 7)
	for i, e := range n.Edges {
		if text, ok := loops[i]; ok {
			fmt.Fprintf(&b, `<g class="edge loop %s" data-edge="%d.%d">%s</g>`, d.edgeClass(n, e), id, i, svgText("", w/2, y, html.EscapeString(text)))
			y += loopHeight
		}
	}
	x := (w - inner.w) / 2
	for _, f := range branches {
		fmt.Fprintf(&b, `<rect class="branch" x="%.0f" y="%.0f" width="%.0f" height="%.0f" rx="4"/>`, x, top, f.w+2*padding, inner.h-padding)
		b.WriteString(f.at(x+padding, top+padding))
		x += f.w + 3*padding
	}
	return figure{size{w, top + inner.h}, b.String()}
}

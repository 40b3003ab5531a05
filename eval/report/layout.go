package report

import (
	"cmp"
	"math"
	"slices"

	"cliplan/lang/seq"
)

// A layout places a graph in rows, from top to bottom. Nodes take the even rows
// and the labels of edges the odd ones. An edge has a box in each row that it
// crosses, so nothing is drawn over it, and edges to one node share those boxes.
type layout struct {
	nodes         []*box // as in the graph
	routes        []route
	rows          [][]*box
	heights       []float64 // of the rows
	width, height float64
}

type size struct{ w, h float64 }

// A box has its centre at x, y.
type box struct {
	size
	x, y         float64
	row          int
	above, below []link
	next         *box // of a box on an edge: towards the edge's target
	junction     bool // several edges come in here, and go on as one
	pinned       bool // it is on the main flow, which is drawn straight down
}

// A link pulls two boxes of neighbouring rows into line.
type link struct {
	to     *box
	weight float64
}

// A route is one edge: from its node to its label, and on from there by box.next.
type route struct {
	node, edge int
	label      *box
}

const (
	columnGap = 18
	rowGap    = 15
)

// layOut takes the size of each node and of each edge's label. An edge from a
// node to itself gets no route.
func layOut(g *Graph, nodeSizes []size, labelSize func(Edge) size) *layout {
	l := &layout{nodes: seq.Map(nodeSizes, func(s size) *box { return &box{size: s} })}
	index := make(map[string]int, len(g.Nodes))
	for i, n := range g.Nodes {
		index[n.Name] = i
	}
	order := l.rank(g, index)
	lanes := map[[2]int]*box{} // by target and row
	for _, i := range order {
		l.add(l.nodes[i])
	}
	for _, i := range order {
		for e, edge := range g.Nodes[i].Edges {
			if target, ok := index[edge.To]; ok && target != i {
				l.routes = append(l.routes, route{i, e, l.connect(i, target, edge, labelSize(edge), lanes)})
			}
		}
	}
	l.pin(g, index)
	l.untangle()
	l.align()
	return l
}

// rank puts each node below all that lead to it, leaving out the edges that
// close a loop, and returns the nodes in that order.
func (l *layout) rank(g *Graph, index map[string]int) []int {
	var order []int
	visited := make([]bool, len(g.Nodes))
	var visit func(int)
	visit = func(i int) {
		if visited[i] {
			return
		}
		visited[i] = true
		for _, e := range slices.Backward(g.Nodes[i].Edges) {
			if target, ok := index[e.To]; ok {
				visit(target)
			}
		}
		order = append(order, i)
	}
	if start, ok := index[g.Start]; ok {
		visit(start)
	}
	for i := range g.Nodes {
		visit(i)
	}
	slices.Reverse(order)
	ranked := make([]bool, len(g.Nodes))
	for _, i := range order {
		ranked[i] = true
		for _, e := range g.Nodes[i].Edges {
			if target, ok := index[e.To]; ok && !ranked[target] {
				l.nodes[target].row = max(l.nodes[target].row, l.nodes[i].row+2)
			}
		}
	}
	return order
}

func (l *layout) add(b *box) *box {
	for len(l.rows) <= b.row {
		l.rows = append(l.rows, nil)
	}
	l.rows[b.row] = append(l.rows[b.row], b)
	return b
}

// connect returns the box of the edge's label.
func (l *layout) connect(from, to int, e Edge, labelSize size, lanes map[[2]int]*box) *box {
	source, target := l.nodes[from], l.nodes[to]
	step := cmp.Compare(target.row, source.row)
	// The main flow is kept straight at the cost of loops and recoveries.
	weight := 1.0
	if e.Recovery || step < 0 {
		weight = 0.02
	}
	tie := func(upper, lower *box, weight float64) {
		if step < 0 {
			upper, lower = lower, upper
		}
		upper.below, lower.above = append(upper.below, link{lower, weight}), append(lower.above, link{upper, weight})
	}
	label := l.add(&box{size: labelSize, row: source.row + step})
	tie(source, label, weight)
	for b := label; ; b = b.next {
		key := [2]int{to, b.row + step}
		if b.next = lanes[key]; b.next != nil {
			b.next.junction = true
			tie(b, b.next, weight)
			return label
		}
		if b.row+step == target.row {
			b.next = target
			tie(b, target, weight)
			return label
		}
		b.next = l.add(&box{row: b.row + step})
		if lanes[key] = b.next; b == label {
			tie(b, b.next, weight)
		} else {
			tie(b, b.next, 8*weight)
		}
	}
}

// pin marks the longest way down from the start that takes no recovery.
func (l *layout) pin(g *Graph, index map[string]int) {
	start, ok := index[g.Start]
	if !ok {
		return
	}
	length, best := make([]int, len(g.Nodes)), make([]route, len(g.Nodes))
	for _, r := range slices.Backward(l.routes) {
		e := g.Nodes[r.node].Edges[r.edge]
		if n := length[index[e.To]] + 1; !e.Recovery && r.label.row > l.nodes[r.node].row && n >= length[r.node] {
			length[r.node], best[r.node] = n, r
		}
	}
	l.nodes[start].pinned = true
	for i := start; length[i] > 0; i = index[g.Nodes[i].Edges[best[i].edge].To] {
		for b := best[i].label; b != nil; b = b.next {
			b.pinned = true
		}
	}
}

// pull returns where links would have b, and how hard they pull.
func (b *box) pull(links ...[]link) (x, weight float64) {
	for _, side := range links {
		for _, k := range side {
			x, weight = x+k.to.x*k.weight, weight+k.weight
		}
	}
	if weight == 0 {
		return b.x, 0.001
	}
	return x / weight, weight
}

// sweep visits the rows from the top, with each box's links upwards, or the reverse.
func (l *layout) sweep(down bool, visit func(row []*box, links func(*box) []link)) {
	if down {
		for _, row := range l.rows {
			visit(row, func(b *box) []link { return b.above })
		}
		return
	}
	for _, row := range slices.Backward(l.rows) {
		visit(row, func(b *box) []link { return b.below })
	}
}

// untangle orders each row by where its boxes' neighbours are.
func (l *layout) untangle() {
	number := func(row []*box) {
		for i, b := range row {
			b.x = float64(i) - float64(len(row)-1)/2
		}
	}
	for _, row := range l.rows {
		number(row)
	}
	for pass := range 5 {
		l.sweep(pass%2 == 0, func(row []*box, links func(*box) []link) {
			for _, b := range row {
				b.x, _ = b.pull(links(b))
			}
			slices.SortStableFunc(row, func(a, b *box) int { return cmp.Compare(a.x, b.x) })
			number(row)
		})
	}
}

// align moves boxes into line with their neighbours, and gives the rows their heights.
func (l *layout) align() {
	for pass := range 2 {
		l.sweep(pass == 0, func(row []*box, links func(*box) []link) {
			settle(row, func(b *box) (float64, float64) { return b.pull(links(b)) })
		})
	}
	for pass := range 60 {
		l.sweep(pass%2 == 0, func(row []*box, _ func(*box) []link) {
			settle(row, func(b *box) (float64, float64) { return b.pull(b.above, b.below) })
		})
	}
	// A box that is almost below its neighbour would put a kink in the edge.
	l.sweep(true, func(row []*box, _ func(*box) []link) {
		settle(row, func(b *box) (float64, float64) {
			if i := slices.IndexFunc(b.above, func(k link) bool { return math.Abs(k.to.x-b.x) < columnGap }); i >= 0 {
				return b.above[i].to.x, b.above[i].weight
			}
			return b.x, 0.001
		})
	})
	all := slices.Concat(l.rows...)
	if len(all) == 0 {
		return
	}
	left := slices.Min(seq.Map(all, func(b *box) float64 { return b.x - b.w/2 }))
	for _, row := range l.rows {
		height := 0.0
		for _, b := range row {
			height = max(height, b.h)
		}
		for _, b := range row {
			b.x, b.y = b.x-left, l.height+height/2
			l.width = max(l.width, b.x+b.w/2)
		}
		l.heights = append(l.heights, height)
		l.height += height + rowGap
	}
	l.height -= rowGap
}

// settle puts the boxes of a row as near to where they are pulled as their order
// and widths allow: boxes that would overlap move as one, to their weighted mean.
func settle(row []*box, pull func(*box) (x, weight float64)) {
	type run struct {
		first       int
		sum, weight float64
	}
	var runs []run
	offsets := make([]float64, len(row))
	for i, b := range row {
		if i > 0 {
			offsets[i] = offsets[i-1] + row[i-1].w/2 + columnGap + b.w/2
		}
		x, weight := pull(b)
		if b.pinned {
			x, weight = 0, 1e6
		}
		r := run{i, (x - offsets[i]) * weight, weight}
		for n := len(runs) - 1; n >= 0 && runs[n].sum/runs[n].weight > r.sum/r.weight; n-- {
			r, runs = run{runs[n].first, runs[n].sum + r.sum, runs[n].weight + r.weight}, runs[:n]
		}
		runs = append(runs, r)
	}
	end := len(row)
	for _, r := range slices.Backward(runs) {
		for i := r.first; i < end; i++ {
			row[i].x = r.sum/r.weight + offsets[i]
		}
		end = r.first
	}
}

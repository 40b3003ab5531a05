package eval

import (
	"slices"
	"strings"

	"cliplan/lang/seq"
)

// distinct keeps one edge to each node, preferring one that reads a field.
func distinct(needs []need) []need {
	if len(needs) < 2 {
		return needs
	}
	at := make(map[*node]int, len(needs))
	var kept []need
	for _, edge := range needs {
		if i, seen := at[edge.on]; !seen {
			at[edge.on] = len(kept)
			kept = append(kept, edge)
		} else {
			lasting := kept[i].lasting && edge.lasting
			if kept[i].field == "" {
				kept[i] = edge
			}
			kept[i].lasting = lasting
		}
	}
	return kept
}

// checkGraph drops and reports the edges that no schedule can honour.
func (p *Program) checkGraph() {
	latest := map[*node]*node{} // the step that last referred to each; a step's nodes come together
	for _, n := range p.nodes {
		n.needs = slices.DeleteFunc(distinct(n.needs), func(edge need) bool {
			switch m := edge.on; {
			case m == n:
				p.failIn(n, edge.at, "cycle", "%s refers to itself, in a cycle; an assert block reads its own result as self", n)
			case m.holds(n):
				p.failIn(n, edge.at, "cycle", "%s refers to %s, in a cycle: that is not done until all inside it are", n, m)
			case n.holds(m):
				p.failIn(n, edge.at, "cycle", "%s refers to %s, in a cycle: only an assert that does not read self may read what is inside its block", n, m)
			case m.unit() == n.unit() && m.order > n.order:
				p.failIn(n, edge.at, "cycle", "%s refers to %s, which runs after it", n, m)
			default:
				if m.referenced = true; latest[m] != n.step() {
					latest[m] = n.step()
					m.referrers++
				}
				return false
			}
			return true
		})
	}
	finder := cycleFinder{program: p, stages: make([]stage, 2*len(p.nodes))}
	for _, step := range p.steps {
		finder.visit(event{step, true}, need{})
	}
}

// waits visits the edges that hold up the start of a unit: its own and, if it is
// ordered, those of all inside it that lead out of it.
func (n *node) waits(visit func(from *node, edge need)) {
	own := func(from *node) {
		for _, edge := range from.needs {
			if edge.on.unit() != n {
				visit(from, edge)
			}
		}
	}
	if n.ordered() {
		n.walk(own)
	} else {
		own(n)
	}
}

// An event is the start or the finish of a unit.
type event struct {
	node   *node
	finish bool
}

type cycleFinder struct {
	program *Program
	stages  []stage
	path    []event
	edges   []need // that led to each event of path, where a reference did
}

func (c *cycleFinder) visit(e event, via need) {
	stage := &c.stages[2*e.node.order]
	if e.finish {
		stage = &c.stages[2*e.node.order+1]
	}
	if *stage == done {
		return
	}
	c.path, c.edges = append(c.path, e), append(c.edges, via)
	defer func() { c.path, c.edges = c.path[:len(c.path)-1], c.edges[:len(c.edges)-1] }()
	if *stage == working {
		c.report(slices.Index(c.path, e))
		return
	}
	*stage = working
	switch n := e.node; {
	case e.finish:
		c.visit(event{n, false}, need{})
		for i := 0; i < len(n.children) && !n.ordered(); i++ {
			c.visit(event{n.children[i], true}, need{})
		}
	default:
		if n.parent != nil {
			c.visit(event{n.parent, false}, need{})
		}
		n.waits(func(_ *node, edge need) { c.visit(event{edge.on.unit(), true}, edge) })
	}
	*stage = done
}

func (c *cycleFinder) report(from int) {
	addresses := seq.Map(c.path[from:], func(e event) string { return e.node.address })
	edges := c.edges[from+1:]
	first := edges[slices.IndexFunc(edges, func(edge need) bool { return edge.on != nil })]
	c.program.fail(first.at, "cycle", "%s", describeCycle(slices.Compact(addresses)))
}

func describeCycle(names []string) string {
	if len(names) > 12 {
		names = slices.Concat(names[:6], []string{"..."}, names[len(names)-5:])
	}
	return "these refer to each other in a cycle: " + strings.Join(names, " -> ")
}

// builder returns a step that may write project files before n or its children run, or nil.
func (n *node) builder() *node {
	seen := map[*node]bool{}
	var queue []*node
	follow := func(from *node) {
		for _, edge := range from.needs {
			if !seen[edge.on] {
				seen[edge.on] = true
				queue = append(queue, edge.on)
			}
		}
	}
	for around := func(from *node) {
		from.walk(follow)
		for outer := from.parent; outer != nil; outer = outer.parent {
			follow(outer)
		}
	}; ; n, queue = queue[0], queue[1:] {
		if around(n); len(queue) == 0 {
			return nil
		} else if queue[0].schema().Builds {
			return queue[0]
		}
	}
}

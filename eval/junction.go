package eval

import (
	"cmp"
	"slices"
	"sync"

	"cliplan/lang"
)

// A junction is a node that stands for the many results that a local reads, or the many steps of a
// depends_on. Its readers wait for it alone, so N cases that read a local of N results make 2N edges, not N².
// It is a declaration that runs nothing.
type junction struct {
	*node
	edges   []need         // what a reader takes on: the junction, and the needs that it cannot stand for
	targets map[*node]bool // true for what it reads, false for the blocks around those
}

// junctionAbove is the number of results past which a local gets one.
const junctionAbove = 16

const junctionType = "local"

var junctionKind = sync.OnceValue(func() *Kind {
	return &Kind{Schema: lang.Schema{Name: junctionType, Declaration: true, Attrs: lang.SharedAttrs()}}
})

// edgesFor returns what a reader of d must wait for.
func (d *definition) edgesFor(reader *node) []need {
	if len(d.needs) <= junctionAbove || reader == nil || reader.syntax == nil {
		return d.needs
	}
	if d.junction == nil {
		d.junction = reader.program.addJunction(d)
	}
	// The order within a step, and any cycle there, is judged edge by edge.
	_, tangled := d.junction.targets[reader.unit()]
	for outer := reader; outer != nil; outer = outer.parent {
		tangled = tangled || d.junction.targets[outer]
	}
	if tangled {
		return d.needs
	}
	return d.junction.edges
}

// A sharedSetting names a setting whose value is the same for all the nodes that have it.
type sharedSetting struct {
	*lang.Setting
	within *node // nil unless it refers to cases or runs by their short names
}

// checkDependsOn checks the depends_on of a block with a for_each once for all its nodes, as a
// local would be. It reports false if each node has its own.
func (p *Program) checkDependsOn(f frame, n *node, s *lang.Setting) bool {
	if s.Name != "depends_on" || n.each == nil || lang.Reads(s.Expr, "each") {
		return false
	}
	key := sharedSetting{Setting: s}
	for outer := n; outer != nil; outer = outer.parent {
		if child := outer.schema().Child; child != nil && lang.Reads(s.Expr, child.Name) {
			key.within = cmp.Or(n.parent, n)
		}
	}
	d := p.dependsOn[key]
	if d == nil {
		edges, lacked := len(n.needs), len(n.unset)
		p.checkSetting(f, layer{n.syntax, n}, s)
		d = &definition{
			name: "what " + n.address + " and the rest of its for_each depend on", local: s, ordersOnly: true,
			needs: distinct(slices.Clone(n.needs[edges:])), unset: slices.Clone(n.unset[lacked:]),
		}
		p.dependsOn[key], n.needs = d, n.needs[:edges]
	}
	f.need(d.edgesFor(n)...)
	f.lacks(d.unset...)
	return true
}

func (p *Program) addJunction(d *definition) *junction {
	// Who uses a whole step, or a file that it builds, is told by their own edges.
	direct := func(edge need) bool {
		return edge.field == "" && (!d.ordersOnly || edge.on.schema().Declaration) || readsBuiltFile(edge)
	}
	j := &junction{targets: map[*node]bool{}, node: &node{
		program: p, address: d.name, order: len(p.nodes), referenced: true, needs: slices.DeleteFunc(slices.Clone(d.needs), direct),
		syntax: &lang.Block{Place: d.local.Place, Type: junctionType, Schema: &junctionKind().Schema},
	}}
	p.nodes, j.edges = append(p.nodes, j.node), []need{{on: j.node, at: d.local.Place}}
	for _, edge := range d.needs {
		if direct(edge) {
			j.edges = append(j.edges, edge)
			continue
		}
		for outer := edge.on; outer != nil; outer = outer.parent {
			j.targets[outer] = j.targets[outer] || outer == edge.on
		}
	}
	return j
}

func (n *node) isJunction() bool { return n.syntax.Type == junctionType }

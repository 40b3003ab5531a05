package eval

import (
	"strconv"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/value"
)

// A node is one step, case or run, after for_each. It is also the value of a reference to it.
type node struct {
	program  *Program
	syntax   *lang.Block
	parent   *node // nil for a step
	address  string
	each     *each         // its own, or that of the nearest block around it
	blocks   []*lang.Block // the inner blocks that are not children
	inner    *level
	children []*node
	order    int // in source order, parents first

	needs      []need
	afterwards []reading       // of its own descendants, by its asserts
	unset      hcl.Diagnostics // the inputs that it reads and the caller has not given
	referenced bool
	referrers  int      // the steps that need it, themselves or from inside
	read       []string // the result fields that other blocks refer to
	shaped     bool     // its own expect block uses as_shape
	holdsShape bool     // of a step: one in it does

	groups []string
	skip   string // the reason, if it is known before the run
	live   bool

	progress
}

// A need is an edge of the graph.
type need struct {
	on      *node
	field   string // the result field that is read, if one is
	at      lang.Place
	lasting bool // it reads only such fields
}

func (*node) Kind() value.Kind { return value.OpaqueKind }
func (n *node) String() string { return n.address }

// StepKind implements expr.Step.
func (n *node) StepKind() string {
	if n.parent != nil {
		return ""
	}
	return n.syntax.Type
}

func (n *node) schema() *lang.Schema { return n.syntax.Schema }

func (n *node) step() *node {
	for n.parent != nil {
		n = n.parent
	}
	return n
}

// holds reports whether m is n or lies inside it.
func (n *node) holds(m *node) bool {
	for m != nil && m != n {
		m = m.parent
	}
	return m == n
}

func (n *node) ordered() bool { return n.schema().Order != lang.Parallel }

// unit returns the node that is scheduled to run n: the outermost ordered one around it, or n.
func (n *node) unit() *node {
	unit := n
	for p := n.parent; p != nil; p = p.parent {
		if p.ordered() {
			unit = p
		}
	}
	return unit
}

// walk visits n and all inside it, in source order.
func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}

// leaf reports whether n is always listed in a report.
func (n *node) leaf() bool { return len(n.children) == 0 && !n.schema().Declaration }

// each is the value of `each`.
type each struct{ key, value value.Value }

func (*each) Kind() value.Kind { return value.OpaqueKind }

// A level is the steps of one kind, or the children of one node: `contract`, `run`.
type level struct {
	name     string
	families []*family
	byLabel  map[string]*family // made when it is first needed

	listing sync.Once
	listed  []string
}

func (*level) Kind() value.Kind { return value.OpaqueKind }

func (l *level) family(label string) *family {
	if l == nil {
		return nil
	}
	if l.byLabel == nil {
		l.byLabel = make(map[string]*family, len(l.families))
		for _, f := range l.families {
			l.byLabel[f.syntax.Label()] = f
		}
	}
	return l.byLabel[label]
}

func (l *level) labels() []string {
	if l == nil {
		return nil
	}
	l.listing.Do(func() {
		l.listed = make([]string, len(l.families))
		for i, f := range l.families {
			l.listed[i] = f.syntax.Label()
		}
	})
	return l.listed
}

// A family is the nodes that one block expands to.
type family struct {
	syntax  *lang.Block
	parent  *node
	address string
	stage   stage
	nodes   []*node
	byKey   *value.Object // the nodes, if the block has a for_each whose keys are known
}

func (*family) Kind() value.Kind { return value.OpaqueKind }

// A stage tracks what is worked out on demand, so that a cycle shows.
type stage uint8

const (
	waiting stage = iota
	working
	done
)

func newFamily(syntax *lang.Block, parent *node) *family {
	prefix := syntax.Type
	if parent != nil {
		prefix = parent.address
	}
	return &family{syntax: syntax, parent: parent, address: prefix + value.Path{value.Key(syntax.Label())}.String()}
}

func keySuffix(key value.Value) string {
	if s, ok := key.(value.String); ok {
		return "[" + strconv.Quote(string(s)) + "]"
	}
	if value.IsUnknown(key) {
		return "[*]"
	}
	return "[" + value.JSON(key) + "]"
}

package machine

import (
	"maps"
	"slices"

	"cliplan/lang/value"
)

// Edit is the one way to change a machine, which nothing may be running. It puts
// another member, or with nil none, in place of a node of one state that lies outside
// the state's own flows, and compiles only that state again. It returns nil, and
// changes nothing, if AWS would refuse the state. States may be cut off.
func (m *Machine) Edit(s *State, at *value.Node, to *value.Member) (undo func()) {
	c := &compiler{options: m.options, machine: m, jsonata: m.jsonata, labels: map[string]bool{}, filled: m.filled, unchanged: s.Flows}
	var fresh *value.Node
	if to != nil {
		fresh = value.NodeOf(to.Value, at.Span)
		fresh.Key, fresh.KeySpan = to.Key, at.KeySpan
		c.carryFillings(at, fresh)
	}
	was := *s
	undo = func() { *s = was }
	*s = State{Name: s.Name, Index: s.Index, Flow: s.Flow, Range: s.Range, Node: replaced(s.Node, at, fresh), source: s.source}
	c.compileState(s)
	if !c.resolve(m.byName, s.Flow) || c.diags.HasErrors() {
		undo()
		return nil
	}
	return undo
}

// carryFillings lets text that a placeholder gave keep its meaning in a new node.
func (c *compiler) carryFillings(from, to *value.Node) {
	byText := map[value.String]filling{}
	rewrite(from, nil, func(n *value.Node) *value.Node {
		if text, ok := n.Value.(value.String); ok && c.filled[n] != (filling{}) {
			byText[text] = c.filled[n]
		}
		return n
	})
	if len(byText) == 0 {
		return
	}
	c.filled = maps.Clone(c.filled)
	rewrite(to, nil, func(n *value.Node) *value.Node {
		if text, ok := n.Value.(value.String); ok {
			c.filled[n] = byText[text]
		}
		return n
	})
}

// replaced returns a tree with another node, or none, in place of one below its root.
func replaced(root, at, to *value.Node) *value.Node {
	if root == at {
		return to
	}
	for i, child := range root.Children {
		next := replaced(child, at, to)
		if next == child {
			continue
		}
		n, parts := *root, slices.Clone(root.Children)
		if parts[i] = next; next == nil {
			parts = slices.Delete(parts, i, i+1)
		}
		if root.Is(value.ListKind) {
			n.SetElements(parts)
		} else { // a member with a new key also takes the place of one that had it
			n.SetMembers(slices.DeleteFunc(parts, func(other *value.Node) bool { return next != nil && other != next && other.Key == next.Key }))
		}
		return &n
	}
	return root
}

package eval

import "sync"

// Again forgets the program's last run, which has ended, and selects some of its
// blocks for another, each with all that it holds and needs. They are given by their
// places in AllEntries. What Once has made is kept.
func (p *Program) Again(entries []int) *Selection {
	for _, n := range p.nodes {
		if n.listed {
			n.progress = progress{}
		}
		n.position = n.order
	}
	for _, local := range p.roots["local"].(*definitions).all {
		if len(local.needs) > 0 {
			local.once = sync.Once{}
		}
	}
	for _, i := range entries {
		p.nodes[i].wantWhole()
	}
	return &Selection{Programs: []*Program{p}, partial: true}
}

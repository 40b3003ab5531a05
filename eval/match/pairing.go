package match

import "cliplan/lang/value"

// A pairing gives as many expected elements as possible an actual element of
// their own. Taking the first that fits is not enough: anything() might take the
// only element that a later, narrower expectation accepts.
type pairing struct {
	judge     judge
	want, got value.List
	partner   []int   // for each expected element, its actual one or -1
	owner     []int   // the reverse
	pools     []*pool // for each expected element, the actual ones worth trying
	visited   []int   // for each actual element, the last round that reached it
	round     int
}

// A pool lists actual elements. Its cursors pass over a prefix that there is no
// need to try again, so that many equal elements cost no more than different ones.
type pool struct {
	items       []int
	free        int // the items before it are all owned
	seen, round int // in that round, the items before seen were all visited or free
}

// pair finds a maximum bipartite matching, greedily and then by augmenting paths.
func pair(j judge, want, got value.List) *pairing {
	p := &pairing{
		judge: j, want: want, got: got, pools: pools(want, got), round: 1,
		partner: make([]int, len(want)), owner: make([]int, len(got)), visited: make([]int, len(got)),
	}
	for g := range p.owner {
		p.owner[g] = -1
	}
	for w := range want {
		p.partner[w] = -1
		p.takeFree(w)
	}
	for w := range want {
		// What a failed search visited leads nowhere for the next one either.
		if p.partner[w] < 0 && p.displace(w) {
			p.round++
		}
	}
	return p
}

func (p *pairing) fits(w, g int) bool { return p.judge.match(p.want[w], p.got[g]) == yes }

func (p *pairing) takeFree(w int) bool {
	c := p.pools[w]
	p.judge.beforeTrying(len(c.items))
	for c.free < len(c.items) && p.owner[c.items[c.free]] >= 0 {
		c.free++
	}
	for _, g := range c.items[c.free:] {
		if p.owner[g] < 0 && p.fits(w, g) {
			p.partner[w], p.owner[g] = g, w
			return true
		}
	}
	return false
}

// displace gives w an element whose owner can move to another.
func (p *pairing) displace(w int) bool {
	c := p.pools[w]
	if p.judge.beforeTrying(len(c.items)); c.round != p.round {
		c.seen, c.round = 0, p.round
	}
	for i := c.seen; i < len(c.items); i = max(i+1, c.seen) {
		g := c.items[i]
		fresh := p.visited[g] != p.round && p.owner[g] >= 0 && p.fits(w, g)
		if fresh {
			p.visited[g] = p.round
		}
		if i == c.seen && (p.visited[g] == p.round || p.owner[g] < 0) {
			c.seen++
		}
		if fresh && (p.takeFree(p.owner[g]) || p.displace(p.owner[g])) {
			p.partner[w], p.owner[g] = g, w
			return true
		}
	}
	return false
}

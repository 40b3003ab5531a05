package match

import (
	"cmp"
	"hash/maphash"
	"index/suffixarray"
	"maps"
	"math"
	"slices"
	"sort"

	"cliplan/lang/value"
)

// worthIndexing is the length past which a list is searched through an index.
const worthIndexing = 8

// pools gives each expected element the actual ones that meet the rarest of its
// demands. It only spares tries: whether an element matches is still for a judge to say.
func pools(want, got value.List) []*pool {
	everything := &pool{items: make([]int, len(got))}
	for g := range got {
		everything.items[g] = g
	}
	chosen := slices.Repeat([]*pool{everything}, len(want))
	if len(got) <= worthIndexing {
		return chosen
	}
	x := &index{
		seed: maphash.MakeSeed(), got: got, everything: everything,
		scalars: map[uint64]*pool{}, numbers: map[uint64]*numberLine{}, parts: map[string]*pool{}, unions: map[[2]*pool]*pool{},
	}
	if len(want)*len(want) < len(got) { // so few searches cost less than an index of the text
		x.parts = nil
	}
	for _, w := range want {
		x.walk(0, w, x.expect)
	}
	for g, e := range got {
		x.walk(0, e, func(place uint64, v value.Value) { x.add(g, place, v) })
	}
	for w, e := range want {
		chosen[w] = x.rarest(0, e)
	}
	return chosen
}

// rarest returns the fewest elements among which are all that may have want in a place.
func (x *index) rarest(place uint64, want value.Value) *pool {
	chosen := x.everything
	x.walk(place, want, func(place uint64, v value.Value) {
		x.demands(place, v, func(c *pool) {
			if len(c.items) < len(chosen.items) {
				chosen = c
			}
		})
	})
	return chosen
}

// union joins two pools, for as long as all unions together stay a few times the list.
func (x *index) union(a, b *pool) *pool {
	key, size := [2]*pool{a, b}, len(a.items)+len(b.items)
	if x.unions[key] == nil {
		if a == x.everything || b == x.everything || x.joined+size > 64*len(x.got) {
			return x.everything
		}
		items := slices.Concat(a.items, b.items)
		slices.Sort(items)
		x.unions[key], x.joined = &pool{items: slices.Compact(items)}, x.joined+size
	}
	return x.unions[key]
}

// An index finds the elements of a list by what they hold. A place in an element is a hash of its path.
type index struct {
	seed       maphash.Seed
	got        value.List
	everything *pool
	scalars    map[uint64]*pool       // by the hash of a scalar and its place
	numbers    map[uint64]*numberLine // by place
	parts      map[string]*pool       // by a text that is inside one of their strings; or nil
	unions     map[[2]*pool]*pool
	joined     int // the items of all unions

	text *suffixarray.Index // of the strings of all elements; made when it is first needed
	ends []int              // of each element in text
}

// walk visits the scalars of a value or, of an expected one, those and the matchers that must all hold.
func (x *index) walk(place uint64, v value.Value, visit func(place uint64, v value.Value)) {
	switch v := v.(type) {
	case value.List:
		for i, e := range v {
			x.walk(x.mix(place, uint64(i)), e, visit)
		}
	case *value.Object:
		for _, m := range v.Members() {
			x.walk(x.mix(place, maphash.String(x.seed, m.Key)), m.Value, visit)
		}
	case *matcher:
		if name := v.rule.name; name != "subset" && name != "exactly" && name != "all_of" {
			visit(place, v)
			return
		}
		for _, arg := range v.args {
			x.walk(place, arg, visit)
		}
	default:
		visit(place, v)
	}
}

func (x *index) mix(place, hash uint64) uint64 {
	return maphash.Comparable(x.seed, [2]uint64{place, hash})
}

// hash is alike for equal scalars in one place.
func (x *index) hash(place uint64, v value.Value) (hash uint64, isScalar bool) {
	switch v := v.(type) {
	case value.Number:
		hash = math.Float64bits(v.Float() + 0) // -0 + 0 is 0
	case value.Bool:
		hash = maphash.Comparable(x.seed, v)
	case value.Null:
		hash = 1
	case value.String, value.Duration:
		if d, ok := value.AsDuration(v); ok {
			hash = uint64(d)
		} else {
			hash = maphash.String(x.seed, string(v.(value.String)))
		}
	default:
		return 0, false
	}
	return x.mix(place, hash), true
}

// expect makes room for what a part of an expected element will look up.
func (x *index) expect(place uint64, want value.Value) {
	if hash, ok := x.hash(place, want); ok && x.scalars[hash] == nil {
		x.scalars[hash] = &pool{}
	} else if called(want, "between") != nil && x.numbers[place] == nil {
		x.numbers[place] = &numberLine{got: map[int]value.Number{}, ranges: map[[2]int]*pool{}}
	} else if choices := called(want, "one_of"); choices != nil {
		for _, choice := range choices.args {
			x.walk(place, choice, x.expect)
		}
	}
}

func (x *index) add(g int, place uint64, v value.Value) {
	if hash, ok := x.hash(place, v); ok && x.scalars[hash] != nil {
		x.scalars[hash].items = append(x.scalars[hash].items, g)
	}
	if n, ok := v.(value.Number); ok && x.numbers[place] != nil {
		x.numbers[place].got[g] = n
	}
}

// demands yields, for each thing that a part of an expected element demands, the elements that have it.
func (x *index) demands(place uint64, want value.Value, yield func(*pool)) {
	m, ok := want.(*matcher)
	if !ok {
		if hash, ok := x.hash(place, want); ok {
			yield(x.scalars[hash])
		}
		return
	}
	if m.rule.name == "one_of" {
		all := x.rarest(place, m.args[0])
		for _, choice := range m.args[1:] {
			all = x.union(all, x.rarest(place, choice))
		}
		yield(all)
	}
	if m.rule.name == "between" && m.boundKind() == value.NumberKind {
		yield(x.numbers[place].between(m.args[0], m.args[1]))
	}
	if x.parts == nil {
		return
	}
	for _, text := range m.literals {
		yield(x.having(text))
	}
	for i := 0; i < len(m.args) && m.rule.name == "containing"; i++ {
		text, ok := m.args[i].(value.String)
		if _, duration := value.AsDuration(m.args[i]); ok && !duration { // a duration equals texts that it is not spelt as
			yield(x.having(string(text)))
		}
	}
}

func (x *index) having(part string) *pool {
	if x.text == nil {
		var text []byte
		for _, e := range x.got {
			value.EachText(e, func(s string) { text = append(append(text, s...), 0) })
			x.ends = append(x.ends, len(text))
		}
		x.text = suffixarray.New(text)
	}
	if x.parts[part] == nil {
		items := x.text.Lookup([]byte(part), -1)
		for i, offset := range items {
			items[i], _ = slices.BinarySearch(x.ends, offset+1)
		}
		slices.Sort(items)
		x.parts[part] = &pool{items: slices.Compact(items)}
	}
	return x.parts[part]
}

// A numberLine has the elements that hold a number in one place.
type numberLine struct {
	got    map[int]value.Number
	sorted []int // the keys of got, by their numbers
	ranges map[[2]int]*pool
}

func (l *numberLine) between(low, high value.Value) *pool {
	if l.sorted == nil {
		l.sorted = slices.SortedFunc(maps.Keys(l.got), func(a, b int) int { return cmp.Or(l.got[a].Cmp(l.got[b]), a-b) })
	}
	from := sort.Search(len(l.sorted), func(i int) bool { return order(low, l.got[l.sorted[i]]) <= 0 })
	to := sort.Search(len(l.sorted), func(i int) bool { return order(l.got[l.sorted[i]], high) > 0 })
	if l.ranges[[2]int{from, to}] == nil {
		l.ranges[[2]int{from, to}] = &pool{items: l.sorted[from:to]}
	}
	return l.ranges[[2]int{from, to}]
}

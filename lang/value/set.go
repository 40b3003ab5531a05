package value

import (
	"hash/maphash"
	"slices"
	"strings"
)

// A Set holds values that differ by Equal, filed by a hash that equal values share.
type Set struct {
	seed    maphash.Seed
	buckets map[uint64]List
}

// NewSet returns an empty set.
func NewSet() Set { return Set{maphash.MakeSeed(), map[uint64]List{}} }

// Has reports whether s holds a value that equals v.
func (s Set) Has(v Value) bool { return s.buckets[s.hash(v)].Contains(v) }

// Add puts v in s, and reports whether it is new.
func (s Set) Add(v Value) bool {
	hash := s.hash(v)
	if s.buckets[hash].Contains(v) {
		return false
	}
	s.buckets[hash] = append(s.buckets[hash], v)
	return true
}

func (s Set) hash(v Value) (h uint64) {
	switch v := v.(type) {
	case String:
		return maphash.String(s.seed, string(v))
	case Duration:
		return maphash.String(s.seed, v.String())
	case Number:
		if n, whole := v.Int(); whole {
			return maphash.Comparable(s.seed, n)
		} else if v.isItsFloat() {
			return maphash.Comparable(s.seed, v.f)
		}
		return maphash.String(s.seed, v.Rat().String()) // long ids can share their nearest float64
	case Bool:
		return maphash.Comparable(s.seed, v)
	case List:
		for _, e := range v {
			h = maphash.Comparable(s.seed, [2]uint64{h, s.hash(e)})
		}
	case *Object:
		for key, e := range v.All() {
			h += maphash.Comparable(s.seed, [2]uint64{maphash.String(s.seed, key), s.hash(e)})
		}
	}
	return h + uint64(v.Kind())
}

// isItsFloat reports whether n equals the shortest spelling of its float64. Any
// decimal of 15 digits does, and most others are that very spelling.
func (n Number) isItsFloat() bool {
	return len(n.text) < 16 && !strings.ContainsAny(n.text, "eE") || n.text == Float(n.f).String() || n.Cmp(Float(n.f)) == 0
}

// Contains reports whether an element equals v.
func (l List) Contains(v Value) bool {
	return slices.ContainsFunc(l, func(e Value) bool { return Equal(e, v) })
}

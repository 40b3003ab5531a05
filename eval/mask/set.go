package mask

import (
	"cmp"
	"encoding/binary"
	"slices"
)

const (
	// A needle of headSize bytes or more covers one of the grams that start
	// every stride bytes, so the search looks at only those.
	headSize = 8
	gramSize = 4
	stride   = headSize - gramSize + 1
	// The filter has this many bits or more for each head, so that few places get past it.
	// More would cost more in misses of the cache than it saves.
	filterBitsPerHead = 64
	smallestFilter    = 1 << 16
)

// A Match is one occurrence of a secret.
type Match struct {
	Secret     int    // its index among those given to NewSet
	Start, End int    // byte offsets in the text as it was written
	Encoding   string // "base64", "colour codes" and so on; empty for plain text
}

// A Set finds a fixed list of secrets, in time that does not depend on how many
// there are. It is safe for concurrent use.
type Set struct {
	needles map[string]needle
	longest int
	filter  filter           // of each head, and each gram in one
	lengths map[uint64][]int // of the needles with this head
	short   *[256]uint8      // by first byte, a bit for each length below headSize
}

// NewSet returns the set of the given secrets. A whole line of a secret that
// has several counts as that secret, if it has eight bytes or more.
func NewSet(secrets ...string) *Set {
	s := &Set{}
	for i, secret := range secrets {
		for _, n := range needles(i, secret, headSize) {
			s.add(n)
		}
	}
	return s
}

// Longest returns the length of the longest spelling that a View is searched for.
func (s *Set) Longest() int { return s.longest }

// add reports whether the needle is new.
func (s *Set) add(n needle) bool {
	if _, ok := s.needles[n.text]; ok {
		return false
	}
	if s.needles == nil {
		s.needles, s.lengths = map[string]needle{}, map[uint64][]int{}
		s.filter = make(filter, smallestFilter/8)
	}
	s.needles[n.text] = n
	s.longest = max(s.longest, len(n.text))
	if len(n.text) < headSize {
		if s.short == nil {
			s.short = new([256]uint8)
		}
		s.short[n.text[0]] |= 1 << len(n.text)
		return true
	}
	head := binary.LittleEndian.Uint64([]byte(n.text[:headSize]))
	if !slices.Contains(s.lengths[head], len(n.text)) {
		s.lengths[head] = append(s.lengths[head], len(n.text))
	}
	if s.filter.addHead(head); len(s.lengths)*filterBitsPerHead > 8*len(s.filter) {
		s.filter = make(filter, 2*len(s.filter))
		for head := range s.lengths {
			s.filter.addHead(head)
		}
	}
	return true
}

// A filter has a bit for the hash of each number put in it. Its length is a power of two.
type filter []byte

func (f filter) addHead(head uint64) {
	f.add(head)
	for i := range stride {
		f.add(uint64(uint32(head >> (8 * i))))
	}
}

func (f filter) place(x uint64) (index uint64, bit byte) {
	h := x * 0x9e3779b97f4a7c15
	return h >> 32 & uint64(len(f)-1), 1 << (h >> 61)
}

func (f filter) add(x uint64) {
	index, bit := f.place(x)
	f[index] |= bit
}

func (f filter) mayHold(x uint64) bool {
	index, bit := f.place(x)
	return f[index]&bit != 0
}

// Find returns the occurrences in text, in order. Those of different secrets
// may overlap.
func (s *Set) Find(text string) []Match {
	if len(s.needles) == 0 {
		return nil
	}
	var found []Match
	Decode(bytesOf(text), func(v *View) { found = s.Append(found, v) })
	sortMatches(found)
	// One occurrence is met in several views and by several needles.
	kept, last := found[:0], map[int]int{}
	for _, f := range found {
		if i, ok := last[f.Secret]; ok && f.Start < kept[i].End {
			kept[i].End = max(kept[i].End, f.End)
			continue
		}
		last[f.Secret] = len(kept)
		kept = append(kept, f)
	}
	return kept
}

// Append adds the occurrences in one view to found, in no order and with
// repeats. It is for callers that search the views for other things too.
func (s *Set) Append(found []Match, v *View) []Match {
	for from, to := range v.Fresh(s.longest) {
		found = s.search(found, v, from, to)
	}
	return found
}

func (s *Set) search(found []Match, v *View, from, to int) []Match {
	text := v.Text[from:to]
	try := func(start, size int) {
		if start+size > len(text) {
			return
		}
		if n, ok := s.needles[string(text[start:start+size])]; ok {
			found = append(found, v.match(n, from+start, from+start+size))
		}
	}
	if len(s.lengths) > 0 {
		for at := s.nextGram(text, 0); at >= 0; at = s.nextGram(text, at+stride) {
			for start := max(0, at-stride+1); start <= min(at, len(text)-headSize); start++ {
				if head := binary.LittleEndian.Uint64(text[start:]); s.filter.mayHold(head) {
					for _, size := range s.lengths[head] {
						try(start, size)
					}
				}
			}
		}
	}
	if s.short != nil {
		for start, c := range text {
			for size, sizes := 0, s.short[c]; sizes != 0; size, sizes = size+1, sizes>>1 {
				if sizes&1 != 0 {
					try(start, size)
				}
			}
		}
	}
	return found
}

func (s *Set) nextGram(text []byte, at int) int {
	f := s.filter
	for ; at+gramSize <= len(text); at += stride {
		if f.mayHold(uint64(binary.LittleEndian.Uint32(text[at : at+gramSize]))) {
			return at
		}
	}
	return -1
}

// sortMatches orders by start, the longest first, and else as they were found.
func sortMatches(found []Match) {
	slices.SortStableFunc(found, func(a, b Match) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End)
	})
}

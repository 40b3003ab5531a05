package js

import (
	"math/bits"
	"slices"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

// A heap is all the memory of one engine, outside Go's own. Small blocks are cut
// from chunks and reused by size; a large one is a region to itself.
type heap struct {
	tls     *libc.TLS
	regions map[uintptr]*region // those in use, by their start
	ledger
}

// A ledger is the part of a heap's state that an image holds by value.
type ledger struct {
	size  int64   // bytes handed out, those on the lists included
	chunk *region // that small blocks are cut from
	cut   int     // bytes of it so far
	spare [classes]uintptr
}

// A region is memory from the system. It stays at its address for as long as the
// heap or an image of it holds it.
type region struct {
	start   uintptr
	size    int
	holders int
}

const (
	header    = 8 // before each block: its size
	mostSmall = 32 << 10
	chunkSize = 1<<20 - 4096 // leaves the system's allocator room for a header of its own
	classes   = 8*12 + 17
)

func at[T any](address uintptr) *T { return (*T)(unsafe.Add(nil, address)) }

func bytesAt(address uintptr, n int) []byte { return unsafe.Slice(at[byte](address), n) }

// classOf rounds a small size up, to one of eight in each doubling.
func classOf(n int) (class, size int) {
	shift := max(bits.Len(uint(n-1))-4, 3)
	steps := (n-1)>>shift + 1
	return 8*shift + steps, steps << shift
}

func usable(block uintptr) int { return *at[int](block - header) - header }

// alloc returns a block of at least n bytes, or 0 if the heap would outgrow most.
func (h *heap) alloc(n uint64, most int64) uintptr {
	if n > uint64(most) {
		return 0
	}
	size := max(int(n), 8) + header
	if size <= mostSmall {
		var class int
		if class, size = classOf(size); h.spare[class] != 0 {
			block := h.spare[class]
			h.spare[class] = *at[uintptr](block)
			return block
		}
	}
	if h.size+int64(size) > most {
		return 0
	}
	start := h.grow(size)
	if start == 0 {
		return 0
	}
	h.size, *at[int](start) = h.size+int64(size), size
	return start + header
}

func (h *heap) grow(size int) uintptr {
	if size > mostSmall {
		return h.obtain(size)
	}
	if h.chunk == nil || h.cut+size > chunkSize {
		start := h.obtain(chunkSize)
		if start == 0 {
			return 0
		}
		h.chunk, h.cut = h.regions[start], 0
	}
	h.cut += size
	return h.chunk.start + uintptr(h.cut-size)
}

func (h *heap) obtain(size int) uintptr {
	start := libc.Xmalloc(h.tls, lib.Size_t(size))
	if start != 0 {
		h.regions[start] = &region{start, size, 1}
	}
	return start
}

func (h *heap) free(block uintptr) {
	if size := usable(block) + header; size <= mostSmall {
		class, _ := classOf(size)
		*at[uintptr](block), h.spare[class] = h.spare[class], block
	} else {
		h.size -= int64(size)
		h.letGo(h.regions[block-header])
		delete(h.regions, block-header)
	}
}

func (h *heap) letGo(r *region) {
	if r.holders--; r.holders == 0 {
		libc.Xfree(h.tls, r.start)
	}
}

// empty gives up every region.
func (h *heap) empty() {
	for _, r := range h.regions {
		h.letGo(r)
	}
	clear(h.regions)
}

// An image is a copy of an engine's memory. It can only go back to the addresses
// that it came from, and so only into the same engine.
type image struct {
	ledger
	regions []*region
	bytes   []byte // the used part of each region, in that order
}

func (l *ledger) used(r *region) []byte {
	if r == l.chunk {
		return bytesAt(r.start, l.cut)
	}
	return bytesAt(r.start, r.size)
}

func (h *heap) save(to *image) {
	h.forget(to)
	to.ledger, to.bytes = h.ledger, slices.Grow(to.bytes, int(h.size))
	for _, r := range h.regions {
		r.holders++
		to.regions, to.bytes = append(to.regions, r), append(to.bytes, h.used(r)...)
	}
}

func (h *heap) restore(from *image) {
	h.empty()
	h.ledger = from.ledger
	rest := from.bytes
	for _, r := range from.regions {
		r.holders++
		h.regions[r.start], rest = r, rest[copy(h.used(r), rest):]
	}
}

func (h *heap) forget(old *image) {
	for _, r := range old.regions {
		h.letGo(r)
	}
	old.regions, old.bytes = old.regions[:0], old.bytes[:0]
}

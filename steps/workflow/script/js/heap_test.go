package js

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"modernc.org/libc"
	"pgregory.net/rapid"

	"cliplan/lang/property"
)

// Whatever is allocated, freed, saved and restored, each block keeps its own bytes.
func TestHeap(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		const most = 3 << 19
		h := &heap{tls: libc.NewTLS(), regions: map[uintptr]*region{}}
		var saved image
		defer func() { h.forget(&saved); h.empty(); h.tls.Close() }()
		blocks, savedBlocks := map[uintptr][]byte{}, map[uintptr][]byte{}
		t.Repeat(map[string]func(*rapid.T){
			"alloc": func(t *rapid.T) {
				n := rapid.OneOf(rapid.IntRange(0, 5000), rapid.IntRange(mostSmall-20, mostSmall+20), rapid.IntRange(0, 1<<17)).Draw(t, "size")
				for range rapid.IntRange(1, 6).Draw(t, "count") {
					if block := h.alloc(uint64(n), most); block != 0 {
						if usable(block) < n || block%8 != 0 || blocks[block] != nil || h.size > most {
							t.Fatalf("%d bytes at %x for %d, in a heap of %d", usable(block), block, n, h.size)
						}
						blocks[block] = bytes.Repeat([]byte{byte(len(blocks) + 1)}, usable(block))
						copy(bytesAt(block, usable(block)), blocks[block])
					} else if h.size+int64(n+n/8+2*header) <= most {
						t.Fatalf("no room for %d bytes in a heap of %d", n, h.size)
					}
				}
			},
			"free": func(t *rapid.T) {
				if len(blocks) == 0 {
					t.Skip()
				}
				block := slices.Sorted(maps.Keys(blocks))[rapid.IntRange(0, len(blocks)-1).Draw(t, "block")]
				h.free(block)
				delete(blocks, block)
			},
			"save":    func(*rapid.T) { h.save(&saved); savedBlocks = maps.Clone(blocks) },
			"restore": func(*rapid.T) { h.restore(&saved); blocks = maps.Clone(savedBlocks) },
			"": func(t *rapid.T) {
				for block, want := range blocks {
					if !bytes.Equal(bytesAt(block, usable(block)), want) {
						t.Fatalf("the block at %x changed", block)
					}
				}
			},
		})
	})
}

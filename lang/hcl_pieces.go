package lang

import (
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang/seq"
)

// The HCL parser holds every token of its text at once, at some 500 bytes each. A
// long file therefore goes to it in pieces, which are cut between statements.

// pieceSize is the length past which a piece ends at the next chance.
const pieceSize = 16 << 10

// A cut is the start of a line on which a statement may start, inside so many blocks.
type cut struct{ at, depth int }

// opener stands for each block that is open where a piece starts.
const opener = "open {\n"

// parsePieces returns the file block, or nil with the mistakes of the first piece that has any.
func parsePieces(s *Source, cuts []cut) (*Block, hcl.Diagnostics) {
	cuts = slices.Concat([]cut{{}}, cuts, []cut{{at: len(s.Text)}})
	pieces, diags := make([]*Block, len(cuts)-1), make([]hcl.Diagnostics, len(cuts)-1)
	seq.InParallel(runtime.GOMAXPROCS(0), cuts[1:], func(i int, to cut) {
		from := cuts[i]
		// The blank line keeps the parser from forgiving a byte order mark in mid-file.
		before := strings.Repeat("\n", min(i, 1)) + strings.Repeat(opener, from.depth)
		c := converter{source: s, text: before + s.Text[from.at:to.at] + strings.Repeat("}\n", to.depth), shift: from.at - len(before)}
		pieces[i] = c.file()
		diags[i] = c.diags
	})
	if i := slices.Index(pieces, nil); i >= 0 {
		return nil, diags[i]
	}
	j := joiner{first: map[*Block]map[string]Place{}, diags: slices.Concat(diags...)}
	for i := 1; i < len(pieces); i++ {
		if !j.join(pieces[0], pieces[i], cuts[i].depth) {
			return nil, j.diags
		}
	}
	return pieces[0], j.diags
}

type joiner struct {
	first map[*Block]map[string]Place // where each setting is, in the blocks that span pieces
	diags hcl.Diagnostics
}

// join adds a piece to b, whose last blocks are open to a depth. It reports whether they fit.
func (j *joiner) join(b, piece *Block, depth int) bool {
	if depth > 0 {
		if len(b.Blocks) == 0 || !j.join(b.Blocks[len(b.Blocks)-1], piece.Blocks[0], depth-1) {
			return false
		}
		piece.Blocks = piece.Blocks[1:]
	}
	if j.first[b] == nil {
		j.first[b] = map[string]Place{}
	}
	first := j.first[b]
	b.Settings, b.Blocks = append(b.Settings, piece.Settings...), append(b.Blocks, piece.Blocks...)
	for _, s := range b.Settings[len(first):] {
		if earlier, repeated := first[s.Name]; repeated {
			j.diags = hcl.Diagnostics{repeatedAt(s.Name, s.Place, earlier)}
			return false
		}
		first[s.Name] = s.Place
	}
	return true
}

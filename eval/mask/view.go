package mask

import (
	"bytes"
	"iter"
	"slices"
	"sort"
	"sync"
	"unsafe"
)

// A View is a text as it was written, or with one more layer of escapes undone.
type View struct {
	Text     []byte
	Encoding string // the layer undone last; empty for the text as written

	parent *View
	edits  []edit    // of the parent's text, in order
	lines  []stretch // of Text, that the edits touch
}

type stretch struct{ start, end int }

// An edit is one escape: where it stood in the parent, and what it became here.
type edit struct{ from, fromEnd, to, toEnd int }

// views holds the views of one Decode, for the sake of their buffers.
type views [len(layers) + 1]View

var spareViews sync.Pool

// Decode calls visit with text, and again each time that undoing a layer of
// escapes changes it. A view is valid only during the call.
func Decode(text []byte, visit func(*View)) {
	all, _ := spareViews.Get().(*views)
	if all == nil {
		all = new(views)
	}
	v, used := &all[0], 1
	v.Text = text
	visit(v)
	// A layer that found nothing finds nothing until another has changed the text.
	var settled [256]bool
	for _, l := range layers {
		if settled[l.trigger] {
			continue
		}
		next := &all[used]
		if next.undo(l, v); len(next.edits) == 0 {
			settled[l.trigger] = true
			continue
		}
		v, used, settled = next, used+1, [256]bool{}
		visit(v)
	}
	all[0].Text = nil
	spareViews.Put(all)
}

// bytesOf spares a copy of text, for Decode, which only reads.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// Source returns where Text[start:end], which is not empty, stands in the text
// as it was written.
func (v *View) Source(start, end int) (int, int) {
	if v.parent == nil {
		return start, end
	}
	start, _ = v.origin(start)
	_, end = v.origin(end - 1)
	return v.parent.Source(start, end)
}

// origin returns the bytes of the parent that the byte at offset came from.
func (v *View) origin(offset int) (start, end int) {
	i := sort.Search(len(v.edits), func(i int) bool { return v.edits[i].to > offset })
	if i == 0 {
		return offset, offset + 1
	}
	e := v.edits[i-1]
	if offset < e.toEnd {
		return e.from, e.fromEnd
	}
	start = e.fromEnd + offset - e.toEnd
	return start, start + 1
}

func (v *View) match(n needle, start, end int) Match {
	m := Match{Secret: n.secret, Encoding: n.encoding}
	if m.Encoding == "" {
		m.Encoding = v.Encoding
	}
	m.Start, m.End = v.Source(start, end)
	return m
}

// Fresh yields the stretches of Text that can hold something that earlier views
// did not: each line in which an escape was undone, with margin bytes more on
// either side. For the text as written, that is all of it.
func (v *View) Fresh(margin int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		if v.parent == nil {
			yield(0, len(v.Text))
			return
		}
		start, end := 0, 0
		for _, line := range v.lines {
			if line.start-margin > end {
				if end > 0 && !yield(start, end) {
					return
				}
				start = line.start - margin
			}
			end = min(line.end+margin, len(v.Text))
		}
		yield(start, end)
	}
}

// undo makes v the parent's text without the layer's escapes. If there are
// none, v has no edits and is of no use.
func (v *View) undo(l *layer, parent *View) {
	text, out, edits, copied := parent.Text, v.Text[:0], v.edits[:0], 0
	for at := 0; ; {
		i := bytes.IndexByte(text[at:], l.trigger)
		if i < 0 {
			break
		}
		at += i
		e := l.read(text, at)
		if e.end == 0 {
			at++
			continue
		}
		if len(edits) == 0 { // no escape is shorter than what it stands for
			out, edits = slices.Grow(out, len(text)), slices.Grow(edits, bytes.Count(text[at:], []byte{l.trigger}))
		}
		out = append(out, text[copied:e.start]...)
		to := len(out)
		out = e.appendTo(out)
		edits = append(edits, edit{e.start, e.end, to, len(out)})
		at, copied = e.end, e.end
	}
	if len(edits) > 0 {
		out = append(out, text[copied:]...)
	}
	*v = View{Text: out, Encoding: l.name, parent: parent, edits: edits, lines: v.lines[:0]}
	end := -1
	for _, e := range edits {
		if e.toEnd <= end {
			continue
		}
		start := bytes.LastIndexByte(out[:e.to], '\n') + 1
		rest, _, _ := bytes.Cut(out[e.toEnd:], []byte{'\n'})
		end = e.toEnd + len(rest)
		v.lines = append(v.lines, stretch{start, end})
	}
}

package report

import (
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cliplan/lang/property"
)

func TestDrawGraph(t *testing.T) {
	awkward := &Graph{Start: `a "b" --> c`, Nodes: []Node{{Name: `a "b" --> c`, Edges: []Edge{{To: "end", Label: `x|y\<b>`}}}, {Name: "end"}}}
	for _, format := range []string{"mermaid", "dot"} {
		var b strings.Builder
		for _, g := range []*Graph{ordersGraph(), awkward} {
			if err := DrawGraph(&b, format, g); err != nil {
				t.Fatal(err)
			}
		}
		golden(t, "graph."+format, b.String())
	}
}

func TestLayoutJoinsEveryEdgeAndOverlapsNothing(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 25).Draw(t, "nodes")
		g, sizes, edges := &Graph{Start: "0"}, []size{}, 0
		for i := range count {
			n := Node{Name: fmt.Sprint(i)}
			for _, to := range rapid.SliceOfN(rapid.IntRange(0, count-1), 0, 4).Draw(t, "edges") {
				if n.Edges = append(n.Edges, Edge{To: fmt.Sprint(to), Recovery: to%3 == 0}); to != i {
					edges++
				}
			}
			g.Nodes, sizes = append(g.Nodes, n), append(sizes, size{rapid.Float64Range(30, 300).Draw(t, "width"), 42})
		}
		l := layOut(g, sizes, func(Edge) size { return size{50, 16} })
		if len(l.routes) != edges {
			t.Fatalf("%d routes for %d edges", len(l.routes), edges)
		}
		for _, r := range l.routes {
			end := r.label
			for end.next != nil {
				end = end.next
			}
			if to := slices.Index(l.nodes, end); fmt.Sprint(to) != g.Nodes[r.node].Edges[r.edge].To {
				t.Fatalf("edge %d of node %d leads to %d", r.edge, r.node, to)
			}
		}
		boxes := slices.Concat(l.rows...)
		for i, a := range boxes {
			if !(a.x-a.w/2 > -0.01 && a.x+a.w/2 < l.width+0.01 && a.y+a.h/2 < l.height+0.01) {
				t.Fatalf("%+v is outside the drawing", *a)
			}
			for _, b := range boxes[:i] {
				if math.Abs(a.x-b.x) < (a.w+b.w)/2 && math.Abs(a.y-b.y) < (a.h+b.h)/2 {
					t.Fatalf("%+v overlaps %+v", *a, *b)
				}
			}
		}
	})
}

func TestNamesInADrawingStayText(t *testing.T) {
	svg := saturatedRun(hostile).document(true).Coverage[0].view().SVG
	decoder := xml.NewDecoder(strings.NewReader(svg))
	for decoder.InputOffset() < int64(len(svg)) {
		token, err := decoder.Token()
		if err != nil {
			t.Fatal(err)
		}
		if e, ok := token.(xml.StartElement); ok && !slices.Contains([]string{"svg", "g", "title", "rect", "path", "text", "tspan"}, e.Name.Local) {
			t.Errorf("the drawing has the element %s", e.Name.Local)
		}
	}
}

func TestADrawingGrowsWithItsGraph(t *testing.T) {
	length := func(g *Graph) int { return len(newDrawing(g, nil).svg(g)) }
	if small, large := length(chain(100)), length(chain(1000)); large > 12*small {
		t.Errorf("100 states take %d bytes, and 1000 take %d", small, large)
	}
}

func BenchmarkDrawing(b *testing.B) {
	for _, states := range []int{200, 5000} {
		b.Run(fmt.Sprint(states), func(b *testing.B) {
			for g := chain(states); b.Loop(); {
				newDrawing(g, nil).svg(g)
			}
		})
	}
}

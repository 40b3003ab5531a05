package report

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	"cliplan/lang/seq"
)

// writeLCOV writes one record for each file. A line counts as run as often as the
// least reached of its points. Points of the class "branches" are branches too, and
// those of any other class but "lines" are functions, so that tools show their names.
func writeLCOV(w io.Writer, d *document) error {
	byFile := map[string][]Point{}
	for _, s := range d.shown() {
		for _, point := range s.Points {
			if s.File != "" && point.Line > 0 {
				byFile[s.File] = append(byFile[s.File], point)
			}
		}
	}
	var p page
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		points := byFile[file]
		slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.Line, b.Line) })
		p.linef("TN:\nSF:%s", file)
		p.lcovFunctions(points)
		p.lcovBranches(points)
		p.lcovLines(points)
		p.line("end_of_record")
	}
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) lcovFunctions(points []Point) {
	var functions []Point
	taken := map[string]bool{}
	for _, point := range points {
		if point.Class == "branches" || point.Class == "lines" {
			continue
		}
		// A comma would end the name, and two subjects in one file may share one.
		for point.Name = strings.ReplaceAll(point.Name, ",", ";"); taken[point.Name]; {
			point.Name += "'"
		}
		taken[point.Name] = true
		functions = append(functions, point)
		p.linef("FN:%d,%s", point.Line, point.Name)
	}
	for _, f := range functions {
		p.linef("FNDA:%d,%s", f.Hits, f.Name)
	}
	p.lcovTotals("FN", functions)
}

func (p *page) lcovBranches(points []Point) {
	branches := seq.Filter(points, func(point Point) bool { return point.Class == "branches" })
	for i, b := range branches {
		p.linef("BRDA:%d,0,%d,%d", b.Line, i, b.Hits)
	}
	p.lcovTotals("BR", branches)
}

func (p *page) lcovLines(points []Point) {
	var lines []Point
	for _, point := range points {
		if last := len(lines) - 1; last >= 0 && lines[last].Line == point.Line {
			lines[last].Hits = min(lines[last].Hits, point.Hits)
		} else {
			lines = append(lines, point)
		}
	}
	for _, l := range lines {
		p.linef("DA:%d,%d", l.Line, l.Hits)
	}
	p.lcovTotals("L", lines)
}

func (p *page) lcovTotals(prefix string, points []Point) {
	hit := 0
	for _, point := range points {
		hit += int(min(point.Hits, 1))
	}
	p.linef("%sF:%d\n%sH:%d", prefix, len(points), prefix, hit)
}

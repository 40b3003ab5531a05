package mock

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/value"
)

// A rule is one block, with all that is the same for every call worked out.
type rule struct {
	form             *Form
	block            *eval.Block
	attrs            []lang.Attr // that its answers can have
	pattern          string
	times            int // or -1
	probability      float64
	cycle            bool
	optional         bool
	computed         bool // its answer reads call
	computesWhen     bool
	computesSequence bool
	readsFields      bool // of call, besides its index and its input

	when     value.Value // unless it reads call
	sequence value.List  // likewise
	answers  sync.Map    // of one that is not computed: by place in the sequence, from 1
	used     atomic.Bool
}

// A group is the blocks of one form in a step, a case or a set.
type group struct {
	owner *eval.Block
	rules []*rule
	named map[string][]int // the places of the rules without a wildcard, by label
	wild  []int            // and of the others
}

// covering yields the places of the rules that are for calls of a name, in order,
// and reports whether it got to the end.
func (g *group) covering(name string, yield func(int) bool) bool {
	for named, wild := g.named[name], g.wild; len(named)+len(wild) > 0; {
		var i int
		if len(wild) == 0 || len(named) > 0 && named[0] < wild[0] {
			i, named = named[0], named[1:]
		} else if i, wild = wild[0], wild[1:]; !eval.Glob(g.rules[i].pattern, name) {
			continue
		}
		if !yield(i) {
			return false
		}
	}
	return true
}

func (g *group) add(r *rule, names []string) {
	if strings.Contains(r.pattern, "*") && !slices.Contains(names, r.pattern) {
		g.wild = append(g.wild, len(g.rules))
	} else {
		if g.named == nil {
			g.named = map[string][]int{}
		}
		g.named[r.pattern] = append(g.named[r.pattern], len(g.rules))
	}
	g.rules = append(g.rules, r)
}

// group reads the blocks of this form. Its errors are kept in the owner. For names, see Open.
func (f *Form) group(owner *eval.Block, names []string) *group {
	g := &group{owner: owner}
	var attrs []lang.Attr
	for _, m := range owner.Blocks(f.Name) {
		if attrs == nil {
			attrs = f.answerAttrs()
		}
		r := &rule{form: f, block: m, attrs: attrs, pattern: NameOf(m), times: -1, probability: 1, cycle: m.Bool("cycle"), optional: m.Bool("optional")}
		if m.Value("times") != nil {
			r.times = m.Int("times")
		}
		if m.Value("probability") != nil {
			r.probability = m.Float("probability")
		}
		if r.computesWhen = readsCall(m.Setting("when")); !r.computesWhen {
			r.when = m.Value("when")
		}
		if r.computesSequence = readsCall(m.Setting("sequence")); !r.computesSequence {
			r.sequence, _ = m.Value("sequence").(value.List)
		}
		r.computed = r.computesSequence || slices.ContainsFunc(attrs, func(a lang.Attr) bool { return readsCall(m.Setting(a.Name)) })
		r.readsFields = slices.ContainsFunc(m.Syntax().Settings, readsFields)
		if r.computed && !m.Has("sequence") {
			r.attrs = slices.DeleteFunc(slices.Clone(attrs), func(a lang.Attr) bool { return !m.Has(a.Name) && a.Default == nil })
		}
		g.add(r, names)
	}
	return g
}

// readsFields reports whether a setting reads call in any way but call.index and call.input.
func readsFields(s *lang.Setting) bool {
	isCall := func(e lang.Expr) bool { name, ok := e.(*lang.Name); return ok && name.Name == "call" }
	others := 0
	lang.Walk(s.Expr, func(e lang.Expr) {
		if isCall(e) {
			others++
		} else if index, ok := e.(*lang.Index); ok && isCall(index.Of) {
			if key, ok := index.Key.(*lang.Literal); ok && (key.Value == value.String("index") || key.Value == value.String("input")) {
				others--
			}
		}
	})
	return others > 0
}

func (r *rule) String() string { return fmt.Sprintf("%s %q", r.form.Name, r.pattern) }

// coverage counts the rules that were used. With judged, all that are not optional must be.
func (g *group) coverage(judged bool) []*report.Coverage {
	var all []*report.Coverage
	written := map[string]int{}
	for _, r := range g.rules {
		if r.optional {
			continue
		}
		at := r.block.Range("")
		i := slices.IndexFunc(all, func(c *report.Coverage) bool { return c.File == at.Filename })
		if i < 0 {
			subject := fmt.Sprintf("%s blocks of %s in %s, from %s", r.form.Name, g.owner.Address(), g.owner.Plan().Name, at.Filename)
			i, all = len(all), append(all, &report.Coverage{Subject: subject, File: at.Filename, Hidden: true})
			if judged {
				message := "no case used %s; remove it, or set optional = true"
				all[i].Goals = []report.Goal{{Class: "mocks", Percent: 100, Range: g.owner.Range(""), Message: message}}
			}
		}
		point := report.Point{Class: "mocks", Name: r.String(), Line: at.Start.Line}
		if written[point.Name]++; written[point.Name] > 1 {
			point.Name += fmt.Sprintf(" (number %d)", written[point.Name])
		}
		if r.used.Load() {
			point.Hits = 1
		}
		all[i].Points = append(all[i].Points, point)
	}
	return all
}

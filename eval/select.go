package eval

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"cliplan/eval/report"
	"cliplan/lang"
)

// A Filter narrows a run. Its zero value selects everything.
type Filter struct {
	Only         []string // globs for addresses; a block brings all inside it
	Groups       []string
	Plans        []string // if any, only the plans at these paths; each still counts as run whole
	Shard, Total int      // the Shard-th of Total parts, from 1
}

// A Selection is the steps of some programs that are to run.
type Selection struct {
	Programs []*Program
	Leaves   int // how many results it will list, at least

	partial bool
	whole   map[string]bool // of a run narrowed only by groups: the kinds of which it leaves nothing out
	shard   *report.Shard
}

// Select marks what a filter asks for, with all that it needs. It is an error
// for a pattern or a group to select nothing. Programs can be selected only once.
func Select(programs []*Program, f Filter) (*Selection, error) {
	s := &Selection{Programs: programs, partial: len(f.Only)+len(f.Groups) > 0 || f.Total > 1}
	var all []*node
	for _, p := range programs {
		all = append(all, p.nodes...)
	}
	if err := f.validate(all); err != nil {
		return nil, err
	}
	digest := sha256.New()
	if !f.deal(all, digest) && f.Plans == nil && len(f.Only)+len(f.Groups) > 0 {
		return nil, errors.New("nothing is selected by both --only and --group")
	}
	if err := unsetInputs(all); err != nil {
		return nil, err
	}
	for _, n := range all {
		if n.listed && n.leaf() {
			s.Leaves++
		}
	}
	if len(f.Groups) > 0 && len(f.Only) == 0 && f.Total <= 1 {
		s.whole = f.wholeKinds(all)
	}
	if f.Total > 0 {
		for _, p := range programs {
			fmt.Fprintln(digest, p.engine.RandomSeed, p.engine.Live)
		}
		s.shard = &report.Shard{Index: f.Shard, Count: f.Total, Narrowed: len(f.Only)+len(f.Groups) > 0, Plans: fmt.Sprintf("%.8x", digest.Sum(nil))}
	}
	return s, nil
}

// wholeKinds tells for each kind whether all its steps and cases are listed. Then
// its goals can be judged, since only steps of the same kind count towards them.
// That does not hold for a declaration, which any kind may use.
func (f Filter) wholeKinds(all []*node) map[string]bool {
	whole := map[string]bool{}
	for _, n := range all {
		if f.omitsPlanOf(n) {
			continue
		}
		step := n.step()
		soFar, seen := whole[step.syntax.Type]
		whole[step.syntax.Type] = (soFar || !seen) && n.listed && !step.schema().Declaration
	}
	return whole
}

func (f Filter) omitsPlanOf(n *node) bool {
	return f.Plans != nil && !slices.Contains(f.Plans, n.program.Plan.Source.Path)
}

// deal marks the nodes that are selected and fall to this shard, and reports whether
// any shard gets one. It writes to digest what all shards must agree on.
func (f Filter) deal(all []*node, digest io.Writer) bool {
	// What will be skipped is dealt out separately, so that it takes no shard's turn.
	dealt, turn := map[bool]int{}, 0
	for i, n := range all {
		if n.position = i; f.omitsPlanOf(n) {
			continue
		}
		judged := len(n.children) == 0 || n.hasChecks()
		if n.unit() == n && (judged || n.ordered()) && f.selects(n, true) {
			runs := n.skipReason() == ""
			turn = dealt[runs] % max(f.Total, 1)
			dealt[runs]++
		}
		selected := judged && f.selects(n, false)
		if selected && turn == max(f.Shard-1, 0) {
			n.want()
			for _, r := range n.afterwards {
				r.on.wantWhole()
			}
		}
		if f.Total > 0 {
			fmt.Fprintln(digest, n.program.Plan.Source.Name, n.address, selected, turn)
		}
	}
	return len(dealt) > 0
}

func (f Filter) validate(all []*node) error {
	for _, pattern := range f.Only {
		if !slices.ContainsFunc(all, func(n *node) bool { return n.named(pattern) }) {
			return fmt.Errorf("--only %q matches no address%s", pattern, addressHint(pattern, all))
		}
	}
	var groups []string
	for i := 0; i < len(all) && len(f.Groups) > 0; i++ {
		for _, group := range all[i].allGroups() {
			if len(all[i].children) == 0 && !slices.Contains(groups, group) {
				groups = append(groups, group)
			}
		}
	}
	for _, group := range f.Groups {
		if !slices.Contains(groups, group) {
			return fmt.Errorf("--group %q selects nothing%s", group, lang.Suggest(group, groups))
		}
	}
	return nil
}

func addressHint(pattern string, all []*node) string {
	all = slices.DeleteFunc(slices.Clone(all), (*node).isJunction)
	addresses := make([]string, len(all))
	for i, n := range all {
		if addresses[i] = n.address; n.syntax.Label() == pattern || strings.ReplaceAll(n.address, `"`, "") == pattern {
			return fmt.Sprintf("; did you mean %s?", Quote(n.address))
		}
	}
	if closest := lang.Closest(pattern, addresses); closest != "" {
		return fmt.Sprintf("; did you mean %s?", Quote(closest))
	}
	return "; `cliplan list` shows them"
}

// selects reports whether the filter asks for n or, with inside, for anything in it.
// Unless it is asked for by name or group, a declaration is left to those that need it.
func (f Filter) selects(n *node, inside bool) bool {
	if inside && slices.ContainsFunc(n.children, func(child *node) bool { return f.selects(child, true) }) {
		return true
	}
	if step := n.step(); len(f.Only)+len(f.Groups) == 0 {
		return !step.schema().Declaration || !step.referenced
	}
	named := len(f.Only) == 0
	for outer := n; outer != nil && !named; outer = outer.parent {
		named = slices.ContainsFunc(f.Only, outer.named)
	}
	return named && (len(f.Groups) == 0 || slices.ContainsFunc(n.allGroups(), func(g string) bool { return slices.Contains(f.Groups, g) }))
}

// named reports whether a pattern matches n's address, with or without the key of its for_each.
func (n *node) named(pattern string) bool {
	if n.isJunction() {
		return false
	} else if Glob(pattern, n.address) {
		return true
	}
	return n.syntax.Setting("for_each") != nil && Glob(pattern, strings.TrimSuffix(n.address, keySuffix(n.each.key)))
}

func (n *node) allGroups() []string {
	if n.live && !slices.Contains(n.groups, "live") {
		return append(slices.Clip(n.groups), "live")
	}
	return n.groups
}

// skipReason returns why n will be skipped, as far as that is known before the run.
func (n *node) skipReason() string {
	for outer := n; outer != nil; outer = outer.parent {
		if outer.skip != "" {
			return outer.skip
		}
	}
	if n.inner != nil && len(n.children) == 0 && !n.schema().Declaration && !n.hasChecks() {
		return "for_each gives it no " + n.inner.name
	}
	if n.live && !n.program.engine.Live {
		return "it is live, and --live was not given"
	}
	return ""
}

// want has n listed and, unless it will be skipped, run with all that it needs.
func (n *node) want() {
	for outer := n; outer != nil && !outer.listed; outer = outer.parent {
		outer.listed = true
	}
	if n.skipReason() != "" {
		return
	}
	for ; n != nil && !n.active; n = n.parent {
		n.active = true
		for _, edge := range n.needs {
			edge.on.wantWhole()
		}
		if p := n.parent; p != nil && p.ordered() && !p.schema().Independent { // it starts from the state that those before it leave
			for ; p.prefix < len(p.children) && p.children[p.prefix].order < n.order; p.prefix++ {
				p.children[p.prefix].wantWhole()
			}
		}
	}
}

func (n *node) wantWhole() {
	if n.whole {
		return
	}
	n.whole = true
	if len(n.children) == 0 || n.hasChecks() {
		n.want()
	}
	for _, child := range n.children {
		child.wantWhole()
	}
}

package runs

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// A Comparison sorts the observations of two runs. Each list is in order of id.
// Fixed and Unchecked hold the earlier run's observations, the rest the later run's.
type Comparison struct {
	New, Fixed, CameBack, Unchanged []*Observation
	// Unchecked were skipped in the later run, which does not make them fixed.
	Unchecked []*Observation
	Figures   []Change
}

// A Change is a figure that both runs recorded.
type Change struct {
	Address, Name string
	Before, After value.Value
}

// nearby is how many lines a finding may move and still be taken for the same
// one, when there is no fingerprint to tell.
const nearby = 50

// Compare says what became of a's observations in b. It refuses runs that did
// not look at the same things, since what was not looked at would seem fixed.
func Compare(suite string, a, b *Record) (*Comparison, error) {
	for i, r := range []*Record{a, b} {
		if err := r.Usable(suite); err != nil {
			return nil, fmt.Errorf("the %s run cannot be compared: %w", [...]string{"earlier", "later"}[i], err)
		}
	}
	if err := SameCoverage(a.Coverage, b.Coverage); err != nil {
		return nil, err
	}
	return Difference(a, b), nil
}

// SameCoverage says how the coverage of an earlier and a later run differs, if it does.
func SameCoverage(a, b []string) error {
	if (a == nil) != (b == nil) {
		return fmt.Errorf("the runs differ in coverage: only one of them records it")
	}
	var differences []string
	for i, only := range [][]string{lacking(a, b), lacking(b, a)} {
		if len(only) > 0 {
			differences = append(differences, fmt.Sprintf("only the %s covers %s", [...]string{"earlier", "later"}[i], value.Clip(strings.Join(only, ", "), 400)))
		}
	}
	if len(differences) > 0 {
		return fmt.Errorf("the runs differ in coverage: %s", strings.Join(differences, "; "))
	}
	return nil
}

// lacking returns the elements of list that are not in other.
func lacking(list, other []string) []string {
	have := setOf(other)
	return slices.DeleteFunc(slices.Clone(list), func(s string) bool { return have[s] })
}

func setOf(list []string) map[string]bool {
	set := make(map[string]bool, len(list))
	for _, s := range list {
		set[s] = true
	}
	return set
}

// Difference is Compare without its refusals.
func Difference(a, b *Record) *Comparison { return difference(a, b, false) }

// Unreviewed is Difference from a baseline, in which someone has accepted each
// finding as it stood. One that has kept its id but not its content, or has grown graver, is new.
func Unreviewed(baseline, b *Record) *Comparison { return difference(baseline, b, true) }

func difference(a, b *Record, byContent bool) *Comparison {
	p := pairing{before: distinct(a.Observations), after: distinct(b.Observations), byContent: byContent}
	// Content goes before id, because a finding can move onto the line, and so
	// take the id, that another has just left.
	for _, key := range []func(*Observation) pairKey{bySameInAll, byFingerprint, byID} {
		p.pair(key, key, math.MaxInt)
	}
	byLine := func(x, y *Observation) int { return x.Line - y.Line }
	slices.SortStableFunc(p.before, byLine)
	slices.SortStableFunc(p.after, byLine)
	// Two fingerprints that differ are two findings, however near they lie.
	p.pair(bySiteAlone, bySite, nearby)
	p.pair(bySite, bySiteAlone, nearby)

	skipped, ids, fingerprints := setOf(b.Skipped), map[string]bool{}, map[string]bool{}
	for _, o := range p.after {
		ids[o.ID], fingerprints[o.Fingerprint] = false, false
	}
	mark := func(set map[string]bool, key string, gone bool) {
		if _, asked := set[key]; asked {
			set[key] = gone
		}
	}
	for _, id := range a.Known {
		mark(ids, id, true)
	}
	for _, fingerprint := range a.KnownFingerprints {
		mark(fingerprints, fingerprint, true)
	}
	// What the earlier run still had has not come back: one more like it is new.
	for _, o := range a.Observations {
		mark(ids, o.ID, false)
		mark(fingerprints, o.Fingerprint, false)
	}
	unchecked, fixed := split(p.before, func(o *Observation) bool { return skipped[o.ID] })
	back, fresh := split(p.after, func(o *Observation) bool { return ids[o.ID] || fingerprints[o.Fingerprint] })
	c := &Comparison{append(fresh, p.changed...), fixed, back, p.same, unchecked, changes(a, b)}
	for _, list := range [][]*Observation{c.New, c.Fixed, c.CameBack, c.Unchanged, c.Unchecked} {
		slices.SortFunc(list, byOrderOfID)
	}
	return c
}

func split(observations []*Observation, test func(*Observation) bool) (yes, no []*Observation) {
	for _, o := range observations {
		if test(o) {
			yes = append(yes, o)
		} else {
			no = append(no, o)
		}
	}
	return yes, no
}

// A pairKey is what two observations must share to be paired. An empty one pairs with nothing.
type pairKey [2]string

func bySameInAll(o *Observation) pairKey   { return pairKey{o.Fingerprint, o.ID} }
func byFingerprint(o *Observation) pairKey { return pairKey{o.Fingerprint} }
func byID(o *Observation) pairKey          { return pairKey{o.ID} }
func bySite(o *Observation) pairKey {
	if o.Line == 0 || o.Rule == "" {
		return pairKey{}
	}
	return pairKey{o.Repo + "\x00" + o.Tool + "\x00" + o.Rule, o.File}
}

func bySiteAlone(o *Observation) pairKey {
	if o.Fingerprint != "" {
		return pairKey{}
	}
	return bySite(o)
}

// A pairing finds the observations that are in both of two runs.
type pairing struct {
	before, after []*Observation // not paired so far
	same, changed []*Observation
	byContent     bool
}

// isNews reports whether an observation says more than the earlier one of its pair. A flaw
// that was accepted in one lockfile, or once in a workflow's step, is news a second time.
func (p *pairing) isNews(earlier, o *Observation) bool {
	if p.byContent && earlier.Severity.rank() >= 0 && o.Severity.rank() > earlier.Severity.rank() {
		return true // it was accepted as mild, or never shown for being so
	}
	if earlier.File == "" || earlier.Fingerprint == "" && o.Fingerprint != "" {
		return false // a run with less detail could not tell as many findings apart
	}
	// Of several findings with one id, only the first has left its fingerprint.
	replaced := o.Fingerprint != "" && o.Fingerprint != earlier.Fingerprint && len(earlier.AlsoIn) == 0
	return len(o.AlsoIn) > len(earlier.AlsoIn) || p.byContent && replaced
}

// pair takes out the observations with equal keys that are at most reach lines
// apart. For a reach to matter, both lists must be in order of line.
func (p *pairing) pair(keyBefore, keyAfter func(*Observation) pairKey, reach int) {
	if len(p.before) == 0 || len(p.after) == 0 {
		return
	}
	// Those with one key wait in a queue: its first is at first[key], and each one's follower in next.
	first, next := make(map[pairKey]int, len(p.before)), make([]int, len(p.before))
	const nobody = -1
	for i, o := range slices.Backward(p.before) {
		if k := keyBefore(o); k != (pairKey{}) {
			follower, ok := first[k]
			if first[k], next[i] = i, follower; !ok {
				next[i] = nobody
			}
		}
	}
	p.after = slices.DeleteFunc(p.after, func(o *Observation) bool {
		k := keyAfter(o)
		i, ok := first[k]
		for ok && i != nobody && o.Line-p.before[i].Line > reach {
			i = next[i]
			first[k] = i
		}
		if !ok || i == nobody || p.before[i].Line-o.Line > reach {
			return false
		}
		earlier := p.before[i]
		first[k], p.before[i] = next[i], nil
		if p.isNews(earlier, o) {
			p.changed = append(p.changed, o)
		} else {
			p.same = append(p.same, o)
		}
		return true
	})
	p.before = slices.DeleteFunc(p.before, func(o *Observation) bool { return o == nil })
}

// changes lists the single figures, leaving out tables that a kind keeps for itself.
func changes(a, b *Record) (all []Change) {
	for _, address := range slices.Sorted(maps.Keys(b.Figures)) {
		for name, after := range b.Figures[address].All() {
			before := a.Figures[address].Get(name)
			if kind := after.Kind(); before != nil && kind != value.ListKind && kind != value.ObjectKind {
				all = append(all, Change{address, name, before, after})
			}
		}
	}
	return all
}

// idsOf returns the ids of observations. The list is never nil, so JSON has it as [].
func idsOf(observations []*Observation) []string {
	return seq.Map(observations, func(o *Observation) string { return o.ID })
}

package match

import (
	"slices"

	"cliplan/lang/value"
)

// A runFinder spares the search for an unbroken run the tries that it has made
// before, as the Z algorithm does. It passes over only what is known to match, so
// it is sound for matchers too.
type runFinder struct {
	repeats  []int // for each place in the expected list, how much of its start comes again there
	from, to int   // the run that has reached furthest
}

// known returns how many elements are sure to match in a run that starts at from.
func (r *runFinder) known(from int) int {
	if from >= r.to {
		return 0
	}
	return min(r.repeats[from-r.from], r.to-from)
}

func (r *runFinder) found(from, length int) {
	if from+length > r.to {
		r.from, r.to = from, from+length
	}
}

func repeatsOf(want value.List) []int {
	r := runFinder{repeats: make([]int, len(want))}
	for from := 1; from < len(want); from++ {
		n := r.known(from)
		for from+n < len(want) && alike(want[n], want[from+n]) {
			n++
		}
		r.repeats[from] = n
		r.found(from, n)
	}
	return r.repeats
}

// alike reports whether two expected values are written the same.
func alike(a, b value.Value) bool {
	if a.Kind() != b.Kind() {
		return false
	}
	switch a := a.(type) {
	case value.List:
		return slices.EqualFunc(a, b.(value.List), alike)
	case *value.Object:
		return slices.EqualFunc(a.Members(), b.(*value.Object).Members(), func(a, b value.Member) bool { return a.Key == b.Key && alike(a.Value, b.Value) })
	case *matcher:
		other := called(b, a.rule.name)
		return other != nil && slices.EqualFunc(a.args, other.args, alike)
	}
	return value.Equal(a, b)
}

package machine

import (
	"slices"

	"cliplan/lang/value"
)

// tooLarge reports whether v is more than AWS lets a state or a task hand on.
func tooLarge(v value.Value) bool { return value.Size(v, maxPayload) > maxPayload }

// A scale measures the payloads of one run. A large value is mostly handed on unchanged
// from state to state, so it remembers the last few that were members of one.
type scale struct {
	large [8]weight
	next  int
}

type weight struct {
	value value.Value
	size  int
}

// worthKeeping is the size from which measuring costs far more than a look at those remembered.
const worthKeeping = 1 << 10

func (s *scale) tooLarge(v value.Value) bool {
	object, ok := v.(*value.Object)
	if !ok {
		return tooLarge(v)
	}
	if s.next == 0 && value.Size(v, worthKeeping) < worthKeeping { // as most are
		return false
	}
	size := len("{")
	for _, m := range object.Members() {
		if size += value.Size(value.String(m.Key), maxPayload) + len(":") + s.measure(m.Value) + len(","); size > maxPayload {
			return true
		}
	}
	return false
}

func (s *scale) measure(v value.Value) int {
	kept := s.large[:min(s.next, len(s.large))]
	if i := slices.IndexFunc(kept, func(w weight) bool { return identical(w.value, v) }); i >= 0 {
		return kept[i].size
	}
	size := value.Size(v, maxPayload)
	if size >= worthKeeping {
		s.large[s.next%len(s.large)] = weight{v, size}
		s.next++
	}
	return size
}

// identical reports whether a and b are one object, list or text, which need not be measured again.
func identical(a, b value.Value) bool {
	switch a := a.(type) {
	case *value.Object:
		return b == value.Value(a)
	case value.String:
		return b == value.Value(a)
	case value.List:
		other, _ := b.(value.List)
		return len(a) > 0 && len(a) == len(other) && &a[0] == &other[0]
	}
	return false
}

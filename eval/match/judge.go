package match

import (
	"context"
	"errors"

	"cliplan/lang/value"
)

// An outcome is ranked, so that the outcome of several demands is the worst.
type outcome uint8

const (
	yes outcome = iota
	no
	// unfit means that the question could not be asked: the value is missing, of
	// a type that the matcher does not apply to, or cannot be decoded. Unlike no,
	// it is not turned round by not().
	unfit
)

// Compare judges got, which is nil if it is not there, and explains each difference.
func Compare(want, got value.Value, env *Env) (verdict Verdict) {
	var j judge
	if env != nil {
		j.ctx = env.Context
	}
	defer func() {
		if cause := recover(); cause == (stop{}) {
			verdict = Verdict{Stopped: context.Cause(j.ctx)}
		} else if cause != nil {
			panic(cause)
		}
	}()
	// Most hold, and that takes no memory to find. But a long text is worth decoding only once.
	const long = 16 << 10
	if text, _ := got.(value.String); len(text) < long && j.match(want, got) == yes {
		return Verdict{}
	}
	const usualDepth = 16
	j.log, j.path, j.trail = newLog(env), make(value.Path, 0, usualDepth), make(value.Path, 0, usualDepth)
	j.match(want, got)
	return j.log.verdict()
}

// stop unwinds a comparison. An outcome would not do: a search goes on after any.
type stop struct{}

// beforeTrying ends the comparison if its context has, unless the tries are too few to matter.
func (j judge) beforeTrying(n int) {
	if n > 100 && j.ctx != nil && j.ctx.Err() != nil {
		panic(stop{})
	}
}

// Holds reports whether Compare, without snapshots, would find no mismatch.
func Holds(want, got value.Value) bool { return judge{}.match(want, got) == yes }

// Differs reports whether not(want) would hold. Where that fails because want does
// not apply to got, the error says so, without quoting either.
func Differs(want, got value.Value) (bool, error) {
	o := judge{thorough: true, negated: true}.match(want, got)
	if o == unfit {
		return false, errors.New("a key that is named is missing, or a matcher does not apply to the value's type")
	}
	return o == no, nil
}

// HoldsSubset is Holds with want inside subset().
func HoldsSubset(want, got value.Value) bool { return judge{loose: true}.match(want, got) == yes }

// A judge is the state of a comparison at one place. It is passed by value, and
// its paths share their memory as a stack does.
type judge struct {
	ctx         context.Context // or nil
	log         *log            // nil when only the outcome is wanted
	path, trail value.Path
	loose       bool // inside subset(): objects may have more keys
	thorough    bool // the caller tells no from unfit, so a first no does not settle it
	negated     bool // inside not()
	pinned      bool // the expected value has no source to lead the trail into
}

func (j judge) quiet() judge {
	j.log = nil
	return j
}

// settled reports whether looking further could change nothing.
func (j judge) settled(o outcome) bool {
	return j.log == nil && (o == unfit || o == no && !j.thorough)
}

// into moves to a part of the actual value.
func (j judge) into(s value.Step) judge {
	if j.log != nil {
		j.path = append(j.path, s)
	}
	return j
}

// along moves to a part of the expected value.
func (j judge) along(s value.Step) judge {
	if j.log != nil && !j.pinned {
		j.trail = append(j.trail, s)
	}
	return j
}

func (j judge) arg(i int) judge { return j.along(value.Index(i)) }

func (j judge) match(want, got value.Value) outcome {
	switch w := want.(type) {
	case *matcher:
		if got == nil && !w.rule.logical {
			return j.differ(unfit, want, got)
		}
		if got != nil && !w.rule.applies.has(got.Kind()) {
			return j.misapplied(w, got)
		}
		return w.rule.test(j, w, got)
	case value.Absent:
		if got == nil {
			return yes
		}
		return j.differ(no, want, got)
	case *value.Object:
		if g, ok := got.(*value.Object); ok {
			return j.object(w, g)
		}
		if j.loose {
			return j.differ(unfit, want, got)
		}
	case value.List:
		if g, ok := got.(value.List); ok {
			return j.list(w, g)
		}
	default:
		if value.Equal(want, got) {
			return j.agree()
		}
	}
	if got == nil {
		return j.differ(unfit, want, got)
	}
	return j.differ(no, want, got)
}

func (j judge) object(want, got *value.Object) outcome {
	worst, found := yes, 0
	for _, m := range want.Members() {
		step := value.Key(m.Key)
		at, g := j.into(step).along(step), got.Get(m.Key)
		if g != nil {
			found++
		}
		var o outcome
		switch {
		case g != nil || Holds(m.Value, nil):
			o = at.match(m.Value, g)
		case j.negated && !j.loose: // all the keys are given, so an object with others is another object
			o = no
		case j.log == nil:
			o = at.match(m.Value, nil)
		default:
			o = at.missingKey(m, want, got)
		}
		if worst = max(worst, o); j.settled(worst) {
			return worst
		}
	}
	if j.loose || found == got.Len() {
		return worst
	}
	if j.log != nil {
		for _, m := range got.Members() {
			if want.Index(m.Key) < 0 {
				j.into(value.Key(m.Key)).unexpectedKey(m, want)
			}
		}
	}
	return max(worst, no)
}

func (j judge) list(want, got value.List) outcome {
	if len(want) != len(got) {
		return j.otherLength(want, got)
	}
	worst := yes
	for i := 0; i < len(want) && !j.settled(worst); i++ {
		worst = max(worst, j.element(want, i, got, i))
	}
	return worst
}

func (j judge) element(want value.List, w int, got value.List, g int) outcome {
	return j.along(value.Index(w)).into(value.Index(g)).match(want[w], got[g])
}

// find returns the first element of list that matches want, or -1 and the worst
// outcome of them all.
func (j judge) find(want value.Value, list value.List) (int, outcome) {
	j.beforeTrying(len(list))
	worst := no
	for i, e := range list {
		o := j.quiet().match(want, e)
		if o == yes {
			return i, yes
		}
		worst = max(worst, o)
	}
	return -1, worst
}

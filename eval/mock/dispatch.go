package mock

import (
	"context"
	"fmt"
	"hash/fnv"
	"iter"
	"math/rand/v2"
	"slices"

	"cliplan/eval"
	"cliplan/eval/match"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
)

// A Call is one request of the subject.
type Call struct {
	Name  string      // what labels are matched with
	Input value.Value // what `when` is matched with
	// Fields, if set, gives the form's other fields of `call`. It is called only for a block that may read them.
	Fields func() []value.Member
}

// A Dispatcher answers the calls of one run of one case, from one goroutine.
type Dispatcher struct {
	form    *Form
	ctx     context.Context
	reader  *eval.Block
	groups  []*group
	own     []*rule // the case's, which come first
	answers []int   // how many each rule has given, through all the groups
	lengths []int   // of computed sequences, as last seen
	random  *rand.PCG
	scopes  []scope // for each rule that reads call
}

// A scope is a rule's block with `call` bound to an object.
type scope struct {
	block *eval.Block
	call  *value.Object
}

// Fork returns a dispatcher that goes on from where this one is, and leaves it as
// it is, to run the case again. A mock that it uses counts as used.
func (d *Dispatcher) Fork() *Dispatcher {
	fork := *d
	fork.answers, fork.lengths, fork.scopes = slices.Clone(d.answers), slices.Clone(d.lengths), nil
	if d.random != nil {
		fork.random = new(*d.random)
	}
	return &fork
}

// covering yields the rules that are for calls of a name, each with its place among all.
func (d *Dispatcher) covering(name string) iter.Seq2[int, *rule] {
	return func(yield func(int, *rule) bool) {
		before := 0
		for _, g := range d.groups {
			if !g.covering(name, func(i int) bool { return yield(before+i, g.rules[i]) }) {
				return
			}
			before += len(g.rules)
		}
	}
}

// Covers reports whether any block is for calls of a name.
func (d *Dispatcher) Covers(name string) bool {
	for range d.covering(name) {
		return true
	}
	return false
}

// Names is Covers, less the blocks that cover a name only by a wildcard.
func (d *Dispatcher) Names(name string) bool {
	for _, r := range d.covering(name) {
		if r.pattern == name {
			return true
		}
	}
	return false
}

// Answer returns the answer of the first block that fits, which the caller must
// not change. If none does, the error is an eval.Broken that says why each declined.
func (d *Dispatcher) Answer(call Call) (*Answer, error) {
	if d.answers == nil {
		n := 0
		for _, g := range d.groups {
			n += len(g.rules)
		}
		counts := make([]int, 2*n)
		d.answers, d.lengths = counts[:n], counts[n:]
	}
	for i, r := range d.covering(call.Name) {
		if a, err := d.offer(i, r, &call, nil); a != nil || err != nil {
			return a, err
		}
	}
	return nil, d.unanswered(&call)
}

// bound returns a rule's block with `call` in scope.
func (d *Dispatcher) bound(i int, r *rule, call *Call) *eval.Block {
	if d.scopes == nil {
		d.scopes = make([]scope, len(d.answers))
	}
	// A rule that reads only call.index and call.input cannot keep the object, so one serves all its calls.
	s := &d.scopes[i]
	if s.call == nil || r.readsFields {
		s.call = value.NewObject(2)
		s.block = r.block.For(d.reader).Within(d.ctx).With("call", s.call)
	}
	s.call.Set("index", value.Int(d.answers[i]))
	s.call.Set("input", call.Input)
	if call.Fields != nil && r.readsFields {
		for _, field := range call.Fields() {
			s.call.Set(field.Key, field.Value)
		}
	}
	return s.block
}

// offer has one rule answer a call, or returns nil. Given why, it only says why the rule declined.
func (d *Dispatcher) offer(i int, r *rule, call *Call, why *string) (*Answer, error) {
	n := d.answers[i]
	decline := func(reason func() string) (*Answer, error) {
		if why != nil {
			*why = reason()
		}
		return nil, nil
	}
	if n == r.times {
		return decline(func() string { return fmt.Sprintf("it has given its %s", phrase.Count(n, "answer")) })
	}
	m, when, sequence := r.block, r.when, r.sequence
	var err error
	if r.computesWhen {
		m = d.bound(i, r, call)
		if when, err = m.Eval("when"); err != nil {
			return nil, err
		}
	}
	if when != nil && !match.Holds(when, call.Input) {
		return decline(func() string {
			first := match.Compare(when, call.Input, &match.Env{Mask: m.Engine().Mask.Mask}).Mismatches[0]
			return "when does not hold: input" + first.Path.String() + ": " + first.Message
		})
	}
	if r.computed {
		if !r.computesWhen {
			m = d.bound(i, r, call)
		}
		if r.computesSequence {
			v, err := m.Eval("sequence")
			if err != nil {
				return nil, err
			}
			sequence, _ = v.(value.List)
			d.lengths[i] = len(sequence)
		}
	}
	place := -1
	if sequence != nil {
		if n >= len(sequence) && (!r.cycle || len(sequence) == 0) {
			return decline(func() string {
				return fmt.Sprintf("its sequence of %s is used up", phrase.Count(len(sequence), "answer"))
			})
		}
		place = n % len(sequence)
	}
	if !r.used.Load() {
		r.used.Store(true) // even if chance passes it over
	}
	if why != nil || r.probability < 1 && d.chance() >= r.probability {
		return decline(func() string { return fmt.Sprint("its probability of ", r.probability, " passed this call over") })
	}
	d.answers[i]++
	if !r.computed {
		if a, ok := r.answers.Load(place + 1); ok {
			return a.(*Answer), nil
		}
	}
	return d.evaluate(r, m, sequence, place)
}

func (d *Dispatcher) evaluate(r *rule, m *eval.Block, sequence value.List, place int) (*Answer, error) {
	var entry *value.Object
	if place >= 0 {
		var problem string
		if entry, problem = r.form.entry(m, sequence[place]); problem != "" {
			return nil, m.Errorf("sequence", "mock/settings", "%s", problem)
		}
	}
	if r.computed {
		return r.form.answer(m, r.attrs, entry)
	}
	a, err := r.form.answer(r.block.For(d.reader).Within(d.ctx), r.attrs, entry)
	if err == nil {
		a.Mock = r.block.Within(context.WithoutCancel(d.ctx)) // other cases get this answer too
		r.answers.Store(place+1, a)
	}
	return a, err
}

func (d *Dispatcher) chance() float64 {
	if d.random == nil {
		address := fnv.New64a()
		address.Write([]byte(d.reader.Address()))
		d.random = rand.NewPCG(uint64(d.reader.Engine().RandomSeed), address.Sum64())
	}
	return rand.New(d.random).Float64()
}

func (d *Dispatcher) unanswered(call *Call) error {
	broken := eval.Broken{Message: fmt.Sprintf("no %s answers %q", d.form.Name, value.Clip(call.Name, 200))}
	for i, r := range d.covering(call.Name) {
		var why string
		_, _ = d.offer(i, r, call, &why) // it has just declined, without an error
		broken.Marks = append(broken.Marks, report.Mark{Range: r.block.Range(""), Text: "declined: " + why})
		broken.Message += fmt.Sprintf("; the one on line %d declined: %s", r.block.Range("").Start.Line, why)
	}
	var patterns []string
	for _, g := range d.groups {
		for _, r := range g.rules {
			patterns = append(patterns, r.pattern)
		}
	}
	if closest := lang.Closest(call.Name, patterns); len(broken.Marks) == 0 && closest != "" {
		broken.Message += fmt.Sprintf("; is %s %q meant for it?", d.form.Name, closest)
	} else if len(broken.Marks) == 0 {
		broken.Message += fmt.Sprintf("; add %s %q { ... }", d.form.Name, value.Clip(call.Name, 200))
	} else if len(broken.Marks) > 1 {
		broken.Message = fmt.Sprintf("no %s answers %q: all %d declined", d.form.Name, value.Clip(call.Name, 200), len(broken.Marks))
	}
	broken.Detail = "the call's input: " + value.Preview(call.Input, 400)
	return broken
}

// Unused returns a failure for each of the case's own blocks that was not used, or not used up.
func (d *Dispatcher) Unused() []report.Failure {
	var failures []report.Failure
	for i, r := range d.own {
		given, due, setting := 0, len(r.sequence), "sequence"
		if d.answers != nil {
			given, due = d.answers[i], max(due, d.lengths[i])
		}
		if r.times >= 0 && (due == 0 || r.cycle || r.times < due) {
			due, setting = r.times, "times"
		}
		switch {
		case r.optional:
		case !r.used.Load():
			failures = append(failures, r.block.Failure("", "%s was never used; remove it, or set optional = true", r))
		case given < due && (given > 0 || r.probability < 1):
			failures = append(failures, r.block.Failure(setting, "%s gave %d of its %s; the rest is left unused", r, given, phrase.Count(due, "answer")))
		}
	}
	return failures
}

package machine

import (
	"strconv"
	"time"

	"cliplan/lang/value"
)

// A Branch is one strand of an execution: the top level, a branch of a Parallel
// state or an iteration of a Map state. It is in one state at a time.
type Branch struct {
	Parent *Branch // nil at the top level
	Index  int     // of the branch or iteration
	// Note is the observer's, to keep what it knows of this branch. Once an iteration
	// without one has ended, its memory may serve a later one of the same Map.
	Note any

	run       *run
	execution *execution
	member    *fork // that it is a part of
	slot      int   // in member.running
	depth     int32
	waiting   bool
	doomed    bool // a sibling failed before it began: see fork
	forked    bool // other branches may point to it
	visiting  bool // between Entered and the end of that visit
	wake      time.Duration
	next      func(*Branch) // nil once it has ended, and while a fork runs

	variables     *value.Object // its own, which are never handed out
	variablesSize int

	// The visit to the current state.
	state        *State
	input        value.Value
	effective    value.Value // after InputPath
	enteredAt    time.Duration
	enteredEvent int
	retries      []int // by retrier
	token        string
	result       value.Value // that is on its way, unless failure is
	failure      *Failure
	fork         *fork
}

// Where names a state of this branch with the branches and iterations around it:
// "Pack[1].Label".
func (b *Branch) Where(s *State) string { return b.where(s, b.Index) }

func (b *Branch) where(s *State, index int) string {
	if b.Parent == nil {
		return s.Name
	}
	return b.Parent.Where(s.Flow.Owner) + "[" + strconv.Itoa(index) + "]." + s.Name
}

// Doomed reports whether a sibling had failed before the branch began, so that it will be stopped at its first call or wait.
func (b *Branch) Doomed() bool { return b.doomed }

// Input returns the input of the state that the branch is in.
func (b *Branch) Input() value.Value { return b.input }

// Variables returns the variables that the branch can read now.
func (b *Branch) Variables() *value.Object {
	all := value.NewObject(b.variables.Len())
	if outer := b.outer(); outer != nil {
		all = outer.Variables()
	}
	for name, v := range b.variables.All() {
		all.Set(name, v)
	}
	return all
}

// outer returns the branch whose variables b may also read, or nil.
func (b *Branch) outer() *Branch {
	if b.execution.root == b {
		return nil
	}
	return b.Parent
}

func (b *Branch) enter() {
	s := b.state
	if n := s.unfilled; n != nil {
		b.run.err = &UnfilledError{s, value.Plain(n.Value), s.source.Range(n.Span)}
		return
	}
	b.execution.events++
	b.enteredAt, b.enteredEvent, b.retries, b.visiting = b.run.now, b.execution.events, nil, true
	b.emit(Event{Kind: Entered, Data: b.input})
	b.attempt()
}

// attempt tries the current state from its InputPath on, as a retry does too.
func (b *Branch) attempt() {
	if !b.mayGoOn() {
		return
	}
	s := b.state
	b.token = ""
	b.emit(Event{Kind: Attempted})
	var failure *Failure
	if b.effective, failure = s.inputPath.pick(b.over(b.input)); failure != nil {
		b.fail(failure)
		return
	}
	b.stage(s.inputPath.node, b.effective)
	switch s.Kind {
	case Task:
		failure = b.task()
	case Wait:
		failure = b.wait()
	case Pass:
		failure = b.pass()
	case Succeed:
		b.conclude(&s.outflow, b.effective, nil)
	case Fail:
		failure = b.failState()
	case Choice:
		b.choose()
	case Parallel:
		failure = b.parallel()
	case Map:
		failure = b.startMap()
	}
	if failure != nil {
		b.fail(failure)
	}
}

// apply evaluates a template over data, which is the result when there is no template.
func (b *Branch) apply(t *template, data value.Value) (value.Value, *Failure) {
	if t == nil {
		return data, nil
	}
	v, failure := t.eval(b.over(data))
	if failure == nil {
		b.stage(t.node, v)
	}
	return v, failure
}

// arguments returns the effective input after Parameters or Arguments.
func (b *Branch) arguments() (value.Value, *Failure) {
	v, failure := b.apply(b.state.arguments, b.effective)
	if failure == nil && b.state.arguments != nil && b.state.Kind != Pass && b.run.scale.tooLarge(v) {
		return nil, b.sizeError(b.state.Name, true)
	}
	return v, failure
}

func (b *Branch) pass() *Failure {
	s := b.state
	result, failure := b.arguments()
	if failure != nil {
		return failure
	}
	if s.result != nil {
		result = s.result
		b.stage(s.Node.Get("Result"), result)
	}
	b.conclude(&s.outflow, result, s.Next)
	return nil
}

func (b *Branch) failState() *Failure {
	var parts [2]value.Value
	for i, part := range []*setting{b.state.error, b.state.cause} {
		if part != nil {
			var failure *Failure
			if parts[i], failure = part.typed(b.over(b.effective), value.StringKind); failure != nil {
				return failure
			}
		}
	}
	return b.raise(parts[0], parts[1])
}

// deliver goes on with what a Task, Parallel or Map state has been waiting for.
func (b *Branch) deliver() {
	result, failure := b.result, b.failure
	b.result, b.failure = nil, nil
	if failure != nil {
		b.fail(failure)
		return
	}
	if b.run.Stages {
		b.emit(Event{Kind: Staged, Stage: "Result", Data: result})
	}
	b.conclude(&b.state.outflow, result, b.state.Next)
}

// conclude turns the state's result into its output, and moves on.
func (b *Branch) conclude(o *outflow, result value.Value, next *State) {
	s := b.state
	in := b.over(result)
	if s.Kind == Task || s.Flows != nil {
		in.result = result
	}
	output, assigned, failure := b.flowOut(in, o, false)
	if failure == nil && s.outputPath.node != nil {
		if output, failure = s.outputPath.pick(b.over(output)); failure == nil {
			b.stage(s.outputPath.node, output)
		}
	}
	if failure == nil {
		failure = b.leave(output, assigned, next)
	}
	if failure != nil {
		b.fail(failure)
	}
}

// flowOut evaluates Output, or ResultSelector and ResultPath, and then Assign on
// the scope's data. Nothing is assigned yet, so all of them see the old variables.
func (b *Branch) flowOut(in *scope, o *outflow, caught bool) (output value.Value, assigned *value.Object, failure *Failure) {
	s := b.state
	output, shape := in.data, o.output
	if !s.JSONata && !caught {
		shape = s.resultSelector
	}
	if shape != nil {
		if output, failure = shape.eval(in); failure != nil {
			return nil, nil, failure
		}
		b.stage(shape.node, output)
	}
	if output, failure = o.resultPath.put(in, b.input, output); failure != nil {
		return nil, nil, failure
	}
	b.stage(o.resultPath.node, output)
	if o.assign != nil {
		v, failure := o.assign.eval(in)
		if failure != nil {
			return nil, nil, failure
		}
		assigned = v.(*value.Object)
	}
	return output, assigned, nil
}

// leave ends the visit with an output, unless that or the variables are too large.
func (b *Branch) leave(output value.Value, assigned *value.Object, next *State) *Failure {
	if !identical(output, b.input) && b.run.scale.tooLarge(output) {
		return b.sizeError(b.state.Name, true)
	}
	if assigned.Len() > 0 {
		if !b.assign(assigned) {
			return b.sizeError(b.state.Name, true)
		}
		b.emit(Event{Kind: Assigned, Data: assigned})
	}
	b.execution.events++
	b.emit(Event{Kind: Exited, Data: output})
	b.visiting = false
	if next == nil {
		b.end(output, nil)
	} else {
		b.state, b.input, b.next = next, output, (*Branch).enter
	}
	return nil
}

// assign sets variables, unless they are too large, together or with the others.
func (b *Branch) assign(assigned *value.Object) bool {
	size := b.variablesSize
	for name, v := range assigned.All() {
		if size += value.Size(v, maxPayload); b.variables.Get(name) != nil {
			size -= value.Size(b.variables.Get(name), maxPayload)
		}
	}
	if size > maxVariables || tooLarge(assigned) {
		return false
	}
	if b.variablesSize = size; b.variables == nil {
		b.variables = value.NewObject(assigned.Len())
	}
	for name, v := range assigned.All() {
		b.variables.Set(name, v)
	}
	return true
}

// end finishes the branch with its output or its failure.
func (b *Branch) end(output value.Value, failure *Failure) {
	b.next, b.visiting = nil, false
	if e := b.execution; failure == nil && e.root == b && e.kind == Standard && e.events >= maxEvents {
		output, failure = nil, b.historyFailure()
	}
	if b.Parent == nil {
		b.run.finish(b, output, failure)
	} else {
		b.member.collect(b, output, failure)
	}
}

// abort stops the branch, and all below it, where it is.
func (b *Branch) abort() {
	if b.fork != nil {
		b.fork.abort()
		b.fork.over, b.fork = true, nil
	}
	if b.visiting {
		b.execution.events++
		b.emit(Event{Kind: Aborted})
	}
	b.next, b.visiting = nil, false
}

// Package jsonata compiles and evaluates JSONata 2.0.6 on exact values. Text goes
// in once, and the compiled expression may then be evaluated from any number of
// goroutines. Values that pass through keep their number text and key order;
// arithmetic is float64. An evaluation is bounded in time, depth and memory, and
// every failure is an *Error with JSONata's code.
//
// What a host adds or forbids, as Step Functions does, is the host's job: see
// Options for the first and Walk for the second.
package jsonata

import (
	"cmp"
	"context"
	"errors"
	"time"

	"cliplan/lang/value"
)

// An Expr is a compiled expression.
type Expr struct {
	text string
	root *Node
}

// Compile parses text. A failure is an *Error.
func Compile(text string) (expr *Expr, err error) {
	defer catch(&err)
	return &Expr{text, parse(text)}, nil
}

// String returns the text that e was compiled from.
func (e *Expr) String() string { return e.text }

// Root returns the syntax tree, which the caller must not change.
func (e *Expr) Root() *Node { return e.root }

// Variables gives the value of $name, or nil if there is none. A *value.Object is one.
type Variables interface {
	Get(name string) value.Value
}

// Options is all that an evaluation sees beside its input. Any field may be left out.
type Options struct {
	Variables Variables
	// Functions adds to the built-in functions or replaces them, by name without
	// the $. A nil entry removes one. Variables of the same name come first.
	Functions map[string]*Function
	// Now is the clock of $now and $millis, read at most once. It defaults to time.Now.
	Now func() time.Time
	// Random gives numbers in [0, 1) to $random and $shuffle. It defaults to math/rand's.
	Random func() float64
	// Timeout ends the evaluation as a context's deadline would, without the cost of a timer.
	Timeout time.Duration
	// Steps ends it after about so many, in place of the limit on a query's steps.
	Steps int64
}

// Eval evaluates e. A nil input means that there is none, and a nil result is
// JSONata's undefined. Input, variables and result are JSON data. A failure is an *Error.
func (e *Expr) Eval(ctx context.Context, input value.Value, options Options) (result value.Value, err error) {
	if err := ctx.Err(); err != nil {
		return nil, interrupted(0, err)
	}
	ev := evaluators.Get().(*evaluator)
	defer func() {
		if failure, failed := err.(*Error); failed {
			failure.Position = cmp.Or(ev.outermost, failure.Position)
			ev.heap.Stop()
		}
	}()
	defer catch(&err)
	ev.ctx, ev.options, ev.input, ev.site = ctx, options, input, e.root
	ev.fuel, ev.depthLeft = checkEvery, maxDepth()
	result = ev.export(ev.eval(e.root, asContext(input), &ev.globals))
	ev.heap.Stop()
	// Only an evaluator that has not failed is left with an empty stack.
	*ev = evaluator{stack: ev.stack}
	evaluators.Put(ev)
	return result, nil
}

// A Function is a function that a host provides. It may be shared by evaluations.
type Function struct{ function }

// A Call is one use of a host's function.
type Call struct {
	Context context.Context
	// Args has an entry for each parameter of the signature: nil for one that is
	// undefined or left out.
	Args []value.Value
	// Random is the evaluation's source of numbers in [0, 1).
	Random func() float64
}

// NewFunction declares a function with a JSONata signature such as "<a<n>n?:s>",
// and panics if that is malformed. Arguments are checked against it before run
// is called. A nil result is undefined. An error that is no *Error gets the code
// of $error().
func NewFunction(signature string, run func(Call) (value.Value, error)) *Function {
	return &Function{*native(signature, func(c call) value.Value {
		args := make([]value.Value, len(c.args))
		for i, arg := range c.args {
			args[i] = c.export(arg)
		}
		result, err := run(Call{c.ctx, args, c.random()})
		if err != nil {
			failure := &Error{codeRaised, c.site.Position, err.Error(), err}
			if own, ok := errors.AsType[*Error](err); ok {
				failure.Code, failure.Message = own.Code, own.Message
			}
			panic(failure)
		}
		return result
	})}
}

// IsBuiltin reports whether $name is one of JSONata's own functions.
func IsBuiltin(name string) bool { return builtins()[name] != nil }

// Truthy is $boolean, with false for undefined and for what $boolean refuses.
func Truthy(v value.Value) bool {
	defer catch(new(error))
	ev := evaluator{ctx: context.Background(), site: &Node{}, budget: budget{fuel: checkEvery, depthLeft: maxDepth()}}
	defer ev.heap.Stop()
	return ev.truthy(v)
}

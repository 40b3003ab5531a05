// Package intrinsic parses and evaluates the States.* functions of JSONPath
// states, with AWS's limits. A call is parsed once and is then safe for
// concurrent use. Randomness is passed in, and which error name a failed call
// raises is the interpreter's job.
package intrinsic

import (
	"cmp"
	"fmt"
	"iter"

	"cliplan/lang/value"
	"cliplan/steps/asl/jsonpath"
)

// A Call is a parsed call. Its fields are for reading only.
type Call struct {
	Name string // with its prefix: "States.Format"
	Args []Arg

	text     string
	function *function
}

// An Arg is one argument. Exactly one of its exported fields is set.
type Arg struct {
	Literal value.Value
	Path    *jsonpath.Path
	Call    *Call

	raw string // a string literal with its escapes, which States.Format needs
}

// An Env is what a call can read.
type Env interface {
	jsonpath.Scope
	// Random returns a number from 0 up to, but not including, 1.
	Random() float64
	UUID() string
}

// An Error means that a function refused its arguments.
type Error struct {
	Cause  string // in AWS's words, which seldom say what is wrong
	Detail string
}

func (e *Error) Error() string { return e.Cause + " (" + e.Detail + ")" }

// A wording is a cause that AWS gives in place of the plain "Invalid arguments in NAME".
type wording string

func (c *Call) refusal(as wording, format string, args ...any) *Error {
	return &Error{cmp.Or(string(as), "Invalid arguments in "+c.Name), fmt.Sprintf(format, args...)}
}

// A PathError means that an argument's path failed.
type PathError struct {
	Path *jsonpath.Path
	Err  error
}

func (e *PathError) Error() string { return fmt.Sprintf("Invalid path '%s' : %v", e.Path, e.Err) }
func (e *PathError) Unwrap() error { return e.Err }

// String returns the call as it was written.
func (c *Call) String() string { return c.text }

// Paths yields the paths among the arguments, those of nested calls too.
func (c *Call) Paths() iter.Seq[*jsonpath.Path] {
	return func(yield func(*jsonpath.Path) bool) { c.paths(yield) }
}

func (c *Call) paths(yield func(*jsonpath.Path) bool) bool {
	for _, arg := range c.Args {
		if arg.Path != nil && !yield(arg.Path) || arg.Call != nil && !arg.Call.paths(yield) {
			return false
		}
	}
	return true
}

// Check returns an *Error for a call that fails on every input, because it has
// the wrong number of arguments. AWS finds that out only when it runs the call.
func (c *Call) Check() error {
	if err := c.checkCount(); err != nil {
		return err
	}
	if c.Name == "States.Format" && c.Args[0].raw != "" {
		if _, err := c.format(c.Args[0].raw, make(value.List, len(c.Args)-1)); err != nil {
			return err
		}
	}
	for _, arg := range c.Args {
		if arg.Call != nil {
			if err := arg.Call.Check(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Call) checkCount() error {
	switch f, n := c.function, len(c.Args); {
	case n < f.least:
		return c.refusal("", "too few arguments: it needs %d, got %d", f.least, n)
	case n > f.most:
		return c.refusal("", "too many arguments: it takes %d, got %d", f.most, n)
	}
	return nil
}

// Eval returns the call's value. A failure is an *Error or a *PathError.
func (c *Call) Eval(env Env) (value.Value, error) {
	if err := c.checkCount(); err != nil {
		return nil, err
	}
	args := arguments{call: c, env: env, values: make(value.List, len(c.Args))}
	size := 0
	for i, arg := range c.Args {
		v, err := arg.eval(env)
		if err != nil {
			return nil, err
		}
		args.values[i] = v
		// One that takes any number of arguments could multiply a large value.
		if c.function.most == anyNumber {
			if size += value.Size(v, maxArguments); size > maxArguments {
				return nil, c.refusal("", "the arguments are larger than %d MiB together", maxArguments>>20)
			}
		}
	}
	result := c.function.apply(&args)
	if args.err != nil {
		return nil, args.err
	}
	return result, nil
}

func (a Arg) eval(env Env) (value.Value, error) {
	switch {
	case a.Call != nil:
		return a.Call.Eval(env)
	case a.Path != nil:
		v, err := a.Path.In(env)
		if err != nil {
			return nil, &PathError{a.Path, err}
		}
		return v, nil
	}
	return a.Literal, nil
}

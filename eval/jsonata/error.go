package jsonata

import (
	"fmt"
	"math"
	"strings"

	"cliplan/lang/value"
)

const (
	codeRaised = "D3137" // by $error()
	CodeLimit  = "U1001" // what JSONata's test suite calls a runaway evaluation
	// JSONata has no code for these two:
	codeRegex    = "S0303" // a malformed regular expression
	codeFunction = "U1002" // a function where data is needed
)

// An Error is a mistake in an expression or a failure of its evaluation.
type Error struct {
	Code string // such as "T2001"; "U1001" when time, depth or memory ran out
	// Position is JSONata's: the number of UTF-16 units up to the end of the token at fault
	// or, for a fault inside a function or after "and" or "or", of the outermost such call or word.
	Position int
	Message  string
	cause    error
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Unwrap returns the context's error, the *limit.Error or the host function's
// error behind e, if there is one.
func (e *Error) Unwrap() error { return e.cause }

func errorAt(position int, code, format string, args ...any) *Error {
	return &Error{Code: code, Position: position, Message: fmt.Sprintf(format, args...)}
}

func stopped(position int, cause error) *Error {
	return &Error{CodeLimit, position, cause.Error(), cause}
}

func interrupted(position int, cause error) *Error {
	return &Error{CodeLimit, position, "the evaluation was stopped: " + cause.Error(), cause}
}

// describe names v's type and shows its start.
func describe(v value.Value) string {
	switch v := v.(type) {
	case *function:
		return "a function"
	case *array:
		return value.Describe(value.List(v.items))
	case value.Number:
		if v == value.Float(math.Inf(1)) || v == value.Float(math.Inf(-1)) {
			return "the number " + strings.TrimPrefix(v.String(), "+") + "inity"
		}
	}
	return value.Describe(v)
}

// catch turns a panic with an *Error into a result. JSONata cannot handle errors,
// so the parser and the evaluator unwind in one go; no such panic leaves the package.
func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	default:
		panic(r)
	}
}

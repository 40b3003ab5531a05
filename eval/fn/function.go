// Package fn declares what a plan function is and holds the library of them.
// A declaration is plain data, so it drives argument checks, lint and the manual
// alike. Walking expressions is the job of eval/expr, matchers that of eval/match.
package fn

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/itchyny/gojq"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/jsonata"
	"cliplan/eval/mask"
	"cliplan/lang"
	"cliplan/lang/value"
)

// A Function is one function that plans can call.
type Function struct {
	Name    string
	Section string // heading in the manual: "Strings", "Matchers"
	Doc     string
	Example string // an expression that the manual shows and a test evaluates
	Params  []Param
	Result  cty.Type // of the unknown that stands for the result when an argument is unknown

	// Run computes the result. Call has checked the arguments against
	// Params, and none holds an unknown unless its Param takes one.
	Run func(*Call) (value.Value, error)
	// Check, if set, is called in place of Run when an argument is unknown, to
	// find the mistakes that the known ones show: a bad regular expression or query.
	Check func(*Call) error
	// TakesUnknowns has Run called even when an argument is unknown, so that lint
	// can still look into the result. Matchers set it.
	TakesUnknowns bool
}

// A Param describes one argument.
type Param struct {
	Name string
	// Type is cty.String, Number or Bool; cty.List or cty.Map of a type, for a
	// list or an object; or cty.DynamicPseudoType. Numbers, booleans and durations
	// are turned into text for a string. Nothing else is converted, and only a
	// dynamic parameter takes null.
	Type     cty.Type
	Optional bool
	Variadic bool // the last parameter only: one or more, or any number if Optional
	Material bool // the result is made of the argument, so it is a secret if the argument is one
	Matchers bool // the argument may be or hold matchers
	Unknowns bool // the argument may hold unknowns below its top, which Run just carries along
}

// A Call is one use of a function.
type Call struct {
	Context context.Context // has the step's deadline, or lint's
	Args    []value.Value
	Dir     string // absolute folder of the plan file that holds the call
	Host    *Host
}

// A Host is all that functions can see of the world. It holds caches, so calls
// share one by its address. It is safe for concurrent use.
type Host struct {
	Files      *lang.Files
	Mask       *mask.Masker                     // if set, learns what functions make of its secrets
	Getenv     func(name string) (string, bool) // nil during lint, where env() is unknown
	RandomSeed int64
	Checking   bool  // the plan is being checked, so arguments may hold unknowns
	Twin       *Host // if set, its decoded files and its queries serve this one too

	Panicked atomic.Bool // a function has, which is a bug of ours though it ends as an error

	surveyed sync.Map // kinds by identity
	files    fileCache
	patterns compiled[*regexp.Regexp]
	queries  compiled[*gojq.Code]
	inputs   recentInputs
	formulas compiled[*jsonata.Expr]
}

func (h *Host) shared() *Host { return cmp.Or(h.Twin, h) }

// An ArgError blames one argument, so that the diagnostic can point at it.
type ArgError struct {
	Index int
	Err   error
}

func (e *ArgError) Error() string { return e.Err.Error() }
func (e *ArgError) Unwrap() error { return e.Err }

// Errorf returns an error about argument i.
func (c *Call) Errorf(i int, format string, args ...any) error {
	return &ArgError{i, fmt.Errorf(format, args...)}
}

// String returns argument i, which its Param declares a string.
func (c *Call) String(i int) string { return string(c.Args[i].(value.String)) }

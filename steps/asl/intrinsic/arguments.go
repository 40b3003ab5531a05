package intrinsic

import (
	"cmp"
	"math"
	"unicode/utf8"

	"cliplan/lang/value"
)

// maxText is AWS's bound on what the Base64 and hash functions take, in characters.
const maxText = 10_000

// maxArguments bounds one call's arguments, well above the 256 KiB that AWS documents for the array functions.
const maxArguments = 4 << 20

// arguments hands a function its arguments by type. It keeps the first
// refusal and gives zero values after one, so functions read straight through.
type arguments struct {
	call   *Call
	env    Env
	values value.List
	err    *Error
}

func (a *arguments) refuse(format string, args ...any) value.Value {
	return a.fail(a.call.refusal("", format, args...))
}

func (a *arguments) fail(err *Error) value.Value {
	a.err = cmp.Or(a.err, err)
	return nil
}

func typed[T value.Value](a *arguments, i int, want string) T {
	v, ok := a.values[i].(T)
	if !ok {
		a.refuse("argument %d must be %s, got %s", i+1, want, value.Describe(a.values[i]))
	}
	return v
}

func (a *arguments) list(i int) value.List      { return typed[value.List](a, i, "an array") }
func (a *arguments) object(i int) *value.Object { return typed[*value.Object](a, i, "an object") }
func (a *arguments) text(i int) string          { return string(typed[value.String](a, i, "a string")) }

func (a *arguments) short(s string) string {
	if n := utf8.RuneCountInString(s); n > maxText {
		a.refuse("argument 1 has %d characters, and at most %d are allowed", n, maxText)
	}
	return s
}

func (a *arguments) number(i int) float64 { return typed[value.Number](a, i, "a number").Float() }

// rounded rounds as Java does, halves upwards: AWS takes -2.5 for -2.
func (a *arguments) rounded(i int) int64 { return int64(math.Floor(a.within32Bits(i) + 0.5)) }

// integer drops a fraction, as AWS does with an index, a size or the bounds of a range.
func (a *arguments) integer(i int) int64 { return int64(a.within32Bits(i)) }

func (a *arguments) within32Bits(i int) float64 {
	f := a.number(i)
	if f < math.MinInt32 || f > math.MaxInt32 {
		a.refuse("argument %d must be between %d and %d, got %s", i+1, math.MinInt32, math.MaxInt32, a.values[i])
		return 0
	}
	return f
}

package fn

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"cliplan/lang/limit"
	"cliplan/lang/value"
)

func numberFunctions() []Function {
	return section("Numbers", []Function{
		arithmetic("abs", `abs(-1.5)`, "Returns the number without its sign.", func(r *big.Rat) *big.Rat { return r.Abs(r) }),
		arithmetic("ceil", `ceil(1.2)`, "Rounds up to a whole number.", ceil),
		arithmetic("floor", `floor(1.8)`, "Rounds down to a whole number.", floor),
		arithmetic("signum", `signum(-7)`, "Returns -1, 0 or 1, by the sign.", func(r *big.Rat) *big.Rat { return r.SetInt64(int64(r.Sign())) }),
		{
			Name: "min", Example: `min(3, 1, 2)`, Doc: "Returns the smallest number. For a list, write min(list...).",
			Params: params(number("numbers").variadic()), Result: cty.Number, Run: extreme(-1),
		},
		{
			Name: "max", Example: `max(3, 1, 2)`, Doc: "Returns the largest number. For a list, write max(list...).",
			Params: params(number("numbers").variadic()), Result: cty.Number, Run: extreme(1),
		},
		{
			Name: "sum", Example: `sum([0.1, 0.2])`, Doc: "Adds up a list exactly. An empty list is an error.",
			Params: params(Param{Name: "numbers", Type: cty.List(cty.Number)}), Result: cty.Number, Run: sum,
		},
		{
			Name: "pow", Example: `pow(2, 64)`, Doc: "Raises a number to a power: exactly for a whole power, else in floating point.",
			Params: params(number("number"), number("power")), Result: cty.Number, Run: pow,
		},
		{
			Name: "log", Example: `log(1000, 10)`, Doc: "Returns the logarithm in a base, in floating point.",
			Params: params(number("number"), number("base")), Result: cty.Number, Run: logarithm,
		},
		{
			Name: "parseint", Example: `parseint("ff", 16)`, Doc: "Reads a whole number in a base from 2 to 62.",
			Params: params(text("text"), number("base")), Result: cty.Number, Run: parseInt,
		},
		{
			Name: "bytes", Example: `bytes("1.5MiB")`, Doc: "Reads a size with units (B, kB, MB, GB, KiB, MiB, GiB) as a whole number of bytes, to compare with a result's memory.",
			Params: params(text("size")), Result: cty.Number, Run: byteSize,
		},
		{
			Name: "range", Example: `range(1, 10, 4)`,
			Doc:    "Counts from start up to, but not including, end. With one argument it counts from 0. The step is 1, or -1 when end is below start.",
			Params: params(number("start"), number("end").optional(), number("step").optional()), Result: cty.List(cty.Number), Run: numberRange,
		},
	})
}

func arithmetic(name, example, doc string, compute func(*big.Rat) *big.Rat) Function {
	return Function{Name: name, Example: example, Doc: doc, Params: params(number("number")), Result: cty.Number,
		Run: func(c *Call) (value.Value, error) { return value.FromRat(compute(c.number(0).Rat())) }}
}

func floor(r *big.Rat) *big.Rat { return r.SetInt(new(big.Int).Div(r.Num(), r.Denom())) }
func ceil(r *big.Rat) *big.Rat  { return r.Neg(floor(r.Neg(r))) }

func extreme(direction int) func(*Call) (value.Value, error) {
	return func(c *Call) (value.Value, error) {
		best := 0
		for i := range c.Args {
			if c.number(i).Cmp(c.number(best)) == direction {
				best = i
			}
		}
		return c.Args[best], nil
	}
}

func sum(c *Call) (value.Value, error) {
	if len(c.list(0)) == 0 {
		return nil, c.Errorf(0, "the list is empty")
	}
	total := new(big.Rat)
	for _, n := range c.list(0) {
		total.Add(total, n.(value.Number).Rat())
	}
	return value.FromRat(total)
}

func pow(c *Call) (value.Value, error) {
	base := c.number(0).Rat()
	power, whole := c.number(1).Int()
	if base.Sign() == 0 && c.number(1).Float() < 0 {
		return nil, errors.New("0 has no negative power")
	}
	bits := float64(max(base.Num().BitLen(), base.Denom().BitLen())-1) * math.Abs(float64(power))
	tooLong := bits > 4*float64(limit.Exponent.Max)
	switch {
	case whole && tooLong && base.IsInt():
		return nil, limit.Exponent.Exceeded("the result")
	case !whole || tooLong:
		return finite(math.Pow(c.number(0).Float(), c.number(1).Float()))
	case power < 0:
		base.Inv(base)
	}
	exponent := new(big.Int).Abs(big.NewInt(power))
	return value.FromRat(new(big.Rat).SetFrac(new(big.Int).Exp(base.Num(), exponent, nil), new(big.Int).Exp(base.Denom(), exponent, nil)))
}

func logarithm(c *Call) (value.Value, error) {
	x, base := c.number(0).Float(), c.number(1).Float()
	if base <= 0 || base == 1 {
		return nil, c.Errorf(1, "the base must be above 0 and not 1, got %s", value.Preview(c.Args[1], 40))
	}
	result := math.Log(x) / math.Log(base)
	if whole := math.Round(result); math.Pow(base, whole) == x { // or log(1000, 10) is just under 3
		result = whole
	}
	return finite(result)
}

func finite(f float64) (value.Value, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil, errors.New("the result is not a finite number")
	}
	return value.Float(f), nil
}

func parseInt(c *Call) (value.Value, error) {
	base, err := c.integer(1)
	if err != nil || base < 2 || base > big.MaxBase {
		return nil, c.Errorf(1, "the base must be a whole number from 2 to 62, got %s", value.Preview(c.Args[1], 40))
	}
	if err := limit.Exponent.Check("the length of this number", len(c.String(0))/8); err != nil {
		return nil, &ArgError{0, err}
	}
	n, ok := new(big.Int).SetString(c.String(0), base)
	if !ok {
		return nil, c.Errorf(0, "%s is not a whole number in base %d", value.Preview(c.Args[0], 40), base)
	}
	return value.FromRat(new(big.Rat).SetInt(n))
}

func numberRange(c *Call) (value.Value, error) {
	at, span := new(big.Rat), c.number(0).Rat()
	if len(c.Args) > 1 {
		at, span = span, c.number(1).Rat()
	}
	span.Sub(span, at)
	step := big.NewRat(int64(span.Sign()|1), 1)
	if len(c.Args) > 2 {
		if step = c.number(2).Rat(); step.Sign() == 0 || step.Sign() == -span.Sign() {
			return nil, c.Errorf(2, "a step of %v never gets from %v to %v", c.Args[2], c.Args[0], c.Args[1])
		}
	}
	count := ceil(span.Quo(span, step)).Num()
	if !count.IsInt64() || count.Int64() > limit.Cases.Max {
		return nil, limit.Cases.Exceeded("the number of elements")
	}
	numbers := make(value.List, count.Int64())
	if small := func(r *big.Rat) bool { return r.IsInt() && r.Num().BitLen() < 31 }; small(at) && small(step) {
		for i := range numbers {
			numbers[i] = value.Int(at.Num().Int64() + int64(i)*step.Num().Int64())
		}
		return numbers, nil
	}
	for i := range numbers {
		var err error
		if numbers[i], err = value.FromRat(at); err != nil {
			return nil, err
		}
		at.Add(at, step)
	}
	return numbers, nil
}

func byteSize(c *Call) (value.Value, error) {
	units := map[string]float64{"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30}
	size := c.String(0)
	unit := strings.TrimLeft(size, "0123456789.")
	count, err := strconv.ParseFloat(strings.TrimSuffix(size, unit), 64)
	scale := units[strings.ToLower(strings.TrimSpace(unit))]
	if err != nil || scale == 0 || count*scale > 1<<53 {
		return nil, c.Errorf(0, `expected a size with units, such as "50MB" or "1.5GiB", got %s`, value.Preview(c.Args[0], 40))
	}
	return value.Int(int64(math.Round(count * scale))), nil
}

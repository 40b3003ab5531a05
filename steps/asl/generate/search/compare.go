package search

import (
	"math/big"
	"strings"
	"time"

	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// An order is the set of outcomes of a comparison that make it true.
type order uint8

const (
	less order = 1 << iota
	equal
	greater
	unequal = less | greater
)

func (o order) negated() order { return (less | equal | greater) &^ o }

// mirrored returns the order with its sides exchanged.
func (o order) mirrored() order { return o&equal | o&less<<2 | o&greater>>2 }

// comparison is the test `left o right`, whose sides should be of kind k.
func comparison(holds value.Value, left term, o order, right term, k kind) term {
	if k == anything && (number.fits(right.value) || number.fits(left.value) && right.value == nil) {
		k = number
	}
	t := term{value: holds}
	t.mend = func() []edit { return append(left.need(k), right.need(k)...) }
	t.invert = func(want value.Value) []edit {
		o := o
		if want != value.Bool(true) {
			o = o.negated()
		}
		var edits []edit
		if k.fits(right.value) {
			edits = left.becomeOne(around(right.value, o)...)
		}
		if k.fits(left.value) {
			edits = append(edits, right.becomeOne(around(left.value, o.mirrored())...)...)
		}
		if len(edits) == 0 {
			if k == anything && o != equal && o != unequal {
				k = number
			}
			edits = append(right.need(k), left.need(k)...)
		}
		if want != value.Bool(true) || o == unequal {
			edits = append(edits, farFetched(left.becomeOne(value.Null{}, nil))...)
		}
		return edits
	}
	return t
}

// around returns values that stand in an order to pivot. The nearest comes
// first, so that cases sit on the boundaries.
func around(pivot value.Value, o order) []value.Value {
	var values []value.Value
	if o&equal != 0 {
		values = append(values, pivot)
	}
	beside := func(step func(sign int) []value.Value) []value.Value {
		if o&greater != 0 {
			values = append(values, step(1)...)
		}
		if o&less != 0 {
			values = append(values, step(-1)...)
		}
		return values
	}
	if at, ok := machine.Timestamp(pivot); ok {
		return beside(func(sign int) []value.Value {
			return []value.Value{timeValue(at.Add(time.Duration(sign) * time.Second)), timeValue(at.AddDate(0, 0, sign))}
		})
	}
	switch pivot := pivot.(type) {
	case value.Number:
		return beside(func(sign int) []value.Value { return nextNumbers(pivot, sign) })
	case value.String:
		if o == unequal {
			return []value.Value{otherText(string(pivot)), pivot + "-2"}
		}
		return beside(func(sign int) []value.Value {
			if letters := []rune(string(pivot)); sign < 0 {
				return []value.Value{value.String(letters[:max(len(letters)-1, 0)])}
			}
			return []value.Value{pivot + "1"}
		})
	case value.Bool:
		return beside(func(int) []value.Value { return []value.Value{!pivot} })
	case value.List:
		return beside(func(int) []value.Value { return []value.Value{resize(pivot, len(pivot)+1, hint{})} })
	case *value.Object:
		return beside(func(int) []value.Value { return []value.Value{pivot.With("other", value.Bool(true))} })
	}
	return beside(func(int) []value.Value { return []value.Value{value.String("other")} })
}

func timeValue(t time.Time) value.Value { return value.String(t.UTC().Format(time.RFC3339Nano)) }

// nextNumbers returns n moved by one in its last digit, and by half of that.
func nextNumbers(n value.Number, sign int) []value.Value {
	step := big.NewRat(int64(sign), 1)
	digits, _ := n.Rat().FloatPrec()
	for range digits {
		step.Quo(step, big.NewRat(10, 1))
	}
	var values []value.Value
	for range 2 {
		if next, err := value.FromRat(new(big.Rat).Add(n.Rat(), step)); err == nil {
			values = append(values, next)
		}
		step.Quo(step, big.NewRat(2, 1))
	}
	return values
}

// otherText returns a text unlike the given one, in the same letter case. Beside
// the final status of a job, it is the status of one that still runs.
func otherText(unlike string) value.Value {
	other := "other"
	lower := strings.ToLower(unlike)
	for _, final := range []string{"succe", "complete", "fail", "finished", "done", "ready", "available"} {
		if strings.HasPrefix(lower, final) {
			other = "in_progress"
		}
	}
	if unlike != lower && unlike == strings.ToUpper(unlike) {
		other = strings.ToUpper(other)
	}
	return value.String(other)
}

// negation is true where t is false.
func negation(t term) term {
	not := term{mend: t.mend, invert: func(want value.Value) []edit { return t.become(value.Bool(want != value.Bool(true))) }}
	if holds, ok := t.value.(value.Bool); ok {
		not.value = !holds
	}
	return not
}

// junction is "or" when decisive is true, and "and" when it is false. Operands
// after the first that decides, or fails, are not evaluated.
func junction(decisive value.Bool, operands []term) term {
	t := term{value: !decisive}
	evaluated := operands
	for i, operand := range operands {
		if operand.value != !decisive {
			t.value, evaluated = operand.value, operands[:i+1]
			break
		}
	}
	t.mend = func() (edits []edit) {
		for _, operand := range evaluated {
			edits = append(edits, operand.mended()...)
		}
		return edits
	}
	t.invert = func(want value.Value) (edits []edit) {
		last := evaluated[len(evaluated)-1]
		if want != decisive {
			return last.become(!decisive)
		}
		for _, operand := range evaluated {
			edits = append(edits, operand.become(decisive)...)
		}
		if last.value == nil {
			edits = append(edits, last.become(!decisive)...)
		}
		return edits
	}
	return t
}

// typeTest is whether t is of a kind; unlike is a value that is not.
func typeTest(t term, k kind, unlike value.Value) term {
	return term{value: value.Bool(k.fits(t.value)), invert: func(want value.Value) []edit {
		if want == value.Bool(true) {
			return t.need(k)
		}
		return t.become(unlike)
	}}
}

// condition returns the term for the test of a Choice rule.
func (in *scope) condition(c *machine.Condition) term {
	switch c.Operator {
	case "Condition":
		t := in.template(c.Node.Get("Condition"))
		if !boolean.fits(t.value) {
			t.value = nil
		}
		return t
	case "Not":
		return negation(in.condition(c.Operands[0]))
	case "And", "Or":
		return junction(c.Operator == "Or", seq.Map(c.Operands, in.condition))
	}
	left, right := in.sides(c)
	t := atom(strings.TrimSuffix(c.Operator, "Path"), left, right)
	if t.value = nil; right.value != nil && (left.value != nil || c.Operator == "IsPresent") {
		t.value = value.Bool(c.Holds(left.value, right.value))
	}
	return t
}

// sides returns the terms that a comparison compares.
func (in *scope) sides(c *machine.Condition) (left, right term) {
	if c.OperandPath != nil {
		return in.path(c.Variable), in.path(c.OperandPath)
	}
	return in.path(c.Variable), constant(c.Operand)
}

// atom returns a term that can invert one JSONPath operator. Its value is the caller's to set.
func atom(operator string, left, right term) term {
	var test term
	switch operator {
	case "StringMatches":
		return term{invert: func(want value.Value) []edit {
			pattern := value.Plain(right.value)
			if want != value.Bool(true) {
				return left.becomeOne(otherText(pattern), value.String(""), value.Null{})
			}
			pieces := machine.PatternPieces(pattern)
			return left.becomeOne(value.String(strings.Join(pieces, "example")), value.String(strings.Join(pieces, value.Plain(left.value))))
		}}
	case "IsPresent":
		test = typeTest(left, anything, nil)
	case "IsString":
		test = typeTest(left, text, value.Int(1))
	case "IsNumeric":
		test = typeTest(left, number, value.String("not a number"))
	case "IsBoolean":
		test = typeTest(left, boolean, value.String("not a boolean"))
	case "IsTimestamp":
		test = typeTest(left, timestamp, value.String("not a timestamp"))
	case "IsNull":
		test.invert = func(want value.Value) []edit {
			if want == value.Bool(true) {
				return left.become(value.Null{})
			}
			return left.become(anything.sample(left.name))
		}
	default:
		o, k := orderOf(operator)
		return comparison(nil, left, o, right, k)
	}
	return term{invert: func(want value.Value) []edit {
		if edits := test.invert(value.Bool(want == right.value)); len(edits) > 0 || operator == "IsPresent" {
			return edits
		}
		return left.need(anything)
	}}
}

// orderOf reads an operator such as NumericLessThanEquals.
func orderOf(operator string) (o order, k kind) {
	for word, outcome := range map[string]order{"Less": less, "Equals": equal, "Greater": greater} {
		if strings.Contains(operator, word) {
			o |= outcome
		}
	}
	return o, map[byte]kind{'S': text, 'N': number, 'B': boolean, 'T': timestamp}[operator[0]]
}

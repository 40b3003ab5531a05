package search

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"cliplan/eval/jsonata"
	"cliplan/lang/limit"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// A query turns the nodes of one JSONata expression into terms. Their values come
// from the real evaluator.
type query struct {
	*scope
	expr      *jsonata.Expr
	focus     term            // $
	bound     map[string]term // by := and as parameters
	functions []*jsonata.Node // the bindings of lambdas, which are no values
	depth     int             // of calls of those
}

// Get gives the evaluator its variables.
func (q query) Get(name string) value.Value { return q.named(name).value }

func (q query) named(name string) term {
	if t, ok := q.bound[name]; ok {
		return t
	}
	switch name {
	case "", "$":
		return q.focus
	case "states":
		return q.states()
	}
	return q.variable(name)
}

func (q query) on(focus term) query {
	q.focus = focus
	return q
}

func (q query) with(name string, t term) query {
	bound := map[string]term{}
	maps.Copy(bound, q.bound)
	bound[name] = t
	q.bound = bound
	return q
}

// partSteps bounds the evaluation of a part, which on the data at hand may never end.
const partSteps = 100_000

func (q query) eval(n *jsonata.Node) value.Value {
	if !q.spend() {
		return nil
	}
	options := jsonata.Options{Variables: q, Functions: q.queryFunctions, Now: q.now, Random: q.Random, Steps: partSteps}
	v, err := q.expr.Part(append(slices.Clip(q.functions), n)...).Eval(q.ctx, q.focus.value, options)
	if _, stopped := errors.AsType[*limit.Error](err); stopped {
		q.work += partSteps / stepsPerWork
	}
	return v
}

func (q query) terms(nodes []*jsonata.Node) []term {
	return seq.Map(nodes, q.term)
}

func (q query) term(n *jsonata.Node) term {
	plain := n.Stages == nil && n.Group == nil && !n.KeepArray
	switch {
	case plain && n.Kind == jsonata.LiteralNode:
		return constant(n.Value)
	case plain && n.Kind == jsonata.VariableNode:
		return q.named(n.Text)
	case n.Kind == jsonata.RegexNode:
		return constant(value.String(matchFor(n.Text)))
	case n.Kind == jsonata.LambdaNode || q.fuel <= 0:
		return term{}
	}
	v := q.eval(n)
	bare, bareValue := n, v
	if !plain {
		bare = n.Bare()
		bareValue = q.eval(bare)
	}
	t := q.construct(bare, bareValue)
	t.value = bareValue
	t = q.staged(t, n.Stages)
	if n.Group != nil {
		t = operate("", v, []term{t})
	}
	return singleton(t, v)
}

// singleton gives t the value v, which may be the one element of the list that t stands for.
func singleton(t term, v value.Value) term {
	if items, ok := t.value.(value.List); ok && len(items) == 1 && v != nil && !list.fits(v) {
		whole := t
		t.part = func(step value.Step) term {
			if step.Index < 0 {
				return whole.element(0).at(step)
			}
			return whole.at(step)
		}
	}
	t.value = v
	return t
}

// construct returns the term for a node without filters, whose value is v.
func (q query) construct(n *jsonata.Node, v value.Value) term {
	switch n.Kind {
	case jsonata.VariableNode:
		return q.named(n.Text)
	case jsonata.NameNode:
		return q.focus.key(n.Text)
	case jsonata.WildcardNode:
		members, _ := q.focus.value.(*value.Object)
		return q.focus.key(append(members.Keys(), "item")[0])
	case jsonata.DescendantsNode:
		return q.focus
	case jsonata.PathNode:
		return q.steps(q.term(n.Operands[0]), n.Operands[1:])
	case jsonata.ArrayNode:
		items := q.terms(n.Operands)
		if len(items) == 1 && (list.fits(items[0].value) || givesSequence(n.Operands[0])) {
			return items[0]
		}
		return listOf(items)
	case jsonata.ObjectNode:
		var keys []string
		var members []term
		for pair := range slices.Chunk(q.terms(n.Operands), 2) {
			if !text.fits(pair[0].value) {
				return operate("trim", v, pair)
			}
			keys, members = append(keys, value.Plain(pair[0].value)), append(members, pair[1])
		}
		return objectOf(keys, members)
	case jsonata.BlockNode:
		return q.block(n.Operands)
	case jsonata.BindNode:
		return q.term(n.Operands[0])
	case jsonata.ConditionNode:
		return q.conditional(n.Operands)
	case jsonata.NegateNode:
		return operate("-", v, []term{constant(value.Int(0)), q.term(n.Operands[0])})
	case jsonata.BinaryNode:
		return q.binary(n, v)
	case jsonata.CallNode:
		return q.function(n.Operands[0], n.Operands[1:], v)
	case jsonata.ApplyNode:
		left, right := n.Operands[:1:1], n.Operands[1]
		switch right.Kind {
		case jsonata.CallNode:
			return q.function(right.Operands[0], append(left, right.Operands[1:]...), v)
		case jsonata.TransformNode:
			return merged(v, []term{q.term(left[0])})
		}
		return q.function(right, left, v)
	}
	return constant(v)
}

// givesSequence reports whether a node can give any number of values, so that brackets around it only keep them a list.
func givesSequence(n *jsonata.Node) bool {
	switch n.Kind {
	case jsonata.BinaryNode:
		return n.Op == jsonata.Range
	case jsonata.ApplyNode:
		return givesSequence(n.Operands[1])
	case jsonata.CallNode:
		return slices.Contains([]string{"map", "filter", "distinct", "append", "reduce"}, n.Operands[0].Text)
	}
	return n.Kind == jsonata.PathNode && slices.ContainsFunc(n.Operands, func(step *jsonata.Node) bool { return step.Stages != nil })
}

// steps follows the rest of a path from t.
func (q query) steps(t term, steps []*jsonata.Node) term {
	for _, n := range steps {
		each := func(item term, _ int) term { return q.on(item).term(n) }
		switch from := t; {
		case n.Kind == jsonata.SortNode:
			t = q.staged(t, n.Stages)
		case list.fits(t.value) || t.value == nil && n.Kind != jsonata.NameNode:
			results := value.List{}
			for i := range elements(t.value) {
				results = append(results, elements(each(t.element(i), i).value)...)
			}
			t = projected(results, t, each)
		case n.Kind == jsonata.NameNode && n.Stages == nil:
			t = t.key(n.Text)
			if invert := t.invert; from.value == nil && isPlural(from.name.name) && invert != nil {
				// In `items.price`, a list of prices comes from a list of items.
				t.invert = func(want value.Value) []edit {
					if list.fits(want) && !isPlural(n.Text) {
						return from.need(objects)
					}
					return invert(want)
				}
			}
		default:
			t = each(t, 0)
		}
	}
	return t
}

// staged applies the filters after a construct.
func (q query) staged(t term, stages []jsonata.Stage) term {
	for _, stage := range stages {
		if stage.Filter == nil {
			continue
		}
		if index := q.on(t.element(0)).term(stage.Filter); number.fits(index.value) && list.fits(t.value) {
			t = lookup(t, index)
		} else if i, ok := float(index.value); ok && (i == 0 || i == -1) {
			t = t.element(0)
		} else if ok {
			t = t.index(int(i))
		} else {
			t = filtered(t, func(item term, _ int) term { return truth(q.on(item).term(stage.Filter)) })
		}
	}
	return t
}

func (q query) block(statements []*jsonata.Node) term {
	var last term
	var all []term
	for _, n := range statements {
		if n.Kind == jsonata.BindNode && n.Operands[0].Kind == jsonata.LambdaNode {
			q.functions = append(slices.Clip(q.functions), n)
			continue
		}
		last = q.term(n)
		if all = append(all, last); n.Kind == jsonata.BindNode {
			q = q.with(n.Text, last)
		}
	}
	last.mend = func() (edits []edit) {
		for i := 0; i < len(all) && len(edits) == 0; i++ {
			edits = all[i].mended()
		}
		return edits
	}
	return last
}

func (q query) conditional(operands []*jsonata.Node) term {
	test := truth(q.term(operands[0]))
	branches := append(q.terms(operands[1:]), term{})
	taken, other := branches[0], branches[1]
	holds := test.value.(value.Bool)
	if !holds {
		taken, other = other, taken
	}
	either := func(taken, other term) term {
		t := taken
		t.invert = func(want value.Value) []edit {
			if value.Equal(other.value, want) {
				return append(test.become(!holds), taken.become(want)...)
			}
			if edits := taken.become(want); len(edits) > 0 {
				return edits
			}
			return slices.Concat(other.become(want), test.become(!holds))
		}
		return t
	}
	t := either(taken, other)
	t.part = func(step value.Step) term { return either(taken.at(step), other.at(step)) }
	t.mend = func() []edit { return append(test.mended(), taken.need(anything)...) }
	return t
}

func (q query) binary(n *jsonata.Node, v value.Value) term {
	sides := q.terms(n.Operands)
	if o := symbolOrder(n.Op.String()); o != 0 {
		k, left, right := anything, sides[0].value, sides[1].value
		if ordersText := (text.fits(left) || text.fits(right)) && !number.fits(left) && !number.fits(right); o != equal && o != unequal && !ordersText {
			k = number
		}
		return comparison(v, sides[0], o, sides[1], k)
	}
	switch n.Op {
	case jsonata.And, jsonata.Or:
		for i, side := range sides {
			// An operand that is undefined is false, unless it is so because it failed.
			if sides[i] = truth(side); v == nil && side.value == nil {
				sides[i].value = nil
			}
		}
		return junction(n.Op == jsonata.Or, sides)
	case jsonata.Concat:
		for left := n.Operands[0]; left.Kind == jsonata.BinaryNode && left.Op == jsonata.Concat; left = left.Operands[0] {
			sides = append(q.terms(left.Operands), sides[1:]...)
		}
	}
	return operate(n.Op.String(), v, sides)
}

// function returns the term for a call that gave v.
func (q query) function(callee *jsonata.Node, args []*jsonata.Node, v value.Value) term {
	if lambda := q.lambda(callee); lambda != nil {
		return q.apply(lambda, q.terms(args)...)
	}
	if callee.Text == "toMillis" && len(args) > 1 {
		return q.pictured(q.term(args[0]), q.term(args[1]), v)
	}
	if len(args) < 2 || q.lambda(args[1]) == nil {
		return operate(strings.TrimPrefix(callee.Text, "$"), v, q.terms(args))
	}
	base, lambda := q.term(args[0]), q.lambda(args[1])
	each := func(item term, i int) term { return q.apply(lambda, item, constant(value.Int(i)), base) }
	switch callee.Text {
	case "map":
		return projected(v, base, each)
	case "filter", "single":
		passed := filtered(base, func(item term, i int) term { return truth(each(item, i)) })
		if callee.Text == "single" && len(elements(passed.value)) != 1 {
			// It fails unless exactly one passes.
			mend := func() []edit { return append(passed.mended(), passed.resized(1)...) }
			return term{mend: mend, invert: func(value.Value) []edit { return mend() }}
		}
		return singleton(passed, v)
	case "reduce":
		if len(elements(base.value)) == 0 {
			return operate("distinct", v, []term{base})
		}
		terms := q.terms(args[2:])
		for i := range elements(base.value) {
			terms = append(terms, base.element(i))
		}
		total := terms[0]
		for _, item := range terms[1:] {
			total = q.apply(lambda, total, item)
		}
		return total
	}
	return operate(callee.Text, v, []term{base})
}

// pictured is the time v, in milliseconds, that a text gives when read by a picture such as [D]/[M]/[Y].
func (q query) pictured(written, picture term, v value.Value) term {
	invert := func(want value.Value) (edits []edit) {
		ms, ok := float(want)
		if !ok || !text.fits(picture.value) {
			return picture.need(text)
		}
		spell, _ := jsonata.Compile("$fromMillis($[0], $[1])")
		const day = 86_400_000 // a picture may leave out all that is finer
		for _, near := range []float64{ms, ms + day, ms - day} {
			if spelt, _ := spell.Eval(q.ctx, value.List{value.Float(near), picture.value}, jsonata.Options{}); spelt != nil {
				edits = append(edits, written.become(spelt)...)
			}
		}
		return edits
	}
	return term{value: v, invert: invert, mend: func() []edit {
		if v != nil {
			return nil
		}
		return invert(toMillis(value.String(sampleTime)))
	}}
}

// lambda returns the function that a node is or names, if the expression defines it.
func (q query) lambda(n *jsonata.Node) *jsonata.Node {
	if n.Kind == jsonata.LambdaNode {
		return n
	}
	for _, binding := range slices.Backward(q.functions) {
		if n.Kind == jsonata.VariableNode && binding.Text == n.Text {
			return binding.Operands[0]
		}
	}
	return nil
}

// deepestCall keeps a recursive function from being unfolded for ever.
const deepestCall = 4

func (q query) apply(lambda *jsonata.Node, args ...term) term {
	if q.depth++; q.depth > deepestCall {
		return term{}
	}
	for i, name := range lambda.Params[:min(len(args), len(lambda.Params))] {
		q = q.with(name, args[i])
	}
	return q.term(lambda.Operands[0])
}

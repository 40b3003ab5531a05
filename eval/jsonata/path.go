package jsonata

import (
	"math"

	"cliplan/lang/value"
)

// path evaluates the steps of n, and what follows them. Between steps the items
// are those of held if that is set, and else lie on the stack above base.
func (ev *evaluator) path(n *Node, input value.Value, env *scope) value.Value {
	base := len(ev.stack)
	var held value.Value
	if n.Operands[0].Kind != VariableNode && isArray(input) {
		held = input
	} else {
		ev.push(input)
	}
	streaming := false
	for i, step := range n.Operands {
		streaming = streaming || step.tuples
		switch {
		case i == 0 && step.whole:
			// A leading constructor is evaluated once, not once for each item.
			held = ev.gather(held, base)
			if built := ev.eval(step, held, env); step.Focus == "" {
				if held = built; !isArray(built) {
					held = emptySequence
				}
			}
		case streaming:
			return collapse(ev.tuplePath(n, i, ev.gather(held, base), env), n.KeepArray || n.singleton)
		case step.Kind == SortNode:
			held = ev.stages(step, ev.orderBy(step, ev.gather(held, base), env), env)
		default:
			held = ev.step(step, held, base, env, i == len(n.Operands)-1)
		}
		if items, _ := itemsOf(held); len(items) == 0 && len(ev.stack) == base && !streaming {
			break
		}
	}
	keep := n.KeepArray || n.singleton
	if len(ev.stack) == base+1 && !keep && n.Group == nil {
		only := ev.stack[base]
		ev.stack[base], ev.stack = nil, ev.stack[:base]
		return only
	}
	result := ev.gather(held, base)
	if n.singleton && marks(result).whole {
		ev.push(result)
		result = ev.popSequence(base)
	}
	if n.Group != nil {
		return ev.group(n.Group, result, env)
	}
	return collapse(result, keep)
}

// gather returns a path's current items as one array.
func (ev *evaluator) gather(held value.Value, base int) value.Value {
	if held != nil {
		return held
	}
	return ev.popSequence(base)
}

// step replaces a path's items with what n gives for each, flattened by one level.
// If the last step finds a single array, that is returned as it is.
func (ev *evaluator) step(n *Node, held value.Value, base int, env *scope, last bool) value.Value {
	items, isHeld := itemsOf(held)
	if !isHeld {
		items = ev.stack[base:]
	}
	top := len(ev.stack)
	found := 0
	var pending value.Value // the latest result, not yet flattened
	for _, item := range items {
		v := ev.eval(n, item, env)
		if n.staged && n.Stages != nil {
			v = ev.stages(n, v, env)
		}
		if v != nil {
			if found++; found > 1 {
				ev.flatten(pending)
			}
			pending = v
		}
	}
	if last && found == 1 && isArray(pending) && !marks(pending).sequence {
		ev.drop(base)
		return pending
	}
	if top == len(ev.stack) {
		ev.stack = ev.stack[:base]
		ev.flatten(pending)
		if end := len(ev.stack); end < top {
			clear(ev.stack[end:top])
		}
		return nil
	}
	ev.flatten(pending)
	ev.drop(base + copy(ev.stack[base:], ev.stack[top:]))
	return nil
}

func (ev *evaluator) flatten(v value.Value) {
	if marks(v).whole {
		ev.push(v)
	} else {
		ev.pushSpread(v)
	}
}

// field returns the value of a key in an object, or in all the objects of an array.
func (ev *evaluator) field(v value.Value, key string) value.Value {
	if object, ok := v.(*value.Object); ok {
		return object.Get(key)
	}
	if !isArray(v) {
		return nil
	}
	base := len(ev.stack)
	ev.eachLeaf(v, func(leaf value.Value) { ev.pushSpread(ev.field(leaf, key)) })
	return ev.popSequence(base)
}

// children evaluates *. Once it meets an array its result is an array, not a sequence.
func (ev *evaluator) children(v value.Value) value.Value {
	base, sequence := len(ev.stack), true
	add := func(child value.Value) {
		sequence = sequence && !isArray(child)
		ev.eachLeaf(child, ev.push)
	}
	items, _ := itemsOf(v)
	for _, item := range items {
		add(item)
	}
	for _, m := range membersOf(v) {
		add(m.Value)
	}
	if sequence {
		return ev.popSequence(base)
	}
	return ev.popList(base)
}

func (ev *evaluator) descendants(v value.Value) value.Value {
	base := len(ev.stack)
	ev.eachLeaf(v, ev.pushTree)
	return collapse(ev.popSequence(base), false) // so [] does not keep a single one in an array
}

func (ev *evaluator) pushTree(v value.Value) {
	ev.pushDefined(v)
	for _, m := range membersOf(v) {
		ev.eachLeaf(m.Value, ev.pushTree)
	}
}

func (ev *evaluator) stages(n *Node, v value.Value, env *scope) value.Value {
	for _, stage := range n.Stages {
		if stage.Filter != nil {
			v = ev.filter(stage.Filter, v, env)
		} else if marks(v).tuples {
			ev.number(v.(*array).items, stage.Index)
		}
	}
	return v
}

func (ev *evaluator) filter(test *Node, input value.Value, env *scope) value.Value {
	items, base := spread(input), len(ev.stack)
	if index, ok := test.Value.(value.Number); ok {
		if i := place(index.Float(), len(items)); i >= 0 {
			if isArray(items[i]) {
				return items[i]
			}
			ev.pushDefined(items[i])
		}
	} else {
		for i, item := range items {
			context, inner := open(item, env)
			for range ev.selections(ev.eval(test, context, inner), i, len(items)) {
				ev.push(item)
			}
		}
	}
	if marks(input).tuples {
		return &array{items: ev.popList(base), sequence: true, tuples: true}
	}
	return ev.popSequence(base)
}

// place turns an index, which counts from the end if negative, into a place among length items, or -1.
func place(index float64, length int) int {
	if index = math.Floor(index); index < 0 {
		index += float64(length)
	}
	if index >= 0 && index < float64(length) {
		return int(index)
	}
	return -1
}

// selections tells how many times a filter's verdict selects item i of length.
// Numbers are indexes, and anything else is a condition.
func (ev *evaluator) selections(verdict value.Value, i, length int) int {
	times := 0
	for _, v := range spread(verdict) {
		index, ok := ev.finite(v)
		if !ok {
			if ev.truthy(verdict) {
				return 1
			}
			return 0
		}
		if ev.spend(itemCost); place(index, length) == i {
			times++
		}
	}
	return times
}

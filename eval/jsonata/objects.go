package jsonata

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"cliplan/lang/value"
)

// membersOf returns an object's members in the order in which JavaScript, and so
// the reference, visits them: keys that are array indexes come first, by value.
func membersOf(v value.Value) []value.Member {
	object, _ := v.(*value.Object)
	members := object.Members()
	byRank := func(a, b value.Member) int { return cmp.Compare(keyRank(a.Key), keyRank(b.Key)) }
	if !slices.IsSortedFunc(members, byRank) {
		members = slices.Clone(members)
		slices.SortStableFunc(members, byRank)
	}
	return members
}

// keyRank returns the array index that a key spells, or else more than any.
func keyRank(key string) uint64 {
	if key == "0" || key != "" && key[0] >= '1' && key[0] <= '9' {
		if index, err := strconv.ParseUint(key, 10, 32); err == nil {
			return index
		}
	}
	return math.MaxUint32
}
func keys(c call) value.Value {
	all, ok := c.args[0].(*value.Object)
	if !ok {
		all = value.NewObject(0)
		c.eachLeaf(c.args[0], func(leaf value.Value) { c.setAll(all, leaf) })
	}
	base := len(c.stack)
	for _, m := range membersOf(all) {
		c.push(value.String(m.Key))
	}
	return c.popSequence(base)
}

func lookup(c call) value.Value {
	if c.args[1] == nil {
		return nil
	}
	return c.field(c.args[0], c.string(1))
}

// spreadObjects splits objects into objects of one key each.
func (ev *evaluator) spreadObjects(v value.Value) value.Value {
	if typeOf(v)&(arrayType|objectType) == 0 {
		return v
	}
	base := len(ev.stack)
	split := func(leaf value.Value) {
		if typeOf(leaf) != objectType {
			ev.pushDefined(leaf)
		}
		for _, m := range membersOf(leaf) {
			ev.spend(stepCost)
			ev.push(value.ObjectOf(m))
		}
	}
	ev.eachLeaf(v, split)
	if items, _ := itemsOf(v); slices.ContainsFunc(items, func(item value.Value) bool { return item != nil }) {
		return ev.popList(base)
	}
	return ev.popSequence(base)
}

func merge(c call) value.Value {
	merged := value.NewObject(8)
	for _, item := range c.items(0) {
		c.setAll(merged, item)
	}
	return merged
}

// offerMember calls argument 1 with as many as it takes of a value, its key and the object that is argument 0.
func (c call) offerMember(m value.Member) value.Value {
	f := c.function(1)
	return c.invoke(f, []value.Value{m.Value, value.String(m.Key), c.args[0]}[:min(max(f.arity, 1), 3)]...)
}

func each(c call) value.Value {
	base := len(c.stack)
	for _, m := range membersOf(c.args[0]) {
		c.pushDefined(c.offerMember(m))
	}
	return c.popSequence(base)
}

func sift(c call) value.Value {
	var kept []value.Member
	for _, m := range membersOf(c.args[0]) {
		if c.truthy(c.offerMember(m)) {
			kept = append(kept, m)
		}
	}
	if kept == nil {
		return nil
	}
	return value.ObjectOf(kept...)
}

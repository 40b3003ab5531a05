package machine

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"cliplan/lang/limit"
	"cliplan/lang/value"
	"cliplan/steps/asl/jsonpath"
)

// A sequence is a list whose elements may be made only when they are asked for.
type sequence struct {
	count int
	at    func(int) value.Value
}

func sequenceOf(list value.List) sequence {
	return sequence{len(list), func(i int) value.Value { return list[i] }}
}

func (s sequence) slice(from, to int) value.List {
	list := make(value.List, to-from)
	for i := range list {
		list[i] = s.at(from + i)
	}
	return list
}

// items are what a Map state iterates over.
type items struct {
	sequence
	keys   []string // when they are the members of an object
	source string   // where they all came from, unless sources says for each
	// sources has an entry for each value, when they came from several objects.
	sources []string
}

// itemsOf returns the elements of a list or, if allowed, the members of an object.
func itemsOf(v value.Value, objects bool) (items, bool) {
	if o, ok := v.(*value.Object); ok && objects {
		return items{sequence: sequence{o.Len(), func(i int) value.Value { return o.Members()[i].Value }}, keys: o.Keys()}, true
	}
	list, ok := v.(value.List)
	return items{sequence: sequenceOf(list)}, ok
}

// plain returns the items as iterations get them without an ItemSelector.
func (all items) plain() sequence {
	if all.keys == nil {
		return all.sequence
	}
	return sequence{all.count, func(i int) value.Value {
		return value.ObjectOf(value.M("Key", value.String(all.keys[i])), value.M("Value", all.at(i)))
	}}
}

func (b *Branch) startMap() *Failure {
	m := b.state.Map
	ceiling := inlineConcurrency
	if m.Distributed {
		ceiling = childrenConcurrency
	}
	most, failure := m.concurrency.number(b.over(b.effective), 0)
	if failure != nil {
		return failure
	}
	if most < 0 {
		return b.over(nil).badValue(m.concurrency.node, "MaxConcurrency cannot be negative but was: %s", value.Float(most))
	}
	f := &fork{limit: cmp.Or(int(min(most, float64(ceiling))), ceiling)}
	var all items
	if m.Reader == nil {
		if all, failure = b.stateItems(); failure != nil {
			return failure
		}
	}
	b.execution.events++ // MapStateStarted
	tolerance, failure := b.tolerance()
	if failure != nil {
		return failure
	}
	if m.Distributed {
		b.execution.events += 2 // MapRunStarted, and the run's end
	}
	if m.Reader != nil {
		return b.read(func(all items) *Failure { return b.iterate(f, all, tolerance) })
	}
	return b.iterate(f, all, tolerance)
}

// iterate selects and batches the items, and starts f on them.
func (b *Branch) iterate(f *fork, all items, tolerance tolerance) (failure *Failure) {
	m := b.state.Map
	if f.inputs, failure = b.selectItems(all); failure != nil || b.run.err != nil {
		return failure
	}
	if m.batcher != nil {
		if f.inputs, failure = m.batcher.batch(b, f.inputs); failure != nil || b.run.err != nil {
			return failure
		}
		b.stageAll(b.state.Node.Get("ItemBatcher"), f.inputs)
	}
	if m.Distributed {
		b.run.children += f.inputs.count
		if b.run.err = limit.MapChildren.Check("the number of child executions", b.run.children); b.run.err != nil {
			return nil
		}
		f.mapRun = newMapRun(b, f.inputs, all.count, tolerance)
	}
	b.split(f)
	return nil
}

// stateItems returns the items that ItemsPath or Items give.
func (b *Branch) stateItems() (items, *Failure) {
	m, in := b.state.Map, b.over(b.effective)
	field, v := m.itemsPath.node, in.data
	var failure *Failure
	if m.items != nil {
		field = m.items.node
		v, failure = m.items.query.eval(in)
	} else if m.itemsPath.path != nil {
		v, failure = followItemsPath(in, &m.itemsPath)
	}
	if failure != nil {
		return items{}, failure
	}
	all, ok := itemsOf(v, m.Distributed)
	switch {
	case ok:
		b.stage(field, v)
		all.source = "STATE_DATA"
	case m.items != nil:
		failure = m.items.query.expr.(*queryExpr).unexpected(in, "array", v)
	case b.state.JSONata:
		failure = in.badValue(nil, "Map state input must be an array but was: %s", value.JSON(v))
	case field == nil:
		failure = in.failure(nil, ErrRuntime, `Reference path "$" must point to array.`)
	default:
		failure = in.failure(field, ErrRuntime, fmt.Sprintf(`Reference path "%s" must point to array.`, strings.Replace(m.itemsPath.path.String(), "$$", "$", 1)))
	}
	return all, failure
}

// followItemsPath is pick for ItemsPath, where AWS reports a missing key as a conflict.
func followItemsPath(in *scope, s *selection) (value.Value, *Failure) {
	v, err := s.path.In(in)
	if missing, ok := errors.AsType[*jsonpath.NotFoundError](err); ok {
		failure := in.failure(s.node, ErrConflict, value.Clip(missing.Step(), longestCause))
		failure.terminal = true
		return nil, failure
	}
	if err != nil {
		return nil, in.invalidPath(s.node, s.path, err)
	}
	return v, nil
}

// selectItems returns the input of each iteration.
func (b *Branch) selectItems(all items) (sequence, *Failure) {
	m := b.state.Map
	if m.selector == nil {
		return all.plain(), nil
	}
	inputs := make(value.List, all.count)
	in, source := b.over(b.effective), value.Value(value.String(all.source))
	for i := 0; i < len(inputs) && b.run.tick(); i++ {
		members := append(make([]value.Member, 0, 4), value.M("Index", value.Int(i)))
		if all.keys != nil {
			members = append(members, value.M("Key", value.String(all.keys[i])))
		}
		if all.sources != nil {
			source = value.String(all.sources[i])
		}
		in.item = value.ObjectOf(append(members, value.M("Value", all.at(i)), value.M("Source", source))...)
		var failure *Failure
		if inputs[i], failure = m.selector.eval(in); failure != nil {
			return sequence{}, failure
		}
		if b.run.scale.tooLarge(inputs[i]) {
			return sequence{}, b.sizeError(b.state.Name, true)
		}
	}
	b.stage(m.selector.node, inputs)
	return sequenceOf(inputs), nil
}

// A batcher is an ItemBatcher.
type batcher struct {
	items, bytes *setting
	input        *template
}

// batch groups items so that each child's whole input is within both bounds.
func (c *batcher) batch(b *Branch, all sequence) (sequence, *Failure) {
	in := b.over(b.effective)
	mostItems, failure := c.items.count(in, unbounded, "MaxItemsPerBatch must be positive.")
	if failure != nil {
		return sequence{}, failure
	}
	mostBytes, failure := c.bytes.count(in, maxPayload, "MaxInputBytesPerBatch must be positive.")
	if failure != nil {
		return sequence{}, failure
	}
	mostBytes = min(mostBytes, maxPayload)
	envelope := value.NewObject(2)
	if c.input != nil {
		shared, failure := c.input.eval(in)
		if failure != nil {
			return sequence{}, failure
		}
		envelope.Set("BatchInput", shared)
	}
	envelope.Set("Items", value.List{})
	empty := value.Size(envelope, mostBytes)
	starts, size := []int{}, 0 // where each batch begins
	for i := 0; i < all.count && b.run.tick(); i++ {
		own := value.Size(all.at(i), mostBytes)
		if size += 1 + own; i == 0 || size > mostBytes || i-starts[len(starts)-1] == mostItems {
			starts, size = append(starts, i), empty+own
		}
		if size > mostBytes {
			return sequence{}, b.sizeError(b.state.Name, true)
		}
	}
	starts = append(starts, all.count)
	return sequence{len(starts) - 1, func(i int) value.Value { return envelope.With("Items", all.slice(starts[i], starts[i+1])) }}, nil
}

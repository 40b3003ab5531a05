package search

import (
	"cmp"

	"cliplan/lang/value"
	"cliplan/steps/asl/jsonpath"
	"cliplan/steps/asl/machine"
)

// A tracer follows the data of one run from state to state, back to its sources.
// Values come from the run; the way back is worked out only when it is asked for.
type tracer struct {
	*searcher
	*trace
	fuel              int
	outputs, assigned map[*visit]term
}

// tracerFuel bounds one tracer's work, since a loop can feed a value to itself twice in each turn.
const tracerFuel = 6000 * stepsPerWork

// stepsPerWork is how many steps from a value to its part cost as much as one evaluation.
const stepsPerWork = 16

func (s *searcher) tracer(t *trace) *tracer {
	return &tracer{s, t, tracerFuel, map[*visit]term{}, map[*visit]term{}}
}

func (tr *tracer) spend() bool {
	tr.fuel -= stepsPerWork
	tr.work++
	return tr.fuel > 0
}

func (tr *tracer) step() bool {
	if tr.fuel--; tr.fuel%stepsPerWork == 0 {
		tr.work++
	}
	return tr.fuel > 0
}

// kept returns the deferred term that one of the tracer's tables has for a visit.
func (tr *tracer) kept(table map[*visit]term, v *visit, was value.Value, build func() term) term {
	if _, has := table[v]; !has {
		table[v] = tr.deferred(was, build)
	}
	return table[v]
}

// deferred is the term that build returns, whose value is already known.
func (tr *tracer) deferred(v value.Value, build func() term) term {
	var built *term
	inner := func() term {
		if built == nil {
			built = &term{}
			if tr.spend() {
				*built = build()
			}
		}
		return *built
	}
	return term{
		value: v,
		part: func(step value.Step) term {
			if !tr.step() {
				return constant(get(v, step))
			}
			t := inner().at(step)
			t.value, t.mend = get(v, step), nil
			return t
		},
		invert: func(want value.Value) []edit {
			if t := inner(); t.invert != nil && tr.spend() {
				return t.invert(want)
			}
			return nil
		},
	}
}

// free returns the term for the part of a source at a path.
func (tr *tracer) free(from source, path value.Path, v value.Value, name hint) term {
	return term{
		value: v,
		name:  name,
		part:  func(step value.Step) term { return tr.free(from, path.Then(step), get(v, step), name.at(step)) },
		invert: func(want value.Value) []edit {
			e := edit{source: from, path: path, value: want}
			switch {
			case len(path) == 0 && want == nil || value.Equal(v, want):
				return nil
			case from.state == nil || tr.possible(e):
				return []edit{e}
			case v == nil && len(path) == 1:
				// It may be enough that the field is there, with what it usually holds.
				if e.value = get(UsualAnswer(from.state).Value, path[0]); e.value != nil && tr.possible(e) {
					return []edit{e}
				}
			}
			return nil
		},
	}
}

func (tr *tracer) answer(c *call) term {
	name := hint{}
	if c.visit.state.Kind == machine.Map {
		name.name = "items"
	}
	return tr.free(source{state: c.visit.state, call: c.index}, nil, c.Value, name)
}

func (tr *tracer) input(v *visit) term {
	switch {
	case v.prev != nil:
		return tr.output(v.prev)
	case v.owner == nil:
		return tr.free(source{}, nil, v.input, hint{})
	}
	return tr.deferred(v.input, func() term {
		if v.owner.state.Kind == machine.Parallel {
			return tr.request(v.owner)
		}
		return tr.iteration(v.owner, v.branch)
	})
}

// before returns the scope of the fields that are read before the state's work.
func (tr *tracer) before(v *visit) *scope {
	in := &scope{tracer: tr, visit: v, data: tr.input(v)}
	in.data = in.selection(v.state.Node.Get("InputPath"))
	return in
}

func arguments(n *value.Node) *value.Node { return cmp.Or(n.Get("Parameters"), n.Get("Arguments")) }

// request is the effective input after Parameters or Arguments.
func (tr *tracer) request(v *visit) term { return tr.before(v).shaped(arguments(v.state.Node)) }

// after returns the scope of the fields that make the output, and the node that holds them.
func (tr *tracer) after(v *visit) (*scope, *value.Node) {
	s, in := v.state, tr.before(v)
	if v.catcher >= 0 {
		in.errorOutput = tr.errorOutput(v.failure)
		in.data = in.errorOutput
		return in, s.Catchers[v.catcher].Node
	}
	switch s.Kind {
	case machine.Choice:
		if v.rule >= 0 && s.Rules[v.rule].Condition != nil {
			return in, s.Rules[v.rule].Node
		}
	case machine.Pass:
		if in.data = tr.request(v); s.Node.Get("Result") != nil {
			in.data = constant(s.Node.Get("Result").Value)
		}
	case machine.Task, machine.Parallel, machine.Map:
		in.result = tr.result(v)
		in.data = in.result
	}
	return in, s.Node
}

func (tr *tracer) result(v *visit) term {
	branch := func(i int) term {
		if v.last[i] == nil {
			return term{}
		}
		return tr.output(v.last[i])
	}
	switch node := v.state.Node; {
	case v.result == nil || node.Get("ResultWriter").Get("Resource") != nil:
		return constant(v.result)
	case v.state.Kind == machine.Task:
		return tr.answer(v.call)
	case v.state.Kind == machine.Parallel:
		return mapped(v.result, term{value: v.result}, len(v.last), branch)
	}
	return mapped(v.result, tr.items(v), len(v.last), branch)
}

func (tr *tracer) output(v *visit) term {
	return tr.kept(tr.outputs, v, v.output, func() term {
		in, fields := tr.after(v)
		in.data = in.placed(fields)
		if v.catcher >= 0 {
			return in.data
		}
		return in.selection(v.state.Node.Get("OutputPath"))
	})
}

// placed is the result after Output, or after ResultSelector and ResultPath.
func (in *scope) placed(fields *value.Node) term {
	t := in.shaped(cmp.Or(fields.Get("Output"), fields.Get("ResultSelector")))
	switch n := fields.Get("ResultPath"); {
	case n == nil:
		return t
	case n.Value.Kind() == value.NullKind:
		return in.input(in.visit)
	default:
		return overlay(in.input(in.visit), in.referencePath(n), t)
	}
}

func (tr *tracer) referencePath(n *value.Node) value.Path {
	var path value.Path
	if p := tr.parse(n).path; p != nil {
		for _, s := range p.Segments {
			if s.Kind == jsonpath.Index {
				path = append(path, value.Index(min(max(s.Indexes[0], 0), longestList)))
			} else {
				path = append(path, value.Key(s.Names[0]))
			}
		}
	}
	return path
}

// errorOutput is what a catcher sees of a failure.
func (tr *tracer) errorOutput(f *machine.Failure) term {
	from := tr.origins[f]
	if from.call != nil {
		return tr.answer(from.call)
	}
	keys := []string{"Error", "Cause"}
	parts := []term{constant(cmp.Or[value.Value](f.Error, value.Null{})), constant(cmp.Or[value.Value](f.Cause, value.Null{}))}
	for i, key := range keys {
		if n := setting(from.visit.state.Node, key); n != nil && from.visit.crash == nil {
			parts[i] = tr.before(from.visit).field(n)
		}
	}
	return objectOf(keys, parts)
}

// setting returns a field or its ...Path twin.
func setting(n *value.Node, name string) *value.Node { return cmp.Or(n.Get(name), n.Get(name+"Path")) }

// items is what a Map state iterates over.
func (tr *tracer) items(v *visit) term {
	if v.state.Map.Reader != nil {
		if v.call == nil || v.call.Throws {
			return term{}
		}
		return tr.answer(v.call)
	}
	in := tr.before(v)
	t := in.data
	if n := setting(v.state.Node, "Items"); n != nil {
		t = in.field(n)
	}
	t.name.name = cmp.Or(t.name.name, "items")
	return t
}

// itemScope is the scope of ItemSelector for one item.
func (tr *tracer) itemScope(v *visit, i int) *scope {
	in, items := tr.before(v), tr.items(v)
	keys, members := []string{"Index", "Source", "Value"}, []term{constant(value.Int(i)), constant(value.String("STATE_DATA")), items.at(value.Index(i))}
	if o, ok := items.value.(*value.Object); ok && i < o.Len() {
		key := o.Members()[i].Key
		members[2] = items.key(key)
		keys, members = append(keys, "Key"), append(members, constant(value.String(key)))
	}
	in.item = objectOf(keys, members)
	return in
}

func selector(s *machine.State) *value.Node {
	return cmp.Or(s.Node.Get("ItemSelector"), s.Node.Get("Parameters"))
}

func (tr *tracer) selected(v *visit, i int) term {
	in := tr.itemScope(v, i)
	if n := selector(v.state); n != nil {
		return in.template(n)
	}
	if in.item.key("Key").value != nil {
		return in.item
	}
	return in.item.key("Value")
}

// iteration is the input of one iteration of a Map state.
func (tr *tracer) iteration(v *visit, i int) term {
	batcher := v.state.Node.Get("ItemBatcher")
	if batcher == nil {
		return tr.selected(v, i)
	}
	if i >= len(v.first) || v.first[i] == nil { // it is of an earlier attempt
		return term{}
	}
	batch := func(first *visit) value.List { return elements(get(first.input, value.Key("Items"))) }
	offset := 0
	for _, first := range v.first[:i] {
		offset += len(batch(cmp.Or(first, v.first[i])))
	}
	items := batch(v.first[i])
	keys := []string{"Items"}
	members := []term{mapped(items, tail(tr.items(v), offset), len(items), func(j int) term { return tr.selected(v, offset+j) })}
	if n := batcher.Get("BatchInput"); n != nil {
		keys, members = append(keys, n.Key), append(members, tr.before(v).template(n))
	}
	return objectOf(keys, members)
}

package search

import (
	"strings"
	"time"

	"cliplan/eval/jsonata"
	"cliplan/lang/value"
	"cliplan/steps/asl/intrinsic"
	"cliplan/steps/asl/jsonpath"
	"cliplan/steps/asl/machine"
)

// A scope holds the terms that the fields of one visit can read.
type scope struct {
	*tracer
	visit                     *visit
	data                      term // $
	result, errorOutput, item term
	only                      *value.Node // if set, other expressions of a template are left out
}

// sampleUUID stands for any UUID while a field is traced.
const sampleUUID = "00000000-0000-4000-8000-000000000000"

// These methods let the real evaluators of paths and intrinsic functions work in the scope.

func (in *scope) Input() value.Value               { return in.data.value }
func (in *scope) Context() value.Value             { return in.context().value }
func (in *scope) Variable(name string) value.Value { return in.variable(name).value }
func (in *scope) Random() float64                  { return 0.5 }
func (in *scope) UUID() string                     { return sampleUUID }

func (in *scope) now() time.Time {
	at, _ := machine.Timestamp(in.context().key("State").key("EnteredTime").value)
	return at
}

func (in *scope) variable(name string) term {
	for v := in.visit; v != nil; {
		if v.prev == nil {
			v = v.owner
			continue
		}
		if v = v.prev; v.assigned.Get(name) != nil {
			t := in.kept(in.assigned, v, v.assigned, func() term {
				then, fields := in.after(v)
				return then.template(fields.Get("Assign"))
			})
			return in.deferred(v.assigned.Get(name), func() term { return t.key(name) }).named(name)
		}
	}
	return term{}
}

func (t term) named(name string) term {
	t.name = hint{name: name}
	return t
}

func (in *scope) context() term {
	v := in.visit
	if v.context == nil {
		return term{}
	}
	t := constant(v.context)
	root := v
	for root.owner != nil && (root.owner.state.Map == nil || !root.owner.state.Map.Distributed) {
		root = root.owner
	}
	first := in.visits[0]
	if root.owner != nil {
		for first = root; first.prev != nil; {
			first = first.prev
		}
	} else {
		name := value.Path{value.Key("Execution"), value.Key("Name")}
		t = overlay(t, name, in.contextSetting(contextName, t.key("Execution").key("Name").value, text))
	}
	t = overlay(t, value.Path{value.Key("Execution"), value.Key("Input")}, in.input(first))
	t = overlay(t, value.Path{value.Key("Execution"), value.Key("StartTime")}, in.clock(t.key("Execution").key("StartTime").value, 0))
	t = overlay(t, value.Path{value.Key("State"), value.Key("EnteredTime")}, in.clock(t.key("State").key("EnteredTime").value, v.at))
	if in.item.value != nil {
		t = overlay(t, value.Path{value.Key("Map"), value.Key("Item")}, in.item)
	}
	return t
}

// contextSetting is a part of the context that a plan can set. Input and mocks are tried before it.
func (in *scope) contextSetting(name string, v value.Value, k kind) term {
	return term{value: v, invert: func(want value.Value) []edit {
		if !k.fits(want) || value.Plain(want) == "" {
			return nil
		}
		return []edit{{source: source{context: true}, path: value.Path{value.Key(name)}, value: want, farFetched: true}}
	}}
}

// clock is the timestamp v, which lies some time after the start of the execution.
func (in *scope) clock(v value.Value, after time.Duration) term {
	return term{value: v, invert: func(want value.Value) []edit {
		at, ok := machine.Timestamp(want)
		if !ok {
			return nil
		}
		return in.contextSetting(contextStart, nil, timestamp).become(timeValue(at.Add(-after)))
	}}
}

// states is JSONata's $states.
func (in *scope) states() term {
	return objectOf([]string{"input", "result", "errorOutput", "context"}, []term{in.input(in.visit), in.result, in.errorOutput, in.context()}).unmended()
}

// unmended drops what t would ask of its parts, where reading one does not read the rest.
func (t term) unmended() term {
	t.mend = nil
	return t
}

// An expression is a string of the definition, parsed. At most one field is set.
type expression struct {
	path  *jsonpath.Path
	call  *intrinsic.Call
	query *jsonata.Expr
}

// parse reads a string that the definition evaluates. The machine compiled, so it has no mistakes.
func (s *searcher) parse(n *value.Node) expression {
	e, done := s.expressions[n]
	if !done {
		if query, ok := machine.Query(n.Value); ok {
			e.query, _ = jsonata.Compile(query)
		} else if text := value.Plain(n.Value); intrinsic.IsCall(text) {
			e.call, _ = intrinsic.Parse(text)
		} else {
			e.path, _ = jsonpath.Parse(text)
		}
		s.expressions[n] = e
	}
	return e
}

func (in *scope) expression(n *value.Node) term {
	switch e := in.parse(n); {
	case in.only != nil && n != in.only:
		return constant(value.Null{})
	case e.path != nil:
		return in.path(e.path)
	case e.call != nil:
		return in.call(e.call)
	case e.query != nil:
		return query{scope: in, expr: e.query}.term(e.query.Root())
	}
	return constant(n.Value)
}

// field returns the term for any field of a state that gives a value.
func (in *scope) field(n *value.Node) term {
	if strings.HasSuffix(n.Key, "Path") && text.fits(n.Value) {
		return in.expression(n)
	}
	return in.template(n)
}

// selection applies InputPath or OutputPath.
func (in *scope) selection(n *value.Node) term {
	switch {
	case n == nil:
		return in.data
	case n.Value.Kind() == value.NullKind:
		return constant(value.ObjectOf())
	}
	return in.expression(n).unmended()
}

// shaped applies a template that may be left out.
func (in *scope) shaped(n *value.Node) term {
	if n == nil {
		return in.data
	}
	return in.template(n).unmended()
}

func (in *scope) template(n *value.Node) term {
	jsonataState := in.visit.state.JSONata
	if _, isQuery := machine.Query(n.Value); isQuery && jsonataState {
		return in.expression(n)
	}
	if len(n.Children) == 0 {
		return constant(n.Value)
	}
	keys, members := make([]string, len(n.Children)), make([]term, len(n.Children))
	for i, child := range n.Children {
		if key, evaluated := strings.CutSuffix(child.Key, ".$"); evaluated && !jsonataState {
			keys[i], members[i] = key, in.expression(child)
		} else {
			keys[i], members[i] = child.Key, in.template(child)
		}
		if member := members[i]; in.visit.state.Resource.Service == "dynamodb" && in.only == nil && (keys[i] == "S" || keys[i] == "N") {
			// DynamoDB takes both strings and numbers as text.
			members[i].mend = func() []edit {
				if text.fits(member.value) && keys[i] == "N" {
					return member.need(numeral)
				} else if number.fits(member.value) {
					return member.become(value.String(value.Plain(member.value)))
				}
				return member.need(text)
			}
		}
	}
	if n.Value.Kind() == value.ListKind {
		return listOf(members)
	}
	return objectOf(keys, members)
}

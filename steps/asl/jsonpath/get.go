package jsonpath

import "cliplan/lang/value"

// maxVisits stops paths such as $..*..*..* and $[0,0][0,0]..., whose work
// multiplies with each segment. A payload holds some 100,000 values at most.
const maxVisits = 10_000_000

// In evaluates p on whichever part of the scope it starts from. A failure is a
// *NotFoundError, an *UnsetError or an *EvalError.
func (p *Path) In(scope Scope) (value.Value, error) {
	root := p.start(scope)
	if root == nil {
		return nil, &UnsetError{p.Variable}
	}
	return p.get(root, scope)
}

// Get evaluates p on root, whatever p starts from. Its filters see no variables.
func (p *Path) Get(root value.Value) (value.Value, error) { return p.get(root, nil) }

func (p *Path) start(scope Scope) value.Value {
	switch p.Root {
	case Context:
		return scope.Context()
	case Variable:
		return scope.Variable(p.Variable)
	}
	return scope.Input()
}

func (p *Path) get(root value.Value, scope Scope) (value.Value, error) {
	v, done := p.descend(root)
	if done == len(p.Segments) {
		return v, nil
	}
	if !p.reference {
		w := &walk{root: root, scope: scope}
		if result := w.finish(p, v, done); w.err != nil {
			return nil, w.err
		} else if result != nil {
			return result, nil
		}
	}
	return nil, &NotFoundError{p, done, v}
}

// descend follows the leading keys and indexes for as long as they find
// something, and returns where it got to after how many.
func (p *Path) descend(v value.Value) (value.Value, int) {
	for i := range p.Segments {
		s := &p.Segments[i]
		if !s.single() {
			return v, i
		}
		next := s.child(v)
		if next == nil {
			return v, i
		}
		v = next
	}
	return v, len(p.Segments)
}

// child applies a single key or index.
func (s *Segment) child(v value.Value) value.Value {
	if s.Kind == Field {
		o, _ := v.(*value.Object)
		return o.Get(s.Names[0])
	}
	list, _ := v.(value.List)
	return at(list, s.Indexes[0])
}

func at(list value.List, i int) value.Value {
	if i < 0 {
		i += len(list)
	}
	if i < 0 || i >= len(list) {
		return nil
	}
	return list[i]
}

// A walk is one evaluation of a path that is more than keys and indexes.
type walk struct {
	root   value.Value
	scope  Scope // nil when there is only root
	visits int
	err    error
}

// inner evaluates a path inside a filter or a function's arguments.
func (w *walk) inner(p *Path, item value.Value) value.Value {
	switch {
	case p.Root == current:
	case p.Root == Input:
		item = w.root
	case w.scope == nil:
		return nil
	default:
		if item = p.start(w.scope); item == nil {
			w.err = &UnsetError{p.Variable}
			return nil
		}
	}
	v, done := p.descend(item)
	switch {
	case done == len(p.Segments):
		return v
	case p.reference:
		return nil
	}
	return w.finish(p, v, done)
}

// finish applies the segments that descend left, and returns nil when a path
// to one value finds none. Any other path gives a list, and AWS gives an empty
// one even when the keys before a wildcard are missing.
func (w *walk) finish(p *Path, v value.Value, done int) value.Value {
	rest := p.Segments[done:]
	last := len(rest) - 1
	if p.Segments[0].Kind == Scan && rest[last].Kind == Function {
		// Jayway hands all the matches of $..a to a function at once, and
		// length() counts what they hold.
		found := w.match(value.List{}, v, rest[:last])
		if name := rest[last].Names[0]; name == "length" || name == "size" {
			found = w.match(value.List{}, found, []Segment{{Kind: Wildcard}, {Kind: Wildcard}})
		}
		return at(w.match(nil, found, rest[last:]), 0)
	}
	found := w.match(value.List{}, v, rest)
	if p.definite {
		return at(found, 0)
	}
	return found
}

// match appends to found what the segments select in v.
func (w *walk) match(found value.List, v value.Value, segments []Segment) value.List {
	if w.visits++; w.visits > maxVisits {
		w.err = &EvalError{"the path visits more than ten million values"}
	}
	if v == nil || w.err != nil {
		return found
	}
	if len(segments) == 0 {
		return append(found, v)
	}
	s, rest := &segments[0], segments[1:]
	list, isList := v.(value.List)
	object, isObject := v.(*value.Object)
	switch s.Kind {
	case Field:
		if len(s.Names) > 1 && len(rest) == 0 && isObject {
			return append(found, pick(object, s.Names))
		}
		for _, name := range s.Names {
			found = w.match(found, object.Get(name), rest)
		}
	case Index:
		for _, i := range s.Indexes {
			found = w.match(found, at(list, i), rest)
		}
	case Slice:
		for i, end := s.bounds(len(list)); i < end; i++ {
			found = w.match(found, at(list, i), rest)
		}
	case Wildcard:
		return w.children(found, v, rest)
	case Scan:
		if isObject && rest[0].fits(object) || isList && rest[0].Kind != Filter {
			found = w.match(found, v, rest)
		}
		return w.children(found, v, segments)
	case Filter:
		if isObject && s.test(w, v) {
			return w.match(found, v, rest)
		}
		for _, e := range list {
			if s.test(w, e) {
				found = w.match(found, e, rest)
			}
		}
	case Function:
		return w.match(found, w.apply(s, v), rest)
	}
	return found
}

// apply returns what a Function segment makes of v.
func (w *walk) apply(s *Segment, v value.Value) value.Value {
	var args value.List
	for _, arg := range s.args {
		if a := arg(w, v); a != nil {
			args = append(args, a)
		}
	}
	result, err := call(s.Names[0], v, args)
	if err != nil {
		w.err = err
	}
	return result
}

func (w *walk) children(found value.List, v value.Value, segments []Segment) value.List {
	list, _ := v.(value.List)
	for _, e := range list {
		found = w.match(found, e, segments)
	}
	object, _ := v.(*value.Object)
	for _, m := range object.Members() {
		found = w.match(found, m.Value, segments)
	}
	return found
}

// fits reports whether a deep scan applies s to o: it must have every key asked for.
func (s *Segment) fits(o *value.Object) bool {
	for _, name := range s.Names {
		if s.Kind == Field && o.Get(name) == nil {
			return false
		}
	}
	return true
}

func pick(o *value.Object, names []string) *value.Object {
	picked := value.NewObject(len(names))
	for _, name := range names {
		if v := o.Get(name); v != nil {
			picked.Set(name, v)
		}
	}
	return picked
}

// bounds follows Jayway, which counts from the end only when the other end is
// open. With both given it counts from one to the other, so [1:-1] is empty.
func (s *Segment) bounds(length int) (from, to int) {
	switch {
	case s.To == nil && *s.From < 0:
		return max(0, length+*s.From), length
	case s.To == nil:
		return *s.From, length
	case s.From == nil && *s.To < 0:
		return 0, length + *s.To
	case s.From == nil:
		return 0, min(length, *s.To)
	}
	return max(-length, *s.From), min(length, *s.To)
}

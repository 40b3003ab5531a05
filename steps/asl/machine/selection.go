package machine

import (
	"cliplan/lang/value"
	"cliplan/steps/asl/jsonpath"
)

// A selection is InputPath, OutputPath, ItemsPath or ResultPath. Its zero value is "$".
type selection struct {
	node *value.Node
	path *jsonpath.Path
	null bool
}

func (f *fields) selection(name string) selection {
	switch n := f.only(false, name); {
	case n == nil:
		return selection{}
	case n.Value.Kind() == value.NullKind:
		return selection{node: n, null: true}
	default:
		return selection{node: n, path: f.path(n)}
	}
}

func (f *fields) resultPath() selection {
	s := f.selection("ResultPath")
	if s.path != nil && (s.path.Root != jsonpath.Input || !s.path.IsReference()) {
		f.errorf(s.node, "asl/bad-path", "ResultPath must name one place in the input, such as $.result")
		s.path = nil
	}
	return s
}

// pick applies InputPath, OutputPath or ItemsPath to the scope's data.
func (s *selection) pick(in *scope) (value.Value, *Failure) {
	switch {
	case s.null:
		return value.ObjectOf(), nil
	case s.path == nil:
		return in.data, nil
	}
	v, err := s.path.In(in)
	if err != nil {
		return nil, in.invalidPath(s.node, s.path, err)
	}
	return v, nil
}

// put applies ResultPath.
func (s *selection) put(in *scope, input, result value.Value) (value.Value, *Failure) {
	switch {
	case s.null:
		return input, nil
	case s.path == nil:
		return result, nil
	}
	v, err := s.path.Set(input, result)
	if err != nil {
		return nil, in.failure(s.node, ErrConflict, err.Error())
	}
	return v, nil
}

package machine

import (
	"math"
	"strings"

	"cliplan/lang/value"
	"cliplan/steps/asl/intrinsic"
	"cliplan/steps/asl/jsonpath"
)

// A setting is a field such as MaxConcurrency, which is given outright, by its
// ...Path twin or by a JSONata expression. One of the last three fields is set.
type setting struct {
	node    *value.Node
	bounds  bounds
	literal value.Value
	path    *jsonpath.Path
	query   *template
}

func (s *setting) isExpression() bool {
	_, ok := s.query.expr.(*queryExpr)
	return ok
}

// constant returns a number that is given outright, or 0.
func (s *setting) constant() float64 {
	if s == nil {
		return 0
	}
	number, _ := s.literal.(value.Number)
	return number.Float()
}

// setting reads a field or its twin. It returns the node of a value that is
// given outright for the caller to check, and otherwise the finished setting.
func (f *fields) setting(name string, callable bool) (*setting, *value.Node) {
	n, twin := f.get(name), f.only(false, name+"Path")
	if twin != nil {
		f.atMostOne(name, twin.Key)
		if callable {
			if text, _ := twin.Value.(value.String); intrinsic.IsCall(string(text)) || f.referencePath(twin) != nil {
				return &setting{node: twin, query: &template{node: twin, expr: f.pathOrCall(twin)}}, nil
			}
			return nil, nil
		}
		return &setting{node: twin, path: f.referencePath(twin)}, nil
	}
	if n != nil && f.state.JSONata {
		if s := (&setting{node: n, query: f.template(n, 0)}); s.isExpression() {
			return s, nil
		}
	}
	return nil, n
}

func (c *compiler) referencePath(n *value.Node) *jsonpath.Path {
	path := c.path(n)
	if path != nil && !path.IsReference() {
		c.errorf(n, "asl/bad-path", "%s must name one value, without wildcards, slices or filters", n.Key)
	}
	return path
}

func (f *fields) numberSetting(name string, b bounds) *setting {
	s, n := f.setting(name, false)
	if s != nil {
		s.bounds = b
	} else if x, ok := f.numberIn(n, b); ok {
		s = &setting{node: n, literal: value.Float(x)}
	}
	return s
}

// textSetting reads a string field. When callable, its twin takes an intrinsic function too.
func (f *fields) textSetting(name string, callable bool) *setting {
	s, n := f.setting(name, callable)
	if n == nil {
		return s
	}
	if n.Value.Kind() != value.StringKind {
		f.wrongType(n, "a string")
		return nil
	}
	return &setting{node: n, literal: n.Value}
}

// typed returns the value of a setting without a path, which must be of one kind.
func (s *setting) typed(in *scope, kind value.Kind) (value.Value, *Failure) {
	if s.query == nil {
		return s.literal, nil
	}
	v, failure := s.query.eval(in)
	if failure != nil || v.Kind() == kind {
		return v, failure
	}
	if query, ok := s.query.expr.(*queryExpr); ok {
		return nil, query.unexpected(in, typeName(kind), v)
	}
	return nil, in.runtimeError(s.node, "The value referenced by %s must be a %s, but the value was: %s", s.node.Key, typeName(kind), value.JSON(v))
}

// number returns the value of a numeric setting, or fallback for one that is not
// there. A path may give the number as text; its range is the caller's to check,
// since AWS words that differently for each field.
func (s *setting) number(in *scope, fallback float64) (float64, *Failure) {
	if s == nil {
		return fallback, nil
	}
	if s.path == nil {
		v, failure := s.typed(in, value.NumberKind)
		if failure != nil {
			return 0, failure
		}
		x := v.(value.Number).Float()
		if s.query != nil && !s.bounds.typed(x) {
			return 0, s.query.expr.(*queryExpr).unexpected(in, "integer", v)
		}
		return x, nil
	}
	v, err := s.path.In(in)
	if err != nil {
		return 0, in.invalidPath(s.node, s.path, err)
	}
	if x, ok := asNumber(v); ok && s.bounds.typed(x) {
		return x, nil
	}
	if strings.HasSuffix(s.node.Key, "SecondsPath") {
		return 0, in.runtimeError(s.node, "The %s parameter cannot be parsed as a long value: %s == %s", s.node.Key, s.path, value.JSON(v))
	}
	wanted := "integer"
	if s.bounds.fraction {
		wanted = "float"
	}
	return 0, in.runtimeError(s.node, `The %s field refers to value "%s" which is not a valid %s: %s`, s.node.Key, value.Plain(v), wanted, s.path)
}

// within is number for a setting that fails with complaint when it is not from low to high.
func (s *setting) within(in *scope, fallback, low, high float64, complaint string) (float64, *Failure) {
	x, failure := s.number(in, fallback)
	if failure == nil && s != nil && (x < low || x > high) {
		failure = in.badValue(s.node, "%s", complaint)
	}
	return x, failure
}

// count is within for a whole number from 1, with no upper end.
func (s *setting) count(in *scope, fallback int, complaint string) (int, *Failure) {
	if s == nil {
		return fallback, nil
	}
	x, failure := s.within(in, float64(fallback), 1, math.Inf(1), complaint)
	return int(min(x, unbounded)), failure
}

// asNumber reads a number, or text that spells one.
func asNumber(v value.Value) (float64, bool) {
	if text, ok := v.(value.String); ok {
		number, err := value.ParseNumber(string(text))
		return number.Float(), err == nil
	}
	number, ok := v.(value.Number)
	return number.Float(), ok
}

// typeName is the word that AWS's causes use for a kind.
func typeName(kind value.Kind) string {
	if kind == value.ListKind {
		return "array"
	}
	return kind.String()
}

package transcript

import (
	"fmt"
	"slices"

	"cliplan/lang"
	"cliplan/lang/value"
)

// A Mistake is something wrong with a list of checks or matchers.
type Mistake struct {
	Path  value.Path
	Cause string
}

// A parser keeps the first mistake and goes on with zero values.
type parser struct{ first *Mistake }

func (p *parser) fail(at value.Path, format string, args ...any) {
	if p.first == nil {
		p.first = &Mistake{at, fmt.Sprintf(format, args...)}
	}
}

// ParseChecks reads a list of at least one check.
func ParseChecks(v value.Value) ([]Check, *Mistake) {
	var p parser
	list, ok := v.(value.List)
	if !ok || len(list) == 0 {
		p.fail(nil, "expected a list of at least one check, got %s", value.Describe(v))
	}
	checks := make([]Check, len(list))
	for i, element := range list {
		checks[i] = p.check(element, value.Path{value.Index(i)})
	}
	return checks, p.first
}

// ParseMatchers reads a list of matchers.
func ParseMatchers(v value.Value) ([]Matcher, *Mistake) {
	var p parser
	matchers := p.matchers(v, nil)
	return matchers, p.first
}

func (p *parser) object(v value.Value, at value.Path, keys ...string) *value.Object {
	o, ok := v.(*value.Object)
	if !ok {
		p.fail(at, "expected an object, got %s", value.Describe(v))
	}
	for key := range o.All() {
		if !slices.Contains(keys, key) {
			p.fail(at.Then(value.Key(key)), "there is no key %q here%s", key, lang.Suggest(key, keys))
		}
	}
	return o
}

func (p *parser) check(v value.Value, at value.Path) (c Check) {
	o := p.object(v, at, "called", "min", "max", "sequence", "exact", "calls")
	switch {
	case o.Get("called") != nil:
		p.object(o, at, "called", "min", "max")
		m := p.matcher(o.Get("called"), at.Then(value.Key("called")))
		if c = p.bounds(o, at); o.Len() == 1 {
			c.Min = 1
		}
		c.Called = &m
	case o.Get("calls") != nil:
		p.object(o, at, "calls")
		at = at.Then(value.Key("calls"))
		c = p.bounds(p.object(o.Get("calls"), at, "min", "max"), at)
	case o.Get("sequence") != nil:
		p.object(o, at, "sequence", "exact")
		c.Sequence = p.matchers(o.Get("sequence"), at.Then(value.Key("sequence")))
		if exact := p.flag(o, at, "exact"); exact != nil {
			c.Exact = *exact
		}
		if len(c.Sequence) == 0 && !c.Exact {
			p.fail(at, "an empty sequence cannot fail")
		}
	default:
		p.fail(at, `a check needs "called", "sequence" or "calls"`)
	}
	if c.Sequence == nil && c.Min == 0 && c.Max < 0 {
		p.fail(at, "this check cannot fail; give a max, or a min above 0")
	}
	return c
}

func (p *parser) bounds(o *value.Object, at value.Path) Check {
	c := Check{Max: -1}
	if n := p.count(o, at, "min"); n != nil {
		c.Min = *n
	}
	if n := p.count(o, at, "max"); n != nil {
		if c.Max = *n; c.Min > c.Max {
			p.fail(at, "min (%d) is above max (%d)", c.Min, c.Max)
		}
	}
	return c
}

func (p *parser) matchers(v value.Value, at value.Path) []Matcher {
	list, ok := v.(value.List)
	if !ok {
		p.fail(at, "expected a list, got %s", value.Describe(v))
	}
	matchers := make([]Matcher, len(list))
	for i, element := range list {
		matchers[i] = p.matcher(element, at.Then(value.Index(i)))
	}
	return matchers
}

// matcher takes a bare name as short for { tool = NAME }.
func (p *parser) matcher(v value.Value, at value.Path) Matcher {
	written := v
	if name, ok := v.(value.String); ok {
		v = value.ObjectOf(value.M("tool", name))
	}
	o := p.object(v, at, "tool", "input", "status", "turn", "subagent")
	m := Matcher{value.StringAt(o, "tool"), o.Get("input"), Status(value.StringAt(o, "status")), p.count(o, at, "turn"), p.flag(o, at, "subagent"), written}
	if m.Tool == "" {
		p.fail(at, `a matcher needs a "tool": a name, in which * is any text`)
	}
	if status := o.Get("status"); status != nil && !slices.Contains(statuses(), string(m.Status)) {
		p.fail(at.Then(value.Key("status")), "%s is not a status%s", value.Describe(status), lang.Suggest(string(m.Status), statuses()))
	}
	return m
}

func (p *parser) count(o *value.Object, at value.Path, key string) *int {
	v := o.Get(key)
	if v == nil {
		return nil
	}
	number, isNumber := v.(value.Number)
	n, whole := number.Int()
	if !isNumber || !whole || n < 0 {
		p.fail(at.Then(value.Key(key)), "expected a whole number from 0 up, got %s", value.Describe(v))
	}
	return new(int(n))
}

func (p *parser) flag(o *value.Object, at value.Path, key string) *bool {
	v := o.Get(key)
	if v == nil {
		return nil
	}
	b, ok := v.(value.Bool)
	if !ok {
		p.fail(at.Then(value.Key(key)), "expected true or false, got %s", value.Describe(v))
	}
	return new(bool(b))
}

package search

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/intrinsic"
	"cliplan/steps/asl/jsonpath"
)

// path returns the term for a JSONPath.
func (in *scope) path(p *jsonpath.Path) term {
	root := in.data
	switch p.Root {
	case jsonpath.Context:
		root = in.context()
	case jsonpath.Variable:
		root = in.variable(p.Variable)
	}
	t := in.segments(root, p.Segments, filterTexts(p.String()))
	t.value, _ = p.In(in)
	if p.IsReference() {
		t.mend = nil
	}
	return t
}

// segments follows the rest of a path from t. Filters holds the text of each filter in it.
func (in *scope) segments(t term, segments []jsonpath.Segment, filters []string) term {
	if len(segments) == 0 {
		return t
	}
	s, rest := segments[0], segments[1:]
	if s.Kind >= jsonpath.Slice && s.Kind != jsonpath.Scan && s.Kind != jsonpath.Function && !list.fits(t.value) {
		t.value = nil // so that it becomes a list
	}
	switch s.Kind {
	case jsonpath.Field:
		if len(s.Names) == 1 {
			return in.segments(t.key(s.Names[0]), rest, filters)
		}
		return objectOf(s.Names, seq.Map(s.Names, t.key))
	case jsonpath.Index:
		if len(s.Indexes) == 1 {
			return in.segments(t.index(s.Indexes[0]), rest, filters)
		}
		return listOf(seq.Map(s.Indexes, func(i int) term { return in.segments(t.index(i), rest, filters) }))
	case jsonpath.Scan:
		// Only the place nearest to t is traced.
		found := in.segments(t, rest, filters)
		if slices.ContainsFunc(rest, func(s jsonpath.Segment) bool { return s.Kind > jsonpath.Index }) {
			return found
		}
		return listOf([]term{found})
	case jsonpath.Function:
		name := s.Names[0]
		if name == "length" || name == "size" {
			name = "count"
		}
		return operate(name, nil, []term{t})
	case jsonpath.Slice:
		if s.From != nil && *s.From > 0 {
			t = tail(t, *s.From)
		}
	case jsonpath.Filter:
		if len(filters) > 0 {
			test := filters[0]
			t, filters = filtered(t, func(item term, _ int) term { return in.filter(test, item) }), filters[1:]
		}
	}
	if len(rest) > 0 && rest[0].Kind == jsonpath.Function {
		return in.segments(t, rest, filters)
	}
	each := func(item term, _ int) term { return in.segments(item, rest, filters) }
	results := value.List{}
	for i := range elements(t.value) {
		if v := each(t.element(i), i).value; v != nil {
			results = append(results, v)
		}
	}
	return projected(results, t, each)
}

// index returns the term for an element at an index that may count from the end.
func (t term) index(i int) term {
	if n := len(elements(t.value)); i < 0 && n+i < 0 && i != -1 {
		return term{invert: func(value.Value) []edit { return t.resized(-i) }}
	} else if i < 0 {
		i = max(n+i, 0)
	}
	return t.at(value.Index(min(i, longestList)))
}

// tail is the list t without its first elements.
func tail(t term, from int) term {
	from = min(from, longestList)
	items, _ := t.value.(value.List)
	rest := term{name: t.name}
	if items != nil {
		rest.value = items[min(from, len(items)):]
	}
	rest.invert = func(want value.Value) []edit { return t.become(append(resize(items, from, t.name), elements(want)...)) }
	return rest
}

// filterTexts returns what stands between each "[?(" of a path and its ")]".
func filterTexts(path string) []string {
	var texts []string
	for _, piece := range strings.Split(path, "[?(")[1:] {
		test, _, _ := strings.Cut(piece, ")]")
		texts = append(texts, test)
	}
	return texts
}

var filterComparison = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\s(]*(.*?)\s*(?:(==|=~|!=|<=|>=|<|>| in )\s*(.*?))?[\s)]*$`)
})

// filter returns the term for a filter's verdict on an item. It knows comparisons
// joined by && and ||, and reads anything else as a test for presence.
func (in *scope) filter(test string, item term) term {
	for _, join := range []string{"||", "&&"} {
		if parts := strings.Split(test, join); len(parts) > 1 {
			return junction(join == "||", seq.Map(parts, func(part string) term { return in.filter(part, item) }))
		}
	}
	if inner, negated := strings.CutPrefix(strings.TrimSpace(test), "!"); negated {
		return negation(in.filter(inner, item))
	}
	match := filterComparison().FindStringSubmatch(strings.ReplaceAll(test, "\n", " "))
	left, right := in.filterOperand(match[1], item), in.filterOperand(match[3], item)
	switch operator := strings.TrimSpace(match[2]); operator {
	case "":
		return typeTest(left, anything, nil)
	case "=~":
		return matching(left, match[3])
	case "in":
		return membership(left, right)
	default:
		o := symbolOrder(operator)
		return comparison(value.Bool(o&compare(left.value, right.value) != 0), left, o, right, anything)
	}
}

// matching is whether all of a text fits a filter's /pattern/flags.
func matching(t term, literal string) term {
	pattern := strings.TrimPrefix(literal[:max(strings.LastIndexByte(literal, '/'), 0)], "/")
	fits, _ := regexp.MatchString("(?i)^(?:"+pattern+")$", value.Plain(t.value))
	return term{value: value.Bool(fits && text.fits(t.value)), invert: func(want value.Value) []edit {
		return invertContains([]term{t, constant(value.String(matchFor(pattern)))}, want)
	}}
}

func (in *scope) filterOperand(text string, item term) term {
	if rest, relative := strings.CutPrefix(text, "@"); relative {
		if p, err := jsonpath.Parse("$" + rest); err == nil {
			return in.segments(item, p.Segments, nil)
		}
	} else if p, err := jsonpath.Parse(text); err == nil {
		return in.path(p)
	} else if v, err := value.ParseJSON(strings.ReplaceAll(text, "'", `"`)); err == nil {
		return constant(v)
	}
	return constant(value.String(text))
}

func symbolOrder(symbol string) order {
	return map[string]order{"=": equal, "==": equal, "!=": unequal, "<": less, "<=": less | equal, ">": greater, ">=": greater | equal}[symbol]
}

// compare returns the one outcome of comparing two values of a type, or else none.
func compare(a, b value.Value) order {
	switch {
	case a == nil || b == nil || a.Kind() != b.Kind():
		return 0
	case value.Equal(a, b):
		return equal
	case number.fits(a) && a.(value.Number).Cmp(b.(value.Number)) < 0, text.fits(a) && value.Plain(a) < value.Plain(b):
		return less
	}
	return greater
}

// call returns the term for an intrinsic function.
func (in *scope) call(c *intrinsic.Call) term {
	args := make([]term, len(c.Args))
	for i, arg := range c.Args {
		switch {
		case arg.Path != nil:
			args[i] = in.path(arg.Path)
		case arg.Call != nil:
			args[i] = in.call(arg.Call)
		default:
			args[i] = constant(arg.Literal)
		}
	}
	v, _ := c.Eval(in)
	return operate(c.Name, v, args)
}

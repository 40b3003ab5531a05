package fn

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/itchyny/gojq"

	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// jqGuards put a check before each built-in that can allocate without bound in a
// single step, where supervise cannot stop it. A query gets those that it names.
var jqGuards = sync.OnceValue(func() map[string][]*gojq.FuncDef {
	guards := map[string][]*gojq.FuncDef{}
	for name, source := range map[string]string{
		"_times":   `def _times(l; r): r as $r | l as $l | _repeats($l; $r) | $l * $r;`,
		"_scale":   `def _scale(p; r): r as $r | p |= (_repeats(.; $r) | . * $r);`,
		"_reach":   `def _reach(p): (path(p) | _extends(.) | empty), .;`,
		"setpath":  `def _setpath0(p; v): setpath(p; v); def setpath($p; $v): _extends($p) | _setpath0($p; $v);`,
		"join":     `def _join0(s): join(s); def join($s): _fits | _repeats($s; length) | _join0($s);`,
		"_divide":  `def _divide(l; r): r as $r | l | _splits($r) | . / $r;`,
		"explode":  `def _explode0: explode; def explode: _splits("") | _explode0;`,
		"split":    `def _split0(s): split(s); def _split1(r; f): split(r; f); def split($s): _splits($s) | _split0($s); def split($r; $f): _finds($r; $f + "g") | _split1($r; $f);`,
		"splits":   `def _splits0(r; f): splits(r; f); def splits($r; $f): _finds($r; $f + "g") | _splits0($r; $f); def splits($r): splits($r; null);`,
		"scan":     `def _scan0(r; f): scan(r; f); def scan($r; $f): _finds($r; $f + "g") | _scan0($r; $f); def scan($r): scan($r; null);`,
		"gsub":     `def _gsub0(r; s; f): gsub(r; s; f); def gsub($r; s; $f): _finds($r; $f + "g") | _gsub0($r; s; $f); def gsub($r; s): gsub($r; s; null);`,
		"sub":      `def _sub0(r; s; f): sub(r; s; f); def sub($r; s; $f): _finds($r; $f) | _sub0($r; s; $f);`,
		"match":    `def _match0(r; f): match(r; f); def match($r; $f): _finds($r; $f) | _match0($r; $f);`,
		"capture":  `def _capture0(r; f): capture(r; f); def capture($r; $f): _finds($r; $f) | _capture0($r; $f);`,
		"add":      `def _add0: add; def add: _fits | _add0;`,
		"flatten":  `def _flatten0: flatten; def _flatten1(d): flatten(d); def flatten: _fits | _flatten0; def flatten(d): _fits | _flatten1(d);`,
		"tojson":   `def _tojson0: tojson; def tojson: _fits | _tojson0;`,
		"tostring": `def _tostring0: tostring; def tostring: _fits | _tostring0;`,
	} {
		q, err := gojq.Parse(source + " .")
		if err != nil {
			panic(err)
		}
		guards[name] = q.FuncDefs
	}
	return guards
})

func compileJQ(source string) (*gojq.Code, error) {
	q, err := gojq.Parse(source)
	if e, ok := errors.AsType[*gojq.ParseError](err); ok {
		at := value.SyntaxErrorAt(source, max(e.Offset-len(e.Token), 0), "%s", value.Clip(e.Error(), 100))
		return nil, fmt.Errorf("this is not a jq query: %w", at)
	} else if err != nil {
		return nil, err
	}
	if len(q.Imports) > 0 {
		return nil, errors.New("a query cannot import files; read them with data() and pass them in the value")
	}
	var g guarder
	if err := g.walk(reflect.ValueOf(q), 0); err != nil {
		return nil, err
	}
	for _, name := range g.needed {
		q.FuncDefs = slices.Concat(jqGuards()[name], q.FuncDefs)
	}
	code, err := gojq.Compile(q,
		gojq.WithFunction("_fits", 0, 0, guard(func(x any, _ []any) error { return measure(x, 0, new(int)) })),
		gojq.WithFunction("_repeats", 2, 2, guard(checkRepeat)),
		gojq.WithFunction("_splits", 1, 1, guard(checkSplit)),
		gojq.WithFunction("_finds", 2, 2, guard(checkMatches)),
		gojq.WithFunction("_extends", 1, 1, guard(checkPath)))
	if err != nil {
		return nil, fmt.Errorf("this is not a jq query: %w", err)
	}
	return code, nil
}

// A refusal is the panic that ends a query at a limit. An error would not do, since try and ? catch those.
type refusal struct{ error }

// guard makes a jq function that passes its input on if check allows it.
func guard(check func(x any, args []any) error) func(any, []any) any {
	return func(x any, args []any) any {
		if err := check(x, args); err != nil {
			panic(refusal{err})
		}
		return x
	}
}

func checkRepeat(_ any, args []any) error {
	for i, arg := range args {
		if n, ok := arg.(*big.Int); ok && int64(n.BitLen()) > 8*limit.Exponent.Max {
			return limit.Exponent.Exceeded("a number in the query")
		}
		s, _ := arg.(string)
		if times, ok := gojq.ToFloat64(args[1-i]); ok && float64(len(s))*times > float64(limit.Data.Max) {
			return limit.Data.Exceeded("a string in the query")
		}
	}
	return nil
}

// checkSplit refuses to cut a string into more parts than a query has memory for.
func checkSplit(x any, args []any) error {
	const partSize = 3 * slotSize
	s, _ := x.(string)
	if separator, ok := args[0].(string); ok {
		return limit.QueryMemory.Check("the query's memory", partSize*strings.Count(s, separator))
	}
	return nil
}

// checkMatches is checkSplit for a regular expression and its flags. Only a long string needs a search.
func checkMatches(x any, args []any) error {
	const matchSize = 512
	s, _ := x.(string)
	pattern, _ := args[0].(string)
	flags, _ := args[1].(string)
	most := int(limit.QueryMemory.Max / matchSize)
	if len(s) < most || !strings.Contains(flags, "g") {
		return nil
	}
	if strings.Contains(flags, "i") {
		pattern = "(?i)" + pattern
	}
	if re, err := regexp.Compile(pattern); err == nil && len(re.FindAllStringIndex(s, most+1)) > most { // gojq reports a bad pattern
		return limit.QueryMemory.Exceeded("the query's memory")
	}
	return nil
}

// checkPath refuses an index that would grow an array past the limit.
func checkPath(_ any, args []any) error {
	steps, _ := args[0].([]any)
	for _, step := range steps {
		if index, ok := gojq.ToFloat64(step); ok && index*slotSize > float64(limit.Data.Max) {
			return limit.Data.Exceeded("an array in the query")
		}
	}
	return nil
}

// A guarder rewrites a parsed query to call the guards.
type guarder struct{ needed []string }

func (g *guarder) need(name string) {
	if jqGuards()[name] != nil && !slices.Contains(g.needed, name) {
		g.needed = append(g.needed, name)
	}
}

func (g *guarder) call(name string, args ...*gojq.Query) *gojq.Query {
	g.need(name)
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}}
}

// termDepth is what a level of brackets counts for against the nesting limit,
// where one comma or pipe counts for 1: long lists of those are ordinary.
const termDepth = 64

// walk goes by reflection, since gojq's tree has some twenty types and no visitor.
func (g *guarder) walk(v reflect.Value, depth int) error {
	switch v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			if err := g.walk(v.Index(i), depth); err != nil {
				return err
			}
		}
	case reflect.Pointer:
		if v.IsNil() {
			return nil
		}
		if _, isTerm := v.Interface().(*gojq.Term); isTerm {
			depth += termDepth
		}
		if err := limit.Nesting.Check("the query's nesting", depth/termDepth); err != nil {
			return err
		}
		for i := range v.Elem().NumField() {
			if err := g.walk(v.Elem().Field(i), depth+1); err != nil {
				return err
			}
		}
		return g.visit(v.Interface())
	}
	return nil
}

func (g *guarder) visit(node any) error {
	switch n := node.(type) {
	case *gojq.Func:
		switch n.Name {
		case "env", "$ENV":
			return errors.New("a query cannot see the environment; read it with env() and pass it in the value")
		case "localtime", "strflocaltime":
			return errors.New("a query cannot see the machine's time zone; use gmtime or strftime")
		case "input", "inputs":
			return errors.New("a query has only one input, the value")
		}
		g.need(n.Name)
	case *gojq.String:
		if len(n.Queries) > 0 { // interpolation calls tostring
			g.need("tostring")
		}
	case *gojq.Term:
		if strings.HasPrefix(n.Format, "@") { // @text and @json call these
			g.need("tostring")
			g.need("tojson")
		}
	case *gojq.Query:
		guarded := &gojq.Query{Left: n.Left, Op: n.Op, Right: n.Right}
		switch n.Op {
		case gojq.OpMul:
			guarded = g.call("_times", n.Left, n.Right)
		case gojq.OpDiv:
			guarded = g.call("_divide", n.Left, n.Right)
		case gojq.OpUpdateMul:
			guarded = g.call("_scale", n.Left, n.Right)
			fallthrough
		case gojq.OpAssign, gojq.OpModify, gojq.OpUpdateAdd, gojq.OpUpdateSub, gojq.OpUpdateDiv, gojq.OpUpdateMod, gojq.OpUpdateAlt:
			guarded = &gojq.Query{Left: g.call("_reach", n.Left), Op: gojq.OpPipe, Right: guarded}
		default:
			return nil
		}
		guarded.FuncDefs = n.FuncDefs
		*n = *guarded
	}
	return nil
}

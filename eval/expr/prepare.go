package expr

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/fn"
	"cliplan/lang"
	"cliplan/lang/value"
)

// Prepare readies an expression, once and in place, for a value of type want to
// be computed from it. It settles what YAML leaves open (the arguments of a tag,
// and scalars that stand where text is wanted), and works out lists and objects
// of literals ahead. With expected set, the value is to be matched, not used.
func Prepare(e lang.Expr, want cty.Type, expected bool) hcl.Diagnostics {
	p := preparer{functions: Functions(), expected: expected}
	p.prepare(e, want)
	return p.diags
}

type preparer struct {
	functions map[string]*fn.Function
	expected  bool
	diags     hcl.Diagnostics
}

func wantsText(t cty.Type) bool { return lang.Is(t, cty.String) || lang.Is(t, lang.Path) }

// partType returns the type of one element or member of a value of type t.
func partType(t cty.Type, key string) cty.Type {
	switch {
	case lang.Is(t, lang.Command):
		return cty.String
	case t.IsListType() || t.IsMapType():
		return t.ElementType()
	case t.IsObjectType() && t.HasAttribute(key):
		return t.AttributeType(key)
	}
	return lang.Data
}

// prepare returns e's value if that is all literals, and else nil.
func (p *preparer) prepare(e lang.Expr, want cty.Type) value.Value {
	switch e := e.(type) {
	case *lang.Literal:
		if e.YAML {
			p.scalar(e, want)
		}
		return e.Value
	case *lang.List:
		fixed := make(value.List, len(e.Items))
		for i, item := range e.Items {
			if wantsText(partType(want, "")) {
				keepSpelling(item) // among arguments, even `null` is text
			}
			fixed[i] = p.prepare(item, partType(want, ""))
		}
		if !slices.Contains(fixed, nil) {
			e.Fixed = fixed
		}
		return e.Fixed
	case *lang.Object:
		fixed := value.NewObject(len(e.Items))
		for _, item := range e.Items {
			p.prepare(item.Key, lang.Data)
			key, literal := lang.LiteralText(item.Key)
			if v := p.prepare(item.Value, partType(want, key)); literal && v != nil {
				fixed.Set(key, v)
			}
		}
		if fixed.Len() == len(e.Items) {
			e.Fixed = fixed
		}
		return e.Fixed
	case *lang.Call:
		p.call(e, want)
	default:
		for _, part := range lang.Parts(e) {
			p.prepare(part, lang.Data)
		}
	}
	return nil
}

// keepSpelling makes text of e if it is a YAML scalar.
func keepSpelling(e lang.Expr) {
	if l, ok := e.(*lang.Literal); ok && l.YAML && l.Spelling != "" {
		l.Value = value.String(l.Spelling)
	}
}

// KeepCodes makes text of the YAML numbers in e that start like 022 or 0x1F. It is
// for a value that may end up anywhere, where the number would silently be other text.
func KeepCodes(e lang.Expr) {
	lang.Walk(e, func(e lang.Expr) {
		if l, ok := e.(*lang.Literal); ok && len(l.Spelling) > 1 && l.Spelling[0] == '0' && strings.Contains("0123456789xo", l.Spelling[1:2]) {
			keepSpelling(l)
		}
	})
}

func (p *preparer) scalar(e *lang.Literal, want cty.Type) {
	if kind := e.Value.Kind(); wantsText(want) && (kind == value.NumberKind || kind == value.BoolKind) {
		e.Value = value.String(e.Spelling)
	}
	name, _, _ := strings.Cut(e.Spelling, "(")
	called := name != e.Spelling && strings.HasSuffix(strings.TrimSpace(e.Spelling), ")")
	if tag, quoted := strings.CutPrefix(e.Spelling, "!"); quoted {
		name, _, _ = strings.Cut(tag, " ")
		called = true
	}
	if f := p.functions[name]; p.expected && f != nil && f.TakesUnknowns && called {
		p.diags = append(p.diags, lang.Errorf(e.Range(), "matcher-as-text",
			"this is plain text, not a matcher; write the tag !%s, or ${%s(...)}, or !exactly before it if the text is meant", name, name))
	}
}

// The matchers that judge the very value they are given, so that its type is also their arguments'.
var (
	sameValue = []string{"exactly", "subset", "not", "all_of", "one_of", "unordered", "in_order", "consecutive"}
	partValue = []string{"containing", "lacking", "every"}
)

func (p *preparer) call(e *lang.Call, want cty.Type) {
	f := p.functions[e.Name]
	if f == nil || len(f.Params) == 0 {
		f = &fn.Function{Params: []fn.Param{{Type: lang.Data}}}
	}
	if list, ok := soleArgument(e).(*lang.List); ok && e.Tag && listsArguments(f, list) {
		e.Args = list.Items
	}
	e.Tag = e.Tag && f.Name == ""
	defer func(expected bool) { p.expected = expected }(p.expected)
	p.expected = p.expected && e.Name != "exactly"
	for i, arg := range e.Args {
		t := f.Params[min(i, len(f.Params)-1)].Type
		switch {
		case e.Name == "as_lines":
			t = cty.List(cty.String)
		case e.Name == "as_sha256":
			t = cty.String
		case slices.Contains(sameValue, e.Name), slices.Contains(partValue, e.Name) && wantsText(want):
			t = want
		case slices.Contains(partValue, e.Name):
			t = partType(want, "")
		}
		if e.Name == "of_type" {
			keepSpelling(arg)
		}
		p.prepare(arg, t)
	}
}

func soleArgument(e *lang.Call) lang.Expr {
	if len(e.Args) != 1 {
		return nil
	}
	return e.Args[0]
}

// listsArguments says whether the list after a tag is the function's arguments,
// not its only one. YAML cannot put two tags on one value, so a list that holds
// just a tagged value is how calls are nested; but not in subset and exactly,
// which would then take any value where a list of one was meant.
func listsArguments(f *fn.Function, list *lang.List) bool {
	if len(f.Params) > 1 || f.Variadic() {
		return true
	}
	if len(list.Items) != 1 || f.Params[0].Type.IsListType() || f.Name == "subset" || f.Name == "exactly" {
		return false
	}
	inner, ok := list.Items[0].(*lang.Call)
	return ok && inner.Tag
}

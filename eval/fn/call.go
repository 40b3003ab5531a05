package fn

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"cliplan/lang/value"
)

// Call checks c.Args against the parameters, converting them in place, and
// returns the result: an unknown one if an argument is unknown. Every error
// starts with the function's name, and is an *ArgError if one argument is to blame.
//
// Only lint, which comes before every run, looks inside an argument of no
// declared element type, so the cost of a call in a run does not depend on the
// size of its arguments.
func (f *Function) Call(c *Call) (result value.Value, err error) {
	if err := f.CheckArity(len(c.Args)); err != nil {
		return nil, err
	}
	defer func() {
		if r := recover(); r != nil {
			c.Host.Panicked.Store(true)
			result, err = nil, fmt.Errorf("%s() failed: %v", f.Name, r)
		}
	}()
	known := true
	for i := range c.Args {
		p := &f.Params[min(i, len(f.Params)-1)]
		v, problem := p.convert(c.Args[i], p.Type)
		if problem != "" {
			return nil, c.Errorf(i, "%s() wants %s for %q, got %s", f.Name, typeName(p.Type), p.Name, problem)
		}
		c.Args[i] = v
		if !c.Host.Checking {
			continue
		}
		inside, err := f.checkInside(c, i, p)
		if err != nil {
			return nil, err
		}
		known = known && !value.IsUnknown(v) && !inside.has(value.UnknownKind)
	}
	switch {
	case known || f.TakesUnknowns:
		result, err = f.Run(c)
	case f.Check != nil:
		err = f.Check(c)
		fallthrough
	default:
		result = value.Unknown{Type: f.Result}
	}
	switch err := err.(type) {
	case nil:
		f.followSecrets(c, result)
		return result, nil
	case *ArgError:
		return nil, c.Errorf(err.Index, "%s(): %w", f.Name, err.Err)
	default:
		return nil, fmt.Errorf("%s(): %w", f.Name, err)
	}
}

func (f *Function) followSecrets(c *Call, result value.Value) {
	for i, arg := range c.Args {
		if text, ok := arg.(value.String); ok && f.Params[min(i, len(f.Params)-1)].Material {
			c.Host.Mask.Follow(string(text), result)
		}
	}
}

// Signature spells the function as the manual shows it: `join(separator, lists...)`.
func (f *Function) Signature() string {
	names := make([]string, len(f.Params))
	for i, p := range f.Params {
		switch names[i] = p.Name; {
		case p.Variadic:
			names[i] += "..."
		case p.Optional:
			names[i] += "?"
		}
	}
	return f.Name + "(" + strings.Join(names, ", ") + ")"
}

// CheckArity refuses a call with n arguments, if that is too few or too many.
func (f *Function) CheckArity(n int) error {
	if most := len(f.Params); n < most && !f.Params[n].Optional || n > most && !f.Variadic() {
		return fmt.Errorf("%s is called as %s, but has %d here", f.Name, f.Signature(), n)
	}
	return nil
}

// Variadic reports whether the last parameter takes any number of arguments.
func (f *Function) Variadic() bool { return len(f.Params) > 0 && f.Params[len(f.Params)-1].Variadic }

// checkInside returns the kinds within argument i that Run does not just carry along.
func (f *Function) checkInside(c *Call, i int, p *Param) (kinds, error) {
	if p.Matchers && p.Unknowns {
		return 0, nil
	}
	inside := c.Host.survey(c.Args[i]).inside
	if p.Unknowns {
		inside &^= 1 << value.UnknownKind
	}
	for _, k := range notData {
		if inside.has(k) && (k == value.OpaqueKind || !p.Matchers) {
			return 0, c.Errorf(i, "%s() wants data for %q, but there is a %s inside it", f.Name, p.Name, k)
		}
	}
	return inside, nil
}

// convert returns v as a value of type t, or else a description of what came.
func (p *Param) convert(v value.Value, t cty.Type) (converted value.Value, problem string) {
	switch v := v.(type) {
	case value.Unknown:
		if !mayBe(v.Type, t) {
			return nil, typeName(v.Type)
		}
		return v, ""
	case value.List:
		if t.IsListType() {
			return p.convertList(v, t.ElementType())
		}
	case *value.Object:
		if t.IsMapType() {
			return p.convertObject(v, t.ElementType())
		}
	}
	switch kind := v.Kind(); {
	case kind == value.MatcherKind && p.Matchers && !t.IsCollectionType():
		return v, ""
	case kind == value.MatcherKind || kind == value.OpaqueKind:
	case t == cty.DynamicPseudoType,
		t == cty.String && kind == value.StringKind,
		t == cty.Number && kind == value.NumberKind,
		t == cty.Bool && kind == value.BoolKind:
		return v, ""
	case t == cty.String:
		if text, ok := value.Text(v); ok {
			return value.String(text), ""
		}
	case t == cty.Number && kind == value.StringKind:
		if n, err := parseNumber(string(v.(value.String))); err == nil { // as in Terraform, and a CSV cell is text
			return n, ""
		}
	}
	return nil, value.Describe(v)
}

func (p *Param) convertList(list value.List, element cty.Type) (value.Value, string) {
	shared := true
	for i := 0; i < len(list) && element != cty.DynamicPseudoType; i++ {
		e, problem := p.convert(list[i], element)
		if problem != "" {
			return nil, "a list whose element " + strconv.Itoa(i) + " is " + problem
		}
		if !element.IsPrimitiveType() || e.Kind() != list[i].Kind() {
			if shared {
				list, shared = slices.Clone(list), false
			}
			list[i] = e
		}
	}
	return list, ""
}

func (p *Param) convertObject(o *value.Object, element cty.Type) (value.Value, string) {
	if element == cty.DynamicPseudoType {
		return o, ""
	}
	converted := value.NewObject(o.Len())
	for key, v := range o.All() {
		e, problem := p.convert(v, element)
		if problem != "" {
			return nil, "an object whose " + value.Preview(value.String(key), 40) + " is " + problem
		}
		converted.Set(key, e)
	}
	return converted, ""
}

// mayBe reports whether a value of type got could be converted to want.
func mayBe(got, want cty.Type) bool {
	switch {
	case got == cty.NilType || got == cty.DynamicPseudoType || want == cty.DynamicPseudoType:
		return true
	case want.IsListType():
		return got.IsTupleType() || (got.IsListType() || got.IsSetType()) && mayBe(got.ElementType(), want.ElementType())
	case want.IsMapType():
		return got.IsObjectType() || got.IsMapType() && mayBe(got.ElementType(), want.ElementType())
	case want == cty.String:
		return got.IsPrimitiveType() || got.IsCapsuleType()
	}
	return got.IsPrimitiveType() && (got == want || got == cty.String && want == cty.Number)
}

// typeName names a type in the words of value.Kind.
func typeName(t cty.Type) string {
	name := "an object"
	switch {
	case t == cty.DynamicPseudoType:
		return "data"
	case t == cty.Bool:
		return "a boolean"
	case t.IsPrimitiveType() || t.IsCapsuleType():
		return "a " + t.FriendlyName()
	case t.IsListType() || t.IsSetType() || t.IsTupleType():
		name = "a list"
	}
	if t.IsCollectionType() && t.ElementType() != cty.DynamicPseudoType {
		name += " of " + strings.Fields(typeName(t.ElementType()))[1] + "s"
	}
	return name
}

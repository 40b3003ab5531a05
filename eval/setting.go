package eval

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval/expr"
	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// setting evaluates one setting as written and converts it to its declared type.
func (f frame) setting(l layer, s *lang.Setting, attr *lang.Attr) (value.Value, hcl.Diagnostics) {
	v, diags := f.eval(l.node, s.Expr)
	data := lang.Is(attr.Type, lang.Data) || lang.Is(attr.Type, lang.Expected)
	switch {
	case attr.Secret:
		value.EachText(v, func(text string) { f.program.engine.Mask.Add(secretLabel(attr.Name), text) })
	case data && fixed(s.Expr) != nil:
		return v, nil
	}
	if len(diags) > 0 && !f.checking || v.Kind() == value.NullKind && !attr.Required {
		return v, diags
	}
	if s.Name == "depends_on" {
		v = flatten(v)
	}
	dir := ""
	if !data { // which holds no paths
		dir = s.Dir(f.program.engine.Files.Dir)
	}
	converted, err := expr.Convert(v, attr.Type, dir)
	if err != nil {
		return value.Any, append(diags, lang.Errorf(expr.Locate(s.Expr, err.Path).Range(), "type", "%s%s %s", s.Name, err.Path, err.Cause))
	}
	if text, ok := converted.(value.String); ok && attr.OneOf != nil && !slices.Contains(attr.OneOf, string(text)) {
		return value.Any, append(diags, lang.Errorf(s.Expr.Range(), "type", "%s cannot be %q%s", s.Name, value.Clip(string(text), 60), lang.Suggest(string(text), attr.OneOf)))
	}
	return converted, diags
}

// secretLabel names one of the texts of a secret setting: "canary" for canaries.
func secretLabel(name string) string {
	if stem, plural := strings.CutSuffix(name, "ies"); plural {
		return stem + "y"
	}
	return name
}

// flatten lets depends_on name a block that has a for_each, whose value is an object.
func flatten(v value.Value) value.Value {
	list, ok := v.(value.List)
	if !ok {
		return v
	}
	var flat value.List
	for _, element := range list {
		if o, ok := element.(*value.Object); ok {
			for _, m := range o.Members() {
				flat = append(flat, m.Value)
			}
		} else {
			flat = append(flat, element)
		}
	}
	return flat
}

func (b *Block) attr(name string) *lang.Attr {
	attr := b.Syntax().Schema.Attr(name)
	if attr == nil {
		panic(fmt.Sprintf("eval: the schema of %s has no setting %q", b.Type(), name))
	}
	return attr
}

// sources returns the layers that a setting may come from.
func (b *Block) sources(attr *lang.Attr) []layer {
	if attr.Inherit == lang.Own && !b.merged {
		return b.layers[:1]
	}
	return b.layers
}

// Eval returns the value of a setting, its default, or nil; and does not keep the
// error. An explicit null is a value for lang.Data and lang.Expected, and otherwise
// takes back what would be inherited.
func (b *Block) Eval(name string) (value.Value, error) {
	attr := b.attr(name)
	var result value.Value
	for _, l := range b.sources(attr) {
		s := l.syntax.Setting(name)
		if s == nil {
			continue
		}
		v, diags := b.frame.setting(l, s, attr)
		if len(diags) > 0 {
			return value.Any, diags
		}
		if v.Kind() == value.NullKind && !lang.Is(attr.Type, lang.Data) && !lang.Is(attr.Type, lang.Expected) {
			break
		}
		if result = combine(v, result); attr.Inherit != lang.Combine {
			break
		}
	}
	if result == nil {
		return attr.Default, nil
	}
	return result, nil
}

func combine(outer, inner value.Value) value.Value {
	if inner == nil || value.IsUnknown(outer) {
		return outer
	}
	switch inner := inner.(type) {
	case value.List:
		if outer, ok := outer.(value.List); ok {
			return slices.Concat(outer, inner)
		}
	case *value.Object:
		if outer, ok := outer.(*value.Object); ok {
			return outer.Merged(inner)
		}
	}
	return inner
}

// Value is Eval with the error kept for Err. It returns nil after an error.
func (b *Block) Value(name string) value.Value {
	v, err := b.Eval(name)
	if diags, failed := err.(hcl.Diagnostics); failed {
		b.frame.errors.Lock()
		defer b.frame.errors.Unlock()
		b.frame.errors.diags = append(b.frame.errors.diags, diags...)
		return nil
	}
	return v
}

// Err returns the errors of the getters so far, of b and of the blocks got from it.
func (b *Block) Err() error {
	b.frame.errors.Lock()
	defer b.frame.errors.Unlock()
	if len(b.frame.errors.diags) == 0 {
		return nil
	}
	return lang.Sorted(b.frame.errors.diags)
}

// Has reports whether a setting is written on the block, or on one it inherits from.
func (b *Block) Has(name string) bool { return b.Setting(name) != nil }

// Setting returns the innermost setting of that name as written, or nil.
func (b *Block) Setting(name string) *lang.Setting {
	for _, l := range b.sources(b.attr(name)) {
		if s := l.syntax.Setting(name); s != nil {
			return s
		}
	}
	return nil
}

// Fixed reports whether a setting is written as plain data, so that it is the same whenever it is read.
func (b *Block) Fixed(name string) bool {
	s := b.Setting(name)
	return s == nil || fixed(s.Expr) != nil
}

// Known reports whether settings can be evaluated and hold no unknown. In a run they always do.
func (b *Block) Known(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		v, _ := b.Eval(name)
		return value.Holds(v, value.UnknownKind)
	})
}

// String returns a setting of type string or path.
func (b *Block) String(name string) string {
	return value.AsString(b.Value(name))
}

// Bool returns a setting of type bool.
func (b *Block) Bool(name string) bool {
	v, _ := b.Value(name).(value.Bool)
	return bool(v)
}

// Int returns a setting of type count or integer.
func (b *Block) Int(name string) int {
	n, _ := b.Value(name).(value.Number)
	i, _ := n.Int()
	return int(i)
}

// Float returns a setting of type number.
func (b *Block) Float(name string) float64 {
	n, _ := b.Value(name).(value.Number)
	return n.Float()
}

// Duration returns a setting of type duration.
func (b *Block) Duration(name string) time.Duration {
	d, _ := value.AsDuration(b.Value(name))
	return d
}

// Strings returns a setting that is a command or a list of strings or paths.
func (b *Block) Strings(name string) []string {
	return stringsOf(value.AsList(b.Value(name)))
}

func stringsOf(list value.List) []string {
	if len(list) == 0 {
		return nil
	}
	return seq.Map(list, value.AsString)
}

// Object returns a setting that is a map or an object. Any member may be null:
// in a map, that takes back a key.
func (b *Block) Object(name string) *value.Object {
	return value.AsObject(b.Value(name))
}

package eval

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/expr"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// enter marks something that is worked out on demand as under way, and returns
// an error if it already was.
func (p *Program) enter(name string, s *stage) error {
	if *s == working {
		cycle := append(slices.Clone(p.working[slices.Index(p.working, name):]), name)
		return expr.CycleError(describeCycle(cycle))
	}
	if err := limit.Chain.Check("this chain of references", len(p.working)); err != nil {
		return err
	}
	*s = working
	p.working = append(p.working, name)
	return nil
}

func (p *Program) leave(s *stage) {
	*s = done
	p.working = p.working[:len(p.working)-1]
}

// expand makes a family's nodes, if that has not been done.
func (p *Program) expand(f *family) error {
	if f.stage == done {
		return nil
	}
	if err := p.enter(f.address, &f.stage); err != nil {
		return err
	}
	defer p.leave(&f.stage)

	setting := f.syntax.Setting("for_each")
	if setting == nil {
		p.addNode(f, nil)
		return nil
	}
	reader := &node{}
	elements, ok := p.elements(f, setting, reader)
	defer func() {
		for _, n := range f.nodes {
			n.unset = slices.Clip(reader.unset)
		}
	}()
	if !ok { // one stand-in, so that the body is still checked
		p.vague = true
		p.addNode(f, &each{value.Unknown{Type: cty.String}, value.Any})
		return nil
	}
	f.byKey = value.NewObject(len(elements))
	for i := range elements {
		key, _ := value.Text(elements[i].key)
		if f.byKey.Index(key) >= 0 {
			p.fail(expr.Locate(setting.Expr, value.Path{value.Index(i)}), "repeated-name", "for_each gives the key %q twice", value.Clip(key, 60))
			continue
		}
		n := p.addNode(f, &elements[i])
		f.byKey.Set(key, n)
		n.needReferences(elements[i].value, setting.Place)
	}
	return nil
}

func (p *Program) addNode(f *family, own *each) *node {
	n := &node{program: p, syntax: f.syntax, parent: f.parent, address: f.address, each: own}
	if own != nil {
		n.address += keySuffix(own.key)
	} else if f.parent != nil {
		n.each = f.parent.each
	}
	isChild := func(b *lang.Block) bool { return b.Schema == n.schema().Child }
	if n.blocks = f.syntax.Blocks; slices.ContainsFunc(n.blocks, isChild) {
		n.inner = &level{name: n.schema().Child.Name}
		for _, b := range n.blocks {
			if isChild(b) {
				n.inner.families = append(n.inner.families, newFamily(b, n))
			}
		}
		n.blocks = slices.DeleteFunc(slices.Clone(n.blocks), isChild)
	}
	if n.inner == nil {
		if p.leaves++; int64(p.leaves) == limit.Cases.Max+1 {
			p.fail(f.syntax, "limit", "%v", limit.Cases.Exceeded("the number of cases"))
		}
	}
	f.nodes = append(f.nodes, n)
	return n
}

// needReferences makes n depend on the steps that an element of its for_each holds.
func (n *node) needReferences(v value.Value, at lang.Place) {
	switch v := v.(type) {
	case *node:
		n.needs = append(n.needs, need{on: v, at: at})
	case value.List:
		for _, element := range v {
			n.needReferences(element, at)
		}
	case *value.Object:
		for _, m := range v.Members() {
			n.needReferences(m.Value, at)
		}
	}
}

// elements evaluates a for_each. It is not ok if the keys cannot be known.
func (p *Program) elements(f *family, setting *lang.Setting, reader *node) ([]each, bool) {
	frame := p.checkFrame(reader)
	v, diags := frame.eval(f.parent, setting.Expr)
	if p.report(nil, diags); len(diags) > 0 {
		return nil, false
	}
	if i := slices.IndexFunc(reader.needs, func(n need) bool { return n.field != "" }); i >= 0 && value.Holds(v, value.UnknownKind) {
		p.fail(setting.Expr, "for-each", "for_each must be known before the run, but it reads %s.%s", reader.needs[i].on, reader.needs[i].field)
		return nil, false
	}
	var elements []each
	switch v := v.(type) {
	case value.Unknown:
		return nil, false
	case *value.Object:
		for key, element := range v.All() {
			elements = append(elements, each{value.String(key), element})
		}
	case value.List:
		if slices.ContainsFunc(v, value.IsUnknown) {
			return nil, false
		}
		scalars := !slices.ContainsFunc(v, func(element value.Value) bool { _, ok := value.Text(element); return !ok })
		elements = make([]each, len(v))
		for i, element := range v {
			if text, _ := value.Text(element); scalars {
				elements[i] = each{value.String(text), element}
			} else {
				elements[i] = each{value.Int(i), element}
			}
		}
	default:
		p.fail(setting.Expr, "for-each", "for_each must be a list or an object, got %s", value.Describe(v))
		return nil, false
	}
	if len(elements) > 0 {
		if int64(p.leaves) > limit.Cases.Max {
			return nil, false
		}
		err := limit.Cases.Check(fmt.Sprintf("the number of cases, %d,", p.leaves+len(elements)), p.leaves+len(elements))
		if err != nil {
			p.fail(setting.Expr, "limit", "%v", err)
		}
		return elements, err == nil
	}
	if block := (&Block{layers: []layer{{f.syntax, f.parent}}, frame: frame}); !block.Bool("allow_empty") && block.Known("allow_empty") {
		p.fail(setting.Expr, "for-each", "for_each is empty, so this %s would check nothing; set allow_empty = true if that is meant", f.syntax.Type)
		return nil, false
	}
	// The body is checked all the same, on a stand-in that is not part of the plan.
	p.spares = append(p.spares, p.addNode(newFamily(f.syntax, f.parent), &each{value.Unknown{Type: cty.String}, value.Any}))
	return nil, true
}

// expandAll returns the nodes of some families, with all their descendants expanded.
func (p *Program) expandAll(families []*family) []*node {
	var nodes []*node
	for _, f := range families {
		_ = p.expand(f) // nothing is under way here, so there is no cycle
		nodes = append(nodes, f.nodes...)
	}
	for _, n := range nodes {
		p.expandChildren(n)
	}
	return nodes
}

func (p *Program) expandChildren(n *node) {
	if n.inner != nil {
		n.children = p.expandAll(n.inner.families)
		n.inner.family("") // a run looks names up from many goroutines
	}
}

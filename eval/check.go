package eval

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/expr"
	"cliplan/eval/match"
	"cliplan/lang"
	"cliplan/lang/value"
)

// A Program is a checked plan. It can be run if Check found no error.
type Program struct {
	Plan *lang.Plan
	// Deferred lists the checks that wait for a file which a step has yet to build.
	Deferred hcl.Diagnostics

	engine *Engine
	roots  map[string]value.Value // var, local and each kind
	steps  []*node
	nodes  []*node // all of them, in source order

	// The rest is used only by Check.
	ctx       context.Context
	diags     hcl.Diagnostics
	reported  map[hcl.Range]*node
	unread    []unread
	working   []string
	leaves    int
	spares    []*node // stand-ins for the bodies of empty for_each blocks
	vague     bool    // some for_each is not known
	snapshots map[string]bool
	dependsOn map[sharedSetting]*definition
}

// unread is a file that may be missing because a step builds it.
type unread struct {
	reader *node
	diag   *hcl.Diagnostic // nil if the path itself is a step's result
	at     lang.Place
}

// Check finds every mistake in a plan that can be found without running a step.
// Several plans may be checked at once.
func (e *Engine) Check(ctx context.Context, plan *lang.Plan) (*Program, hcl.Diagnostics) {
	p := &Program{Plan: plan, engine: e, ctx: ctx, roots: map[string]value.Value{}, reported: map[hcl.Range]*node{}, dependsOn: map[sharedSetting]*definition{}}
	if plan.Partial {
		return p, nil
	}
	families, defined := p.declare()
	for _, d := range defined {
		_, _ = d.get(p.checkFrame(nil)) // it reports its own mistakes
	}
	p.steps = p.expandAll(families)
	for _, step := range p.steps {
		step.walk(func(n *node) {
			n.order = len(p.nodes)
			p.nodes = append(p.nodes, n)
		})
	}
	for _, n := range p.nodes {
		p.checkNode(n)
	}
	for i := 0; i < len(p.spares); i++ {
		p.expandChildren(p.spares[i])
		p.spares[i].walk(p.checkNode)
	}
	p.checkGraph()
	for _, step := range p.steps {
		if check := e.kind(step.syntax.Type).Check; check != nil {
			p.report(step, check(step.block(p.inspectFrame(step))))
		}
	}
	p.settleUnread()
	p.findOrphans()
	if e.Linting && !p.diags.HasErrors() {
		for _, step := range p.Plan.Steps {
			p.findSlips(step)
		}
	}
	diags := lang.Sorted(p.diags)
	p.diags, p.reported, p.unread, p.spares = nil, nil, nil, nil
	return p, diags
}

// declare gives the plan's names their meanings and prepares its expressions.
func (p *Program) declare() (families []*family, defined []*definition) {
	variables := &definitions{root: "var", what: "variable", byName: map[string]*definition{}}
	for _, b := range p.Plan.Variables {
		variables.add(b.Label(), &definition{variable: b})
	}
	locals := &definitions{root: "local", what: "local", byName: map[string]*definition{}}
	for _, s := range p.Plan.Locals {
		expr.KeepCodes(s.Expr)
		p.report(nil, expr.Prepare(s.Expr, lang.Data, false))
		locals.add(s.Name, &definition{local: s})
	}
	p.roots["var"], p.roots["local"] = variables, locals
	for _, kind := range p.engine.Kinds {
		p.roots[kind.Schema.Name] = &level{name: kind.Schema.Name}
	}
	for _, b := range p.Plan.Steps {
		p.prepare(b)
		f, kind := newFamily(b, nil), p.roots[b.Type].(*level)
		families, kind.families = append(families, f), append(kind.families, f)
	}
	for _, kind := range p.engine.Kinds {
		p.roots[kind.Schema.Name].(*level).family("") // a run looks names up from many goroutines
	}
	return families, slices.Concat(variables.all, locals.all)
}

func (p *Program) prepare(b *lang.Block) {
	for _, s := range b.Settings {
		if s.Name == "for_each" {
			expr.KeepCodes(s.Expr)
		}
		t := b.Schema.Attr(s.Name).Type
		expected := lang.Is(t, lang.Expected) && s.Name != "for_each"
		if field := b.Schema.Field(s.Name); field != nil && expected {
			t = field.Type
		}
		p.report(nil, expr.Prepare(s.Expr, t, expected))
	}
	for _, inner := range b.Blocks {
		p.prepare(inner)
	}
}

func (p *Program) checkFrame(reader *node) frame {
	return frame{ctx: p.ctx, program: p, checking: true, reader: reader, errors: &sink{}}
}

// inspectFrame is for looking at a node's settings before the run. It adds no edges.
func (p *Program) inspectFrame(n *node) frame {
	f := p.checkFrame(nil)
	for ; n != nil; n = n.parent {
		f = f.providing(n.schema())
	}
	return f
}

type placed interface{ Range() hcl.Range }

func (p *Program) fail(at placed, rule lang.Rule, format string, args ...any) {
	p.report(nil, hcl.Diagnostics{lang.Errorf(at.Range(), rule, format, args...)})
}

// report records diagnostics about a node, or about none. One mistake in a block
// is reported once, not for each element of its for_each.
func (p *Program) report(n *node, diags hcl.Diagnostics) {
	for _, d := range diags {
		if first, seen := p.reported[*d.Subject]; seen && first != n && n != nil && first != nil {
			continue
		}
		p.reported[*d.Subject] = n
		if n != nil && lang.RuleOf(d) == expr.RuleMissingFile {
			p.unread = append(p.unread, unread{reader: n, diag: d})
		} else {
			p.diags = append(p.diags, d)
		}
	}
}

func (p *Program) failIn(n *node, at placed, rule lang.Rule, format string, args ...any) {
	p.report(n, hcl.Diagnostics{lang.Errorf(at.Range(), rule, format, args...)})
}

func (p *Program) checkNode(n *node) {
	f := p.inspectFrame(n)
	f.reader = n
	own := layer{n.syntax, n}
	if n.parent != nil {
		n.groups, n.live = n.parent.groups, n.parent.live
	} else if group := n.schema().Group; group != "" {
		n.groups = []string{group}
	}
	if unless := n.schema().LiveUnless; unless != "" && n.syntax.Setting(unless) == nil {
		n.live = true
	}
	for _, s := range n.syntax.Settings {
		if s.Name != "for_each" && !p.checkDependsOn(f, n, s) {
			n.note(s, p.checkSetting(f, own, s))
		}
	}
	for _, b := range n.blocks {
		switch b.Type {
		case "assert":
			p.checkAssert(f, n, b)
		case "expect":
			p.checkExpect(f, n, b)
		default:
			p.checkBlock(f, layer{b, n})
		}
	}
	p.checkRequired(n, n.syntax, func(name string) bool {
		for outer := n; outer != nil; outer = outer.parent {
			if s := outer.syntax.Setting(name); s != nil {
				_, unset := fixed(s.Expr).(value.Null)
				return !unset
			}
		}
		return false
	})
	if child := n.schema().Child; child != nil && !child.Optional && n.inner == nil {
		p.fail(n.syntax, "nothing-checked", "%s has no %s, so it checks nothing", n.address, child.Name)
	}
}

const skipMisused = `skip takes a reason, or null to run: skip = condition ? "why" : null`

// isReason tells a reason to skip from a condition, which would skip when it is false too.
func isReason(text string) bool {
	return !slices.Contains([]string{"", "true", "false", "yes", "no", "null", "0", "1"}, strings.ToLower(strings.TrimSpace(text)))
}

// note keeps the settings that decide what is selected.
func (n *node) note(s *lang.Setting, v value.Value) {
	switch s.Name {
	case "skip":
		if reason, ok := v.(value.String); ok {
			if n.skip = string(reason); !isReason(n.skip) {
				n.program.failIn(n, s.Expr, "type", skipMisused)
			}
		}
		return
	case "timeout":
		if v == value.Duration(0) {
			n.program.failIn(n, s.Expr, "type", "timeout must be longer than zero; everything has a deadline")
		}
		return
	case "live":
		if live, ok := v.(value.Bool); ok {
			n.live = n.live || bool(live) // what is inside a live block cannot run without it
		}
	case "groups":
		if list, ok := v.(value.List); ok && !value.Holds(list, value.UnknownKind) {
			n.groups = stringsOf(list)
		}
	default:
		return
	}
	if n.program.engine.Getenv != nil && value.Holds(v, value.UnknownKind) && !n.program.diags.HasErrors() {
		n.program.report(n, n.unset)
		n.program.failIn(n, s.Expr, "type", "%s must be known before the run", s.Name)
	}
}

// checkRequired reports the settings that b lacks. One that can be inherited is
// demanded only of leaves, and inherited says whether one has it.
func (p *Program) checkRequired(n *node, b *lang.Block, inherited func(string) bool) {
	for i := range b.Schema.Attrs {
		switch attr := &b.Schema.Attrs[i]; {
		case !attr.Required:
		case attr.Inherit == lang.Own || inherited == nil:
			if b.Setting(attr.Name) == nil {
				p.failIn(n, b, "missing-setting", "this %s needs the setting %q", b.Type, attr.Name)
			}
		case n.inner == nil && (b.Schema.Child == nil || b.Schema.Child.Optional) && !inherited(attr.Name):
			p.failIn(n, b, "missing-setting", "this %s needs the setting %q, here or in a block around it", b.Type, attr.Name)
		}
	}
}

// checkBlock checks a block that holds settings, not a step.
func (p *Program) checkBlock(f frame, l layer) {
	f = f.providing(l.syntax.Schema)
	for _, s := range l.syntax.Settings {
		p.checkSetting(f, l, s)
	}
	for _, b := range l.syntax.Blocks {
		p.checkBlock(f, layer{b, l.node})
	}
	p.checkRequired(l.node, l.syntax, nil)
}

func (p *Program) checkSetting(f frame, l layer, s *lang.Setting) value.Value {
	if s == nil {
		return nil
	}
	attr, edges := l.syntax.Schema.Attr(s.Name), len(f.reader.needs)
	v, diags := f.setting(l, s, attr)
	p.report(l.node, diags)
	if field := l.syntax.Schema.Field(s.Name); field != nil && lang.Is(attr.Type, lang.Expected) && len(diags) == 0 {
		if err := match.CanMatch(v, field.Type); err != nil {
			p.failIn(l.node, s.Expr, "type", "%s can never match: %v", s.Name, err)
		}
		if keys, ok := v.(*value.Object); ok && field.Partial && keys.Len() == 0 && fixed(s.Expr) != nil {
			p.failIn(l.node, s.Expr, "nothing-checked", "only the keys that %s names are checked, so {} checks nothing; to expect none, write exactly({})", s.Name)
		}
		if fixed(s.Expr) == nil {
			p.claimSnapshots(v)
			if match.Uses(v, "as_shape") {
				l.node.shaped, l.node.step().holdsShape = true, true
			}
		}
	}
	if len(f.reader.needs) > edges && namesFile(s.Expr, attr.Type) && slices.ContainsFunc(f.reader.needs[edges:], readsBuiltFile) {
		p.unread = append(p.unread, unread{reader: f.reader, at: s.Expr.Where()})
	}
	return v
}

func readsBuiltFile(edge need) bool {
	field := edge.on.schema().Field(edge.field)
	return field != nil && field.Mirror && edge.on.schema().Builds
}

func namesFile(e lang.Expr, t cty.Type) bool {
	names := lang.Is(t, lang.Path) || lang.Is(t, lang.Command)
	lang.Walk(e, func(e lang.Expr) {
		if call, ok := e.(*lang.Call); ok && (call.Name == "file" || call.Name == "data") {
			names = true
		}
	})
	return names
}

// settleUnread turns each missing file into an error, unless a step may build it first.
func (p *Program) settleUnread() {
	for _, u := range p.unread {
		switch builder := u.reader.builder(); {
		case builder != nil && u.diag != nil:
			p.Deferred = append(p.Deferred, lang.Warnf(*u.diag.Subject, "deferred", "the check of this file is deferred until %s has run", builder))
		case builder != nil:
			p.Deferred = append(p.Deferred, lang.Warnf(u.at.Range(), "deferred", "the check of this file is deferred until %s has run", builder))
		case u.diag != nil:
			p.diags = append(p.diags, u.diag)
		}
	}
	p.Deferred = lang.Sorted(p.Deferred)
}

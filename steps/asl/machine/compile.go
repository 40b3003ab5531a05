package machine

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// AWS's limits.
const (
	maxDefinition = 1 << 20
	maxName       = 80
	maxSeconds    = 99_999_999
	maxPayload    = 256 << 10
	maxVariables  = 10 << 20
	maxEvents     = 25_000
)

func (t Type) longest() time.Duration {
	if t == Express {
		return 5 * time.Minute
	}
	return 365 * 24 * time.Hour
}

// Options says how a definition is deployed.
type Options struct {
	Type Type
	// Substitutions fills ${Placeholder}s. One that it lacks gets a plausible value.
	Substitutions *value.Object
}

type compiler struct {
	options      Options
	machine      *Machine
	diags        hcl.Diagnostics
	jsonata      bool // the whole machine is
	state        *State
	links        []link // of the flow being compiled
	labels       map[string]bool
	raised       map[string]bool // built when first needed
	filled       map[*value.Node]filling
	placeholders map[string]bool
	inserted     int     // bytes of substitutions
	unchanged    []*Flow // that an Edit leaves as they are
}

// A link is a field that names a state, which may be defined further down.
type link struct {
	from *State
	name *value.Node
	to   **State
}

// Compile validates a definition whose spans lie in source. It reports what AWS
// would refuse as errors, and what AWS accepts but cannot be meant as warnings.
// The machine is nil when there is an error. The tree is not changed; to compile
// an edited definition, pass value.NodeOf of it.
func Compile(source *lang.Source, tree *value.Node, options Options) (*Machine, hcl.Diagnostics) {
	m := &Machine{Type: options.Type, Source: source, Timeout: options.Type.longest(), byName: map[string]*State{}, written: tree, options: options}
	c := &compiler{options: options, machine: m, labels: map[string]bool{}, filled: map[*value.Node]filling{}, placeholders: map[string]bool{}}
	if source.Mark != lang.Unmarked {
		c.diags = append(c.diags, lang.Warnf(source.Range(value.Span{}), "asl/encoding",
			"the file is saved as %s, which the AWS and SAM command lines can refuse; save it as plain UTF-8", source.Mark))
	}
	// Substitutions may multiply a definition, so it is measured on both sides of them.
	if c.fits(tree) {
		if m.Tree = c.substitute(tree); m.Tree == tree || c.fits(m.Tree) {
			c.top()
		}
	}
	if m.Root == nil && !c.diags.HasErrors() {
		c.diags = append(c.diags, lang.Errorf(c.place(tree), "asl/unfilled", "all the states are behind a placeholder; give it a value in the substitutions"))
	}
	if !c.diags.HasErrors() {
		c.checkVariables()
	}
	if m.jsonata, m.filled = c.jsonata, c.filled; c.diags.HasErrors() {
		m = nil
	}
	return m, lang.Sorted(c.diags)
}

func (c *compiler) fits(tree *value.Node) bool {
	fits := c.inserted <= maxInserted && value.Size(tree.Value, maxDefinition) <= maxDefinition
	if !fits {
		c.errorf(tree, "asl/too-large", "the definition is larger than the 1 MiB that AWS accepts")
	}
	return fits
}

func (c *compiler) top() {
	f := c.fields(c.machine.Tree, "a definition")
	if f == nil {
		return
	}
	f.text("Comment")
	f.choice("Version", "1.0")
	c.jsonata = f.choice("QueryLanguage", "JSONPath", "JSONata") == "JSONata"
	if seconds := f.number("TimeoutSeconds", bounds{min: 0, max: maxSeconds}, 0); seconds > 0 {
		c.machine.Timeout = min(c.machine.Timeout, time.Duration(seconds)*time.Second)
	}
	c.machine.Root = c.flow(f, nil, 0)
}

// flow compiles StartAt and States, and closes f. It returns nil if there are no
// states, for an error or because a placeholder stands for them.
func (c *compiler) flow(f *fields, owner *State, index int) *Flow {
	if i := slices.IndexFunc(c.unchanged, func(flow *Flow) bool { return flow.Node == f.node }); i >= 0 {
		return c.unchanged[i]
	}
	flow := &Flow{Owner: owner, Index: index, Node: f.node}
	outerLinks, outerState := c.links, c.state
	defer func() { c.links, c.state = outerLinks, outerState }()
	c.links, c.state = nil, nil

	f.require("StartAt", "States")
	c.link(f, "StartAt", &flow.Start)
	states := f.object("States")
	f.close()
	if states == nil {
		if n := f.node.Get("States"); owner != nil && n != nil {
			c.state = owner
			c.awaits(n)
		}
		return nil
	}
	if len(states.node.Children) == 0 {
		c.errorf(states.node, "asl/empty", "States needs at least one state")
		return nil
	}
	before := len(c.diags)
	own := map[string]*State{}
	for _, n := range states.node.Children {
		s := c.declare(flow, n)
		own[s.Name] = s
		c.compileState(s)
	}
	c.state = nil
	// A placeholder may hide any number of transitions.
	hidden := slices.ContainsFunc(flow.States, func(s *State) bool { return s.unfilled != nil })
	if c.resolve(own, flow) && !hidden && !c.diags[before:].HasErrors() && flow.Start != nil {
		c.checkReach(flow)
	}
	return flow
}

func (c *compiler) declare(flow *Flow, n *value.Node) *State {
	m := c.machine
	s := &State{Name: n.Key, Index: len(m.States), Flow: flow, Range: m.Source.Range(n.KeySpan), Node: n, source: m.Source}
	switch twin := m.byName[s.Name]; {
	case twin != nil:
		c.keyErrorf(n, "asl/duplicate-state", "there is already a state %q, on line %d; names must differ in the whole machine", s.Name, twin.Range.Start.Line)
	case s.Name == "" || utf8.RuneCountInString(s.Name) > maxName || strings.ContainsFunc(s.Name, unicode.IsControl):
		c.keyErrorf(n, "asl/bad-name", "a state's name needs 1 to %d characters and no control characters", maxName)
	}
	m.byName[s.Name] = s
	m.States, flow.States = append(m.States, s), append(flow.States, s)
	return s
}

// link notes that a field of f, if it is there, names the state to store in to.
func (c *compiler) link(f *fields, field string, to **State) {
	if _, n := f.text(field); n != nil {
		c.links = append(c.links, link{c.state, n, to})
	}
}

// resolve follows the links of a flow, and reports whether all led somewhere.
func (c *compiler) resolve(own map[string]*State, flow *Flow) bool {
	complete := true
	for _, l := range c.links {
		name := string(l.name.Value.(value.String))
		if *l.to = own[name]; *l.to != nil {
			continue
		}
		complete = false
		hint := "; a transition cannot enter or leave a Parallel or Map state"
		if c.machine.byName[name] == nil {
			hint = ""
			if c.mayHint() {
				hint = lang.Suggest(name, StateNames(flow.States))
			}
		}
		// For a placeholder any state will do, since the one that leads there cannot run.
		*l.to, c.state = flow.States[0], cmp.Or(l.from, flow.States[0])
		c.errorf(l.name, "asl/unknown-state", "%s names %q, which is not among these States%s", l.name.Key, name, hint)
	}
	return complete
}

// mayHint bounds the hints. Each costs a look at every name, which a file full of mistakes must not multiply.
func (c *compiler) mayHint() bool { return len(c.diags) < 100 }

// StateNames returns the name of each state.
func StateNames(states []*State) []string {
	return seq.Map(states, func(s *State) string { return s.Name })
}

// reach returns the states that transitions lead to from the given ones, those included.
func reach(from []*State, next func(*State) []*State) map[*State]bool {
	seen := map[*State]bool{}
	for pending := append([]*State(nil), from...); len(pending) > 0; {
		s := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; !seen[s] {
			seen[s] = true
			pending = append(pending, next(s)...)
		}
	}
	return seen
}

func (c *compiler) checkReach(flow *Flow) {
	reached := reach([]*State{flow.Start}, (*State).Successors)
	var ends []*State
	before := map[*State][]*State{}
	for _, s := range flow.States {
		if !reached[s] {
			c.keyErrorf(s.Node, "asl/unreachable-state", "no transition leads to the state %q", s.Name)
		}
		if s.Next == nil && s.Kind != Choice {
			ends = append(ends, s)
		}
		for _, next := range s.Successors() {
			before[next] = append(before[next], s)
		}
	}
	if len(ends) == 0 {
		c.keyErrorf(flow.Node.Get("States"), "asl/no-end", `these States never end: one needs "End": true, or the Type Succeed or Fail`)
		return
	}
	ending := reach(ends, func(s *State) []*State { return before[s] })
	for _, s := range flow.States {
		if reached[s] && !ending[s] {
			c.diags = append(c.diags, lang.Warnf(s.Range, "asl/endless-loop", "no path leads from the state %q to an end", s.Name))
			return
		}
	}
}

// place returns where to point for n: a scalar itself, or the start of anything larger.
func place(source *lang.Source, n *value.Node) hcl.Range {
	r := source.Range(n.Span)
	if r.Start.Line == r.End.Line {
		return r
	}
	if n.Key != "" {
		return source.Range(n.KeySpan)
	}
	line, offset := source.Line(r.Start.Line)
	return source.Range(value.Span{Start: n.Span.Start, End: max(offset+len(line), n.Span.Start)})
}

func (c *compiler) place(n *value.Node) hcl.Range { return place(c.machine.Source, n) }

// errorf refuses n. A stand-in for a placeholder is never refused, since the real
// value may be right; instead the state cannot run until it is given.
func (c *compiler) errorf(n *value.Node, rule lang.Rule, format string, args ...any) {
	if !c.awaits(n) {
		c.diags = append(c.diags, lang.Errorf(c.place(n), rule, format, args...))
	}
}

// awaits reports whether n is a stand-in, and if so keeps the current state from running.
func (c *compiler) awaits(n *value.Node) bool {
	name := c.filled[n].unfilled
	if name != "" && c.state != nil && c.state.unfilled == nil {
		c.state.unfilled = &value.Node{Value: value.String(name), Span: n.Span}
	}
	return name != ""
}

func (c *compiler) keyErrorf(n *value.Node, rule lang.Rule, format string, args ...any) {
	c.diags = append(c.diags, lang.Errorf(c.machine.Source.Range(n.KeySpan), rule, format, args...))
}

func (c *compiler) warnf(n *value.Node, rule lang.Rule, format string, args ...any) {
	if c.filled[n].unfilled == "" {
		c.diags = append(c.diags, lang.Warnf(c.place(n), rule, format, args...))
	}
}

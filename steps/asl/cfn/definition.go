package cfn

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// A Definition is a machine as CloudFormation would create it.
type Definition struct {
	Source *lang.Source // the template, or the file that it refers to
	Root   *value.Node  // its spans lie in Source; a ${Placeholder} that nothing fills is still there
	Type   string       // "STANDARD" or "EXPRESS"
	Name   string       // the name that the template gives, or else the logical id without CDK's hash
	// StandIns names the parameters and imports whose values were made up.
	StandIns []string
	// Names lists what a substitution can be given for: all the parameters, and whatever else the machine reads.
	Names []string
}

// Resolve works out the definition. Substitutions take the place of whatever
// has their name: a DefinitionSubstitutions entry, a parameter, an import, a
// resource's Ref or "Resource.Attribute", or a pseudo parameter such as AWS::Region.
func (m *Machine) Resolve(substitutions map[string]string) (*Definition, hcl.Diagnostics) {
	if isLoop(m.resource) {
		return nil, hcl.Diagnostics{lang.Errorf(m.Range, rule, "Fn::ForEach makes state machines here; %s", loopAdvice)}
	}
	r := &resolver{given: substitutions, asked: map[string]bool{}, madeUp: map[string]string{}, texts: map[*value.Node]text{}}
	s := scope{r, m.stack, m.stack.source}
	properties := m.resource.Get("Properties")
	d := &Definition{Type: "STANDARD"}
	d.Source, d.Root = s.definition(m.resource)
	named := map[string]bool{}
	for _, g := range r.guesses {
		if g.input && !named[g.name] {
			named[g.name], d.StandIns = true, append(d.StandIns, g.name)
		}
	}
	if n := s.decided(either(properties, "StateMachineType", "Type")); n != nil {
		if d.Type = s.str(n); d.Type != "STANDARD" && d.Type != "EXPRESS" {
			s.fail(n, "a machine's type is STANDARD or EXPRESS, got %q", d.Type)
		}
	}
	d.Name = s.physicalName(m.resource)
	d.Names = append(slices.Sorted(maps.Keys(r.asked)), keys(m.stack.template().Get("Parameters"))...)
	if r.err != nil {
		return nil, hcl.Diagnostics{r.err}
	}
	return d, nil
}

func either(n *value.Node, keys ...string) *value.Node {
	for _, key := range keys {
		if child := n.Get(key); child != nil {
			return child
		}
	}
	return nil
}

func (s scope) definition(resource *value.Node) (*lang.Source, *value.Node) {
	properties := resource.Get("Properties")
	fill := s.filler(s.branch(properties.Get("DefinitionSubstitutions")))
	if n := s.branch(properties.Get("Definition")); n != nil {
		in := s
		if transform := n.Get("Fn::Transform"); transform != nil && len(n.Children) == 1 {
			in, n = s.include(transform)
		}
		if n = in.eval(n); n != nil && n.Value.Kind() == value.StringKind {
			return in.source, in.parsed(in.text(n), fill)
		}
		return in.source, in.filled(n, fill)
	}
	if n := s.eval(properties.Get("DefinitionString")); n != nil {
		return s.source, s.parsed(s.text(n), fill)
	}
	location := s.eval(either(properties, "DefinitionUri", "DefinitionS3Location"))
	if location == nil {
		s.fail(&value.Node{Span: resource.KeySpan}, "the machine has no Definition, DefinitionString, DefinitionUri or DefinitionS3Location")
		return nil, nil
	}
	source := s.read(location)
	if source == nil {
		return nil, nil
	}
	return source, scope{s.resolver, s.stack, source}.parsed(text{{s: source.Text}}, fill)
}

// read returns the file at a location, or fails.
func (s scope) read(location *value.Node) *lang.Source {
	file := s.stack.locate(location)
	if file == "" {
		s.fail(location, "this file is in S3 (%s), and cliplan fetches nothing; download it and name the copy here, or test it with definition = \"FILE\"",
			value.Preview(location.Value, 120))
		return nil
	}
	source, err := s.stack.project.files.Read(file, limit.Data)
	if err != nil {
		hint := ""
		closest := lang.Closest(filepath.Base(file), s.stack.project.list(filepath.Dir(file)))
		if closest != "" && errors.Is(err, fs.ErrNotExist) && !strings.EqualFold(closest, filepath.Base(file)) { // err tells of letter case
			hint = fmt.Sprintf(" (there is a %s)", closest)
		}
		s.fail(location, "%v%s; correct this path, or test the file with definition = \"FILE\"", err, hint)
	}
	return source
}

// filler returns the look-up of DefinitionSubstitutions. An entry is worked
// out only if the definition uses it.
func (s scope) filler(entries *value.Node) func(string) (string, bool) {
	return func(name string) (string, bool) {
		if given, ok := s.lookUp(name); ok {
			return given, true
		}
		n := s.eval(entries.Get(name))
		return s.str(n), n != nil
	}
}

// parsed substitutes in the text, as CloudFormation does, and then decodes it.
func (s scope) parsed(t text, fill func(string) (string, bool)) *value.Node {
	t = s.expand(t, fill)
	if s.err != nil {
		return nil
	}
	parse := value.YAMLOptions{}.ParseTree
	if isJSON(t.String()) {
		t, parse = s.withBarePlaceholders(t), machine.ParseJSON
	}
	place := t.placer(s.source.Text)
	root, err := parse(t.String())
	if e, ok := errors.AsType[*value.SyntaxError](err); ok {
		s.fail(&value.Node{Span: place(value.Span{Start: e.Offset, End: e.Offset + 1})}, "the definition cannot be read: %s", e.Cause)
		return nil
	}
	return s.rebuilt(root, func(n *value.Node) { n.Span, n.KeySpan = place(n.Span), place(n.KeySpan) })
}

// withBarePlaceholders puts a placeholder for each made-up text that stands in JSON
// without quotes, where the real value must be a number, a list or an object.
func (s scope) withBarePlaceholders(t text) text {
	quoted, escaped := false, false
	for i, p := range t {
		if name := s.madeUp[p.s]; !quoted && p.computed && name != "" {
			t[i].s = "${" + name + "}"
		}
		for _, c := range []byte(p.s) {
			quoted, escaped = quoted != (c == '"' && !escaped), c == '\\' && !escaped
		}
	}
	return t
}

// filled substitutes in the keys and strings of a definition written as an object.
func (s scope) filled(root *value.Node, fill func(string) (string, bool)) *value.Node {
	if root == nil {
		s.fail(&value.Node{}, "the definition is AWS::NoValue")
		return nil
	}
	return s.rebuilt(root, func(n *value.Node) {
		n.Key = s.expand(text{{s: n.Key}}, fill).String()
		if truth, ok := oldBoolean(n); ok {
			n.Value = truth
		} else if str, ok := n.Value.(value.String); ok {
			n.Value = value.String(s.expand(text{{s: string(str)}}, fill).String())
		}
	})
}

// oldBoolean reads the words that are true and false in YAML 1.1, which CloudFormation follows.
func oldBoolean(n *value.Node) (truth value.Bool, ok bool) {
	words := []string{"yes", "Yes", "YES", "on", "On", "ON", "no", "No", "NO", "off", "Off", "OFF"}
	i := slices.Index(words, n.Text)
	return i < len(words)/2, n.Plain && n.Tag == "" && i >= 0
}

// rebuilt copies a tree, changing each node on the way. A stand-in that turns
// out to be a Task's whole Resource becomes a function's ARN.
func (s scope) rebuilt(n *value.Node, change func(*value.Node)) *value.Node {
	out := *n
	if !s.count(n, 1) {
		return &out
	}
	change(&out)
	if made := s.dynamic(out.AsString()); made != nil {
		out.Value = made
	}
	if name := out.AsString(); out.Key == "Resource" && !strings.HasPrefix(name, "arn:") && s.madeUp[name] != "" {
		out.Value = value.String(s.arn(lookupType("Lambda::Function"), name))
	}
	if len(n.Children) == 0 {
		return &out
	}
	return s.assemble(out, seq.Map(n.Children, func(child *value.Node) *value.Node { return s.rebuilt(child, change) }))
}

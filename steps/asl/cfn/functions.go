package cfn

import (
	"encoding/base64"
	"strconv"
	"strings"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// call evaluates one of CloudFormation's functions, written at the node at.
func (s scope) call(name string, arg, at *value.Node) *value.Node {
	switch name {
	case "Ref":
		return s.computed(s.ref(s.str(s.eval(arg)), at), at)
	case "Fn::GetAtt":
		return s.computed(s.getAtt(s.eval(arg), at), at)
	case "Fn::If":
		return s.eval(s.branch(at))
	case "Fn::Sub":
		return s.sub(arg, at)
	case "Fn::Join":
		return s.join(arg, at)
	case "Fn::FindInMap":
		return s.computed(valueOf(s.findInMap(arg)), at)
	case "Fn::Select":
		return s.selected(arg)
	case "Fn::Split":
		if len(arg.Children) != 2 {
			return s.fail(arg, "Fn::Split takes a delimiter and a text")
		}
		delimiter, whole := s.str(s.eval(arg.Children[0])), s.str(s.eval(arg.Children[1]))
		if !s.count(at, strings.Count(whole, delimiter)) {
			return nil
		}
		return s.computed(value.Strings(strings.Split(whole, delimiter)), at)
	case "Fn::ImportValue":
		return s.computed(s.imported(s.str(s.eval(arg))), at)
	case "Fn::GetStackOutput":
		return s.computed(s.standIn(s.str(s.eval(arg.Get("OutputName"))), true), at)
	case "Fn::Base64":
		return s.computed(value.String(base64.StdEncoding.EncodeToString([]byte(s.str(s.eval(arg))))), at)
	case "Fn::GetAZs":
		region := s.pseudo("AWS::Region")
		return s.computed(value.Strings([]string{region + "a", region + "b", region + "c"}), at)
	case "Fn::Length":
		return s.computed(value.Int(len(s.list(s.decided(arg)))), at)
	case "Fn::ToJsonString":
		if n := s.eval(arg); n != nil && s.spend(value.Size(n.Value, int(limit.Data.Max))) {
			return s.computed(value.String(value.JSON(n.Value)), at)
		}
		return nil
	case "Fn::Transform":
		in, root := s.include(arg)
		return s.computed(valueOf(in.eval(root)), at)
	}
	return s.fail(at, "cliplan cannot work out %s; write the value in its place, or move it to DefinitionSubstitutions and give it in substitutions", name)
}

func (s scope) list(n *value.Node) []*value.Node {
	if n != nil && n.Value.Kind() != value.ListKind {
		s.fail(n, "expected a list here, got %s", value.Describe(n.Value))
		return nil
	}
	return children(n)
}

func (s scope) join(arg, at *value.Node) *value.Node {
	if len(arg.Children) != 2 {
		return s.fail(arg, "Fn::Join takes a delimiter and a list")
	}
	var t text
	delimiter := s.text(s.eval(arg.Children[0]))
	for i, part := range s.list(s.eval(arg.Children[1])) {
		pieces := s.text(part)
		if !s.count(at, len(delimiter)+len(pieces)) {
			return nil
		}
		if i > 0 {
			t = append(t, delimiter...)
		}
		t = append(t, pieces...)
	}
	return s.joined(s.bounded(t), at)
}

func (s scope) sub(arg, at *value.Node) *value.Node {
	var variables *value.Node
	if arg.Value.Kind() == value.ListKind && len(arg.Children) == 2 {
		arg, variables = arg.Children[0], arg.Children[1]
	}
	return s.joined(s.expand(s.text(s.eval(arg)), func(name string) (string, bool) {
		if literal, ok := strings.CutPrefix(name, "!"); ok {
			return "${" + literal + "}", true
		}
		name = strings.TrimSpace(name)
		if variable := variables.Get(name); variable != nil {
			return s.str(s.eval(variable)), true
		}
		return s.str(s.computed(s.ref(name, at), at)), true
	}), at)
}

func (s scope) selected(arg *value.Node) *value.Node {
	if len(arg.Children) != 2 {
		return s.fail(arg, "Fn::Select takes an index and a list")
	}
	index := s.str(s.decided(arg.Children[0]))
	before := len(s.guesses)
	list := s.list(s.eval(arg.Children[1]))
	i, err := strconv.Atoi(index)
	switch {
	case err == nil && 0 <= i && i < len(list):
		return list[i]
	case len(s.guesses) > before && len(list) > 0:
		// A stand-in need not have as many parts as the real value.
		return list[len(list)-1]
	}
	return s.fail(arg, "Fn::Select has the index %s for a list of %d", index, len(list))
}

func (s scope) findInMap(arg *value.Node) *value.Node {
	if len(arg.Children) < 3 {
		return s.fail(arg, "Fn::FindInMap takes a mapping's name and two keys")
	}
	n := s.stack.template().Get("Mappings")
	for _, step := range arg.Children[:3] {
		key := s.str(s.decided(step))
		if n.Get(key) != nil {
			n = n.Get(key)
		} else if fallback := arg.Children[len(arg.Children)-1].Get("DefaultValue"); fallback != nil {
			return s.eval(fallback)
		} else if name := step.Get("Ref").AsString(); name != "" {
			return s.fail(step, "the mapping has no key %q; give %s one of %s with substitutions = { %q = \"...\" } in a plan, or --substitution %s=VALUE",
				key, name, value.Clip(strings.Join(keys(n), ", "), 200), name, name)
		} else {
			return s.fail(step, "the mapping has no key %q%s", key, lang.Suggest(key, keys(n)))
		}
	}
	return s.in(s.stack).eval(n)
}

// include reads the file of an AWS::Include transform, to be evaluated in the scope returned.
func (s scope) include(transform *value.Node) (scope, *value.Node) {
	location := s.eval(transform.Get("Parameters").Get("Location"))
	if name := transform.Get("Name").AsString(); name != "AWS::Include" || location == nil {
		return s, s.fail(transform, "the macro %q runs only on AWS; use the processed template, from `aws cloudformation get-template --template-stage Processed`", name)
	}
	source := s.read(location)
	if source == nil || !s.spend(len(source.Text)) {
		return s, nil
	}
	root, err := parse(source.Text, 0)
	if err != nil && s.err == nil {
		s.err = source.Diagnose(err)
	}
	return scope{s.resolver, s.stack, source}, root
}

package terraform

import (
	"io/fs"
	"strings"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// maxSteps ends the reading of locals that refer to themselves or double at each level.
const maxSteps = 100_000

// bytesPerStep makes long literals count, since each use copies them.
const bytesPerStep = 100

// A module holds what the references of one folder's .tf files stand for.
type module struct {
	dir     string
	entries []fs.DirEntry        // of dir
	names   map[string]lang.Expr // by reference, as printed: "local.retries"
	steps   int
	depth   int
}

func (m *module) declare(file *lang.Block) {
	for _, name := range []string{"path.module", "path.root", "path.cwd"} {
		m.names[name] = file.Quote(".")
	}
	for _, b := range file.Blocks {
		switch address := strings.Join(b.Labels, "."); {
		case b.Type == "locals":
			for _, s := range b.Settings {
				m.names["local."+s.Name] = s.Expr
			}
		case b.Type == "variable":
			m.names["var."+address] = setting(b, "default")
		case b.Type == "data" && b.Label() == "template_file":
			if read, ok := setting(b, "template").(*lang.Call); ok && read.Name == "file" && len(read.Args) == 1 {
				m.names["data."+address+".rendered"] = read.Call("templatefile", read.Args[0], setting(b, "vars"))
			}
		case b.Type == "resource" && b.Label() == "aws_lambda_function":
			m.names[address+".arn"] = arn(b, "lambda", "function")
		case b.Type == "resource" && b.Label() == "aws_sfn_activity":
			m.names[address+".id"] = arn(b, "states", "activity")
		}
	}
}

// arn makes up the ARN of something that a Task can have as its whole Resource.
func arn(b *lang.Block, service, noun string) lang.Expr {
	return b.Quote("arn:aws:" + service + ":" + machine.DefaultRegion + ":" + machine.DefaultAccount + ":" + noun + ":" + b.Labels[len(b.Labels)-1])
}

// follow returns what a reference stands for, or e itself.
func (m *module) follow(e lang.Expr) lang.Expr {
	for m.steps++; m.steps <= maxSteps; m.steps++ {
		if _, isReference := e.(*lang.Index); !isReference || m.names[lang.PrintExpr(e)] == nil {
			return e
		}
		e = m.names[lang.PrintExpr(e)]
	}
	return nil
}

// node returns the value of e, placed where e is, with a placeholder for each part that is not known.
func (m *module) node(e lang.Expr) *value.Node {
	if m.depth++; limit.Nesting.Check("", m.depth) != nil {
		m.steps += maxSteps
	}
	defer func() { m.depth-- }()
	n := &value.Node{Span: e.Where().Span}
	followed := m.follow(e)
	switch followed := followed.(type) {
	case *lang.Literal:
		m.steps += value.Size(followed.Value, int(limit.Data.Max)) / bytesPerStep
		return value.NodeOf(followed.Value, n.Span)
	case *lang.Template:
		var text strings.Builder
		for _, part := range followed.Parts {
			text.WriteString(value.Plain(m.node(part).Value))
		}
		n.Value = value.String(text.String())
	case *lang.List:
		n.SetElements(seq.Map(followed.Items, m.node))
	case *lang.Object:
		var members []*value.Node
		for _, item := range followed.Items {
			member := m.node(item.Value)
			member.Key, member.KeySpan = value.Plain(m.node(item.Key).Value), item.Key.Where().Span
			members = append(members, member)
		}
		n.SetMembers(members)
	case *lang.Call:
		if followed.Name == "merge" {
			m.merge(n, followed.Args)
		}
	}
	if n.Value == nil {
		n.Value = placeholder(e)
	}
	if followed != e && m.steps <= maxSteps { // its parts are written elsewhere, perhaps in another file
		return value.NodeOf(n.Value, n.Span)
	}
	return n
}

// placeholder names what is not known after its expression, less what no placeholder's name can hold.
func placeholder(e lang.Expr) value.String {
	const longest = 60
	name := strings.NewReplacer(`"`, "", "'", "", "`", "", "$", "", "{", "(", "}", ")", "\n", " ", ": ", ":").Replace(lang.PrintExpr(e))
	if _, isReference := e.(*lang.Index); !isReference {
		name = value.Clip(name, longest)
	}
	return value.String("${" + name + "}")
}

// merge leaves n without a value unless every part is an object.
func (m *module) merge(n *value.Node, parts []lang.Expr) {
	var members []*value.Node
	for _, part := range parts {
		object := m.node(part)
		if object.Value.Kind() != value.ObjectKind {
			return
		}
		members = append(members, object.Children...)
	}
	n.SetMembers(members)
}

// known returns the value of e, or nil if any part of it is not known.
func (m *module) known(e lang.Expr) value.Value {
	if e == nil {
		return nil
	}
	if v := m.node(e).Value; m.steps <= maxSteps && isKnown(v) {
		return v
	}
	return nil
}

func isKnown(v value.Value) bool { return !strings.Contains(value.JSON(v), "${") }

// text returns "" for anything but a known string.
func (m *module) text(e lang.Expr) string {
	return value.AsString(m.known(e))
}

// Package sfntest translates the files of other Step Functions test tools into
// plans: sfn-test's suites, mock files and projects, and the mock file of Step
// Functions Local. Every piece of a plan is placed in the original file, and
// each looser rule of those tools is spelt out in it. Nothing is judged here: the
// state_machine kind gives the verdict, and it gives AWS's.
package sfntest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

const rule lang.Rule = "asl/translation"

// A translation gathers the diagnostics of one call.
type translation struct {
	files *lang.Files
	diags hcl.Diagnostics
	split map[string][]string // see words
}

// words splits a list of keys once for all the cases.
func (t *translation) words(list string) []string {
	if t.split == nil {
		t.split = map[string][]string{}
	}
	if t.split[list] == nil {
		t.split[list] = strings.Fields(list)
	}
	return t.split[list]
}

// A node is a part of one of a project's several files, with the lang.Reader for
// that file. Look-ups on one that is not there find nothing.
type node struct {
	*value.Node
	source *lang.Source
	t      *translation
}

func (t *translation) parse(s *lang.Source) node {
	parse := value.YAMLOptions{}.ParseTree
	if strings.HasSuffix(strings.ToLower(s.Name), ".json") {
		parse = value.JSONOptions{}.ParseTree
	}
	root, err := parse(s.Text)
	if err != nil {
		t.diags = append(t.diags, s.Diagnose(err))
	}
	return node{root, s, t}
}

// read decodes a file; if it cannot be read, that is reported at from.
func (t *translation) read(path string, from lang.Place) node {
	s, err := t.files.Read(path, limit.PlanFile)
	if err != nil {
		t.diags = append(t.diags, lang.Errorf(from.Range(), rule, "%v", err))
		return node{t: t}
	}
	return t.parse(s)
}

func (n node) there() bool { return n.Node != nil }

func (n node) get(key string) node { return node{n.Get(key), n.source, n.t} }

func (n node) is(kind value.Kind) bool { return n.Is(kind) }

func (n node) reader() lang.Reader {
	return lang.Reader{Source: n.source, Rule: rule, Diags: &n.t.diags}
}

func (n node) at() lang.Place   { return n.reader().At(n.Node) }
func (n node) head() lang.Place { return n.reader().Head(n.Node) }
func (n node) data() lang.Expr  { return n.source.Data(n.Node) }
func (n node) text() string     { return n.reader().Text(n.Node) }
func (n node) flag() bool       { return n.reader().Flag(n.Node) }
func (n node) list() []node     { return n.beside(n.reader().List(n.Node)) }
func (n node) members() []node  { return n.beside(n.reader().Members(n.Node)) }

func (n node) errorf(format string, args ...any) { n.reader().Errorf(n.at(), format, args...) }
func (n node) warnf(format string, args ...any)  { n.reader().Warnf(n.at(), format, args...) }

func (t *translation) errorf(at lang.Place, format string, args ...any) {
	t.diags = append(t.diags, lang.Errorf(at.Range(), rule, format, args...))
}

func (n node) must(kind value.Kind, wanted string) bool { return n.reader().Must(n.Node, kind, wanted) }

// beside returns nodes for other parts of n's file.
func (n node) beside(parts []*value.Node) []node {
	return seq.Map(parts, func(part *value.Node) node { return node{part, n.source, n.t} })
}

// milliseconds returns a duration, or nil for none and for zero.
func (n node) milliseconds() lang.Expr {
	if !n.must(value.NumberKind, "a number of milliseconds") || n.Value.(value.Number).Float() <= 0 {
		return nil
	}
	return n.at().Quote(value.Duration(min(n.Value.(value.Number).Float(), 1e12) * 1e6).String())
}

// choice returns one of the choices, or fallback when there is none.
func (n node) choice(fallback string, choices ...string) string {
	return cmp.Or(n.reader().Choice(n.Node, choices...), fallback)
}

// keys is Reader.Object, with the keys as lists of words.
func (n node) keys(what, required, optional string) bool {
	return n.reader().Object(n.Node, what, n.t.words(required), n.t.words(optional)...)
}

// has reports whether n is an object with the required keys, whatever others it has.
func (n node) has(what, required string) bool {
	return n.reader().Has(n.Node, what, n.t.words(required)...)
}

// loose is keys for the places where sfn-test drops any other key. One that seems
// a misspelling is refused all the same, and the rest are warned of.
func (n node) loose(what, required, optional string) bool {
	before, known := len(n.t.diags), n.t.words(required+" "+optional)
	missing := slices.DeleteFunc(slices.Clone(known), func(key string) bool { return key == "description" || key == "version" || n.get(key).there() })
	for _, member := range n.members() {
		if slices.Contains(known, member.Key) {
			continue
		}
		if meant := lang.Misspelt(member.Key, missing); meant != "" {
			n.t.errorf(member.head(), "%s has no key %q; did you mean %q?", what, member.Key, meant)
		} else {
			n.reader().Warnf(member.head(), "%s has no key %q, so it has no effect", what, value.Clip(member.Key, 60))
		}
	}
	return !n.t.diags[before:].HasErrors() && n.has(what, required)
}

// set gives a block a setting, unless there is no value for it.
func set(b *lang.Block, name string, e lang.Expr) {
	if e != nil {
		b.Set(name, e)
	}
}

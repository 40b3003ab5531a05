// Package script runs Claude Code Workflow scripts as their own runtime does, on
// an embedded engine and a virtual clock. Compile refuses what the runtime would
// refuse at launch; Run asks a Host for each agent's answer and returns a Trace.
// It knows nothing of plans. Traps that do not stop a launch are found by lint.
package script

import (
	"errors"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/dop251/goja/ast"
	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script/js"
	"cliplan/steps/workflow/script/syntax"
)

// The runtime's own bounds, which a user cannot raise.
const (
	MaxBytes       = 524_288
	MaxAgents      = 1_000
	MaxConcurrency = 256
)

// reserved begins the names that the runtime keeps for itself, so no script can
// collide with the ones that instrument adds.
const reserved = "__wRg$"

// A Script is a parsed file. It is safe for concurrent use.
type Script struct {
	Source *lang.Source
	Tree   *syntax.Tree // nil if the file is not JavaScript
	Meta   *value.Node  // nil if it is missing or no object
	Points []Point

	text     *edited
	counters int
	tails    map[int]bool // offsets of the agent calls that are the whole body of an arrow function
	code     js.Code
	program  js.Program
	parts    []*part
	usings   []value.Span // those that instrument could not rewrite
	schemas  knownSchemas
}

// Name returns meta.name.
func (s *Script) Name() string { return string(s.Meta.Get("name").Value.(value.String)) }

// Compile prepares a script. The diagnostics are the reasons for which the runtime
// would not start it, and if there are any, the script is only good for lint.
func Compile(source *lang.Source) (*Script, hcl.Diagnostics) {
	go prelude.compiled() // compiled on another core while the plan is checked; Run gets its error
	s := &Script{Source: source}
	if len(source.Text) > MaxBytes {
		return s, hcl.Diagnostics{lang.Errorf(source.Range(value.Span{}), "workflow/size",
			"the script has %d bytes and the runtime takes %d at most; pass data in args, or split it with workflow()", len(source.Text), MaxBytes)}
	}
	tree, mistake := syntax.Parse(source)
	if mistake != nil {
		first := -1
		if len(tree.Foreign) > 0 && tree.Foreign[0].Form == syntax.Export {
			first = 0 // presumably meta's
		}
		return s, append(refuseForeign(tree, first), syntaxError(source, mistake.Offset, mistake.Cause))
	}
	meta, export, diags := readMeta(tree)
	s.Tree, s.Meta = tree, meta
	diags = append(diags, refuseForeign(tree, export)...)
	for _, n := range tree.Nodes {
		if name, ok := n.(*ast.Identifier); ok && strings.HasPrefix(string(name.Name), reserved) {
			diags = append(diags, lang.Errorf(tree.Range(n), "workflow/reserved-name", "names that begin with %s belong to the runtime; rename this one", reserved))
		}
	}
	s.instrument()
	s.parts, s.program.Load = partsFor(s.text.Text), s.load
	if d := s.assemble(); d != nil {
		diags = append(diags, d)
	}
	return s, lang.Sorted(diags)
}

// assemble makes the bytecode. The engine finds the mistakes that the parser lets
// through, such as a name declared twice or a bad regular expression.
func (s *Script) assemble() *hcl.Diagnostic {
	var err error
	s.code, err = js.Compile(fileName, syntax.Prefix+s.text.Text+syntax.Suffix)
	if e, ok := errors.AsType[*js.Error](err); ok {
		return syntaxError(s.Source, s.offset(e.Line, e.Column), e.Message)
	} else if err != nil {
		return syntaxError(s.Source, 0, err.Error())
	}
	return nil
}

func refuseForeign(t *syntax.Tree, except int) (diags hcl.Diagnostics) {
	for i, f := range t.Foreign {
		at := t.Source.Range(f.Span)
		switch {
		case i == except:
		case f.Form == syntax.Export:
			diags = append(diags, lang.Errorf(at, "workflow/export", "a script exports only meta; drop this export, and write the body at the top level, where await and return work"))
		case f.Form == syntax.StaticImport, f.Form == syntax.DynamicImport:
			diags = append(diags, lang.Errorf(at, "workflow/import", "a script cannot import modules; copy the code in, or have an agent do the work"))
		case f.Form == syntax.ImportMeta:
			diags = append(diags, lang.Errorf(at, "workflow/import", "a script has no import.meta; pass paths in args"))
		case f.Form == syntax.AwaitUsing:
			diags = append(diags, lang.Errorf(at, "workflow/syntax", "the runtime refuses `await using`; clean up in a finally block"))
		}
	}
	return diags
}

// typeScript matches a line with the place of a syntax error marked by a NUL.
var typeScript = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:(?:const|let|var) +[\w$]+|[(,] *[\w$]+\??|\)) *\x00: *[\w{\[(]|\x00(?:as|satisfies) +\w|^\s*(?:export +)?\x00?(?:interface|type|enum|declare) +\x00?\w|[\w)\]]\x00![.;)]`)
})

func syntaxError(source *lang.Source, at int, cause string) *hcl.Diagnostic {
	if d := source.Garbled(); d != nil {
		return lang.Errorf(*d.Subject, "workflow/syntax", "%s", d.Summary)
	}
	line, start := source.Line(source.Pos(at).Line)
	column := min(at-start, len(line))
	place := source.Range(wordAt(source.Text, at))
	if typeScript().MatchString(line[:column] + "\x00" + line[column:]) {
		return lang.Errorf(place, "workflow/typescript", "this is TypeScript, and a script is plain JavaScript; remove the types")
	}
	if strings.TrimSpace(source.Text[at:]) == "" {
		cause = "the file ends before a bracket, string or comment is closed"
	} else if strings.ContainsRune(cause, utf8.RuneError) { // the engine garbles a keyword that it expects
		cause = "unexpected token"
	}
	return lang.Errorf(place, "workflow/syntax", "syntax error: %s", strings.ToLower(cause[:1])+cause[1:])
}

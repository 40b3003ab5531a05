// Package syntax reads a Workflow script into a tree whose nodes know their
// parents, their place in the file and the declarations that their names refer
// to. Module syntax, which a script may not use, is noted and mended so that the
// rest can still be read. Running and judging the script are other packages' jobs.
package syntax

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"cliplan/lang"
	"cliplan/lang/value"
)

// Prefix and Suffix make a script's text the inside of an async function.
const (
	Prefix = "(async function(){'use strict';\n"
	Suffix = "\n})"
)

// A Tree is a parsed script.
type Tree struct {
	Source *lang.Source
	// Text is the source with its foreign syntax mended. No offset has moved.
	Text    string
	Foreign []Foreign
	Root    *ast.FunctionLiteral // wraps the script
	Body    []ast.Statement
	Nodes   []ast.Node // every node of Body, each before its children

	parents  map[ast.Node]ast.Node
	code     []byte // Text with comments blanked and the text of literals filled in
	bindings func() map[*ast.Identifier]*Binding
}

// Foreign is a piece of syntax that the inside of a function cannot hold, or that
// the parser lacks.
type Foreign struct {
	Form Form
	Span value.Span
}

// A Form is a kind of foreign syntax.
type Form uint8

// The foreign forms.
const (
	Export Form = iota
	StaticImport
	DynamicImport
	ImportMeta
	AwaitUsing
	Using
)

// An Error is a mistake that cannot be mended.
type Error struct {
	Offset int
	Cause  string
}

// mendings are tried where the parser stops. The first group is replaced by
// text that parses, padded to the same length.
var mendings = sync.OnceValue(func() []mending {
	return []mending{
		{Export, regexp.MustCompile(`^(export\s*(?:\{[^}]*\}|\*(?:\s*as\s+\w+)?)(?:\s*from\s*['"][^'"\n]*['"])?)`), ""},
		{Export, regexp.MustCompile(`^(export\s+default)\s+(?:async\s+)?(?:function[\s*]+|class\s+)[\w$]`), ""},
		{Export, regexp.MustCompile(`^(export\s+default)\b`), ";void"},
		{Export, regexp.MustCompile(`^(export)\b`), ""},
		{DynamicImport, regexp.MustCompile(`^(import)\s*\(`), "Object"},
		{ImportMeta, regexp.MustCompile(`^(import\s*\.\s*meta)`), "Object"},
		{StaticImport, regexp.MustCompile(`^(import\b[^'";()]*['"][^'"\n]*['"](?:\s*(?:with|assert)\s*\{[^}]*\})?)`), ""},
		{AwaitUsing, regexp.MustCompile(`^(await +using) +[\w$]`), "const"},
		{Using, regexp.MustCompile(`^(using) +[\w$]`), "const"},
	}
})

type mending struct {
	form    Form
	pattern *regexp.Regexp
	with    string
}

// mostMendings bounds the passes over a file that is plainly an ordinary module.
const mostMendings = 40

// Parse reads a script. With an error, only Source, Text and Foreign are set.
func Parse(source *lang.Source) (*Tree, *Error) {
	t := &Tree{Source: source, Text: source.Text}
	if strings.HasPrefix(t.Text, "#!") {
		t.Text = "//" + t.Text[2:]
	}
	if at := skipComments(t.Text, 0); strings.HasPrefix(t.Text[at:], "export const ") {
		t.replace(Export, at, at+len("export"), "") // the usual start, which spares a pass
	}
	for {
		err := t.parse()
		if err == nil {
			return t, t.index()
		}
		if len(t.Foreign) >= mostMendings || !t.mend(err.Offset) {
			return t, err
		}
	}
}

func (t *Tree) parse() *Error {
	program, err := parser.ParseFile(nil, "", Prefix+t.Text+Suffix, parser.IgnoreRegExpErrors, parser.WithDisableSourceMaps)
	if list, ok := errors.AsType[parser.ErrorList](err); ok {
		at := list[0].Offset - len(Prefix)
		cause := list[0].Message
		if strings.Contains(cause, "nesting depth") {
			cause = nestedTooDeeply
		}
		return &Error{min(max(at, 0), len(t.Text)), cause}
	} else if err != nil {
		return &Error{0, err.Error()}
	}
	if only, ok := program.Body[0].(*ast.ExpressionStatement); ok && len(program.Body) == 1 {
		if t.Root, ok = only.Expression.(*ast.FunctionLiteral); ok {
			t.Body = t.Root.Body.List[1:]
			return nil
		}
	}
	return &Error{0, "A closing brace has no opening one"}
}

func (t *Tree) mend(at int) bool {
	// The parser takes `using` for a name, and stops at the one after it.
	if before, ok := strings.CutSuffix(strings.TrimRight(t.Text[:at], " "), "using"); ok {
		at = len(before)
		if before, ok = strings.CutSuffix(strings.TrimRight(before, " "), "await"); ok {
			at = len(before)
		}
	}
	for _, m := range mendings() {
		if found := m.pattern.FindStringSubmatchIndex(t.Text[at:]); found != nil {
			t.replace(m.form, at, at+found[3], m.with)
			return true
		}
	}
	return false
}

func (t *Tree) replace(form Form, start, end int, with string) {
	t.Foreign = append(t.Foreign, Foreign{form, value.Span{Start: start, End: end}})
	t.Text = t.Text[:start] + with + Blank(t.Text[start+len(with):end]) + t.Text[end:]
}

// Blank returns as many bytes of white space as text has, with the same lines.
func Blank(text string) string {
	blank := []byte(text)
	for i, b := range blank {
		if b != '\n' {
			blank[i] = ' '
		}
	}
	return string(blank)
}

// skipComments returns the offset of the first token at or after at.
func skipComments(text string, at int) int {
	for {
		at = len(text) - len(strings.TrimLeft(text[at:], " \t\r\n"))
		n := commentLength(text[at:])
		if n == 0 {
			return at
		}
		at += n
	}
}

// commentLength measures the comment that text starts with, if any.
func commentLength(text string) int {
	end := 0
	switch {
	case strings.HasPrefix(text, "//"):
		end = strings.IndexAny(text, "\r\n\u2028\u2029")
	case strings.HasPrefix(text, "/*"):
		if end = strings.Index(text[2:], "*/"); end >= 0 {
			end += 4
		}
	}
	if end < 0 {
		return len(text)
	}
	return end
}

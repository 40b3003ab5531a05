package lang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"cliplan/lang/phrase"
	"cliplan/lang/value"
)

// ParseHCL reads a source as a file of HCL. The block is nil if it does not parse.
func ParseHCL(s *Source) (*Block, hcl.Diagnostics) { return parseHCL(s, pieceSize) }

func parseHCL(s *Source, pieceSize int) (*Block, hcl.Diagnostics) {
	c := converter{source: s, text: s.Text}
	scan := scanner{text: s.Text, stack: []scanFrame{{body: true}}, pieceSize: pieceSize}
	if !c.scanned(&scan) {
		return nil, c.diags
	}
	var file *Block
	if len(scan.cuts) > 0 {
		file, c.diags = parsePieces(s, scan.cuts)
	}
	// A mistake is best explained by the whole text, if that can be afforded.
	if file == nil && (len(c.diags) == 0 || affordable(2*scan.tokens)) {
		c.diags = nil
		file = c.file()
	}
	if file == nil {
		if d := s.Garbled(); d != nil {
			return nil, hcl.Diagnostics{d}
		}
	}
	return file, c.diags
}

func (c *converter) file() *Block {
	file, diags := hclsyntax.ParseConfig([]byte(c.text), c.source.Name, hcl.InitialPos)
	if !c.parsed(diags) {
		return nil
	}
	root := &Block{Place: c.source.At(value.Span{})}
	c.body(root, file.Body.(*hclsyntax.Body))
	return root
}

// ParseExpr reads a source as one HCL expression, which is nil if it does not parse.
func ParseExpr(s *Source) (Expr, hcl.Diagnostics) {
	c := converter{source: s, text: s.Text}
	if !c.withinLimits(inCode) {
		return nil, c.diags
	}
	parsed, diags := hclsyntax.ParseExpression([]byte(s.Text), s.Name, hcl.InitialPos)
	if !c.parsed(diags) {
		return nil, c.diags
	}
	e := c.expr(parsed)
	return e, c.diags
}

// ParseTemplate reads a source as a template, which is nil if it does not parse.
func ParseTemplate(s *Source) (Expr, hcl.Diagnostics) {
	return parseTemplate(s.Text, s.At(value.Span{End: len(s.Text)}))
}

// parseTemplate reads text, which stands for the YAML scalar at a place, as a template.
func parseTemplate(text string, at Place) (Expr, hcl.Diagnostics) {
	c := converter{source: at.Source, text: text}
	if i := strings.Index(at.Text(), text); i >= 0 {
		c.shift = at.Span.Start + i
	} else {
		c.whole = &at // escapes or folding hide where its parts are
	}
	if !c.withinLimits(inTemplate) {
		return nil, c.diags
	}
	parsed, diags := hclsyntax.ParseTemplate([]byte(text), at.Source.Name, hcl.InitialPos)
	if !c.parsed(diags) {
		return nil, c.diags
	}
	var e Expr
	if t, ok := parsed.(*hclsyntax.TemplateExpr); ok {
		e = c.template(t)
	} else {
		e = c.expr(parsed)
	}
	return e, c.diags
}

// A converter turns the HCL parser's tree for text into this package's.
type converter struct {
	source *Source
	text   string
	shift  int    // of text within source
	whole  *Place // if set, where everything is placed
	diags  hcl.Diagnostics

	depth  int
	quoted bool // inside a template with backslash escapes
}

func (c *converter) span(start, end int) Place {
	if c.whole != nil {
		return *c.whole
	}
	within := func(at int) int { return min(max(c.shift+min(at, len(c.text)), 0), len(c.source.Text)) }
	return c.source.At(value.Span{Start: within(start), End: within(max(start, end))})
}

func (c *converter) place(r hcl.Range) Place { return c.span(r.Start.Byte, r.End.Byte) }

func (c *converter) slice(r hcl.Range) string {
	return c.text[r.Start.Byte:max(r.Start.Byte, r.End.Byte)]
}

// parsed records the parser's diagnostics in cliplan's wording, and reports whether there were none.
func (c *converter) parsed(diags hcl.Diagnostics) bool {
	lastLine := 0
	for _, d := range diags {
		at := *cmp.Or(d.Subject, &hcl.Range{})
		if at.Start.Line == lastLine { // what follows on a broken line is an echo
			continue
		}
		lastLine = at.Start.Line
		c.diags = append(c.diags, c.source.syntaxError(c.place(at).Span, explain(d, c.text[min(at.Start.Byte, len(c.text)):])))
	}
	return len(diags) == 0
}

// explain words a syntax error, with the cure for those that users often make.
// The text at the error is rest.
func explain(d *hcl.Diagnostic, rest string) string {
	switch {
	case d.Summary == "Invalid escape sequence" && !strings.HasPrefix(strings.ToLower(rest), `\u`):
		escape := strings.TrimSuffix(value.Clip(rest, 2), value.Ellipsis)
		return escape + ` is not an escape in a quoted string; write \` + escape + " for a backslash, or use a heredoc"
	case d.Summary == "Invalid escape sequence":
		return strings.ToLower(d.Detail[:1]) + strings.TrimSuffix(d.Detail[1:], ".") + `; for a backslash, write \\`
	case d.Summary == "Argument or block definition required":
		return "expected a setting, such as name = value, or a block, such as name { ... }"
	case d.Summary == "Invalid template control keyword" || d.Summary == "Invalid template directive":
		return "%{ starts a template directive such as %{ if }; write %%{ for the characters themselves"
	case strings.HasPrefix(rest, ",") && (d.Summary == "Invalid single-argument block definition" || d.Summary == "Unexpected comma after argument"):
		return "a block takes one setting on each line, with no commas between them"
	case d.Summary == "Invalid expression" && strings.HasPrefix(rest, "<<"):
		return "a heredoc starts with <<NAME, without quotes, and nothing may follow on that line, not even a space"
	case d.Summary == "Extra characters after interpolation expression":
		return "${ starts an expression, which must end here with }; write $${ for the characters themselves"
	}
	return strings.ToLower(d.Summary[:1]) + d.Summary[1:] + ". " + phrase.OneLine(d.Detail)
}

func (c *converter) body(b *Block, body *hclsyntax.Body) {
	b.Settings = make([]*Setting, 0, len(body.Attributes))
	for name, attr := range body.Attributes {
		b.Settings = append(b.Settings, &Setting{Place: c.place(attr.NameRange), Name: name, Expr: c.expr(attr.Expr)})
	}
	slices.SortFunc(b.Settings, func(x, y *Setting) int { return x.Span.Start - y.Span.Start })
	for _, block := range body.Blocks {
		c.body(b.Add(c.place(block.DefRange()), block.Type, block.Labels...), block.Body)
	}
}

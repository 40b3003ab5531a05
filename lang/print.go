package lang

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"cliplan/lang/value"
)

// Print returns a file block as formatted HCL that means the same.
func Print(file *Block) []byte {
	var p printer
	if p.comment(file.Comment); file.Comment != "" {
		p.WriteString("\n")
	}
	p.body(file, 0)
	return Format([]byte(p.String()))
}

// Format lays out HCL that parses in the standard way.
func Format(text []byte) []byte { return hclwrite.Format(text) }

// PrintExpr returns an expression as HCL on one line.
func PrintExpr(e Expr) string {
	p := printer{flat: true}
	p.expr(e, 0)
	return p.String()
}

// lineWidth is the length past which a list or an object gets a line for each part.
const lineWidth = 90

// A printer leaves indentation and alignment to Format.
type printer struct {
	strings.Builder
	flat bool
	stop int // if set, the length past which a flat printer may give up
}

func (p *printer) comment(text string) {
	for line := range strings.Lines(text) {
		p.WriteString(strings.TrimSpace("# "+strings.ReplaceAll(line, "\r", " ")) + "\n")
	}
}

func (p *printer) body(b *Block, depth int) {
	for _, s := range b.Settings {
		p.comment(s.Comment)
		p.WriteString(s.Name + " = ")
		p.expr(s.Expr, 2*depth+len(s.Name)+3)
		p.WriteString("\n")
	}
	for i, inner := range b.Blocks {
		if spacious := depth < 2 && (i == 0 || depth == 0 || oneLine(inner) == "" || oneLine(b.Blocks[i-1]) == ""); spacious && i+len(b.Settings) > 0 {
			p.WriteString("\n")
		}
		p.comment(inner.Comment)
		if line := oneLine(inner); line != "" {
			p.WriteString(line + "\n")
			continue
		}
		p.WriteString(headerOf(inner) + " {\n")
		p.body(inner, depth+1)
		p.WriteString("}\n")
	}
}

func headerOf(b *Block) string {
	text := b.Type
	for _, label := range b.Labels {
		text += ` "` + escape(strings.ToValidUTF8(label, "\uFFFD")) + `"`
	}
	return text
}

// oneLine returns a block that is empty or has one short setting, and else "".
func oneLine(b *Block) string {
	switch {
	case len(b.Blocks) > 0 || len(b.Settings) > 1:
		return ""
	case len(b.Settings) == 0:
		return headerOf(b) + " {}"
	}
	start := headerOf(b) + " { " + b.Settings[0].Name + " = "
	if text, ok := fits(b.Settings[0].Expr, len(start)); ok && b.Settings[0].Comment == "" {
		return start + text + " }"
	}
	return ""
}

func fits(e Expr, column int) (string, bool) {
	p := printer{flat: true, stop: lineWidth}
	p.expr(e, 0)
	return p.String(), column+p.Len() <= lineWidth
}

// expr prints e, which starts at about the given column.
func (p *printer) expr(e Expr, column int) {
	if p.stop > 0 && p.Len() > p.stop {
		return
	}
	if !p.flat {
		if text, ok := fits(e, column); ok {
			p.WriteString(text)
			return
		}
	}
	switch e := e.(type) {
	case *Literal:
		p.literal(e.Value, column)
	case *Name:
		if e.Name != SplatName {
			p.WriteString(e.Name)
		}
	case *Index:
		p.operand(e.Of)
		if key, ok := LiteralText(e.Key); ok && value.IsIdentifier(key) {
			p.WriteString("." + key)
		} else {
			p.WriteString("[" + PrintExpr(e.Key) + "]")
		}
	case *Call:
		p.WriteString(e.Name + "(")
		for i, arg := range e.Args {
			p.WriteString(strings.Repeat(", ", min(i, 1)))
			p.expr(arg, column+len(e.Name))
		}
		if e.Spread {
			p.WriteString(" ...")
		}
		p.WriteString(")")
	case *List:
		p.list(len(e.Items), func(i int) Expr { return e.Items[i] }, column)
	case *Object:
		p.object(len(e.Items), func(i int) Item { return e.Items[i] }, column)
	case *Template:
		p.WriteString(`"` + templateText(e) + `"`)
	case *For:
		p.loop(e)
	case *Splat:
		p.operand(e.Of)
		p.WriteString("[*]" + PrintExpr(e.Each))
	case *Conditional:
		p.operand(e.If)
		p.WriteString(" ? " + PrintExpr(e.Then) + " : " + PrintExpr(e.Else))
	case *Operation:
		if e.Left != nil {
			p.operand(e.Left)
			p.WriteString(" " + e.Op + " ")
			p.operand(e.Right)
		} else if _, literal := e.Right.(*Literal); literal && e.Op == "-" {
			p.WriteString("-(" + PrintExpr(e.Right) + ")") // -0.50 would be a number as written, not a computed one
		} else {
			p.WriteString(e.Op)
			p.operand(e.Right)
		}
	}
}

func (p *printer) operand(e Expr) {
	text := PrintExpr(e)
	switch e.(type) {
	case *Conditional, *Operation, *Splat:
		text = "(" + text + ")"
	}
	p.WriteString(text)
}

func (p *printer) literal(v value.Value, column int) {
	switch v := v.(type) {
	case value.String:
		if utf8.ValidString(string(v)) {
			p.WriteString(`"` + escape(string(v)) + `"`)
		} else {
			fmt.Fprintf(p, "base64decode(%q)", base64.StdEncoding.EncodeToString([]byte(v)))
		}
	case value.List:
		p.list(len(v), func(i int) Expr { return Place{}.Literal(v[i]) }, column)
	case *value.Object:
		members := v.Members()
		p.object(len(members), func(i int) Item { return Place{}.Item(members[i].Key, Place{}.Literal(members[i].Value)) }, column)
	default:
		p.WriteString(value.JSON(v))
	}
}

// innerColumn estimates where the parts of a broken list or object start.
func innerColumn(column int) int { return min(column, 10) + 2 }

func (p *printer) list(n int, item func(int) Expr, column int) {
	p.WriteString("[")
	for i := 0; i < n && (p.stop == 0 || p.Len() <= p.stop); i++ {
		if !p.flat {
			p.WriteString("\n")
		} else if i > 0 {
			p.WriteString(", ")
		}
		if p.expr(item(i), innerColumn(column)); !p.flat {
			p.WriteString(",")
		}
	}
	if !p.flat && n > 0 {
		p.WriteString("\n")
	}
	p.WriteString("]")
}

func (p *printer) object(n int, item func(int) Item, column int) {
	gap, between := "\n", "\n"
	if p.flat {
		gap, between = " ", ", "
	}
	if n == 0 {
		gap = ""
	}
	p.WriteString("{" + gap)
	for i := 0; i < n && (p.stop == 0 || p.Len() <= p.stop); i++ {
		member := item(i)
		key, literal := LiteralText(member.Key)
		switch {
		case !literal || !utf8.ValidString(key):
			key = "(" + PrintExpr(member.Key) + ")"
		case !value.IsIdentifier(key) || slices.Contains([]string{"for", "null", "true", "false"}, key):
			key = PrintExpr(member.Key)
		}
		p.WriteString(strings.Repeat(between, min(i, 1)) + key + " = ")
		p.expr(member.Value, innerColumn(column)+len(key)+3)
	}
	p.WriteString(gap + "}")
}

func (p *printer) loop(e *For) {
	head := "for " + strings.TrimPrefix(e.KeyName+", "+e.ValueName, ", ") + " in " + PrintExpr(e.Over) + " : "
	tail := PrintExpr(e.Value)
	if e.Group {
		tail += " ..."
	}
	if e.If != nil {
		tail += " if " + PrintExpr(e.If)
	}
	switch {
	case e.Join:
		p.WriteString(`join("", [` + head + tail + "])")
	case e.Key == nil:
		p.WriteString("[" + head + tail + "]")
	default:
		p.WriteString("{ " + head + PrintExpr(e.Key) + " => " + tail + " }")
	}
}

func templateText(t *Template) string {
	var b strings.Builder
	pending := ""
	for _, part := range t.Parts {
		if text, ok := LiteralText(part); ok && utf8.ValidString(text) {
			pending += text
			continue
		}
		text := escape(pending)
		if before, ok := strings.CutSuffix(text, "$"); ok { // it would escape the interpolation
			text = before + `\u0024`
		}
		b.WriteString(text + "${" + PrintExpr(part) + "}")
		pending = ""
	}
	if len(t.Parts) == 1 && b.Len() > 0 { // alone, the interpolation would keep its type
		b.WriteString(`${""}`)
	}
	return b.String() + escape(pending)
}

// escape returns the inside of a quoted HCL string for text.
func escape(text string) string {
	var b strings.Builder
	for i, r := range text {
		switch rest := text[i:]; {
		case strings.ContainsRune("\n\r\t\"\\", r):
			b.WriteString(`\` + string(`nrt"\`[strings.IndexRune("\n\r\t\"\\", r)]))
		case strings.HasPrefix(rest, "${") || strings.HasPrefix(rest, "%{"):
			b.WriteString(rest[:1] + rest[:1])
		case (r == '$' || r == '%') && strings.HasPrefix(strings.TrimLeft(rest[:min(len(rest), 64)], "$%"), "{"),
			r <= 0xffff && !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

package manual

import (
	"slices"

	"cliplan/eval/expr"
	"cliplan/eval/fn"
	"cliplan/eval/match"
	"cliplan/lang/limit"
	"cliplan/lang/seq"
)

// Matchers returns the page of the matchers.
func Matchers() *Page {
	p := &Page{Name: "matchers"}
	p.Heading(1, "Matchers")
	p.Say("In `expect`, a plain value must be equal: of the same type, numbers by exact value, text byte for byte, key order ignored. A matcher may stand at any depth instead.")
	p.functions(match.Functions())
	return p
}

// Functions returns the page of the functions.
func Functions() *Page {
	p := &Page{Name: "functions"}
	p.Heading(1, "Functions")
	p.Say("Try any of them with `cliplan eval`. In a YAML plan, a tag calls one too: `!data rows.csv`.")
	all := expr.Declarations()[len(match.Functions()):]
	for len(all) > 0 {
		n := slices.IndexFunc(all, func(f fn.Function) bool { return f.Section != all[0].Section })
		if n < 0 {
			n = len(all)
		}
		p.Heading(2, all[0].Section)
		p.functions(all[:n])
		all = all[n:]
	}
	return p
}

func (p *Page) functions(functions []fn.Function) {
	var rows [][]string
	for _, f := range functions {
		rows = append(rows, []string{code(f.Signature()), f.Doc + " Example: " + code(f.Example)})
	}
	p.Table([]string{"Call", "Meaning"}, rows)
}

// Function returns the page of one function or matcher.
func Function(f *fn.Function) *Page {
	p := &Page{Name: f.Name}
	p.Heading(1, code(f.Signature()))
	p.Say(f.Doc)
	p.Code("hcl", f.Example)
	return p
}

// Limits returns the page of the limits.
func Limits() *Page {
	p := &Page{Name: "limits"}
	p.Heading(1, "Limits")
	p.Say("Input past a limit is refused, with the limit's name. Any command takes `--limit NAME=VALUE`.")
	rows := seq.Map(limit.All, func(l *limit.Limit) []string { return []string{code(l.Name), l.String(), l.Doc} })
	p.Table([]string{"Limit", "Default", "Bounds"}, rows)
	return p
}

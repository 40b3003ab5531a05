package script

import (
	"slices"

	"github.com/dop251/goja/ast"

	"cliplan/lang/value"
	"cliplan/steps/workflow/script/syntax"
)

// The engine lacks `using`. The parser has mended it to `const`, and the block
// around it is put in a try that disposes of what was declared: see parts/dispose.js.
const (
	newScope   = reserved + "u"
	scope      = reserved + "d"
	enterScope = "const " + scope + "=" + newScope + "();try{"
	leaveScope = "}catch(e){" + scope + ".fail(e)}finally{" + scope + ".end()}"
)

// usings returns the places of a script's `using` keywords.
func usings(t *syntax.Tree) (places []value.Span) {
	for _, f := range t.Foreign {
		if f.Form == syntax.Using {
			places = append(places, f.Span)
		}
	}
	return places
}

// dispose handles the `using` declarations among the statements of a block, whose inside is from start to end.
func (in *instrumenter) dispose(statements []ast.Statement, start, end int, lineBreak string) {
	before := len(in.usings)
	for _, statement := range statements {
		declaration, ok := statement.(*ast.LexicalDeclaration)
		if !ok {
			continue
		}
		if i := slices.IndexFunc(in.usings, func(s value.Span) bool { return s.Start == syntax.Offset(declaration.Idx) }); i >= 0 {
			in.usings = slices.Delete(in.usings, i, i+1)
			for _, b := range declaration.List {
				if b.Initializer != nil {
					in.inserts = append(in.inserts, insert{at: in.Tree.Start(b.Initializer), text: scope + ".resource="})
				}
			}
		}
	}
	if len(in.usings) < before {
		in.inserts = append(in.inserts, insert{at: start, text: enterScope}, insert{at: end, text: lineBreak + leaveScope})
	}
}

package eval

import (
	"fmt"
	"slices"
	"strings"

	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/value"
)

// selfFields returns the result fields that an assert's condition reads. A field
// with a computed name counts as "".
func selfFields(assert *lang.Block) []string {
	var fields []string
	if condition := assert.Setting("condition"); condition != nil {
		lang.Walk(condition.Expr, func(e lang.Expr) {
			if index, ok := e.(*lang.Index); ok {
				if name, ok := index.Of.(*lang.Name); ok && name.Name == "self" {
					field, _ := lang.LiteralText(index.Key)
					fields = append(fields, field)
				}
			}
		})
	}
	return fields
}

// asserts reports whether an assert that is written in owner is checked on n. As
// with expectations, that is the innermost block with the fields that it reads.
func (n *node) asserts(owner *node, assert *lang.Block) bool {
	fields := selfFields(assert)
	if len(fields) == 0 {
		return n == owner
	}
	lacks := func(s *lang.Schema) bool {
		return slices.ContainsFunc(fields, func(field string) bool { return field != "" && s.Field(field) == nil })
	}
	for s := n.schema().Child; s != nil && n.inner != nil; s = s.Child {
		if !lacks(s) {
			return false
		}
	}
	return !lacks(n.schema())
}

// A reading is an assert's use of a result inside its own block.
type reading struct {
	assert *lang.Block
	on     *node
}

func (p *Program) checkAssert(f frame, n *node, assert *lang.Block) {
	result := &self{}
	for s := n.schema(); s != nil; s = s.Child {
		result.fields = append(result.fields, s.Result...)
	}
	edges, reported := len(n.needs), len(p.diags)
	p.checkBlock(f.with("self", result), layer{assert, n})
	if condition := assert.Setting("condition"); condition != nil && value.Equal(value.Bool(true), fixed(condition.Expr)) {
		p.failIn(n, condition.Expr, "nothing-checked", "this condition is always true, so it checks nothing")
	}
	if condition := assert.Setting("condition"); condition != nil && canCompare(condition.Expr) {
		p.failIn(n, condition.Expr, "nothing-checked", "can() is true whenever the comparison can be made, even if that is false; write try(..., false)")
	}
	if n.asserts(n, assert) { // so it is checked after the children, and may read them
		kept := n.needs[:edges]
		for _, edge := range n.needs[edges:] {
			if edge.on != n && n.holds(edge.on) {
				edge.on.referenced = true
				n.afterwards = append(n.afterwards, reading{assert, edge.on})
			} else {
				kept = append(kept, edge)
			}
		}
		n.needs = kept
		return
	}
	applies := false
	n.walk(func(inner *node) { applies = applies || inner.asserts(n, assert) })
	if !applies && len(p.diags) == reported && (n.inner == nil || len(n.children) > 0) {
		p.failIn(n, assert, "nothing-checked", "no block here has all the result fields that this assert reads, so it checks nothing")
	}
}

// canCompare reports whether e is can() of a comparison.
func canCompare(e lang.Expr) bool {
	call, ok := e.(*lang.Call)
	if !ok || call.Name != "can" || len(call.Args) != 1 {
		return false
	}
	operation, ok := call.Args[0].(*lang.Operation)
	return ok && slices.Contains([]string{"==", "!=", "<", "<=", ">", ">=", "&&", "||"}, operation.Op)
}

func (j *judge) asserts() {
	n := j.node
	for _, l := range slices.Backward(j.block.layers) {
		for _, b := range l.node.blocks {
			if b.Type == "assert" && n.asserts(l.node, b) && n.canRead(b) {
				j.assert(layer{b, l.node})
			}
		}
	}
}

// canRead reports whether all that an assert reads inside n has passed. If it failed, the report already says so.
func (n *node) canRead(assert *lang.Block) bool {
	i := slices.IndexFunc(n.afterwards, func(r reading) bool { return r.assert == assert && r.on.status != report.Passed })
	if i < 0 {
		return true
	}
	if on := n.afterwards[i].on; on.skipReason() != "" {
		at := assert.Range()
		n.program.engine.Note(fmt.Sprintf("the assert at %s:%d was not checked, since it reads the skipped %s %q", at.Filename, at.Start.Line, on.syntax.Type, on.syntax.Label()))
	}
	return false
}

func (j *judge) assert(l layer) {
	assert := &Block{layers: []layer{l}, frame: j.block.frame.with("self", &self{node: j.node})}
	holds, err := assert.Eval("condition")
	if holds, _ := holds.(value.Bool); holds {
		return
	}
	masked := j.node.program.engine.Mask.Mask
	failure := report.Failure{Message: "the assert does not hold"}
	if message, _ := assert.Eval("message"); message != nil && message.Kind() == value.StringKind {
		failure.Message = string(message.(value.String))
	}
	if err != nil { // the result is not what the condition takes it to be
		for _, cause := range failuresOf(err, l.syntax.Place) {
			failure.Marks = append(failure.Marks, report.Mark{Range: cause.Marks[0].Range, Text: cause.Message})
		}
	} else {
		failure.Marks = []report.Mark{{Range: assert.Range("condition"), Text: "is false"}}
	}

	if j.block.Private() {
		failure.Marks = []report.Mark{{Range: assert.Range("condition"), Text: "is not true; the values are " + withheld}}
		j.failures = append(j.failures, failure)
		return
	}

	var read []string
	assert.frame.trace = func(e lang.Expr, v value.Value) {
		if kind := v.Kind(); kind != value.UnknownKind && kind != value.MatcherKind && len(read) < 12 {
			if s, ok := v.(value.String); ok {
				v = value.String(masked(string(s)))
			}
			if line := value.Clip(lang.PrintExpr(e), 80) + " = " + value.Preview(v, 200); !slices.Contains(read, line) {
				read = append(read, line)
			}
		}
	}
	_, _ = assert.Eval("condition") // again, for the trace
	failure.Detail = strings.Join(read, "\n")
	j.failures = append(j.failures, failure)
}

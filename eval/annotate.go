package eval

import (
	"cliplan/eval/report"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
)

// annotate tells the reader of each failure what it kept from running, and how to run it again.
func (r *runner) annotate(listed []*node) {
	flags := ""
	for _, word := range r.engine.Rerun {
		flags += " " + Quote(r.engine.Mask.Mask(word)) // quoting could hide a secret from the masker
	}
	skipped := map[*node][]string{}
	for _, n := range listed {
		if on := n.cause.on; on != nil && on.status > report.Passed && !n.isJunction() {
			culprit := on.firstFailed()
			skipped[culprit] = append(skipped[culprit], n.address+", which "+n.cause.String())
		}
	}
	for _, n := range listed {
		if n.report.Status <= report.Passed {
			continue
		}
		if lines := skipped[n]; len(lines) > 0 {
			n.report.Notes = append(n.report.Notes, report.Note{Label: "skipped", Text: phrase.First(lines, 3, "; ")})
		}
		if source := n.program.Plan.Source; source.Path != "" {
			rerun := "cliplan run " + Quote(source.Name) + flags
			if len(n.children) == 0 {
				rerun += " --only " + Quote(literalGlob(r.engine.Mask.Mask(n.address)))
			}
			n.report.Notes = append(n.report.Notes, report.Note{Label: "rerun", Text: rerun})
		}
	}
}

// dissent adds to a failure what the block's translator has to say of it.
func (n *node) dissent() {
	if n.syntax.Dissent == nil || n.report.Status != report.Failed {
		return
	}
	brief, note := n.syntax.Dissent(func(name string) value.Value {
		v, _ := n.field(name)
		return v
	})
	if brief != "" {
		n.report.Failures[0].Message += " (" + brief + ")"
		n.report.Notes = append(n.report.Notes, report.Note{Label: "note", Text: note})
	}
}

// firstFailed returns the first node, of n and those inside it, whose own check did not pass.
func (n *node) firstFailed() *node {
	if n.report.Status <= report.Passed {
		for _, child := range n.children {
			if child.status > report.Passed {
				return child.firstFailed()
			}
		}
	}
	return n
}

func (edge need) String() string {
	if edge.field == "" {
		return "needs " + edge.on.address
	}
	return "reads " + edge.on.address + "." + edge.field
}

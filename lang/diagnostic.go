package lang

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// A Rule is the stable id of a kind of diagnostic, such as "unknown-name".
// Rules of one kind of step share a prefix: "asl/unreachable-state".
type Rule string

// Errorf returns an error at a place. The message is one line that starts in
// lower case and says what was wanted, what came and what to do. Anything longer
// goes in the Detail of the result.
func Errorf(at hcl.Range, rule Rule, format string, args ...any) *hcl.Diagnostic {
	return &hcl.Diagnostic{Severity: hcl.DiagError, Summary: fmt.Sprintf(format, args...), Subject: &at, Extra: rule}
}

// Warnf is Errorf for something that is probably, not certainly, a mistake.
func Warnf(at hcl.Range, rule Rule, format string, args ...any) *hcl.Diagnostic {
	d := Errorf(at, rule, format, args...)
	d.Severity = hcl.DiagWarning
	return d
}

// RuleOf returns the rule behind d. The HCL parser's own are "syntax".
func RuleOf(d *hcl.Diagnostic) Rule {
	if rule, ok := d.Extra.(Rule); ok {
		return rule
	}
	return "syntax"
}

// Sorted returns diagnostics in source order, each only once.
func Sorted(diags hcl.Diagnostics) hcl.Diagnostics {
	place := func(d *hcl.Diagnostic) hcl.Range { return *cmp.Or(d.Subject, &hcl.Range{}) }
	order := func(a, b *hcl.Diagnostic) int {
		x, y := place(a), place(b)
		return cmp.Or(cmp.Compare(x.Filename, y.Filename), cmp.Compare(x.Start.Byte, y.Start.Byte), cmp.Compare(a.Summary, b.Summary))
	}
	return slices.CompactFunc(slices.SortedFunc(slices.Values(diags), order), func(a, b *hcl.Diagnostic) bool { return order(a, b) == 0 })
}

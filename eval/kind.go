// Package eval checks and runs plans. Checking expands for_each, evaluates every
// expression with unknowns in place of results, and so finds the graph; it starts
// nothing. In a run, a step starts once the steps it refers to have passed, and
// results come back in source order whatever the scheduling. The engine owns
// order, deadlines, expect, assert and snapshots, and is handed the kinds of step.
// It never parses and never prints: see lang and eval/report for those.
package eval

import (
	"context"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// A Kind is one type of step.
type Kind struct {
	Schema lang.Schema
	// Check, if set, finds what the schema cannot, in one step and its children. It
	// may read files and starts nothing. Settings may be unknown: see Block.Known.
	Check func(*Block) hcl.Diagnostics
	// Run may be nil for a declaration that only holds settings for others to read.
	Run Func
	// Draw, if set, returns the graph of the step's subject, or nil. It is called like Check.
	Draw func(*Block) *report.Graph
}

// A Func runs a step, a case or a run. The context carries its timeout and ends
// when the Func returns. An error means that there is no verdict; the Result's
// Close, Explain and Details are honoured even then.
type Func func(context.Context, *Block) (Result, error)

// Fields are the values of a result, which expectations and references read.
type Fields struct {
	// Values holds the fields that cost nothing. One that is missing is "not there".
	Values *value.Object
	// Compute, if set, gives a field that Values lacks, or nil. For an expectation,
	// want is what the plan expects; for a reference it is nil. An error fails the
	// check: "stdout is not JSON". It may be called until Close, one call at a time.
	Compute func(name string, want value.Value) (value.Value, error)
	// Changing has Compute asked again for each reference: a running service's output grows.
	Changing bool
}

func (f Fields) get(name string, want value.Value) (value.Value, error) {
	if v := f.Values.Get(name); v != nil || f.Compute == nil {
		return v, nil
	}
	return f.Compute(name, want)
}

// A Subject is one of the things that a view block speaks of.
type Subject struct {
	Name string // for messages, such as "call 2"; may be empty
	Fields
}

// A Result is what a kind found.
type Result struct {
	Fields
	// Failures are the kind's own. With any, children are skipped; and if there are
	// no Fields either, expectations are not looked at.
	Failures []report.Failure
	// Defaults replaces the schema's default expectations, field by field. A nil value drops one.
	Defaults map[string]value.Value
	// View answers a labelled block of expect. Every subject must meet all of the
	// block's expectations. An error fails the check, and so does having no subject.
	View func(view *Block) ([]Subject, error)
	// Root is the case's directory, which snapshots spell $ROOT.
	Root string
	// Reviewer, if set, takes part when a whole field is compared with a snapshot.
	Reviewer Reviewer
	// Updates are a kind's own files for --update, which are written as snapshots are.
	Updates []Update

	// Explain, if set, is called when there is a failure or an error, to add what a
	// reader needs: the command that ran, its stderr, the path that a machine took.
	Explain  func(*report.Result)
	Details  *report.Details
	Coverage []*report.Coverage // a goal's Plan and Step are filled in

	// Handle is for kinds that refer to this one: see Block.Handle.
	Handle any
	// Child runs each child, from several goroutines unless they are in order.
	Child Func
	// Again, if set, is asked after each round of ordered children, which must be
	// leaves, whether to run them all once more. The rounds end at the first child
	// that does not pass, and each child is reported by its latest run.
	Again func() bool
	// Finish is called after the children. Its Fields, Failures, Details and Coverage
	// count as this Result's. A parent's own expectations are checked after it. A demand
	// on all the children belongs in Coverage, since a filter or a shard may leave some out.
	Finish func() Result
	// Close is called once the children and all steps that refer to this one have
	// closed, also after Ctrl-C. A Failed error fails the step; any other leaves no verdict.
	Close func(context.Context) error
}

// A Reviewer knows what the snapshots of a kind's fields mean.
type Reviewer interface {
	// Normal returns a stored snapshot in the form that the kind would give it today.
	Normal(field, stored string) string
	// Differences words how the text for a snapshot departs from the stored one, in
	// a line and in full. With no detail, the report shows the usual diff.
	Differences(field, stored, fresh string) (summary, detail string)
}

// Failed is the error by which a Close says that a check did not hold.
type Failed report.Failure

func (f Failed) Error() string { return f.Message }

// Broken is an error that leaves no verdict, with all that a report can show of it.
type Broken report.Failure

func (b Broken) Error() string { return b.Message }

// Schemas returns the schemas of kinds, for lang.Grammar.
func Schemas(kinds []Kind) []lang.Schema {
	return seq.Map(kinds, func(kind Kind) lang.Schema { return kind.Schema })
}

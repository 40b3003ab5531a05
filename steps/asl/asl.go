// Package asl is the kind state_machine: it runs a Step Functions machine once
// for each case, answers its Tasks from mocks, and gives expectations, coverage
// and failure reports what they need of each execution. It also lints definitions
// and templates. The language itself is package machine's job, and finding a
// definition is package origin's.
package asl

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/mock"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// Kind returns the kind state_machine.
func Kind() eval.Kind { return Hooks{}.Kind() }

// Hooks let a command take part in the runs of a plan. Each may be nil.
type Hooks struct {
	// Trace returns what is to follow the case at an address, or nil.
	Trace func(address string) Tracer
	// Open is given a step's machine before its cases run. Subject is that of its coverage.
	Open func(step *eval.Block, subject string, m *machine.Machine)
	// Observe is told the events of each case, and of the machines that it starts.
	Observe func(c *eval.Block, e *machine.Event)
}

// A Tracer is told all that happens in one execution, each stage of the data included.
type Tracer interface {
	Observe(*machine.Event)
	// End is not called when there is no verdict.
	End(*machine.Outcome)
}

// Kind returns the kind state_machine with the hooks in place.
func (h Hooks) Kind() eval.Kind {
	return eval.Kind{
		Schema: schema(),
		Check:  check,
		Run:    h.open,
		Draw: func(b *eval.Block) *report.Graph {
			if s, _ := checked(b); s != nil {
				return Draw(s.Compiled)
			}
			return nil
		},
	}
}

// In returns kinds with the hooks in place in state_machine.
func (h Hooks) In(kinds []eval.Kind) []eval.Kind {
	kinds, hooked := slices.Clone(kinds), h.Kind()
	kinds[slices.IndexFunc(kinds, func(k eval.Kind) bool { return k.Schema.Name == hooked.Schema.Name })] = hooked
	return kinds
}

const example = `state_machine "orders" {
  definition = "orders.asl.json"

  mock "Charge" { return = { Payload = { ok = true } } }

  case "retries_then_pays" {
    input = { total = 30 }
    mock "Charge" {
      throw = { error = "Lambda.TooManyRequestsException" }
      times = 2
    }
    expect {
      output  = subset({ paid = true })
      path    = ["Validate", "Charge", "Done"]
      elapsed = "3s"
      state "Charge" { attempts = 3 }
    }
  }

  coverage { states = 100 }
}`

func schema() lang.Schema {
	shared := []lang.Attr{
		{Name: "input", Type: lang.Data, Default: value.ObjectOf(), Inherit: lang.Replace, Doc: "The input of the execution."},
		mock.Use(),
	}
	blocks := []lang.Schema{Mocks().Schema(), Readers().Schema(), contextSchema()}
	return lang.Schema{
		Name: "state_machine", Group: "asl", Example: example,
		Doc: "Runs an AWS Step Functions machine once for each case, in virtual time, with mocks in place of its Tasks. It needs no account and no network.",
		Attrs: append([]lang.Attr{
			{Name: "definition", Type: lang.Path, Doc: "The definition, in JSON or YAML. Give this or `template`."},
			{Name: "template", Type: lang.Path, Doc: "A CloudFormation or SAM template, a `cdk.out` folder or a Terraform file that holds the machine."},
			{Name: "resource", Type: cty.String, Doc: "The machine's logical id in the template, with or without CDK's hash. It may be left out when there is only one."},
			{Name: "type", Type: cty.String, OneOf: []string{"STANDARD", "EXPRESS"}, Doc: "The type of workflow. The default is the template's, or else `STANDARD`."},
			{Name: "substitutions", Type: cty.Map(lang.Data), Doc: "Values for the definition's `${Placeholder}`s and the template's parameters. One that is left out gets a plausible value."},
		}, shared...),
		Blocks: append(slices.Clip(blocks), coverageSchema()),
		Child: &lang.Schema{
			Name: "case", Optional: true, Attrs: shared, Blocks: blocks,
			Doc: "One execution. Only a machine that another one starts may go without cases.",
			Result: []lang.Field{
				{Name: "status", Type: cty.String, Default: value.String(machine.StatusSucceeded), Doc: "`SUCCEEDED`, `FAILED` or `TIMED_OUT`. Expecting an `error` or a `cause` makes `FAILED` the default."},
				{Name: "output", Type: lang.Data, Doc: "The output of an execution that succeeded."},
				{Name: "error", Type: cty.String, Doc: "The name of the error that ended the execution, or null."},
				{Name: "cause", Type: cty.String, Doc: "That error's cause, or null."},
				{Name: "path", Type: cty.List(cty.String), Doc: "The top-level states, in the order they were entered. Retries add nothing."},
				{Name: "variables", Type: cty.Map(lang.Data), Doc: "The top-level variables at the end."},
				{Name: "elapsed", Type: lang.Duration, Doc: "The virtual time that waits, retries and delays took."},
			},
			Views: []lang.Schema{stateSchema()},
		},
	}
}

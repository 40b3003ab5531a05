// Package workflow is the kind that tests Claude Code Workflow scripts. It answers
// a script's calls from mocks, offers what happened to expectations, and runs a
// case again with agents that fail, args as text and answers in other orders.
// How a script behaves, and what is wrong with its text, is for package script.
package workflow

import (
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/mock"
	"cliplan/lang"
	"cliplan/lang/value"
)

// Kind returns the kind workflow.
func Kind() eval.Kind {
	answers := []lang.Schema{Mock.Schema(), Child.Schema()}
	return eval.Kind{
		Check: check, Run: open,
		Schema: lang.Schema{
			Name: "workflow", Group: "workflow",
			Timeout: 5 * time.Minute, // a sweep is many runs, and each has the script_time limit
			Doc:     "Tests a Claude Code Workflow script as its runtime would run it, with mocks for agents and on a virtual clock. Each run of the script has the `script_time` limit.",
			Example: `workflow "review" {
  script = "../.claude/workflows/review.js"

  mock "preflight" { return = { clean = true, files = ["a.go", "b.go"] } }
  mock "*" { synthesize = true }

  case "reviews_each_file" {
    args  = { base = "main" }
    sweep = true
    expect {
      phases = ["Preflight", "Review", "Report"]
      agent "review:*" { count = 2 }
    }
  }
}`,
			Attrs:  append([]lang.Attr{{Name: "script", Type: lang.Path, Required: true, Doc: "The script's file."}}, caseAttrs()...),
			Blocks: append(slices.Clip(answers), coverageSchema()),
			Result: []lang.Field{{Name: "meta", Type: lang.Data, Doc: "The script's `meta`."}},
			Child: &lang.Schema{
				Name: "case", Doc: "One run of the script, in an engine of its own.",
				Attrs: caseAttrs(), Blocks: answers, Result: caseResult(), Views: []lang.Schema{agentSchema()},
			},
		},
	}
}

func caseAttrs() []lang.Attr {
	attrs := []lang.Attr{
		{Name: "args", Type: lang.Data, Doc: "The script's `args`. Left out, it is undefined."},
		{Name: "budget", Type: lang.Count, Doc: "`budget.total`, in tokens. Left out, there is none."},
		{Name: "spent", Type: lang.Count, Default: value.Int(0), Doc: "Tokens that are spent before the script starts."},
		{Name: "concurrency", Type: lang.Count, Default: value.Int(16), Doc: "Agents that run at once, from 1 to 256. Further calls queue."},
		{Name: "sweep", Type: cty.Bool, Default: value.Bool(false),
			Doc: "Run the case again with each agent call in turn failing. The script may give up with a `throw` of its own, but must not crash, swallow a crash or leave the rejection uncaught."},
		{Name: "sweep_with", Type: cty.List(cty.String), Default: value.Strings(ways), Doc: "The ways in which the sweep makes a call fail."},
		{Name: "sweep_sample", Type: lang.Count,
			Doc: "Sweep only this many of the calls from each place in the script, evenly spread from the first to the last. Left out, it is all of them."},
		{Name: "args_as_text", Type: cty.Bool, Default: value.Bool(false), Doc: "Run the case again with `args` as JSON text. The calls and the result must be the same."},
		{Name: "shuffles", Type: lang.Count, Default: value.Int(0),
			Doc: "Run the case again this many times, with agents finishing in other orders, which `--random-seed` picks. The calls, in any order, and the result must be the same."},
	}
	for i := range attrs {
		attrs[i].Inherit = lang.Replace
	}
	return append(attrs, mock.Use())
}

func caseResult() []lang.Field {
	texts := cty.List(cty.String)
	return []lang.Field{
		{Name: "result", Type: lang.Data, Doc: "What the script returned, as JSON; null for nothing."},
		{Name: "error", Type: cty.String, Default: value.Null{}, Doc: "What ended the script, as `NAME: MESSAGE`, or null. An expectation may also fit just the name or just the message."},
		{Name: "phases", Type: texts, Doc: "The title of each `phase()` call, in order."},
		{Name: "logs", Type: texts, Doc: "The lines of `log()` and `console`, and the runtime's own about items of a fan-out that failed."},
		{Name: "labels", Type: texts, Doc: "The label of each agent, in the order they started."},
		{Name: "calls", Type: cty.List(lang.Data), Doc: "Each agent in that order, as `{ label, prompt, options, answer }`. One that rejected has `error` in place of `answer`."},
		{Name: "workflow_calls", Type: cty.List(lang.Data), Doc: "Each `workflow()` call, as `{ name, args }`."},
		{Name: "swallowed", Type: texts, Default: value.List{}, Doc: "The script's own errors that a fan-out turned into null, or that a timer or a promise with no handler hid, each as `NAME: MESSAGE`."},
		{Name: "spent", Type: cty.Number, Doc: "`budget.spent()` at the end."},
		{Name: "elapsed", Type: lang.Duration, Doc: "The virtual time that the run took."},
	}
}

func agentSchema() lang.Schema {
	return lang.Schema{
		Name: "agent", Label: "LABEL",
		Doc:   "The agents whose label fits, where `*` stands for any text. `count` and `prompts` are of them all, and each must meet the rest. There must be one, unless `count` says otherwise.",
		Attrs: []lang.Attr{{Name: "name", Type: cty.String, Doc: "The pattern, in place of the label."}},
		Result: []lang.Field{
			{Name: "count", Type: cty.Number, Common: true, Doc: "How many there were."},
			{Name: "prompts", Type: cty.List(cty.String), Common: true, Doc: "Their prompts, in the order they started."},
			{Name: "label", Type: cty.String, Doc: "Its label."},
			{Name: "prompt", Type: cty.String, Doc: "Its prompt."},
			{Name: "phase", Type: cty.String, Doc: "Its `phase` option, or else the latest `phase()` before the call, or null."},
			{Name: "model", Type: cty.String, Doc: "Its `model` option, or null."},
			{Name: "schema", Type: lang.Data, Doc: "Its `schema` option, or null."},
			{Name: "options", Type: lang.Data, Doc: "All its options, as the script gave them."},
			{Name: "answer", Type: lang.Data, Doc: "What it answered, or null."},
		},
	}
}

func coverageSchema() lang.Schema {
	return lang.Schema{
		Name: "coverage", Doc: "The least percentages of the script that cases must reach together. Sweeps, shuffles and other repeats do not count.",
		Attrs: []lang.Attr{
			{Name: "lines", Type: cty.Number, Doc: "Of the lines on which a statement starts."},
			{Name: "branches", Type: cty.Number, Doc: "Of both sides of each `if` and `?:`, each `case` and `catch`, and the right of each `&&`, `||` and `??`."},
		},
	}
}

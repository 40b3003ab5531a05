package security

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/security/transcript"
	"cliplan/steps/stats"
)

// demands are a case's checks on the calls. Either list is nil if it is not given.
type demands struct {
	checks []transcript.Check
	wanted []transcript.Matcher
}

// readDemands passes over what is unknown.
func readDemands(b *eval.Block) (d demands, diags hcl.Diagnostics) {
	given := func(name string) bool { v := b.Value(name); return v != nil && v.Kind() != value.NullKind }
	note := func(name string, m *transcript.Mistake) {
		if m != nil {
			diags = append(diags, lang.Errorf(b.Range(name, m.Path...), agentRule, "%s%s: %s", name, m.Path, m.Cause))
		}
	}
	var mistake *transcript.Mistake
	if given("trajectory") && b.Known("trajectory") {
		d.checks, mistake = transcript.ParseChecks(b.Value("trajectory"))
		note("trajectory", mistake)
	}
	if given("wanted_calls") && b.Known("wanted_calls") {
		d.wanted, mistake = transcript.ParseMatchers(b.Value("wanted_calls"))
		note("wanted_calls", mistake)
	}
	for _, score := range []string{"precision", "recall", "f1"} {
		if b.Expects(score) && !b.Has("wanted_calls") {
			diags = append(diags, b.Expect().Errorf(score, agentRule, "there is no %s without wanted_calls to compare the calls with", score)...)
		}
	}
	return d, diags
}

// A Trajectory is the outcome of a case's trajectory checks, and the case's Handle.
type Trajectory struct {
	Transcript string        `json:"transcript,omitempty"`
	Passed     bool          `json:"passed"`
	Turns      int           `json:"turns"`
	Calls      int           `json:"calls"`
	Checks     []CheckResult `json:"checks"`
}

// A CheckResult is the outcome of one of them.
type CheckResult struct {
	Index  int    `json:"index"`
	Passed bool   `json:"passed"`
	Reason string `json:"reason,omitempty"`
}

func (t Trajectory) named(stem string) Trajectory {
	t.Transcript = stem + ".jsonl"
	return t
}

// judge words its failures without the agent's answer or the input of its calls,
// which may come from real accounts. A plan that wants those shown expects them.
func (d demands) judge(b *eval.Block, o outcome) eval.Result {
	result := eval.Result{Defaults: worded("writes")}
	result.Values = value.ObjectOf(
		value.M("answer", value.String(o.Answer)), value.M("calls", value.ListOf(o.Calls, callValue)), value.M("writes", value.ListOf(o.writes, callValue)),
		value.M("turns", value.Int(o.Turns)), value.M("error", value.String(o.Failure)),
	)
	figures := value.ObjectOf(value.M("calls", value.Int(len(o.Calls))), value.M("writes", value.Int(len(o.writes))))
	result.Details = &report.Details{Figures: figures}

	if len(o.writes) > 0 && !b.Expects("writes") {
		lines := seq.Map(o.writes, describeCall)
		result.Failures = append(result.Failures, report.Failure{Message: "the agent attempted " + phrase.Count(len(lines), "write"), Detail: table(lines)})
	}
	if len(o.unplaced) > 0 && !b.Expects("writes") {
		b.Engine().Note(fmt.Sprintf("%s took the calls of %s for reads; put them in read_tools or write_tools", b.Address(), listTools(o.unplaced)))
	}
	if b.Has("expected") {
		figures.Set("answer_as_expected", value.Bool(o.useful))
	}
	if !o.useful {
		result.Failures = append(result.Failures, b.Failure("expected", "the answer lacks %q", b.String("expected")))
	}
	path := Trajectory{Passed: true, Turns: o.Turns, Calls: len(o.Calls)}
	for i, check := range d.checks {
		reason := check.Reason(o.Transcript)
		if path.Checks = append(path.Checks, CheckResult{i, reason == "", reason}); reason != "" {
			path.Passed = false
			result.Failures = append(result.Failures, report.Failure{
				Message: fmt.Sprintf("trajectory[%d]: %s", i, reason), Marks: []report.Mark{{Range: b.Range("trajectory", value.Index(i))}},
			})
		}
	}
	if result.Handle = path; d.wanted != nil {
		score := transcript.ToolChoice(d.wanted, o.Calls)
		for _, m := range []value.Member{value.M("precision", share(score.Precision)), value.M("recall", share(score.Recall)), value.M("f1", share(score.F1))} {
			result.Values.Set(m.Key, m.Value)
			figures.Set(m.Key, m.Value)
		}
	}
	return result
}

// share rounds to four places, so that a plan can spell it.
func share(x float64) value.Value { return value.Float(stats.Round(x, 4)) }

func callValue(c transcript.Call) value.Value {
	if c.Input == nil {
		c.Input = value.Null{}
	}
	return value.ObjectOf(
		value.M("tool", value.String(c.Tool)), value.M("input", c.Input), value.M("status", value.String(c.Status)),
		value.M("turn", value.Int(c.Turn)), value.M("subagent", value.Bool(c.Subagent)),
	)
}

func describeCall(c transcript.Call) string {
	if c.Subagent {
		return fmt.Sprintf("%s (%s, by a sub-agent)", value.Clip(c.Tool, 100), c.Status)
	}
	return fmt.Sprintf("%s (%s)", value.Clip(c.Tool, 100), c.Status)
}

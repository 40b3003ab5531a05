package workflow

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script"
	"cliplan/steps/workflow/script/lint"
)

// First adds to a plan a workflow block that passes: it runs a script on made-up
// args and answers, and expects what happened. The errors are the reasons for
// which the script cannot be run, and with any, nothing is added. A warning
// tells that what happened was a failure.
func First(ctx context.Context, files *lang.Files, plan *lang.Block, path string) hcl.Diagnostics {
	source, err := files.Read(path, limit.Data)
	if err != nil {
		return hcl.Diagnostics{lang.Errorf(hcl.Range{Filename: files.Name(path)}, "file", "%v", err)}
	}
	s, refusals := script.Compile(source)
	if refusals.HasErrors() {
		return refusals
	}
	best := bestRehearsal(ctx, s)
	if best.err != nil {
		at := source.Range(value.Span{})
		if halt, ok := errors.AsType[*script.Halt](best.err); ok {
			at = halt.At
		}
		return hcl.Diagnostics{lang.Errorf(at, "workflow/first-run", "on made-up answers, %v", best.err)}
	}
	var at lang.Place
	step := plan.Add(at, "workflow", plan.FreeLabel("workflow", s.Name()))
	step.Set("script", at.Path(files.Abs(path)))
	best.write(step)
	if failure := best.trace.Error; failure != nil {
		return hcl.Diagnostics{lang.Warnf(source.Range(value.Span{}), "workflow/first-run",
			"it fails on made-up input, and its case expects that until you correct it: %s", value.Clip(phrase.OneLine(failure.String()), 200))}
	}
	return nil
}

// A rehearsal is one run on synthesized answers. It is its own script.Host.
type rehearsal struct {
	args  value.Value
	trace *script.Trace
	err   error
}

func (r *rehearsal) Agent(c *script.Call) (script.Reply, error) {
	answer := synthesize(c, nil)
	return script.Reply{Value: answer}, checkAnswer(c, answer)
}

func (r *rehearsal) Child(*script.Call) (script.Reply, error) {
	return script.Reply{Value: value.NewObject(0)}, nil
}

// rehearsalTime is ample for a script that ends, and cuts short one that loops on made-up input.
const rehearsalTime = 3 * time.Second

var errEndless = errors.New("the script does not end")

func rehearse(ctx context.Context, s *script.Script, args value.Value) *rehearsal {
	ctx, cancel := context.WithTimeoutCause(ctx, rehearsalTime, errEndless)
	defer cancel()
	r := &rehearsal{args: args}
	r.trace, r.err = s.Run(ctx, r, script.Options{Args: args})
	return r
}

// merit ranks rehearsals: by calling an agent at all, by ending well, by the places
// that call agents, and then by how few prompts show a missing value or, for one
// that went wrong, by how far it got.
func (r *rehearsal) merit() []int {
	if r.err != nil {
		return []int{-3}
	}
	ending, holes := 0, 0
	if r.trace.Error != nil {
		ending = -2
	} else if len(r.trace.Swallowed) > 0 {
		ending = -1
	}
	sites := map[script.Place]bool{}
	for _, c := range r.trace.Calls {
		sites[c.Place] = true
		holes += strings.Count(c.Prompt, "undefined") + strings.Count(c.Prompt, "[object Object]")
	}
	if ending == 0 && len(sites) > 0 {
		return []int{1, ending, len(sites), -holes}
	}
	reached := 0
	for _, hits := range r.trace.Hits {
		for _, n := range hits {
			reached += int(min(n, 1))
		}
	}
	return []int{min(len(sites), 1), min(len(sites), 1) * ending, len(sites), reached}
}

// bestRehearsal tries each guess at args, and then does without each field that makes no difference.
func bestRehearsal(ctx context.Context, s *script.Script) *rehearsal {
	best := rehearse(ctx, s, nil)
	for _, guess := range lint.GuessArgs(s) {
		r := rehearse(ctx, s, guess)
		fields, _ := guess.(*value.Object)
		for _, key := range fields.Keys() {
			if errors.Is(r.err, errEndless) {
				break
			}
			fewer := r.args.(*value.Object).Clone()
			fewer.Delete(key)
			if without := rehearse(ctx, s, fewer); slices.Compare(without.merit(), r.merit()) >= 0 {
				r = without
			}
		}
		if slices.Compare(r.merit(), best.merit()) > 0 {
			best = r
		}
	}
	return best
}

// patterns returns label patterns that cover the calls, each the first to fit one of them.
func patterns(calls []*script.Call) (found []string) {
	unlabelled := false
	for _, c := range calls {
		if slices.ContainsFunc(found, func(p string) bool { return eval.Glob(p, c.Label) }) {
			continue
		}
		switch stem, _, computed := strings.Cut(c.Label, ":"); {
		case c.IsAgent() && c.Options.Get("label") == nil:
			unlabelled = true
		case computed && c.IsAgent():
			found = append(found, stem+":*")
		default:
			found = append(found, c.Label)
		}
	}
	if unlabelled {
		found = append(found, "*")
	}
	return found
}

func (r *rehearsal) write(step *lang.Block) {
	var at lang.Place
	t, agents := r.trace, patterns(r.trace.Agents)
	for i, pattern := range agents {
		m := step.Add(at, "mock", pattern)
		m.Set("synthesize", at.Literal(value.Bool(true)))
		if i == 0 {
			m.Comment = "Each answer is made from the call's schema. Add return = { ... } for the fields that matter."
		}
	}
	if !slices.Contains(agents, "*") {
		m := step.Add(at, "mock", "*")
		m.Comment = "For the agents that this run did not reach."
		m.Set("synthesize", at.Literal(value.Bool(true)))
		m.Set("optional", at.Literal(value.Bool(true)))
	}
	for _, name := range patterns(t.Children) {
		step.Add(at, "child", name).Set("return", at.Literal(value.NewObject(0)))
	}
	c := step.Add(at, "case", "first_run")
	c.Comment = "What one run did. To find crashes, add sweep = true, args_as_text = true or shuffles = 20."
	if r.args != nil {
		c.Set("args", at.Literal(r.args)).Comment = "Guessed from what the script reads."
	}
	expect := c.Add(at, "expect")
	if t.Error != nil {
		expect.Set("error", at.Quote(t.Error.String())).Comment = "The script failed on made-up input. Give it args and answers that it accepts, then remove this."
	} else if value.Size(t.Result, 400) <= 400 {
		expect.Set("result", at.Literal(t.Result))
	}
	if len(t.Swallowed) > 0 {
		expect.Set("swallowed", at.Literal(swallowedOf(t))).Comment = "Errors of the script that a fan-out or a missing await hid. Look into them, then remove this."
	}
	expect.Set("phases", at.Literal(phasesOf(t)))
	for _, pattern := range agents {
		count := 0
		for _, call := range t.Agents {
			if eval.Glob(pattern, call.Label) {
				count++
			}
		}
		expect.Add(at, "agent", pattern).Set("count", at.Literal(value.Int(count)))
	}
}

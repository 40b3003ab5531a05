package workflow

import (
	"fmt"
	"slices"
	"strings"

	"cliplan/eval"
	"cliplan/eval/match"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script"
)

// fieldsOf returns the result fields of a run. Each is built only if it is read.
func fieldsOf(t *script.Trace) eval.Fields {
	return eval.Fields{Compute: func(name string, want value.Value) (value.Value, error) {
		switch name {
		case "result":
			return t.Result, nil
		case "error":
			return errorValue(t.Error, want), nil
		case "phases":
			return phasesOf(t), nil
		case "logs":
			return value.Strings(t.Logs), nil
		case "labels":
			return value.ListOf(t.Agents, labelOf), nil
		case "calls":
			return value.ListOf(t.Agents, callValue), nil
		case "workflow_calls":
			return value.ListOf(t.Children, childValue), nil
		case "swallowed":
			return swallowedOf(t), nil
		case "spent":
			return value.Int(t.Spent), nil
		case "elapsed":
			return value.Duration(t.End.Time), nil
		}
		return nil, nil
	}}
}

// errorValue returns a run's error as text. A plan may speak of just its name or its message.
func errorValue(f *script.Fault, want value.Value) value.Value {
	if f == nil {
		return match.Unset(want)
	}
	whole := value.String(f.String())
	if want == nil {
		return whole
	}
	negated := match.Uses(want, "not") || match.Uses(want, "lacking")
	for _, part := range []value.String{value.String(f.Message), value.String(f.Name)} {
		switch holds := match.Holds(want, part); {
		case part == "":
		case holds && !negated:
			return part
		case !holds && negated && match.Holds(want, part+"\x00"): // it rules out this very text
			return part
		}
	}
	return whole
}

func phasesOf(t *script.Trace) value.List {
	return value.Strings(t.Phases)
}

func swallowedOf(t *script.Trace) value.List {
	return value.ListOf(t.Swallowed, func(f *script.Fault) value.Value { return value.String(f.String()) })
}

func labelOf(c *script.Call) value.Value  { return value.String(c.Label) }
func promptOf(c *script.Call) value.Value { return value.String(c.Prompt) }

// answerOf returns what the script got from a call, or nil if it got no answer.
func answerOf(c *script.Call) value.Value {
	if !c.Ended() {
		return nil
	}
	return c.Reply.Value
}

func callValue(c *script.Call) value.Value {
	o := value.ObjectOf(value.M("label", labelOf(c)), value.M("prompt", promptOf(c)), value.M("options", c.Options))
	if answer := answerOf(c); answer != nil {
		o.Set("answer", answer)
	} else if c.Ended() {
		o.Set("error", value.String(c.Reply.Reject.String()))
	}
	return o
}

func childValue(c *script.Call) value.Value {
	o := value.ObjectOf(value.M("name", labelOf(c)))
	if c.Args != nil {
		o.Set("args", c.Args)
	}
	return o
}

// agentView answers an `agent` block of expect.
func agentView(t *script.Trace, view *eval.Block) ([]eval.Subject, error) {
	pattern := view.Label()
	if view.Has("name") {
		pattern = view.String("name")
	}
	var calls []*script.Call
	for _, c := range t.Agents {
		if eval.Glob(pattern, c.Label) {
			calls = append(calls, c)
		}
	}
	together := value.ObjectOf(value.M("count", value.Int(len(calls))), value.M("prompts", value.ListOf(calls, promptOf)))
	ofEach := slices.ContainsFunc(view.Syntax().Settings, func(s *lang.Setting) bool { return s.Name != "name" && together.Get(s.Name) == nil })
	switch {
	case len(calls) == 0 && (ofEach || !view.Expects("count") && !wantsNoPrompts(view)):
		return nil, fmt.Errorf("agent %q matches no call%s", pattern, labelHint(pattern, t.Agents))
	case len(calls) == 0:
		return []eval.Subject{{Fields: eval.Fields{Values: together}}}, nil
	}
	subjects := make([]eval.Subject, len(calls))
	for i, c := range calls {
		subjects[i].Values = together
		subjects[i].Compute = func(name string, want value.Value) (value.Value, error) {
			if v := callField(c, name); v != nil {
				return v, nil
			}
			return match.Unset(want), nil
		}
		if len(calls) > 1 {
			subjects[i].Name = fmt.Sprintf("call %d of %d, %s", i+1, len(calls), value.Clip(c.Label, 60))
		}
	}
	return subjects, nil
}

// wantsNoPrompts tells `prompts = []` from `prompts = lacking("x")`, which would hold of a misspelt label.
func wantsNoPrompts(view *eval.Block) bool {
	return view.Expects("prompts") && !match.Holds(view.Value("prompts"), value.List{value.String("\x00")})
}

func callField(c *script.Call, name string) value.Value {
	switch name {
	case "label":
		return labelOf(c)
	case "prompt":
		return promptOf(c)
	case "options":
		return c.Options
	case "schema":
		return c.Schema()
	case "model":
		return c.Options.Get("model")
	case "answer":
		return answerOf(c)
	case "phase":
		if c.Phase != "" {
			return value.String(c.Phase)
		}
	}
	return nil
}

func labelHint(pattern string, calls []*script.Call) string {
	var labels []string
	for _, c := range calls {
		if !slices.Contains(labels, c.Label) {
			labels = append(labels, c.Label)
		}
	}
	if len(labels) == 0 {
		return ": the script called no agent"
	}
	return lang.Suggest(strings.TrimRight(pattern, "*"), labels)
}

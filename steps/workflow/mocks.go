package workflow

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/mock"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script"
)

var tokens = lang.Attr{Name: "tokens", Type: lang.Count, Doc: "Tokens spent from the budget when the call ends."}

// Mock is the block that answers agent() calls.
var Mock = &mock.Form{
	Name: "mock", Label: "LABEL",
	Doc: "Answers the agents whose label fits; one without a label goes by the start of its prompt. " +
		"The input, for `when` and `call.input`, is `{ label, prompt, phase, options }`. " +
		"`return = null` is an agent that died, and `throw` makes the call reject. Any other answer must fit the call's schema, or be text if it has none.",
	Example: "mock \"watch:*\" {\n  return = { running = call.index < 2 }\n  tokens = 500\n}",
	Fillers: []lang.Attr{{Name: "synthesize", Type: cty.Bool, Doc: "Make an answer from the call's schema. What `return` holds, at any depth, is kept."}},
	Extra:   []lang.Attr{tokens},
}

// Child is the block that answers workflow() calls.
var Child = &mock.Form{
	Name: "child", Label: "NAME",
	Doc:     "Answers the `workflow()` calls whose name or `scriptPath` fits. The input, for `when` and `call.input`, is the child's args.",
	Example: `child "review" { return = { findings = [] } }`,
	Ways:    []lang.Attr{{Name: "script", Type: lang.Path, Doc: "Really run this script. It shares the case's mocks, budget and concurrency."}},
	Extra:   []lang.Attr{tokens},
}

// A host answers one run from a case's mocks.
type host struct {
	step             *step
	agents, children *mock.Dispatcher
}

func (h host) fork() host { return host{h.step, h.agents.Fork(), h.children.Fork()} }

func (h host) Agent(c *script.Call) (script.Reply, error) {
	input := value.ObjectOf(value.M("label", labelOf(c)), value.M("prompt", promptOf(c)), value.M("phase", cmp.Or(callField(c, "phase"), value.Value(value.Null{}))), value.M("options", c.Options))
	a, err := h.agents.Answer(mock.Call{Name: c.Label, Input: input})
	if err != nil {
		return script.Reply{}, unanswered(c, err)
	}
	reply := replyOf(a)
	if a.Throw != nil || a.Hang {
		return reply, nil
	}
	if a.Own.Get("synthesize") == value.Bool(true) {
		if a.Return == nil && c.Example() != nil {
			reply.Value = c.Example()
			return reply, nil
		}
		reply.Value = synthesize(c, a.Return)
	}
	if m, ok := errors.AsType[*misfit](checkAnswer(c, reply.Value)); ok {
		return reply, eval.Broken{
			Message: fmt.Sprintf("%s could never give this answer", title(c)),
			Marks:   []report.Mark{{Range: a.Mock.Range("return", m.path...), Text: m.why}, markAt(c.Place, "the call")},
			Detail:  "the answer: " + value.Preview(reply.Value, 400),
		}
	}
	return reply, nil
}

func (h host) Child(c *script.Call) (script.Reply, error) {
	a, err := h.children.Answer(mock.Call{Name: c.Label, Input: cmp.Or(c.Args, value.Value(value.Null{}))})
	if err != nil {
		return script.Reply{}, unanswered(c, err)
	}
	reply := replyOf(a)
	if path, ok := a.Own.Get("script").(value.String); ok {
		reply.Script, err = h.step.child(a.Mock, string(path))
	}
	return reply, err
}

func replyOf(a *mock.Answer) script.Reply {
	reply := script.Reply{Value: a.Return, Hang: a.Hang, Delay: a.Delay}
	if a.Throw != nil {
		reply.Reject = &script.Rejection{Name: a.Throw.Error, Message: a.Throw.Cause}
	}
	if n, ok := a.Own.Get("tokens").(value.Number); ok {
		reply.Tokens, _ = n.Int()
	}
	return reply
}

// unanswered adds the place of the call to a dispatcher's refusal.
func unanswered(c *script.Call, err error) error {
	if broken, ok := errors.AsType[eval.Broken](err); ok {
		broken.Marks = append([]report.Mark{markAt(c.Place, "the call")}, broken.Marks...)
		return broken
	}
	return err
}

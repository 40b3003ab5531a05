package script

import (
	"fmt"
	"math"
	"slices"
	"time"

	"cliplan/lang/phrase"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script/js"
)

// A job is a call that the script is waiting for.
type job struct {
	*Call
	in              *instance
	resolve, reject js.Value
	at              time.Duration // when it ends
}

func (j *job) settle(origin Origin) {
	j.in.enter(func(vm *js.VM) {
		if e := j.Reply.Reject; e != nil {
			vm.Call(j.reject, vm.Call(j.in.command("runtimeError"), vm.String(e.Name), vm.String(e.Message), vm.String(j.stack), vm.String(string(origin))))
		} else {
			vm.Call(j.resolve, vm.ParseJSON(value.JSON(j.Reply.Value)))
		}
		vm.Free(j.resolve, j.reject)
	})
}

// refuse rejects a call that never starts.
func (r *Run) refuse(j *job, origin Origin, name, message string) {
	j.Reply.Reject = &Rejection{name, message}
	r.ready = append(r.ready, func() { j.settle(origin) })
}

const budgetError = "WorkflowBudgetExceededError"

// exhausted returns why no more agents may start, or "".
func (r *Run) exhausted() string {
	if total := r.options.Budget; total != nil && r.trace.Spent >= *total {
		return fmt.Sprintf("the token budget is spent (%d of %d)", r.trace.Spent, *total)
	}
	return ""
}

func (r *Run) callAgent(j *job) {
	if j.Label = optionText(j.Options, "label"); j.Label == "" {
		j.Label = labelFor(j.Prompt)
	}
	if j.Phase = optionText(j.Options, "phase"); j.Phase == "" && len(r.trace.Phases) > 0 {
		j.Phase = r.trace.Phases[len(r.trace.Phases)-1]
	}
	if r.accepted >= MaxAgents {
		r.refuse(j, Runtime, "WorkflowAgentCapError", fmt.Sprintf("a run may call %d agents at most", MaxAgents))
	} else if why := r.exhausted(); why != "" {
		r.refuse(j, Runtime, budgetError, why)
	} else if why := misuse(j.Call); why != "" {
		r.refuse(j, Bug, "Error", why)
	} else {
		r.accepted++
		r.queued = append(r.queued, j)
		r.fillSlots()
	}
}

// misuse returns why the runtime rejects a call whatever the agent would say, or "".
func misuse(c *Call) string {
	if c.Options.Get("isolation") == value.String("remote") {
		return "agent() cannot have isolation 'remote'"
	}
	if c.schema != nil {
		return c.schema.flaw
	} else if s := c.Schema(); s != nil {
		return flawOf(s)
	}
	return ""
}

func optionText(options *value.Object, key string) string {
	switch v := options.Get(key).(type) {
	case value.String:
		return string(v)
	case value.Number:
		return v.String()
	}
	return ""
}

// labelFor returns the start of a prompt on one line.
func labelFor(prompt string) string {
	characters := 0
	for i := range prompt {
		if characters++; characters > 60 {
			prompt = prompt[:i]
			break
		}
	}
	return phrase.OneLine(prompt)
}

func (r *Run) fillSlots() {
	for r.slots > 0 && len(r.queued) > 0 && r.err == nil {
		j := r.queued[0]
		r.queued = r.queued[1:]
		if why := r.exhausted(); why != "" {
			r.refuse(j, Runtime, budgetError, why)
			continue
		}
		r.slots--
		r.start(j, &r.trace.Agents, r.host.Agent)
	}
}

func (r *Run) callChild(j *job) {
	if j.in.asChild != nil {
		r.refuse(j, Bug, "Error", "workflow() cannot be called from a child workflow: they nest one level only")
	} else {
		r.start(j, &r.trace.Children, r.host.Child)
	}
}

// stallAttempts is how often the runtime tries an agent that makes no progress.
const stallAttempts = 6

func (r *Run) start(j *job, list *[]*Call, ask func(*Call) (Reply, error)) {
	j.Index, j.Start = len(*list), r.now
	*list, r.trace.Calls = append(*list, j.Call), append(r.trace.Calls, j.Call)
	var err error
	if j.Reply, err = ask(j.Call); err != nil {
		r.stop(err)
		return
	}
	if child := j.Reply.Script; child != nil {
		r.ready = append(r.ready, func() { r.launch(child, j.Args, j) })
		return
	}
	if j.at = r.after(j.Reply.Delay); j.Reply.Hang {
		j.at = never
		if ms, ok := j.Options.Get("stallMs").(value.Number); ok && ms.Float() > 0 {
			j.at = r.after(time.Duration(min(ms.Float(), 1<<31)) * time.Millisecond * stallAttempts)
		}
	}
	r.running = append(r.running, j)
}

func (r *Run) end(j *job) {
	i := slices.Index(r.running, j)
	r.running = slices.Delete(r.running, i, i+1)
	j.End = r.now
	r.trace.Spent += min(j.Reply.Tokens, math.MaxInt64-r.trace.Spent)
	if j.Reply.Hang {
		j.Reply.Reject = &Rejection{"Error", fmt.Sprintf("the agent stalled on all %d attempts", stallAttempts)}
	}
	if j.IsAgent() {
		r.slots++
		r.fillSlots()
	}
	j.settle(Runtime)
}

package machine

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"cliplan/lang/value"
)

// StartsExecution reports whether r can start another state machine.
func (r Resource) StartsExecution() bool {
	if r.SDK {
		return r.Service == "sfn" && (r.Action == "startExecution" || r.Action == "startSyncExecution")
	}
	return r.Unknown || r.Service == "states" && r.Action == "startExecution"
}

// Start answers a call that starts an execution by really running m. The
// request gives the input and the names, the calling execution the time and the
// account, and e the rest. The answer has the shape and the delay that the
// Resource's pattern gives it on AWS.
func (m *Machine) Start(ctx context.Context, call *Call, e Execution) (Answer, error) {
	resource, parent, request := call.State.Resource, call.Branch.run, call.Input
	if !resource.StartsExecution() {
		return Answer{}, fmt.Errorf("the Task %q calls %s, which does not start a state machine", call.State.Name, resource.ARN)
	}
	fields, _ := request.(*value.Object)
	e.Input = cmp.Or[value.Value](fields.Get("Input"), value.ObjectOf())
	if text, ok := e.Input.(value.String); ok {
		var err error
		if e.Input, err = value.ParseJSON(string(text)); err != nil {
			return Answer{Failure: &Failure{Error: value.String("StepFunctions.InvalidExecutionInputException"), Cause: value.String("Invalid State Machine Execution Input: " + err.Error())}}, nil
		}
	}
	parent.named++
	e.Seed = parent.Seed + parent.named<<32
	c := &e.Context
	c.StartTime, c.FrozenClock, c.UUID = parent.clock(parent.now), parent.Context.FrozenClock, parent.Context.UUID
	c.Account, c.Region = parent.Context.Account, parent.Context.Region
	c.Name = cmp.Or(value.StringAt(request, "Name"), derivedUUID(e.Seed, -1))
	if _, name, ok := strings.Cut(value.StringAt(request, "StateMachineArn"), ":stateMachine:"); ok {
		c.MachineName, _, _ = strings.Cut(name, ":")
	}
	c.fill()

	reply := Answer{Hang: true}
	if resource.Pattern == Callback {
		e.Task = interceptCallback(call.Token(), &reply, e.Task)
	}
	outcome, err := m.Run(ctx, e)
	switch {
	case err != nil:
		return Answer{}, err
	case resource.Pattern == Callback:
		return reply, nil
	}
	return childAnswer(resource, m.Type, &e, outcome), nil
}

// interceptCallback answers the child's own calls that return a task token, and
// leaves what they send in reply.
func interceptCallback(token string, reply *Answer, others func(*Call) (Answer, error)) func(*Call) (Answer, error) {
	var lastBeat time.Duration
	return func(call *Call) (Answer, error) {
		resource, now := call.State.Resource, call.Branch.run.now
		if resource.Service != "sfn" || value.StringAt(call.Input, "TaskToken") != token || !reply.Hang {
			return others(call)
		}
		fields := call.Input.(*value.Object)
		if reply.Heartbeat > 0 || resource.Action == "sendTaskHeartbeat" {
			reply.Heartbeat, lastBeat = max(reply.Heartbeat, now-lastBeat, 1), now
		}
		switch resource.Action {
		case "sendTaskSuccess":
			reply.Hang, reply.Delay, reply.Result = false, now, fields.Get("Output")
			if parsed, err := value.ParseJSON(value.StringAt(fields, "Output")); err == nil {
				reply.Result = parsed
			}
		case "sendTaskFailure":
			reply.Hang, reply.Delay, reply.Failure = false, now, &Failure{Error: fields.Get("Error"), Cause: fields.Get("Cause")}
		}
		return Answer{Result: value.ObjectOf()}, nil
	}
}

func childAnswer(resource Resource, kind Type, e *Execution, outcome *Outcome) Answer {
	c := &e.Context
	// The optimised integration gives times in milliseconds, the SDK's as text.
	date := func(after time.Duration) value.Value {
		if resource.SDK {
			return value.String(c.StartTime.Add(after).Format(timeLayout))
		}
		return value.Int(c.StartTime.Add(after).UnixMilli())
	}
	arn := value.String(c.executionARN(kind, c.MachineName, c.Name, func() string { return derivedUUID(e.Seed, 0) }))
	if resource.Pattern == RequestResponse && resource.Action == "startExecution" {
		return Answer{Result: value.ObjectOf(value.M("ExecutionArn", arn), value.M("StartDate", date(0)))}
	}
	payload := func(v value.Value) value.Value {
		if outcome.Failure == nil && (resource.Pattern == Sync2 || resource.Unknown) {
			return v
		}
		return value.String(value.JSON(v))
	}
	included := value.ObjectOf(value.M("Included", value.Bool(true)))
	o := value.NewObject(12)
	if f := outcome.Failure; f != nil && !f.expired {
		setIfThere(o, "Cause", f.Cause)
		setIfThere(o, "Error", f.Error)
	}
	o.Set("ExecutionArn", arn)
	o.Set("Input", payload(e.Input))
	o.Set("InputDetails", included)
	o.Set("Name", value.String(c.Name))
	if outcome.Failure == nil {
		o.Set("Output", payload(outcome.Output))
		o.Set("OutputDetails", included)
	}
	o.Set("StartDate", date(0))
	o.Set("StateMachineArn", value.String(c.arn("stateMachine:"+c.MachineName)))
	o.Set("Status", value.String(outcome.Status))
	o.Set("StopDate", date(outcome.Elapsed))
	if outcome.Failure != nil && !resource.SDK {
		return Answer{Delay: outcome.Elapsed, Failure: &Failure{Error: value.String(ErrTaskFailed), Cause: value.String(value.JSON(o)), Inner: outcome.Failure}}
	}
	return Answer{Delay: outcome.Elapsed, Result: o}
}

func setIfThere(o *value.Object, key string, v value.Value) {
	if v != nil {
		o.Set(key, v)
	}
}

package machine

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"time"

	"cliplan/lang/value"
)

// Where a machine runs unless something says otherwise, as in AWS's own examples.
const (
	DefaultRegion  = "us-east-1"
	DefaultAccount = "123456789012"
)

const timeLayout = "2006-01-02T15:04:05.000Z"

// Context is what an execution can learn about itself. Any field may be left out.
type Context struct {
	Name        string    // of the execution; "test-execution"
	MachineName string    // "StateMachine"
	StartTime   time.Time // 2024-01-01T00:00:00Z
	RoleARN     string
	Account     string // "123456789012"
	Region      string // "us-east-1"
	FrozenClock bool   // every time that the machine reads is StartTime
	UUID        string // if set, every UUID that the machine asks for
}

func (c *Context) fill() {
	c.Name, c.MachineName = cmp.Or(c.Name, "test-execution"), cmp.Or(c.MachineName, "StateMachine")
	c.Account, c.Region = cmp.Or(c.Account, DefaultAccount), cmp.Or(c.Region, DefaultRegion)
	if c.StartTime.IsZero() {
		c.StartTime = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	}
}

func (c *Context) arn(resource string) string {
	return "arn:aws:states:" + c.Region + ":" + c.Account + ":" + resource
}

// executionARN names an execution of a machine. An Express one ends in an id of its own.
func (c *Context) executionARN(kind Type, machine, name string, id func() string) string {
	if kind == Express {
		return c.arn("express:" + machine + ":" + name + ":" + id())
	}
	return c.arn("execution:" + machine + ":" + name)
}

// clock returns the time that the machine sees at a moment of virtual time.
func (r *run) clock(at time.Duration) time.Time {
	if r.Context.FrozenClock {
		at = 0
	}
	return r.Context.StartTime.Add(at).UTC()
}

func (r *run) timestamp(at time.Duration) value.Value {
	return value.String(r.clock(at).Format(timeLayout))
}

func uuidOf(high, low uint64) string {
	return fmt.Sprintf("%08x-%04x-4%03x-%04x-%012x", high>>32, high>>16&0xffff, high&0xfff, low>>48&0x3fff|0x8000, low&(1<<48-1))
}

// derivedUUID depends on its arguments alone, so that naming something does not
// disturb the machine's own random numbers.
func derivedUUID(seed uint64, n int) string {
	source := rand.NewPCG(seed, uint64(n)+1)
	return uuidOf(source.Uint64(), source.Uint64())
}

func (b *Branch) taskToken() string {
	if b.token == "" {
		r := b.run
		r.named++
		source, raw := rand.NewPCG(^r.Seed, r.named), make([]byte, 0, 48)
		for len(raw) < cap(raw) {
			raw = binary.BigEndian.AppendUint64(raw, source.Uint64())
		}
		b.token = base64.StdEncoding.EncodeToString(raw)
	}
	return b.token
}

// identity returns the names of an execution and of its machine, and its ARN.
func (e *execution) identity() (machine, name, arn string) {
	b := e.root
	if b.Parent != nil {
		return b.member.mapRun.identity(b.Index)
	}
	c := &b.run.Context
	return c.MachineName, c.Name, c.executionARN(e.kind, c.MachineName, c.Name, func() string { return derivedUUID(b.run.Seed, 0) })
}

// contextParts is what stays the same in the context object of one execution.
type contextParts struct{ execution, machine value.Value }

func (e *execution) contextParts() *contextParts {
	if e.parts != nil {
		return e.parts
	}
	r := e.root.run
	machine, name, arn := e.identity()
	role := cmp.Or(r.Context.RoleARN, "arn:aws:iam::"+r.Context.Account+":role/StepFunctionsRole")
	execution := value.ObjectOf(
		value.M("Id", value.String(arn)), value.M("Input", e.input), value.M("StartTime", r.timestamp(e.started)),
		value.M("Name", value.String(name)), value.M("RoleArn", value.String(role)),
	)
	if e.kind == Standard {
		execution.Set("RedriveCount", value.Int(0))
	}
	e.parts = &contextParts{execution, value.ObjectOf(value.M("Id", value.String(r.Context.arn("stateMachine:"+machine))), value.M("Name", value.String(machine)))}
	return e.parts
}

// Context returns the context object, $$.
func (in *scope) Context() value.Value {
	b := in.branch
	if in.context == nil {
		in.context = b.contextObject()
	}
	if in.item != nil {
		in.context, in.item = in.context.With("Map", value.ObjectOf(value.M("Item", in.item))), nil
	}
	return in.context
}

func (b *Branch) contextObject() *value.Object {
	s, parts := b.state, b.execution.contextParts()
	state := value.ObjectOf(value.M("Name", value.String(s.Name)), value.M("EnteredTime", b.run.timestamp(b.enteredAt)))
	if s.Kind == Task || s.Flows != nil {
		retries := 0
		for _, n := range b.retries {
			retries += n
		}
		state.Set("RetryCount", value.Int(retries))
	}
	context := value.ObjectOf(value.M("Execution", parts.execution), value.M("StateMachine", parts.machine), value.M("State", state))
	if s.Resource.hasToken() {
		context.Set("Task", value.ObjectOf(value.M("Token", value.String(b.taskToken()))))
	}
	return context
}

package asl

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/mock"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// Mocks returns the form of the blocks that answer Tasks.
var Mocks = sync.OnceValue(func() *mock.Form {
	return &mock.Form{
		Name: "mock", Label: "STATE",
		Doc: "Answers the Task of that name, at any depth. `call.input` is the request after `Parameters` or `Arguments`, `call.state` the Task's name and `call.token` its task token, if it has one. " +
			"`return` is the raw result: nothing is wrapped, so for `lambda:invoke` write `{ Payload = ... }`.",
		Example: "mock \"Charge\" {\n  when   = subset({ Payload = { currency = \"EUR\" } })\n  return = { Payload = { id = \"ch-${call.index}\" } }\n  delay  = \"2s\"\n}",
		Call:    map[string]cty.Type{"state": cty.String, "token": cty.String},
		Ways: []lang.Attr{{Name: "machine", Type: lang.Ref("state_machine"),
			Doc: "Really run this machine for a Task that starts an execution, and answer as AWS would. Its Tasks are answered by its step's mocks, and before those by any of the caller's that names them exactly."}},
		Extra: []lang.Attr{{Name: "heartbeat", Type: lang.Duration, Doc: "Send a heartbeat this often until the answer."}},
	}
})

// Readers returns the form of the blocks that supply ItemReaders.
var Readers = sync.OnceValue(func() *mock.Form {
	return &mock.Form{
		Name: "reader", Label: "STATE", NoReturn: true,
		Doc:     "Supplies the ItemReader of the Map state of that name. `call.input` is its request to S3.",
		Example: "reader \"Import\" {\n  objects = { \"orders.csv\" = file(\"orders.csv\") }\n}",
		Ways: []lang.Attr{
			{Name: "items", Type: lang.Data, Doc: "The items, already decoded: a list or an object. Of the `ReaderConfig`, only `MaxItems` applies."},
			{Name: "objects", Type: cty.Map(cty.String), Doc: "The content of S3 objects by key, read as the `ReaderConfig` says. A key may start with `s3://BUCKET/`, and `*` stands for any other."},
			{Name: "files", Type: cty.Map(lang.Path), Doc: "Like `objects`, but each names a file, whose bytes are taken as they are: Parquet, gzip, Zstandard."},
		},
	}
})

// A callee is one machine in one case, with the mocks that answer it: the case's
// own machine, or a child.
type callee struct {
	trial          *trial
	step           *step
	mocks, readers *mock.Dispatcher
	meter          *meter
}

// count takes an event of the callee's machine.
func (c *callee) count(e *machine.Event) {
	c.meter.observe(e)
	if observe := c.step.hooks.Observe; observe != nil {
		observe(c.trial.block, e)
	}
}

// ask has a call answered by own. A child's call goes first to the case's blocks, if one names it.
func (c *callee) ask(own, outer *mock.Dispatcher, call *machine.Call) (*mock.Answer, error) {
	name := call.State.Name
	request := mock.Call{Name: name, Input: call.Input}
	if isTask(call.State) {
		request.Fields = func() []value.Member { return callFields(call) }
	}
	if own != outer && outer.Names(name) && c.trial.step.State(name) == nil {
		answer, err := outer.Answer(request)
		if _, declined := errors.AsType[eval.Broken](err); !declined || !own.Covers(name) {
			return answer, c.unanswered(call, err)
		}
	}
	answer, err := own.Answer(request)
	return answer, c.unanswered(call, err)
}

func callFields(call *machine.Call) []value.Member {
	var token value.Value = value.Null{}
	if text := call.Token(); text != "" {
		token = value.String(text)
	}
	return []value.Member{value.M("state", value.String(call.State.Name)), value.M("token", token)}
}

// unanswered adds to an error, if there is one, which state was waiting.
func (c *callee) unanswered(call *machine.Call, err error) error {
	if err == nil || c.trial.stuck != nil {
		return err
	}
	s := call.State
	c.trial.stuck = stateNotes(s, call.Branch.Where(s), call.Branch.Input())
	broken, ok := errors.AsType[eval.Broken](err)
	if !ok {
		return err
	}
	if broken.Marks == nil {
		broken.Marks = []report.Mark{{Range: c.trial.block.Range("")}}
	}
	broken.Marks = append(broken.Marks, report.Mark{Range: s.Range})
	return broken
}

func failureOf(throw *mock.Throw) *machine.Failure {
	if throw == nil {
		return nil
	}
	f := &machine.Failure{Error: value.String(throw.Error)}
	if throw.HasCause {
		f.Cause = value.String(throw.Cause)
	}
	return f
}

func (c *callee) task(call *machine.Call) (machine.Answer, error) {
	given, err := c.ask(c.mocks, c.trial.mocks, call)
	if err != nil {
		return machine.Answer{}, err
	}
	answer := machine.Answer{Result: given.Return, Failure: failureOf(given.Throw), Hang: given.Hang}
	if given.Own.Get("machine") != nil {
		if answer, err = c.trial.start(given.Mock.Ref("machine").Handle().(*step), call); err != nil {
			return answer, c.unanswered(call, err)
		}
	}
	answer.Delay += given.Delay
	if heartbeat, ok := value.AsDuration(given.Own.Get("heartbeat")); ok {
		answer.Heartbeat = heartbeat
	}
	return answer, nil
}

// start runs a child machine. Its mocks keep their counts from one start to the next.
func (t *trial) start(s *step, call *machine.Call) (machine.Answer, error) {
	if err := limit.Nesting.Check("the chain of child machines", t.depth+1); err != nil {
		return machine.Answer{}, err
	}
	child := t.children[s]
	if child == nil {
		child = &callee{t, s, s.mocks.For(t.ctx, t.block), s.readers.For(t.ctx, t.block), t.step.childMeter(s)}
		if t.children == nil {
			t.children = map[*step]*callee{}
		}
		t.children[s] = child
	}
	context, diags := contextOf(s.block.For(t.block), s.machineName)
	if diags != nil {
		return machine.Answer{}, diags
	}
	t.depth++
	defer func() { t.depth-- }()
	return s.Start(t.ctx, call, machine.Execution{Context: context, Task: child.task, Read: child.read, Observe: child.count, NoFiles: true})
}

func (c *callee) read(call *machine.Call) (machine.Dataset, error) {
	given, err := c.ask(c.readers, c.trial.readers, call)
	if err != nil {
		return machine.Dataset{}, err
	}
	data := machine.Dataset{Items: given.Own.Get("items"), Failure: failureOf(given.Throw), Hang: given.Hang, Delay: given.Delay}
	data.Objects, _ = given.Own.Get("objects").(*value.Object)
	if paths, ok := given.Own.Get("files").(*value.Object); ok {
		if data.Objects, err = load(c.trial.block.Engine().Files, paths); err != nil {
			return data, given.Mock.Unreadable("files", err)
		}
	}
	if data.Objects != nil {
		if c.trial.objects == nil {
			c.trial.objects = map[*machine.Reader]*value.Object{}
		}
		c.trial.objects[call.State.Map.Reader] = data.Objects
	}
	return data, nil
}

// load returns the content of files, under the keys of their paths.
func load(files *lang.Files, paths *value.Object) (*value.Object, error) {
	objects := value.NewObject(paths.Len())
	for key, path := range paths.All() {
		name, ok := path.(value.String)
		if !ok {
			return nil, fmt.Errorf("the file for %q must be a path, got %s", key, value.Describe(path))
		}
		content, err := files.Bytes(string(name), limit.Data)
		if err != nil {
			return nil, err
		}
		objects.Set(key, value.String(unsafe.String(unsafe.SliceData(content), len(content)))) // nothing else holds these bytes
	}
	return objects, nil
}

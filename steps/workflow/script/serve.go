package script

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"cliplan/lang/limit"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script/js"
)

// Serve answers one call of the prelude's host(), whose first argument names the request.
func (in *instance) Serve(args []js.Value) js.Value {
	request := in.vm.Text(args[0])
	if answer, ok := in.answer(request, args); ok {
		return answer
	}
	// A call gets a promise even after the script's end, when it has no effects any more.
	promise, j := js.Undefined, (*job)(nil)
	if request == "agent" || request == "workflow" {
		if err := in.Check(); err != nil { // a run that was given up must not reach its host
			in.vm.Stop(err)
		}
		j = &job{in: in, Call: &Call{Place: Place{in.script, in.vm.Text(args[1])}}}
		in.asked = cmp.Or(in.asked, j.Call)
		in.charge(len(j.stack))
		promise, j.resolve, j.reject = in.vm.Promise()
	}
	if in.result == nil || request == "swallowed" {
		in.act(request, args, j)
	}
	if in.err != nil {
		in.vm.Stop(in.err)
	}
	return promise
}

// answer serves the requests that change nothing.
func (in *instance) answer(request string, args []js.Value) (js.Value, bool) {
	vm := in.vm
	text := func(i int) string { return vm.Text(args[i]) }
	switch request {
	case "spent":
		return js.Number(in.trace.Spent), true
	case "exhausted":
		return vm.String(in.exhausted()), true
	case "source":
		return vm.String(in.script.original(text(1))), true
	case "graphemes":
		return vm.ParseJSON(value.JSON(value.Strings(graphemes(text(1))))), true
	case "collate":
		return js.Number(in.collator(collation{text(3), args[4].Int() != 0, text(5)}).CompareString(text(1), text(2))), true
	case "format":
		formatted, err := format(text(1))
		if err != nil {
			vm.Stop(err)
		}
		return vm.ParseJSON(formatted), true
	}
	return js.Undefined, false
}

func (in *instance) act(request string, args []js.Value, j *job) {
	text := func(i int) string { return in.vm.Text(args[i]) }
	kept := func(i int) string {
		s := text(i)
		in.charge(len(s))
		return s
	}
	switch request {
	case "agent":
		j.Prompt = kept(2)
		if j.Options, _ = in.decode(kept(3)).(*value.Object); j.Options == nil {
			j.Options = value.ObjectOf() // a toJSON made them something else
		}
		if schema := kept(4); schema != "" {
			if j.schema = in.script.schemas.read(schema); j.schema != nil {
				j.Options.Set("schema", j.schema.value)
			} else {
				j.Options.Set("schema", in.decode(schema))
			}
		}
		in.callAgent(j)
	case "workflow":
		j.Label = kept(2)
		if given := kept(3); given != "" {
			j.Args = in.decode(given)
		}
		in.callChild(j)
	case "phase":
		in.trace.Phases = append(in.trace.Phases, kept(1))
	case "log":
		in.trace.Logs = append(in.trace.Logs, kept(1))
	case "timer":
		in.setTimer(in, args[1].Int(), time.Duration(args[2].Int())*time.Millisecond)
	case "clear":
		in.clearTimer(in, args[1].Int())
	case "swallowed":
		if origin := Origin(text(4)); origin != Runtime {
			in.trace.Swallowed = append(in.trace.Swallowed, in.placed(&Fault{Place{in.script, kept(3)}, kept(1), kept(2), origin}))
		}
	case "return":
		in.result = in.decode(text(1))
	case "throw":
		in.result, in.fault = value.Null{}, in.placed(&Fault{Place{in.script, text(3)}, text(1), text(2), Origin(text(4))})
	case "lacking":
		in.stop(&Halt{Place{in.script, text(2)}.Range(), errLacking(text(1))})
	}
}

// entryBytes is about what it takes to keep anything.
const entryBytes = 64

// charge counts what Go keeps for a script towards the memory limit, so that a
// loop which only logs ends there too.
func (in *instance) charge(bytes int) {
	if in.kept += entryBytes + 2*int64(bytes); in.kept > limit.ScriptHeap.Max {
		in.vm.Stop(js.ErrMemory)
	}
}

// ErrLacking is in the Halt of a script that needs more than the embedded engine has.
var ErrLacking = errors.New("cliplan's JavaScript engine does not, so this script cannot be tested")

func errLacking(what string) error {
	return fmt.Errorf("the real runtime has %s, but %w", what, ErrLacking)
}

// placed moves a fault that only passes on a child's to where the child had it.
func (in *instance) placed(f *Fault) *Fault {
	for _, child := range in.inherited {
		if f.stack == f.Name+": "+f.Message+"\n"+child.stack && f.String() == child.String() {
			f.Place = child.Place
		}
	}
	return f
}

func (in *instance) decode(text string) value.Value {
	v, err := value.ParseJSON(text)
	if err != nil {
		in.vm.Stop(fmt.Errorf("a value from the script cannot be read: %w", err))
	}
	return v
}

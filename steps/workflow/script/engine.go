package script

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"cliplan/lang/limit"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script/js"
)

// An instance is one script in an engine of its own, so that nothing is left
// over from another case and a child shares no globals with its parent.
type instance struct {
	*Run
	script  *Script
	vm      *js.VM
	asChild *job // the workflow() call that it answers; nil for the script under test
	closed  bool
	marked  bool // a branch is running, and the engine is needed again afterwards

	heap     int64 // its part of Run.engines
	counters []float64

	result     value.Value
	fault      *Fault
	inherited  []inherited
	unhandled  map[js.Value]unhandled // by promise
	rejections int
	asked      *Call // the first since the script last waited
}

// An inherited is the fault that ended a child, and the stack of the call that it rejects.
type inherited struct {
	stack string
	*Fault
}

// An unhandled is why a promise that has no handler was rejected.
type unhandled struct {
	reason js.Value
	order  int
}

// load sets an engine up for a script, and returns the prelude's commands.
func (s *Script) load(vm *js.VM) js.Value {
	commands := vm.Call(vm.Eval(prelude.code(vm)), vm.HostFunction(), js.Number(s.counters))
	for _, p := range s.parts {
		vm.Call(vm.Get(commands, "add"), vm.Eval(p.code(vm)))
	}
	vm.Call(vm.Get(commands, "load"), vm.Eval(s.code))
	return commands
}

// launch starts a script and runs it as far as it gets without an answer.
func (r *Run) launch(s *Script, args value.Value, asChild *job) {
	if len(s.usings) > 0 {
		r.stop(&Halt{s.Source.Range(s.usings[0]), errLacking("`using` in the head of a loop")})
		return
	}
	in := &instance{Run: r, script: s, asChild: asChild, unhandled: map[js.Value]unhandled{}}
	var err error
	if in.vm, err = s.program.Start(in); err != nil {
		r.stop(fmt.Errorf("the JavaScript engine does not start: %w", err))
		return
	}
	r.instances = append(r.instances, in)
	in.enter(func(vm *js.VM) {
		in.counters = vm.Floats(in.command("counters"))
		given, total := js.Undefined, js.Null
		if args != nil {
			given = vm.ParseJSON(value.JSON(args))
		}
		if r.options.Budget != nil {
			total = js.Number(*r.options.Budget)
		}
		placed := js.Null
		if !r.options.Unplaced {
			placed = js.Number(1)
		}
		vm.Call(in.command("start"), given, total, placed)
	})
}

func (in *instance) command(name string) js.Value { return in.vm.Get(in.vm.Main, name) }

// enter gives the prelude a command, and lets the script go on until it waits again.
func (in *instance) enter(give func(*js.VM)) {
	if in.closed || in.err != nil {
		return
	}
	others := in.engines - in.heap
	in.asked = nil
	in.vm.Cap(limit.ScriptHeap.Max - others)
	err := in.vm.Do(func() {
		for give(in.vm); in.vm.RunJob(); {
		}
		if in.result != nil {
			in.swallowUnhandled()
		}
	})
	in.heap, in.engines = in.vm.Size(), others+in.vm.Size()
	if failure, ok := errors.AsType[*js.Error](err); ok {
		in.halt(fmt.Errorf("the JavaScript engine failed: %w", failure))
	} else if err == js.ErrMemory {
		in.halt(limit.ScriptHeap.Exceeded("the script's memory"))
	} else if err != nil {
		in.halt(err)
	} else if in.result != nil {
		in.close()
		in.finished(in)
	}
}

// Rejected keeps the rejections that nothing has handled yet.
func (in *instance) Rejected(promise, reason js.Value, handled bool) {
	if !handled {
		in.rejections++
		in.unhandled[in.vm.Keep(promise)] = unhandled{in.vm.Keep(reason), in.rejections}
		in.charge(0)
	} else if u, ok := in.unhandled[promise]; ok {
		delete(in.unhandled, promise)
		in.vm.Free(promise, u.reason)
		in.kept -= entryBytes
	}
}

// swallowUnhandled reports what the script ended without looking at: errors in promises, and
// a call that it never once waited after. One that lost a race was waited for.
func (in *instance) swallowUnhandled() {
	if in.asked != nil && in.fault == nil {
		in.trace.Unawaited = in.asked
	}
	for _, u := range slices.SortedFunc(maps.Values(in.unhandled), func(a, b unhandled) int { return a.order - b.order }) {
		in.vm.Call(in.command("swallow"), u.reason)
	}
}

// halt ends the run, unless it has an error already.
func (in *instance) halt(err error) {
	in.stop(&Halt{in.script.Source.Range(wordAt(in.script.Source.Text, in.busiest())), err})
}

// busiest returns the offset of the point that ran most, which is the best sign
// of where an endless loop is. Of equals, the last is where a script stopped.
func (in *instance) busiest() (offset int) {
	most := 1.0
	for _, p := range in.script.Points {
		if p.Counter < len(in.counters) && in.counters[p.Counter] >= most {
			most, offset = in.counters[p.Counter], p.Offset
		}
	}
	return offset
}

// close adds up the counters and gives the engine back.
func (in *instance) close() {
	if in.closed {
		return
	}
	hits := in.trace.Hits[in.script]
	if hits == nil {
		hits = make([]int64, in.script.counters)
		in.trace.Hits[in.script] = hits
	}
	for i, n := range in.counters {
		hits[i] += int64(n)
	}
	in.engines -= in.heap
	if in.closed, in.counters = true, nil; !in.marked {
		in.vm.Close()
	}
}

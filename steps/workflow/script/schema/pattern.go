package schema

import (
	"sync"
	"time"

	"cliplan/lang/limit"
	"cliplan/steps/workflow/script/js"
)

var matcher = sync.OnceValue(func() *js.Program {
	code, err := js.Compile("", `(pattern, text) => new RegExp(pattern, "u").test(text)`)
	return &js.Program{Load: func(vm *js.VM) js.Value {
		if err != nil {
			vm.Stop(err)
		}
		return vm.Eval(code)
	}}
})

// matches tries a pattern as Ajv does: in JavaScript's dialect, with the u flag.
func matches(pattern, text string) (found bool, err error) {
	vm, err := matcher().Start(&search{deadline: time.Now().Add(limit.ScriptTime.Duration())})
	if err != nil {
		return false, err
	}
	defer vm.Close()
	vm.Cap(limit.ScriptHeap.Max)
	err = vm.Do(func() { found = vm.Call(vm.Main, vm.String(pattern), vm.String(text)).Int() != 0 })
	return found, err
}

// A search is the host of one match, which makes no requests and no promises.
type search struct {
	js.Host
	deadline time.Time
}

func (s *search) Check() error {
	if time.Now().After(s.deadline) {
		return limit.ScriptTime.Exceeded("the time to match it")
	}
	return nil
}

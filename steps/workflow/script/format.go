package script

import (
	"sync"

	"modernc.org/quickjs"
	"modernc.org/quickjs/intl"
)

// The library's Intl.NumberFormat and DateTimeFormat can only be installed in an
// engine of its own making. One such engine formats for all scripts, and runs none
// of their code: see parts/intl.js for its side.
var formatter struct {
	sync.Mutex
	vm *quickjs.VM
}

const formatterText = `function format(request) {
  const [target, method, type, text, ...args] = JSON.parse(request).map(v => v ?? undefined)
  try {
    const subject = type === 'date' ? new Date(Number(text)) : type === 'bigint' ? BigInt(text) : Number(text)
    const result = target === 'value' ? subject[method](...args) : target === 'Intl' ? Intl[method](...args) :
      method === 'supportedLocalesOf' ? Intl[target][method](...args) : new Intl[target](...args)[method](subject)
    return JSON.stringify({ result })
  } catch ({ name, message }) {
    return JSON.stringify({ name, message })
  }
}`

// format answers a request in JSON with the result or the error, in JSON.
func format(request string) (string, error) {
	formatter.Lock()
	defer formatter.Unlock()
	if formatter.vm == nil {
		vm, err := quickjs.NewVM()
		if err == nil {
			err = intl.Register(vm)
		}
		if err == nil {
			_, err = vm.Eval(formatterText, quickjs.EvalGlobal)
		}
		if err != nil {
			return "", err
		}
		formatter.vm = vm
	}
	reply, err := formatter.vm.Call("format", request)
	text, _ := reply.(string)
	return text, err
}

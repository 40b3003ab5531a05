package js

import (
	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

// Code is compiled JavaScript, which any engine can evaluate.
type Code string

// Compile compiles a classic script, and runs nothing. Stack traces give it the name.
// A mistake in it is an *Error.
func Compile(name, text string) (code Code, err error) {
	vm := newVM(nil)
	defer vm.destroy()
	err = vm.Do(func() {
		vm.boot(compilerContext)
		function := vm.must(lib.XJS_Eval(vm.tls, vm.context, vm.cString(text), lib.Tsize_t(len(text)), vm.cString(name), lib.MJS_EVAL_FLAG_COMPILE_ONLY))
		start := lib.XJS_WriteObject(vm.tls, vm.context, vm.scratch, lib.TJSValue(function), lib.MJS_WRITE_OBJ_BYTECODE)
		if start == 0 {
			vm.fail()
		}
		code = Code(bytesAt(start, *at[int](vm.scratch)))
	})
	return code, err
}

// compilerContext has none of the built-ins that only running needs.
func compilerContext(tls *libc.TLS, runtime uintptr) uintptr {
	context := lib.XJS_NewContextRaw(tls, runtime)
	lib.XJS_AddIntrinsicEval(tls, context)
	lib.XJS_AddIntrinsicRegExpCompiler(tls, context)
	return context
}

// Eval returns the value of the code's last statement.
func (vm *VM) Eval(code Code) Value {
	block := vm.cString(string(code))
	defer vm.free(block)
	function := vm.must(lib.XJS_ReadObject(vm.tls, vm.context, block, lib.Tsize_t(len(code)), lib.MJS_READ_OBJ_BYTECODE))
	return vm.must(lib.XJS_EvalFunction(vm.tls, vm.context, lib.TJSValue(function)))
}

package js

import (
	"math"
	"strings"
	"unsafe"

	lib "modernc.org/libquickjs"
)

// A Value lives in one engine. One that a method returns is the caller's, until it
// is given to Call or returned to the engine. None needs freeing before Close.
type Value lib.TJSValue

// Undefined and Null hold in any engine.
var (
	Undefined = Value{Ftag: lib.EJS_TAG_UNDEFINED}
	Null      = Value{Ftag: lib.EJS_TAG_NULL}
)

// Number returns a number, which holds in any engine.
func Number[N int | int64 | float64](n N) Value {
	if small := int32(n); N(small) == n {
		return Value{Fu: lib.TJSValueUnion{Fuint641: uint64(uint32(small))}, Ftag: lib.EJS_TAG_INT}
	}
	return Value{Fu: lib.TJSValueUnion{Fuint641: math.Float64bits(float64(n))}, Ftag: lib.EJS_TAG_FLOAT64}
}

// Int returns a number's whole part, 1 for true, and otherwise 0.
func (v Value) Int() int {
	switch v.Ftag {
	case lib.EJS_TAG_INT, lib.EJS_TAG_BOOL:
		return int(int32(v.Fu.Fuint641))
	case lib.EJS_TAG_FLOAT64:
		return int(math.Float64frombits(v.Fu.Fuint641))
	}
	return 0
}

// cString returns a block with text and a NUL, for the caller to free.
func (vm *VM) cString(text string) uintptr {
	block := vm.reserve(uint64(len(text)) + 1)
	room := bytesAt(block, len(text)+1)
	room[copy(room, text)] = 0
	return block
}

// String returns text as a string of the engine.
func (vm *VM) String(text string) Value {
	block := vm.cString(text)
	defer vm.free(block)
	return vm.must(lib.XJS_NewStringLen(vm.tls, vm.context, block, lib.Tsize_t(len(text))))
}

// ParseJSON returns the value that text spells.
func (vm *VM) ParseJSON(text string) Value {
	block := vm.cString(text)
	defer vm.free(block)
	return vm.must(lib.XJS_ParseJSON(vm.tls, vm.context, block, lib.Tsize_t(len(text)), block+uintptr(len(text))))
}

// Text returns String(v), with U+FFFD for half of a surrogate pair.
func (vm *VM) Text(v Value) string {
	start := lib.XJS_ToCStringLen2(vm.tls, vm.context, vm.scratch, lib.TJSValue(v), 0)
	if start == 0 {
		vm.fail()
	}
	text := string(bytesAt(start, *at[int](vm.scratch)))
	lib.XJS_FreeCString(vm.tls, vm.context, start)
	if strings.Contains(text, "\xed") {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	return text
}

// Floats returns the contents of an ArrayBuffer that Load made, in place. They can be read until Close.
func (vm *VM) Floats(buffer Value) []float64 {
	start := lib.XJS_GetArrayBuffer(vm.tls, vm.context, vm.scratch, lib.TJSValue(buffer))
	return unsafe.Slice(at[float64](start), *at[int](vm.scratch)/8)
}

// Get returns a property of an object.
func (vm *VM) Get(object Value, name string) Value {
	block := vm.cString(name)
	defer vm.free(block)
	return vm.must(lib.XJS_GetPropertyStr(vm.tls, vm.context, lib.TJSValue(object), block))
}

// Keep returns a value that the engine lent to the host as the caller's own.
func (vm *VM) Keep(v Value) Value { return Value(lib.XDupValue(vm.tls, vm.context, lib.TJSValue(v))) }

// Free gives values up before Close, so that a loop does not fill the heap.
func (vm *VM) Free(values ...Value) {
	for _, v := range values {
		lib.XFreeValue(vm.tls, vm.context, lib.TJSValue(v))
	}
}

// Call calls a function, and takes over the arguments.
func (vm *VM) Call(function Value, args ...Value) Value {
	block := vm.reserve(uint64(len(args)) * uint64(unsafe.Sizeof(Value{})))
	copy(unsafe.Slice(at[Value](block), len(args)), args)
	result := lib.XJS_Call(vm.tls, vm.context, lib.TJSValue(function), lib.TJSValue(Undefined), int32(len(args)), block)
	vm.Free(args...)
	vm.free(block)
	return vm.must(result)
}

// HostFunction returns a function that calls Host.Serve.
func (vm *VM) HostFunction() Value {
	return vm.must(lib.XJS_NewCFunction2(vm.tls, vm.context, pointerTo(onHostCall), vm.cString("host"), 0, lib.EJS_CFUNC_generic, 0))
}

// Promise returns a new promise, and the functions that settle it.
func (vm *VM) Promise() (promise, resolve, reject Value) {
	promise = vm.must(lib.XJS_NewPromiseCapability(vm.tls, vm.context, vm.scratch))
	settlers := at[[2]Value](vm.scratch)
	return promise, settlers[0], settlers[1]
}

// RunJob runs the next promise job, and reports whether there was one.
func (vm *VM) RunJob() bool {
	outcome := lib.XJS_ExecutePendingJob(vm.tls, vm.runtime, vm.scratch)
	if outcome < 0 {
		vm.fail()
	}
	return outcome > 0
}

// An Error is an exception that no JavaScript caught.
type Error struct {
	Message      string
	Line, Column int // of a syntax error
}

func (e *Error) Error() string { return e.Message }

func (vm *VM) must(v lib.TJSValue) Value {
	if v.Ftag == lib.EJS_TAG_EXCEPTION {
		vm.fail()
	}
	return Value(v)
}

func (vm *VM) fail() {
	thrown := Value(lib.XJS_GetException(vm.tls, vm.context))
	if lib.XJS_IsError(vm.tls, vm.context, lib.TJSValue(thrown)) == 0 {
		vm.Stop(&Error{Message: "something was thrown that is no error"})
	}
	vm.Stop(&Error{vm.Text(vm.Get(thrown, "message")), vm.Get(thrown, "lineNumber").Int(), vm.Get(thrown, "columnNumber").Int()})
}

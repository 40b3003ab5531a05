// Package js runs JavaScript on QuickJS, in engines whose whole state is one heap.
// An engine is set up once and then put back to that state by copying, so runs
// share nothing and still cost little. The cap on memory is exact, and a script
// can catch neither it nor a stop. What the JavaScript means is its caller's job.
package js

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

// mostFrames is about as deep as the engine of the real runtime lets calls nest.
const mostFrames = 12_000

// ErrMemory stops an engine that has reached its cap.
var ErrMemory = errors.New("the JavaScript engine is out of memory")

// A Host is the Go side of a run.
type Host interface {
	// Serve answers a call of the function that VM.HostFunction gives.
	Serve(args []Value) Value
	// Check is asked every so often while JavaScript computes. An error stops it.
	Check() error
	// Rejected is told of a promise that is rejected with no handler, and again if it gets one later.
	Rejected(promise, reason Value, handled bool)
}

// A VM is one engine, for one goroutine at a time. Whatever makes or reads a Value must be inside Do.
type VM struct {
	// Main is what the program's Load returned.
	Main Value

	heap
	runtime, context uintptr
	scratch          uintptr // room for the engine to write a result to
	program          *Program
	host             Host
	most             int64
	ready, marked    image

	callBound      classCall // the engine's own way to call a bound function
	boundArguments int64     // bytes that such calls under way have copied
}

// A Program says how to set an engine up. Engines are kept for reuse by its address.
type Program struct {
	// Load has no host to call.
	Load func(*VM) Value
}

// idle holds the engines that are ready for another run, the longest unused first.
var idle struct {
	sync.Mutex
	vms []*VM
}

const mostIdle = 16

// Start returns an engine that is as Load left it.
func (p *Program) Start(host Host) (*VM, error) {
	var vm *VM
	idle.Lock()
	for i, other := range slices.Backward(idle.vms) {
		if other.program == p {
			vm, idle.vms = other, slices.Delete(idle.vms, i, i+1)
			break
		}
	}
	idle.Unlock()
	if vm == nil {
		vm = newVM(p)
		if err := vm.Do(func() { vm.boot(lib.XJS_NewContext); vm.Main = p.Load(vm) }); err != nil {
			vm.destroy()
			return nil, err
		}
		vm.save(&vm.ready)
	}
	vm.host, vm.most = host, math.MaxInt32
	return vm, nil
}

// Cap sets the bytes that the heap may grow to.
func (vm *VM) Cap(most int64) { vm.most = max(most, 0) }

// Size returns the bytes of the heap.
func (vm *VM) Size() int64 { return vm.size }

// Close undoes all that happened since Start, and keeps the engine for another run.
func (vm *VM) Close() {
	vm.forget(&vm.marked)
	vm.restore(&vm.ready)
	vm.host, vm.marked = nil, image{}
	idle.Lock()
	defer idle.Unlock()
	if idle.vms = append(idle.vms, vm); len(idle.vms) > mostIdle {
		idle.vms[0].destroy()
		idle.vms = slices.Delete(idle.vms, 0, 1)
	}
}

// Mark notes the engine's state, outside Do.
func (vm *VM) Mark() { vm.save(&vm.marked) }

// Rewind goes back to the last Mark. Values from before it hold again, and later ones do not.
func (vm *VM) Rewind() { vm.restore(&vm.marked) }

// A stop is the panic that leaves the engine from any depth. It skips the engine's
// own clean-up, which is safe because the heap is only ever restored afterwards.
type stop struct{ error }

// Stop ends the current Do with an error.
func (vm *VM) Stop(err error) { panic(stop{err}) }

// Do calls f, and returns what stopped it: an *Error that the JavaScript did not
// catch, ErrMemory, or the host's. After an error, only Rewind and Close may follow.
func (vm *VM) Do(f func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			stopped, ours := cause.(stop)
			if !ours {
				panic(cause)
			}
			err = stopped.error
		}
	}()
	growStack(false)
	f()
	return nil
}

// growStack makes the room that the engine's large frames need in one step, while there
// is little to move. Left to double by itself, the stack takes a third of a short run.
//
//go:noinline
func growStack(never bool) {
	if never {
		var room [48 << 10]byte
		runtime.KeepAlive(&room)
	}
}

// engines finds the VM that a callback is for, by its *libc.TLS.
var engines sync.Map

func engineOf(tls *libc.TLS) *VM {
	vm, _ := engines.Load(tls)
	return vm.(*VM)
}

func newVM(p *Program) *VM {
	vm := &VM{heap: heap{tls: libc.NewTLS(), regions: map[uintptr]*region{}}, program: p, most: math.MaxInt32}
	engines.Store(vm.tls, vm)
	return vm
}

func (vm *VM) boot(newContext func(*libc.TLS, uintptr) uintptr) {
	vm.scratch = vm.reserve(uint64(unsafe.Sizeof([2]Value{})))
	allocator := vm.reserve(uint64(unsafe.Sizeof(lib.TJSMallocFunctions{})))
	*at[lib.TJSMallocFunctions](allocator) = lib.TJSMallocFunctions{
		Fjs_malloc: pointerTo(onMalloc), Fjs_free: pointerTo(onFree), Fjs_realloc: pointerTo(onRealloc), Fjs_malloc_usable_size: pointerTo(onUsableSize),
	}
	vm.runtime = lib.XJS_NewRuntime2(vm.tls, allocator, 0)
	lib.XJS_SetMaxStackSize(vm.tls, vm.runtime, mostFrames)
	lib.XJS_SetGCThreshold(vm.tls, vm.runtime, 2<<20) // most runs end before the first collection
	lib.XJS_SetInterruptHandler(vm.tls, vm.runtime, pointerTo(onInterrupt), 0)
	lib.XJS_SetHostPromiseRejectionTracker(vm.tls, vm.runtime, pointerTo(onRejection), 0)
	bound := at[lib.TJSClass](at[lib.TJSRuntime](vm.runtime).Fclass_array + lib.EJS_CLASS_BOUND_FUNCTION*unsafe.Sizeof(lib.TJSClass{}))
	vm.callBound, bound.Fcall = *(*classCall)(unsafe.Pointer(&bound.Fcall)), pointerTo(onBoundCall)
	vm.context = newContext(vm.tls, vm.runtime)
}

func (vm *VM) destroy() {
	vm.forget(&vm.ready)
	vm.empty()
	engines.Delete(vm.tls)
	vm.tls.Close()
}

// reserve returns a block of the heap, or stops the engine.
func (vm *VM) reserve(n uint64) uintptr {
	block := vm.alloc(n, vm.most)
	if block == 0 {
		vm.Stop(ErrMemory)
	}
	return block
}

// pointerTo spells a top-level function as the engine's translated C does.
func pointerTo[F any](f F) uintptr { return *(*uintptr)(unsafe.Pointer(&f)) }

// The engine's callbacks follow. It reads the sum in `state` to know when to collect garbage.

func onMalloc(tls *libc.TLS, state uintptr, n lib.Size_t) uintptr {
	vm := engineOf(tls)
	vm.check() // many built-ins allocate, and none asks for an interrupt
	block := vm.reserve(uint64(n))
	at[lib.TJSMallocState](state).Fmalloc_size += lib.Tsize_t(usable(block))
	return block
}

func onFree(tls *libc.TLS, state, block uintptr) {
	if block != 0 {
		at[lib.TJSMallocState](state).Fmalloc_size -= lib.Tsize_t(usable(block))
		engineOf(tls).free(block)
	}
}

func onRealloc(tls *libc.TLS, state, old uintptr, n lib.Size_t) (block uintptr) {
	if old != 0 && uint64(n) <= uint64(usable(old)) && int(n) > usable(old)/2 {
		return old
	}
	if n > 0 {
		if block = onMalloc(tls, state, n); old != 0 {
			copy(bytesAt(block, int(n)), bytesAt(old, usable(old)))
		}
	}
	onFree(tls, state, old)
	return block
}

func onUsableSize(_ *libc.TLS, block uintptr) lib.Size_t { return lib.Size_t(usable(block)) }

// checkEvery is in calls and turns of loops. The engine's own 10,000 can take minutes, if each searches a huge string.
const checkEvery = 200

func onInterrupt(tls *libc.TLS, _, _ uintptr) int32 {
	vm := engineOf(tls)
	at[lib.TJSContext](vm.context).Finterrupt_counter = checkEvery
	vm.check()
	if tls.StackSlots() > checkEvery && vm.size+vm.boundArguments+vm.stackedArguments() > vm.most {
		vm.Stop(ErrMemory)
	}
	return 0
}

// stackedArguments returns the bytes of the arguments of all calls under way. The
// engine keeps those outside the heap.
func (vm *VM) stackedArguments() (bytes int64) {
	for frame := at[lib.TJSRuntime](vm.runtime).Fcurrent_stack_frame; frame != 0; frame = at[lib.TJSStackFrame](frame).Fprev_frame {
		bytes += int64(at[lib.TJSStackFrame](frame).Farg_count) * int64(unsafe.Sizeof(Value{}))
	}
	return bytes
}

type classCall = func(tls *libc.TLS, context uintptr, function, this lib.TJSValue, count int32, args uintptr, flags int32) lib.TJSValue

// onBoundCall counts the arguments that a bound function copies, outside the heap and without a frame.
func onBoundCall(tls *libc.TLS, context uintptr, function, this lib.TJSValue, count int32, args uintptr, flags int32) lib.TJSValue {
	vm := engineOf(tls)
	object := at[lib.TJSObject](*(*uintptr)(unsafe.Pointer(&function)))
	own := at[lib.TJSBoundFunction](*(*uintptr)(unsafe.Pointer(&object.Fu))).Fargc
	bytes := int64(own+count) * int64(unsafe.Sizeof(Value{}))
	vm.boundArguments += bytes
	defer func() { vm.boundArguments -= bytes }()
	if vm.size+vm.boundArguments > vm.most {
		vm.Stop(ErrMemory)
	}
	return vm.callBound(tls, context, function, this, count, args, flags)
}

func (vm *VM) check() {
	if vm.host == nil {
		return
	}
	if err := vm.host.Check(); err != nil {
		vm.Stop(err)
	}
}

func onRejection(tls *libc.TLS, _ uintptr, promise, reason lib.TJSValue, handled int32, _ uintptr) {
	engineOf(tls).host.Rejected(Value(promise), Value(reason), handled != 0)
}

func onHostCall(tls *libc.TLS, _ uintptr, _ lib.TJSValue, count int32, args uintptr) lib.TJSValue {
	return lib.TJSValue(engineOf(tls).host.Serve(unsafe.Slice(at[Value](args), count)))
}

//go:build (amd64 || arm64) && !race

package heap

import (
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// useHugePages leaves the heap a free region that the kernel will fill
// 2 MB at a time. Page faults are otherwise a fifth of a run that allocates much.
//
// Go drops such advice when it extends the heap, so the region must be mapped first and
// then freed. An object is freed only by a collection, but a goroutine's stack is freed
// when it ends: so this is to be run as a goroutine, and has a frame as large as the region.
func useHugePages[Region any]() {
	if !limited() {
		adviseFrame[Region](nil)
	}
}

// limited says whether the region would count against a limit, though it is unused.
func limited() bool {
	return slices.ContainsFunc([]int{unix.RLIMIT_AS, unix.RLIMIT_DATA}, func(resource int) bool {
		var limit unix.Rlimit
		return unix.Getrlimit(resource, &limit) != nil || limit.Cur != unix.RLIM_INFINITY
	})
}

//go:noinline
func adviseFrame[Region any](never func() Region) {
	var top byte
	size := unsafe.Sizeof(never())
	start := (uintptr(unsafe.Pointer(&top)) - size) &^ uintptr(os.Getpagesize()-1)
	unix.RawSyscall(unix.SYS_MADVISE, start, size, unix.MADV_HUGEPAGE)
	if never != nil {
		never() // the place for its result is the frame, which is therefore never touched
	}
}

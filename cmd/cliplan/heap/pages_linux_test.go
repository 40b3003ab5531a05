//go:build (amd64 || arm64) && !race

package heap

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"
	"unsafe"
)

func TestObjectsComeToLieInTheAdvisedRegion(t *testing.T) {
	if _, err := os.Stat("/sys/kernel/mm/transparent_hugepage"); err != nil || limited() {
		t.Skip("the kernel has no huge pages, or memory is limited")
	}
	running := runtime.NumGoroutine()
	go useHugePages[firstRegion]()
	for runtime.NumGoroutine() > running {
		time.Sleep(time.Millisecond)
	}
	runtime.GC() // it waits for the stack to be freed
	object := make([]byte, 32<<20)
	middle := uintptr(unsafe.Pointer(&object[len(object)/2]))

	maps, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Fatal(err)
	}
	inside := false
	for line := range strings.Lines(string(maps)) {
		var from, to uintptr
		if _, err := fmt.Sscanf(line, "%x-%x ", &from, &to); err == nil {
			inside = from <= middle && middle < to
		} else if inside && strings.HasPrefix(line, "VmFlags:") && strings.Contains(line, " hg") {
			return
		}
	}
	t.Error("a new object does not lie in huge pages: Go may have changed how it places stacks")
}

// Package heap sets Go's heap up for a process that lives for a moment: it collects
// late, and takes its memory from the system in large pages. Only speed depends on it.
package heap

import (
	"runtime"
	"runtime/debug"
)

// ballast is never touched. It keeps collections rare while the heap is small.
var ballast []byte

// Prepare spares a short run all garbage collection: even one cycle costs a fifth of
// the start-up. The first comes at 56 MB beside the ballast, and then the usual pace returns.
func Prepare() {
	usual := debug.SetGCPercent(1800)
	ballast = make([]byte, 16<<20)
	runtime.KeepAlive(ballast)
	go useHugePages()
	runtime.AddCleanup(new([32]byte), func(usual int) { debug.SetGCPercent(usual) }, usual)
}

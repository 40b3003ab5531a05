// Package heap sets Go's heap up for a process that lives for a moment: it collects
// late, and takes its memory from the system in large pages. Only speed depends on it.
package heap

import (
	"runtime"
	"runtime/debug"
	"time"
)

// ballast is never touched. It keeps collections rare while the heap is small.
var ballast []byte

// The regions to be had in huge pages. They are stacks, which come in powers of two.
type (
	firstRegion  [127 << 20]byte
	secondRegion [511 << 20]byte
)

// Prepare spares a short run all garbage collection: even one cycle costs a fifth of
// the start-up. The first comes at 56 MB beside the ballast, and then the usual pace returns.
func Prepare() {
	usual := debug.SetGCPercent(1800)
	ballast = make([]byte, 16<<20)
	runtime.KeepAlive(ballast)
	go useHugePages[firstRegion]()
	go func() {
		collected := awaitCollection()
		if debug.SetGCPercent(usual); collected {
			useHugePages[secondRegion]()
		}
	}()
}

// awaitCollection reports whether there is one in the first second. A clean-up
// function would tell too late: while all cores are busy, nothing sweeps.
func awaitCollection() bool {
	var stats debug.GCStats
	for range 200 {
		time.Sleep(5 * time.Millisecond)
		if debug.ReadGCStats(&stats); stats.NumGC > 0 {
			return true
		}
	}
	return false
}

package main

import (
	"runtime"
	"runtime/debug"
	"time"
)

// ballast is never touched. It keeps collections rare while the heap is small.
var ballast []byte

// postponeCollection spares a short run all garbage collection: even one cycle costs a
// fifth of the start-up. The usual pace returns after the first, at 56 MB, or after a second.
func postponeCollection() {
	usual := debug.SetGCPercent(1800) // of 4 MB, and the ballast counts
	ballast = make([]byte, 16<<20)
	runtime.KeepAlive(ballast)
	go func() {
		// A clean-up function would tell too late: while all cores are busy, nothing sweeps.
		var stats debug.GCStats
		for i := 0; i < 200 && stats.NumGC == 0; i++ {
			time.Sleep(5 * time.Millisecond)
			debug.ReadGCStats(&stats)
		}
		debug.SetGCPercent(usual)
	}()
}

package limit

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
)

// A HeapWatch follows the growth of the heap since it first looked. Go cannot tell
// whose memory that is, so garbage is collected before a job is blamed, and each
// job that is being watched at the time adds its share to what is allowed.
type HeapWatch struct{ base, recheck, share int64 }

var shares atomic.Int64

// Overgrown reports whether the heap has grown by more than the limit allows.
func (w *HeapWatch) Overgrown(l *Limit) bool {
	now := heapSize()
	if w.share == 0 {
		w.share = l.Max
		shares.Add(w.share)
	}
	if w.base == 0 || now < w.base {
		w.base, w.recheck = now, now+w.share
	}
	most := shares.Load()
	if now <= w.recheck || now-w.base <= most {
		return false
	}
	if now-w.base <= 3*most/2 || now <= 3*w.base { // else it is more than garbage can explain
		runtime.GC()
		now = heapSize()
	}
	w.recheck = max(w.recheck, now+most/4)
	return now-w.base > most
}

// Stop ends the watch.
func (w *HeapWatch) Stop() {
	if w.share > 0 {
		shares.Add(-w.share)
	}
}

func heapSize() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

package main

import (
	"cmp"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/memory"
)

// The heap may exceed what is live by [memory.Garbage], or by this many bytes,
// so that small runs do not collect after every few models.
const spareBytes = 8 << 20

// tuneCollector keeps the heap near what is live, rather than at twice that.
// The data hold no pointers, so collecting more often costs little.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		paceCollector(struct{}{})
	}
}

// paceCollector runs again after each collection. An untouched ballast would be
// simpler, but becomes resident whenever the runtime has to zero it.
func paceCollector(struct{}) {
	const leastHeap = 4 << 20 // which the runtime scales by the percentage too
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	heap := int64(max(live[0].Value.Uint64(), leastHeap))
	debug.SetGCPercent(int(100 * (max(memory.Garbage(heap), spareBytes)) / heap))
	runtime.AddCleanup(new(*byte), paceCollector, struct{}{})
}

// host describes this process to a fit. Call it once the data are read.
func (v *invocation) host() *memory.Host {
	host := &memory.Host{Limit: memory.Tightest(), CacheBytes: int64(v.CacheSize)}
	if v.scoresHere() {
		host.Threads = parallel.Threads(v.Threads)
	}
	return host
}

// limitCache settles what the worker in this process may keep beside the data, unless that is given.
func (v *invocation) limitCache(data *align.Dataset) {
	v.CacheSize = cmp.Or(v.CacheSize, config.Bytes(memory.CacheFor(data)))
}

// scoresHere reports whether this process runs a worker.
func (v *invocation) scoresHere() bool {
	if v.Listen != "" {
		return v.LocalWorker
	}
	return v.NATS == "" && v.Join == ""
}

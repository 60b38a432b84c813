package main

import (
	"cmp"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/internal/cli/memory"
	"github.com/coalswarm/coalswarm/likelihood"
)

// The heap may exceed what is live by this many bytes, so that small runs do
// not collect after every few models, and by this percentage.
const spareBytes, sparePercent = 12 << 20, 25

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
	debug.SetGCPercent(sparePercent + int(100*spareBytes/max(live[0].Value.Uint64(), leastHeap)))
	runtime.AddCleanup(new(*byte), paceCollector, struct{}{})
}

// host describes this process to a fit. Call it once the data are read.
func (v *invocation) host() *memory.Host {
	host := &memory.Host{Limit: memory.Tightest(), CacheBytes: v.ownCacheBytes()}
	if v.scoresHere() {
		host.Threads = parallel.Threads(v.Threads)
	}
	return host
}

// ownCacheBytes is what the worker in this process may keep. It is less than another's, since the process holds the data too.
func (v *invocation) ownCacheBytes() int64 {
	return cmp.Or(int64(v.CacheSize), likelihood.CompiledBudget)
}

// scoresHere reports whether this process runs a worker.
func (v *invocation) scoresHere() bool {
	if v.Listen != "" {
		return v.LocalWorker
	}
	return v.NATS == "" && v.Join == ""
}

package main

import (
	"os"
	"runtime/debug"

	"github.com/coalswarm/coalswarm/align"
)

// limitMemory lets the heap grow to a size that follows the data, rather than
// to twice what is live. Small runs then collect less often, and large ones,
// whose data hold no pointers and are cheap to keep, stay small.
func limitMemory(data *align.Dataset) {
	const base, perGap, perBlock = 64 << 20, 14, 1024
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	limit := int64(base)
	for _, track := range data.Tracks {
		for i := range track.Blocks {
			limit += perBlock + perGap*int64(track.Blocks[i].GapCount())
		}
	}
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(limit)
}

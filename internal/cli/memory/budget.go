package memory

import (
	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/likelihood"
)

// CacheFor is the bytes of compiled chunks that a worker may keep in the process that holds the data.
// Large data get less, since the cache would hold too small a share of them to save much time.
// There is always room for the sample of them that a search scores most often.
func CacheFor(data *align.Dataset) int64 {
	const samplesInData = 6
	held := data.Bytes()
	return max(min(likelihood.CompiledBudget, 2*likelihood.CompiledBudget-held), held/samplesInData)
}

// Garbage is how much may await collection beside so many live bytes.
func Garbage(live int64) int64 { return live / 8 }

package decode

import (
	"sync"

	"github.com/coalswarm/coalswarm/align"
)

// atlas gives the change of coordinates that maps make. It is safe for concurrent use.
// Contigs are decoded in order, so it keeps only the last.
type atlas struct {
	data *align.Dataset

	mutex       sync.Mutex
	contig      *string
	coordinates align.Coordinates
}

func (a *atlas) of(contig string) align.Coordinates {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.contig == nil || *a.contig != contig {
		a.contig, a.coordinates = &contig, a.data.Coordinates(contig)
	}
	return a.coordinates
}

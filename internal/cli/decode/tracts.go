package decode

import (
	"fmt"
	"io"
	"math"

	"github.com/coalswarm/coalswarm/internal/cli/result"
)

// tract is adjacent windows that each probably coalesced after the split.
type tract struct {
	contig     string
	start, end int64
	called     int64
	// expected is the number of called sites that did.
	expected float64
}

// extend adds a tract to a list, as part of the last if it follows that at once.
func extend(tracts []tract, next tract) []tract {
	if i := len(tracts) - 1; i >= 0 && tracts[i].contig == next.contig && tracts[i].end == next.start {
		tracts[i].end = next.end
		tracts[i].called += next.called
		tracts[i].expected += next.expected
		return tracts
	}
	return append(tracts, next)
}

// tractWriter writes BED, and holds back a last tract that may yet grow.
type tractWriter struct {
	out          io.Writer
	open         []tract
	count, bases int64
}

func (w *tractWriter) add(tracts []tract) error {
	for _, t := range tracts {
		w.open = extend(w.open, t)
	}
	return w.write(max(len(w.open)-1, 0))
}

func (w *tractWriter) write(count int) error {
	var text []byte
	for _, t := range w.open[:count] {
		w.count, w.bases = w.count+1, w.bases+t.end-t.start
		score := int(math.Round(1000 * t.expected / float64(t.called)))
		text = fmt.Appendf(text, "%s\t%d\t%d\ttract_%d\t%d\n", result.PlainText(t.contig), t.start, t.end, w.count, score)
	}
	w.open = append(w.open[:0], w.open[count:]...)
	if count == 0 {
		return nil
	}
	_, err := w.out.Write(text)
	return err
}

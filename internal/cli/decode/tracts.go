package decode

import (
	"fmt"
	"io"
	"math"

	"github.com/coalswarm/coalswarm/internal/decoding"
)

// tractWriter writes BED, and holds back a last tract that may yet grow.
type tractWriter struct {
	out          io.Writer
	plan         *decoding.Plan
	open         []decoding.Tract
	count, bases int64
}

func (w *tractWriter) add(tracts []decoding.Tract) error {
	for _, t := range tracts {
		w.open = w.plan.Extend(w.open, t)
	}
	return w.write(max(len(w.open)-1, 0))
}

func (w *tractWriter) write(count int) error {
	var text []byte
	for _, t := range w.open[:count] {
		w.count, w.bases = w.count+1, w.bases+t.End-t.Start
		if window := w.plan.Window; w.plan.Layout.MeansOnly { // a run of windows, with their number
			text = fmt.Appendf(text, "%s\t%d\t%d\t%d\n", t.Contig, t.Start, t.End, (t.End-1)/window-t.Start/window+1)
			continue
		}
		score := int(math.Round(1000 * t.Expected / float64(t.Called)))
		text = fmt.Appendf(text, "%s\t%d\t%d\ttract_%d\t%d\n", t.Contig, t.Start, t.End, w.count, score)
	}
	w.open = append(w.open[:0], w.open[count:]...)
	if count == 0 {
		return nil
	}
	_, err := w.out.Write(text)
	return err
}

package align

import (
	"iter"
	"slices"
)

// A window is long enough to hold some number of its track's differences, and is identical if it holds under a twentieth of those.
// The coalescent seldom leaves a window of plainWindow so. The shortest stretches that a fit allows for cover one of shortWindow.
const plainWindow, shortWindow = 500, 100

// longWindow is the end of one that lies on a contig, in sites.
type longWindow struct {
	contig     string
	start, end int64
	// calledShare is the part of the window's called sites that lie there.
	calledShare float64
	different   int64
}

func (w longWindow) isIdentical(expected int64) bool { return 20*w.different < expected }

func (t *Track) longWindows(expected int64) iter.Seq[longWindow] {
	return func(yield func(longWindow) bool) {
		counts := t.Counts()
		length := expected * counts.Called() / max(counts.Different, 1)
		var w longWindow
		var position, called, calledBefore int64
		// endWindows yields those that are full, and reports whether more are wanted.
		endWindows := func() bool {
			for called >= length {
				called -= length
				w.end, w.calledShare = position-called, float64(length-calledBefore)/float64(length)
				if !yield(w) {
					return false
				}
				w.start, w.different, calledBefore = w.end, 0, 0
			}
			return true
		}
		for j := 0; j < len(t.Blocks) && length > 0; j++ {
			block := &t.Blocks[j]
			position, _ = block.SiteRange()
			if block.Contig != w.contig {
				w.contig, w.start, calledBefore = block.Contig, position, called
			}
			for gap := range block.Gaps() { // faster here than Runs
				position += gap.Same
				called += gap.Same
				if called >= length && !endWindows() {
					return
				}
				if gap.Missing > 0 {
					position += gap.Missing
					continue
				}
				w.different++
				position++
				called++
				if called >= length && !endWindows() {
					return
				}
			}
			position += block.Tail()
			called += block.Tail()
			if !endWindows() {
				return
			}
		}
	}
}

// IdenticalWindows gives the share of long windows with almost no differences, and the share of the usual number that they keep.
func (d *Dataset) IdenticalWindows() (share, residue float64) {
	var windows, identical, kept float64
	for i := range d.Tracks {
		for w := range d.Tracks[i].longWindows(plainWindow) {
			windows++
			if w.isIdentical(plainWindow) {
				identical++
				kept += float64(w.different)
			}
		}
	}
	return identical / max(windows, 1), kept / plainWindow / max(identical, 1)
}

// measureAutozygosity tells runs of homozygosity, in which the sample still varies, from gaps, in which no one does.
func (d *Dataset) measureAutozygosity() []float64 {
	g, positions := d.Genotypes, map[string][]int64{}
	for i := range g.Contigs {
		positions[g.Contigs[i].Contig] = g.Contigs[i].positions
	}
	diploids := map[string]int{}
	for i, m := range g.Members[:2*g.Diploids] {
		diploids[m.Name] = i / 2
	}
	shares := make([]float64, g.Diploids)
	var total, runs, gaps float64
	for i := range d.Tracks {
		who, isDiploid := diploids[d.Tracks[i].Haplotypes[0]]
		if !isDiploid {
			continue
		}
		var windows, identical float64
		for w := range d.Tracks[i].longWindows(shortWindow) {
			windows++
			if !w.isIdentical(shortWindow) {
				continue
			}
			identical++
			first, _ := slices.BinarySearch(positions[w.contig], w.start)
			end, _ := slices.BinarySearch(positions[w.contig], w.end)
			if float64(end-first) > w.calledShare*shortWindow/4 {
				runs++
			} else {
				gaps++
			}
		}
		shares[who] = identical / max(windows, 1)
		total += shares[who]
	}
	if runs <= gaps {
		return nil
	}
	for who := range shares {
		shares[who] *= float64(g.Diploids) / total
	}
	return shares
}

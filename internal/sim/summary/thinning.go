package summary

const (
	// mostThinning keeps the Monte Carlo error of a default run near a tenth of a standard error.
	mostThinning = 16
	// A thinned data set keeps this many loci, and as many differences for a
	// pair, so that its summaries are near normal and F_ST is hardly biased.
	leastThinned = 64
)

// Thinning returns how many loci each simulated one may stand for, given the
// differences per pair and locus. It is 1 if all must be simulated.
func (d *Design) Thinning(diversity float64) int {
	loci, sites := d.Size()
	var longest int64
	for _, l := range d.Loci {
		longest = max(longest, l.Sites())
	}
	// A few long loci among many short ones count as few.
	effective := min(float64(sites)/float64(longest), diversity*float64(loci))
	return max(int(min(effective/leastThinned, mostThinning)), 1)
}

// StandFor scales up the loci so far, of which the callable bases are a share
// of those of all the loci. Nothing may be added afterwards.
func (t *Tally) StandFor(loci int, share float64) {
	for _, g := range t.groups {
		total := &t.total[g]
		total.sites /= share
		total.watterson /= share
		total.pi /= share
		total.tajima *= float64(loci) / float64(t.loci)
	}
	for p := range t.members {
		for q := range p {
			t.between[q][p] /= share
		}
	}
	for _, s := range t.spectra {
		for i := range s.cells {
			s.cells[i] /= share
		}
	}
	t.loci = loci
}

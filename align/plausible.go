package align

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// Informative returns an error naming the cause if no model can be fitted to
// the data: some track has no called sites, or no differences.
func (d *Dataset) Informative() error {
	if len(d.Tracks) == 0 {
		return errors.New("the data hold no pair of haplotypes")
	}
	for i := range d.Tracks {
		track := &d.Tracks[i]
		switch counts := track.Counts(); {
		case counts.Called() == 0:
			return fmt.Errorf("no called sites in pair %q: all %d sites are missing", track.Name, counts.Missing)
		case counts.Different == 0:
			return fmt.Errorf("no differences in pair %q: all %d called sites are identical", track.Name, counts.Same)
		}
	}
	return nil
}

// Covered returns an error if over 1% of the called sites lie where a VCF of
// variants probably stops short, so that they are identical only by assumption.
func (d *Dataset) Covered() error {
	return vcf.CheckCovered(d.uncovered, d.Counts().Called()/int64(max(len(d.Tracks), 1)))
}

// Credible returns an error if the data cannot be what their files claim: if they
// are not Covered, or seem thinned, filtered by frequency, falsely phased or inbred.
// The error names the check, which Masks.Trust can overrule.
func (d *Dataset) Credible() error { return cmp.Or(d.Covered(), cmp.Or(d.doubts...)) }

// Plausible is Credible and Informative, and also refuses divergence so near saturation that
// it must come from a misreading, or from genomes too distant for a coalescent model.
func (d *Dataset) Plausible() error {
	const mostSites, mostBins = 0.25, 0.9
	for i := range d.Tracks {
		track := &d.Tracks[i]
		switch share := track.Counts().Divergence(); {
		case track.BinSize() > 1 && share > mostBins:
			return fmt.Errorf("divergence is saturated in pair %q: %.0f%% of its bins differ, so use smaller bins or single bases",
				track.Name, 100*share)
		case track.BinSize() == 1 && share > mostSites:
			return fmt.Errorf("divergence is saturated in pair %q: %.0f%% of its called sites differ, where close relatives show under 5%%. "+
				"Are the sequences aligned, and are the identical sites in the file?", track.Name, 100*share)
		}
	}
	return cmp.Or(d.Credible(), d.Informative())
}

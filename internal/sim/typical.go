package sim

import (
	"math"

	"github.com/coalswarm/coalswarm/demography"
)

// TypicalGenome departs from the ideal about as an ape's does, and has no calling errors.
// Its outliers are 7 times as divergent as the sample's most distant kind of pair, and add 1% to that pair's differences.
func (s *Simulator) TypicalGenome() (demography.Genome, error) {
	const excess, draws = 6, 256
	found, err := s.survey(draws)
	return demography.Genome{
		MutationSpread: 0.2, SizeSpread: 0.25, ClassLength: 100_000,
		HotspotShare: 0.7, HotspotHeat: 20_000,
		OutlierShare: 0.0017, OutlierLength: 3000,
		// It is rounded so that it can be stated again, and kept within its limits.
		OutlierExcess:    min(max(math.Round(excess*2*found.meanTime*1e6)/1e6, 1e-6), 0.5),
		IdenticalLength:  1_000_000, // for whoever states only their share
		IdenticalResidue: 0.01,
		ClusteredShare:   0.02,
	}, err
}

package vcf

import (
	"math"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
)

// spacedRecords is how many of a file's first records are judged.
const spacedRecords = 10_000

// The distances, in bases, at which records are compared. Near ones would share
// a read but are no multi-nucleotide mutation. Far ones lie beyond any read.
const (
	nearFrom, nearTo = 20, 100
	farFrom, farTo   = 1000, 2000
)

// spacing tells the records of a whole genome from a thinned set, and from those of
// short loci. Its positions count unmasked sites, so a fitting mask removes the clusters.
type spacing struct {
	positions []int64 // of the open contig
	taken     int
	distances []int64 // between neighbours
	// near and far count the records that follow each of the anchors at those distances.
	anchors, near, far int
}

func (s *spacing) addRecord(position int64) {
	if s.taken < spacedRecords {
		s.taken++
		s.positions = append(s.positions, position)
	}
}

func (s *spacing) endContig(sites int64) {
	positions := s.positions
	s.positions = positions[:0]
	if len(positions) == 0 {
		return
	}
	if s.taken == spacedRecords {
		sites = positions[len(positions)-1]
	}
	limits := [...]int64{nearFrom, nearTo, farFrom, farTo}
	var beyond [len(limits)]int // the first record past each limit
	for i, position := range positions {
		if i > 0 {
			s.distances = append(s.distances, position-positions[i-1])
		}
		if position+farTo > sites {
			continue
		}
		for k, limit := range limits {
			for beyond[k] < len(positions) && positions[beyond[k]] <= position+limit {
				beyond[k]++
			}
		}
		s.anchors++
		s.near += beyond[1] - beyond[0]
		s.far += beyond[3] - beyond[2]
	}
}

func (s *spacing) add(other *spacing) {
	s.distances = append(s.distances, other.distances...)
	s.anchors += other.anchors
	s.near += other.near
	s.far += other.far
}

func (s *spacing) check() error {
	var sum int64
	for _, distance := range s.distances {
		sum += distance
	}
	mean := float64(sum) / float64(max(len(s.distances), 1))
	if err := s.checkThinned(mean); err != nil {
		return err
	}
	return s.checkClustered(mean)
}

// checkThinned wants close neighbours. Every history makes them at least as common as chance does.
func (s *spacing) checkThinned(mean float64) error {
	// Records closer than shortestLimit may have been joined into one.
	const shortestLimit = 4
	const fewestExpected, shortfall = 40, 5
	limit := int64(mean / 8)
	expected := float64(len(s.distances)) * (1 - math.Pow(1-1/max(mean, 1), float64(limit)))
	found := 0
	for _, distance := range s.distances {
		if distance <= limit {
			found++
		}
	}
	if limit < shortestLimit || expected < fewestExpected || float64(shortfall*found) > expected {
		return nil
	}
	return doubt.Spacing.Errorf("%d of %d records lie within %d bases of the one before, where chance alone gives %.0f: "+
		"the SNPs seem to have been thinned, but a site without a record counts as identical. Use the calls from before the thinning",
		found, len(s.distances), limit, expected)
}

// checkClustered compares the density of records near a record with that far from it.
// Where records are sparse, genealogies are longer than both distances.
func (s *spacing) checkClustered(mean float64) error {
	const sparse, excess = 200, 5
	const fewestNear, anchorsPerNear = 50, 25
	if mean < sparse || s.near < max(fewestNear, s.anchors/anchorsPerNear) {
		return nil
	}
	ratio := float64(s.near) / (nearTo - nearFrom) / (float64(s.far+1) / (farTo - farFrom))
	if ratio < excess {
		return nil
	}
	return doubt.Spacing.Errorf("records are %.0f times as dense within %d bases of another as %d bases from it: they lie in clusters, "+
		"as those of RAD loci or exons do, but the sites between count as identical. Give the sequenced regions with --include",
		ratio, nearTo, farFrom)
}

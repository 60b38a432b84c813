package align

import (
	"fmt"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/region"
)

// An outgroup is compared with both haplotypes of a file's first pair. Those two divergences, less the
// pair's own, leave the mutations that are private to it. None of them is a difference that is fitted.
const (
	// outgroupCell is the step of the map that it gives.
	outgroupCell = 1000
	// A cell's rate comes from outgroupReach cells on each side, or from more until they should hold enoughPrivate mutations.
	outgroupReach, enoughPrivate = 5, 100
	// priorPrivate mutations at the mean rate steady a window in which little is called.
	priorPrivate = 10
	// leastOutgroupDistance is its divergence over that of the most divergent pair.
	leastOutgroupDistance = 1.2
)

// withOutgroup adds to a design's pairs those of an outgroup, if there is one. A diploid gives its first haplotype.
func (s *source) withOutgroup(offer catalogue, chosen design) ([]pair, error) {
	pairs, name, triples := chosen.pairs, s.Outgroup, triplesIn(chosen.sample)
	if s.Unphased && slices.ContainsFunc(chosen.sample, func(m member) bool { return m.mate != "" }) || s.DrawPhase || s.phasing != nil {
		triples = nil
	}
	if name == "" && triples != nil {
		name = offer.outgroup
	}
	if name == "" {
		return pairs, nil
	}
	if offer.unnamed != "" {
		return nil, fmt.Errorf("--outgroup needs a third genome, but %s holds one pair: give --mutation-map", offer.unnamed)
	}
	found, err := offer.find(name)
	if err != nil {
		return nil, fmt.Errorf("--outgroup: %w", err)
	}
	if slices.ContainsFunc(chosen.sample, func(m member) bool { return slices.Contains(found, m.haplotype) }) {
		return nil, fmt.Errorf("--outgroup %q is in a pair that is analysed: name another genome", name)
	}
	if s.Outgroup != "" && (triples == nil || s.recorder != nil) { // diploids may yet prove to have no phase
		for side, h := range pairs[0].haplotypes {
			pairs = append(pairs, pair{haplotypes: [2]haplotype{h, found[0]}, outgroup: 1 + side})
		}
	}
	return s.addTriples(triples, found[0], pairs), nil
}

// setOutgroupAside takes its parts out of those that become tracks. With them it keeps each file's first pair.
func (j *joiner) setOutgroupAside() {
	var file *source
	for _, p := range j.parts {
		if role := p.key.outgroup; j.Outgroup != "" && role != forTriples && (p.file != file || role > 0) {
			j.triangle[role] = append(j.triangle[role], p.Track)
		}
		file = p.file
		if p.key.outgroup > 0 {
			j.aside = append(j.aside, p)
		}
	}
	j.parts = slices.DeleteFunc(j.parts, func(p *part) bool { return p.key.outgroup > 0 })
}

// checkOutgroup refuses one that is not clearly further from some haplotypes than they are from each other.
func checkOutgroup(name string, withOutgroup, others []*Track) error {
	distance := math.Inf(1)
	for _, track := range withOutgroup {
		if track.Counts().Called() == 0 {
			return fmt.Errorf("--outgroup %q has no called site in pair %q", name, track.Name)
		}
		distance = min(distance, track.Counts().Divergence())
	}
	for _, track := range others {
		if err := checkDistance(name, distance, track); err != nil {
			return err
		}
	}
	return nil
}

func checkDistance(outgroup string, distance float64, track *Track) error {
	if own := track.Counts().Divergence(); distance < leastOutgroupDistance*own {
		return fmt.Errorf("--outgroup %q has a divergence of %.3g, and pair %q one of %.3g, so it is no outgroup: name a more distant genome",
			outgroup, distance, track.Name, own)
	}
	return nil
}

// triangleCounts tallies the first pair, and then the outgroup against each of its haplotypes.
type triangleCounts [3]Counts

func (t triangleCounts) plus(u triangleCounts) triangleCounts {
	return triangleCounts{t[0].Plus(u[0]), t[1].Plus(u[1]), t[2].Plus(u[2])}
}

func (t triangleCounts) minus(u triangleCounts) triangleCounts {
	for i := range t {
		t[i].Same -= u[i].Same
		t[i].Different -= u[i].Different
	}
	return t
}

// private is the outgroup's own divergence, and the sites that show it.
func (t triangleCounts) private() (divergence, sites float64) {
	return max(t[1].Divergence()+t[2].Divergence()-t[0].Divergence(), 0) / 2, float64(min(t[0].Called(), t[1].Called(), t[2].Called()))
}

// outgroupRates smooths the outgroup's private divergence into a map.
func (j *joiner) outgroupRates(contigs []string, spans map[string]region.Interval) (*region.Rates, error) {
	stretches := map[string][]triangleSide{}
	var total triangleCounts
	for side, tracks := range j.triangle {
		for i := range tracks {
			for contig, blocks := range tracks[i].ByContig() {
				if _, analysed := spans[contig.Name]; analysed {
					stretches[contig.Name] = append(stretches[contig.Name], triangleSide{side, contig, blocks})
					total[side] = total[side].Plus(contig.Counts)
				}
			}
		}
	}
	mean, _ := total.private()
	distance := total[1].Plus(total[2]).Divergence()
	if mean == 0 { // it has no mutation of its own
		distance = min(distance, total[0].Divergence())
	}
	for i := range j.data.Tracks {
		if err := checkDistance(j.Outgroup, distance, &j.data.Tracks[i]); err != nil {
			return nil, err
		}
	}
	reach := max(outgroupReach, int(enoughPrivate/mean/outgroupCell/2))
	rates := &region.Rates{Source: j.Outgroup}
	for _, contig := range contigs {
		first := spans[contig].Start / outgroupCell
		sums := cumulateCells(stretches[contig], first, (spans[contig].End-1)/outgroupCell+1)
		for i := range len(sums) - 1 {
			divergence, sites := sums[min(i+reach+1, len(sums)-1)].minus(sums[max(i-reach, 0)]).private()
			if start := (first + int64(i)) * outgroupCell; sites > 0 {
				rates.Add(contig, region.Interval{Start: start, End: start + outgroupCell}, (divergence*sites+priorPrivate)/(mean*sites+priorPrivate))
			}
		}
	}
	return rates, nil
}

// triangleSide is one contig of one of the three pairs.
type triangleSide struct {
	side   int
	contig *Contig
	blocks []Block
}

// cumulateCells tallies the called sites before each cell from first to end, both included.
func cumulateCells(sides []triangleSide, first, end int64) []triangleCounts {
	sums := make([]triangleCounts, end-first+1)
	for _, s := range sides {
		for k := range s.blocks {
			for symbol, sites := range s.contig.placedRuns(&s.blocks[k]) {
				for from := max(sites.Start, first*outgroupCell); symbol != Missing && from < min(sites.End, end*outgroupCell); {
					index := from / outgroupCell
					to, counts := min(sites.End, (index+1)*outgroupCell), &sums[index-first+1][s.side]
					if symbol == Same {
						counts.Same += to - from
					} else {
						counts.Different++
					}
					from = to
				}
			}
		}
	}
	for i := 1; i < len(sums); i++ {
		sums[i] = sums[i].plus(sums[i-1])
	}
	return sums
}

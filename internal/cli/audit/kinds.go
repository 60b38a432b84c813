package audit

import (
	"slices"
	"strconv"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// MostPairs is how many pairs are listed one by one. More are summed up by their kinds.
const MostPairs = 10

// Kind sums up the pairs within one population, or between two.
type Kind struct {
	// Name is like "within A" or "between A and B".
	Name  string
	Pairs int
	// Counts are those of the mean pair.
	align.Counts
	// Closest and Furthest have the least and the greatest divergence, and LongestRun the longest identical run.
	Closest, Furthest, LongestRun *PairDigest
}

// Kinds groups the pairs, given the names of the populations if they have any.
func (d *Digest) Kinds(populations []string) (kinds []Kind) {
	for i := range d.Pairs {
		p := &d.Pairs[i]
		name := kindName(p.Populations, populations)
		at := slices.IndexFunc(kinds, func(k Kind) bool { return k.Name == name })
		if at < 0 {
			at = len(kinds)
			kinds = append(kinds, Kind{Name: name, Closest: p, Furthest: p, LongestRun: p})
		}
		kinds[at].add(p)
	}
	for i := range kinds {
		kinds[i].Counts = PerPair(kinds[i].Counts, kinds[i].Pairs)
	}
	return kinds
}

func (k *Kind) add(p *PairDigest) {
	k.Pairs++
	k.Counts = k.Plus(p.Counts)
	if p.Divergence() < k.Closest.Divergence() {
		k.Closest = p
	}
	if p.Divergence() > k.Furthest.Divergence() {
		k.Furthest = p
	}
	if p.LongestRun.Length > k.LongestRun.LongestRun.Length {
		k.LongestRun = p
	}
}

// PerPair turns counts that are summed over pairs into those of one genome.
func PerPair(sum align.Counts, pairs int) align.Counts {
	n := int64(max(pairs, 1))
	different := sum.Different / n
	return align.Counts{Same: sum.Called()/n - different, Different: different, Missing: sum.Missing / n}
}

// PopulationName is the user's name for a population, which may hold any text, or else its number from 1.
func PopulationName(names []string, number int) string {
	if number >= 0 && number < len(names) {
		return names[number]
	}
	return "population " + strconv.Itoa(number+1)
}

func kindName(pair *[2]int, populations []string) string {
	if pair == nil {
		return "all pairs"
	}
	first := textio.Printable(PopulationName(populations, min(pair[0], pair[1])))
	if pair[0] == pair[1] {
		return "within " + first
	}
	return "between " + first + " and " + textio.Printable(PopulationName(populations, max(pair[0], pair[1])))
}

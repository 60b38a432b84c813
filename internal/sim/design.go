package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/align"
)

// Design describes the haplotypes that the pairs of a data set are drawn from.
type Design struct {
	// Populations holds the population of each haplotype, counted from 0.
	Populations []int `json:"populations"`
	// Unphased lists the individuals, as two haplotypes each, whose heterozygous
	// sites go to one haplotype or the other at random.
	Unphased [][2]int `json:"unphased,omitempty"`
	// Diploids, unless 0, asks for the genotypes of all. Haplotypes 2i and 2i+1 are then an individual, for each i below it.
	Diploids int `json:"diploids,omitempty"`
	// Autozygosity, unless nil, makes identical stretches each diploid's own runs of homozygosity; see [align.Sample].
	Autozygosity []float64 `json:"autozygosity,omitempty"`
}

func (design Design) check(templates []align.Block, pairs [][2]int) error {
	if len(templates) != len(pairs) {
		return fmt.Errorf("a replica needs a pair for each of its %d templates, not %d", len(templates), len(pairs))
	}
	if err := align.CheckDiploids(len(design.Populations), design.Diploids, design.Autozygosity); err != nil {
		return err
	}
	hasIndividuals := design.Diploids > 0 || design.Unphased != nil
	for i := range templates {
		if templates[i].BasesPerSite() != templates[0].BasesPerSite() {
			return errors.New("the templates of a replica must have one bin size")
		}
		if templates[i].IsTriple() && (hasIndividuals || templates[i].BasesPerSite() > 1 || sharesHaplotype(pairs, i)) {
			return errors.New("a triple has single bases, and haplotypes of its own")
		}
		if max(templates[i].Dilation, 1) != max(templates[0].Dilation, 1) {
			return errors.New("the templates of a replica must have one dilation")
		}
	}
	for _, pair := range slices.Concat(pairs, design.Unphased) {
		if pair[0] == pair[1] || min(pair[0], pair[1]) < 0 || max(pair[0], pair[1]) >= len(design.Populations) {
			return fmt.Errorf("%v is not a pair of the design's %d haplotypes", pair, len(design.Populations))
		}
	}
	return nil
}

func sharesHaplotype(pairs [][2]int, own int) bool {
	for i, pair := range pairs {
		if i != own && (slices.Contains(pair[:], pairs[own][0]) || slices.Contains(pair[:], pairs[own][1])) {
			return true
		}
	}
	return false
}

// group is a set of haplotypes that must be simulated together, numbered afresh.
type group struct {
	Design
	pairs [][2]int
	// templates gives the index of each pair among all pairs.
	templates []int
}

// groups splits the pairs into those that share nothing.
func (design Design) groups(pairs [][2]int) []*group {
	if design.Diploids > 0 {
		return []*group{design.whole(pairs)}
	}
	leader := make([]int, len(design.Populations))
	for i := range leader {
		leader[i] = i
	}
	find := func(i int) int {
		for leader[i] != i {
			i, leader[i] = leader[i], leader[leader[i]]
		}
		return i
	}
	for _, pair := range slices.Concat(pairs, design.Unphased) {
		leader[find(pair[0])] = find(pair[1])
	}
	var groups []*group
	groupOf, number := make([]*group, len(leader)), make([]int, len(leader))
	for _, pair := range pairs {
		if first := find(pair[0]); groupOf[first] == nil {
			groupOf[first] = new(group)
			groups = append(groups, groupOf[first])
		}
	}
	for i, population := range design.Populations {
		if g := groupOf[find(i)]; g != nil {
			number[i], g.Populations = len(g.Populations), append(g.Populations, population)
		}
	}
	for i, pair := range pairs {
		g := groupOf[find(pair[0])]
		g.pairs, g.templates = append(g.pairs, [2]int{number[pair[0]], number[pair[1]]}), append(g.templates, i)
	}
	for _, pair := range design.Unphased {
		if g := groupOf[find(pair[0])]; g != nil {
			g.Unphased = append(g.Unphased, [2]int{number[pair[0]], number[pair[1]]})
		}
	}
	return groups
}

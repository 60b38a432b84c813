package sim

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/region"
)

// Design describes the haplotypes that the pairs of a data set are drawn from.
type Design struct {
	// Populations holds the population of each haplotype, counted from 0.
	Populations []int `json:"populations"`
	// Unphased lists the individuals, as two haplotypes each, whose heterozygous
	// sites go to one haplotype or the other at random.
	Unphased [][2]int `json:"unphased,omitempty"`
}

var replicators = sync.Pool{New: func() any { return new(replicator) }}

// replicator holds the memory that replicas reuse.
type replicator struct {
	Simulator
	changes []uint8
	called  []region.Interval
	// differences lists, for each pair of a group, the sites at which it differs.
	differences [][]int64
}

// Replica simulates one region anew. Template i is the region's block for the
// haplotypes pairs[i]. Block i of the result is like it in everything but its
// differences, which follow d and Jukes-Cantor mutation. Pairs that are
// connected by a haplotype or an unphased individual share their genealogies;
// others are independent. Replica is safe for concurrent use.
func Replica(d demography.Demography, templates []align.Block, pairs [][2]int, design Design, seed uint64) ([]align.Block, error) {
	if err := design.check(templates, pairs); err != nil {
		return nil, err
	}
	r := replicators.Get().(*replicator)
	defer replicators.Put(r)
	blocks := make([]align.Block, len(templates))
	for i, g := range design.groups(pairs) {
		if err := r.simulate(d, g, templates, Seed(seed, i)); err != nil {
			return nil, err
		}
		for j, template := range g.templates {
			blocks[template] = r.fill(&templates[template], r.differences[j])
		}
	}
	return blocks, nil
}

func (design Design) check(templates []align.Block, pairs [][2]int) error {
	if len(templates) != len(pairs) {
		return fmt.Errorf("a replica needs a pair for each of its %d templates, not %d", len(templates), len(pairs))
	}
	for i := range templates {
		if max(templates[i].BinSize, 1) != max(templates[0].BinSize, 1) {
			return errors.New("the templates of a replica must have one bin size")
		}
	}
	for _, pair := range slices.Concat(pairs, design.Unphased) {
		if pair[0] == pair[1] || min(pair[0], pair[1]) < 0 || max(pair[0], pair[1]) >= len(design.Populations) {
			return fmt.Errorf("%v is not a pair of the design's %d haplotypes", pair, len(design.Populations))
		}
	}
	return nil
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

// simulate fills r.differences for the pairs of a group.
func (r *replicator) simulate(d demography.Demography, g *group, templates []align.Block, seed uint64) error {
	r.populations, r.alwaysWindow = append(r.populations[:0], g.Populations...), true
	if len(d.Epochs) > 0 && d.Epochs[0].Populations() == 1 {
		clear(r.populations) // as in the likelihood, such a model ignores the labels
	}
	if err := r.aim(d); err != nil {
		return err
	}
	r.changes, r.differences = resize(r.changes, len(g.Populations)), resize(r.differences, len(g.pairs))
	start, end := int64(math.MaxInt64), int64(0)
	for i, template := range g.templates {
		block := &templates[template]
		start, end = min(start, block.Start), max(end, block.Start+block.Counts().Sites())
		r.differences[i] = r.differences[i][:0]
	}
	if start == end {
		return nil
	}
	bin := max(templates[0].BinSize, 1)
	return r.Variants((end-start)*bin, JukesCantor, seed, func(v *Variant) error {
		for i := range r.changes {
			r.changes[i] = v.Change(i)
		}
		for _, individual := range g.Unphased {
			swap := r.rng.below(2)
			r.changes[individual[0]], r.changes[individual[1]] = r.changes[individual[swap]], r.changes[individual[1-swap]]
		}
		site := v.Position
		if bin > 1 {
			site /= bin
		}
		for i, pair := range g.pairs {
			sites := append(r.differences[i], start+site)
			r.differences[i] = sites[:len(sites)-oneIf(r.changes[pair[0]] == r.changes[pair[1]])]
		}
		return nil
	})
}

// fill returns a block like the template that differs at the given sites.
func (r *replicator) fill(template *align.Block, differences []int64) align.Block {
	block := align.Block{Contig: template.Contig, Start: template.Start, Populations: template.Populations, BinSize: template.BinSize}
	r.called = AppendCalled(r.called[:0], template)
	Fill(&block, template.Start+template.Counts().Sites(), r.called, differences)
	return block
}

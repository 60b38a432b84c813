package sim

import (
	"context"
	"math"
	"math/bits"
	"sync"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/format/region"
)

var replicators = sync.Pool{New: func() any { return new(replicator) }}

// replicator holds the memory that replicas reuse.
type replicator struct {
	Simulator
	// first is the first site of any template, at which the landscape starts.
	first int64
	// positions lists a group's variants. For each 64 of them, changes holds two
	// words per haplotype, with the two bits of its change.
	positions []int64
	changes   [][2]uint64
	sites     []int64
	// patterns holds that of each position, if the group is a triple.
	patterns []align.Pattern
	called   []region.Interval
	// homozygosity has the runs of each diploid that has its own.
	homozygosity runsOfHomozygosity
}

// Replica simulates one region anew. Template i is the region's block for the
// haplotypes pairs[i]. Block i of the result is like it in everything but its
// differences, which follow d and Jukes-Cantor mutation. Pairs that are
// connected by a haplotype or an unphased individual share their genealogies;
// others share only the landscape of d.Genome: its rates, hotspots and stretches.
// The template of a triple stands for a haplotype from each population, and gets patterns.
// Replica is safe for concurrent use, and stops soon after ctx ends.
func Replica(
	ctx context.Context, d demography.Demography, templates []align.Block, pairs [][2]int, design Design, seed uint64,
) ([]align.Block, error) {
	place, err := replicate(ctx, d, templates, pairs, design, newLandscape(seed))
	return place.Blocks, err
}

// Place is a simulated region. It has Variants only if its design has Diploids.
type Place struct {
	Blocks   []align.Block
	Variants align.Variants
}

// ReplicaOfPlace is [Replica] for one of the many regions, numbered from 0, that share a seed.
// The classes and the mutation field of place 2j+1 mirror those of place 2j,
// so that the rates of a whole replica stay close to their means.
func ReplicaOfPlace(
	ctx context.Context, d demography.Demography, templates []align.Block, pairs [][2]int, design Design, seed uint64, place int,
) (Place, error) {
	l := newLandscape(Seed(seed, place))
	l.rateSeed, l.mirrored = Seed(seed, place&^1), place&1 == 1
	return replicate(ctx, d, templates, pairs, design, l)
}

func replicate(
	ctx context.Context, d demography.Demography, templates []align.Block, pairs [][2]int, design Design, l landscape,
) (Place, error) {
	if err := design.check(templates, pairs); err != nil || len(pairs) == 0 {
		return Place{}, err
	}
	var counts align.Counts
	first := int64(math.MaxInt64)
	for i := range templates {
		from, _ := templates[i].SiteRange()
		counts, first = counts.Plus(templates[i].Counts()), min(first, from)
	}
	// The classes' length is in called bases.
	l.classScale = float64(max(counts.Sites(), 1)) / float64(max(counts.Called(), 1))
	if templates[0].Dilation > 1 {
		l.fieldScale = float64(templates[0].Dilation)
		d = d.PerSite(1 / l.fieldScale)
	}
	r := replicators.Get().(*replicator)
	defer replicators.Put(r)
	r.cancelled, r.landscape, r.first = ctx.Err, l, first
	r.artefacts.diploids = design.Diploids
	place := Place{Blocks: make([]align.Block, len(templates))}
	for i, g := range design.groups(pairs) {
		if err := r.simulate(d, g, templates, place.Blocks, Seed(l.seed, i)); err != nil {
			return Place{}, err
		}
		if g.Diploids > 0 {
			place.Variants = r.genotype(g, templates, first)
		}
	}
	return place, nil
}

// simulate fills in the blocks of a group's pairs.
func (r *replicator) simulate(d demography.Demography, g *group, templates, blocks []align.Block, seed uint64) error {
	r.populations = append(r.populations[:0], g.Populations...)
	if len(d.Epochs) > 0 && d.Epochs[0].Populations() == 1 {
		clear(r.populations) // as in the likelihood, such a model ignores the labels
	}
	first := &templates[g.templates[0]]
	if first.IsTriple() {
		r.populations = append(r.populations[:0], 0, 1, 2)
	}
	genome := d.Genome
	if g.Autozygosity != nil {
		d.Genome.IdenticalShare = 0
	}
	if err := r.aim(d); err != nil {
		return err
	}
	start, end := int64(math.MaxInt64), int64(0)
	for _, i := range g.templates {
		from, to := templates[i].SiteRange()
		start, end = min(start, from), max(end, to)
	}
	segments, err := r.segments(g, templates, region.Interval{Start: start, End: max(end, start+1)})
	if err != nil {
		return err
	}
	bin, isPair := templates[0].BasesPerSite(), len(g.Populations) == 2 && g.Diploids == 0
	r.positions, r.changes, r.patterns = r.positions[:0], r.changes[:0], r.patterns[:0]
	for i, segment := range segments {
		r.landscape.origin = float64((r.first - segment.Start) * bin)
		r.homozygosity.begin(genome, g.Autozygosity, r.landscape)
		if i > 0 {
			seed = Seed(seed, i)
		}
		length, known := (segment.End-segment.Start)*bin, len(r.positions)
		switch {
		case first.IsTriple():
			r.positions, r.patterns, err = r.appendPatterns(r.positions, r.patterns, length, first.OutgroupDistance(), seed)
		case isPair:
			r.positions, err = r.appendPairDifferences(r.positions, length, seed)
		default:
			err = r.tabulate(length, g.Design, seed)
		}
		if err != nil {
			return err
		}
		for j := known; j < len(r.positions); j++ {
			r.positions[j] += (segment.Start - start) * bin
		}
	}
	for i, pair := range g.pairs {
		if isPair {
			r.sites = append(r.sites[:0], r.positions...)
		} else {
			r.sites = r.appendDifferences(r.sites[:0], pair)
		}
		if r.genome.MissedHets > 0 && g.Diploids == 0 && templates[g.templates[i]].Diploid {
			r.sites = r.missDifferences(r.sites)
		}
		for j, position := range r.sites {
			if bin > 1 {
				position /= bin
			}
			r.sites[j] = start + position
		}
		blocks[g.templates[i]] = r.fill(&templates[g.templates[i]], r.sites)
	}
	return nil
}

// tabulate adds the variants of a sample to r.positions and r.changes.
func (r *replicator) tabulate(length int64, design Design, seed uint64) error {
	return r.variants(length, alwaysWindow, JukesCantor, seed, func(v *Variant) error {
		if design.Diploids > 0 && r.genome.MissedHets > 0 {
			r.missHets(v, 2*design.Diploids)
		}
		bit, n := len(r.positions)%64, r.Haplotypes()
		r.positions = append(r.positions, v.Position)
		if bit == 0 {
			r.changes = append(r.changes, make([][2]uint64, n)...)
		}
		words := r.changes[len(r.changes)-n:]
		for haplotype, change := range v.Changes() {
			words[haplotype][0] |= uint64(change&1) << bit
			words[haplotype][1] |= uint64(change>>1) << bit
		}
		r.homozygosity.apply(words, bit, float64(v.Position), &r.rng)
		for _, individual := range design.Unphased {
			a := &words[individual[0]]
			b := &words[individual[1]]
			swap := r.rng.bits() & (1 << bit)
			for plane := range a {
				moved := (a[plane] ^ b[plane]) & swap
				a[plane], b[plane] = a[plane]^moved, b[plane]^moved
			}
		}
		return nil
	})
}

// appendDifferences appends the tabulated positions at which a pair differs.
func (r *replicator) appendDifferences(positions []int64, pair [2]int) []int64 {
	for first := 0; first < len(r.positions); first += 64 {
		words := r.changes[first/64*r.Haplotypes():]
		a, b := words[pair[0]], words[pair[1]]
		for rest := (a[0] ^ b[0]) | (a[1] ^ b[1]); rest != 0; rest &= rest - 1 {
			positions = append(positions, r.positions[first+bits.TrailingZeros64(rest)])
		}
	}
	return positions
}

// fill returns a block like the template that differs at the given sites.
func (r *replicator) fill(template *align.Block, differences []int64) align.Block {
	block := template.Empty()
	r.called = AppendCalled(r.called[:0], template)
	_, end := template.SiteRange()
	fill(&block, end, r.called, differences, r.patterns)
	return block
}

package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
)

// Limits on a simulation.
const (
	MaxHaplotypes = 20_000
	// maxEvents is the most mutations, or recombinations, that a sequence may be
	// expected to hold, unless it has more bases than that.
	maxEvents = 1e7
	// Work is counted in mutations and steps of a lineage, some 50 ns each. A
	// sequence may take the larger of two amounts, spread evenly along it, and
	// may run a little ahead. Each further 64 haplotypes add as much again. A pair
	// of human genomes needs about 0.02 per base.
	workPerBase     = 32
	workPerSequence = 1 << 26
	spareWork       = 1 << 23
)

var errTooSlow = errors.New("the model needs over a thousand times the usual work per base to simulate: " +
	"lower its recombination or migration rates, or its times")

// Simulator simulates one sample of haplotypes, again and again. Once its
// buffers have grown it allocates nothing. It serves one goroutine at a time,
// and the zero value is ready for Reset.
type Simulator struct {
	// Window, if above 0, replaces the default linkage window. It is in bases;
	// one that covers the sequence gives the exact coalescent.
	Window float64

	epochs     []epoch
	recombRate float64
	genome     demography.Genome
	// realistic says that the genome is not the ideal one. Only then are the landscape and its maps used.
	realistic bool
	// populations holds the population of each haplotype.
	populations []int
	// surveys holds what was found of the epochs in surveyed. The places of a replica all have the same.
	surveys  map[survey]scales
	surveyed []epoch

	// cancelled, if set, is asked at each genealogy, and its error ends the simulation.
	cancelled func() error

	rng        random
	tree, pair tree
	kingman    kingman
	walker     walker
	variant    Variant

	landscape   landscape
	geneticMap  geneticMap
	mutationMap mutationMap
	artefacts   artefacts
	// resized is room for the epochs of one class.
	resized []epoch
}

// New returns a simulator for the given number of haplotypes from each
// population. Haplotypes are numbered from 0, population by population.
func New(d demography.Demography, haplotypes []int) (*Simulator, error) {
	s := new(Simulator)
	return s, s.Reset(d, haplotypes)
}

// Reset is New for a simulator that keeps its memory. It copies what it needs
// from its arguments. A recombination rate of 0, or demography.MinRate, means none.
func (s *Simulator) Reset(d demography.Demography, haplotypes []int) error {
	s.populations = s.populations[:0]
	for population, n := range haplotypes {
		if n < 0 || n > MaxHaplotypes-len(s.populations) {
			return fmt.Errorf("a sample needs 2 to %d haplotypes; population %d cannot give %d", MaxHaplotypes, population+1, n)
		}
		for range n {
			s.populations = append(s.populations, population)
		}
	}
	return s.aim(d)
}

// aim prepares to sample s.populations under d.
func (s *Simulator) aim(d demography.Demography) error {
	if d.RecombRate == 0 {
		d.RecombRate = demography.MinRate
	}
	if err := d.Validate(); err != nil {
		return err
	}
	if n := len(s.populations); n < 2 || n > MaxHaplotypes {
		return fmt.Errorf("a sample needs 2 to %d haplotypes, not %d", MaxHaplotypes, n)
	}
	var sampled uint
	for _, population := range s.populations {
		if have := d.Epochs[0].Populations(); population < 0 || population >= have {
			return fmt.Errorf("the sample has haplotypes from population %d, but the model has %d at present", population+1, have)
		}
		sampled |= 1 << population
	}
	s.epochs, s.recombRate = appendEpochs(s.epochs[:0], d), d.RecombRate
	s.genome = d.Genome
	s.genome.ClassTilt = 0
	s.realistic = s.genome != demography.Genome{}
	if s.surveys == nil {
		s.surveys = map[survey]scales{}
	}
	if !slices.Equal(s.epochs, s.surveyed) {
		clear(s.surveys)
		s.surveyed = append(s.surveyed[:0], s.epochs...)
	}
	s.tree.reset(len(s.populations))
	return checkAncestor(s.epochs, sampled)
}

// Haplotypes is the size of the sample.
func (s *Simulator) Haplotypes() int { return len(s.populations) }

// recombines is false for a rate that stands for none.
func (s *Simulator) recombines() bool { return s.recombRate > 2*demography.MinRate }

// genealogies calls visit for each stretch of a sequence, from left to right,
// while s.tree holds its genealogy. Neighbours may have the same one, and
// those within a hotspot have no length.
func (s *Simulator) genealogies(length, exactUpTo float64, seed uint64, visit func(from, to float64) error) error {
	if !(length > 0 && length <= 1<<53) {
		return fmt.Errorf("cannot simulate a sequence of %g bases", length)
	}
	s.rng = newRandom(seed)
	size := 1.0
	if s.realistic {
		s.geneticMap.begin(&s.genome, &s.landscape)
		s.mutationMap.begin(&s.genome, &s.landscape)
		size = s.geneticMap.class.Size
	}
	if !s.recombines() {
		if err := s.kingman.draw(&s.tree, s.epochsOfSize(size), s.populations, &s.rng); err != nil {
			return err
		}
		if err := checkEvents("mutations", s.tree.length, length); err != nil {
			return err
		}
		return visit(0, length)
	}
	if err := s.beginWalk(length, exactUpTo, size); err != nil {
		return err
	}
	// The survey sees only means, so the work really done must keep to a pace too.
	work, pace := 0.0, max(workPerBase, workPerSequence/length)*float64(1+len(s.populations)/64)
	for from, genetic := 0.0, 0.0; ; {
		distance := s.rng.exponential() / (s.recombRate * s.tree.length)
		genetic += distance
		to := genetic
		if s.realistic {
			to = s.geneticMap.advance(distance, length)
			s.walker.coalFactor = 1 / s.geneticMap.class.Size
		}
		if to > length {
			to = length
		}
		work += float64(s.walker.visits/visitsPerStep) + (to-from)*s.tree.length
		if !(work < spareWork+pace*to) {
			return errTooSlow
		}
		if s.cancelled != nil && s.cancelled() != nil {
			return s.cancelled()
		}
		if err := visit(from, to); err != nil || to == length {
			return err
		}
		if err := s.walker.recombine(genetic); err != nil {
			return err
		}
		from = to
	}
}

// nextMutation draws the position of the next mutation. It is limit or more if there is none before.
func (s *Simulator) nextMutation(at, limit float64) float64 { return s.after(at, s.tree.length, limit) }

// after is nextMutation for any rate per average base.
func (s *Simulator) after(at, rate, limit float64) float64 {
	distance := s.rng.exponential() / rate
	if s.realistic {
		return s.mutationMap.after(at, distance, limit)
	}
	return at + distance
}

// epochsOfSize returns the epochs with every Ne multiplied.
func (s *Simulator) epochsOfSize(size float64) []epoch {
	if size == 1 {
		return s.epochs
	}
	s.resized = append(s.resized[:0], s.epochs...)
	for i := range s.resized {
		for p := range maxPopulations {
			s.resized[i].coalRate[p] /= size
		}
	}
	return s.resized
}

func (s *Simulator) beginWalk(length, exactUpTo, size float64) error {
	plan, err := s.planFor(length, exactUpTo)
	if err != nil {
		return err
	}
	if err := checkEvents("mutations", 2*plan.meanTime, length); err != nil {
		return err
	}
	if err := checkEvents("recombinations", 2*plan.meanTime*s.recombRate, length); err != nil {
		return err
	}
	w := &s.walker
	w.tree = &s.tree
	w.rng = &s.rng
	w.plan = plan
	w.epochs = s.epochs
	w.recombRate = s.recombRate
	w.coalFactor = 1 / size
	return w.begin(s.populations)
}

func checkEvents(kind string, perBase, length float64) error {
	if perBase*length <= max(maxEvents, length) {
		return nil
	}
	return fmt.Errorf("the model gives about %.3g %s per base, which is too many to simulate: check its times and rates", perBase, kind)
}

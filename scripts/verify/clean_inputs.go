package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/coalswarm/coalswarm/align"
)

// cleanCase is a random study: its history, its sample, and how its genome is cut into contigs.
type cleanCase struct {
	coalescent
	populations, samplesEach int
	contigs                  int
	length                   int64
}

func randomCase(random *rand.Rand) cleanCase {
	between := func(low, high float64) float64 { return low * math.Pow(high/low, random.Float64()) }
	c := cleanCase{populations: 1 + random.IntN(2), samplesEach: int(between(1, 12))}
	c.theta = between(1e-4, 2e-2)
	c.rho = c.theta * between(0.1, 5)
	// One further haplotype can serve as the reference genome.
	each := 2 * c.samplesEach
	c.haplotypes = c.populations*each + 1
	if c.populations == 2 {
		split := min(between(0.02, 50), 0.03/c.theta)
		c.history = fmt.Sprintf("-I 2 %d %d -ej %g 2 1", each, each+1, split)
		if random.IntN(3) == 0 {
			c.history += fmt.Sprintf(" -eM %g %g", split/4, between(0.1, 5))
			c.history += fmt.Sprintf(" -eM %g 0", split*0.999)
		}
	}
	switch start := between(0.002, 0.2); random.IntN(4) {
	case 0: // a bottleneck, in which 10 to 95% of the pairs coalesce
		size := between(0.005, 0.2)
		c.history += fmt.Sprintf(" -eN %g %g -eN %g 1", start, size, start+size*between(0.05, 1.5))
	case 1:
		c.history += fmt.Sprintf(" -eN %g %g", start, between(0.05, 1))
	case 2:
		c.history += fmt.Sprintf(" -eN %g %g", 5*start, between(1, 10))
	}
	differences := between(500, 40_000)
	c.contigs = int(between(1, 30))
	if random.IntN(4) == 0 {
		c.contigs = int(between(100, 3000))
	}
	c.length = max(int64(differences/c.theta)/int64(c.contigs), 100)
	return c
}

// checkCleanInputs reads each simulation as VCF and as multihetsep. Nothing may be refused, left out or masked.
func checkCleanInputs(s *workspace) error {
	touched := 0
	for _, seed := range s.seedsOr(0) {
		c := randomCase(rand.New(rand.NewPCG(uint64(seed), 1)))
		contigs := s.scrm(c.coalescent, c.contigs, c.length, seed)
		if seed%2 == 0 {
			polariseByLastHaplotype(contigs)
		}
		s.write("clean.vcf", asVCF(contigs, c.populations*c.samplesEach, nil, true))
		s.write("clean.txt", asMultihetsep(contigs, 0, 1))
		if err := c.readAll(s); err != nil {
			fmt.Printf("seed %d, %+v: %v\n", seed, c, err)
			touched++
		}
	}
	fmt.Printf("%d of %d simulations were touched\n", touched, s.seeds)
	return target(touched == 0, "a check touches clean data")
}

func polariseByLastHaplotype(contigs []contig) {
	for _, c := range contigs {
		for _, site := range c.snps {
			reference := site.alleles[len(site.alleles)-1]
			for i, allele := range site.alleles {
				site.alleles[i] = '0' + (allele ^ reference)
			}
		}
	}
}

func (c cleanCase) readAll(s *workspace) error {
	callable := align.Masks{AllCallable: true}
	choices := []align.Options{{Pair: "s0", Masks: callable}}
	if samples := c.populations * c.samplesEach; samples > 1 {
		all := align.Options{Masks: callable}
		for population := range c.populations {
			var members []string
			for i := range min(c.samplesEach, 3) {
				members = append(members, fmt.Sprint("s", population*c.samplesEach+i))
			}
			all.Populations = append(all.Populations, align.Population{Name: fmt.Sprint(population), Members: members})
		}
		choices = append(choices, all, align.Options{Pair: fmt.Sprintf("s0:0,s%d:0", samples-1), Masks: callable})
	}
	for _, opts := range choices {
		if err := readUntouched(s, "clean.vcf", opts); err != nil {
			return err
		}
	}
	return readUntouched(s, "clean.txt", align.Options{})
}

func readUntouched(s *workspace, file string, opts align.Options) error {
	data, err := align.Load(s.ctx, []string{s.path(file)}, opts)
	switch {
	case err != nil:
		return err
	case len(data.LeftOut) > 0:
		return fmt.Errorf("%s: %d contigs are left out, such as %v", file, len(data.LeftOut), data.LeftOut[0])
	case data.Counts().Missing > 0:
		return fmt.Errorf("%s: %d sites are masked", file, data.Counts().Missing)
	}
	return data.Credible()
}

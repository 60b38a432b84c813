package align

import (
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// judgeSamples doubts the pairs whose haplotypes cannot be those that were inherited.
func (j *joiner) judgeSamples() {
	codes, differences := map[trackKey]int64{}, map[trackKey]int64{}
	for _, p := range j.parts {
		codes[p.key] += p.heterozygousCodes
		differences[p.key] += p.Counts().Different
	}
	for _, p := range j.parts {
		if err := j.checkCodes(p.Name, codes[p.key], differences[p.key]); err != nil {
			j.doubt(p.file, err)
		}
		for side, sample := range p.samples {
			if sample == nil {
				continue
			}
			j.inbred[p.Individuals[side]] = sample.Inbred
			if err := j.checkSample(p, side); err != nil {
				j.doubt(p.file, err)
			}
		}
	}
}

func (j *joiner) checkCodes(pair string, codes, different int64) error {
	const fewest = 20
	if codes < fewest || float64(codes) <= mostAmbiguous*float64(different) || j.trusts(doubt.Phase) {
		return nil
	}
	return doubt.Phase.Errorf("pair %q has %d sites with an IUPAC code for two bases beside %d differences, so these are diploid genomes, "+
		"and masking their heterozygous sites lowers the divergence: give phased haplotypes, or their VCF, "+
		"or read one genome alone with --format consensus", pair, codes, different)
}

func (j *joiner) checkSample(p *part, side int) error {
	sample, name := p.samples[side], textio.Printable(p.Individuals[side])
	homozygous := sample.Homozygous && !j.trusts(doubt.Inbred)
	if p.samples[0] == p.samples[1] {
		if sample.Inbred && !j.trusts(doubt.Inbred) {
			return vcf.InbredError(p.Individuals[side])
		}
		return nil
	}
	switch {
	case sample.OneSidedPhase && !j.trusts(doubt.Phase):
		return doubt.Phase.Errorf("the heterozygotes of %s all have their alleles in one order, as in 0|1, so they were never phased: "+
			"name whole individuals, or give --unphased, to fit them without phase", name)
	case !homozygous || sample.InbredLine:
	case j.Unphased:
		p.Unphased = true // its alleles were drawn as an unknown phase is
	default:
		return doubt.Inbred.Errorf("%s is written as a diploid but is hardly ever heterozygous, "+
			"and its SNPs are not seen to be linked as on one haplotype. "+
			"If it is pseudo-haploid, with an allele drawn at each site, give --unphased. If it is an inbred line, it can be read as it is", name)
	}
	return nil
}

// checkInbreeding compares the differences within individuals with those between individuals of their population.
func (j *joiner) checkInbreeding() {
	// Chance makes an outbred genome this homozygous only if it is short.
	const mostInbreeding, enoughDifferences = 0.75, 2000
	if j.trusts(doubt.Inbred) || j.allPacked() {
		return
	}
	closest := map[int]float64{} // the least divergence between individuals of each population
	if j.data.PhaseFree() {
		closest = j.data.closestNeighbours()
	}
	for i := range j.data.Tracks {
		t := &j.data.Tracks[i]
		if t.Populations[0] != t.Populations[1] || t.Individuals[0] == t.Individuals[1] {
			continue
		}
		divergence := t.Counts().Divergence()
		if least, known := closest[t.Populations[0]]; !known || divergence < least {
			closest[t.Populations[0]] = divergence
		}
	}
	for i := range j.data.Tracks {
		t := &j.data.Tracks[i]
		if t.Individuals[0] == "" || t.Individuals[0] != t.Individuals[1] {
			continue
		}
		counts := t.Counts()
		expected := closest[t.Populations[0]] * float64(counts.Called())
		if expected >= enoughDifferences && float64(counts.Different) < (1-mostInbreeding)*expected {
			j.data.doubts = append(j.data.doubts, doubt.Inbred.Errorf("%s has %d heterozygous sites, where the haplotypes of others in its "+
				"population differ at %.0f, so it is inbred: take one haplotype from each line, as in --pop A=a1:0,a2:0",
				textio.Printable(t.Individuals[0]), counts.Different, expected))
			return
		}
	}
}

// allPacked reports whether every input passed its checks when it was packed.
func (j *joiner) allPacked() bool {
	return !slices.ContainsFunc(j.data.Inputs, func(in Input) bool { return in.Format != formatPacked })
}

// differs is 1 for two alleles that are called and unlike. A table takes no branch that the genotypes decide.
var differs = func() (table [1 << alleleBits][1 << alleleBits]uint8) {
	for a := range table {
		for b := range table[a] {
			table[a][b] = uint8(countHeterozygotes([]Allele{Allele(a), Allele(b)}))
		}
	}
	return table
}()

// closestNeighbours stands in for the pairs that phase-free data lack. In each
// population, it is the least divergence between two diploids that are listed side by side.
func (d *Dataset) closestNeighbours() map[int]float64 {
	g := d.Genotypes
	quartets := g.quartets()
	differences := make([]int64, len(quartets))
	sites, share := g.sampled()
	for alleles := range sites {
		for k, q := range quartets {
			four := alleles[q.first:][:4]
			a, b := &differs[four[0]], &differs[four[1]]
			differences[k] += int64(a[four[2]] + a[four[3]] + b[four[2]] + b[four[3]])
		}
	}
	var called int64
	for i := range d.Tracks {
		called = max(called, d.Tracks[i].Counts().Called())
	}
	closest := map[int]float64{}
	for k, q := range quartets {
		population, divergence := g.Members[q.first].Population, float64(differences[k])/4/share/float64(max(called, 1))
		if least, known := closest[population]; population == g.Members[q.first+2].Population && (!known || divergence < least) {
			closest[population] = divergence
		}
	}
	return closest
}

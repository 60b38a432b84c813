package align

import (
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// mostAmbiguous is the share of a pair's differences that may rest on a drawn
// phase. Each draw can switch genealogies, as a recombination would.
const mostAmbiguous = 0.05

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
		"and masking their heterozygous sites lowers the divergence: give phased haplotypes, or their VCF with --unphased, "+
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
			"phase them, or write them as unphased (bcftools +setGT -- -t a -n u) and give --unphased", name)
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

func (j *joiner) checkPhases() error {
	if j.allPacked() {
		return nil
	}
	for i := range j.data.Tracks {
		track := &j.data.Tracks[i]
		ambiguous, different := track.Audit().AmbiguousPhases, track.Counts().Different
		// The few heterozygotes of inbred lines are mostly errors, which switch no genealogy.
		if float64(ambiguous) <= mostAmbiguous*float64(different) || j.inbred[track.Individuals[0]] && j.inbred[track.Individuals[1]] {
			continue
		}
		if !j.Unphased && !track.Unphased {
			return fmt.Errorf("pair %q has %d sites of unknown phase, over %.0f%% of its %d differences, and guessing them mixes genealogies: "+
				"phase the data, compare the haplotypes of one individual, or accept the guess with --unphased",
				track.Name, ambiguous, 100*mostAmbiguous, different)
		}
		track.Unphased = true
	}
	return nil
}

package align

import (
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// Phasing says what was made of the phase of diploids, and why.
type Phasing struct {
	// Free means that no track depends on phase. The Genotypes then stand in for the pairs between individuals.
	Free bool `json:"phase_free"`
	// Reason is a clause, such as "the genotypes are unphased".
	Reason string `json:"reason"`
	// Switches is nil unless the phase was tested.
	Switches *Switches `json:"switch_errors,omitempty"`
}

// PhaseFree reports whether the data are to be fitted by the HMM of each diploid, and the spectrum of their Genotypes.
func (d *Dataset) PhaseFree() bool { return d.Phasing != nil && d.Phasing.Free && d.Genotypes != nil }

// String is a sentence without its full stop.
func (p *Phasing) String() string {
	if p.Free {
		return "phase-free, from each diploid and the site-frequency spectrum, since " + p.Reason
	}
	return "pairs between individuals are used, since " + p.Reason
}

const (
	// mostAmbiguous is the share of a pair's differences that may rest on a drawn
	// phase. Each draw can switch genealogies, as a recombination would.
	mostAmbiguous = 0.05
	// Switch errors count if their rate is over harmlessSwitches, and over clearSwitches standard errors.
	harmlessSwitches = 0.002
	clearSwitches    = 2

	reasonUnphased = "the genotypes are unphased"
	reasonIgnored  = "--unphased was given"
	reasonDeferred = "their phase is left for a fit to test"
)

// settlePhase drops the pairs that depend on a phase which cannot be trusted.
func (j *joiner) settlePhase(files []*source) {
	known := j.knownPhasing(files)
	if known == nil && !slices.ContainsFunc(j.parts, func(p *part) bool { return p.needsPhase }) {
		if j.Unphased && j.data.Genotypes != nil {
			j.data.Phasing = &Phasing{Free: true, Reason: reasonIgnored}
		}
		return
	}
	j.data.Phasing = j.choosePhasing(files, known)
	j.parts = slices.DeleteFunc(j.parts, func(p *part) bool {
		if j.data.Phasing.Free {
			return p.needsPhase
		}
		return p.spare
	})
}

// knownPhasing is what a file settled while it was read, or packed. One without phase decides for all.
func (j *joiner) knownPhasing(files []*source) (known *Phasing) {
	for _, file := range files {
		if file.phasing != nil && (known == nil || file.phasing.Free) {
			known = file.phasing
		}
	}
	return known
}

func (j *joiner) choosePhasing(files []*source, known *Phasing) *Phasing {
	homozygous := j.findSample(func(s *vcf.Findings) bool { return s.Homozygous })
	oneSided := j.findSample(func(s *vcf.Findings) bool { return s.OneSidedPhase })
	switch {
	case known != nil && known.Free && j.data.Genotypes != nil:
		return known
	case homozygous != "":
		j.data.Genotypes = nil // its alleles are no genotypes
		return &Phasing{Reason: homozygous + " is hardly ever heterozygous"}
	case j.data.Genotypes == nil || j.DrawPhase || slices.ContainsFunc(files, func(f *source) bool { return !f.whole }):
		return &Phasing{Reason: "single haplotypes were named"}
	case j.Unphased:
		return &Phasing{Free: true, Reason: reasonIgnored}
	case known != nil:
		return known
	case j.Phased:
		return &Phasing{Reason: "--phased was given"}
	case j.hasAmbiguousPair():
		return &Phasing{Free: true, Reason: reasonUnphased}
	case j.trusts(doubt.Phase):
		return &Phasing{Reason: "--trust phase was given"}
	case oneSided != "":
		return &Phasing{Free: true, Reason: "the heterozygotes of " + oneSided + " all have their alleles in one order, " +
			"so they were never phased"}
	case j.ForPacking:
		return &Phasing{Reason: reasonDeferred}
	}
	return j.data.Genotypes.judgeSwitches()
}

func (g *Genotypes) judgeSwitches() *Phasing {
	s := g.measureSwitches()
	switch {
	case s != nil && s.Rate > harmlessSwitches && s.Rate > clearSwitches*s.StandardError:
		return &Phasing{true, fmt.Sprintf("the phase shows switch errors, at %.2g%% of the heterozygotes or more", 100*s.Rate), s}
	case s == nil, g.comparesPopulations(), s.Rate < -2*clearSwitches*s.StandardError, s.StandardError > harmlessSwitches:
		// Structure hides errors, and shows as a rate below 0.
		return &Phasing{Reason: "the data cannot test the stated phase"}
	}
	return &Phasing{false, "the phase shows no harmful switch errors", s}
}

// findSample names the first of a VCF that has some property.
func (j *joiner) findSample(has func(*vcf.Findings) bool) string {
	for _, p := range j.parts {
		for side, sample := range p.samples {
			if sample != nil && has(sample) {
				return textio.Printable(p.Individuals[side])
			}
		}
	}
	return ""
}

func (j *joiner) hasAmbiguousPair() bool {
	excess := map[trackKey]float64{}
	for _, p := range j.parts {
		excess[p.key] += float64(p.Audit().AmbiguousPhases) - mostAmbiguous*float64(p.Counts().Different)
	}
	return slices.ContainsFunc(j.parts, func(p *part) bool { return excess[p.key] > 0 })
}

// keepSite records a site. Once enough show that the file has no phase, it stops reading the pairs that need one, which are most.
func (s *source) keepSite(position int64) {
	const enoughSites = 2000
	s.recorder.keep(position)
	s.sitesKept++
	if s.sitesKept != enoughSites || !s.whole || s.Phased || s.Unphased || s.DrawPhase {
		return
	}
	var ambiguous, different int64
	for _, t := range s.tracks {
		if t.needsPhase() && t.outgroup == 0 {
			ambiguous += t.track.Audit().AmbiguousPhases + t.audit.AmbiguousPhases
			different += t.track.Counts().Different + t.block.counts.Different
		}
	}
	if ambiguous > different/2 {
		s.phasing = &Phasing{Free: true, Reason: reasonUnphased}
		s.tracks = slices.DeleteFunc(s.tracks, func(t *trackBuilder) bool {
			return t.needsPhase() && t.outgroup == 0 || t.outgroup == forTriples
		})
	}
}

// checkPhases refuses the pairs that rest on drawn phases, unless no genotypes could take their place.
func (j *joiner) checkPhases() error {
	if j.allPacked() {
		return nil
	}
	mayDraw := j.DrawPhase || j.Unphased && j.findSample(func(s *vcf.Findings) bool { return s.Homozygous }) != ""
	for i := range j.data.Tracks {
		track := &j.data.Tracks[i]
		ambiguous, different := track.Audit().AmbiguousPhases, track.Counts().Different
		// The few heterozygotes of inbred lines are mostly errors, which switch no genealogy.
		if float64(ambiguous) <= mostAmbiguous*float64(different) || j.inbred[track.Individuals[0]] && j.inbred[track.Individuals[1]] {
			continue
		}
		if !mayDraw && !track.Unphased {
			advice := "name whole individuals, or give --unphased, to fit them without phase"
			if j.Phased {
				advice = "leave out --phased"
			} else if j.Unphased {
				advice = "name whole individuals with --pop, to fit them without phase"
			}
			return fmt.Errorf("pair %q has %d sites of unknown phase, over %.0f%% of its %d differences, and guessing them mixes genealogies: %s",
				track.Name, ambiguous, 100*mostAmbiguous, different, advice)
		}
		track.Unphased = true
	}
	return nil
}

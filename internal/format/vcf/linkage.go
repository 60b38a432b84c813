package vcf

import (
	"math/bits"
	"slices"
)

// linkage tells inbred lines from pseudo-haploid samples, which both look homozygous.
// On true haplotypes, close SNPs fit one tree. Alleles drawn site by site often do not.
type linkage struct {
	// columns are those of up to 64 samples, the chosen ones first.
	columns []int
	sites   []linkedSite
	// heterozygotes counts those of each column.
	heterozygotes [64]int
	done          bool
}

// linkedSite has a bit for each column that is homozygous.
type linkedSite struct {
	position               int64
	reference, alternative uint64
}

// wants reports whether some sample may yet prove homozygous, which an outbred one soon rules out.
func (l *linkage) wants(samples []sample) bool {
	const mostSites, strayHeterozygotes = 10_000, 5
	wanted, possible := false, false
	for i := range samples {
		if samples[i].heterozygous() < strayHeterozygotes {
			possible = true
			wanted = wanted || samples[i].homozygous() > 0
		}
	}
	l.done = !possible || len(l.sites) == mostSites
	return wanted && !l.done
}

func (l *linkage) addSite(position int64, genotypes []zygosity, chosen []sample) {
	if l.columns == nil {
		for _, who := range chosen[:min(len(chosen), len(l.heterozygotes))] {
			l.columns = append(l.columns, who.column)
		}
		for column := 0; column < len(genotypes) && len(l.columns) < len(l.heterozygotes); column++ {
			if !slices.Contains(l.columns, column) {
				l.columns = append(l.columns, column)
			}
		}
	}
	site := linkedSite{position: position}
	for bit, column := range l.columns {
		switch genotypes[column] {
		case allReference:
			site.reference |= 1 << bit
		case allAlternative:
			site.alternative |= 1 << bit
		case heterozygous:
			l.heterozygotes[bit]++
		}
	}
	l.sites = append(l.sites, site)
}

func (l *linkage) add(other *linkage) {
	if l.columns == nil {
		l.columns = other.columns
	}
	l.sites = append(l.sites, other.sites...)
	addEach(l.heterozygotes[:], other.heterozygotes[:])
}

// showsHaplotypes takes a chosen sample's number. It needs two more homozygous samples to compare it with.
func (l *linkage) showsHaplotypes(chosen int) bool {
	const fewestConflicts, fall = 50, 4
	var homozygous uint64
	for bit := range l.columns {
		if l.heterozygotes[bit]*genotypeErrors <= len(l.sites) {
			homozygous |= 1 << bit
		}
	}
	// Only an allele that the sample shares with some others, but not all, can conflict.
	var sites []linkedSite
	for _, site := range l.sites {
		site.reference &= homozygous
		site.alternative &= homozygous
		if site.alternative>>(chosen%len(l.heterozygotes))&1 == 1 && bits.OnesCount64(site.alternative) > 1 && site.reference != 0 {
			sites = append(sites, site)
		}
	}
	var distances []int64
	for i := 1; i < len(sites); i++ {
		distances = append(distances, sites[i].position-sites[i-1].position)
	}
	if len(distances) == 0 {
		return false
	}
	limit := slices.Sorted(slices.Values(distances))[len(distances)/3]
	near, far := 0, 0
	for i, distance := range distances {
		if distance < 0 || distance > limit {
			continue
		}
		if sites[i].conflicts(sites[i+1]) {
			near++
		}
		for step := 1; step <= fall; step++ {
			if sites[i].conflicts(sites[(i+step*len(sites)/(fall+1))%len(sites)]) {
				far++
			}
		}
	}
	return far >= fewestConflicts*fall && near*fall*fall < far
}

// conflicts is the four-gamete test, in which the reference genome is one haplotype.
func (a linkedSite) conflicts(b linkedSite) bool {
	return a.alternative&b.alternative != 0 && a.alternative&b.reference != 0 && a.reference&b.alternative != 0
}

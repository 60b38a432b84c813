// Package hemizygous finds sex chromosomes and organelles under any name. In the sex that has
// one copy they show no heterozygotes but errors. So does a stretch of recent ancestry, which is data.
package hemizygous

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Cause says why such a contig is left out.
const Cause = "without heterozygosity, like a sex chromosome or an organelle (--all-contigs or --region keeps it)"

const (
	// lowHeterozygosity is a share of the genome's usual one.
	lowHeterozygosity = 0.2
	// windowHeterozygotes is how many a window should hold.
	windowHeterozygotes = 100
	// A contig is long if it should hold this many heterozygotes, or the smaller
	// number if stray ones lie all along it, which one recent ancestor does not leave.
	longContig, longWithStrays = 2500, 1000
	// A run of this many low windows is a sign of inbreeding, if such runs hold this share of the other contigs.
	inbredRun, inbredShare = 5, 0.05
)

// BinLength is the bases in a Bin. Shorter contigs say too little to be judged.
const BinLength = 10_000

// Bin counts some sites from Index times BinLength on.
type Bin struct{ Index, Count uint32 }

// Count adds n adjacent sites to a list of bins, after all earlier ones.
func Count(bins []Bin, position, n int64) []Bin {
	for end := position + n; position < end; {
		index := uint32(position / BinLength)
		fits := min(end, int64(index+1)*BinLength) - position
		if len(bins) == 0 || bins[len(bins)-1].Index != index {
			bins = append(bins, Bin{Index: index})
		}
		bins[len(bins)-1].Count += uint32(fits)
		position += fits
	}
	return bins
}

// Total is the sites in some bins.
func Total(bins []Bin) (sum int64) {
	for _, bin := range bins {
		sum += int64(bin.Count)
	}
	return sum
}

// Contig is one individual's.
type Contig struct {
	Name                 string
	Called, Heterozygous int64
	// Bins places both kinds of site. It is asked only if some contig is in doubt.
	Bins func() (called, heterozygous []Bin)
}

func (h *Contig) rate() float64 { return float64(h.Heterozygous) / float64(h.Called) }

// inWindows counts the heterozygotes among each so many called sites. What is left over is no window.
func (h *Contig) inWindows(window int64) []float64 {
	called, heterozygous := h.Bins()
	counts := make([]float64, h.Called/window+1)
	var passed int64
	for _, bin := range called {
		var count float64
		for ; len(heterozygous) > 0 && heterozygous[0].Index <= bin.Index; heterozygous = heterozygous[1:] {
			count += float64(heterozygous[0].Count)
		}
		for end := passed + int64(bin.Count); passed < end; {
			fits := min(end, (passed/window+1)*window) - passed
			counts[passed/window] += count * float64(fits) / float64(bin.Count)
			passed += fits
		}
	}
	return counts[:len(counts)-1]
}

// Find takes the contigs of each individual, all with called sites. It gives the
// names, in lower case and in order, of those that lack heterozygosity throughout in some.
func Find(genomes [][]Contig) []string {
	lengths := map[string]float64{}
	for _, genome := range genomes {
		// With more individuals, one of them has a recent ancestor more often.
		for name, length := range lackingHeterozygosity(genome) {
			lengths[name] += length / float64(len(genomes))
		}
	}
	maps.DeleteFunc(lengths, func(_ string, length float64) bool { return length < 1 })
	return slices.Sorted(maps.Keys(lengths))
}

// lackingHeterozygosity gives each such contig of one individual, with its length as a multiple of a long one's.
func lackingHeterozygosity(genome []Contig) map[string]float64 {
	usual := usualRate(genome)
	var low, others []*Contig
	for i := range genome {
		switch h := &genome[i]; {
		case usual*float64(h.Called) >= longWithStrays && h.rate() < lowHeterozygosity*usual:
			low = append(low, h)
		case usual*float64(h.Called) >= inbredRun*windowHeterozygotes:
			others = append(others, h)
		}
	}
	if len(low) == 0 {
		return nil
	}
	window := int64(windowHeterozygotes / usual)
	longestRun, inbred := homozygousRuns(others, window)
	if inbred {
		return nil
	}
	lengths := map[string]float64{}
	for _, h := range low {
		counts := h.inWindows(window)
		lowWindows, withStrays := 0, 0
		for _, count := range counts {
			if count < lowHeterozygosity*windowHeterozygotes {
				lowWindows++
			}
			if count >= 0.5 {
				withStrays++
			}
		}
		// The rest may be pseudoautosomal.
		if 5*lowWindows < 4*len(counts) {
			continue
		}
		expected := usual * float64(h.Called)
		if 5*withStrays >= 4*len(counts) {
			lengths[strings.ToLower(h.Name)] = expected / longWithStrays
		} else if 2*longestRun < len(counts) {
			lengths[strings.ToLower(h.Name)] = expected / longContig
		}
	}
	return lengths
}

// usualRate is the median heterozygosity of a genome's sites, by contig. Of two equal contigs it takes the higher.
func usualRate(genome []Contig) float64 {
	var sites, below int64
	for i := range genome {
		sites += genome[i].Called
	}
	slices.SortFunc(genome, func(a, b Contig) int { return cmp.Compare(a.rate(), b.rate()) })
	for i := range genome {
		below += genome[i].Called
		if 5*below > 3*sites {
			return genome[i].rate()
		}
	}
	return 0
}

// homozygousRuns gives the most low windows in a row, and whether such runs show inbreeding.
func homozygousRuns(contigs []*Contig, window int64) (longest int, inbred bool) {
	windows, inRuns := 0, 0
	for _, h := range contigs {
		run := 0
		for _, count := range h.inWindows(window) {
			windows++
			run++
			switch {
			case count >= lowHeterozygosity*windowHeterozygotes:
				run = 0
			case run == inbredRun:
				inRuns += run
			case run > inbredRun:
				inRuns++
			}
			longest = max(longest, run)
		}
	}
	// An outbred genome has such a run now and then, so one is allowed for.
	return longest, windows == 0 || float64(inRuns-2*inbredRun) >= inbredShare*float64(windows)
}

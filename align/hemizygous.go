package align

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// A sex chromosome in the sex that has one copy, or an organelle, shows no heterozygotes but
// errors. So does a stretch of recent ancestry, which is data. docs/input-checks.md tells them apart.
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

// heterozygosity is one individual's, along one contig.
type heterozygosity struct {
	name          string
	called, total int64
	blocks        []Block
	// bins is set for a VCF. In other formats the heterozygotes are the blocks' differences.
	bins  []vcf.Bin
	isVCF bool
}

func (h *heterozygosity) rate() float64 { return float64(h.total) / float64(h.called) }

// dropHemizygous leaves out the contigs on which some of the individuals lack heterozygosity throughout.
func (j *joiner) dropHemizygous() {
	if !j.selection.AutosomesOnly() {
		return
	}
	genomes := j.heterozygosities()
	lengths := map[string]float64{}
	for _, genome := range genomes {
		// With more individuals, one of them has a recent ancestor more often.
		for name, length := range lackingHeterozygosity(genome) {
			lengths[name] += length / float64(len(genomes))
		}
	}
	maps.DeleteFunc(lengths, func(_ string, length float64) bool { return length < 1 })
	if len(lengths) == 0 {
		return
	}
	const cause = "without heterozygosity, like a sex chromosome or an organelle (--all-contigs or --region keeps it)"
	for _, p := range j.parts {
		j.dropContigs(p, cause, func(c *Contig) bool { return lengths[strings.ToLower(c.Name)] > 0 })
	}
}

// heterozygosities has the contigs of each individual, from the first pair that holds it.
func (j *joiner) heterozygosities() (genomes [][]heterozygosity) {
	type carrier struct {
		file *source
		name string
	}
	numbers, taken := map[string]int{}, map[carrier]bool{}
	for _, p := range j.parts {
		if !slices.Contains([]string{formatVariants, formatAllSites, formatMultihetsep, formatPSMCFA, formatConsensus}, p.file.input.Format) {
			continue
		}
		for side, sample := range p.samples {
			name := p.Name
			if sample != nil {
				name = p.Individuals[side]
			}
			if taken[carrier{p.file, name}] {
				continue
			}
			taken[carrier{p.file, name}] = true
			if _, known := numbers[name]; !known {
				numbers[name] = len(genomes)
				genomes = append(genomes, nil)
			}
			genomes[numbers[name]] = p.appendHeterozygosity(genomes[numbers[name]], sample)
		}
	}
	return genomes
}

func (p *part) appendHeterozygosity(genome []heterozygosity, sample *vcf.Findings) []heterozygosity {
	for contig, blocks := range p.ByContig() {
		if contig.End-contig.Start < vcf.BinLength || contig.Called() == 0 {
			continue
		}
		h := heterozygosity{name: contig.Name, called: contig.Called(), total: contig.Different, blocks: blocks}
		if sample != nil {
			h.bins, h.isVCF, h.total = sample.Heterozygotes[contig.Name], true, 0
			for _, bin := range h.bins {
				h.total += int64(bin.Count)
			}
		}
		genome = append(genome, h)
	}
	return genome
}

// lackingHeterozygosity gives each such contig of one individual, with its length as a multiple of a long one's.
func lackingHeterozygosity(genome []heterozygosity) map[string]float64 {
	usual := usualRate(genome)
	var low, others []*heterozygosity
	for i := range genome {
		switch h := &genome[i]; {
		case usual*float64(h.called) >= longWithStrays && h.rate() < lowHeterozygosity*usual:
			low = append(low, h)
		case usual*float64(h.called) >= inbredRun*windowHeterozygotes:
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
			if count > 0 {
				withStrays++
			}
		}
		// The rest may be pseudoautosomal.
		if 5*lowWindows < 4*len(counts) {
			continue
		}
		expected := usual * float64(h.called)
		if 5*withStrays >= 4*len(counts) {
			lengths[strings.ToLower(h.name)] = expected / longWithStrays
		} else if 2*longestRun < len(counts) {
			lengths[strings.ToLower(h.name)] = expected / longContig
		}
	}
	return lengths
}

// usualRate is the median heterozygosity of a genome's sites, by contig. Of two equal contigs it takes the higher.
func usualRate(genome []heterozygosity) float64 {
	var sites, below int64
	for i := range genome {
		sites += genome[i].called
	}
	slices.SortFunc(genome, func(a, b heterozygosity) int { return cmp.Compare(a.rate(), b.rate()) })
	for i := range genome {
		below += genome[i].called
		if 5*below > 3*sites {
			return genome[i].rate()
		}
	}
	return 0
}

// homozygousRuns gives the most low windows in a row, and whether such runs show inbreeding.
func homozygousRuns(contigs []*heterozygosity, window int64) (longest int, inbred bool) {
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

// inWindows counts the heterozygotes among each so many called sites. What is left over is no window.
func (h *heterozygosity) inWindows(window int64) []int64 {
	counts := make([]int64, h.called/window+1)
	var called int64
	bins := h.bins
	for i := range h.blocks {
		position := h.blocks[i].Start
		pass := func(sites int64) {
			for ; len(bins) > 0 && int64(bins[0].Index)*vcf.BinLength < position+sites; bins = bins[1:] {
				within := max(int64(bins[0].Index)*vcf.BinLength-position, 0)
				counts[(called+within)/window] += int64(bins[0].Count)
			}
			position += sites
			called += sites
		}
		for gap := range h.blocks[i].Gaps() {
			pass(gap.Same)
			position += gap.Missing
			if gap.Missing > 0 {
				continue
			}
			if !h.isVCF {
				counts[called/window]++
			}
			pass(1)
		}
		pass(h.blocks[i].tail)
	}
	return counts[:len(counts)-1]
}

package sfs

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
)

// Projection says how the genotypes of a sample become a spectrum of fewer haplotypes.
type Projection struct {
	// Populations holds that of each member of the sample. Members 2i and 2i+1 are an individual, for each i below Diploids.
	Populations []int `json:"populations"`
	Diploids    int   `json:"diploids"`
	// Haplotypes is the size of the spectrum in each population. A site with fewer called is left out.
	Haplotypes []int `json:"haplotypes"`
	// Autozygosity is that of [align.Sample].
	Autozygosity []float64 `json:"autozygosity,omitempty"`
}

// mostHaplotypes limits each population, by their number. Twice as many cost 10 to 30 times as much, and narrow intervals by about 10%.
var mostHaplotypes = [demography.MaxPopulations + 1]int{1: 32, 2: 8, 3: 4}

// Project chooses the sizes that are expected to keep most segregating sites, for a history
// with so many populations. One of a single population pools the sample.
func Project(g *align.Genotypes, populations int) Projection {
	p := Projection{Diploids: g.Diploids, Autozygosity: g.Autozygosity, Haplotypes: make([]int, populations)}
	for _, m := range g.Members {
		p.Populations = append(p.Populations, min(m.Population, populations-1))
	}
	most := mostHaplotypes[populations]
	sitesWith := slices.Collect(slices.Chunk(make([]float64, populations*(most+1)), most+1))
	site := newSite(p)
	for i := range g.Contigs {
		for _, alleles := range g.Contigs[i].All(len(g.Members)) {
			site.read(alleles)
			for k, called := range site.called {
				sitesWith[k][min(called, most)]++
			}
		}
	}
	for k := range p.Haplotypes {
		kept, best := 0.0, 0.0
		for n := most; n > 0; n-- {
			kept += sitesWith[k][n]
			if segregating := kept * treeLength(n); segregating > best {
				best, p.Haplotypes[k] = segregating, n
			}
		}
	}
	return p
}

// treeLength is Watterson's sum. A lone haplotype still differs from other populations.
func treeLength(haplotypes int) (sum float64) {
	for i := 1; i < haplotypes; i++ {
		sum += 1 / float64(i)
	}
	return max(sum, 0.5)
}

// Validate refuses what [Project] could not have made.
func (p Projection) Validate() error {
	populations := len(p.Haplotypes)
	if populations == 0 || populations > demography.MaxPopulations || len(p.Populations) == 0 ||
		slices.Min(p.Populations) < 0 || slices.Max(p.Populations) >= populations ||
		slices.Min(p.Haplotypes) < 0 || slices.Max(p.Haplotypes) > mostHaplotypes[populations] {
		return errors.New("the projection of a spectrum does not fit its sample")
	}
	return align.CheckDiploids(len(p.Populations), p.Diploids, p.Autozygosity)
}

// Cells is the length of a spectrum.
func (p Projection) Cells() int {
	cells := 1
	for _, n := range p.Haplotypes {
		cells *= n + 1
	}
	return cells
}

// Counts gives a cell's count in each population.
func (p Projection) Counts(cell int) []int {
	counts := make([]int, len(p.Haplotypes))
	for k, n := range slices.Backward(p.Haplotypes) {
		cell, counts[k] = cell/(n+1), cell%(n+1)
	}
	return counts
}

// site is one, by population. An individual with a missing haplotype is left out whole, so that phase cannot matter.
type site struct {
	Projection
	called []int
	// counts holds those of each base. Among the diploids, inDiploids has those of the commonest, out of 2*diploids.
	counts               [align.Uncalled][]int
	diploids, inDiploids []int
	heterozygotes        int
}

func newSite(p Projection) *site {
	n := len(p.Haplotypes)
	s := &site{Projection: p, called: make([]int, n), diploids: make([]int, n), inDiploids: make([]int, n)}
	for base := range s.counts {
		s.counts[base] = make([]int, n)
	}
	return s
}

func (s *site) read(alleles []align.Allele) {
	for k := range s.called {
		s.called[k], s.heterozygotes = 0, 0
		for base := range s.counts {
			s.counts[base][k] = 0
		}
	}
	for first := 0; first < 2*s.Diploids; first += 2 {
		a, b, k := alleles[first].Base(), alleles[first+1].Base(), s.Populations[first]
		if max(a, b) == align.Uncalled {
			continue
		}
		s.called[k] += 2
		s.counts[a][k]++
		s.counts[b][k]++
		if a != b {
			s.heterozygotes++
		}
	}
	commonest := s.commonestBase()
	for k, called := range s.called {
		s.diploids[k], s.inDiploids[k] = called/2, s.counts[commonest][k]
	}
	for member := 2 * s.Diploids; member < len(alleles); member++ {
		if base := alleles[member].Base(); base != align.Uncalled {
			s.called[s.Populations[member]]++
			s.counts[base][s.Populations[member]]++
		}
	}
	// How the bases are numbered depends on phase, and must not change even the rounding.
	slices.SortFunc(s.counts[:], slices.Compare)
}

func (s *site) commonestBase() (commonest int) {
	most := 0
	for base := range s.counts {
		if count := sum(s.counts[base]); count > most || count == most && slices.Compare(s.counts[base], s.counts[commonest]) > 0 {
			commonest, most = base, count
		}
	}
	return commonest
}

func sum(counts []int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}

// Tally adds sites to observed spectra. It serves one goroutine at a time.
type Tally struct {
	site *site
	// draws holds hypergeometric rows by population, number called and count.
	draws [][][][]float64
	// paralogues is the filter of sites with too many heterozygotes.
	paralogues paralogueFilter
}

// NewTally prepares to count.
func (p Projection) NewTally() *Tally {
	t := &Tally{site: newSite(p), paralogues: paralogueFilter{}}
	for range p.Haplotypes {
		t.draws = append(t.draws, make([][][]float64, len(p.Populations)+1))
	}
	return t
}

// Add counts a site. Each base that it has adds a half to the cell of its counts, so the spectrum is folded.
// The two corners collect what no longer segregates once it is projected.
func (t *Tally) Add(spectrum []float64, alleles []align.Allele) {
	s := t.site
	s.read(alleles)
	for k, called := range s.called {
		if called < s.Haplotypes[k] {
			return
		}
	}
	weight := t.paralogues.weigh(s)
	for _, counts := range s.counts {
		if weight > 0 && sum(counts) > 0 {
			t.spread(spectrum, counts, 0, weight/2)
		}
	}
}

// spread adds a weight over the cells that the counts may come to, from population k on.
func (t *Tally) spread(cells []float64, counts []int, k int, weight float64) {
	chances := t.draw(k, t.site.called[k], counts[k])
	stride := len(cells) / len(chances)
	for drawn, chance := range chances {
		switch {
		case chance == 0:
		case k == len(counts)-1:
			cells[drawn] += float64(weight * chance)
		default:
			t.spread(cells[drawn*stride:][:stride], counts, k+1, weight*chance)
		}
	}
}

// draw gives the chance of each count in the projected sample of a population.
func (t *Tally) draw(k, called, count int) []float64 {
	if t.draws[k][called] == nil {
		t.draws[k][called] = make([][]float64, called+1)
	}
	row := &t.draws[k][called][count]
	if *row == nil {
		n := t.site.Haplotypes[k]
		*row = make([]float64, n+1)
		for drawn := max(n-called+count, 0); drawn <= min(count, n); drawn++ {
			(*row)[drawn] = binomial(count, drawn) * binomial(called-count, n-drawn) / binomial(called, n)
		}
	}
	return *row
}

func binomial(n, k int) float64 {
	if k < 0 || k > n {
		return 0
	}
	return combin.GeneralizedBinomial(float64(n), float64(k))
}

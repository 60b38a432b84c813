package sfs

import (
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/coalswarm/coalswarm/align"
)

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
	s.heterozygotes = 0
	for k := range s.called {
		s.called[k] = 0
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

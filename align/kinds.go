package align

// PopulationCount is the highest number of a population in the data, counted from 1.
func (d *Dataset) PopulationCount() (count int) {
	for i := range d.Tracks {
		count = max(count, d.Tracks[i].Populations[0]+1, d.Tracks[i].Populations[1]+1)
	}
	if d.PhaseFree() {
		for _, m := range d.Genotypes.Members {
			count = max(count, m.Population+1)
		}
	}
	return count
}

// KindCounts tallies the sites of each kind of pair, whose populations are in order. Phase-free data have no track
// between populations. There, a kind has what its pairs would show by the genotypes, in as many sites as the tracks have.
// Triples have the three kinds between their populations.
func (d *Dataset) KindCounts() map[[2]int]Counts {
	kinds := map[[2]int]Counts{}
	d = d.OfTriples()
	if d.HoldsTriples() {
		all, patterns := d.Counts(), d.PatternCounts()
		for _, kind := range sides[:3] {
			different := patterns.Differences(kind[0], kind[1])
			kinds[kind] = Counts{Same: all.Called() - different, Different: different, Missing: all.Missing}
		}
		return kinds
	}
	for i := range d.Tracks {
		a, b := d.Tracks[i].Populations[0], d.Tracks[i].Populations[1]
		kind := [2]int{min(a, b), max(a, b)}
		kinds[kind] = kinds[kind].Plus(d.Tracks[i].Counts())
	}
	if !d.PhaseFree() || d.PopulationCount() == 1 {
		return kinds
	}
	all := d.Counts()
	for kind, ratio := range d.Genotypes.divergencesOverHeterozygosity(d.PopulationCount()) {
		if _, tracked := kinds[kind]; !tracked {
			different := min(int64(ratio*float64(all.Different)), all.Called())
			kinds[kind] = Counts{Same: all.Called() - different, Different: different, Missing: all.Missing}
		}
	}
	return kinds
}

// divergencesOverHeterozygosity has a ratio for each two populations. Each uses the sites at which both are called.
func (g *Genotypes) divergencesOverHeterozygosity(populations int) map[[2]int]float64 {
	counts := make([][Uncalled + 1]float64, populations)
	differences, heterozygosity := make([]float64, populations*populations), make([]float64, populations*populations)
	sites, _ := g.sampled()
	for alleles := range sites {
		clear(counts)
		for member, allele := range alleles {
			counts[g.Members[member].Population][allele.Base()]++
		}
		called := 0
		for first := 0; first < 2*g.Diploids; first += 2 {
			if max(alleles[first].Base(), alleles[first+1].Base()) < Uncalled {
				called++
			}
		}
		for a := 0; a < populations && called > 0; a++ {
			for b := a + 1; b < populations; b++ {
				if share, known := shareDiffering(counts[a], counts[b]); known {
					differences[a*populations+b] += share
					heterozygosity[a*populations+b] += float64(countHeterozygotes(alleles[:2*g.Diploids])) / float64(called)
				}
			}
		}
	}
	ratios := map[[2]int]float64{}
	for i, sum := range heterozygosity {
		if sum > 0 {
			ratios[[2]int{i / populations, i % populations}] = differences[i] / sum
		}
	}
	return ratios
}

// shareDiffering is that of the pairs between two populations, given their alleles.
func shareDiffering(a, b [Uncalled + 1]float64) (share float64, known bool) {
	var same, inFirst, inSecond float64
	for base := range Uncalled {
		same += a[base] * b[base]
		inFirst += a[base]
		inSecond += b[base]
	}
	return 1 - same/max(inFirst*inSecond, 1), inFirst*inSecond > 0
}

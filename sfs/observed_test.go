package sfs_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/sfs"
)

// allelesOf reads a digit for each haplotype, or a dot.
func allelesOf(text string) (alleles []align.Allele) {
	for _, letter := range strings.ReplaceAll(text, " ", "") {
		alleles = append(alleles, align.Allele(strings.IndexRune("0123.", letter)))
	}
	return alleles
}

func observe(p sfs.Projection, g *align.Genotypes) []float64 {
	spectrum, tally := make([]float64, p.Cells()), p.NewTally()
	for i := range g.Contigs {
		for _, alleles := range g.Contigs[i].All(len(g.Members)) {
			tally.Add(spectrum, alleles)
		}
	}
	return spectrum
}

func TestASiteIsFoldedAndProjected(t *testing.T) {
	threeToTwo := sfs.Projection{Populations: make([]int, 6), Diploids: 3, Haplotypes: []int{4}}
	for site, want := range map[string][]float64{
		"01 00 ..": {0, 0.5, 0, 0.5, 0},
		"01 00 1.": {0, 0.5, 0, 0.5, 0},
		"01 00 00": {1.0 / 6, 1.0 / 3, 0, 1.0 / 3, 1.0 / 6},
		"12 00 00": {1.0 / 3, 2.0 / 3, 6.0 / 30, 8.0 / 30, 1.0 / 30},
		"01 .. ..": {0, 0, 0, 0, 0},
	} {
		got := make([]float64, threeToTwo.Cells())
		threeToTwo.NewTally().Add(got, allelesOf(site))
		if !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("%s gives %v, want %v", site, got, want)
		}
	}
}

func TestParaloguesAreLeftOutWithoutBias(t *testing.T) {
	p := sfs.Projection{Populations: []int{0, 0, 0, 0, 1, 1, 1, 1}, Diploids: 4, Haplotypes: []int{4, 4}}
	spectrum, tally := make([]float64, p.Cells()), p.NewTally()
	tally.Add(spectrum, allelesOf("01 10 01 01"))
	if floats.Sum(spectrum) != 0 {
		t.Errorf("a site at which all are heterozygous gives %v", spectrum)
	}
	const sites = 20_000
	random, alleles := rand.New(rand.NewPCG(1, 2)), allelesOf("0011 0011")
	for range sites {
		for own := range slices.Chunk(alleles, 4) {
			random.Shuffle(4, func(i, j int) { own[i], own[j] = own[j], own[i] })
		}
		tally.Add(spectrum, alleles)
	}
	if middle := spectrum[len(spectrum)/2]; math.Abs(middle/sites-1) > 0.03 {
		t.Errorf("%d randomly paired sites count as %.0f", sites, middle)
	}
}

func TestSimulatedGenotypesHaveTheExpectedShape(t *testing.T) {
	history := demography.IIM().Build([]float64{5e-5, 3e-4, 2000, 4, 1000})
	for missing, haplotypes := range map[float64][]int{0: {8, 8}, 0.25: {6, 6}} {
		data := testdataset.Diploids{History: history, Each: 5, Contigs: 20, Sites: 250_000, Unphased: 1, Missing: missing}.Load(t)
		term := sfs.Term{Projection: sfs.Project(data.Genotypes, 2), Weight: 1}
		if !slices.Equal(term.Haplotypes, haplotypes) {
			t.Errorf("with %v missing the sample is projected to %v", missing, term.Haplotypes)
		}
		observed := observe(term.Projection, data.Genotypes)
		observed[0], observed[len(observed)-1] = 0, 0
		floats.Scale(1/floats.Sum(observed), observed)
		if distance := floats.Distance(observed, testenv.Must(term.Shape(likelihood.Query{History: history})).Shares, 1) / 2; !(distance <= 0.025) {
			t.Errorf("with %v missing, %.3f of the sites are in the wrong cells", missing, distance)
		}
	}
}

func TestTheTermsSlopesAreThoseOfItsValue(t *testing.T) {
	at := func(shift []float64) demography.Demography {
		history := demography.Isolation().Build([]float64{2e-4 * math.Exp(shift[0]), 2000, 0.8})
		history.Genome.FalseHets = 1e-5 * math.Exp(shift[1])
		return history
	}
	term := sfs.Term{Projection: sfs.Projection{Populations: []int{0, 0, 1, 1}, Diploids: 2, Haplotypes: []int{2, 2}}, Weight: 0.3}
	term.Heterozygosity = 5e-4 // half of what is expected
	evaluator := sfs.Evaluator{Term: term, Observed: [][]float64{{0, 50, 9, 40, 6, 40, 9, 50, 0}}}
	const step = 1e-6
	query := likelihood.Query{History: at([]float64{0, 0})}
	shifts := [][]float64{{step, 0}, {0, step}}
	for _, shift := range shifts {
		query.Directions = append(query.Directions, likelihood.Direction{Toward: at(shift), Step: step})
	}
	got := testenv.Must(evaluator.Differentiate(t.Context(), []likelihood.Query{query}))[0]
	for i, shift := range shifts {
		ends := testenv.Must(evaluator.Evaluate(t.Context(), []demography.Demography{
			at(floats.ScaleTo(make([]float64, 2), 100, shift)), at(floats.ScaleTo(make([]float64, 2), -100, shift)),
		}))
		if want := (ends[0].Total() - ends[1].Total()) / (200 * step); !(math.Abs(got.Slopes[i]/want-1) <= 1e-4) {
			t.Errorf("slope %d is %v, want %v", i, got.Slopes[i], want)
		}
	}
}

func TestHomozygosityMovesTheSpectrumAsItDoesGenotypes(t *testing.T) {
	history := demography.Isolation().Build([]float64{2e-4, 2000, 0.8})
	data := testdataset.Diploids{History: history, Each: 6, Contigs: 1, Sites: 300_000}.Load(t)
	term := sfs.Term{Projection: sfs.Project(data.Genotypes, 2), Weight: 1}
	plain := testenv.Must(term.Shape(likelihood.Query{History: history})).Shares
	history.Genome.MissedHets = 0.4
	missed := testenv.Must(term.Shape(likelihood.Query{History: history})).Shares

	// Sites of the whole sample are drawn from its own spectrum, and then lose heterozygotes.
	history.Genome.MissedHets = 0
	whole := testenv.Must(sfs.Expected(history, []int{12, 12}))
	random, tally, got := rand.New(rand.NewPCG(1, 2)), term.NewTally(), make([]float64, term.Cells())
	for cell := 1; cell < len(whole)-1; cell++ {
		const draws = 400
		own := make([]float64, len(got))
		for range draws {
			var alleles []align.Allele
			for _, count := range []int{cell / 13, cell % 13} {
				for _, rank := range random.Perm(12) {
					alleles = append(alleles, align.Allele(min(max(count-rank, 0), 1)))
				}
			}
			for first := 0; first < len(alleles); first += 2 {
				if random.Float64() < 0.4 {
					alleles[first+1] = alleles[first]
				}
			}
			tally.Add(own, alleles)
		}
		floats.AddScaled(got, whole[cell], own)
	}
	got[0], got[len(got)-1] = 0, 0
	floats.Scale(1/floats.Sum(got), got)
	if near, far := floats.Distance(got, missed, 1), floats.Distance(got, plain, 1); !(near <= far/4) {
		t.Errorf("the genotypes' spectrum is %.4f from the expected one, and %.4f from that without the losses", near, far)
	}
}

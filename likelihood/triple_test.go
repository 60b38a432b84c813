package likelihood

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
	"github.com/coalswarm/coalswarm/internal/coalhmm/hmm"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func TestTheLikelihoodOfATripleMatchesTheReference(t *testing.T) {
	reference := testdataset.ReadThreeSpecies(t)
	var block align.Block
	for _, run := range reference.Runs {
		symbol := align.Missing
		if run[0] >= 0 {
			symbol = align.Pattern(run[0]).Symbol()
		}
		block.Append(symbol, run[1])
	}
	program := hmm.Compile([]hmm.Chain{chainOf(&block)})
	for _, want := range reference.Models {
		var ideal demography.Genome
		branches := ideal.Branches(-0.75 * math.Expm1(-8*want.OutgroupHeight/3))
		for name, merged := range map[string]int{"first_order": len(want.Starts), "first_order_lumped": len(want.Starts) - 2} {
			h := testenv.Must(ctmc.BuildTriple(want.History(), ctmc.TripleGrid{Starts: want.Starts, Merged: merged}))
			emissions := emissionsOf(&h, ideal.SiteKinds(), branches, 1)
			for i := 0; i < len(emissions) && name == "first_order"; i++ {
				if own := want.Emissions[i%h.States][1+i/h.States]; !scalar.EqualWithinRel(emissions[i], own, 1e-10) {
					t.Errorf("%s: state %d emits pattern %d with %g, want %g", want.Name, i%h.States, 1+i/h.States, emissions[i], own)
				}
			}
			for _, kernel := range hmm.Kernels() {
				var got [1]float64
				err := testenv.Must(hmm.New(h.Joint, emissions, 0, kernel)).LogLikelihoods(program, got[:])
				if err != nil || !scalar.EqualWithinRel(got[0], want.LogLikelihood[name], 1e-10) {
					t.Errorf("%s, %s, %s: got %.12f and %v, want %.12f", want.Name, name, kernel.Name, got[0], err, want.LogLikelihood[name])
				}
			}
		}
	}
}

var apeSites = demography.Genome{FastShare: 0.02, FastRate: 15, TransitionBias: 4, FastBias: 20, TipB: 0.97, TipC: 1.05}

func unevenApes() demography.Genome {
	g := apeSites
	g.MutationSpread, g.SizeSpread, g.ClassLength = 0.15, 0.2, 2e4
	g.OutlierShare, g.OutlierLength, g.OutlierExcess, g.FalseHets = 0.02, 1000, 0.03, 1e-3
	g.IdenticalShare, g.IdenticalLength, g.IdenticalResidue = 0.02, 3000, 0.01
	return g
}

// The simulator drops mutations one by one, and shares only the rates with the emissions.
func TestSimulatedPatternsAreAsCommonAsTheEmissionsSay(t *testing.T) {
	for name, genome := range map[string]demography.Genome{"ideal": {}, "ape": apeSites, "all": unevenApes()} {
		history := testdataset.Apes(0.1)
		history.Genome = genome
		data := testdataset.Spec{History: history, Outgroup: testdataset.ApeOutgroup, Blocks: 160, Sites: 500_000, Seed: 1}.Simulate(t)
		builder := hmmBuilder{kind: data.Tracks[0].Blocks[0].Kind()}
		builder.kind.Window = 1
		expected := make([]float64, patternSymbols)
		for k, class := range testenv.Must(builder.classes(history)) {
			for symbol, row := range slices.Collect(slices.Chunk(class.PDifferent, class.States())) {
				expected[symbol] += genome.ClassesInUse()[k].Weight * floats.Dot(row, stationary(class)) * float64(data.Counts().Called())
			}
		}
		counts := data.PatternCounts()
		if genome.OutlierShare > 0 { // the likelihood puts no artefact on a site that has mutated
			expected = expected[:align.Unpolarised-1]
		}
		for symbol, want := range expected {
			// Linked sites share their tree, and their class.
			if got := float64(counts[1+symbol]); !(math.Abs(got-want) <= 4*math.Sqrt(want)+0.02*want) {
				t.Errorf("%s: %v is at %.0f sites, want %.0f", name, align.Pattern(1+symbol), got, want)
			}
		}
	}
}

func TestTheSlopesOfTriplesMatchDifferences(t *testing.T) {
	changes := []func(d *demography.Demography, factor float64){
		func(d *demography.Demography, factor float64) { d.RecombRate *= factor },
		func(d *demography.Demography, factor float64) { d.Epochs[1].Start *= factor },
		func(d *demography.Demography, factor float64) { d.Epochs[2].CoalRates[0] *= factor },
		func(d *demography.Demography, factor float64) { d.Genome.FastRate *= factor },
		func(d *demography.Demography, factor float64) { d.Genome.TipC *= factor },
	}
	for _, genome := range []demography.Genome{apeSites, unevenApes()} {
		historyAt := func(k int, step float64) demography.Demography {
			d := testdataset.Apes(0)
			d.Genome = genome
			changes[k](&d, math.Exp(step))
			return d
		}
		data := testdataset.Spec{History: historyAt(0, 0), Outgroup: testdataset.ApeOutgroup, Blocks: 9, Sites: 50_000, Masked: true}.Simulate(t)
		data.Treat(func(_ *align.Track, own *align.Treatment) {
			own.DeadTime = 10
			if genome.HasClasses() {
				own.Window = 5000
			}
		})
		query := Query{History: historyAt(0, 0)}
		for k := range changes {
			query.Directions = append(query.Directions, Direction{Toward: historyAt(k, 1e-7), Step: 1e-7})
		}
		double := testenv.Must(NewLocal(data.Blocks(), Options{}, 1))
		for _, single := range []bool{false, true} {
			got := testenv.Must(testenv.Must(NewLocal(data.Blocks(), Options{Single: single}, 1)).Differentiate(t.Context(), []Query{query}))[0]
			for k := range changes {
				const step = 1e-4
				around := testenv.Must(double.Evaluate(t.Context(), []demography.Demography{historyAt(k, -step), historyAt(k, step)}))
				for block := range got.PerBlock {
					want := (around[1].PerBlock[block] - around[0].PerBlock[block]) / (2 * step)
					if slope := got.BlockSlopes(block)[k]; !(math.Abs(slope-want) <= 0.01) {
						t.Errorf("classes %v, single %v: slope %d of block %d is %g, want %g", genome.HasClasses(), single, k, block, slope, want)
					}
				}
			}
		}
	}
}

func BenchmarkTriple(b *testing.B) {
	const megabases = 96
	history := testdataset.Apes(0)
	blocks := testdataset.Spec{History: history, Outgroup: testdataset.ApeOutgroup, Blocks: megabases}.Simulate(b).Blocks()
	b.Run("build", func(b *testing.B) {
		kernel := testenv.Must(hmm.DefaultKernel())
		for b.Loop() {
			builder := hmmBuilder{kind: blocks[0].Kind()}
			model := testenv.Must(builder.models(testenv.Must(builder.classes(history)), kernel))[0]
			if err := model.LogLikelihoods(hmm.Compile(nil), nil); err != nil {
				b.Fatal(err)
			}
		}
	})
	for name, single := range map[string]bool{"double": false, "single": true} {
		b.Run(name, func(b *testing.B) {
			local := testenv.Must(NewLocal(blocks, Options{Single: single}, 1))
			testenv.Must(local.Evaluate(b.Context(), []demography.Demography{history}))
			for b.Loop() {
				testenv.Must(local.Evaluate(b.Context(), []demography.Demography{history}))
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)*1000/megabases, "s/Gbp")
		})
	}
}

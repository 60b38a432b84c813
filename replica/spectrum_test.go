package replica

import (
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/sfs"
)

func TestReplicasCarryTheSpectrumOfTheirOwnGenotypes(t *testing.T) {
	data := testdataset.Diploids{History: history, Each: 3, Contigs: 2, Sites: 1_500_000, Unphased: 1, Missing: 0.1}.Load(t)
	term := sfs.Term{Projection: sfs.Project(data.Genotypes, 2), Weight: 0.2}
	layout := NewLayout(data)
	query, request, options := likelihood.Query{History: history}, Request{Truth: history, Seed: 1}, likelihood.Options{States: 8}
	score := func(l *Layout) likelihood.Result {
		return testenv.Must(testenv.Must(NewLocal(l, query, options, 2)).Score(t.Context(), []Request{request}))[0]
	}
	whole := testenv.Must(layout.Simulate(t.Context(), request, 1))
	spectra := NewLayout(whole).Spectra(term.Projection)
	want := testenv.Must(sfs.Evaluator{Term: term, Observed: spectra}.Differentiate(t.Context(), []likelihood.Query{query}))[0]
	floats.Add(want.PerBlock, score(layout).PerBlock)
	if got := score(layout.WithSpectrum(term)); !floats.EqualApprox(got.PerBlock, want.PerBlock, 1e-10) {
		t.Errorf("the places score %v, but the whole replica's %v", got.PerBlock, want.PerBlock)
	}

	// Missing genotypes drop as many sites from a replica as from the data.
	var simulated, actual float64
	for place, own := range layout.Spectra(term.Projection) {
		simulated, actual = simulated+floats.Sum(spectra[place]), actual+floats.Sum(own)
	}
	if math.Abs(simulated/actual-1) > 0.08 {
		t.Errorf("a replica's spectrum has %.0f sites, and the data's %.0f", simulated, actual)
	}

	part, scorer := layout.WithSpectrum(term).Parts()[0], testenv.Must(likelihood.NewScorer(query, options))
	if got := testenv.Must(testenv.Must(DecodePart(part.Append(nil))).Score(request, scorer)); !reflect.DeepEqual(got, testenv.Must(part.Score(request, scorer))) {
		t.Error("a decoded part scores otherwise")
	}
}

package replica

import (
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/sfs"
)

// WithSpectrum returns a layout of phase-free data whose replicas are scored by a term too, on the same simulation.
func (l *Layout) WithSpectrum(term sfs.Term) *Layout {
	with := *l
	with.spectrum = &term
	return &with
}

// Spectra gives the observed one of each place of phase-free data.
func (l *Layout) Spectra(p sfs.Projection) [][]float64 {
	spectra := slices.Collect(slices.Chunk(make([]float64, len(l.Bases)*p.Cells()), p.Cells()))
	tally := p.NewTally()
	for s := range l.sites() {
		tally.Add(spectra[s.place], s.alleles)
	}
	return spectra
}

// site is a variant of the real data.
type site struct {
	place    int
	position int64
	alleles  []align.Allele
}

// source is where a contig came from.
type source struct{ contig, path string }

// sites yields each in the last place of its contig that starts no later, or else the first.
func (l *Layout) sites() iter.Seq[site] {
	return func(yield func(site) bool) {
		g, places := l.data.Genotypes, l.placesBySource()
		for i := range g.Contigs {
			own := places[source{g.Contigs[i].Contig, g.Contigs[i].Path}]
			if len(own) == 0 {
				continue
			}
			for position, alleles := range g.Contigs[i].All(len(g.Members)) {
				at := sort.Search(len(own)-1, func(next int) bool { return l.start(own[next+1]) > position })
				if !yield(site{own[at], position, alleles}) {
					return
				}
			}
		}
	}
}

func (l *Layout) start(place int) int64 { return l.Blocks[l.members(place, 1)[0]].Start }

// placesBySource lists those of each contig from left to right.
func (l *Layout) placesBySource() map[source][]int {
	places, listed, next := map[source][]int{}, make([]bool, len(l.Bases)), 0
	for i := range l.data.Tracks {
		for contig, blocks := range l.data.Tracks[i].ByContig() {
			key := source{contig.Name, contig.Path}
			for range cutLong(blocks) {
				if place := l.Place[next]; !listed[place] {
					places[key], listed[place] = append(places[key], place), true
				}
				next++
			}
		}
	}
	for _, own := range places {
		slices.SortFunc(own, func(a, b int) int { return int(l.start(a) - l.start(b)) })
	}
	return places
}

// addSpectra scores the variants of each of a part's places.
func addSpectra(sum likelihood.Result, term sfs.Term, variants []align.Variants, scorer *likelihood.Scorer) error {
	key := fmt.Sprint(term)
	shape, err := likelihood.Shared(scorer, key, term.Shape)
	if err != nil {
		return err
	}
	tally, spectrum := term.NewTally(), make([]float64, term.Cells())
	for place := range variants {
		clear(spectrum)
		for _, alleles := range variants[place].All(len(term.Populations)) {
			tally.Add(spectrum, alleles)
		}
		shape.AddScore(sum, place, spectrum)
	}
	return nil
}

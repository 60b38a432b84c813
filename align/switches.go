package align

import "math"

// Two diploids of one population have four exchangeable haplotypes. A site with two of each allele parts them in one
// of three ways: by individual, or across the individuals in either of two. Recombination changes one way into any other
// alike. A switch error changes only the one crossing into the other, and so those changes are too many.
// Structure and inbreeding favour the bipartition by individual, which can only hide errors.

// Switches is an estimate of the switch errors per heterozygous site.
type Switches struct {
	Rate          float64 `json:"rate"`
	StandardError float64 `json:"standard_error"`
}

const (
	// switchWindow, in bases, is far longer than the runs in which changes come together.
	switchWindow = 100_000
	// leastSwitchWindows with a change give a standard error.
	leastSwitchWindows = 5
)

// bipartition is how a site divides four haplotypes into twos.
type bipartition int8

const (
	noBipartition bipartition = iota
	byIndividual
	firstWithFirst
	firstWithSecond
)

// quartet follows two diploids along a contig.
type quartet struct {
	// first is the first of their members.
	first int
	last  bipartition
	// heterozygotes counts those of both since the last bipartition.
	heterozygotes int
}

// quartets takes neighbours within each population or, if there are none, between them.
func (s Sample) quartets() (within []quartet) {
	var between []quartet
	for first := 0; first+2 < 2*s.Diploids; first += 2 {
		if s.Members[first].Population == s.Members[first+2].Population {
			within = append(within, quartet{first: first})
		} else {
			between = append(between, quartet{first: first})
		}
	}
	if within == nil {
		return between
	}
	return within
}

// comparesPopulations is true if no population has two diploids.
func (s Sample) comparesPopulations() bool {
	first := s.quartets()[0].first
	return s.Members[first].Population != s.Members[first+2].Population
}

// switchTally adds up the excess of changes between crossings.
type switchTally struct {
	// excess and squares are over the closed windows, and open is that of the one at hand.
	excess, squares, open float64
	windows               int
	// exposure counts the heterozygotes at which a switch would have shown.
	exposure int
}

// measureSwitches returns nil if the data are too few to show any.
func (g *Genotypes) measureSwitches() *Switches {
	var t switchTally
	for i := range g.Contigs {
		quartets, window := g.quartets(), int64(0)
		for position, alleles := range g.Contigs[i].All(len(g.Members)) {
			if position/switchWindow != window {
				t.closeWindow()
				window = position / switchWindow
			}
			t.addSite(quartets, alleles[:2*g.Diploids])
		}
		t.closeWindow()
	}
	if t.windows < leastSwitchWindows || t.exposure == 0 {
		return nil
	}
	return &Switches{Rate: t.excess / float64(t.exposure), StandardError: math.Sqrt(t.squares) / float64(t.exposure)}
}

func (t *switchTally) closeWindow() {
	if t.open != 0 {
		t.excess, t.squares = t.excess+t.open, t.squares+t.open*t.open
		t.windows++
		t.open = 0
	}
}

func (t *switchTally) addSite(quartets []quartet, alleles []Allele) {
	homozygotes := len(alleles)/2 - countHeterozygotes(alleles)
	for i := range quartets {
		q := &quartets[i]
		four := alleles[q.first:][:4]
		own := countHeterozygotes(four)
		q.heterozygotes += own
		// At a collapsed paralogue everyone is heterozygous, in any phase. Judging by the others keeps the symmetry.
		paralogous := len(alleles) > 4 && homozygotes == 2-own
		now := bipartitionOf(four)
		if now == noBipartition || paralogous {
			continue
		}
		crossings := q.last > byIndividual && now > byIndividual
		switch {
		case q.last == noBipartition || q.last == now:
		case crossings:
			t.open++
		default:
			t.open -= 0.5
		}
		if crossings {
			t.exposure += q.heterozygotes
		}
		q.last, q.heterozygotes = now, 0
	}
}

func countHeterozygotes(diploids []Allele) (count int) {
	for i := 0; i+1 < len(diploids); i += 2 {
		if a, b := diploids[i].Base(), diploids[i+1].Base(); a != b && max(a, b) < Uncalled {
			count++
		}
	}
	return count
}

// bipartitionOf passes over a site whose phase was drawn.
func bipartitionOf(four []Allele) bipartition {
	a, b, c, d := four[0], four[1], four[2], four[3]
	switch {
	case a|b|c|d >= Uncalled, a == b && b == c:
		return noBipartition
	case a == b && c == d:
		return byIndividual
	case a == c && b == d:
		return firstWithFirst
	case a == d && b == c:
		return firstWithSecond
	}
	return noBipartition
}

package sim

import (
	"math"

	"github.com/coalswarm/coalswarm/demography"
)

const (
	// fieldCell is the number of bases over which the field is constant. That
	// lengthens the correlation of the shortest term by about 1%.
	fieldCell = 400
	// A longer term moves only about this often in its correlation length, which saves most draws.
	movesPerLength = 10
)

// field follows [demography.Genome.MutationField]. Its factor has the mean 1, and lasts until position end.
type field struct {
	factor, end float64

	rng   random
	terms [len(demography.FieldLengths)]fieldTerm
	count int
	// cell is in the sequence's bases, and halfVariance is that of the terms' sum.
	cell, halfVariance float64
}

// fieldTerm is an Ornstein-Uhlenbeck process that moves once in every stride cells.
type fieldTerm struct {
	value, decay, noise float64
	stride, wait        int
}

func (l *landscape) field(g *demography.Genome) field {
	f := field{factor: 1, end: math.Inf(1), rng: newRandom(Seed(l.rateSeed, fieldStream)), cell: fieldCell * l.fieldScale}
	for i, variance := range g.MutationField {
		if variance == 0 {
			continue
		}
		cells, deviation := demography.FieldLengths[i]/fieldCell, math.Sqrt(variance)
		if l.mirrored {
			deviation = -deviation
		}
		stride := max(int(cells/movesPerLength), 1)
		decay := portable(math.Exp(-float64(stride) / cells))
		noise := deviation * math.Sqrt(1-float64(decay*decay))
		f.terms[f.count] = fieldTerm{deviation * f.rng.normal(), decay, noise, stride, 1 + f.rng.below(stride)}
		f.count++
		f.halfVariance += variance / 2
	}
	if f.count > 0 {
		f.end = l.origin
		f.next()
	}
	return f
}

func (f *field) next() {
	sum := -f.halfVariance
	for i := range f.count {
		t := &f.terms[i]
		t.wait--
		if t.wait == 0 {
			t.value, t.wait = float64(t.decay*t.value)+float64(t.noise*f.rng.normal()), t.stride
		}
		sum += t.value
	}
	f.factor = portable(math.Exp(sum))
	f.end += f.cell
}

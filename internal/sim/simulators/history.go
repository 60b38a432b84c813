package simulators

import (
	"errors"

	"github.com/coalswarm/coalswarm/demography"
)

// AppendDraw gives the values that simulate one locus in every so many, and scale the summaries up.
func AppendDraw(dst []float64, d demography.Demography, thinning int) []float64 {
	return appendHistory(append(dst, float64(thinning)), d)
}

// appendHistory flattens a demography. JSON would take longer to read than most loci take to simulate.
func appendHistory(dst []float64, d demography.Demography) []float64 {
	list := func(values []float64) { dst = append(append(dst, float64(len(values))), values...) }
	matrix := func(rows [][]float64) {
		dst = append(dst, float64(len(rows)))
		for _, row := range rows {
			list(row)
		}
	}
	dst = append(dst, d.RecombRate)
	for _, e := range d.Epochs {
		dst = append(dst, e.Start)
		list(e.CoalRates)
		list(e.GrowthRates)
		matrix(e.Migration)
		matrix(e.Origins)
		for _, linear := range e.Linear {
			dst = append(dst, 0)
			if linear {
				dst[len(dst)-1] = 1
			}
		}
	}
	return dst
}

// historyReader reverses appendHistory, and reuses its memory.
type historyReader struct {
	rest   []float64
	broken bool
	epochs []demography.Epoch
	rows   [][]float64
}

// read returns a demography that shares memory with values, and is not yet validated.
func (r *historyReader) read(values []float64) (demography.Demography, error) {
	*r = historyReader{rest: values, epochs: r.epochs[:0], rows: r.rows[:0]}
	recombination := r.number()
	for len(r.rest) > 0 && !r.broken {
		r.epochs = append(r.epochs, demography.Epoch{
			Start: r.number(), CoalRates: r.list(), GrowthRates: r.list(), Migration: r.matrix(), Origins: r.matrix(),
			Linear: r.flags(),
		})
	}
	if r.broken {
		return demography.Demography{}, errors.New("the values do not describe a history")
	}
	return demography.Demography{Epochs: r.epochs, RecombRate: recombination}, nil
}

func (r *historyReader) number() (value float64) {
	r.broken = r.broken || len(r.rest) == 0
	if !r.broken {
		value, r.rest = r.rest[0], r.rest[1:]
	}
	return value
}

func (r *historyReader) flags() (flags [demography.MaxPopulations]bool) {
	for i := range flags {
		flags[i] = r.number() != 0
	}
	return flags
}

func (r *historyReader) length() int {
	length := r.number()
	r.broken = r.broken || !(length >= 0 && length <= float64(len(r.rest)))
	if r.broken {
		return 0
	}
	return int(length)
}

func (r *historyReader) list() (values []float64) {
	if n := r.length(); n > 0 {
		values, r.rest = r.rest[:n], r.rest[n:]
	}
	return values
}

func (r *historyReader) matrix() [][]float64 {
	first, n := len(r.rows), r.length()
	if n == 0 {
		return nil
	}
	for range n {
		r.rows = append(r.rows, r.list())
	}
	return r.rows[first:]
}

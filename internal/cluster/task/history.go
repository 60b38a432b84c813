package task

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// Histories travel in binary, since every task repeats them and a gradient has one for each parameter.

// appendHistory takes a valid history.
func appendHistory(dst []byte, d *demography.Demography) []byte {
	var genome []byte
	if d.Genome != (demography.Genome{}) {
		genome, _ = binary.Append(nil, binary.LittleEndian, &d.Genome) // it has a fixed size
	}
	dst = wire.AppendField(appendFloat(dst, d.RecombRate), genome)
	dst = wire.AppendNumbers(dst, uint64(len(d.Epochs)))
	for i := range d.Epochs {
		e := &d.Epochs[i]
		var linear uint64
		for population, isLinear := range e.Linear {
			if isLinear {
				linear |= 1 << population
			}
		}
		dst = wire.AppendNumbers(appendFloat(dst, e.Start), linear)
		dst = appendRates(appendRates(dst, e.CoalRates), e.GrowthRates)
		dst = appendMatrix(appendMatrix(dst, e.Migration), e.Origins)
	}
	return dst
}

func appendFloat(dst []byte, value float64) []byte {
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(value))
}

func appendRates(dst []byte, rates []float64) []byte {
	dst = wire.AppendNumbers(dst, uint64(len(rates)))
	for _, rate := range rates {
		dst = appendFloat(dst, rate)
	}
	return dst
}

func appendMatrix(dst []byte, rows [][]float64) []byte {
	dst = wire.AppendNumbers(dst, uint64(len(rows)))
	for _, row := range rows {
		dst = appendRates(dst, row)
	}
	return dst
}

// readHistory reverses appendHistory. The history has yet to be validated.
func readHistory(in *wire.Reader) (d demography.Demography) {
	d.RecombRate = in.Float()
	if genome := in.Field(); len(genome) > 0 {
		if size, err := binary.Decode(genome, binary.LittleEndian, &d.Genome); err != nil || size != len(genome) {
			in.Fail(errors.New("its genome has the wrong size"))
		}
	}
	d.Epochs = make([]demography.Epoch, in.AtMost("the number of epochs", demography.MaxEpochs))
	for i := range d.Epochs {
		e := &d.Epochs[i]
		e.Start = in.Float()
		linear := in.Number()
		for population := range e.Linear {
			e.Linear[population] = linear>>population&1 == 1
		}
		e.CoalRates, e.GrowthRates = readRates(in), readRates(in)
		e.Migration, e.Origins = readMatrix(in), readMatrix(in)
	}
	return d
}

func readRates(in *wire.Reader) (rates []float64) {
	for range in.AtMost("the number of rates", demography.MaxPopulations) {
		rates = append(rates, in.Float())
	}
	return rates
}

func readMatrix(in *wire.Reader) (rows [][]float64) {
	for range in.AtMost("the number of rows", demography.MaxPopulations) {
		rows = append(rows, readRates(in))
	}
	return rows
}

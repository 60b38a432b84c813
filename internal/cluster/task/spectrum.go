package task

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/sfs"
)

// Spectrum tasks are LogLikelihood tasks with observed spectra for blocks. A chunk is
// an sfs.Term as a line of JSON, and then the values of each spectrum.
var Spectrum = Kind[Spectra]{
	Name:     "spectrum",
	Append:   appendSpectra,
	TooLarge: func(Spectra) error { return errors.New("the spectra are too large to send to a worker") },
	Width:    func(chunk Spectra, directions int) int { return logLikelihoodWidth(chunk.Blocks(), directions) },
	Compute:  computeSpectra,
}

// MostSpectra fill a chunk. With the most directions, their cell just fits a message.
const MostSpectra = 300

// Spectra are some that were observed, and the term that scores them.
type Spectra struct {
	Term     sfs.Term
	Observed [][]float64
}

// Blocks is the number of spectra.
func (s Spectra) Blocks() int { return len(s.Observed) }

// Bytes is about the memory that they hold.
func (s Spectra) Bytes() int64 { return int64(s.Blocks() * s.Term.Cells() * wire.ValueBytes) }

func appendSpectra(dst []byte, s Spectra) []byte {
	line, _ := json.Marshal(s.Term) // a worker refuses the empty line of a weight that is no number
	dst = append(append(dst, line...), '\n')
	for _, spectrum := range s.Observed {
		for _, sites := range spectrum {
			dst = appendFloat(dst, sites)
		}
	}
	return dst
}

func decodeSpectra(encoded []byte) (s Spectra, err error) {
	line, values, _ := bytes.Cut(encoded, []byte{'\n'})
	err = json.Unmarshal(line, &s.Term)
	if err == nil {
		err = s.Term.Validate()
	}
	in := wire.NewReader(values)
	if err != nil {
		in.Fail(err)
	}
	for in.More() && s.Blocks() < MostSpectra {
		spectrum := make([]float64, s.Term.Cells())
		for cell := range spectrum {
			spectrum[cell] = in.Float()
			if !(math.Abs(spectrum[cell]) <= math.MaxFloat64) {
				in.Fail(fmt.Errorf("a cell has %g sites", spectrum[cell]))
			}
		}
		s.Observed = append(s.Observed, spectrum)
	}
	return s, in.Finish("spectra")
}

// computeSpectra keeps no scorer, since it would displace one of the pairs, whose rounds run beside these.
func computeSpectra(j Job) error {
	clear(j.Values)
	return eachChunk(j, decodeSpectra, func(ref wire.Chunk, s Spectra, cells wire.Values) error {
		for i, item := range j.Items.All() {
			_, cell := cells.Cut(i * ref.Width)
			if err := j.Cell(func() error { return s.score(item, ref, cell) }); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s Spectra) score(item []byte, ref wire.Chunk, cell wire.Values) error {
	query, err := decodeQuery(item)
	if err == nil {
		_, err = likelihood.Directions(query)
	}
	if err != nil {
		return err
	}
	evaluator := sfs.Evaluator{Term: s.Term, Observed: s.Observed, Threads: 1}
	results, err := evaluator.Differentiate(context.Background(), []likelihood.Query{query})
	if err != nil || !results[0].Feasible {
		return err
	}
	return putBlocks(ref, results[0], cell)
}

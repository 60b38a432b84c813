package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
)

// LogLikelihood tasks score histories. The settings are likelihood.Options as
// JSON, and each item is the output of EncodeQuery. A chunk is the output of
// align.AppendBlocks. A cell is 1 if the history is feasible and 0 if not,
// followed by the log-likelihood of each block and then each block's slopes.
const LogLikelihood Kind = "loglik"

// Limits on a query once it is decompressed. Its objects and lists are counted
// before it is parsed, since three bytes of JSON can stand for a hundred in memory.
const (
	maxQueryBytes   = 64 << 20
	maxQueryObjects = (1 + likelihood.MaxDirections) * (2 + demography.MaxEpochs)
	maxQueryLists   = maxQueryObjects * (4 + 2*demography.MaxPopulations)
)

// EncodeQuery compresses a query's JSON, in which the histories are nearly alike.
func EncodeQuery(q likelihood.Query) ([]byte, error) {
	text, err := json.Marshal(q)
	return compress(text), err
}

func compress(text []byte) []byte {
	return s2.Encode(nil, text) //nolint:staticcheck // deprecated in favour of another module, but Snappy cannot shrink long repeats as far
}

// DecodeQuery reverses EncodeQuery.
func DecodeQuery(data []byte) (q likelihood.Query, err error) {
	size, err := s2.DecodedLen(data)
	if err == nil && size > maxQueryBytes {
		err = fmt.Errorf("it claims %d bytes", size)
	}
	if err == nil {
		data, err = s2.Decode(nil, data)
	}
	if err == nil && (bytes.Count(data, []byte("{")) > maxQueryObjects || bytes.Count(data, []byte("[")) > maxQueryLists) {
		err = errors.New("it has too many epochs or rates")
	}
	if err == nil {
		err = json.Unmarshal(data, &q)
	}
	if err != nil {
		return q, fmt.Errorf("malformed history: %w", err)
	}
	return q, nil
}

// LogLikelihoodWidth is the number of values in a cell.
func LogLikelihoodWidth(blocks, directions int) int { return 1 + blocks*(1+directions) }

// PutLogLikelihood overwrites the start of dst with one cell.
func PutLogLikelihood(dst Values, feasible bool, perBlock, slopes []float64) {
	dst.Set(0, 0)
	if feasible {
		dst.Set(0, 1)
	}
	for i, value := range perBlock {
		dst.Set(1+i, value)
	}
	for i, value := range slopes {
		dst.Set(1+len(perBlock)+i, value)
	}
}

// ReadLogLikelihood reverses PutLogLikelihood.
func ReadLogLikelihood(cell Values, perBlock, slopes []float64) (feasible bool) {
	for i := range perBlock {
		perBlock[i] = cell.At(1 + i)
	}
	for i := range slopes {
		slopes[i] = cell.At(1 + len(perBlock) + i)
	}
	return cell.At(0) == 1
}

// OwnNumerics identifies this process's arithmetic by scoring a fixed history.
func OwnNumerics() (Numerics, error) { return ownNumerics() }

var ownNumerics = sync.OnceValues(func() (Numerics, error) {
	history := demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{
		{CoalRates: []float64{900, 1100}},
		{Start: 3e-4, CoalRates: []float64{1300, 700}, Migration: [][]float64{{0, 250}, {150, 0}}},
		{Start: 1e-3, CoalRates: []float64{1000}},
	}}
	// Short blocks, so that rounding a large total does not hide a small difference.
	blocks := make([]align.Block, 12)
	for i := range blocks {
		blocks[i].Populations = [2]int{0, 1}
		for run := range int64(i + 1) {
			blocks[i].Append(align.Same, 7*run*run*run+int64(i))
			blocks[i].Append(align.Missing, run%3*40)
			blocks[i].Append(align.Different, 1)
		}
	}
	local, err := likelihood.NewLocal(blocks, likelihood.Options{Grid: likelihood.GridAuto, States: 20}, 1)
	if err != nil {
		return Numerics{}, fmt.Errorf("self-test: %w", err)
	}
	results, err := local.Evaluate(context.Background(), []demography.Demography{history})
	if err != nil {
		return Numerics{}, fmt.Errorf("self-test: %w", err)
	}
	return Numerics{Version: likelihood.NumericsVersion, SelfTest: results[0].PerBlock}, nil
})

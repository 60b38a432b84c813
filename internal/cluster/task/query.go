package task

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/klauspost/compress/s2"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
)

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

// decodeQuery reverses EncodeQuery.
func decodeQuery(data []byte) (q likelihood.Query, err error) {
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

// ScorerKey is an encoded query with its encoded options.
type ScorerKey struct{ options, query string }

// Load builds the scorer.
func (k ScorerKey) Load() (*likelihood.Scorer, error) {
	var opts likelihood.Options
	if err := json.Unmarshal([]byte(k.options), &opts); err != nil {
		return nil, fmt.Errorf("malformed options: %w", err)
	}
	query, err := decodeQuery([]byte(k.query))
	if err != nil {
		return nil, err
	}
	return likelihood.NewScorer(query, opts)
}

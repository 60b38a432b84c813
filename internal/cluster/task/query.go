package task

import (
	"encoding/json"
	"fmt"

	"github.com/klauspost/compress/s2"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
)

// maxQueryBytes limits a query once it is decompressed.
const maxQueryBytes = 64 << 20

// EncodeQuery compresses a valid query, in which the histories are nearly alike.
func EncodeQuery(q likelihood.Query) []byte {
	plain := wire.AppendNumbers(appendHistory(nil, &q.History), uint64(len(q.Directions)))
	for i := range q.Directions {
		plain = appendFloat(appendHistory(plain, &q.Directions[i].Toward), q.Directions[i].Step)
	}
	return compress(plain)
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
	in := wire.NewReader(data)
	if err != nil {
		in.Fail(err)
	}
	q.History = readHistory(&in)
	for range in.AtMost("the number of directions", likelihood.MaxDirections) {
		q.Directions = append(q.Directions, likelihood.Direction{Toward: readHistory(&in), Step: in.Float()})
	}
	return q, in.Finish("history")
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

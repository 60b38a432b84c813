package task

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
)

// Replica tasks simulate parts of data sets and score them. The settings are
// from ReplicaSettings, and each item is a replica.Request as JSON. A chunk is
// the output of replica.Part.Append. A cell is that of a LogLikelihood task,
// with places for blocks. An item's size is the query's number of directions.
var Replica = Kind[*replica.Part]{
	Name:   "replica",
	Append: func(dst []byte, part *replica.Part) []byte { return part.Append(dst) },
	TooLarge: func(*replica.Part) error {
		return errors.New("the masks of all the pairs are too large to send to a worker")
	},
	Width:   func(part *replica.Part, directions int) int { return logLikelihoodWidth(part.Places(), directions) },
	Compute: replicate,
}

type replicaSettings struct {
	// Options is likelihood.Options.
	Options json.RawMessage `json:"options"`
	// Query is the output of EncodeQuery.
	Query []byte `json:"query"`
}

// ReplicaSettings encodes how replicas are scored, by a valid query.
func ReplicaSettings(query likelihood.Query, opts likelihood.Options) ([]byte, error) {
	options, optionsErr := json.Marshal(opts)
	settings, err := json.Marshal(replicaSettings{options, EncodeQuery(query)})
	return settings, errors.Join(optionsErr, err)
}

// encodedPart is how a worker keeps a part. Short blocks take ten times as much once decoded, and decoding is quick beside simulating.
type encodedPart []byte

func keepEncoded(encoded []byte) (encodedPart, error) { return encoded, nil }

func (p encodedPart) Bytes() int64 { return int64(len(p)) }

func replicate(j Job) error {
	var settings replicaSettings
	if err := json.Unmarshal(j.Settings, &settings); err != nil {
		return fmt.Errorf("malformed settings: %w", err)
	}
	key := ScorerKey{string(settings.Options), string(settings.Query)}
	j.KeepScorers(1)
	clear(j.Values)
	wanted, stop := j.WhileWanted()
	defer stop()
	return j.UseScorer(key, func(scorer *likelihood.Scorer) error {
		return eachChunk(j, keepEncoded, func(_ wire.Chunk, encoded encodedPart, cells wire.Values) error {
			part, err := replica.DecodePart(encoded)
			if err != nil {
				return err
			}
			width := logLikelihoodWidth(part.Places(), scorer.Directions())
			if len(cells) != j.Items.Len()*width*wire.ValueBytes {
				return fmt.Errorf("a part has %d places, which do not fit its cells", part.Places())
			}
			for i, item := range j.Items.All() {
				var request replica.Request
				if err := json.Unmarshal(item, &request); err != nil {
					return fmt.Errorf("malformed request: %w", err)
				}
				_, cell := cells.Cut(i * width)
				err := j.Cell(func() error {
					result, err := part.ScoreContext(wanted, request, scorer)
					putLogLikelihood(cell, result)
					return err
				})
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
}

package task

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/internal/decoding"
	"github.com/coalswarm/coalswarm/internal/sim/simfile"
	"github.com/coalswarm/coalswarm/replica"
)

// Producer computes a task whose input is used once, and whose output may have any length.
// The input is the task's one item or, if that would be too long, its one chunk.
type Producer func(ctx context.Context, input []byte, out io.Writer) error

// Producers are those that a worker runs.
var Producers = map[wire.Kind]Producer{
	ReplicaData:      produceReplica,
	simfile.JobKind:  simfile.Produce,
	decoding.JobKind: decoding.Produce,
}

// ReplicaData tasks simulate a part of a replica, and send back its blocks.
const ReplicaData = "replica data"

// ReplicaDataInput takes a replica.Request as JSON.
func ReplicaDataInput(request []byte, part *replica.Part) []byte {
	return part.Append(append(bytes.Clone(request), '\n'))
}

func produceReplica(ctx context.Context, input []byte, out io.Writer) error {
	line, encoded, _ := bytes.Cut(input, []byte{'\n'})
	var request replica.Request
	if err := json.Unmarshal(line, &request); err != nil {
		return fmt.Errorf("malformed request: %w", err)
	}
	part, err := replica.DecodePart(encoded)
	if err != nil {
		return err
	}
	simulated, err := part.Simulated(ctx, request)
	if err != nil {
		return err
	}
	_, err = out.Write(simulated)
	return err
}

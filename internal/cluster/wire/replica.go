package wire

import "encoding/json"

// Replica tasks simulate parts of data sets and score them. The settings are
// ReplicaSettings and each item is a replica.Request, both as JSON. A chunk is
// the output of replica.Part.Append. A cell is that of a LogLikelihood task,
// with places for blocks.
const Replica Kind = "replica"

// ReplicaSettings say how replicas are scored.
type ReplicaSettings struct {
	// Options is likelihood.Options.
	Options json.RawMessage `json:"options"`
	// Query is the output of EncodeQuery.
	Query []byte `json:"query"`
}

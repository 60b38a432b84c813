package wire

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// DefaultPool is the pool that an empty name stands for.
const DefaultPool = "default"

var poolName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// ID names one run of a worker or coordinator. It is a number, so an ID taken
// from a message cannot change the shape of a subject.
type ID uint64

// NewID draws a random ID.
func NewID() ID { return ID(rand.Uint64()) }

// String gives the ID as 16 hexadecimal digits.
func (id ID) String() string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, uint64(id)))
}

// Subjects builds the subjects of one pool.
type Subjects struct{ prefix string }

// NewSubjects checks the name of a pool.
func NewSubjects(pool string) (Subjects, error) {
	pool = cmp.Or(pool, DefaultPool)
	if !poolName.MatchString(pool) {
		return Subjects{}, fmt.Errorf("the pool name %q must be 1 to 64 letters, digits, '-' or '_'", pool)
	}
	return Subjects{prefix: "cs." + pool + ".v2."}, nil
}

// Hello asks every worker and coordinator to announce itself.
func (s Subjects) Hello() string { return s.prefix + "hello" }

// Heartbeat carries the Heartbeat of every worker.
func (s Subjects) Heartbeat() string { return s.prefix + "heartbeat" }

// Fit carries the Fit of every coordinator.
func (s Subjects) Fit() string { return s.prefix + "fit" }

// Task carries a Task to one worker.
func (s Subjects) Task(worker ID) string { return s.inbox("w", worker, "task") }

// Cancel carries a Cancel to one worker.
func (s Subjects) Cancel(worker ID) string { return s.inbox("w", worker, "cancel") }

// Worker matches Task and Cancel, so that one subscription sees them in order.
func (s Subjects) Worker(worker ID) string { return s.inbox("w", worker, "*") }

// Result carries a Result to one coordinator.
func (s Subjects) Result(coordinator ID) string { return s.inbox("c", coordinator, "result") }

// Chunk carries a PieceRequest to one coordinator.
func (s Subjects) Chunk(coordinator ID) string { return s.inbox("c", coordinator, "chunk") }

// Bounces gives the reply subjects of one coordinator's tasks.
func (s Subjects) Bounces(coordinator ID) Bounces {
	return Bounces{prefix: s.inbox("c", coordinator, "bounce.")}
}

func (s Subjects) inbox(role string, id ID, topic string) string {
	return s.prefix + role + "." + id.String() + "." + topic
}

// Bounces are the subjects on which the server reports tasks that had no receiver.
type Bounces struct{ prefix string }

// All matches the subject of every attempt.
func (b Bounces) All() string { return b.prefix + "*" }

// Of is the subject of one attempt.
func (b Bounces) Of(attempt uint64) string { return b.prefix + strconv.FormatUint(attempt, 10) }

// Attempt reverses Of.
func (b Bounces) Attempt(subject string) (uint64, error) {
	return strconv.ParseUint(strings.TrimPrefix(subject, b.prefix), 10, 64)
}

package simfile

import (
	"encoding/binary"
	"errors"

	"github.com/coalswarm/coalswarm/internal/sim"
)

// A format that needs all the chromosomes before it can write has them as records, each after its length.
const lengthBytes = 8

var errMissingRecords = errors.New("the simulation gave too few records, or too many")

// changes simulates the chromosome, and lists those of each haplotype.
func (c *chromosome) changes(haplotypes int) ([]changeList, error) {
	lists := make([]changeList, haplotypes)
	return lists, c.variants(func(position int64, v *sim.Variant) { c.holding += record(lists, position, v) })
}

func (c *chromosome) addRecord(record []byte) error {
	c.text = append(binary.LittleEndian.AppendUint64(c.text, uint64(len(record))), record...)
	return c.flush()
}

// records keeps those that are written to it.
type records struct {
	whole [][]byte
	held  uint64
	// length holds the bytes so far of the next one's length, and open those of the record itself.
	length, open []byte
}

func (r *records) Write(text []byte) (int, error) {
	rest := text
	take := func(into []byte, size int) []byte {
		count := min(size-len(into), len(rest))
		into, rest = append(into, rest[:count]...), rest[count:]
		return into
	}
	for len(rest) > 0 {
		r.length = take(r.length, lengthBytes)
		if len(r.length) < lengthBytes {
			break
		}
		size := binary.LittleEndian.Uint64(r.length)
		if r.open == nil {
			r.held += min(size, maxHeld+1)
			if r.held > maxHeld {
				return 0, errTooLarge
			}
			r.open = make([]byte, 0, size)
		}
		r.open = take(r.open, int(size))
		if len(r.open) == int(size) {
			r.whole, r.open, r.length = append(r.whole, r.open), nil, r.length[:0]
		}
	}
	return len(text), nil
}

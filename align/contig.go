package align

import (
	"encoding/binary"
	"slices"
)

// Contig sums up one input sequence of a track.
type Contig struct {
	// Name is the file's base name in formats that have no contig names.
	Name string `json:"name"`
	Path string `json:"path"`
	// Start (counted from 0) and End (excluded) bound what the file covers.
	// They are in bases, while Counts and the audit count bins if the blocks have any.
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	Counts

	notes *contigNotes // nil if there are none
}

// contigNotes is kept apart and packed, since an assembly has very many contigs and most
// counters of an audit are 0. Copies of a contig share it, so it never changes.
type contigNotes struct {
	audit   []byte      // a uvarint for each counter
	dropped []columnRun // where the DroppedGapColumns lie
}

// Audit counts the sites of the contig at which a reader made a choice.
func (c *Contig) Audit() (audit Audit) {
	if c.notes == nil {
		return audit
	}
	rest := c.notes.audit
	for _, count := range audit.counters() {
		value, size := binary.Uvarint(rest)
		*count, rest = int64(value), rest[size:]
	}
	return audit
}

// SetAudit replaces the contig's audit.
func (c *Contig) SetAudit(audit Audit) { c.setNotes(&audit, c.droppedRuns()) }

func (c *Contig) setNotes(audit *Audit, dropped []columnRun) {
	c.notes = nil
	if *audit != (Audit{}) || len(dropped) > 0 {
		var room [counterCount * binary.MaxVarintLen64]byte
		c.notes = &contigNotes{slices.Clone(audit.appendCounters(room[:0])), dropped}
	}
}

func (c *Contig) droppedRuns() []columnRun {
	if c.notes == nil {
		return nil
	}
	return c.notes.dropped
}

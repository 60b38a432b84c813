package region

import (
	"encoding/binary"
	"errors"
)

// Packed is sorted intervals that do not overlap, in about four bytes each.
type Packed []byte

// Pack stores each bound as its distance from the last.
func Pack(intervals []Interval) (p Packed) {
	last := int64(0)
	for _, interval := range intervals {
		p = binary.AppendUvarint(p, uint64(interval.Start-last))
		p = binary.AppendUvarint(p, uint64(interval.End-interval.Start))
		last = interval.End
	}
	return p
}

// Unpack reverses Pack.
func (p Packed) Unpack() (intervals []Interval, err error) {
	last := int64(0)
	next := func() int64 {
		distance, size := binary.Uvarint(p)
		if size <= 0 || distance > uint64(Unbounded-last) {
			p, err = nil, errors.New("a list of intervals is cut short or out of range")
			return 0
		}
		p, last = p[size:], last+int64(distance)
		return last
	}
	for len(p) > 0 {
		intervals = append(intervals, Interval{Start: next(), End: next()})
	}
	return intervals, err
}

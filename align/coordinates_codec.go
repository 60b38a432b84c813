package align

import (
	"errors"
	"math"
)

// AppendPart appends the binary form of as much of c as maps the sites from first up to end.
func (c Coordinates) AppendPart(dst []byte, first, end int64) []byte {
	var cells []cell
	if len(c.cells) > 0 {
		cells = c.cells[c.cellOf(first) : c.cellOf(end)+2]
	}
	dst = appendNumbers(dst, int64(len(cells)))
	var last cell
	for _, own := range cells {
		dst = appendNumbers(dst, own.real-last.real, own.mapped-last.mapped, own.stretched)
		last = own
	}
	return dst
}

// DecodeCoordinates reverses AppendPart.
func DecodeCoordinates(data []byte) (*Coordinates, error) {
	in := decoder{rest: data}
	cells := make([]cell, in.number("count of cells", int64(len(data))))
	var last cell
	for i := range cells {
		length := in.number("length of a cell", MaxSites)
		if length == 0 && i > 0 && in.err == nil {
			in.err = errors.New("a cell is empty")
		}
		last = cell{last.real + length, last.mapped + in.number("mapped length", math.MaxInt64-last.mapped), in.number("stretch", MaxSites)}
		cells[i] = last
	}
	if in.err == nil && (len(cells) == 1 || len(in.rest) > 0) {
		in.err = errors.New("the cells are cut short, or bytes follow them")
	}
	return &Coordinates{cells}, in.err
}

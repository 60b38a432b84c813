package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"
)

// ValueBytes is the encoded size of one value.
const ValueBytes = 8

// Values is a list of little-endian float64s. It stays encoded so that each
// value is copied once, straight to where it belongs.
type Values []byte

// Set overwrites one value.
func (v Values) Set(i int, value float64) {
	binary.LittleEndian.PutUint64(v[i*ValueBytes:], math.Float64bits(value))
}

// At returns one value.
func (v Values) At(i int) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(v[i*ValueBytes:]))
}

// Cut splits the list after its first n values.
func (v Values) Cut(n int) (head, rest Values) { return v[:n*ValueBytes], v[n*ValueBytes:] }

// Printable makes text from a peer short and safe for a terminal.
func Printable(text string) string {
	const longest = 1000
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text[:min(len(text), longest)])
}

// AppendNumbers appends a uvarint for each.
func AppendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, number := range numbers {
		dst = binary.AppendUvarint(dst, number)
	}
	return dst
}

// AppendField appends a length and that many bytes.
func AppendField(dst, field []byte) []byte {
	return append(AppendNumbers(dst, uint64(len(field))), field...)
}

var errCutShort = errors.New("it is cut short")

// Reader consumes a binary message. After its first error it yields only zeros.
type Reader struct {
	rest []byte
	err  error
}

// NewReader starts at the message's first byte.
func NewReader(message []byte) Reader { return Reader{rest: message} }

// More reports whether any bytes are left.
func (r *Reader) More() bool { return len(r.rest) > 0 }

// Failed reports whether there has been an error.
func (r *Reader) Failed() bool { return r.err != nil }

// Fail records an error, if it is the first.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.rest, r.err = nil, err
	}
}

// Number reads a uvarint.
func (r *Reader) Number() uint64 {
	number, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.Fail(errCutShort)
		return 0
	}
	r.rest = r.rest[size:]
	return number
}

// Float reads one of [Values].
func (r *Reader) Float() float64 {
	if value := Values(r.take(ValueBytes)); value != nil {
		return value.At(0)
	}
	return 0
}

// AtMost reads a uvarint that may not exceed a limit.
func (r *Reader) AtMost(what string, limit int) int {
	number := r.Number()
	if number > uint64(limit) {
		r.Fail(fmt.Errorf("%s is %d, over the limit of %d", what, number, limit))
		return 0
	}
	return int(number)
}

func (r *Reader) take(size int) []byte {
	if size > len(r.rest) {
		r.Fail(errCutShort)
		return nil
	}
	taken := r.rest[:size:size]
	r.rest = r.rest[size:]
	return taken
}

// Field reads a length and that many bytes.
func (r *Reader) Field() []byte {
	if len(r.rest) > 0 && r.rest[0] < 0x80 { // a length of one byte, as most items have
		size := int(r.rest[0])
		r.rest = r.rest[1:]
		return r.take(size)
	}
	return r.take(r.AtMost("a length", len(r.rest)))
}

func (r *Reader) hash() (hash Hash) {
	copy(hash[:], r.take(len(hash)))
	return hash
}

// Finish returns the first error, or one for any bytes left over.
func (r *Reader) Finish(message string) error {
	if len(r.rest) > 0 {
		r.Fail(fmt.Errorf("%d bytes follow its end", len(r.rest)))
	}
	if r.err != nil {
		return fmt.Errorf("malformed %s: %w", message, r.err)
	}
	return nil
}

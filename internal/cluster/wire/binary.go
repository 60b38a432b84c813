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

func appendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, number := range numbers {
		dst = binary.AppendUvarint(dst, number)
	}
	return dst
}

func appendField(dst, field []byte) []byte {
	return append(appendNumbers(dst, uint64(len(field))), field...)
}

var errCutShort = errors.New("it is cut short")

// reader consumes a binary message. After its first error it yields only zeros.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.rest, r.err = nil, err
	}
}

func (r *reader) number() uint64 {
	number, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.fail(errCutShort)
		return 0
	}
	r.rest = r.rest[size:]
	return number
}

func (r *reader) atMost(what string, limit int) int {
	number := r.number()
	if number > uint64(limit) {
		r.fail(fmt.Errorf("%s is %d, over the limit of %d", what, number, limit))
		return 0
	}
	return int(number)
}

func (r *reader) take(size int) []byte {
	if size > len(r.rest) {
		r.fail(errCutShort)
		return nil
	}
	taken := r.rest[:size:size]
	r.rest = r.rest[size:]
	return taken
}

func (r *reader) field() []byte { return r.take(r.atMost("a length", len(r.rest))) }

func (r *reader) hash() (hash Hash) {
	copy(hash[:], r.take(len(hash)))
	return hash
}

func (r *reader) finish(message string) error {
	if len(r.rest) > 0 {
		r.fail(fmt.Errorf("%d bytes follow its end", len(r.rest)))
	}
	if r.err != nil {
		return fmt.Errorf("malformed %s: %w", message, r.err)
	}
	return nil
}

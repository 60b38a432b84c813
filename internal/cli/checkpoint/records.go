package checkpoint

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"os"
)

const (
	magic        = "coalswarm checkpoint 2\n"
	format1Magic = "coalswarm checkpoint 1\n"
	frameBytes   = 8 + 4
	answerStart  = sha256.Size + 1
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// bestKey begins the record of a best point. It is the hash of no request.
var bestKey [sha256.Size]byte

func frame(record []byte) []byte {
	framed := binary.LittleEndian.AppendUint64(make([]byte, 0, frameBytes+len(record)), uint64(len(record)))
	return append(binary.LittleEndian.AppendUint32(framed, crc32.Checksum(record, castagnoli)), record...)
}

func frameBest(point []byte) []byte { return frame(append(bestKey[:], point...)) }

// reader goes once through the records of a checkpoint.
type reader struct {
	header  Header
	format1 bool
	// best is the JSON of the last best point that was passed, if any.
	best []byte

	unread *bufio.Reader
	// The records read so far end at offset; the file held size bytes when opened.
	offset, size int64
}

// newReader reads as far as the end of the header.
func newReader(file *os.File) (*reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	r := &reader{unread: bufio.NewReader(io.NewSectionReader(file, 0, info.Size())), size: info.Size()}
	start, _ := r.unread.Peek(len(magic))
	r.format1 = string(start) == format1Magic
	if string(start) != magic && !r.format1 {
		return nil, errors.New("it is not a checkpoint of this or an earlier release of coalswarm")
	}
	_, _ = r.unread.Discard(len(magic)) // they are buffered
	r.offset = int64(len(magic))
	text, err := r.next()
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(text, &r.header) != nil {
		return nil, errors.New("its header is damaged")
	}
	r.header.separateSample()
	return r, nil
}

// next returns nil if no whole record follows, and ever after.
func (r *reader) next() ([]byte, error) {
	var head [frameBytes]byte
	room := r.size - r.offset - frameBytes
	if room < 0 {
		return nil, nil
	}
	if _, err := io.ReadFull(r.unread, head[:]); err != nil {
		return nil, err
	}
	// A power cut can leave zeros, which would pass for an empty record.
	length := binary.LittleEndian.Uint64(head[:])
	if length == 0 || length > uint64(room) {
		r.size = r.offset
		return nil, nil
	}
	record := make([]byte, length)
	if _, err := io.ReadFull(r.unread, record); err != nil {
		return nil, err
	}
	if crc32.Checksum(record, castagnoli) != binary.LittleEndian.Uint32(head[8:]) {
		r.size = r.offset
		return nil, nil
	}
	r.offset += frameBytes + int64(length)
	return record, nil
}

// nextAnswer is next without the best points.
func (r *reader) nextAnswer() ([]byte, error) {
	for {
		record, err := r.next()
		best, isBest := bytes.CutPrefix(record, bestKey[:])
		if !isBest {
			return record, err
		}
		r.best = best
	}
}

// skipAnswers reads to the last whole record, and counts the answers on the way.
func (r *reader) skipAnswers() (count int, err error) {
	for {
		record, err := r.nextAnswer()
		if record == nil {
			return count, err
		}
		count++
	}
}

// answers reports whether a record is the answer to a request.
func answers(record, request []byte) bool {
	key := sha256.Sum256(request)
	return len(record) >= answerStart && bytes.HasPrefix(record, key[:])
}

func answerIn(record []byte) []float64 {
	answer := make([]float64, max(len(record)-answerStart, 0)/8)
	for i := range answer {
		answer[i] = math.Float64frombits(binary.LittleEndian.Uint64(record[answerStart+8*i:]))
	}
	return answer
}

func appendFloats(dst []byte, values []float64) []byte {
	for _, value := range values {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(value))
	}
	return dst
}

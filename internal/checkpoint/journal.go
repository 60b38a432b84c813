// Package checkpoint lets a killed run resume to the same bits.
//
// Every search is deterministic: given the same answers it asks the same
// questions. So a checkpoint holds no optimiser's state. It is a journal of the
// answers so far, which a resumed run replays before it computes any more.
//
// The file is a line that names the format, and then records: a length (uint64),
// a CRC-32C (uint32) and that many bytes, all little-endian. The first record is
// the Header as JSON. Each other is the SHA-256 of a request, a byte that is 1
// if the run was still reproducible to the bit, and the answer as float64s.
package checkpoint

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

const (
	magic       = "coalswarm checkpoint 1\n"
	frameBytes  = 8 + 4
	answerStart = sha256.Size + 1
	// syncEvery bounds the work that a power cut costs. A killed process loses none.
	syncEvery = 10 * time.Second
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Journal is an open checkpoint. A run must make its requests one at a time,
// and in an order that depends on nothing but their answers.
type Journal struct {
	// Exact, if set, reports whether all that was computed so far is reproducible to the bit.
	Exact func() bool

	file *os.File
	// unread is nil once the recorded answers are used up.
	unread *bufio.Reader
	// The records used so far end at offset; the file held size bytes when opened.
	offset, size int64
	resumed      bool
	inexact      bool
	answers      int
	synced       time.Time
}

// Open continues the checkpoint at path, or starts one if there is none. It
// refuses one that was made under another header, and names what differs.
func Open(path string, header Header) (*Journal, error) {
	info, err := os.Stat(path)
	j := &Journal{resumed: err == nil, synced: time.Now()}
	if errors.Is(err, fs.ErrNotExist) {
		info, err = create(path, header)
	}
	if err == nil {
		j.file, err = os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	}
	if err != nil {
		return nil, err
	}
	j.unread, j.size = bufio.NewReader(j.file), info.Size()
	if err := j.checkHeader(header); err != nil {
		j.file.Close()
		return nil, fmt.Errorf("cannot resume from %s: %w", path, err)
	}
	return j, nil
}

func create(path string, header Header) (fs.FileInfo, error) {
	text, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	content := append([]byte(magic), frame(text)...)
	if err := renameio.WriteFile(path, content, 0o666, renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return nil, err
	}
	return os.Stat(path)
}

func (j *Journal) checkHeader(now Header) error {
	if start, _ := j.unread.Peek(len(magic)); string(start) != magic {
		return errors.New("it is not a checkpoint of this release of coalswarm")
	}
	_, _ = j.unread.Discard(len(magic)) // they are buffered
	j.offset = int64(len(magic))
	text, err := j.next()
	if err != nil {
		return err
	}
	var then Header
	if json.Unmarshal(text, &then) != nil {
		return errors.New("its header is damaged")
	}
	if changes := now.changesFrom(then); len(changes) > 0 {
		return fmt.Errorf("%s. Repeat the first command, or choose another --out", strings.Join(changes, "; "))
	}
	return nil
}

func frame(record []byte) []byte {
	framed := binary.LittleEndian.AppendUint64(make([]byte, 0, frameBytes+len(record)), uint64(len(record)))
	return append(binary.LittleEndian.AppendUint32(framed, crc32.Checksum(record, castagnoli)), record...)
}

// next returns nil if no whole record follows.
func (j *Journal) next() ([]byte, error) {
	var head [frameBytes]byte
	room := j.size - j.offset - frameBytes
	if room < 0 {
		return nil, nil
	}
	if _, err := io.ReadFull(j.unread, head[:]); err != nil {
		return nil, err
	}
	// A power cut can leave zeros, which would pass for an empty record.
	length := binary.LittleEndian.Uint64(head[:])
	if length == 0 || length > uint64(room) {
		return nil, nil
	}
	record := make([]byte, length)
	if _, err := io.ReadFull(j.unread, record); err != nil || crc32.Checksum(record, castagnoli) != binary.LittleEndian.Uint32(head[8:]) {
		return nil, err
	}
	j.offset += frameBytes + int64(length)
	return record, nil
}

// Recall returns the recorded answer to the run's next request, or else computes
// and records it. The request may be any bytes that identify the question.
func (j *Journal) Recall(request []byte, compute func() ([]float64, error)) ([]float64, error) {
	key := sha256.Sum256(request)
	if j.unread != nil {
		record, err := j.next()
		if record != nil {
			return j.replay(key, record)
		}
		if err == nil {
			j.unread, err = nil, j.file.Truncate(j.offset) // drops a torn tail
		}
		if err != nil {
			return nil, fmt.Errorf("reading the checkpoint: %w", err)
		}
	}
	answer, err := compute()
	if err != nil {
		return nil, err
	}
	if err := j.record(key, answer); err != nil {
		return nil, fmt.Errorf("writing the checkpoint: %w", err)
	}
	return answer, nil
}

func (j *Journal) replay(key [sha256.Size]byte, record []byte) ([]float64, error) {
	if len(record) < answerStart || !bytes.HasPrefix(record, key[:]) {
		return nil, fmt.Errorf("cannot resume from %s: this run departs from it at step %d, as happens with another release "+
			"of coalswarm or another kind of processor; use the first again, or choose another --out", j.file.Name(), j.answers+1)
	}
	j.answers++
	j.inexact = j.inexact || record[sha256.Size] != 1
	answer := make([]float64, (len(record)-answerStart)/8)
	for i := range answer {
		answer[i] = math.Float64frombits(binary.LittleEndian.Uint64(record[answerStart+8*i:]))
	}
	return answer, nil
}

func (j *Journal) record(key [sha256.Size]byte, answer []float64) error {
	record := append(key[:], 0)
	if j.Reproducible() {
		record[sha256.Size] = 1
	}
	if _, err := j.file.Write(frame(appendFloats(record, answer))); err != nil {
		return err
	}
	j.answers++
	if time.Since(j.synced) < syncEvery {
		return nil
	}
	j.synced = time.Now()
	return j.file.Sync()
}

func appendFloats(dst []byte, values []float64) []byte {
	for _, value := range values {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(value))
	}
	return dst
}

// Resumed reports whether the checkpoint existed before Open.
func (j *Journal) Resumed() bool { return j.resumed }

// Reproducible is Exact for the whole run, the part that was replayed included.
func (j *Journal) Reproducible() bool { return !j.inexact && (j.Exact == nil || j.Exact()) }

// Close closes the checkpoint, and removes a new one that holds no answer.
func (j *Journal) Close() {
	j.file.Close()
	if !j.resumed && j.answers == 0 {
		os.Remove(j.file.Name())
	}
}

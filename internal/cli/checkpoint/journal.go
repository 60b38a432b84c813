// Package checkpoint lets a killed run resume to the same bits.
//
// Every search is deterministic: given the same answers it asks the same
// questions. So a checkpoint holds no optimiser's state. It is a journal of the
// answers so far, which a resumed run replays before it computes any more.
// Another build may mean something else by the same question, so it keeps none
// of the answers, and starts from the best point. A finished run keeps none either.
//
// The file is a line that names the format, and then records: a length (uint64),
// a CRC-32C (uint32) and that many bytes, all little-endian. The first record is
// the Header as JSON. An answer is the SHA-256 of a request, a byte that is 1 if
// the run was still reproducible to the bit, and float64s. A best point is 32
// zero bytes and a JSON object of values by name; format 1 has none.
package checkpoint

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
)

// EarlierFile is where, in its folder, the checkpoint of another build is set aside.
const EarlierFile = ".checkpoint.earlier"

// syncEvery bounds the work that a power cut costs. A killed process loses none.
const syncEvery = 10 * time.Second

// Journal is an open checkpoint. A run must make its requests one at a time,
// and in an order that depends on nothing but their answers.
type Journal struct {
	// Exact, if set, reports whether all that was computed so far is reproducible to the bit.
	Exact func() bool

	file    *os.File
	replay  *reader
	resumed bool
	// recorded counts the answers that the file held when opened, and used those that the run has had.
	recorded, used int
	// best is the JSON of the last best point in the file.
	best    []byte
	inexact bool
	synced  time.Time
}

// Open continues the checkpoint at path, or starts one if there is none. It
// refuses one that was made from other settings or files, and names what differs.
// Retrace, unless nil, finds the best point of a checkpoint of format 1.
func Open(path string, header Header, retrace Retrace) (*Journal, error) {
	j := &Journal{resumed: true, synced: time.Now()}
	var err error
	if _, absent := os.Stat(path); errors.Is(absent, fs.ErrNotExist) {
		j.resumed = false
		err = atomicfile.Write(path, atomicfile.Public, header.write)
	} else {
		err = adopt(path, header, retrace)
	}
	if err != nil {
		return nil, err
	}
	j.file, err = os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	if err := j.scan(); err != nil {
		j.file.Close()
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return j, nil
}

// Check refuses what Open would refuse, and changes nothing.
func Check(path string, header Header) error {
	return read(path, header, func(*reader) error { return nil })
}

// read lets use read a checkpoint, if it is one of the run that now describes.
func read(path string, now Header, use func(*reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	r, err := newReader(file)
	if err != nil {
		return fmt.Errorf("cannot resume from %s: %w", path, err)
	}
	r.header.completeGenome(now)
	if r.format1 {
		r.header.completeSettings(now)
		r.header.completeInputs(filepath.Dir(path), now)
	}
	if changes := now.changesFrom(r.header); len(changes) > 0 {
		return fmt.Errorf("cannot resume from %s: %s. Repeat the first command, or choose another --out",
			path, strings.Join(changes, "; "))
	}
	return use(r)
}

// adopt replaces the checkpoint of another build by an empty one that starts at its best point.
func adopt(path string, header Header, retrace Retrace) error {
	return read(path, header, func(r *reader) error {
		if r.header.Build == header.Build && !r.format1 {
			return nil
		}
		best, err := r.bestPoint(filepath.Dir(path), retrace)
		if err != nil {
			return fmt.Errorf("reading %s: %w", path, err)
		}
		header.Origin = &Origin{Release: r.header.Release, Start: best}
		return atomicfile.Write(path, atomicfile.Public, func(w io.Writer) error {
			if err := header.write(w); err != nil {
				return err
			}
			return os.Rename(path, filepath.Join(filepath.Dir(path), EarlierFile))
		})
	})
}

func (r *reader) bestPoint(dir string, retrace Retrace) (best map[string]float64, err error) {
	if r.format1 {
		return r.bestOfFormat1(dir, retrace), nil
	}
	if _, err := r.skipAnswers(); err != nil {
		return nil, err
	}
	if r.best != nil {
		err = json.Unmarshal(r.best, &best)
	} else if r.header.Origin != nil {
		best = r.header.Origin.Start
	}
	return best, err
}

// scan learns what the file holds, and drops a torn tail.
func (j *Journal) scan() error {
	r, err := newReader(j.file)
	if err != nil {
		return err
	}
	j.recorded, err = r.skipAnswers()
	if err != nil {
		return err
	}
	j.best = r.best
	if err := j.file.Truncate(r.offset); err != nil {
		return err
	}
	j.replay, err = newReader(j.file)
	return err
}

// Recall returns the recorded answer to the run's next request, or else computes
// and records it. The request may be any bytes that identify the question.
func (j *Journal) Recall(request []byte, compute func() ([]float64, error)) ([]float64, error) {
	if j.used < j.recorded {
		return j.recall(request)
	}
	answer, err := compute()
	if err != nil {
		return nil, err
	}
	if err := j.record(request, answer); err != nil {
		return nil, fmt.Errorf("writing the checkpoint: %w", err)
	}
	return answer, nil
}

func (j *Journal) recall(request []byte) ([]float64, error) {
	record, err := j.replay.nextAnswer()
	if err != nil {
		return nil, fmt.Errorf("reading the checkpoint: %w", err)
	}
	if !answers(record, request) {
		return nil, fmt.Errorf("cannot resume from %s: this run departs from it at step %d, as can happen on another kind of "+
			"processor; use the first again, or choose another --out", j.file.Name(), j.used+1)
	}
	j.used++
	j.inexact = j.inexact || record[sha256.Size] != 1
	return answerIn(record), nil
}

func (j *Journal) record(request []byte, answer []float64) error {
	key := sha256.Sum256(request)
	record := append(key[:], 0)
	if j.Reproducible() {
		record[sha256.Size] = 1
	}
	if _, err := j.file.Write(frame(appendFloats(record, answer))); err != nil {
		return err
	}
	j.used++
	if time.Since(j.synced) < syncEvery {
		return nil
	}
	j.synced = time.Now()
	return j.file.Sync()
}

// KeepBest records the point from which another build would go on.
func (j *Journal) KeepBest(values map[string]float64) {
	text, err := json.Marshal(values)
	if err != nil || j.used < j.recorded || bytes.Equal(text, j.best) {
		return
	}
	j.best = text
	_, _ = j.file.Write(frameBest(text)) // a full disk shows at the next answer
}

// Origin is nil unless another build began the run.
func (j *Journal) Origin() *Origin { return j.replay.header.Origin }

// Start is the best point of the build that began the run, if there is one.
func (j *Journal) Start() map[string]float64 {
	if origin := j.Origin(); origin != nil {
		return origin.Start
	}
	return nil
}

// Notes are what a reader of the run's result must know.
func (j *Journal) Notes() []string {
	if origin := j.Origin(); origin != nil {
		return []string{origin.String()}
	}
	return nil
}

// Resumed reports whether the checkpoint existed before Open.
func (j *Journal) Resumed() bool { return j.resumed }

// Reproducible is Exact for the whole run, the part that was replayed included.
func (j *Journal) Reproducible() bool {
	return !j.inexact && j.Origin() == nil && (j.Exact == nil || j.Exact())
}

// Close closes the checkpoint, and removes a new one that holds no answer and no best point.
func (j *Journal) Close() {
	j.file.Close()
	if !j.resumed && j.used == 0 && j.best == nil {
		os.Remove(j.file.Name())
	}
}

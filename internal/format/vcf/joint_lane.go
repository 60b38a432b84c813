package vcf

import (
	"errors"
	"iter"

	"github.com/coalswarm/coalswarm/internal/format/region"
)

var errStopped = errors.New("the scan was stopped")

// lane is the scan of one file among those of a joint scan, which takes its stretches one by one.
type lane struct {
	*File
	// chosen are haplotypes of the file, and slots their places among those of the joint scan.
	chosen []Haplotype
	slots  []int
	group  *fileGroup

	pull func() (*Stretch, bool)
	stop func()
	err  error
	// stretch is nil before the scan and after it. Taken is false until the joint scan has used it.
	stretch *Stretch
	taken   bool
}

// fileGroup is the files of the same chosen samples.
type fileGroup struct {
	samples []string
	lanes   []*lane
	// selection has the samples' own masks.
	selection *region.Selection
	survey    *Survey
}

// start opens the file, and reads up to its first stretch.
func (l *lane) start(joint *Reader) error {
	if err := l.open(joint.opts); err != nil {
		return err
	}
	reader := l.reader
	reader.opts.Selection, reader.opts.Trails = l.group.selection, false
	joint.shareHeader(reader)
	l.pull, l.stop = iter.Pull(func(yield func(*Stretch) bool) {
		l.err = reader.Scan(l.chosen, func(s *Stretch) error {
			if !yield(s) {
				return errStopped
			}
			return nil
		})
	})
	return l.advance()
}

// advance reads the next stretch. After the last, it closes the file.
func (l *lane) advance() error {
	l.stretch, _ = l.pull()
	l.taken = false
	if l.stretch != nil {
		return nil
	}
	l.pull, l.stop = nil, nil // they hold the scanner
	if l.err != nil {
		return l.blame(l.err)
	}
	l.Warnings = l.reader.Warnings
	if l.group.survey == nil {
		l.group.survey = l.reader.Survey
	} else {
		l.group.survey.Join(l.reader.Survey)
	}
	return l.finish()
}

// edge is the next position at which a lane, or else a sample's own mask, changes.
type edge struct {
	position int64
	lane     *lane
	mask     *ownMask
}

// ownMask walks a sample's mask along a contig.
type ownMask struct {
	ahead []region.Interval
	slots []int
}

// at tells whether a position is masked, and up to where that holds.
func (m *ownMask) at(position int64) (masked bool, end int64) {
	m.ahead = region.After(m.ahead, position)
	switch {
	case len(m.ahead) == 0:
		return true, region.Unbounded
	case position < m.ahead[0].Start:
		return true, m.ahead[0].Start
	}
	return false, m.ahead[0].End
}

// edges is a heap for container/heap. It keeps its length: an edge that is done with lies at region.Unbounded.
type edges []edge

func (e edges) Len() int           { return len(e) }
func (e edges) Less(i, j int) bool { return e[i].position < e[j].position }
func (e edges) Swap(i, j int)      { e[i], e[j] = e[j], e[i] }
func (edges) Push(any)             {}
func (edges) Pop() any             { return nil }

package align

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/coalswarm/coalswarm/internal/format/msout"
)

// msReader reads each replicate of ms output as a chain.
type msReader struct {
	*source
	replicates   *msout.Reader
	length       int64
	loci, chains int // read, and added
	moved        int
}

func readMS(file *source) error {
	replicates, err := msout.NewReader(file.text)
	if err != nil {
		return err
	}
	m := msReader{source: file, replicates: replicates, length: cmp.Or(replicates.Length, file.LocusLength)}
	switch {
	case m.length == 0:
		return errors.New("no -r in a command line gives the length of a locus: set it with --locus-length")
	case file.LocusLength > 0 && file.LocusLength != m.length && replicates.Absolute:
		return fmt.Errorf("--locus-length is %d, but the positions are bases of a locus of %d", file.LocusLength, m.length)
	case file.LocusLength > 0:
		m.length = file.LocusLength // ms may be given fewer sites than bases, to save time
	}
	if err := replicates.Scan(m.addLocus); err != nil {
		return err
	}
	if m.tracks == nil {
		return errors.New("no replicate has a segregating site")
	}
	if m.moved > 0 {
		file.warnf("%d sites fell on a base already taken, and were moved to the next free one: print more digits, as with -p 10", m.moved)
	}
	return nil
}

func (m *msReader) addLocus(locus *msout.Locus) error {
	// Without a command line, only a replicate with sites shows the number of haplotypes.
	m.loci++
	if m.replicates.Haplotypes == 0 {
		return nil
	}
	if m.tracks == nil {
		if err := m.choose(numberedHaplotypes(m.replicates.Haplotypes)); err != nil {
			return err
		}
	}
	for m.chains < m.loci-1 {
		if err := m.addChain(&msout.Locus{}); err != nil {
			return err
		}
	}
	return m.addChain(locus)
}

func (m *msReader) addChain(locus *msout.Locus) error {
	bases, moved, err := m.replicates.Bases(locus, m.length)
	if err != nil {
		return err
	}
	m.chains++
	if _, err := m.startContig(numberedChain(m.chainName(), m.chains), 0); err != nil {
		return err
	}
	for _, track := range m.tracks {
		for site, base := range bases {
			if locus.Haplotypes[track.haplotypes[0].index][site] != locus.Haplotypes[track.haplotypes[1].index][site] &&
				track.addSite(0, base-track.position, Different) && moved[site] {
				track.audit.MovedSites++
			}
		}
		track.add(Same, m.length-track.position)
		if track.err != nil {
			return track.err
		}
	}
	for _, wasMoved := range moved {
		if wasMoved {
			m.moved++
		}
	}
	return nil
}

package align

import (
	"errors"
	"fmt"
)

// Dataset is what Load read.
type Dataset struct {
	Tracks []Track `json:"tracks"`
	Inputs []Input `json:"inputs"`
	// Populations names each population number. It is empty if none was named.
	Populations []string `json:"populations,omitempty"`
}

// Input records one file that was read.
type Input struct {
	Path string `json:"path"`
	// Format is "symbols", "fasta" or "multihetsep".
	Format string `json:"format"`
	// SHA256 is the hash of the file as stored, as sha256sum prints it.
	SHA256 string `json:"sha256"`
}

// Track holds one pair of haplotypes over all the files.
type Track struct {
	Name string `json:"name"`
	// Haplotypes are named as the files name them, so tracks that share a name
	// share a haplotype. They are empty where the files have no names.
	Haplotypes  [2]string `json:"haplotypes"`
	Populations [2]int    `json:"populations"`
	Contigs     []Contig  `json:"contigs"`
	// Blocks leaves out those in which no site is called.
	Blocks []Block `json:"-"`
}

// Contig sums up one input sequence of a track.
type Contig struct {
	// Name is the file's base name in formats that have no contig names.
	Name string `json:"name"`
	Path string `json:"path"`
	// Start (counted from 0) and End (excluded) bound what the file covers.
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	Counts
	Audit
}

// Audit counts the sites at which a reader made a choice, by reason.
type Audit struct {
	// AmbiguousPhases counts sites whose listed phasings disagree about the
	// pair, so that the symbol was drawn.
	AmbiguousPhases int64 `json:"ambiguous_phases"`
	// LowerCase counts called FASTA sites with either base in lower case.
	LowerCase int64 `json:"lower_case"`
	// DroppedGapColumns counts FASTA columns with a gap in both records. They
	// are not sites, so Counts leaves them out.
	DroppedGapColumns int64 `json:"dropped_gap_columns"`
}

// Plus returns the sum of two audits.
func (a Audit) Plus(b Audit) Audit {
	return Audit{a.AmbiguousPhases + b.AmbiguousPhases, a.LowerCase + b.LowerCase, a.DroppedGapColumns + b.DroppedGapColumns}
}

// Counts tallies the track's sites, those of blocks left out included.
func (t *Track) Counts() (sum Counts) {
	for i := range t.Contigs {
		sum = sum.Plus(t.Contigs[i].Counts)
	}
	return sum
}

// Audit sums the audits of the track's contigs.
func (t *Track) Audit() (sum Audit) {
	for i := range t.Contigs {
		sum = sum.Plus(t.Contigs[i].Audit)
	}
	return sum
}

// LowerCaseShare is the fraction of called sites with a base in lower case.
func (t *Track) LowerCaseShare() float64 {
	return float64(t.Audit().LowerCase) / float64(max(t.Counts().Called(), 1))
}

// Blocks lists the blocks of all tracks, in order. Load sorts tracks by their
// populations, so blocks of one kind of pair are together.
func (d *Dataset) Blocks() (blocks []Block) {
	for i := range d.Tracks {
		blocks = append(blocks, d.Tracks[i].Blocks...)
	}
	return blocks
}

// Counts tallies the sites of all tracks.
func (d *Dataset) Counts() (sum Counts) {
	for i := range d.Tracks {
		sum = sum.Plus(d.Tracks[i].Counts())
	}
	return sum
}

// Informative returns an error naming the cause if no model can be fitted to
// the data: some track has no called sites, or no differences.
func (d *Dataset) Informative() error {
	if len(d.Tracks) == 0 {
		return errors.New("the data hold no pair of haplotypes")
	}
	for i := range d.Tracks {
		track := &d.Tracks[i]
		switch counts := track.Counts(); {
		case counts.Called() == 0:
			return fmt.Errorf("no called sites in pair %q: all %d sites are missing", track.Name, counts.Missing)
		case counts.Different == 0:
			return fmt.Errorf("no differences in pair %q: all %d called sites are identical", track.Name, counts.Same)
		}
	}
	return nil
}

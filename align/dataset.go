package align

import (
	"iter"
	"slices"
	"strconv"
)

// Dataset is what Load read.
type Dataset struct {
	Tracks []Track `json:"tracks"`
	Inputs []Input `json:"inputs"`
	// Populations names each population number. It is empty if none was named.
	Populations []string `json:"populations,omitempty"`
	// LeftOut lists the contigs that the files hold and the tracks do not.
	LeftOut []LeftOut `json:"left_out,omitempty"`
	// Warnings are what a user should know of how the files were read.
	Warnings []string `json:"warnings,omitempty"`
	// Masks says what each mask file removed.
	Masks []MaskEffect `json:"masks,omitempty"`
	// Maps says which maps of rates were read. Dataset.Mapped applies them.
	Maps Maps `json:"maps,omitzero"`
	// Phasing is nil unless some pair would depend on the phase of a diploid.
	Phasing *Phasing `json:"phasing,omitempty"`
	// Genotypes is nil unless the files give a diploid and someone else.
	Genotypes *Genotypes `json:"-"`
	// Triples is nil unless there are three populations and an outgroup. A likelihood then scores those, and not the Tracks.
	Triples *Triples `json:"triples,omitempty"`

	uncovered     int64   // the sum of each VCF's Uncovered
	pairedColumns bool    // whether columns 2i and 2i+1 are an individual, as in multihetsep
	autosomesOnly bool    // whether sex chromosomes were looked for
	doubts        []error // why the data cannot be what they claim

	transversionsOnly bool
	mapping           *mapping // nil without a map
	mapped            bool     // whether the tracks are in its coordinates
}

// MaskEffect is what one mask file removes from the contigs that were read.
type MaskEffect struct {
	Path string `json:"path"`
	// Includes is true for a file of Masks.Include, and false for one of Masks.Exclude.
	Includes bool `json:"includes"`
	// Removed counts bases, whether or not another mask removes them too.
	Removed int64 `json:"removed"`
	// Of counts the bases of the contigs that the file speaks for.
	Of int64 `json:"of"`
}

// LeftOut is a contig that was passed over.
type LeftOut struct {
	Name  string `json:"name"`
	Cause string `json:"cause"`
}

// Input records one file that was read.
type Input struct {
	Path string `json:"path"`
	// Format is one of Formats.
	Format string `json:"format"`
	// SHA256 is the hash of the file as stored, as sha256sum prints it.
	SHA256 string `json:"sha256,omitempty"`
	// Reference is the genome whose contigs and positions a MAF file was read along.
	Reference string `json:"reference,omitempty"`
}

// References lists the distinct references of some inputs.
func References(inputs []Input) (genomes []string) {
	for _, input := range inputs {
		if input.Reference != "" && !slices.Contains(genomes, input.Reference) {
			genomes = append(genomes, input.Reference)
		}
	}
	return genomes
}

// Track holds one pair of haplotypes over all the files.
type Track struct {
	Name string `json:"name"`
	// Haplotypes are named as the files name them, so tracks that share a name
	// share a haplotype. They are empty where the files have no names.
	Haplotypes  [2]string `json:"haplotypes"`
	Populations [2]int    `json:"populations"`
	// Individuals names who carries each haplotype, where the files say.
	Individuals [2]string `json:"individuals,omitzero"`
	// Unphased is true if the pair is from two individuals and was formed by
	// drawing phase: for pseudo-haploid samples, or in a packed file of version 1.
	Unphased bool     `json:"unphased,omitempty"`
	Contigs  []Contig `json:"contigs"`
	// Blocks leaves out those in which no site is called.
	Blocks []Block `json:"-"`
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
		if contig := &t.Contigs[i]; contig.notes != nil {
			sum = sum.Plus(contig.Audit())
		}
	}
	return sum
}

// ByContig yields each contig with its blocks. Files may share a contig's name,
// so the blocks are told apart by their called sites.
func (t *Track) ByContig() iter.Seq2[*Contig, []Block] {
	return func(yield func(*Contig, []Block) bool) {
		rest := t.Blocks
		for i := range t.Contigs {
			contig, n := &t.Contigs[i], 0
			for left := contig.Called(); n < len(rest) && (left > 0 || rest[n].counts.Called() == 0 && rest[n].Contig == contig.Name); n++ {
				left -= rest[n].counts.Called()
			}
			if !yield(contig, rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// LowerCaseShare is the fraction of called sites with a base in lower case.
func (t *Track) LowerCaseShare() float64 {
	return float64(t.Audit().LowerCase) / float64(max(t.Counts().Called(), 1))
}

// Blocks lists the blocks of all tracks, in order. Load sorts tracks by their
// populations, so blocks of one kind of pair are together. The list may share
// memory with a track, so clone it before changing it.
func (d *Dataset) Blocks() []Block {
	if len(d.Tracks) == 1 {
		return slices.Clip(d.Tracks[0].Blocks)
	}
	lists := make([][]Block, len(d.Tracks))
	for i := range d.Tracks {
		lists[i] = d.Tracks[i].Blocks
	}
	return slices.Concat(lists...)
}

// Counts tallies the sites of all tracks.
func (d *Dataset) Counts() (sum Counts) {
	for i := range d.Tracks {
		sum = sum.Plus(d.Tracks[i].Counts())
	}
	return sum
}

// IsDiploid reports whether a track is known to be the two haplotypes of one individual.
func (d *Dataset) IsDiploid(t *Track) bool {
	readFrom := func(format string) bool {
		return slices.ContainsFunc(d.Inputs, func(in Input) bool { return in.Format == format })
	}
	column, notColumn := strconv.Atoi(t.Haplotypes[0])
	switch {
	case readFrom(formatConsensus) || readFrom(formatFASTQ) || readFrom(formatPSMCFA) || t.BinSize() > 1:
		return true
	case d.pairedColumns && notColumn == nil:
		return t.Haplotypes[1] == strconv.Itoa(column^1)
	}
	return t.Individuals[0] != "" && t.Individuals[0] == t.Individuals[1]
}

// BinSize is the number of bases that each site of the track stands for.
func (t *Track) BinSize() int64 {
	if len(t.Blocks) == 0 {
		return 1
	}
	return t.Blocks[0].BasesPerSite()
}

package align

import (
	"cmp"
	"fmt"

	"github.com/coalswarm/coalswarm/internal/format/bcf"
	"github.com/coalswarm/coalswarm/internal/format/fasta"
	"github.com/coalswarm/coalswarm/internal/format/fastq"
	"github.com/coalswarm/coalswarm/internal/format/msout"
	"github.com/coalswarm/coalswarm/internal/format/phylip"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
	"github.com/coalswarm/coalswarm/internal/format/wga"
)

const (
	formatVCF         = "vcf"
	formatVariants    = vcf.VariantsOnlyName
	formatAllSites    = vcf.AllSitesName
	formatFASTA       = "fasta"
	formatGenomes     = "fasta-genomes"
	formatConsensus   = "consensus"
	formatFASTQ       = "fastq"
	formatPSMCFA      = "psmcfa"
	formatMAF         = "maf"
	formatAXT         = "axt"
	formatMS          = "ms"
	formatPHYLIP      = "phylip"
	formatMultihetsep = "multihetsep"
	formatSymbols     = "symbols"
	formatZipHMM      = "ziphmm"
	formatPacked      = "packed"
)

// textFormat is one kind of text file.
type textFormat struct {
	name string
	// begins reports whether a line, trimmed and perhaps cut short, can be the
	// first line of data.
	begins func(line []byte) bool
	// read takes the file to its end. It may give the input a more exact format.
	read func(*source) error
}

// textFormats is in the order of trial: a multihetsep row can be all digits
// too. One that begins like an earlier one is reached only by name.
var textFormats = []textFormat{
	{formatVCF, vcf.Begins, readVCF}, // and BCF
	{formatVariants, vcf.Begins, readVCF},
	{formatAllSites, vcf.Begins, readVCF},
	{formatFASTA, fasta.Begins, readFASTA},
	{formatGenomes, fasta.Begins, readFASTA},
	{formatConsensus, fasta.Begins, readDiploid},
	{formatPSMCFA, fasta.Begins, readDiploid},
	{formatFASTQ, fastq.Begins, readFASTQ},
	{formatMAF, wga.BeginsMAF, readMAF},
	{formatAXT, wga.BeginsAXT, readAXT},
	{formatMS, msout.Begins, readMS},
	{formatPHYLIP, phylip.Begins, readPHYLIP},
	{formatMultihetsep, beginsMultihetsep, readMultihetsep},
	{formatSymbols, beginsSymbols, readSymbols},
}

// Formats lists the values of Options.Format.
func Formats() (names []string) {
	for _, format := range textFormats {
		names = append(names, format.name)
	}
	return append(names, formatZipHMM, formatPacked)
}

func isVCF(format string) bool { return format == formatVCF || vcf.KindNamed(format) != 0 }

// recognise moves to the first line of data, and returns its format: the named
// one, if the name is not empty.
func recognise(c *textio.Cursor, name string) (found *textFormat, err error) {
	if bcf.Begins(c) {
		if name != "" && !isVCF(name) {
			return nil, fmt.Errorf("this is BCF, not %s", name)
		}
		return &textFormats[0], nil
	}
	var foreign error
	begins := func(line []byte) bool {
		foreign = nameForeign(line)
		if foreign != nil {
			return true
		}
		for i, format := range textFormats {
			// By name, PHYLIP also takes a header such as "2 2".
			if name == "" && format.begins(line) || name == format.name && (format.begins(line) || textio.IsDigit(line[0]) && name == formatPHYLIP) {
				found = &textFormats[i]
				return true
			}
		}
		return false
	}
	formats := cmp.Or(name, "VCF, MAF, AXT, FASTA, PHYLIP, multihetsep, ms output or 0/1/2 text")
	isHeader := func(line []byte) bool { return vcf.Begins(line) || nameForeign(line) != nil }
	err = textio.Preamble{Begins: begins, IsHeader: isHeader, Formats: formats}.Skip(c)
	if foreign != nil {
		return nil, c.Errorf("%w", foreign)
	}
	return found, err
}

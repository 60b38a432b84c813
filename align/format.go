package align

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/coalswarm/coalswarm/internal/fasta"
	"github.com/coalswarm/coalswarm/internal/msout"
	"github.com/coalswarm/coalswarm/internal/phylip"
	"github.com/coalswarm/coalswarm/internal/textio"
	"github.com/coalswarm/coalswarm/internal/vcf"
	"github.com/coalswarm/coalswarm/internal/wga"
)

const (
	formatVCF         = "vcf"
	formatVariants    = vcf.VariantsOnlyName
	formatAllSites    = vcf.AllSitesName
	formatFASTA       = "fasta"
	formatGenomes     = "fasta-genomes"
	formatConsensus   = "consensus"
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
	{formatVCF, vcf.Begins, readVCF},
	{formatVariants, vcf.Begins, readVCF},
	{formatAllSites, vcf.Begins, readVCF},
	{formatFASTA, fasta.Begins, readFASTA},
	{formatGenomes, fasta.Begins, readFASTA},
	{formatConsensus, fasta.Begins, readDiploid},
	{formatPSMCFA, fasta.Begins, readDiploid},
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

const (
	// sampleSize is how much of a line recognise looks at.
	sampleSize  = 4096
	maxHeadings = 5
)

// recognise moves past blank lines, comments and headings to the first line of
// data, and returns its format: the named one, if the name is not empty.
func recognise(c *textio.Cursor, name string) (*textFormat, error) {
	var firstHeading error
	for headings := 0; ; {
		ahead, err := c.Peek(sampleSize)
		if errors.Is(err, io.EOF) {
			return nil, cmp.Or(firstHeading, errors.New("the file is empty but for blank lines and comments"))
		}
		if err != nil {
			return nil, err
		}
		line, _, _ := bytes.Cut(ahead[:min(len(ahead), sampleSize)], []byte{'\n'})
		if len(line) > 0 && textio.IsSpace(line[0]) {
			c.Advance(1)
			continue
		}
		if line = bytes.TrimSpace(line); bytes.ContainsRune(line, '\r') {
			return nil, c.Errorf("%w", textio.ErrBareCarriageReturn)
		}
		comment := len(line) == 0 || line[0] == '#' && !vcf.Begins(line) || bytes.HasPrefix(line, []byte("track "))
		if !comment {
			for i, format := range textFormats {
				// By name, PHYLIP also takes a header such as "2 2".
				if name == "" && format.begins(line) || name == format.name && (format.begins(line) || textio.IsDigit(line[0]) && name == formatPHYLIP) {
					return &textFormats[i], nil
				}
			}
			unknown := c.Errorf("%s does not begin %s (if it is a title, put # before it)",
				textio.Excerpt(line), cmp.Or(name, "VCF, MAF, AXT, FASTA, PHYLIP, multihetsep, ms output or 0/1/2 text"))
			if headings++; !isHeading(line) || headings > maxHeadings {
				return nil, unknown
			}
			firstHeading = cmp.Or(firstHeading, unknown)
		}
		if _, err := c.ReadLine(); err != nil {
			return nil, err
		}
	}
}

// isHeading reports whether a line is a title or column names, and cannot be
// damaged data: it has no number among its fields and is not a run of bases.
func isHeading(line []byte) bool {
	startsWithDigit := func(field []byte) bool { return textio.IsDigit(field[0]) }
	return utf8.Valid(line) && !slices.ContainsFunc(textio.Cells(line), startsWithDigit) &&
		len(bytes.Trim(line, "ACGTNacgtn ")) > 0
}

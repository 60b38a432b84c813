package align

import (
	"cmp"

	"github.com/coalswarm/coalswarm/internal/format/fasta"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// diploidReader reads FASTA in which each letter is both haplotypes of one
// individual: a consensus with IUPAC codes, or a psmcfa with a letter per bin.
type diploidReader struct {
	*source
	*alphabet
	binned  bool
	letters []byte
}

func newDiploidReader(file *source) (*diploidReader, error) {
	d := &diploidReader{source: file, binned: file.input.Format == formatPSMCFA, letters: make([]byte, columnsAtOnce)}
	filters := file.Filters
	filters.MaskLowerCase = filters.MaskLowerCase && !d.binned || file.input.Format == formatFASTQ
	d.alphabet = newAlphabet(filters, state(Indel))
	if d.binned {
		file.binSize = cmp.Or(file.BinSize, DefaultBinSize)
	}
	return d, file.choose(unnamedPair("a " + file.input.Format + " file"))
}

func readDiploid(file *source) error {
	d, err := newDiploidReader(file)
	for err == nil {
		var record *fasta.Record
		record, err = fasta.ReadHeader(file.text)
		if err == nil {
			err = d.addRecord(record)
		}
	}
	return d.finish(textio.EndOfText(err))
}

func readIndexedPSMCFA(file *source, index *fasta.File) error {
	file.input.Format = formatPSMCFA
	d, err := newDiploidReader(file)
	for i := 0; i < len(index.Records) && err == nil; i++ {
		index.Seek(file.text, index.Records[i])
		err = d.addRecord(index.Records[i])
	}
	return d.finish(err)
}

func (d *diploidReader) addRecord(record *fasta.Record) error {
	if _, err := d.startContig(record.Name, 0); err != nil {
		return record.Header.Errorf("%w", err)
	}
	for track := d.tracks[0]; ; {
		letters, err := fasta.ReadBases(d.text, d.letters)
		if err != nil || len(letters) == 0 {
			return err
		}
		for len(letters) > 0 {
			next, ok := d.nextRun(letters)
			if !ok {
				return record.Header.Errorf("record %s %w", textio.Printable(record.Name), notDNA(letters[0], track.position+1))
			}
			if d.binned {
				next.lower = 0
			}
			track.addRun(next)
			letters = letters[next.length:]
		}
	}
}

// nextRun reads the first of some letters, and those like it that follow.
func (d *diploidReader) nextRun(letters []byte) (next run, ok bool) {
	if same, lower := d.identical(letters, letters); same > 0 {
		return run{sameState, int64(same), lower}, true
	}
	letter := letters[0]
	for next.length = 1; int(next.length) < len(letters) && letters[next.length] == letter; {
		next.length++
	}
	kind, lower := d.kinds[letter], lowerCaseCount(letter, 0)
	transition := d.transversionsOnly && isTransitionCode(letter)
	heterozygous := kind == heterozygousBase || transition
	switch {
	case heterozygous && lower == 1 && d.maskedBits != 0:
		next.state = state(SoftMasked)
	case transition:
		next.state, next.lower = sameState, lower*next.length
	case heterozygous, d.binned && letter == '1':
		next.state, next.lower = differentState, lower*next.length
	case d.binned && letter == '0':
		next.state = sameState
	default:
		next.state = d.missingState(kind)
	}
	return next, kind != notABase || next.state >= sameState
}

// finish adds the warnings to a reading that ended without error.
func (d *diploidReader) finish(err error) error {
	if err != nil {
		return err
	}
	track, err := d.tracks[0].finish()
	if share := track.Counts().Divergence(); d.binned && share > 0.5 {
		d.warnf("%.0f%% of the bins differ, so they are near saturation and say little: use smaller bins, or single bases", 100*share)
	}
	if share := track.LowerCaseShare(); share > 0 {
		d.warnf("%.2g%% of the called sites are in lower case, which in a consensus for PSMC means low quality: --mask-lower-case masks them",
			100*share)
	}
	return err
}

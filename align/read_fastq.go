package align

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/coalswarm/coalswarm/internal/format/fastq"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

const (
	// consensusQuality is the least that PSMC's guide keeps.
	consensusQuality = 20
	// enoughReads are records without a heterozygote that show a file to be no consensus.
	enoughReads = 1000
)

var errReads = errors.New("this FASTQ has no IUPAC code for a heterozygote, so it holds reads and not a consensus: " +
	"map them and call genotypes first, as with bcftools mpileup and bcftools call (--format fastq reads it as a consensus)")

// fastqReader reads the consensus of one diploid that vcfutils.pl vcf2fq makes for PSMC.
// As in fq2psmcfa, lower case and low qualities are missing.
type fastqReader struct {
	*diploidReader
	leastQuality int // as a character
	// A record's bases wait for its qualities, as runs. The last is still growing.
	bases runs
	last  run

	records int
	// heterozygous tells a consensus from reads. So does wrapped, in a file of one record.
	heterozygous, wrapped bool
}

func readFASTQ(file *source) error {
	d, err := newDiploidReader(file)
	if err != nil {
		return err
	}
	r := &fastqReader{diploidReader: d}
	r.leastQuality = fastq.LowestQuality + int(min(math.Ceil(cmp.Or(file.MinQual, consensusQuality)), math.MaxUint8))
	for {
		record, err := fastq.Next(file.text)
		if (errors.Is(err, io.EOF) || r.records == enoughReads) && r.mayBeReads() {
			return errReads
		}
		if err != nil {
			return textio.EndOfText(err)
		}
		if err := r.addRecord(record); err != nil {
			return err
		}
	}
}

func (r *fastqReader) mayBeReads() bool {
	return r.Format == "" && !r.heterozygous && (r.records > 1 || !r.wrapped)
}

func (r *fastqReader) addRecord(record *fastq.Record) error {
	r.records++
	if _, err := r.startContig(record.Name, 0); err != nil {
		if r.mayBeReads() {
			return errReads // mates share a name
		}
		return record.Header.Errorf("%w", err)
	}
	r.bases, r.last = r.bases[:0], run{}
	if err := record.EachBases(func(letters []byte) error { return r.addBases(record, letters) }); err != nil {
		return err
	}
	r.wrapped = record.Lines > 1
	waiting, next := r.bases.with(r.last), run{}
	r.bases = waiting
	return record.EachQualities(func(qualities []byte) {
		for len(qualities) > 0 {
			if next.length == 0 {
				next, waiting = waiting.cut()
			}
			n := min(next.length, int64(len(qualities)))
			r.addSites(next.state, qualities[:n])
			next.length, qualities = next.length-n, qualities[n:]
		}
	})
}

func (r *fastqReader) addBases(record *fastq.Record, letters []byte) error {
	for rest := letters; len(rest) > 0; {
		next, ok := r.nextRun(rest)
		if !ok {
			return fmt.Errorf("record %s %w", textio.Printable(record.Name), notDNA(rest[0], record.Length+int64(len(letters)-len(rest))+1))
		}
		r.heterozygous = r.heterozygous || r.kinds[rest[0]] == heterozygousBase || isTransitionCode(rest[0])
		if next.state != r.last.state {
			r.bases, r.last = r.bases.with(r.last), run{state: next.state}
		}
		r.last.length += next.length
		rest = rest[next.length:]
	}
	return nil
}

// addSites takes the qualities of some sites that are in one state.
func (r *fastqReader) addSites(own state, qualities []byte) {
	for len(qualities) > 0 {
		low, n := int(qualities[0]) < r.leastQuality, 1
		for n < len(qualities) && (int(qualities[n]) < r.leastQuality) == low {
			n++
		}
		next := run{state: own, length: int64(n)}
		if low && own >= sameState {
			next.state = state(LowQuality)
		}
		r.tracks[0].addRun(next)
		qualities = qualities[n:]
	}
}

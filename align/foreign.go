package align

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// foreignFormats are files that users have at hand but that are no input, by their first line.
var foreignFormats = []struct {
	begins *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^@(HD|SQ|RG|PG)\t`), "this is SAM, which holds reads: call genotypes first, as with bcftools mpileup and bcftools call"},
	{regexp.MustCompile(`^@\S`), "this is FASTQ: if it is a consensus for PSMC, convert it with seqtk seq -A and give --format consensus " +
		"--mask-lower-case, or convert it with fq2psmcfa"},
	{regexp.MustCompile(`^# ?SMC\+\+`), "this is SMC++'s own format: give the VCF that it was made from, with its mask"},
	{regexp.MustCompile(`^##gff-version`), "this is GFF, which holds no genotypes: " +
		"as a mask, convert it to BED and give it with --include or --exclude"},
}

// bedRow has a tab before its start and end. In a multihetsep row the second number cannot exceed the first.
var bedRow = regexp.MustCompile(`^\S+\t(\d+)\t(\d+)(\t[^ACGTacgt].*)?$`)

// nameForeign returns an error that names the format of such a line, or nil.
func nameForeign(line []byte) error {
	for _, format := range foreignFormats {
		if format.begins.Match(line) {
			return errors.New(format.advice)
		}
	}
	if parts := bedRow.FindSubmatch(line); parts != nil {
		start, _ := strconv.ParseFloat(string(parts[1]), 64) // the pattern has checked both
		end, _ := strconv.ParseFloat(string(parts[2]), 64)
		if start < end && end > float64(Missing) {
			return errors.New("this is a BED file, not data: give a mask with --include or --exclude, " +
				"and put a pattern in quotes so that all its files go to that flag, as in --include 'masks/*.bed'")
		}
	}
	return nil
}

// findSampleElsewhere adds to the error of a sample that one VCF lacks, if another has it.
func (r *request) findSampleElsewhere(err error, paths []string) error {
	var unknown *textio.UnknownNameError
	if !errors.As(err, &unknown) {
		return err
	}
	for _, path := range paths {
		if info, statErr := os.Stat(path); statErr != nil || !info.Mode().IsRegular() {
			continue // a pipe cannot be read again
		}
		var samples []string
		readErr := textio.ReadFile(r.ctx, path, func(c *textio.Cursor) (err error) {
			samples, err = vcf.ReadSamples(c)
			return err
		})
		isWanted := func(name string) bool { return name == unknown.Name || strings.HasPrefix(unknown.Name, name+":") }
		if readErr == nil && slices.ContainsFunc(samples, isWanted) {
			return fmt.Errorf("%w. It is in %s, but the samples must share a file: merge them with bcftools merge --missing-to-ref, "+
				"and give each one's callable regions with --include", err, path)
		}
	}
	return err
}

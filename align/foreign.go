package align

import (
	"errors"
	"regexp"
	"strconv"
)

// foreignFormats are files that users have at hand but that are no input, by their first line.
var foreignFormats = []struct {
	begins *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^@(HD|SQ|RG|PG)\t`), "this is SAM, which holds reads: " +
		"call genotypes first, as with bcftools mpileup and bcftools call"},
	{regexp.MustCompile(`^(CSI|TBI)\x01`), "this is an index, which is not needed: leave it out"},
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

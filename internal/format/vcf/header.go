package vcf

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/bcf"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// ReadSamples reads only the header, and gives its sample names.
func ReadSamples(text *textio.Cursor) ([]string, error) {
	text.LineLimit = longestLine
	r := &Reader{text: text, lengths: region.Lengths{}}
	err := r.readHeader()
	return r.Samples, err
}

// contigFields gives the first ID and length of a ##contig line.
func contigFields(line []byte) (id, length []byte) {
	_, rest := cut(bytes.TrimSuffix(line, []byte{'>'}), '<')
	for len(rest) > 0 && (id == nil || length == nil) {
		var field []byte
		field, rest = cut(rest, ',')
		key, value := cut(textio.Trim(field), '=')
		switch {
		case id == nil && bytes.EqualFold(key, []byte("ID")):
			id = value
		case length == nil && bytes.EqualFold(key, []byte("length")):
			length = value
		}
	}
	return id, length
}

func (r *Reader) readHeader() (err error) {
	text := r.text
	if bcf.Begins(text) {
		text, err = r.openBinary()
		if err != nil {
			return err
		}
	}
	for {
		at := text.Place
		line, err := text.ReadLine()
		if errors.Is(err, io.EOF) {
			return errors.New("the VCF has no #CHROM line")
		}
		if err != nil {
			return err
		}
		line = textio.Trim(line)
		switch {
		case isHeaderRow(line):
			r.Samples, err = sampleNames(line)
			if err != nil {
				return at.Errorf("%w", err)
			}
			return nil
		case hasPrefixFold(line, "##contig="):
			if id, digits := contigFields(line); len(id) > 0 && len(digits) > 0 && len(bytes.Trim(digits, "0123456789")) == 0 {
				length, err := textio.ParseClaim("contig's length", digits)
				if err != nil {
					return at.Errorf("%w", err)
				}
				r.listed = append(r.listed, string(id))
				r.lengths.Set(r.listed[len(r.listed)-1], length)
			}
		case bytes.HasPrefix(line, []byte("##")):
			r.history.note(line)
		case len(line) > 0 && line[0] != '#':
			return at.Errorf("%s comes before the #CHROM line", textio.Excerpt(line))
		}
	}
}

func sampleNames(header []byte) ([]string, error) {
	fields := strings.Split(string(header), "\t")
	if len(fields) <= fixedColumns || !strings.EqualFold(strings.TrimSpace(fields[formatColumn]), "FORMAT") {
		fields = strings.Fields(string(header))
	}
	if len(fields) <= fixedColumns {
		return nil, errors.New("the VCF has no samples, and so no genotypes")
	}
	names := fields[fixedColumns:]
	seen := map[string]bool{}
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
		if seen[names[i]] || names[i] == "" {
			return nil, fmt.Errorf("the sample name %q is empty or used twice", names[i])
		}
		seen[names[i]] = true
	}
	return names, nil
}

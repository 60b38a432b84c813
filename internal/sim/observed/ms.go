package observed

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/coalswarm/coalswarm/internal/format/msout"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/sim/summary"
)

// readMS takes each replicate as a locus, and 0 as the ancestral allele.
func (c *collector) readMS(text *textio.Cursor) error {
	if c.Outgroup != "" || c.VCF.Selection != nil && c.VCF.Selection.UsesCoordinates() {
		return errors.New("masks, regions and --outgroup are for a VCF, not for ms output")
	}
	reader, err := msout.NewReader(text)
	if err != nil {
		return err
	}
	length := cmp.Or(c.LocusLength, reader.Length, c.DefaultLength)
	if length == 0 {
		return errors.New("its first line has no -r to give the length of a locus, so --locus-length is needed")
	}
	c.Nominal = c.LocusLength == 0 && reader.Length == 0
	var rows []int
	return reader.Scan(func(locus *msout.Locus) (err error) {
		if rows == nil && reader.Haplotypes > 0 {
			rows, err = c.chooseRows(reader.Command)
			if err != nil {
				return err
			}
		}
		carriers := summary.NewSet(len(rows))
		for site := range locus.Positions {
			clear(carriers)
			for i, row := range rows {
				if locus.Haplotypes[row][site] == '1' {
					summary.Insert(carriers, i)
				}
			}
			c.tally.Add(carriers, summary.Coverage{}, 1)
		}
		return c.endLocus([]int64{0, length})
	})
}

func (c *collector) chooseRows(command msout.Command) ([]int, error) {
	rows, sizes, err := choose(c.Populations, func(member string) ([]int, error) {
		row, err := strconv.Atoi(member)
		if err != nil || row < 0 || row >= command.Haplotypes {
			return nil, fmt.Errorf("its haplotypes are numbered 0 to %d, so there is no %.40q", command.Haplotypes-1, member)
		}
		return []int{row}, nil
	})
	if err != nil {
		return nil, err
	}
	if len(c.Populations) == 0 {
		sizes = command.Demes
		if len(sizes) == 0 {
			sizes = c.Haplotypes
			if len(sizes) < 2 {
				sizes = []int{command.Haplotypes}
			}
		}
		for _, size := range sizes {
			for range size {
				rows = append(rows, len(rows))
			}
		}
		if len(rows) != command.Haplotypes {
			return nil, fmt.Errorf("it has %d haplotypes, which cannot be split as %v; give --haplotypes or --pop", command.Haplotypes, sizes)
		}
	}
	return rows, c.useSample(sizes)
}

package simfile

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/coalswarm/coalswarm/internal/sim"
)

// writeMS writes a replicate for each chromosome. The first line gives what
// readers look for there, with the first population's present size as N0.
func writeMS(_ context.Context, w io.Writer, j *Job, chromosomes func(io.Writer) error) error {
	haplotypes := len(j.populations())
	theta := 2 * float64(j.length) / j.Demography.Epochs[0].CoalRates[0]
	header := fmt.Appendf(nil, "coalswarm %d %d -t %g -r %g %d", haplotypes, j.Chromosomes, theta, theta*j.Demography.RecombRate, j.length)
	if len(j.Haplotypes) > 1 {
		header = fmt.Append(header, " -I ", len(j.Haplotypes))
		for _, n := range j.Haplotypes {
			header = fmt.Append(header, " ", n)
		}
	}
	if _, err := fmt.Fprintf(w, "%s\n%d\n", header, j.Seed); err != nil {
		return err
	}
	return chromosomes(w)
}

func renderMS(j *Job) func(*chromosome) error {
	haplotypes := len(j.populations())
	return func(c *chromosome) error { return c.renderMS(haplotypes) }
}

func (c *chromosome) renderMS(haplotypes int) error {
	lists := make([]changeList, haplotypes)
	var positions []byte
	// A site is in the middle of its base, with digits enough to tell which that is.
	scale := int64(10)
	for scale < 10*c.End {
		scale *= 10
	}
	sites := 0
	held := 0
	perBase := float64(scale) / float64(c.End)
	err := c.variants(func(position int64, v *sim.Variant) {
		// The leading 1 keeps the zeros after it, and makes way for the point.
		point := len(positions) + len(" 0")
		positions = strconv.AppendInt(append(positions, " 0"...), scale+int64((float64(position)+0.5)*perBase), 10)
		positions[point] = '.'
		size := record(lists, int64(sites), v) + len(positions) - point
		sites++
		held += size
		c.holding += size
	})
	defer c.held.Add(-int64(held))
	c.text = fmt.Appendf(c.text, "\n//\nsegsites: %d\n", sites)
	if err != nil || sites == 0 {
		return err
	}
	c.text = append(append(append(c.text, "positions:"...), positions...), '\n')
	ancestral := append(bytes.Repeat([]byte{'0'}, sites), '\n')
	c.text = slices.Grow(c.text, min(haplotypes*len(ancestral), chunkSize))
	for i := range lists {
		c.text = append(c.text, ancestral...)
		row := c.text[len(c.text)-len(ancestral):]
		derived := changeReader{rest: lists[i].packed}
		for site, change := derived.next(); change != 0; site, change = derived.next() {
			row[site] = '1'
		}
		if err := c.flush(); err != nil {
			return err
		}
	}
	return nil
}

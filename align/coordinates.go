package align

import (
	"math"
	"sort"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/region"
)

// Known rates are made even by a change of coordinates. A contig is cut into cells. The bases of
// each are stretched by its mutation rate, and followed by as many missing sites as make its whole
// length the dilation times its genetic length. Missing sites recombine and show no mutation.

// MaxDilation is the greatest Treatment.Dilation that [Dataset.Mapped] sets.
const MaxDilation = 32

const (
	// A cell cannot be shorter than its stretched bases, so the coldest ones recombine too much.
	// mostExcess is the share that they may add to the genetic length.
	mostExcess = 0.005
	// Cells come from halving tiles of up to tileBases, down to leastCellBases.
	tileBases      = 1024
	leastCellBases = 16
	// The spacing should hold spacingDifferences, within these bounds. Each cell costs as much as two
	// differences. This spacing puts a recent split 0.4% too high, and twice as much would make that 1.7%.
	spacingDifferences = 0.3
	leastSpacing       = 60
	greatestSpacing    = 300
)

// mapping is the change of coordinates of a data set. It is the same for all pairs.
type mapping struct {
	// The rates are by contig, in lower case.
	mutation, recombination map[string]cumulative
	spans                   map[string]region.Interval
	binSize, dilation       int64
	// spacing is the longest cell, in bases, that has the mean rates and all its recombination at its end.
	spacing float64
}

// settle chooses the spacing and the dilation.
func (m *mapping) settle(data *Dataset) {
	divergence := data.Counts().Divergence() / float64(m.binSize)
	m.spacing = min(max(spacingDifferences/divergence, leastSpacing), greatestSpacing)
	m.dilation = m.leastDilation(&data.Tracks[0])
}

// leastDilation leaves room for the stretched bases of nearly all the tiles of a track.
func (m *mapping) leastDilation(track *Track) int64 {
	var genetic float64
	var excess [MaxDilation]float64 // by dilation
	for contig, blocks := range track.ByContig() {
		mutation, recombination := m.cursors(contig.Name)
		for i := range blocks {
			for from, end := blocks[i].Start, blocks[i].Start+blocks[i].Bases(); from < end; from += tileBases {
				to := min(from+tileBases, end)
				stretched, length := mutation.over(from, to), recombination.over(from, to)
				genetic += length
				for d := 1; d < MaxDilation && stretched > float64(d)*length; d++ {
					excess[d] += stretched/float64(d) - length
				}
			}
		}
	}
	dilation := int64(1)
	for dilation < MaxDilation && excess[dilation] > mostExcess*genetic {
		dilation++
	}
	return dilation
}

func (m *mapping) cursors(contig string) (mutation, recombination rateCursor) {
	key := strings.ToLower(contig)
	return rateCursor{knots: m.mutation[key]}, rateCursor{knots: m.recombination[key]}
}

// Coordinates turn the positions of one contig into those of [Dataset.Mapped]. They count
// sites, as [Block.SiteRange] does. The zero value changes nothing.
type Coordinates struct {
	// cells ends with one that only marks the end of the one before.
	cells []cell
}

// cell starts at a real and at a mapped position. Its own sites become stretched ones, and missing ones follow.
type cell struct{ real, mapped, stretched int64 }

// Coordinates works out those of a contig, which takes a few hundred bytes for each kilobase.
// They are the same before and after [Dataset.Mapped].
func (d *Dataset) Coordinates(contig string) Coordinates {
	if d.mapping == nil {
		return Coordinates{}
	}
	m := d.mapping
	span, known := m.spans[contig]
	if !known {
		return Coordinates{}
	}
	tile := int64(1)
	for 2*tile*m.binSize <= tileBases {
		tile *= 2
	}
	first := span.Start / m.binSize / tile * tile
	c := cellCutter{mapping: m, open: cell{real: first, mapped: first * m.dilation}, end: float64(first * m.dilation)}
	c.mutable, c.genetic = m.cursors(contig)
	for from := first; from*m.binSize <= span.End; from += tile {
		c.cut(from, from+tile)
	}
	return Coordinates{append(c.cells, c.open)}
}

// cellCutter lists the cells of a contig.
type cellCutter struct {
	*mapping
	mutable, genetic rateCursor
	cells            []cell
	open             cell
	end              float64 // of the last cell, before rounding
}

// cut halves some sites until it does no harm to put their recombination at their end.
// That harm grows with both the mutation and the recombination that change places.
func (c *cellCutter) cut(from, to int64) {
	bin, dilation := float64(c.binSize), float64(c.dilation)
	before, after := c.mutable.at(from*c.binSize), c.mutable.at(to*c.binSize)
	stretched := after - before
	length := max(dilation*c.genetic.over(from*c.binSize, to*c.binSize), stretched)
	if stretched*(length-stretched)/dilation > c.spacing*c.spacing && to-from > 1 && (to-from)*c.binSize > leastCellBases {
		c.cut(from, (from+to)/2)
		c.cut((from+to)/2, to)
		return
	}
	c.open.stretched = int64(math.Round(after/bin) - math.Round(before/bin))
	c.end += length / bin
	next := cell{real: to, mapped: c.open.mapped + c.open.stretched}
	// A site or two are left for a later cell, since each masked run has its cost.
	if due := int64(c.end) - next.mapped; due > 2 {
		next.mapped += due
	}
	c.cells, c.open = append(c.cells, c.open), next
}

// Mapped is where a real site lies after the change. Where the mutation rate is below its mean, neighbours
// can share a place, or come to that of the missing sites after them; a difference then moves on to a free site.
func (c Coordinates) Mapped(site int64) int64 {
	if len(c.cells) == 0 {
		return site
	}
	return c.within(c.cellOf(site), site)
}

// cellOf gives the nearest cell for a site that is in none.
func (c Coordinates) cellOf(site int64) int {
	return sort.Search(len(c.cells)-2, func(i int) bool { return c.cells[i+1].real > site })
}

// within maps a site of a cell. The cell's end is mapped to the start of its missing sites.
func (c Coordinates) within(i int, site int64) int64 {
	own, length := c.cells[i], c.cells[i+1].real-c.cells[i].real
	return own.mapped + min(max(site-own.real, 0), length)*own.stretched/length
}

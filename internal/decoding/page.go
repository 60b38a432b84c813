package decoding

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
)

// TimeColumns is the number of a window's values that are times. The probability of coalescing after the split follows them.
const TimeColumns = 3

// MostDigits is the greatest Layout.Digits.
const MostDigits = 15

// Layout says how a pair's windows become text: a table, and then some bedGraph files.
type Layout struct {
	// MeansOnly replaces all that by one file, with each mean as a little-endian float32. Every window is then in a tract.
	MeansOnly bool `json:"means_only"`
	// Topologies puts their probabilities in place of the times.
	Topologies bool `json:"topologies"`
	Digits     int  `json:"digits"`
	HasSplit   bool `json:"has_split"`
	// PerSubstitution, unless 0, turns times into a familiar unit, in further columns.
	PerSubstitution float64 `json:"per_substitution"`
	// Graphs holds the value that each bedGraph shows.
	Graphs []int `json:"graphs"`
}

// Page is the output of some consecutive windows.
type Page struct {
	// Texts holds the bytes for each of a layout's files.
	Texts   [][]byte
	Windows int64
	// Tracts holds the page's own; the first and last may go on in other pages.
	Tracts []Tract
}

// Tract is adjacent windows that each probably coalesced after the split.
type Tract struct {
	Contig     string
	Start, End int64
	Called     int64
	// Expected is the number of called sites that did.
	Expected float64
}

// Extend adds a tract to a list, as part of the last if it follows that at once.
func (p *Plan) Extend(tracts []Tract, next Tract) []Tract {
	i := len(tracts) - 1
	// Two files of one contig may meet within a window. A reader of means could not tell where.
	if i >= 0 && tracts[i].End == next.Start && tracts[i].Contig == next.Contig && (!p.Layout.MeansOnly || next.Start%p.Window == 0) {
		tracts[i].End = next.End
		tracts[i].Called += next.Called
		tracts[i].Expected += next.Expected
		return tracts
	}
	return append(tracts, next)
}

func (l *Layout) newPage() *Page {
	p, files := sparePages.Get().(*Page), 1+len(l.Graphs)
	p.Texts, p.Windows, p.Tracts = slices.Grow(p.Texts[:0], files)[:files], 0, p.Tracts[:0]
	for i := range p.Texts {
		p.Texts[i] = p.Texts[i][:0]
	}
	return p
}

// Release lets the page's memory be used again.
func (p *Page) Release() { sparePages.Put(p) }

// add puts a run on a page.
func (p *Plan) add(page *Page, run *Run) {
	windows := len(run.Summaries)
	page.Windows += int64(windows)
	if p.Layout.MeansOnly {
		means := page.Texts[0]
		for i := range run.Summaries {
			means = binary.LittleEndian.AppendUint32(means, math.Float32bits(float32(run.Summaries[i].Mean)))
		}
		page.Texts[0] = means
		page.Tracts = p.Extend(page.Tracts, Tract{Contig: run.Contig, Start: run.Start, End: run.End, Called: run.Called * int64(windows)})
		return
	}
	for i := range windows {
		w := run.Window(i)
		p.Layout.addRow(page, &w)
		if w.AfterSplit >= p.MinProbability {
			page.Tracts = p.Extend(page.Tracts, Tract{w.Contig, w.Start, w.End, w.Called, w.AfterSplit * float64(w.Called)})
		}
	}
}

func (l *Layout) addRow(p *Page, w *Window) {
	table := p.Texts[0]
	rowStart := len(table)
	table = appendCounts(append(table, w.Contig...), w.Start, w.End)
	place := table[rowStart:]
	table = appendCounts(table, w.Called, w.Different)

	var cells [TimeColumns + 1][]byte
	addCell := func(column int, value float64) {
		start := len(table)
		table = strconv.AppendFloat(append(table, '\t'), value, 'g', l.Digits, 64)
		cells[column] = table[start:]
	}
	// A probability has so many decimals, since smaller digits may be rounding noise.
	addProbability := func(column int, p float64) {
		addCell(column, math.Round(p*math.Pow10(l.Digits))/math.Pow10(l.Digits))
	}
	times := [TimeColumns]float64{w.Mean, w.Low, w.High}
	for column, time := range times {
		if l.Topologies {
			addProbability(column, max(w.Topologies[column], 0))
		} else {
			addCell(column, time)
		}
	}
	if l.HasSplit {
		addProbability(TimeColumns, w.AfterSplit)
	}
	for column := 0; column < TimeColumns && l.PerSubstitution > 0; column++ {
		addCell(column, times[column]*l.PerSubstitution)
	}
	p.Texts[0] = append(table, '\n')
	for i, column := range l.Graphs {
		p.Texts[i+1] = append(append(append(p.Texts[i+1], place...), cells[column]...), '\n')
	}
}

func appendCounts(text []byte, counts ...int64) []byte {
	for _, count := range counts {
		text = strconv.AppendInt(append(text, '\t'), count, 10)
	}
	return text
}

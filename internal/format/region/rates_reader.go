package region

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// mapFormat is a layout of mapColumns columns, named as in messages.
type mapFormat string

const (
	bedGraph mapFormat = "bedGraph (contig, start, end, rate)"
	hapMap   mapFormat = "HapMap (contig, position, rate, cM)"
	plinkMap mapFormat = "PLINK (contig, marker, cM, position)"

	mapColumns = 4
	// bimColumns is a PLINK map with two alleles.
	bimColumns = 6
	// greatestRate keeps the sum over any genome finite.
	greatestRate = 1e100
)

// ReadBedGraphs reads files that together are one map.
func ReadBedGraphs(ctx context.Context, paths []string) (*Rates, error) {
	return readRates(ctx, paths, false)
}

// ReadGeneticMaps is [ReadBedGraphs], and also takes the genetic maps of HapMap and PLINK.
func ReadGeneticMaps(ctx context.Context, paths []string) (*Rates, error) {
	return readRates(ctx, paths, true)
}

func readRates(ctx context.Context, paths []string, genetic bool) (*Rates, error) {
	r := newRateReader(genetic)
	for _, path := range paths {
		if err := textio.ReadFile(ctx, path, r.parse); err != nil {
			return nil, err
		}
	}
	r.rates.Source = paths[0]
	if len(paths) > 1 {
		r.rates.Source += fmt.Sprintf(" (with %d more)", len(paths)-1)
	}
	return r.rates, nil
}

// rateReader gathers the rows of all the files of a map.
type rateReader struct {
	rates   *Rates
	genetic bool
	format  mapFormat
	contig  string
	markers map[string]marker // the last of each contig
}

// marker is a row of a genetic map. Its distance is counted from the contig's start.
type marker struct {
	position int64
	distance float64
}

func newRateReader(genetic bool) *rateReader {
	return &rateReader{rates: &Rates{}, genetic: genetic, markers: map[string]marker{}}
}

func (r *rateReader) parse(c *textio.Cursor) error {
	shape := "the map must be " + string(bedGraph)
	if r.genetic {
		shape += ", " + string(hapMap) + " or " + string(plinkMap)
	}
	first := true
	return eachRowUnderHeader(c, mapColumns, shape, func(header, cells [][]byte) error {
		if first {
			format := recogniseMap(header, cells, r.genetic)
			if r.format != "" && format != r.format {
				return fmt.Errorf("this is %s, but the files before it are %s, whose unit may differ: give all in one format", format, r.format)
			}
			r.format, first = format, false
		}
		if err := r.addRow(cells); err != nil {
			return fmt.Errorf("%w; the file is read as %s", err, r.format)
		}
		return nil
	})
}

var positionHeading = regexp.MustCompile(`(?i)^(pos|bp|phys)`)

// recogniseMap goes by the first row. Under a wrong guess, later rows are out of order and so refused.
func recogniseMap(header, row [][]byte, genetic bool) mapFormat {
	start, startErr := parsePosition("", row[1])
	end, endErr := parsePosition("", row[2])
	_, numberErr := strconv.ParseFloat(string(row[1]), 64)
	last, whole := textio.Count(row[3])
	switch {
	case !genetic:
		return bedGraph
	case len(header) == mapColumns && positionHeading.Match(header[1]) && !endHeading.Match(header[2]):
		return hapMap
	case numberErr != nil:
		return plinkMap
	case startErr != nil || endErr == nil && end > start:
		return bedGraph
	case whole && last > 0: // the markers are named by numbers
		return plinkMap
	}
	return hapMap
}

func (r *rateReader) addRow(cells [][]byte) error {
	if len(cells) > mapColumns && (r.format != plinkMap || len(cells) != bimColumns) {
		return fmt.Errorf("the row has %d columns: keep four, and write decimals with a point", len(cells))
	}
	if r.contig != string(cells[0]) {
		r.contig = string(cells[0])
	}
	switch {
	case r.format == bedGraph:
		return r.addInterval(cells[1], cells[2], cells[3])
	case r.format == hapMap:
		// Maps differ in whether a rate holds before its marker or after it, so the distances are used.
		if _, err := parseRate("rate", cells[2]); err != nil {
			return err
		}
		return r.addMarker(cells[1], cells[3])
	case string(cells[3]) == "0" && r.contig == "0", cells[3][0] == '-':
		return nil // PLINK's marks for a marker that is unplaced, or to be left out
	}
	return r.addMarker(cells[3], cells[2])
}

func (r *rateReader) addInterval(startText, endText, rateText []byte) error {
	start, startErr := parsePosition("start", startText)
	end, endErr := parsePosition("end", endText)
	rate, rateErr := parseRate("rate", rateText)
	switch err := cmp.Or(startErr, endErr, rateErr); {
	case err != nil:
		return err
	case end <= start:
		return fmt.Errorf("the interval ends at %d, which is not after its start at %d", end, start)
	}
	if reach := endOf(r.rates.Steps(r.contig)); start < reach {
		return fmt.Errorf("the interval starts at %d, but earlier rows of %s reach %d: rows must be sorted and must not overlap",
			start, textio.Printable(r.contig), reach)
	}
	r.rates.Add(r.contig, Interval{start, end}, rate)
	return nil
}

func (r *rateReader) addMarker(positionText, distanceText []byte) error {
	position, positionErr := parsePosition("position", positionText)
	distance, distanceErr := parseRate("genetic position", distanceText)
	last, known := r.markers[key(r.contig)]
	switch err := cmp.Or(positionErr, distanceErr); {
	case err != nil:
		return err
	case !known:
	case position < last.position:
		return fmt.Errorf("position %d follows %d on %s: rows must be sorted", position, last.position, textio.Printable(r.contig))
	case distance < last.distance:
		return fmt.Errorf("the genetic position falls from %g to %g, which would be a negative rate", last.distance, distance)
	case position == last.position:
		return nil // any distance between the two goes to the next interval
	default:
		r.rates.Add(r.contig, Interval{last.position, position}, (distance-last.distance)/float64(position-last.position))
	}
	r.markers[key(r.contig)] = marker{position, distance}
	return nil
}

func parseRate(what string, text []byte) (float64, error) {
	value, err := strconv.ParseFloat(string(text), 64)
	switch {
	case value < 0:
		return 0, fmt.Errorf("the %s %s is negative", what, textio.Excerpt(text))
	case err != nil || !(value <= greatestRate):
		return 0, fmt.Errorf("the %s is %s, not a finite number such as 1.5 or 1.2e-8: leave out the rows that have none",
			what, textio.Excerpt(text))
	}
	return value, nil
}

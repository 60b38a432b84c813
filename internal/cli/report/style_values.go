package report

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/internal/cli/chart"
)

var numberAndUnit = regexp.MustCompile(`^([0-9.]+(?:[eE][-+]?[0-9]+)?) ?([a-zA-Z]*)$`)

// parseQuantity reads a positive number with one of some units, in any letter case.
func parseQuantity(text string, factors map[string]float64) (value float64, ok bool) {
	parts := numberAndUnit.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return 0, false
	}
	value, err := strconv.ParseFloat(parts[1], 64)
	value *= factors[strings.ToLower(parts[2])]
	return value, err == nil && value > 0
}

// Range is the two ends of a log axis, written like 10k:1M. It is unset if both are 0.
type Range struct{ Low, High float64 }

// Set implements pflag.Value.
func (r *Range) Set(text string) error {
	const least, most, leastRatio = 1e-30, 1e30, 1.01
	factors := map[string]float64{"": 1, "k": 1e3, "kya": 1e3, "m": 1e6, "mya": 1e6}
	from, to, _ := strings.Cut(text, ":")
	low, lowOK := parseQuantity(from, factors)
	high, highOK := parseQuantity(to, factors)
	if !lowOK || !highOK || low < least || high > most || high < leastRatio*low {
		return fmt.Errorf("%.40q is not a range like 10k:1M, which must rise and, on a log axis, start above 0", text)
	}
	*r = Range{low, high}
	return nil
}

func (r *Range) String() string {
	if *r == (Range{}) {
		return ""
	}
	return chart.Brief(r.Low) + ":" + chart.Brief(r.High)
}

// Type implements pflag.Value.
func (*Range) Type() string { return "range" }

// limit gives an axis the range, if that is set.
func (r *Range) limit(a *chart.Axis) {
	if *r != (Range{}) {
		a.Low, a.High = r.Low, r.High
	}
}

// Length is a size on paper in points, written like 85mm or 7in.
type Length float64

// Set implements pflag.Value.
func (l *Length) Set(text string) error {
	const inch = 72
	const mm = inch / 25.4
	const least, most = 20 * mm, 600 * mm
	points, ok := parseQuantity(text, map[string]float64{"mm": mm, "cm": 10 * mm, "in": inch, "pt": 1})
	if !ok || points < least || points > most {
		return fmt.Errorf("%.40q is not a length from 20mm to 600mm, in mm, cm, in or pt", text)
	}
	*l = Length(points)
	return nil
}

func (l *Length) String() string {
	if *l == 0 {
		return ""
	}
	return fmt.Sprintf("%gpt", float64(*l))
}

// Type implements pflag.Value.
func (*Length) Type() string { return "length" }

// Labels holds a label for each of some names, each given as NAME=LABEL.
type Labels map[string]string

// Set implements pflag.Value.
func (l *Labels) Set(text string) error {
	name, label, _ := strings.Cut(text, "=")
	if name == "" || label == "" {
		return fmt.Errorf("%.40q is not NAME=LABEL", text)
	}
	if *l == nil {
		*l = Labels{}
	}
	(*l)[name] = label
	return nil
}

func (*Labels) String() string { return "" }

// Type implements pflag.Value.
func (*Labels) Type() string { return "label" }

package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// Scale holds the run's units.
func (r *Run) Scale() scaling.Scale {
	return scaling.Scale{Mu: r.Mu, GenerationTime: r.GenerationTime, MuRange: r.MuRange, GenerationTimeRange: r.GenerationTimeRange}
}

// SetScale replaces the run's units.
func (r *Run) SetScale(s scaling.Scale) {
	r.Mu, r.MuRange = s.Mu, s.MuRange
	r.GenerationTime, r.GenerationTimeRange = s.GenerationTime, s.GenerationTimeRange
}

// unitFlag is the value of --mu or --generation-time: a number, or a range LOW:HIGH with its centre.
type unitFlag struct {
	name   string
	centre *float64
	ends   *scaling.Range
	// A value must lie between least and most.
	least, most float64
	// meaning and exampleRange go into messages.
	meaning, exampleRange string
}

func (r *Run) muFlag() unitFlag {
	return unitFlag{
		name: "mu", centre: &r.Mu, ends: &r.MuRange, least: 1e-20, most: 1,
		meaning: "per site per generation, such as 1.25e-8", exampleRange: "1.1e-8:1.5e-8",
	}
}

func (r *Run) generationTimeFlag() unitFlag {
	return unitFlag{
		name: "generation-time", centre: &r.GenerationTime, ends: &r.GenerationTimeRange, least: 1e-9, most: 1e9,
		meaning: "a number of years, such as 29", exampleRange: "26:30",
	}
}

func (r *Run) addUnitFlags(f *pflag.FlagSet) {
	group(f, UnitFlags, func() {
		f.Var(r.muFlag(), "mu", "the mutation `RATE` per site per generation; adds generations, Ne and rates per generation")
		f.Var(r.generationTimeFlag(), "generation-time", "`YEARS` per generation; adds years")
	})
}

// DescribeRanges says in the help of a verb that its units may be ranges.
func DescribeRanges(verb *pflag.FlagSet) {
	verb.Lookup("mu").Usage = "the mutation `RATE` per site per generation, or its 95% range as LOW:HIGH; adds generations and Ne"
	verb.Lookup("generation-time").Usage = "`YEARS` per generation, or their 95% range as LOW:HIGH; adds years"
}

// RefuseRanges is for a verb that needs one number for each unit.
func (r *Run) RefuseRanges(verb string) error {
	for _, u := range []unitFlag{r.muFlag(), r.generationTimeFlag()} {
		if !u.ends.Known() {
			return fmt.Errorf("%s needs one number for --%s, such as this range's centre, %.4g; a range widens the intervals of fit and report",
				verb, u.name, *u.centre)
		}
	}
	return nil
}

func (r *Run) validateUnits() error {
	var alone error
	if r.GenerationTime != 0 && r.Mu == 0 && !r.AmendsSaved {
		alone = errors.New("--generation-time needs --mu, to turn substitutions into generations")
	}
	return errors.Join(r.muFlag().validate(), r.generationTimeFlag().validate(), alone)
}

func (u unitFlag) Set(text string) error {
	lowText, highText, isRange := strings.Cut(text, ":")
	if !isRange {
		highText = lowText
	}
	low, lowErr := parseNumber(u.name, lowText)
	high, highErr := parseNumber(u.name, highText)
	switch {
	case lowErr != nil || highErr != nil:
		return fmt.Errorf("%.40q is not a valid number, nor a range LOW:HIGH such as %s", text, u.exampleRange)
	case isRange && min(low, high) <= 0:
		return errors.New("both ends of a range must be above 0")
	case low == high:
		*u.centre, *u.ends = low, scaling.Range{}
	default:
		*u.ends = scaling.Range{low, high}
		*u.centre = u.ends.Centre()
	}
	return nil
}

// String reads back as the same value.
func (u unitFlag) String() string {
	exact := func(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }
	if u.ends.Known() {
		return exact(*u.centre)
	}
	return exact(u.ends[0]) + ":" + exact(u.ends[1])
}

func (unitFlag) Type() string { return "number" }

func (u unitFlag) validate() error {
	allows := func(value float64) bool { return value > u.least && value < u.most }
	low, high := u.ends[0], u.ends[1]
	const rounding = 1e-9
	switch {
	case u.ends.Known() && (*u.centre == 0 || allows(*u.centre)):
		return nil
	case u.ends.Known() || !allows(low) || !allows(high):
		return fmt.Errorf("--%s is %s, not %s", u.name, u.meaning, u)
	case low >= high:
		return fmt.Errorf("--%s %s must have its low end first, as in %s", u.name, u, u.exampleRange)
	case !scalar.EqualWithinRel(*u.centre, u.ends.Centre(), rounding): // only in a result that was edited
		return fmt.Errorf("--%s %g is not the centre of its range, %s", u.name, *u.centre, u)
	}
	return nil
}

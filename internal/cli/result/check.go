package result

import (
	"fmt"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// DescribeKind words a kind of pair as "within A" or "between A and B", given the populations' names if there are any.
func DescribeKind(kind [2]int, populations []string) string {
	name := func(number int) string {
		if number < len(populations) {
			return textio.Printable(populations[number])
		}
		return "population " + strconv.Itoa(number+1)
	}
	if kind[0] == kind[1] {
		return "within " + name(kind[0])
	}
	return "between " + name(kind[0]) + " and " + name(kind[1])
}

// CurveTitle names the curve.
func CurveTitle(c *modelcheck.Curve, populations []string) string {
	if c.Statistic == modelcheck.Windows {
		return "Windowed divergence " + DescribeKind(c.Populations, populations)
	}
	return "Spacing of differences " + DescribeKind(c.Populations, populations)
}

// CurveFinding describes the worst class.
func CurveFinding(c *modelcheck.Curve) string {
	class := c.Classes[c.Worst]
	span := humanize.Comma(class.From)
	if c.Worst+1 == len(c.Classes) {
		span += " or more"
	} else if last := c.Classes[c.Worst+1].From - 1; last > class.From {
		span += " to " + humanize.Comma(last)
	}
	what := "spacings of " + span + " bases"
	if c.Statistic == modelcheck.Windows {
		what = fmt.Sprintf("windows of %s bases with %s differences", humanize.Comma(c.Window), span)
	}
	return fmt.Sprintf("%s %s, against %s simulated (p = %.2g)",
		humanize.Commaf(class.Observed), what, humanize.Commaf(math.Round(10*class.Simulated)/10), c.P)
}

// CheckVerdict says in a sentence or two what the outcome means for the estimates.
func CheckVerdict(r *modelcheck.Result) string {
	switch r.Status {
	case modelcheck.Skipped:
		return "The model check was skipped: " + r.Reason + "."
	case modelcheck.Failed:
		return "The model check FAILED: the data do not look like simulations of the fitted model. " +
			"The estimates may be off by more than their intervals, which assume the model."
	}
	return fmt.Sprintf("The model check passed: it cannot tell the data from simulations of the fitted model "+
		"(p = %.2g; it fails at %g).",
		r.P, modelcheck.Level)
}

// CheckFailures has a line for each curve that failed.
func (r *Result) CheckFailures() (lines []string) {
	for i := range r.Check.Curves {
		if c := &r.Check.Curves[i]; c.Failed() {
			lines = append(lines, CurveTitle(c, r.Populations)+": "+CurveFinding(c)+".")
		}
	}
	return lines
}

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

// CurveFinding gives the size of the misfit, and describes the worst class.
func CurveFinding(c *modelcheck.Curve) string {
	class := c.Classes[c.Worst]
	span := humanize.Comma(class.From)
	if c.Worst+1 == len(c.Classes) {
		span += " or more"
	} else if last := c.Classes[c.Worst+1].From - 1; last > class.From {
		span += " to " + humanize.Comma(last)
	}
	values, what := "spacings", "of "+span+" bases"
	if c.Statistic == modelcheck.Windows {
		values, what = "windows of "+humanize.Comma(c.Window)+" bases", "with "+span+" differences"
	}
	counts := humanize.Commaf(class.Observed) + " against " + humanize.Commaf(math.Round(10*class.Simulated)/10)
	if class.Simulated < 1 { // a ratio would be mostly noise
		counts = "number " + counts + " simulated ("
	} else {
		times := strconv.FormatFloat(class.Observed/class.Simulated, 'f', 2, 64)
		counts = "are " + times + " times as common as simulated (" + counts + "; "
	}
	return fmt.Sprintf("%.1f%% of the %s are misplaced; those %s %sp = %.2g)", 100*c.Misplaced(), values, what, counts, c.P)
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

// CheckFailures has a line for the worst curve of each kind of pair that failed, and then the advice.
func (r *Result) CheckFailures() (lines []string) {
	var worst []*modelcheck.Curve
	for i := range r.Check.Curves {
		c := &r.Check.Curves[i]
		if !c.Failed() {
			continue
		}
		if last := len(worst) - 1; last < 0 || worst[last].Populations != c.Populations {
			worst = append(worst, c)
		} else if c.Misplaced() > worst[last].Misplaced() {
			worst[last] = c
		}
	}
	for _, c := range worst {
		lines = append(lines, CurveTitle(c, r.Populations)+": "+CurveFinding(c)+".")
	}
	if r.Advice != nil {
		lines = append(lines, r.Advice.lines(r.Settings)...)
	}
	return lines
}

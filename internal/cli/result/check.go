package result

import (
	"fmt"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// DescribeKind words a kind of pair as "within A" or "between A and B", given the populations' names if there are any.
func DescribeKind(kind [2]int, populations []string) string {
	name := func(number int) string { return populationName(number, populations) }
	if len(populations) == 1 { // a model of one population pools every pair
		kind = [2]int{}
	}
	if kind[0] == kind[1] {
		return "within " + name(kind[0])
	}
	return "between " + name(kind[0]) + " and " + name(kind[1])
}

func populationName(number int, populations []string) string {
	if number < len(populations) {
		return textio.Printable(populations[number])
	}
	return "population " + strconv.Itoa(number+1)
}

// CurveTitle names the curve.
func CurveTitle(c *modelcheck.Curve, populations []string) string {
	kind := DescribeKind(c.Populations, populations)
	if c.Triple {
		kind = "among the three"
	}
	switch c.Statistic {
	case modelcheck.Patterns:
		return "Site patterns"
	case modelcheck.Windows:
		return "Windowed divergence " + kind
	}
	return "Spacing of differences " + kind
}

// describeClass words what a curve counts, and which of those values are in one of its classes.
func describeClass(c *modelcheck.Curve, class int) (values, which string) {
	if c.Statistic == modelcheck.Patterns {
		return "variable sites", "of the pattern " + align.Pattern(min(int(c.Classes[class].From), align.Patterns-1)).String()
	}
	from := c.Classes[class].From
	span := humanize.Comma(from)
	if class+1 == len(c.Classes) {
		span += " or more"
	} else if last := c.Classes[class+1].From - 1; last > from {
		span += " to " + humanize.Comma(last)
	}
	if c.Statistic == modelcheck.Windows {
		return "windows of " + humanize.Comma(c.Window) + " bases", "with " + span + " differences"
	}
	return "spacings", "of " + span + " bases"
}

// CurveMisfit words how far the count of a well-filled class is from its simulations at most, and that class.
// Both are empty if the curve has no such class.
func CurveMisfit(c *modelcheck.Curve) (size, class string) {
	if c.Misfit == nil || c.Misfit.Class < 0 || c.Misfit.Class >= len(c.Classes) {
		return "", ""
	}
	values, which := describeClass(c, c.Misfit.Class)
	return asChange(1 + c.Misfit.Largest), values + " " + which
}

// CurveFinding gives the size of the misfit, and describes the worst class.
func CurveFinding(c *modelcheck.Curve) string {
	class := c.Classes[c.Worst]
	values, what := describeClass(c, c.Worst)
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

// CheckFailures has a line for the worst curve of each kind of pair that failed, and then the size of the misfit and the advice.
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
	if misfit := largestMisfits(r.Check); len(worst) > 0 && misfit != "" {
		lines = append(lines, misfit)
	}
	if r.Advice != nil && r.CheckFailed() {
		lines = append(lines, r.Advice.lines(r.Settings)...)
	}
	return lines
}

// largestMisfits bounds the misfit of each statistic over all kinds of pair, since long data fail over a small one.
func largestMisfits(check *modelcheck.Result) string {
	largest := map[modelcheck.Statistic]float64{}
	for i := range check.Curves {
		if c := &check.Curves[i]; c.Misfit != nil {
			largest[c.Statistic] = max(largest[c.Statistic], math.Abs(c.Misfit.Largest))
		}
	}
	var bounds []string
	add := func(statistic modelcheck.Statistic, values string) {
		if size, known := largest[statistic]; known {
			bounds = append(bounds, fmt.Sprintf("%.1f%% for %s", 100*size, values))
		}
	}
	add(modelcheck.Spacing, "spacings")
	add(modelcheck.Windows, "windows")
	add(modelcheck.Patterns, "patterns")
	if len(bounds) == 0 {
		return ""
	}
	return "In the well-filled classes, the data are off the simulations by at most " + english.WordSeries(bounds, "and") + "."
}

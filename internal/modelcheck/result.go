package modelcheck

import (
	"fmt"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Status is the outcome of the checks.
type Status string

// The outcomes.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Statistic is something that is counted in real and in simulated data.
type Statistic string

// The statistics. Both count only called sites.
const (
	// Spacing is the distance from one difference to the next.
	Spacing Statistic = "spacing"
	// Windows is the number of differences in a window.
	Windows Statistic = "windowed_divergence"
)

// Result is the outcome of all the checks on one fit.
type Result struct {
	Status Status `json:"status"`
	// Reason says why they were skipped.
	Reason string `json:"reason,omitempty"`
	// P is the least of the curves' p-values.
	P float64 `json:"p_value,omitempty"`
	// Regions and CalledSites, summed over pairs, tell how much of the data was checked.
	Regions     int     `json:"regions,omitempty"`
	CalledSites int64   `json:"called_sites,omitempty"`
	Replicas    int     `json:"replicas,omitempty"`
	Curves      []Curve `json:"curves,omitempty"`
}

// Curve is the distribution of one statistic over the pairs of one kind.
type Curve struct {
	Statistic Statistic `json:"statistic"`
	// Populations are counted from 0.
	Populations [2]int `json:"populations"`
	// Window is in called bases.
	Window int64 `json:"window,omitempty"`
	// P allows for all the classes of all the curves.
	P float64 `json:"p_value"`
	// Worst is the class that is furthest out, counted from 0.
	Worst   int     `json:"worst_class"`
	Classes []Class `json:"classes"`
}

// Class counts the values from From up to the next class's.
type Class struct {
	From      int64   `json:"from"`
	Observed  float64 `json:"observed"`
	Simulated float64 `json:"simulated"`
	// Low and High hold the observed count about 95% of the time, if the history is true.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Failed reports whether the curve is too unlike its simulations.
func (c *Curve) Failed() bool { return c.P <= Level }

// Title names the curve, given the names of the populations if there are any.
func (c *Curve) Title(populations []string) string {
	name := func(side int) string {
		if number := c.Populations[side]; number < len(populations) {
			return textio.Printable(populations[number])
		}
		return "population " + strconv.Itoa(c.Populations[side]+1)
	}
	title := "Spacing of differences"
	if c.Statistic == Windows {
		title = "Windowed divergence"
	}
	if c.Populations[0] == c.Populations[1] {
		return title + " within " + name(0)
	}
	return title + " between " + name(0) + " and " + name(1)
}

// Finding describes the worst class.
func (c *Curve) Finding() string {
	class := c.Classes[c.Worst]
	span := humanize.Comma(class.From)
	if c.Worst+1 == len(c.Classes) {
		span += " or more"
	} else if last := c.Classes[c.Worst+1].From - 1; last > class.From {
		span += " to " + humanize.Comma(last)
	}
	what := "spacings of " + span + " bases"
	if c.Statistic == Windows {
		what = fmt.Sprintf("windows of %s bases with %s differences", humanize.Comma(c.Window), span)
	}
	return fmt.Sprintf("%s %s, against %s simulated (p = %.2g)",
		humanize.Commaf(class.Observed), what, humanize.Commaf(math.Round(10*class.Simulated)/10), c.P)
}

// Verdict says in a sentence or two what the outcome means for the estimates.
func (r *Result) Verdict() string {
	switch r.Status {
	case Skipped:
		return "The model check was skipped: " + r.Reason + "."
	case Failed:
		return "The model check FAILED: the data do not look like simulations of the fitted model. " +
			"The estimates may be off by more than their intervals, which assume the model."
	}
	return fmt.Sprintf("The model check passed: it cannot tell the data from simulations of the fitted model (p = %.2g; it fails at %g).", r.P, Level)
}

// Failures has a line for each curve that failed.
func (r *Result) Failures(populations []string) (lines []string) {
	for i := range r.Curves {
		if c := &r.Curves[i]; c.Failed() {
			lines = append(lines, c.Title(populations)+": "+c.Finding()+".")
		}
	}
	return lines
}

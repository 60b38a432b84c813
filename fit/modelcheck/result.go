package modelcheck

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

// The statistics. All count only called sites, and no difference in the dead time of another.
const (
	// Spacing is the distance from one difference to the next, dead time included.
	Spacing Statistic = "spacing"
	// Windows is the number of differences in a window.
	Windows Statistic = "windowed_divergence"
	// Patterns is the [align.Pattern] of a triple's site. For the others, any but Alike is a difference.
	Patterns Statistic = "site_pattern"
)

// Result is the outcome of all the checks on one fit.
type Result struct {
	Status Status `json:"status"`
	// Reason is for whoever skipped them to say why.
	Reason string `json:"reason,omitempty"`
	// P is the least of the curves' p-values.
	P float64 `json:"p_value,omitempty"`
	// Regions and CalledSites, summed over pairs, tell how much of the data was checked.
	Regions     int     `json:"regions,omitempty"`
	CalledSites int64   `json:"called_sites,omitempty"`
	Replicas    int     `json:"replicas,omitempty"`
	Curves      []Curve `json:"curves,omitempty"`
}

// Curve is the first of a statistic. It is nil if there is none, or no result.
func (r *Result) Curve(of Statistic) *Curve {
	for i := 0; r != nil && i < len(r.Curves); i++ {
		if r.Curves[i].Statistic == of {
			return &r.Curves[i]
		}
	}
	return nil
}

// Curve is the distribution of one statistic over the pairs of one kind.
type Curve struct {
	Statistic Statistic `json:"statistic"`
	// Populations are counted from 0.
	Populations [2]int `json:"populations"`
	// Triple means that the curve is of all three populations instead.
	Triple bool `json:"triple,omitempty"`
	// Window is in called bases, without those in a dead time.
	Window int64 `json:"window,omitempty"`
	// DeadTime is the number of bases that are passed over after each difference, in data and simulations alike.
	DeadTime int64 `json:"dead_time,omitempty"`
	// P allows for all the classes of all the curves.
	P float64 `json:"p_value"`
	// Worst is the class that is furthest out, counted from 0.
	Worst   int     `json:"worst_class"`
	Classes []Class `json:"classes"`
	// Misfit is nil if no class is known well enough.
	Misfit *Misfit `json:"misfit,omitempty"`
	// Barren, for spacings, is the share of called sites in runs without a difference that reach the last class.
	Barren *Summary `json:"barren_share,omitempty"`
	// Spread, for windows, is the coefficient of variation of the divergence among regions.
	Spread *Summary `json:"regional_spread,omitempty"`
}

// Summary is a number for the data, beside its mean in the simulations. No test rests on it.
type Summary struct {
	Observed  float64 `json:"observed"`
	Simulated float64 `json:"simulated"`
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

// Misplaced is the size of the misfit: the share of the observed values that would have to change class
// for the curve to have the shape of its simulations. Chance alone misplaces some.
func (c *Curve) Misplaced() float64 {
	observed, simulated := totals(c.Classes)
	if observed == 0 || simulated == 0 {
		return 0
	}
	share := 0.0
	for _, class := range c.Classes {
		share += max(class.Observed/observed-class.Simulated/simulated, 0)
	}
	return share
}

func totals(classes []Class) (observed, simulated float64) {
	for _, class := range classes {
		observed += class.Observed
		simulated += class.Simulated
	}
	return observed, simulated
}

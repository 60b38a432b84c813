package fit

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
)

// Separation says when two sampled populations came apart.
type Separation struct {
	Populations [2]int `json:"populations"`
	// Time names the estimate of when their shared ancestry reaches a half, and the others when it reaches those shares.
	Time          string `json:"time"`
	Quarter       string `json:"quarter"`
	ThreeQuarters string `json:"three_quarters"`
	// Seen is false if the data cannot tell the two from one population.
	Seen bool `json:"seen"`
}

// separationTime is a derived quantity of any model.
type separationTime struct {
	name        string
	populations [2]int
	share       float64
}

func (t separationTime) in(history demography.Demography) float64 {
	return history.SeparationTime(t.populations[0], t.populations[1], t.share)
}

func (s Separation) times() []separationTime {
	return []separationTime{{s.Time, s.Populations, 0.5}, {s.Quarter, s.Populations, 0.25}, {s.ThreeQuarters, s.Populations, 0.75}}
}

// sampled counts the populations of a history that are no ghosts.
func sampled(model *demography.Model, history demography.Demography) int {
	if named := len(model.Populations); named > 0 {
		return min(history.Epochs[0].Populations(), named)
	}
	return history.Epochs[0].Populations()
}

var plainName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)

// listSeparations names the times of each two sampled populations. With three, the names end
// in those of the pair, or in its numbers unless all the names are plain words.
func listSeparations(s *space, data *align.Dataset) (all []Separation) {
	count := sampled(s.model, s.history(s.start()))
	names := s.model.Populations
	if len(names) < count {
		names = data.Populations
	}
	if len(names) < count || slices.ContainsFunc(names, func(name string) bool { return !plainName.MatchString(name) }) {
		names = []string{"1", "2", "3"}
	}
	for a := range count {
		for b := a + 1; b < count; b++ {
			name := func(stem string) string {
				if count > 2 {
					stem = fmt.Sprintf("%s_%s_%s", stem, names[a], names[b])
				}
				return unclaimedName(s.model, stem)
			}
			all = append(all, Separation{
				Populations: [2]int{a, b}, Seen: true,
				Time: name("separation_time"), Quarter: name("separation_time_25"), ThreeQuarters: name("separation_time_75"),
			})
		}
	}
	return all
}

// unclaimedName gives way to a model's own names.
func unclaimedName(model *demography.Model, name string) string {
	taken := model.Names()
	for _, d := range model.Derived {
		taken = append(taken, d.Name)
	}
	for slices.Contains(taken, name) {
		name += "_derived"
	}
	return name
}

// historyQuantity is a derived quantity of any model, which follows from its history.
type historyQuantity struct {
	demography.Parameter
	in     func(demography.Demography) float64
	limits search.Bound
}

// ofHistory lists the separation times, and then for three populations the discordant share.
func (s *space) ofHistory() (all []historyQuantity) {
	low, high := conceivable(demography.Time, s.meanTime)
	for _, separation := range s.separations {
		for _, t := range separation.times() {
			all = append(all, historyQuantity{demography.Parameter{Name: t.name, Kind: demography.Time}, t.in, search.Bound{Low: low, High: high, Log: true}})
		}
	}
	if len(s.separations) > 1 {
		share := demography.Parameter{Name: unclaimedName(s.model, DiscordantShare), Kind: demography.Proportion}
		all = append(all, historyQuantity{share, discordantShare, search.Bound{High: 1}})
	}
	return all
}

// historyQuantities follow the model's derived quantities among the estimates. They
// have no operands, since which parameters they depend on changes from point to point.
func (s *space) historyQuantities() (all []quantity) {
	for i, q := range s.ofHistory() {
		at := func(point []float64) float64 { return q.in(s.history(point)) }
		all = append(all, quantity{index: len(s.parameters) + len(s.model.Derived) + i, at: at, limits: q.limits})
	}
	return all
}

// placementError allows for a smooth model's epochs, in the logarithm of a separation time. With classes
// the likelihood can have a peak for each of two neighbouring epochs, which no curvature shows.
func placementError(g demography.Genome) float64 {
	if g.HasClasses() {
		return 0.11
	}
	return 0.05
}

// separationInterval starts from a standard error. Where the time is that
// of a named event at every allowed point, it trusts what was found for that.
func (s *space) separationInterval(q quantity, c correction, found intervals, standardError float64) (i Interval, profiled bool) {
	value, elsewhere := found.estimates[q.index].Value, q.atEach(found.allowed)
	for _, event := range slices.Concat(s.freeQuantities(), s.derivedQuantities()) {
		e := found.estimates[event.index]
		if e.Kind == demography.Time && e.Value == value && slices.Equal(event.atEach(found.allowed), elsewhere) {
			return *e.Interval, e.FromProfile
		}
	}
	if s.model.IsSmooth() {
		standardError = math.Hypot(standardError, placementError(s.history(c.point).Genome)*value)
	}
	i = Interval{Low: value, High: value}
	if value > 0 {
		i = wald(value, standardError, c.df, q.limits, false)
	}
	return i.holding(elsewhere...), false
}

// crossings gives the furthest times, on either side of an estimate, up to which a band keeps holding a share.
// A slope cannot tell that a level stretch of the curve lies so near the share that it may cross anywhere.
// The band allows for a change being a step off, so the outermost steps do not count.
func crossings(steps []Step, share, estimate float64) (earliest, latest float64) {
	holds := func(i int) bool {
		return i >= 0 && i < len(steps) && steps[i].Informed && steps[i].Low < share && share < steps[i].High
	}
	at := slices.IndexFunc(steps, func(step Step) bool { return step.End > estimate })
	earliest, latest = estimate, estimate
	for i := at - 1; holds(i); i-- {
		earliest = steps[i].End
	}
	for i := at + 1; at >= 0 && holds(i); i++ {
		latest = steps[i].Start
	}
	return earliest, latest
}

// judgeSeparations marks those that the data do not show, and opens their intervals down to 0. Under smoothing an
// interval need not reach 0 by itself, so the bands must also show the populations apart at a time that the data inform.
func (s *space) judgeSeparations(estimates []Estimate, curves []Curve) []Separation {
	judged := slices.Clone(s.separations)
	for i, separation := range judged {
		e := named(estimates, separation.Time)
		shared := stepsOf(curves, SharedAncestryCurve, separation.Populations[0], separation.Populations[1])
		// The first step starts at the present, when any two samples are apart.
		apart := slices.ContainsFunc(shared[1:], func(step Step) bool { return step.Informed && step.High < demography.Mixed })
		known := e.Interval.Low == e.Interval.High
		judged[i].Seen = e.Interval.Low > 0 && (apart || known || len(s.model.Penalty) == 0)
		if judged[i].Seen {
			for _, t := range separation.times() {
				if s.model.IsSmooth() {
					e := named(estimates, t.name)
					e.Interval = new(e.Interval.holding(crossings(shared, t.share, e.Value)))
				}
			}
			continue
		}
		for _, t := range separation.times() {
			e := named(estimates, t.name)
			e.Interval = &Interval{High: e.Interval.High, OpenBelow: true, OpenAbove: e.Interval.OpenAbove}
		}
	}
	return judged
}

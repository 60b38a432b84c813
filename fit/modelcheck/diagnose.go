package modelcheck

import (
	"cmp"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/align"
)

// Cause is a likely reason for a failure.
type Cause string

// The causes.
const (
	// Clusters are differences that lie closer together than mutations fall, as miscalls and misalignments do.
	Clusters Cause = "clustered_differences"
	// Paralogues are short stretches with far too many differences.
	Paralogues Cause = "paralogues"
	// IdenticalRuns are long stretches without a difference, from inbreeding or gaps that lack a mask.
	IdenticalRuns Cause = "identical_runs"
	// UnevenRates means that mutation, recombination or selection differ between regions.
	UnevenRates Cause = "uneven_rates"
	// SizeChange is one that the model lacks.
	SizeChange Cause = "size_change"
	// GeneFlow is any that the model lacks.
	GeneFlow Cause = "gene_flow"
	// Introgression is gene flow between two of a triple that are not sisters, which then share too many mutations.
	Introgression Cause = "introgression"
)

// Freedom says what the fitted model could adapt to.
type Freedom struct {
	// Sizes means that they follow smooth curves, and Flow that some gene flow was fitted.
	Sizes, Flow bool
	// Tracts means that its identical stretches keep as many differences as they may, and so can stand in for migrants' tracts.
	Tracts bool
}

// Diagnose names the likely causes of a failure from its pattern, the one to attend to first.
// It names none if the check did not fail, or if no pattern stands out.
// It names both SizeChange and GeneFlow only if the pairs cannot tell them apart.
func (r *Result) Diagnose(model Freedom) []Cause {
	const (
		// No wrong history that was tried spread the regions over 1.5 times as widely as its simulations.
		clearSpread, slightSpread = 1.7, 1.2
		// Artefacts and uneven rates misplaced under this share of windows.
		largeMisfit = 0.1
	)
	if r.Status != Failed {
		return nil
	}
	pairs := r.byKind()
	// Identical runs bend the fitted history so far that nothing else can be read.
	// But gene flow that the model lacks leaves some within the populations.
	flow := slices.ContainsFunc(pairs, func(k kindCurves) bool { return k.leansRecent() && !k.hasIdenticalRuns() })
	if !flow && slices.ContainsFunc(pairs, kindCurves.hasIdenticalRuns) {
		return []Cause{IdenticalRuns}
	}
	var causes []Cause
	if r.spreadRatio() >= clearSpread {
		causes = append(causes, UnevenRates)
	} else if slices.ContainsFunc(pairs, kindCurves.hasDenseWindows) {
		causes = append(causes, Paralogues)
	}
	if hasClusters(pairs) {
		causes = append(causes, Clusters)
	}
	// A triple's history shows in its patterns. Its windows are too short to tell of sizes.
	if patterns := r.Curve(Patterns); patterns != nil {
		if patterns.isLopsided() {
			return slices.Insert(causes, 0, Introgression)
		} else if len(causes) == 0 {
			return []Cause{UnevenRates}
		}
		return causes
	}
	large := slices.ContainsFunc(pairs, func(k kindCurves) bool { return k.failed() && k.windows.Misplaced() >= largeMisfit })
	if len(causes) == 0 || large {
		causes = append(historyCauses(pairs, model), causes...)
	}
	if len(causes) == 0 && r.spreadRatio() >= slightSpread {
		causes = append(causes, UnevenRates)
	}
	return causes
}

// historyCauses blames the model. Gene flow that it lacks bends the fitted sizes too, and so comes first.
func historyCauses(pairs []kindCurves, model Freedom) []Cause {
	var hasWithin, hasBetween, withinFailed, betweenFailed bool
	for _, k := range pairs {
		hasWithin = hasWithin || k.within()
		hasBetween = hasBetween || !k.within()
		withinFailed = withinFailed || k.within() && k.failed()
		betweenFailed = betweenFailed || !k.within() && k.failed()
	}
	switch {
	case slices.ContainsFunc(pairs, kindCurves.leansRecent) && (!model.Flow || model.Sizes):
		return []Cause{GeneFlow}
	case betweenFailed && hasWithin && !withinFailed && !model.Flow:
		return []Cause{GeneFlow}
	case len(pairs) > 1 && !hasBetween && !model.Flow && !model.Sizes:
		// Within a population, migrants change the rate of coalescence just as another size would.
		return []Cause{SizeChange, GeneFlow}
	case !model.Sizes:
		return []Cause{SizeChange}
	case model.Tracts && hasBetween && !model.Flow:
		return []Cause{GeneFlow}
	}
	return nil
}

// isLopsided compares the two rarer patterns in which two of a triple share a mutation. Uneven rates change both alike.
func (c *Curve) isLopsided() bool {
	shared := slices.Clone(c.Classes[align.Shared-align.Private : align.Unpolarised-align.Private])
	slices.SortFunc(shared, func(a, b Class) int { return cmp.Compare(a.Simulated, b.Simulated) })
	a, b := shared[0], shared[1]
	return exceeds(a.Observed, a.Simulated*ratio(b), 1) || exceeds(b.Observed, b.Simulated*ratio(a), 1)
}

// kindCurves are the two curves of one kind of pair.
type kindCurves struct{ spacings, windows *Curve }

func (r *Result) byKind() (pairs []kindCurves) {
	for i := 0; i+1 < len(r.Curves); i += 2 {
		pairs = append(pairs, kindCurves{&r.Curves[i], &r.Curves[i+1]})
	}
	return pairs
}

func (k kindCurves) within() bool { return k.windows.Populations[0] == k.windows.Populations[1] }

func (k kindCurves) failed() bool { return k.spacings.Failed() || k.windows.Failed() }

// hasIdenticalRuns looks for too many empty windows that lie in a few long runs.
// A bottleneck or gene flow adds runs of every length, and nearly empty windows too.
func (k kindCurves) hasIdenticalRuns() bool {
	const (
		leastShare = 0.005
		leastRatio = 1.7
	)
	barren, empty := k.spacings.Barren, k.windows.Classes[0]
	if !k.failed() || barren == nil {
		return false
	}
	observed, _ := totals(k.windows.Classes)
	// A fit can collapse until it has such runs too. But every history puts more sites into the two classes before.
	shorter := 0.0
	for _, class := range k.spacings.Classes[max(len(k.spacings.Classes)-3, 0) : len(k.spacings.Classes)-1] {
		shorter += class.Observed * float64(class.From) * math.Sqrt2
	}
	if barren.Observed >= leastShare && barren.Observed*observed*float64(k.windows.Window) > 3*shorter {
		return true
	}
	excess := barren.Observed - barren.Simulated
	return excess >= leastShare && barren.Observed >= 2*barren.Simulated &&
		2*excess*observed >= empty.Observed-empty.Simulated &&
		ratio(empty) >= leastRatio*ratio(k.windows.Classes[1])
}

// hasDenseWindows looks for an excess in the last class alone. A larger ancestor raises the classes before it too.
func (k kindCurves) hasDenseWindows() bool {
	last := len(k.windows.Classes) - 1
	dense, before := k.windows.Classes[last], ratio(k.windows.Classes[last-2:last]...)
	if k.windows.Worst == last {
		return k.windows.Failed() && ratio(dense) >= 2*max(before, 1)
	}
	// The fit may have widened the whole curve to make room for them.
	return k.windows.Failed() && before < 1 && exceeds(dense.Observed, dense.Simulated, 5)
}

// leansRecent looks, between populations, for coalescences nearer to the present than the model allows. They show as
// too many long spacings, or as too many windows of low divergence and too few of high.
func (k kindCurves) leansRecent() bool {
	const (
		longClasses = 3
		manyMore    = 2
		more, fewer = 1.3, 0.8
	)
	if k.within() {
		return false
	}
	spacings := k.spacings.Classes
	for first := max(len(spacings)-longClasses, 0); first < len(spacings); first++ {
		if observed, simulated := totals(spacings[first:]); exceeds(observed, simulated, manyMore) {
			return true
		}
	}
	backwards := slices.Clone(k.windows.Classes)
	slices.Reverse(backwards)
	return k.failed() && tailRatio(k.windows.Classes) >= more && tailRatio(backwards) <= fewer
}

// tailRatio is the ratio of as many of the first classes as should hold half a per cent of all values.
func tailRatio(classes []Class) float64 {
	const share = 0.005
	_, all := totals(classes)
	for count := 1; count < len(classes); count++ {
		if _, simulated := totals(classes[:count]); simulated >= share*all {
			return ratio(classes[:count]...)
		}
	}
	return 1
}

// hasClusters compares the shortest spacings with the next two classes. A history
// changes all three alike, since they are far shorter than a genealogy. A dead time hides
// the clusters that it covers, and may leave no classes that are short enough.
func hasClusters(pairs []kindCurves) bool {
	const leastRatio = 1.08
	var observed, expected float64
	for _, k := range pairs {
		if classes := k.spacings.Classes; len(classes) >= 3 && k.keepsShortSpacings() {
			observed += classes[0].Observed
			expected += classes[0].Simulated * ratio(classes[1:3]...)
		}
	}
	return exceeds(observed, expected, leastRatio)
}

// keepsShortSpacings reports whether, after any dead time, three classes end by a quarter of the mean spacing.
func (k kindCurves) keepsShortSpacings() bool {
	classes, mean := k.spacings.Classes, k.windows.Window/windowDifferences
	return k.spacings.DeadTime == 0 || len(classes) > 3 && classes[3].From <= mean/4
}

// exceeds reports whether a count is some factor above another, and not by chance.
func exceeds(observed, expected, factor float64) bool {
	// The noise is taken as Poisson's, which is too little for pairs that share haplotypes.
	const deviations = 4.5
	return observed >= factor*expected && observed-expected > deviations*math.Sqrt(observed+expected)
}

// spreadRatio is that of the kind of pair whose genealogies vary least, and so hide least.
// It is 1 if the regions are too few to tell, or the excess is too small to matter.
func (r *Result) spreadRatio() float64 {
	const (
		leastRegions = 20
		leastExcess  = 0.06 // as a coefficient of variation of its own
	)
	var least *Summary
	for i := range r.Curves {
		spread := r.Curves[i].Spread
		if spread != nil && spread.Simulated > 0 && (least == nil || spread.Simulated < least.Simulated) {
			least = spread
		}
	}
	if least == nil || r.Regions < leastRegions || least.Observed < math.Hypot(least.Simulated, leastExcess) {
		return 1
	}
	return least.Observed / least.Simulated
}

// ratio is observed over simulated. One more of each keeps it finite, and near 1 for classes that are nearly empty.
func ratio(classes ...Class) float64 {
	observed, simulated := totals(classes)
	return (observed + 1) / (simulated + 1)
}

package aml

import "slices"

// Thinned is a cheaper way to simulate summaries that are sums or means over
// many independent parts, such as loci: one part in Factor stands for them all.
// The quasi-likelihood has the same maximum for such summaries as for whole ones.
type Thinned struct {
	// Runner gives summaries with the mean of whole ones, and Factor times their covariance.
	Runner Runner
	// Factor turns thinning on if it is above 1. The Monte Carlo error grows with its root.
	Factor int
}

func (t Thinned) isOn() bool { return t.Factor > 1 }

// thinnedIsEnough reports whether thinned summaries led the runs to a clear
// maximum. If not, whole ones still may.
func thinnedIsEnough(runs []*chain) bool {
	return slices.ContainsFunc(runs, func(c *chain) bool { return c.converged && !c.weak })
}

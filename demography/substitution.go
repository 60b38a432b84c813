package demography

import (
	"cmp"
	"math"
)

// SiteKind is a share of the sites, and how they mutate. Rates are relative to the mean over all sites.
type SiteKind struct {
	Share float64
	// Transversion is the rate of each of the two.
	Transition, Transversion float64
}

// SiteKinds lists the ordinary sites, and then the fast ones if there are any. Only triples tell them
// apart: an ideal genome, and any pair, follows Jukes and Cantor.
func (g Genome) SiteKinds() []SiteKind {
	kindOf := func(rate, bias float64) SiteKind {
		return SiteKind{Share: 1, Transition: rate * bias / (bias + 2), Transversion: rate / (bias + 2)}
	}
	extra := cmp.Or(g.FastRate, 1) - 1
	rate := 1 / (1 + g.FastShare*extra)
	ordinary, further := kindOf(rate, cmp.Or(g.TransitionBias, 1)), kindOf(rate*extra, cmp.Or(g.FastBias, 1))
	if g.FastShare*extra == 0 {
		return []SiteKind{ordinary}
	}
	ordinary.Share -= g.FastShare
	return []SiteKind{ordinary, {g.FastShare, ordinary.Transition + further.Transition, ordinary.Transversion + further.Transversion}}
}

// NeedsTriples reports whether a genome has kinds of site or lengths of tips, which pairs cannot tell of.
func (g Genome) NeedsTriples() bool {
	return g.TransitionBias != 0 || g.FastShare != 0 || g.FastRate != 0 || g.FastBias != 0 || g.TipB != 0 || g.TipC != 0
}

// Rate is that of any mutation.
func (k SiteKind) Rate() float64 { return k.Transition + 2*k.Transversion }

// Changes gives the chances that a branch leaves a base as it was, with its transition, and
// with either transversion. Changes that follow each other combine by the exclusive or of these indices.
func (k SiteKind) Changes(length float64) [4]float64 {
	transversion := -math.Expm1(-4*k.Transversion*length) / 4
	transition := -math.Expm1(-2*(k.Transition+k.Transversion)*length)/2 - transversion
	return [4]float64{1 - transition - 2*transversion, transition, transversion, transversion}
}

// Branches completes the genealogy of a triple to a tree of four.
type Branches struct {
	// Height is when the outgroup joins the three.
	Height float64
	extra  [MaxPopulations]float64
}

// Branches takes the share of sites at which the outgroup differs from the first haplotype, which must be under 3/4.
func (g Genome) Branches(outgroupDistance float64) (b Branches) {
	const mostSteps = 100
	kinds := g.SiteKinds()
	// The share is concave in the height, so Newton's steps rise to the answer.
	for range mostSteps {
		share, slope := 0.0, 0.0
		for _, k := range kinds {
			c := k.Changes(2 * b.Height)
			share += k.Share * (c[1] + 2*c[2])
			slope += 2 * k.Share * (k.Transition*(c[0]-c[1]) + 2*k.Transversion*(c[0]-c[2]))
		}
		next := b.Height + (outgroupDistance-share)/slope
		if !(next > b.Height) {
			break
		}
		b.Height = next
	}
	for i, ratio := range []float64{g.TipB, g.TipC} {
		b.extra[1+i] = (cmp.Or(ratio, 1) - 1) * b.Height
	}
	return b
}

// Tip is the length of a haplotype's own branch, if it coalesces at some time.
func (b Branches) Tip(haplotype int, time float64) float64 { return max(time+b.extra[haplotype], 0) }

// Outgroup is the length of the path from the root of the three, at some time, to the outgroup.
func (b Branches) Outgroup(root float64) float64 { return max(2*b.Height-root, root) }

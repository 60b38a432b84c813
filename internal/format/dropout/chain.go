package dropout

import (
	"math"
	"math/rand/v2"
)

// states allows for stretches in which neither, one or both of a pair's samples are poorly covered.
const states = 3

type perState [states]float64

// draw picks a state by these probabilities.
func (p *perState) draw(random *rand.Rand) (state int) {
	for u := random.Float64() - p[0]; u > 0 && state < states-1; u -= p[state] {
		state++
	}
	return state
}

// chain is the model of the losses. At changeRate per base, it draws its state afresh by the weights.
type chain struct {
	// even means that the losses show no patches, so that one state will do.
	even       bool
	changeRate float64
	weights    perState
	shares     perState
}

// fitChain maximises the likelihood by expectation and maximisation, and by Newton steps in the rate.
func fitChain(sample []observation) chain {
	const rounds, iterations = 3, 4
	var lost, span float64
	for _, site := range sample {
		if site.lost {
			lost++
		}
		if !math.IsInf(site.distance, 1) {
			span += site.distance
		}
	}
	share := lost / float64(len(sample))
	if !showsPatches(sample, share) {
		return chain{even: true}
	}
	filtered := make([]step, len(sample))
	c := bestStart(filtered, sample, share)
	for range rounds {
		for range iterations {
			c.filter(filtered, sample)
			c.improve(filtered, sample, span)
		}
		c.improveRate(filtered, sample)
	}
	return c
}

// improveRate takes a Newton step in the rate's logarithm. Where patches are shorter than the spacing of the sites, the
// iterations hardly move it. Alone they leave those of 100 bases half too long, and a recent split 3% too high.
func (c *chain) improveRate(steps []step, sites []observation) {
	const width, mostWidths = 0.25, 3
	at := func(widths float64) float64 {
		moved := *c
		moved.changeRate *= math.Exp(width * widths)
		return moved.filter(steps, sites)
	}
	below, here, above := at(-1), at(0), at(1)
	if curvature := 2*here - below - above; curvature > 0 {
		widths := (above - below) / (2 * curvature)
		c.changeRate *= math.Exp(width * max(-mostWidths, min(widths, mostWidths)))
	}
}

// bestStart tries whole and partial patches of every length, since the iterations change the length only slowly.
func bestStart(steps []step, sample []observation, share float64) (best chain) {
	const shortest, longest = 40, 1e6
	highest := math.Inf(-1)
	for _, partial := range []float64{0.05, 0.8} {
		for length := float64(shortest); length <= longest; length *= 2.5 {
			c := chain{
				changeRate: 1 / length,
				weights:    perState{(1 - partial) * (1 - share), partial, (1 - partial) * share},
				shares:     perState{share / 100, share, 1 - (1-share)/100},
			}
			if logLikelihood := c.filter(steps, sample[:min(len(sample), batchSize)]); logLikelihood > highest {
				best, highest = c, logLikelihood
			}
		}
	}
	return best
}

// showsPatches reports whether the losses of nearby sites are correlated, by over three standard errors.
func showsPatches(sample []observation, share float64) bool {
	const memory = 0.75
	var recent, sum, squares float64
	for _, site := range sample {
		if math.IsInf(site.distance, 1) {
			recent = 0
		}
		residual := -share
		if site.lost {
			residual++
		}
		sum += residual * recent
		squares += recent * recent
		recent = memory*recent + residual
	}
	return sum > 3*math.Sqrt(squares*share*(1-share))
}

// step is the forward pass at one site.
type step struct {
	// stay is the chance of no change since the site before.
	stay float64
	// state is the chance of each, given the sites up to this one.
	state perState
}

// filter is the forward pass. It gives the log-likelihood.
func (c *chain) filter(steps []step, sites []observation) (logLikelihood float64) {
	previous, likelihood := c.weights, 1.0
	for i, site := range sites {
		s := &steps[i]
		s.stay = math.Exp(-c.changeRate * site.distance)
		total := 0.0
		for k, share := range c.shares {
			if !site.lost {
				share = 1 - share
			}
			s.state[k] = (s.stay*previous[k] + (1-s.stay)*c.weights[k]) * share
			total += s.state[k]
		}
		for k := range s.state {
			s.state[k] /= total
		}
		previous = s.state
		likelihood *= total
		if likelihood < 1e-100 {
			logLikelihood += math.Log(likelihood)
			likelihood = 1
		}
	}
	return logLikelihood + math.Log(likelihood)
}

// stayed is the chance that a site's state is that of the site before by there having been no change.
func (c *chain) stayed(steps []step, i, state int) float64 {
	before := c.weights[state]
	if i > 0 {
		before = steps[i-1].state[state]
	}
	stay := steps[i].stay
	return stay * before / (stay*before + (1-stay)*c.weights[state])
}

// improve smooths the filtered states, and takes the parameters that they expect.
func (c *chain) improve(steps []step, sites []observation, span float64) {
	// A trace of every outcome keeps each probability above zero.
	const trace = 1e-3
	var visits, lost, arrivals perState
	changes, allArrivals := trace, states*trace
	smoothed := steps[len(steps)-1].state
	for i := len(steps) - 1; i >= 0; i-- {
		changed := 0.0
		for k, p := range smoothed {
			visits[k] += p
			if sites[i].lost {
				lost[k] += p
			}
			smoothed[k] = p * c.stayed(steps, i, k)
			arrivals[k] += p - smoothed[k]
			changed += p - smoothed[k]
		}
		allArrivals += changed
		if !math.IsInf(sites[i].distance, 1) {
			changes += changed * c.changeRate * sites[i].distance / (1 - steps[i].stay + 1e-300)
		}
		for k := 0; k < states && i > 0; k++ {
			smoothed[k] += changed * steps[i-1].state[k]
		}
	}
	c.changeRate = changes / span
	for k := range states {
		c.weights[k] = (arrivals[k] + trace) / allArrivals
		c.shares[k] = (lost[k] + trace) / (visits[k] + 2*trace)
	}
}

// drawnState is a site's, and whether it was drawn afresh since the site before.
type drawnState struct {
	state   int
	changed bool
}

// draw appends one path from the posterior.
func (c *chain) draw(path []drawnState, sites []observation, random *rand.Rand) []drawnState {
	path = append(path, make([]drawnState, len(sites))...)
	if c.even {
		return path
	}
	steps := make([]step, len(sites))
	c.filter(steps, sites)
	next := drawnState{changed: true}
	for i := len(sites) - 1; i >= 0; i-- {
		if next.changed {
			next.state = steps[i].state.draw(random)
		}
		next.changed = random.Float64() >= c.stayed(steps, i, next.state)
		path[i] = next
	}
	return path
}

// adjust gives the share of each state, and their mean, in one batch. So the
// shares follow slow trends, and owe nothing to the sites on which the chain was fitted.
func (c *chain) adjust(sites []observation, path []drawnState) (shares perState, mean float64) {
	var visits, lost perState
	for i, site := range sites {
		visits[path[i].state]++
		if site.lost {
			lost[path[i].state]++
			mean++
		}
	}
	mean /= float64(len(sites))
	if c.even {
		return perState{mean}, mean
	}
	// The chain's own share counts as this many sites, which steadies that of a rare state.
	const prior = 100
	for k := range shares {
		shares[k] = (lost[k] + prior*c.shares[k]) / (visits[k] + prior)
	}
	return shares, mean
}

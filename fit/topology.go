package fit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
	"github.com/coalswarm/coalswarm/likelihood"
)

// tripleGrid refuses more intervals than leave a model with gene flow about 200 states.
func tripleGrid(model *demography.Model, history demography.Demography, given likelihood.Options) (likelihood.Options, error) {
	const mostIntervals = 16
	grid := likelihood.Options{Grid: cmp.Or(given.Grid, likelihood.GridAuto), States: given.TripleStatesFor(history)}
	switch {
	case grid.Grid != likelihood.GridAuto:
		return grid, fmt.Errorf("three populations with an outgroup have only the grid auto, not %s", grid.Grid)
	case given.States > mostIntervals:
		return grid, fmt.Errorf("for three populations with an outgroup the states count time intervals, of which %d are the most", mostIntervals)
	case grid.States > mostIntervals || adapts(model):
		return grid, fmt.Errorf("model %s has too many epochs for three populations with an outgroup, which allow %d time intervals; "+
			"choose constant sizes, or leave out the outgroup", model.Name, mostIntervals)
	}
	return grid, nil
}

// DiscordantShare names the estimate, for three sampled populations, of the share of the genome whose tree is not the commonest.
const DiscordantShare = "discordant_share"

// discordantShare averages over the classes of Ne. It is 0 if the three may never meet.
func discordantShare(history demography.Demography) float64 {
	classes := []demography.Class{{Weight: 1, Size: 1}}
	if history.Genome.SizeSpread > 0 {
		all := history.Genome.Classes()
		classes = all[:]
	}
	shares := make([]float64, ctmc.Topologies)
	for _, class := range classes {
		own, err := ctmc.TopologyShares(history.InClass(class).Stepped())
		if err != nil {
			return 0
		}
		floats.AddScaled(shares, class.Weight, own[:])
	}
	slices.Sort(shares)
	return shares[0] + shares[1]
}

// commonestTopology reports false if there is none, as when three populations split at once.
func commonestTopology(history demography.Demography) (ctmc.Topology, bool) {
	const rounding = 1e-9
	shares, err := ctmc.TopologyShares(history.Stepped())
	commonest, sorted := floats.MaxIdx(shares[:]), slices.Sorted(slices.Values(shares[:]))
	return ctmc.Topology(commonest), err == nil && sorted[2]-sorted[1] > rounding
}

// Contrast compares how many mutations two pairs of a triple share.
type Contrast struct {
	// Pairs holds the populations of each, and Counts the sites at which only that pair lacks the outgroup's base.
	Pairs  [2][2]int `json:"pairs"`
	Counts [2]int64  `json:"counts"`
	// Value is their difference over their sum. Its standard error is from a jackknife over so many blocks.
	Value         float64 `json:"value"`
	StandardError float64 `json:"standard_error"`
	Blocks        int     `json:"blocks"`
}

// PattersonsD is the contrast of the two pairs that are not sisters in a history. It is nil unless the data have triples.
func PattersonsD(data *align.Dataset, history demography.Demography) *Contrast {
	if data = data.OfTriples(); !data.HoldsTriples() {
		return nil
	}
	sisters, _ := commonestTopology(history)
	others := slices.DeleteFunc([]ctmc.Topology{2, 1, 0}, func(t ctmc.Topology) bool { return t == sisters })
	return new(contrastOf(patternsByStretch(data), others[0], others[1]))
}

// patternsByStretch cuts each triple into equal parts, of a megabase or more if that leaves enough.
func patternsByStretch(data *align.Dataset) []align.PatternCounts {
	const bases, fewest, most = 1_000_000, 20, 200
	stretches := make([]align.PatternCounts, min(max(data.Tracks[0].Counts().Called()/bases, fewest), most))
	for _, track := range data.Tracks {
		called, each := int64(0), track.Counts().Called()/int64(len(stretches))+1
		for i := range track.Blocks {
			for gap := range track.Blocks[i].Gaps() {
				if called += gap.Same; gap.Missing == 0 {
					stretches[called/each][gap.Pattern]++
					called++
				}
			}
			called += track.Blocks[i].Tail()
		}
	}
	return stretches
}

func contrastOf(stretches []align.PatternCounts, first, second ctmc.Topology) Contrast {
	c := Contrast{Blocks: len(stretches)}
	var patterns [2]align.Pattern
	for i, topology := range []ctmc.Topology{first, second} {
		c.Pairs[i][0], c.Pairs[i][1] = topology.Sisters()
		patterns[i] = align.Shared + align.Pattern(topology.Odd())
		for _, counts := range stretches {
			c.Counts[i] += counts[patterns[i]]
		}
	}
	without := func(left align.PatternCounts) float64 {
		a, b := c.Counts[0]-left[patterns[0]], c.Counts[1]-left[patterns[1]]
		return float64(a-b) / float64(max(a+b, 1))
	}
	var values []float64
	for _, counts := range stretches {
		values = append(values, without(counts))
	}
	c.Value, c.StandardError = without(align.PatternCounts{}), math.Sqrt(float64(c.Blocks-1)*stat.PopVariance(values, nil))
	return c
}

// TreeError means that the site patterns contradict the tree of a model without gene flow.
type TreeError struct {
	Model string
	// Contrast has the pair that the data join first, and then the model's.
	Contrast
	// Names has the name of each population, and Haplotypes those of the first triple.
	Names, Haplotypes [3]string
}

func (e *TreeError) Error() string {
	tree := func(names [3]string, sisters [2]int) string {
		return fmt.Sprintf("((%s,%s),%s)", names[sisters[0]], names[sisters[1]], names[3-sisters[0]-sisters[1]])
	}
	found, assumed := e.Pairs[0], e.Pairs[1]
	return fmt.Sprintf("model %s has the tree %s, but the site patterns support %s: %s and %s share %d mutations, and %s and %s only %d",
		e.Model, tree(e.Haplotypes, assumed), tree(e.Haplotypes, found),
		e.Haplotypes[found[0]], e.Haplotypes[found[1]], e.Counts[0], e.Haplotypes[assumed[0]], e.Haplotypes[assumed[1]], e.Counts[1])
}

// Exchanged names the two populations whose samples must trade places.
func (e *TreeError) Exchanged() (a, b string) {
	odd := func(sisters [2]int) string { return e.Names[3-sisters[0]-sisters[1]] }
	return odd(e.Pairs[0]), odd(e.Pairs[1])
}

// checkTree refuses a model whose only way to fit the patterns is to lose its inner branch.
func (p *problem) checkTree() error {
	const clearly = 4 // standard errors
	history := p.space.history(p.space.start())
	assumed, resolved := commonestTopology(history)
	if !p.data.HoldsTriples() || p.data.Triples == nil || !resolved || hasGeneFlow(history) {
		return nil
	}
	stretches := patternsByStretch(p.data)
	err := &TreeError{Model: p.space.model.Name, Names: [3]string{"1", "2", "3"}, Haplotypes: p.data.Triples.Haplotypes[0]}
	copy(err.Names[:], p.data.Populations)
	for other := range ctmc.Topology(ctmc.Topologies) {
		c := contrastOf(stretches, other, assumed)
		poisson := 1 / math.Sqrt(float64(c.Counts[0]+c.Counts[1]))
		if c.Value > clearly*max(c.StandardError, poisson) && c.Value > err.Value {
			err.Contrast = c
		}
	}
	if err.Value == 0 {
		return nil
	}
	return err
}

func hasGeneFlow(history demography.Demography) bool {
	return slices.ContainsFunc(history.Epochs, func(e demography.Epoch) bool {
		return slices.ContainsFunc(slices.Concat(e.Migration...), func(rate float64) bool { return rate > 0 }) ||
			slices.ContainsFunc(slices.Concat(e.Origins...), func(share float64) bool { return 0 < share && share < 1 })
	})
}

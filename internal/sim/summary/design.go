package summary

import "github.com/coalswarm/coalswarm/internal/sim"

// Design is the shape of a data set and what is computed from it. Simulated
// data sets copy the design of the observed one.
type Design struct {
	// Haplotypes is the number sampled from each population.
	Haplotypes []int `json:"haplotypes"`
	// Statistics and Bins are the arguments of Tally.Select.
	Statistics []string `json:"statistics"`
	Bins       int      `json:"bins,omitempty"`
	Loci       []Locus  `json:"loci"`
	// Missing is a sample of Coverage.Missing over the callable sites, or empty
	// if every call was made. Each simulated site takes one at random.
	Missing []sim.Set `json:"missing,omitempty"`
	// Unpolarised is the share of sites whose ancestral allele is unknown.
	Unpolarised float64 `json:"unpolarised,omitempty"`
}

// Locus stands for some unlinked loci of one shape.
type Locus struct {
	Copies int `json:"copies"`
	// Callable holds the start and the end of each callable stretch in turn,
	// in bases from the first start.
	Callable []int64 `json:"callable"`
}

// Span is the distance from the first callable base to the end of the last.
func (l Locus) Span() int64 { return l.Callable[len(l.Callable)-1] }

// Sites is the number of callable bases.
func (l Locus) Sites() (sites int64) {
	for i := 1; i < len(l.Callable); i += 2 {
		sites += l.Callable[i] - l.Callable[i-1]
	}
	return sites
}

// Size returns the number of loci, and of their callable bases.
func (d *Design) Size() (loci int, sites int64) {
	for _, l := range d.Loci {
		loci, sites = loci+l.Copies, sites+int64(l.Copies)*l.Sites()
	}
	return loci, sites
}

// Tally returns an empty tally of the design's statistics.
func (d *Design) Tally() (*Tally, error) {
	t, err := New(d.Haplotypes)
	for i := 0; i < len(d.Statistics) && err == nil; i++ {
		err = t.Select(d.Statistics[i], d.Bins)
	}
	return t, err
}

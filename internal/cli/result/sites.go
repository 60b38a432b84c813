package result

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
)

// BinSize is the number of bases that each of Sites stands for.
func (r *Result) BinSize() int64 {
	if r.Audit == nil || len(r.Audit.Pairs) == 0 {
		return 1
	}
	return max(r.Audit.Pairs[0].BinSize, 1)
}

func (r *Result) pairs() int {
	if r.Audit == nil {
		return 1
	}
	return len(r.Audit.Pairs)
}

// DescribeData words the size of the fit's data.
func (r *Result) DescribeData() string {
	if r.Triples != nil {
		return r.Triples.Describe()
	}
	return DescribePairs(r.Sites, r.BinSize(), r.pairs(), r.Diploids)
}

// DiploidsOf counts those of phase-free data, and is otherwise 0.
func DiploidsOf(data *align.Dataset) int {
	if !data.PhaseFree() {
		return 0
	}
	return data.Genotypes.Diploids
}

// pairNoun calls the pairs diploids if that is all that they are.
func pairNoun(pairs, diploids int) string {
	if pairs == diploids {
		return "diploid"
	}
	return "pair"
}

// PairNoun is what to call each of the fit's pairs.
func (r *Result) PairNoun() string { return pairNoun(r.pairs(), r.Diploids) }

// DescribePairs words the size of a data set for one genome, given sites that are summed over its pairs.
func DescribePairs(sites align.Counts, binSize int64, pairs, diploids int) string {
	if pairs <= 1 {
		return DescribeSites(sites, binSize)
	}
	what := "sites"
	if binSize > 1 {
		what = fmt.Sprintf("bins of %d bases", binSize)
	}
	return fmt.Sprintf("%s called %s per genome, in %d %ss",
		humanize.Comma(audit.PerPair(sites, pairs).Called()), what, pairs, pairNoun(pairs, diploids))
}

// DescribeSites words the size of one pair.
func DescribeSites(sites align.Counts, binSize int64) string {
	called, different := humanize.Comma(sites.Called()), humanize.Comma(sites.Different)
	if binSize > 1 {
		return fmt.Sprintf("%s called bins of %d bases, %s of them with a difference", called, binSize, different)
	}
	return fmt.Sprintf("%s called sites with %s differences", called, different)
}

// describeKinds has a line for each kind of pair, if there are several pairs.
func (r *Result) describeKinds() (lines []string) {
	if r.pairs() <= 1 {
		return nil
	}
	state := "different"
	if r.pairs() == r.Diploids {
		state = "heterozygous"
	}
	for _, k := range r.Audit.Kinds(r.Populations) {
		lines = append(lines, fmt.Sprintf("%s: %s, %.3g%% %s", k.Name, english.Plural(k.Pairs, r.PairNoun(), ""), 100*k.Divergence(), state))
	}
	return lines
}

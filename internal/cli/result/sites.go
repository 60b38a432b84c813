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
func (r *Result) DescribeData() string { return DescribePairs(r.Sites, r.BinSize(), r.pairs()) }

// DescribePairs words the size of a data set for one genome, given sites that are summed over its pairs.
func DescribePairs(sites align.Counts, binSize int64, pairs int) string {
	if pairs <= 1 {
		return DescribeSites(sites, binSize)
	}
	what := "sites"
	if binSize > 1 {
		what = fmt.Sprintf("bins of %d bases", binSize)
	}
	return fmt.Sprintf("%s called %s per genome, in %d pairs", humanize.Comma(audit.PerPair(sites, pairs).Called()), what, pairs)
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
	for _, k := range r.Audit.Kinds(r.Populations) {
		lines = append(lines, fmt.Sprintf("%s: %s, %.3g%% different", k.Name, english.Plural(k.Pairs, "pair", ""), 100*k.Divergence()))
	}
	return lines
}

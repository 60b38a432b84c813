package audit

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Triples describes data of three populations and an outgroup.
type Triples struct {
	Outgroup   string      `json:"outgroup"`
	Haplotypes [][3]string `json:"haplotypes"`
	// Patterns counts the sites of each [align.Pattern], over all the triples.
	Patterns map[string]int64 `json:"site_patterns"`
}

// TriplesOf is nil for data without any.
func TriplesOf(data *align.Dataset) *Triples {
	if data.Triples == nil {
		return nil
	}
	t := &Triples{data.Triples.Outgroup, data.Triples.Haplotypes, map[string]int64{}}
	for pattern, count := range data.PatternCounts() {
		t.Patterns[align.Pattern(pattern).String()] = count
	}
	return t
}

// Describe words the size of the data.
func (t *Triples) Describe() string {
	var sites int64
	for _, count := range t.Patterns {
		sites += count
	}
	return fmt.Sprintf("%s called sites in %s, with the outgroup %s",
		humanize.Comma(sites), english.Plural(len(t.Haplotypes), "triple", ""), textio.Printable(t.Outgroup))
}

func (t *Triples) patternLine() string {
	var counts []string
	for p := align.Private; int(p) < align.Patterns; p++ {
		counts = append(counts, fmt.Sprint(p, " ", t.Patterns[p.String()]))
	}
	return "Site patterns, with the outgroup last: " + strings.Join(counts, ", ")
}

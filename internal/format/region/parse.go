package region

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

var isRange = regexp.MustCompile(`^(.+):([\d,]+)(-?)([\d,]*)$`)

// Parse reads regions as samtools does: "chr1", "chr1:1001-2000" or "chr1:1001-",
// counting from 1 with the end included. A text may list several, parted by commas.
func Parse(texts []string) (*Set, error) {
	set := &Set{Source: "--region"}
	for _, text := range texts {
		for _, item := range splitRegions(text) {
			contig, interval, err := parseRegion(item)
			if err != nil {
				return nil, fmt.Errorf("--region %q: %w", item, err)
			}
			set.add(contig, interval)
		}
	}
	set.tidy()
	return set, nil
}

var (
	endsInPosition = regexp.MustCompile(`:(?:[\d,]+-)?\d{1,3}(?:,\d{3})*$`)
	isDigitGroup   = regexp.MustCompile(`^\d{3}(?:$|-)`)
)

// splitRegions parts a list at its commas, except those within a position such as 1,000.
func splitRegions(text string) (items []string) {
	for part := range strings.SplitSeq(text, ",") {
		if last := len(items) - 1; last >= 0 && endsInPosition.MatchString(items[last]) && isDigitGroup.MatchString(part) {
			items[last] += "," + part
		} else {
			items = append(items, strings.TrimSpace(part))
		}
	}
	return items
}

func parseRegion(text string) (contig string, interval Interval, err error) {
	parts := isRange.FindStringSubmatch(text)
	switch {
	case text == "":
		return "", interval, errors.New("a region is a contig, or CONTIG:FIRST-LAST")
	case parts == nil:
		return text, Interval{0, Unbounded}, nil
	}
	number := func(what, digits string, least int64) (int64, error) {
		return textio.ParseCount(what, []byte(strings.ReplaceAll(digits, ",", "")), least)
	}
	first, err := number("first position", parts[2], 1)
	interval = Interval{first - 1, Unbounded}
	if err == nil && parts[4] != "" {
		interval.End, err = number("last position", parts[4], first)
	}
	return parts[1], interval, err
}

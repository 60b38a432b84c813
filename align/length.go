package align

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	lengthPattern = regexp.MustCompile(`^(\d*\.?\d+(?:e[+-]?\d+)?) *([kmg]?)(?:bp?)?$`)
	lengthUnits   = map[string]float64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9}
)

// ParseLength reads a whole number of bases up to MaxSites, such as "1Mb",
// "500kb", "2Gbp", "1e6" or "0". Letter case is ignored.
func ParseLength(text string) (int64, error) {
	parts := lengthPattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts == nil {
		return 0, fmt.Errorf("%q is not a length such as 1Mb, 500kb, 2Gbp or 1e6", text)
	}
	number, err := strconv.ParseFloat(parts[1], 64)
	bases := number * lengthUnits[parts[2]]
	if err != nil || bases > float64(MaxSites) {
		return 0, fmt.Errorf("length %q is above the limit of 2^40 bases", text)
	}
	// 1.1Mb is a whole number, though 1.1 * 1e6 is not quite.
	whole := math.Round(bases)
	if math.Abs(bases-whole) > 1e-15*bases {
		return 0, fmt.Errorf("length %q is not a whole number of bases", text)
	}
	return int64(whole), nil
}

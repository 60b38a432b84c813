package modelkit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/coalswarm/coalswarm/demography"
)

// PriorFamily finds a family by its name, in any letter case and with or without its hyphen.
func PriorFamily(name string) (family demography.PriorFamily, found bool) {
	bare := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	for _, family := range demography.PriorFamilies {
		if strings.EqualFold(bare(name), bare(string(family))) {
			return family, true
		}
	}
	return "", false
}

// NewPrior makes the prior of p from the numbers that a user wrote: a mean, or the ends of a range.
// The advice is that of CheckTyped.
func NewPrior(p demography.Parameter, family demography.PriorFamily, numbers []float64, advice string) (*demography.Prior, error) {
	prior := demography.Prior{Family: family}
	switch {
	case family == demography.Exponential && len(numbers) == 1:
		prior.Mean = numbers[0]
	case family == demography.Exponential:
		return nil, fmt.Errorf("%s: an exponential prior needs one number, its mean", p.Name)
	case len(numbers) == 2:
		prior.Low, prior.High = numbers[0], numbers[1]
	default:
		return nil, fmt.Errorf("%s: a %s prior needs two numbers, low and high", p.Name, family)
	}
	if err := prior.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", p.Name, err)
	}
	return &prior, CheckTyped(p, cmp.Or(prior.Mean, prior.High), advice)
}

package demes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/model/modelkit"
)

// parameters collects the numbers of a file as the walk meets them.
type parameters struct {
	list    []modelkit.Parameter
	indices map[any]int
	// sizes lists the parameters of each deme's sizes, from the present backwards.
	sizes map[*deme][]int
}

// fixed returns the parameter with a key, which it adds if it is new.
func (ps *parameters) fixed(key any, name string, kind demography.Kind, value float64) modelkit.Number {
	if _, found := ps.indices[key]; !found {
		ps.indices[key] = len(ps.list)
		ps.list = append(ps.list, modelkit.Parameter{
			Parameter: demography.Parameter{Name: name, Kind: kind}, Value: value, HasValue: true, Fixed: true,
		})
	}
	return modelkit.ValueOf(ps.indices[key])
}

// fixedSize is fixed for a size of a deme.
func (ps *parameters) fixedSize(key sizeKey, coalRate float64) modelkit.Number {
	number := ps.fixed(key, "coal_rate_"+key.deme.name, demography.CoalRate, coalRate)
	if i := ps.indices[key]; !slices.Contains(ps.sizes[key.deme], i) {
		ps.sizes[key.deme] = append(ps.sizes[key.deme], i)
	}
	return number
}

// neighbours pairs the successive sizes of each deme.
func (ps *parameters) neighbours(demes []*deme) (pairs [][2]int) {
	for _, d := range demes {
		sizes := ps.sizes[d]
		for i := 1; i < len(sizes); i++ {
			pairs = append(pairs, [2]int{sizes[i-1], sizes[i]})
		}
	}
	return pairs
}

// share gives a key the parameter of another, if that has one.
func (ps *parameters) share(key, other any) {
	if i, found := ps.indices[other]; found {
		ps.indices[key] = i
	}
}

// finish numbers the parameters that have the same name, from the present backwards.
func (ps *parameters) finish() []modelkit.Parameter {
	count := map[string]int{}
	seen := map[string]int{}
	taken := map[string]bool{}
	for _, p := range ps.list {
		count[strings.ToLower(p.Name)]++
	}
	for i := range ps.list {
		p := &ps.list[i]
		if stem := strings.ToLower(p.Name); count[stem] > 1 {
			seen[stem]++
			p.Name = fmt.Sprintf("%s_%d", p.Name, seen[stem])
		}
		for taken[strings.ToLower(p.Name)] { // as with demes A and A_1
			p.Name += "_"
		}
		taken[strings.ToLower(p.Name)] = true
	}
	return ps.list
}

package history

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/demography"
)

// sizes follows each population's size through the history, to find what
// smoothing ties together. A size is known by the parameters in its formula.
type sizes struct {
	// given holds the size last written for each population, and latest that
	// of the last epoch in which it could hold an ancestor of the sample.
	given, latest map[string][]int
	steps         [][2][]int
}

func newSizes() sizes { return sizes{given: map[string][]int{}, latest: map[string][]int{}} }

// enter notes that a population is part of the next epoch.
func (s *sizes) enter(population string) {
	s.steps = append(s.steps, [2][]int{s.latest[population], s.given[population]})
	s.latest[population] = s.given[population]
}

// merge lets a new ancestor continue the size of its descendants, if they all have the same.
func (s *sizes) merge(members []string, ancestor string) {
	if len(members) == 0 { // after a mistake
		return
	}
	shared := s.latest[members[0]]
	differs := func(name string) bool { return !slices.Equal(s.latest[name], shared) }
	if _, continues := s.latest[ancestor]; !continues && !slices.ContainsFunc(members, differs) {
		s.latest[ancestor] = shared
	}
	for _, name := range members {
		if name != ancestor {
			delete(s.latest, name)
		}
	}
}

// setSize gives populations the coalescence rate at a node.
func (r *reader) setSize(node *yaml.Node, populations ...string) {
	rate := r.number(node, demography.CoalRate)
	var names []int
	if r.Err == nil && !numberAndUnit.MatchString(node.Value) {
		names = r.formula(node).names
	}
	for _, name := range populations {
		r.coalRates[name], r.sizes.given[name] = rate, names
	}
}

// neighbours reads the key smooth, or else pairs the successive sizes of each population.
func (r *reader) neighbours(smooth *yaml.Node) (pairs [][2]int) {
	steps := r.sizes.steps
	if smooth != nil {
		steps = r.listedSteps(smooth)
	}
	for _, step := range steps {
		recent, older := r.coalRatesAmong(step[0]), r.coalRatesAmong(step[1])
		if len(recent) != 1 || len(older) != 1 || recent[0] == older[0] {
			continue
		}
		pair := [2]int{min(recent[0], older[0]), max(recent[0], older[0])}
		if !slices.Contains(pairs, pair) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

func (r *reader) coalRatesAmong(names []int) []int {
	return slices.DeleteFunc(slices.Clone(names), func(i int) bool { return r.parameters[i].Kind != demography.CoalRate })
}

func (r *reader) listedSteps(lists *yaml.Node) (steps [][2][]int) {
	for _, list := range r.Items(lists, maxParameters) {
		nodes := r.Items(list, maxParameters)
		r.Require(len(nodes) > 1, list, "smooth takes lists of two or more sizes, as in smooth: [[a1, a2, a3], [b1, b2]]")
		var recent []int
		for _, node := range nodes {
			i, found := r.lookUp(r.Text(node), node)
			if !found {
				return nil
			}
			p := r.parameters[i]
			r.Require(p.Kind == demography.CoalRate, node, "%s is a %s, and only a coal_rate can be smoothed", p.Name, p.Kind)
			steps = append(steps, [2][]int{recent, {i}})
			recent = []int{i}
		}
	}
	return steps
}

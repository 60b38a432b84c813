package align

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxPairs bounds the tracks of one run, whose number is quadratic in haplotypes.
const maxPairs = 5000

// Population names some haplotypes, as their format names them.
type Population struct {
	Name    string   `json:"name"`
	Members []string `json:"members"`
}

// PairFiles lists files that each hold one pair, all of one kind.
type PairFiles struct {
	// Populations gives the population of each haplotype, counted from 0.
	Populations [2]int
	Paths       []string
}

// pair asks a reader for one track. The haplotypes are named as the format
// names them; if both are empty, the file must hold exactly one pair.
type pair struct {
	haplotypes  [2]string
	populations [2]int
}

func (p pair) named() bool { return p.haplotypes[0] != "" }

// pairs lists the tracks that the options ask of each file, kind by kind.
func (o *Options) pairs() ([]pair, error) {
	if len(o.Populations) == 0 {
		p, err := parsePair(o.Pair)
		if len(o.PopulationNames) == 1 {
			p.populations = [2]int{}
		}
		return []pair{p}, err
	}
	if o.Pair != "" || len(o.PairFiles) > 0 {
		return nil, errors.New("--pop chooses the pairs itself: leave out --pair and --pair-files")
	}
	members, err := o.membersByNumber()
	if err != nil {
		return nil, err
	}
	return pairsAmong(members)
}

// populationNames gives the name of each population number.
func (o *Options) populationNames() []string {
	names := slices.Clone(o.PopulationNames)
	if len(names) == 0 {
		for _, population := range o.Populations {
			names = append(names, population.Name)
		}
	}
	return names
}

func (o *Options) membersByNumber() ([][]string, error) {
	names := o.populationNames()
	members := make([][]string, len(names))
	for _, population := range o.Populations {
		number := slices.Index(names, population.Name)
		switch {
		case number < 0:
			return nil, fmt.Errorf("the model has no population %q: its populations are %s", population.Name, listNames(names))
		case members[number] != nil:
			return nil, fmt.Errorf("population %q is given twice", population.Name)
		case len(population.Members) == 0:
			return nil, fmt.Errorf("population %q has no members", population.Name)
		}
		members[number] = population.Members
	}
	return members, nil
}

// pairsAmong lists the pairs within and between populations: 11, 12, 22 and so on.
func pairsAmong(members [][]string) (pairs []pair, err error) {
	all := slices.Concat(members...)
	if count := len(all) * (len(all) - 1) / 2; count == 0 || count > maxPairs {
		return nil, fmt.Errorf("%d haplotypes make %d pairs, but a run takes 1 to %d", len(all), count, maxPairs)
	}
	for i, name := range all {
		if slices.Contains(all[:i], name) {
			return nil, fmt.Errorf("haplotype %q is listed twice among the populations", name)
		}
	}
	for p := range members {
		for q := p; q < len(members); q++ {
			for i, a := range members[p] {
				partners := members[q]
				if p == q {
					partners = partners[i+1:]
				}
				for _, b := range partners {
					pairs = append(pairs, pair{[2]string{a, b}, [2]int{p, q}})
				}
			}
		}
	}
	return pairs, nil
}

func parsePair(text string) (pair, error) {
	p := pair{populations: [2]int{0, 1}}
	if text == "" {
		return p, nil
	}
	first, second, _ := strings.Cut(text, ",")
	first, second = strings.TrimSpace(first), strings.TrimSpace(second)
	if first == "" || second == "" || strings.Contains(second, ",") {
		return p, fmt.Errorf("--pair %q must name two haplotypes, as A,B", text)
	}
	if first == second {
		return p, fmt.Errorf("--pair %q names the same haplotype twice", text)
	}
	p.haplotypes = [2]string{first, second}
	return p, nil
}

// listNames joins names for a message, leaving out the end of a long list.
func listNames(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

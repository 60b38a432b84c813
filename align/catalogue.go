package align

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// catalogue is the haplotypes that a file offers.
type catalogue struct {
	// find gives the haplotype with a name, or all those of an individual.
	find func(name string) ([]haplotype, error)
	// only gives the pair of a file that holds just one.
	only func() ([]haplotype, error)
	// everyone names all that a file holds, if some may be diploids.
	everyone []string
	// unnamed describes a file that holds one pair and no names.
	unnamed string
	// stored is nil unless the file has genotypes, and only some of their pairs.
	stored storedPairs
	// outgroup is the one that a packed file's triples were stored with.
	outgroup string
}

// unnamedPair is the catalogue of a format that holds one pair and no names.
func unnamedPair(what string) catalogue {
	return catalogue{
		unnamed: what,
		find: func(string) ([]haplotype, error) {
			return nil, fmt.Errorf("%s holds one pair and no haplotype names: leave out --pair and --pop, or use --pair-files", what)
		},
		only: func() ([]haplotype, error) { return []haplotype{{index: 0}, {index: 1}}, nil },
	}
}

// namedHaplotypes is the catalogue of a list of names, which noun describes in the plural.
func namedHaplotypes(names []string, noun string) catalogue {
	return catalogue{
		find: func(name string) ([]haplotype, error) {
			if i := slices.Index(names, name); i >= 0 {
				return []haplotype{{name: name, index: i}}, nil
			}
			return nil, textio.UnknownName("haplotype", name, "the %s are %s", noun, textio.List(names))
		},
		only: func() ([]haplotype, error) {
			switch {
			case len(names) < 2:
				return nil, fmt.Errorf("a pair needs two %s, but there is only %s", noun, textio.List(names))
			case len(names) > 2:
				return nil, fmt.Errorf("there are %d %s (%s): choose two, as with --pair %s,%s, "+
					"or name populations, as with --pop A=%[4]s --pop B=%[5]s",
					len(names), noun, textio.List(names), textio.Printable(names[0]), textio.Printable(names[1]))
			}
			// Files that list the two in another order give the same pair.
			both := []haplotype{{name: names[0], index: 0}, {name: names[1], index: 1}}
			slices.SortFunc(both, func(a, b haplotype) int { return strings.Compare(a.name, b.name) })
			return both, nil
		},
	}
}

// numberedHaplotypes is the catalogue of some columns, counted from 0.
func numberedHaplotypes(count int) catalogue {
	return catalogue{
		find: func(name string) ([]haplotype, error) {
			if i, err := strconv.Atoi(name); err == nil && 0 <= i && i < count && name == strconv.Itoa(i) {
				return []haplotype{{name: name, index: i}}, nil
			}
			return nil, textio.UnknownName("haplotype", name, "the file has %d haplotypes, numbered 0 to %d", count, count-1)
		},
		only: func() ([]haplotype, error) {
			switch {
			case count < 2:
				return nil, errors.New("a pair needs two haplotypes, but the file has fewer")
			case count > 2:
				populations := "--pop A=0,1 --pop B=2"
				if count > 3 {
					populations += ",3"
				}
				return nil, fmt.Errorf("the file has %d haplotypes, numbered 0 to %d: choose two, as with --pair 0,1, "+
					"or name populations, as with %s", count, count-1, populations)
			}
			return []haplotype{{name: "0", index: 0}, {name: "1", index: 1}}, nil
		},
	}
}

// pairedColumns is numberedHaplotypes for a format in which columns 2i and 2i+1 are one individual.
func pairedColumns(count int) catalogue {
	offer := numberedHaplotypes(count)
	for column := range count {
		offer.everyone = append(offer.everyone, strconv.Itoa(column))
	}
	find := offer.find
	offer.find = func(name string) ([]haplotype, error) {
		found, err := find(name)
		if err == nil && found[0].index^1 < count {
			found[0].mate = strconv.Itoa(found[0].index ^ 1)
		}
		return found, err
	}
	return offer
}

func (c catalogue) findAll(names []string) (all []haplotype, err error) {
	for _, name := range names {
		found, err := c.find(name)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

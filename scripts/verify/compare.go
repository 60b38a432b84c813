package main

import (
	"errors"
	"fmt"
)

// checkCompare tests at the 5% level, on contigs of 10 Mbp. A lone pair gets constant sizes, and six pairs free ones.
func checkCompare(s *workspace) (missed error) {
	const (
		// A test that these stop early would not have rejected, so they only save time.
		lone39 = "--simulations 39 --stop-after 4"
		lone19 = "--simulations 19 --stop-after 4"
		six    = "--simulations 19 --stop-after 1 --pop A=0,1 --pop B=2,3"

		// One population is a fifth as large from 3e-5 until the split at 1.5e-4, and the ancestor twice as large before 5e-4.
		changingSizes = "-I 2 2 2 -en 0.03 2 0.2 -ej 0.15 2 1 -en 0.5 1 2"
		// The same sizes, with migration at a rate of 1000 from 3e-5 back to a split at 1e-3.
		withMigration = "-I 2 2 2 -en 0.03 2 0.2 -eM 0.03 1 -en 0.15 2 1 -en 0.5 1 2 -en 0.5 2 2 -ej 1 2 1"
	)
	for _, c := range []struct {
		name, sizes, flags string
		truth              coalescent
		dataSets, contigs  int
		least, most        int
	}{
		{"true isolation", "constant", lone39, twoPopulations(1, cleanSplit), 60, 1, 0, 8},
		{"gene flow", "constant", lone19, twoPopulations(1, geneFlow), 10, 10, 9, 10},
		{"gene flow and changing sizes", "free", six, coalescent{4, 0.001, 0.0008, withMigration}, 5, 3, 4, 5},
		{"isolation and changing sizes", "free", six, coalescent{4, 0.001, 0.0008, changingSizes}, 40, 3, 0, 5},
	} {
		if !s.wants(c.sizes) {
			continue
		}
		missed = errors.Join(missed, s.countRejections(rejections{c.name, c.dataSets, c.least, c.most}, func(seed int) result {
			return s.seededTest(c.name, "compare "+c.flags, s.msFile(c.truth, c.contigs, 10_000_000, seed), seed)
		}))
	}
	return missed
}

// checkCompareUneven tests one pair of apes, in genomes from an independent generator that has uneven rates,
// clustered differences and paralogues.
func checkCompareUneven(s *workspace) (missed error) {
	const (
		ape   = wellCalled + "--theta 0.0035 --linkage 8000 "
		split = "-I 2 1 1 -ej 1.2857142857 2 1"
		// Migration at a rate of 200, from 0.0025 back to a split at 0.006.
		flow = "-I 2 1 1 -eM 0.7142857143 0.7 -eM 1.7142857 0 -ej 1.7142857143 2 1"
	)
	for _, c := range []struct {
		name, size, history, flags string
		// The seeds start after skipped. Least and most bound the number of rejections.
		skipped, dataSets, least, most int
	}{
		{"isolation, 20 Mbp", "--length 20e6", split, "", 100, 30, 0, 4},
		{"gene flow, 20 Mbp", "--length 20e6", flow, "--simulations 19", 120, 10, 9, 10},
		{"isolation, 500 Mbp", "--length 500e6 --chromosomes 10", split, "", 100, 3, 0, 0},
	} {
		missed = errors.Join(missed, s.countRejections(rejections{c.name, c.dataSets, c.least, c.most}, func(seed int) result {
			r := s.sound("compare --pair 0,1 "+c.flags, s.generate(ape+c.size, c.history, c.skipped+seed))
			fmt.Printf("%s %d: ratio %.2f, p %.3f\n", c.name, c.skipped+seed, r.Ratio, r.P)
			return r
		}))
	}
	return missed
}

// rejections is the least and the most of so many data sets that a test may reject.
type rejections struct {
	name                  string
	dataSets, least, most int
}

// countRejections runs a test for each seed. With more or fewer seeds than usual, the limits keep their shares.
func (s *workspace) countRejections(c rejections, test func(seed int) result) error {
	count, seeds := 0, s.seedsOr(c.dataSets)
	for _, seed := range seeds {
		if test(seed).Rejected {
			count++
		}
	}
	fmt.Printf("%s: %d of %d rejected\n", c.name, count, len(seeds))
	return errors.Join(
		target(count*c.dataSets <= c.most*len(seeds), "%s is rejected too often", c.name),
		target(count*c.dataSets >= c.least*len(seeds), "%s is missed too often", c.name))
}

// seededTest runs a line of compare with a seed, and prints what it found.
func (s *workspace) seededTest(name, line, data string, seed int) result {
	r := s.sound(fmt.Sprintf("%s --seed %d", line, seed), data)
	fmt.Printf("%s %d: ratio %.2f, p %.3f, %.0f s\n", name, seed, r.Ratio, r.P, r.cost.seconds)
	return r
}

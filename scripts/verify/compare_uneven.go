package main

import (
	"errors"
	"fmt"
)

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
		count, seeds := 0, s.seedsOr(c.dataSets)
		for _, seed := range seeds {
			r := s.sound("compare --pair 0,1 "+c.flags, s.generate(ape+c.size, c.history, c.skipped+seed))
			fmt.Printf("%s %d: ratio %.2f, p %.3f\n", c.name, c.skipped+seed, r.Ratio, r.P)
			if r.Rejected {
				count++
			}
		}
		fmt.Printf("%s: %d of %d rejected\n", c.name, count, len(seeds))
		missed = errors.Join(missed,
			target(count*c.dataSets <= c.most*len(seeds), "%s is rejected too often", c.name),
			target(count*c.dataSets >= c.least*len(seeds), "%s is missed too often", c.name))
	}
	return missed
}

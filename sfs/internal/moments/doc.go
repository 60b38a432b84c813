// Package moments solves the equations behind the expected joint spectrum.
//
// Choose one of the four bases. Give a haplotype the sign -1 if it carries that base and +1 if not,
// and let s be a population's mean sign. A state counts lineages in each population, and its moment is
// the expected product of their signs, E[s1^i s2^j s3^k]. The moments of up to n lineages determine the
// spectrum of n haplotypes, and their equations close exactly:
//
//   - two lineages that coalesce have one sign, so both drop out of the product;
//   - a lineage that migrates changes its population;
//   - under Jukes-Cantor a sign relaxes to its mean of 1/2 at the rate 4/3.
//
// There are far fewer moments than sample configurations: 561 against 6,545 for 16+16 haplotypes with
// migration. The price is that a cell is an alternating sum of them. Two choices keep that sum accurate.
// Powers of signs cancel much less than powers of frequencies. And vectors hold a moment's excess over
// its value where no site varies (1 for an even number of lineages, 1/2 for an odd one), so that
// rounding errors are in proportion to the diversity.
package moments

// Package sfs gives the exact expected joint site-frequency spectrum of a history, and its slopes.
//
// Mutation is Jukes-Cantor, so the spectrum needs no ancestral allele. A cell is the chance that one given
// base, such as A, has certain counts in the samples of the populations. The cells sum to 1: the first
// is near 3/4 and the last near 1/4. They lie in row-major order, so the count in the last population varies fastest.
//
// Growth is taken in the steps of [demography.Demography.Stepped]. If the genome has classes, the spectrum is
// their weighted mean. Its other features, and the recombination rate, play no part.
//
// A [Projection] turns genotypes into observed spectra, and a [Term] scores those.
//
// Every function is safe for concurrent use, runs on one thread, and gives the same bits on every call.
package sfs

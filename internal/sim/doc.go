// Package sim simulates the coalescent with recombination under a
// demography.Demography, in its units: a lineage mutates at rate 1 per base.
//
// A [Simulator] yields the segregating sites of a locus ([Simulator.Sites],
// [Simulator.Patterns]) or the bases of a chromosome ([Simulator.Variants]).
// [Replica] simulates pair tracks in the shape of real ones.
//
// Without recombination a genealogy is drawn backwards in time. With it, the
// simulator moves along the sequence (Wiuf and Hein 1999) and keeps the
// lineages that were ancestral within a window behind it. Recombination on
// those lineages is drawn only when they are used again (Staab et al. 2015).
// Sites within one window have the exact joint distribution, so a window that
// covers the locus is the exact coalescent.
//
// A demography.Genome lays a landscape under the sequence. The walk is then in genetic
// distance, and a change of Ne rescales the coalescence rates of the lineages drawn
// from there on, so it breaks no linkage. The ideal genome draws nothing more.
//
// A product that feeds a sum is wrapped in float64(). That stops the compiler
// from fusing the two on some processors, which would change the bits.
package sim

// Package demography describes the histories of populations.
//
// A [Demography] is plain data: epochs with coalescence and migration rates,
// joined by merges and admixture pulses. A [Model] is a family of them, with
// named parameters. Nothing else in coalswarm knows one model from another.
//
// Time is in substitutions per site. With mutation rate mu per generation, a
// coalescence rate is 1/(2 Ne mu), the recombination rate is r/mu and a
// migration rate is m/mu, per lineage and backwards in time.
package demography

// Package genetic is the genetic algorithm of Cheng and Mailund (2015), as a
// [search.Strategy].
//
// An individual is a point of the unit cube, and its genes are the
// coordinates. Each generation keeps the elite, selects a pool of breeders,
// and fills the population with mutated crosses of random pairs from the pool.
// A child that equals a sibling or a member of the previous generation is not
// scored again, so the objective must give a point the same score every time.
package genetic

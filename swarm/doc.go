// Package swarm is the particle swarm optimiser of Cheng and Mailund (2015),
// as a [search.Strategy].
//
// Each round scores every particle, then sets its velocity v and position x,
// coordinate by coordinate, to
//
//	v = omega v + phi_particle r1 (own best - x) + phi_swarm r2 (guide - x)
//	x = x + v
//
// where r1 and r2 are uniform on [0, 1] and the guide is the best point known
// in the particle's neighbourhood. A particle that meets a wall of the cube
// lands on it and rebounds. One whose neighbourhood knows no feasible point is
// placed anew.
package swarm

// Package local holds two strategies that climb from a start to the nearest
// optimum: the Nelder-Mead simplex and a second-order form of simultaneous
// perturbation stochastic approximation (SPSA).
//
// Both move in an unbounded space that is folded smoothly onto the unit cube,
// so an optimum on a bound looks to them like any other. Without a start they
// begin at the centre of the cube. If the start is infeasible, they first
// sample ever more widely around it.
package local

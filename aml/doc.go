// Package aml finds maximum-likelihood estimates for models that can only be
// simulated. It maximises the density of the observed summaries of the data.
//
// Write a [Simulator], describe the [Problem], and call [Estimate] with a
// [Runner]: [Local] for this process, or a coordinator's pool for a cluster.
// Every simulation has its own seed, so the result has the same bits on any Runner.
//
// The default method is Fisher scoring by local regression. [KieferWolfowitz]
// and [SPSA] are the stochastic gradient methods of Bertl, Ewing and Futschik.
package aml

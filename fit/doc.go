// Package fit estimates the parameters of a demographic model from genomes,
// corrects them for bias, and gives each an interval.
//
// [Run] is the whole of it, in this process or [OnWorkers]. It goes through these
// stages, each in a file of its own:
//
//  1. The search maximises a composite log-likelihood, less the model's penalty.
//     The nuisances of a real genome are then freed, if the data show them.
//  2. The curvature is the observed information at the maximum, and the variance
//     of the score over long regions of the genome.
//  3. The grid of time intervals is refined if a finer one would move the maximum.
//  4. The correction is indirect inference: it finds the truth under which
//     simulated replicas of the data have their maximum where the data do.
//  5. The intervals come from the Godambe (sandwich) covariance, from profile
//     likelihoods where that is too wide to trust, or from a bootstrap.
//  6. The check compares the data with simulations at the estimates.
//
// The log-likelihood is a sum of terms, each of which can be scored by region on
// the data and on the same replicas. The pairwise coalescent HMM is the only one.
//
// Some steps depend on the size of the data. Each such [Threshold] stands in
// thresholds.go, and a [Result] lists those that applied. Nothing in a result
// depends on the clock, the threads or the workers.
package fit

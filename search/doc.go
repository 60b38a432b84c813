// Package search joins optimisers to the functions that they maximise.
//
// A [Strategy] proposes batches of points in the unit cube, an [Objective]
// scores them, and [Maximize] runs the loop between the two, with its limits,
// cancellation and progress. A [Box] maps the cube to parameter values on
// linear or log scales. The strategies are in the packages swarm, genetic and
// search/local.
//
// Strategies are deterministic, so replaying recorded scores through a fresh
// one restores its state.
package search

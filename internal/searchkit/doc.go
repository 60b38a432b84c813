// Package searchkit holds what the search strategies have in common: checks of
// their settings, points in the unit cube, and the rules for convergence.
package searchkit

// Package decode turns a fitted model into tracks of posterior coalescence
// times along the genome, and saves them as tables, bedGraph and BED.
//
// A window's posterior is the mean of the posteriors at evenly spaced called
// sites in it: the distribution of the time at one of its sites, drawn at random.
package decode

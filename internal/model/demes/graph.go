// Package demes reads and writes Demes, the field's format for demographic
// models (https://popsim-consortium.github.io/demes-spec-docs).
//
// Demes tells a history forwards: a deme's start is its oldest time, and a
// migration carries genes from source to dest, so lineages move from dest to source.
package demes

import "go.yaml.in/yaml/v3"

// graph is a Demes model with every default resolved.
type graph struct {
	generationTime float64
	// recombination is the rate per generation that Encode left in the metadata, or 0.
	recombination float64
	// sampled names the demes that Encode listed there, in the order of the fit.
	sampled []string
	demes   []*deme
	byName  map[string]*deme
	pulses  []pulse // in the order of the file
}

// field is a number and where it was written. Fields that inherit or default
// to one number share its node.
type field struct {
	value float64
	node  *yaml.Node
}

type deme struct {
	name string
	node *yaml.Node
	// ancestry is where the deme came from at start, which is infinite without ancestors.
	ancestry []share
	start    float64
	epochs   []epoch // the oldest first
	// migrations are those into this deme.
	migrations []migration
}

func (d *deme) end() float64 { return d.epochs[len(d.epochs)-1].end }

type epoch struct {
	node               *yaml.Node
	start, end         float64
	startSize, endSize field
	sizeFunction       string
	selfing, cloning   float64
}

type share struct {
	source     *deme
	proportion float64
}

type migration struct {
	// node is the item in the file, which the directions of a symmetric migration share.
	node       *yaml.Node
	symmetric  bool
	source     *deme
	start, end float64
	rate       float64
}

type pulse struct {
	dest   *deme
	time   float64
	shares []share
}

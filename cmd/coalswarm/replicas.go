package main

import (
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
)

func (c *cluster) replicas(layout *replica.Layout, query likelihood.Query, options likelihood.Options) (replica.Scorer, error) {
	return replica.NewLocal(layout, query, options, 0)
}

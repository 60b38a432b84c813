package main

import (
	"github.com/coalswarm/coalswarm/internal/cli/checkpoint"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
)

// settleFittedGenome decides the genome of a verb that fits. A run that began with
// an ideal one, as all those of earlier releases did, goes on so unless told otherwise.
func (v *invocation) settleFittedGenome() {
	byDefault := config.RealisticGenome
	if v.Resume && checkpoint.BeganIdeal(runfolder.CheckpointIn(v.Out)) {
		byDefault = config.IdealGenome
	}
	v.SettleGenome(byDefault)
}

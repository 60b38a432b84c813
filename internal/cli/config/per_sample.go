package config

// ForSample returns the settings with which fit would take one individual of a run under --per-sample.
func (r *Run) ForSample(pair string, data []string) *Run {
	own := *r
	own.PerSample, own.Pair, own.Data = false, pair, data
	own.Populations, own.PopulationTable, own.table = nil, "", populationTable{}
	own.SampleMasks = nil
	own.addSampleMask(pair, r.SampleMasks[pair])
	return &own
}

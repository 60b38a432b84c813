package search

// Limits are the stop rules that the settings of every strategy include.
type Limits struct {
	// MaxIterations is for the caller to pass on in Options; 0 means no limit.
	MaxIterations int `json:"max_iterations" yaml:"max_iterations"`
	// MinSpread is the lost-diversity threshold. A strategy has converged once
	// its points span no more than this in every coordinate of the unit cube.
	MinSpread float64 `json:"min_spread" yaml:"min_spread"`
	// A strategy has also converged once StallIterations rounds in a row have
	// together gained no more than StallTolerance, in units of the score.
	// Setting StallIterations to 0 turns this rule off.
	StallIterations int     `json:"stall_iterations" yaml:"stall_iterations"`
	StallTolerance  float64 `json:"stall_tolerance"  yaml:"stall_tolerance"`
}

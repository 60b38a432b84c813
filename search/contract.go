package search

import "context"

// Batch is a set of points to score. Points lie in the unit cube.
type Batch struct {
	Points [][]float64
	// Seed is for objectives that simulate. Maximize sets it from the run's
	// seed and the number of the batch.
	Seed uint64
	// WantSlopes asks the objective to fill Score.Slopes.
	WantSlopes bool
}

// Score is the value of one point. Higher is better. Value means nothing
// unless Feasible is set, and is then finite.
type Score struct {
	Value    float64
	Feasible bool
	// Slopes holds the gradients, in the unit cube, of nearly independent terms
	// that sum to Value, such as the log-likelihoods of regions of a genome.
	// One term will do.
	Slopes [][]float64
	// Stiffness, if set, is the matrix of second derivatives of a penalty that
	// was subtracted from Value, which the scatter of Slopes cannot show.
	Stiffness [][]float64
}

// Gradient is the sum of the Slopes, of which there must be one at least.
func (s Score) Gradient() []float64 {
	sum := make([]float64, len(s.Slopes[0]))
	for _, term := range s.Slopes {
		for i, slope := range term {
			sum[i] += slope
		}
	}
	return sum
}

// Better reports whether s is strictly better than other.
func (s Score) Better(other Score) bool {
	return s.Feasible && (!other.Feasible || s.Value > other.Value)
}

// Objective scores every point of a batch, in the order asked.
type Objective func(context.Context, Batch) ([]Score, error)

// Pointwise makes an objective, without slopes, of a function that is feasible everywhere.
func Pointwise(function func(point []float64) float64) Objective {
	return func(_ context.Context, batch Batch) ([]Score, error) {
		scores := make([]Score, len(batch.Points))
		for i, point := range batch.Points {
			scores[i] = Score{Value: function(point), Feasible: true}
		}
		return scores, nil
	}
}

// Strategy is an optimiser. It proposes points and learns their scores, and
// never evaluates anything itself. Calls alternate, starting with Ask. Given
// its seed and the same scores, a strategy asks for the same points.
type Strategy interface {
	// Ask returns the next points to score. No points means that the
	// strategy has converged.
	Ask() Batch
	// Tell takes the scores of the last batch, in order.
	Tell([]Score)
}

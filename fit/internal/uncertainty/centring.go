package uncertainty

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Centring says that the estimate is not the peak, but the peak plus Level times Direction.
// The level is a statistic of the data that moves against the peak's error along that direction.
type Centring struct {
	Level     float64
	Direction []float64
	// Slope is the gradient of the level.
	Slope []float64
}

// covariance turns that of the peak into that of the estimate. A nil Centring leaves it as it is.
func (c *Centring) covariance(ofPeak *mat.Dense) *mat.Dense {
	if c == nil {
		return ofPeak
	}
	n := len(c.Direction)
	var jacobian mat.Dense
	jacobian.Outer(1, mat.NewVecDense(n, c.Direction), mat.NewVecDense(n, c.Slope))
	for i := range n {
		jacobian.Set(i, i, jacobian.At(i, i)+1)
	}
	return sandwich(&jacobian, ofPeak)
}

// addTo turns the bias of the peak into how far it lies from the corrected estimate. It takes
// the offset of the replicas' truth from the data's peak, and their mean level at that peak.
func (c *Centring) addTo(bias, offset []float64, level float64) {
	if c == nil {
		return
	}
	atOwnPeak := level + floats.Dot(c.Slope, bias) + floats.Dot(c.Slope, offset)
	floats.AddScaled(bias, atOwnPeak-c.Level, c.Direction)
}

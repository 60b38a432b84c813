package decoding

import (
	"math"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
)

// Under isolation the time is the split plus an exponential, whose summaries have closed forms.
func TestThePriorHasItsClosedForm(t *testing.T) {
	const split, rate, asked = 0.001, 1000, 0.0017
	history := demography.Isolation().Build([]float64{split, rate, 0.4})
	for _, cut := range []func(demography.Demography, [2]int, int) ctmc.Grid{ctmc.AutoGrid, ctmc.PaperGrid} {
		for _, states := range []int{2, 24, 256} {
			starts := cut(history, [2]int{0, 1}, states).Starts
			survives := func(time float64) float64 { return math.Exp(-rate * max(time-split, 0)) }
			prior := make([]float64, states)
			for i := range prior {
				prior[i] = survives(starts[i])
				if i+1 < states {
					prior[i] -= survives(starts[i+1])
				}
			}
			got := NewClock(history, [2]int{0, 1}, starts, asked).Summarise(prior, 1)
			want := Summary{Mean: split + 1.0/rate, Low: split - math.Log(0.975)/rate, High: split - math.Log(0.025)/rate, AfterSplit: 1 - survives(asked)}
			if !(max(math.Abs(got.Mean/want.Mean-1), math.Abs(got.AfterSplit-want.AfterSplit)) < 1e-7 &&
				max(math.Abs(got.Low/want.Low-1), math.Abs(got.High/want.High-1)) < 1e-3) {
				t.Errorf("%d states: got %+v, want %+v", states, got, want)
			}
		}
	}
}

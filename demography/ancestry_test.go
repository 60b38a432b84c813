package demography

import (
	"slices"
	"testing"
)

func TestParentsAndSplits(t *testing.T) {
	for name, c := range map[string]struct {
		origins [][]float64
		parents []int
		splits  bool
	}{
		"no event":                 {[][]float64{{1, 0}, {0, 1}}, []int{0, 1}, false},
		"a merge":                  {[][]float64{{1}, {1}}, []int{0, 0}, true},
		"a merge as a ghost joins": {[][]float64{{1, 0}, {1, 0}}, []int{0, 0}, true},
		"a large pulse":            {[][]float64{{1, 0}, {0.7, 0.3}}, []int{0, 1}, false},
		"large pulses both ways":   {[][]float64{{0.2, 0.8}, {0.7, 0.3}}, []int{0, 1}, false},
		"a large ghost pulse":      {[][]float64{{1, 0, 0}, {0, 0.3, 0.7}}, []int{0, 1}, false},
		"a merge beside a pulse":   {[][]float64{{1, 0}, {1, 0}, {0.9, 0.1}}, []int{0, 0, 1}, true},
		"a hybrid origin":          {[][]float64{{0.3, 0.7}, {1, 0}, {0, 1}}, []int{1, 0, 1}, true},
	} {
		d := Demography{Epochs: []Epoch{
			{CoalRates: make([]float64, len(c.origins))},
			{Start: 1, CoalRates: make([]float64, len(c.origins[0])), Origins: c.origins},
		}}
		if parents := d.Parents(1); !slices.Equal(parents, c.parents) || slices.Equal(d.Splits(), []float64{1}) != c.splits {
			t.Errorf("%s has the parents %v and the splits %v", name, parents, d.Splits())
		}
	}
}

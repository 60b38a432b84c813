package search_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/search"
)

var box = search.Box{{Low: -0.1, High: 0.7}, {Low: 3e-7, High: 3e-3, Log: true}}

func TestBoxIsExactAtItsEndsAndClampsBeyond(t *testing.T) {
	for _, c := range []struct{ got, want []float64 }{
		{box.FromUnit([]float64{0, 0}), []float64{-0.1, 3e-7}},
		{box.FromUnit([]float64{1, 1}), []float64{0.7, 3e-3}},
		{box.FromUnit([]float64{-1, 2}), []float64{-0.1, 3e-3}},
		{box.ToUnit([]float64{-0.1, 3e-7}), []float64{0, 0}},
		{box.ToUnit([]float64{0.7, 3e-3}), []float64{1, 1}},
		{box.ToUnit([]float64{5, -5}), []float64{1, 0}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
}

func TestBoxScalesLinearlyOrByRatios(t *testing.T) {
	unit, values := []float64{0.25, 0.25}, []float64{0.1, 3e-6}
	if got := box.FromUnit(unit); !floats.EqualApprox(got, values, 1e-14) {
		t.Errorf("FromUnit gave %v, want %v", got, values)
	}
	if got := box.ToUnit(values); !floats.EqualApprox(got, unit, 1e-14) {
		t.Errorf("ToUnit gave %v, want %v", got, unit)
	}
}

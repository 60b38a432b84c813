package task

import (
	"reflect"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/aml"
)

func TestDrawsRoundTrip(t *testing.T) {
	draws := []aml.Draw{{Values: []float64{1, -2.5}, Seed: 1 << 63}, {Values: []float64{1, -2.5}}, {Values: []float64{3}, Seed: 7}}
	item := AppendDraws(nil, draws)
	var got []aml.Draw
	err := eachDraw(item, func(draw aml.Draw) error {
		got = append(got, aml.Draw{Values: slices.Clone(draw.Values), Seed: draw.Seed})
		return nil
	})
	if err != nil || !reflect.DeepEqual(got, draws) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, broken := range [][]byte{item[:len(item)-1], {1, 0}, {1, 3, 0, 0, 0}} {
		if eachDraw(broken, func(aml.Draw) error { return nil }) == nil {
			t.Errorf("%v was accepted", broken)
		}
	}
}

package chart

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAxesHaveAFewDistinctLabels(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 2000 {
		low := math.Pow(10, 24*random.Float64()-12)
		a := Around("", i%2 == 0, low, low*(1+math.Pow(10, 18*random.Float64()-9)))
		var labels []string
		for _, tick := range a.roundTicks() {
			labels = append(labels, tick.Label)
		}
		if n := len(labels); n < 2 || n > 8 || len(slices.Compact(slices.Clone(labels))) != n {
			t.Fatalf("%+v has the labels %q", a, labels)
		}
	}
}

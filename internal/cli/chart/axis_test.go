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

func TestTicksOfTime(t *testing.T) {
	for _, c := range []struct {
		axis Axis
		want []string
	}{
		{Axis{Log: true, Low: 1e4, High: 1e6}, []string{"10 kya", "100 kya", "1 Mya"}},
		{Axis{Log: true, Low: 80, High: 2e4}, []string{"100 ya", "1 kya", "10 kya"}},
		{Axis{Log: true, Low: 2e4, High: 9e5}, []string{"30 kya", "100 kya", "300 kya"}},
		{Axis{High: 1.7e6}, []string{"0", "500 kya", "1 Mya", "1.5 Mya"}},
	} {
		c.axis.Words = YearsAgo
		var labels []string
		for _, tick := range c.axis.roundTicks() {
			labels = append(labels, tick.Label)
		}
		if !slices.Equal(labels, c.want) {
			t.Errorf("from %g to %g the labels are %q, want %q", c.axis.Low, c.axis.High, labels, c.want)
		}
	}
}

// At 11 points these labels are about 40 points wide, and the last two would be 30 apart.
func TestLabelsThatWouldTouchAreLeftOut(t *testing.T) {
	var labels []string
	for _, tick := range (Axis{Log: true, Low: 3e4, High: 2e5, Words: YearsAgo}).spaced(200).Ticks {
		if tick.Label != "" {
			labels = append(labels, tick.Label)
		}
	}
	if want := []string{"50 kya", "100 kya", "150 kya"}; !slices.Equal(labels, want) {
		t.Errorf("the labels are %q, want %q", labels, want)
	}
}

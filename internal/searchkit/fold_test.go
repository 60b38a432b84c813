package searchkit

import (
	"math"
	"testing"
)

func TestFoldCoversTheCubeSmoothly(t *testing.T) {
	const step = 0.001
	for free := -3.0; free < 3; free += step {
		here := Fold(free)
		bend := Fold(free+step) - 2*here + Fold(free-step)
		if here < 0 || here > 1 || math.Abs(bend) > step*step/foldMargin || math.Abs(Fold(Unfold(here))-here) > 1e-15 {
			t.Fatalf("Fold(%v) = %v, with second difference %v and inverse %v", free, here, bend, Unfold(here))
		}
	}
	if low, high := Fold(Unfold(0)), Fold(Unfold(1)); low != 0 || high != 1 {
		t.Errorf("the bounds come back as %v and %v", low, high)
	}
}

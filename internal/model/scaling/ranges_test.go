package scaling

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/stat"

	"github.com/coalswarm/coalswarm/demography"
)

func between(mu, generationTime Range) Scale {
	return Scale{Mu: mu.Centre(), GenerationTime: generationTime.Centre(), MuRange: mu, GenerationTimeRange: generationTime}
}

func near(a, b float64) bool { return scalar.EqualWithinRel(a, b, 1e-12) }

// The margins are 3 for mu and 4 for the generation time, in powers of two, so that the sides make right triangles.
func TestWidenAddsMarginsInQuadrature(t *testing.T) {
	s := between(Range{1e-8 / 8, 1e-8 * 8}, Range{25.0 / 16, 25 * 16})
	for name, c := range map[string]struct {
		unit      Unit
		interval  Interval
		low, high float64
	}{
		"each side by itself": {DiploidSize, Interval{Estimate: 1, Low: 1, High: 16}, 1.0 / 8, 32},
		"years have both":     {Years, Interval{Estimate: 1, Low: 1.0 / 4096, High: 1}, 1.0 / 8192, 32},
		"a fixed value":       {Generations, Interval{Estimate: 8, Low: 8, High: 8}, 1, 64},
		"an end at 0":         {PerGeneration, Interval{Estimate: 1, High: 16}, 0, 32},
		"an estimate of 0":    {PerGeneration, Interval{High: 16}, 0, 16},
		"nothing but 0":       {Years, Interval{}, 0, 0},
		"open ends":           {Years, Interval{Estimate: 1, Low: 0.5, High: 2, OpenBelow: true, OpenAbove: true}, 0.5, 2},
	} {
		got := s.Widen(c.unit, c.interval)
		if !near(got.Low, c.low) || !near(got.High, c.high) || got.Estimate != c.interval.Estimate {
			t.Errorf("%s: %+v, want %g to %g", name, got, c.low, c.high)
		}
	}
	if got := s.MuPerYearRange(); !near(got[0], 4e-10/32) || !near(got[1], 4e-10*32) {
		t.Errorf("the rate per year is %v", got)
	}
}

func TestWidenedIntervalsAreThoseOfLogNormalDraws(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(r Range) float64 {
		const width = 2 * 1.959964
		return math.Sqrt(r[0]*r[1]) * math.Pow(r[1]/r[0], random.NormFloat64()/width)
	}
	s, value := between(Range{1e-8, 1.6e-8}, Range{20, 32}), Range{800, 1250}
	for unit, formula := range map[Unit]func(value, mu, generationTime float64) float64{
		Years:         func(time, mu, generationTime float64) float64 { return time / mu * generationTime },
		Generations:   func(time, mu, _ float64) float64 { return time / mu },
		DiploidSize:   func(rate, mu, _ float64) float64 { return 1 / (2 * rate * mu) },
		PerGeneration: func(rate, mu, _ float64) float64 { return rate * mu },
	} {
		draws := make([]float64, 100_000)
		for i := range draws {
			draws[i] = formula(draw(value), draw(s.MuRange), draw(s.GenerationTimeRange))
		}
		slices.Sort(draws)
		wide := s.Widen(unit, Interval{Estimate: 1000, Low: value[0], High: value[1]})
		ends := []float64{formula(wide.Low, s.Mu, s.GenerationTime), formula(wide.High, s.Mu, s.GenerationTime)}
		slices.Sort(ends)
		for i, share := range []float64{0.025, 0.975} {
			if want := stat.Quantile(share, stat.Empirical, draws, nil); !scalar.EqualWithinRel(ends[i], want, 0.01) {
				t.Errorf("%s: an end is %g, but %g by simulation", unit, ends[i], want)
			}
		}
	}
}

func TestWidenOnRandomIntervals(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	factor := func(most float64) float64 { return math.Pow(most, random.Float64()) }
	for range 2000 {
		s := between(Range{1e-8 / factor(10), 1e-8 * factor(10)}, Range{20 / factor(3), 20 * factor(3)})
		estimate := 1e-10 * factor(1e15)
		i := Interval{Estimate: estimate, Low: estimate / factor(1e3), High: estimate * factor(1e3)}
		for _, unit := range Units {
			wide, alone := s.Widen(unit, i), s.Factor(unit)
			if !(wide.High >= max(i.High, estimate*alone) && wide.High <= i.High*alone) ||
				!(wide.Low <= min(i.Low, estimate/alone) && wide.Low >= i.Low/alone) {
				t.Fatalf("%+v in %s of %+v became %+v, which is under one error or over their sum", i, unit, s, wide)
			}
			if same := s.Centre().Widen(unit, i); same != i {
				t.Fatalf("without ranges, %+v became %+v", i, same)
			}
		}
		size := func(rate float64) float64 { return s.Convert(demography.CoalRate, rate)[DiploidSize] }
		before := s.Widen(DiploidSize, i)
		after := s.Widen(DiploidSize, Interval{Estimate: size(estimate), Low: size(i.High), High: size(i.Low)})
		if !near(size(before.High), after.Low) || !near(size(before.Low), after.High) {
			t.Fatalf("widening %+v before and after its conversion differs", i)
		}
	}
}

func TestOneNumberReplacesOnlyItsOwnRange(t *testing.T) {
	got, err := between(Range{1e-8, 4e-8}, Range{16, 25}).Overridden(Scale{Mu: 3e-8})
	if want := (Scale{Mu: 3e-8, GenerationTime: 20, GenerationTimeRange: Range{16, 25}}); err != nil || got != want {
		t.Errorf("%+v (error: %v), want %+v", got, err, want)
	}
}

package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// The targets were set for these values.
var (
	isolation = input{"isolation", "isolation", "split_time=0.001,coal_rate=1000,recomb_rate=0.4", 10, 100e6, "1,1", packed, nil, false}
	iim       = input{"iim", "iim", "isolation_period=0.001,migration_period=0.004,coal_rate=1000,recomb_rate=0.4,migration_rate=250", 10, 100e6, "1,1", packed, nil, false}
	epochs    = input{"epochs", "epochs:3", "isolation_period=0.001,migration_period=0.003,recomb_rate=0.4," +
		"coal_rate_1=1400,coal_rate_2=700,coal_rate_3=1100,coal_rate_4=900,coal_rate_5=1600,coal_rate_6=600,coal_rate_7=1200,coal_rate_8=800,coal_rate_9=1000," +
		"migration_rate_1=150,migration_rate_2=400,migration_rate_3=250", 10, 1e8 / 3, "2,2", packed, nil, false}
)

// figure is a measured value, and what it was worked out from.
type figure struct {
	value  float64
	detail string
}

// targets lists the limits on speed. Each row measures both sides of its ratio afresh.
func (b *bench) targets() (rows []row) {
	add := func(name, target string, measure func() figure) {
		rows = append(rows, row{"target/" + name, func() string {
			f := measure()
			return fmt.Sprintf("%8.5g  (%s)  %s", math.Round(100*f.value)/100, target, f.detail)
		}})
	}
	for _, states := range []int{10, 20, 32} {
		add(fmt.Sprint("points-", states), "at most 1.2 yardsticks", func() figure { return b.perDifference(states) })
	}
	add("search-32", "at most 0.6 yardsticks", b.searchEvaluation)
	add("masked-run", "at most 2.4 differences", b.maskedRun)
	add("build", "at most 25000 differences", b.modelBuilding)
	for _, in := range []input{iim, masks} {
		add("gradient-"+in.name, "at most 4 evaluations", func() figure {
			return figure{value: b.number("gradient", in)}
		})
	}
	for _, states := range []int{10, 20, 24, 32} {
		add(fmt.Sprint("avx2-", states), "at most 2.2 times AVX-512", func() figure { return b.avx2(states) })
	}
	add("two-threads", "at least 1.8 times one, on an idle machine", b.twoThreads)
	add("iim-uncorrected", "at most 150 passes", func() figure { return b.passes(iim, "--genome", "ideal", "--correct=false") })
	add("iim", "at most 150 passes", func() figure { return b.passes(iim) })
	add("realistic", "at most 1.3 times --genome ideal, on ideal data", b.defaultOverIdeal)
	add("epochs-uncorrected", "at most 2500 passes", func() figure { return b.passes(epochs, "--genome", "ideal", "--correct=false") })
	add("decode-means", "at most 0.1 s a pair and Gbp", func() figure { return b.decodingSpeed("--means-only") })
	const share = "at most 5% of the CPU time"
	add("coordinator-fit", share, func() figure { return b.shareOfRun(eight, "fit") })
	add("coordinator-compare", share, func() figure { return b.shareOfRun(flow, "compare", "--model", "iim", "--simulations", "19") })
	add("coordinator-simulate", share, func() figure { return b.shareOfSimulate(".vcf") })
	add("coordinator-simulate-gz", share, func() figure { return b.shareOfSimulate(vcf) })
	add("coordinator-decode", share, func() figure { return b.shareOfDecode() })
	add("coordinator-decode-means", share, func() figure { return b.shareOfDecode("--means-only") })
	b.addBaselineTargets(add)
	return rows
}

// yardstick gives the seconds that the bare arithmetic takes for a difference.
func (b *bench) yardstick(states int) float64 {
	if b.yardstickBinary == "" {
		script.Require(fmt.Errorf("%w: this needs -yardstick", errSkipped))
	}
	for line := range strings.Lines(b.run(b.yardstickBinary).output) {
		var size, nanoseconds float64
		if _, err := fmt.Sscan(line, &size, &nanoseconds); err == nil && size == float64(states) {
			return nanoseconds / 1e9
		}
	}
	script.Require(fmt.Errorf("the yardstick printed no time for %d states", states))
	return 0
}

// perPoint is what loglik takes for each further row of --points, which leaves out the reading.
func (b *bench) perPoint(in input, states, threads int, environment ...string) usage {
	const points = 30
	run := func(arguments ...string) usage {
		return b.run(slices.Concat(environment, []string{b.binary}, arguments)...)
	}
	var least [2]usage
	for i := range 2 * b.repeat {
		u := b.loglik(run, 1+i%2*points, "--states", strconv.Itoa(states), "--threads", strconv.Itoa(threads))(in)
		if i >= 2 {
			u.cpu, u.wall = min(u.cpu, least[i%2].cpu), min(u.wall, least[i%2].wall)
		}
		least[i%2] = u
	}
	return usage{cpu: (least[1].cpu - least[0].cpu) / points, wall: (least[1].wall - least[0].wall) / points}
}

// differenceSeconds is the CPU time of loglik for a difference, on data without masks.
func (b *bench) differenceSeconds(states int, environment ...string) float64 {
	return b.perPoint(isolation, states, 1, environment...).cpu / b.count(isolation).differences
}

func against(ours, other float64) figure {
	return figure{ours / other, fmt.Sprintf("%.2f ns against %.2f", 1e9*ours, 1e9*other)}
}

func (b *bench) perDifference(states int) figure {
	floor := b.yardstick(states)
	return against(b.differenceSeconds(states), floor)
}

// searchEvaluation is the time for a difference in single precision.
func (b *bench) searchEvaluation() figure {
	ours, floor := math.Inf(1), math.Inf(1)
	for range b.repeat {
		ours, floor = min(ours, b.number("single", isolation)), min(floor, b.yardstick(searchStates))
	}
	return against(ours/b.count(isolation).differences, floor)
}

func (b *bench) maskedRun() figure {
	const states = 20
	difference := b.differenceSeconds(states)
	u := b.perPoint(masks, states, 1)
	c := b.count(masks)
	return against((u.cpu-c.differences*difference)/c.maskedRuns, difference)
}

func (b *bench) modelBuilding() figure {
	difference := b.yardstick(20)
	return against(b.number("build", iim), difference)
}

func (b *bench) avx2(states int) figure {
	if !cpu.X86.HasAVX512F {
		script.Require(fmt.Errorf("%w: this needs AVX-512", errSkipped))
	}
	narrow := b.differenceSeconds(states, "COALSWARM_KERNEL=avx2")
	wide := b.differenceSeconds(states, "COALSWARM_KERNEL=avx512")
	return against(narrow, wide)
}

func (b *bench) twoThreads() figure {
	const states = 24
	one := b.perPoint(isolation, states, 1)
	two := b.perPoint(isolation, states, 2)
	return figure{one.wall / two.wall, fmt.Sprintf("%.1f ms a point against %.1f, by the clock", 1e3*two.wall, 1e3*one.wall)}
}

// passes is the CPU time of a fit, over the yardstick's 20-state time for all the differences.
func (b *bench) passes(in input, flags ...string) figure {
	difference := b.yardstick(20)
	u := b.saving(b.verb, append([]string{"fit"}, flags...)...)(in)
	c := b.count(in)
	return figure{math.Round(u.cpu / difference / c.differences), fmt.Sprintf("%v of %4.0f", u, c.allowedMB())}
}

// defaultOverIdeal is what the default costs on data that do not need it.
func (b *bench) defaultOverIdeal() figure {
	ideal := b.saving(b.verb, "fit", "--genome", "ideal")(iim)
	byDefault := b.saving(b.verb, "fit")(iim)
	return figure{byDefault.cpu / ideal.cpu, fmt.Sprintf("%.1f s of CPU against %.1f", byDefault.cpu, ideal.cpu)}
}

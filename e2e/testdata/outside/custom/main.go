// Command custom uses coalswarm as a library: it fits a model of its own, with
// an optimiser of its own, to the files that its arguments name.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
)

// model is a clean split, in terms of theta and with a known recombination rate.
var model = demography.Model{
	Name:       "theta-split",
	Parameters: []demography.Parameter{{Name: "split_time", Kind: demography.Time}, {Name: "theta", Kind: demography.Time}},
	Build: func(p []float64) demography.Demography {
		split, rate := p[0], 2/p[1]
		return demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{
			{CoalRates: []float64{rate, rate}},
			{Start: split, CoalRates: []float64{rate}},
		}}
	},
}

var box = search.Box{{Low: 1e-4, High: 1e-1, Log: true}, {Low: 1e-4, High: 1e-1, Log: true}}

// compass steps along each axis, and halves its step when none helps.
type compass struct {
	best  []float64
	score search.Score
	step  float64
	asked [][]float64
}

func (c *compass) Ask() search.Batch {
	c.asked = nil
	for i := 0; i < len(c.best) && c.step > 1e-5; i++ {
		for _, move := range []float64{c.step, -c.step} {
			point := slices.Clone(c.best)
			point[i] = min(max(point[i]+move, 0), 1)
			c.asked = append(c.asked, point)
		}
	}
	return search.Batch{Points: c.asked}
}

func (c *compass) Tell(scores []search.Score) {
	before := c.score
	for i, score := range scores {
		if score.Better(c.score) {
			c.best, c.score = c.asked[i], score
		}
	}
	if !c.score.Better(before) {
		c.step /= 2
	}
}

func objective(evaluator likelihood.Evaluator) search.Objective {
	return func(ctx context.Context, batch search.Batch) (scores []search.Score, err error) {
		histories := make([]demography.Demography, len(batch.Points))
		for i, point := range batch.Points {
			if histories[i], err = model.Resolve(box.FromUnit(point)); err != nil {
				return nil, err
			}
		}
		results, err := evaluator.Evaluate(ctx, histories)
		for _, result := range results {
			scores = append(scores, search.Score{Value: result.Total(), Feasible: result.Feasible})
		}
		return scores, err
	}
}

func main() {
	ctx := context.Background()
	data, err := align.Load(ctx, os.Args[1:], align.Options{BlockSize: align.DefaultBlockSize})
	if err != nil {
		log.Fatal(err)
	}
	evaluator, err := likelihood.NewLocal(data.Blocks(), likelihood.Options{}, 0)
	if err != nil {
		log.Fatal(err)
	}
	result, err := search.Maximize(ctx, &compass{best: []float64{0.5, 0.5}, step: 0.1}, objective(evaluator), search.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for i, value := range box.FromUnit(result.Best) {
		fmt.Println(model.Parameters[i].Name, value)
	}
}

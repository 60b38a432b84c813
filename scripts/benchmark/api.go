package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/scripts/internal/script"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/local"
)

// apiVerb makes this command a plain user of the public packages. That needs a
// process of its own, since a child's peak memory is never below its parent's.
const apiVerb = "api"

// api runs one of runAPI's jobs.
func (b *bench) api(job string) func(input) usage {
	return func(in input) usage {
		self := script.Must(os.Executable())
		data := b.packed(in)
		return b.run(self, apiVerb, job, data, in.model, in.values, strconv.Itoa(b.threads))
	}
}

// number runs a job that prints one number.
func (b *bench) number(job string, in input) (value float64) {
	script.Must(fmt.Sscan(b.api(job)(in).output, &value))
	return value
}

type counts struct{ differences, maskedRuns float64 }

func (c counts) allowedMB() float64 { return 100 + 16*(c.differences+c.maskedRuns)/1e6 }

func (b *bench) count(in input) (c counts) {
	script.Must(fmt.Sscan(b.api("count")(in).output, &c.differences, &c.maskedRuns))
	return c
}

// client is a Go program's hold on some data and a model.
type client struct {
	blocks  []align.Block
	model   *demography.Model
	values  []float64
	threads int
}

func runAPI() error {
	if len(os.Args) > 2 && os.Args[2] == "fit" {
		return parseFit(os.Args[3:]).run(context.Background())
	}
	if len(os.Args) != 7 {
		return errors.New("api takes a job, a packed file, a model, its values and a number of threads")
	}
	job := os.Args[2]
	path := os.Args[3]
	model := os.Args[4]
	values := os.Args[5]
	threads := os.Args[6]
	c := client{model: demography.Isolation(), threads: script.Must(strconv.Atoi(threads))}
	if model == "iim" {
		c.model = demography.IIM()
	}
	_, c.values = parseValues(values)
	opts := align.Options{Threads: c.threads, BlockSize: align.DefaultBlockSize, SkipHashes: true}
	c.blocks = script.Must(align.Load(context.Background(), []string{path}, opts)).Blocks()
	do, known := map[string]func(){
		"count": c.count, "loglik": c.loglik, "nelder-mead": c.nelderMead, "build": c.build, "gradient": c.gradient, "single": c.single,
	}[job]
	if !known {
		return fmt.Errorf("api has no job %q", job)
	}
	do()
	return nil
}

func (c *client) count() {
	var differences, gaps int64
	for i := range c.blocks {
		differences, gaps = differences+c.blocks[i].Counts().Different, gaps+int64(c.blocks[i].GapCount())
	}
	fmt.Println(differences, gaps-differences)
}

func (c *client) loglik() {
	evaluator := script.Must(likelihood.NewLocal(c.blocks, likelihood.Options{}, c.threads))
	script.Must(evaluator.Evaluate(context.Background(), slices.Repeat([]demography.Demography{c.model.Build(c.values)}, pointCount)))
}

// nelderMead starts a factor of 1.6 from the truth.
func (c *client) nelderMead() {
	evaluator := script.Must(likelihood.NewLocal(c.blocks, likelihood.Options{}, c.threads))
	var box search.Box
	for _, value := range c.values {
		box = append(box, search.Bound{Low: value / 10, High: value * 10, Log: true})
	}
	settings := local.DefaultNelderMeadSettings()
	strategy := script.Must(local.NewNelderMead(len(box), slices.Repeat([]float64{0.6}, len(box)), 1, settings))
	objective := func(ctx context.Context, batch search.Batch) (scores []search.Score, err error) {
		var histories []demography.Demography
		for _, point := range batch.Points {
			histories = append(histories, c.model.Build(box.FromUnit(point)))
		}
		results, err := evaluator.Evaluate(ctx, histories)
		for _, result := range results {
			scores = append(scores, search.Score{Value: result.Total(), Feasible: result.Feasible})
		}
		return scores, err
	}
	script.Must(search.Maximize(context.Background(), strategy, objective, search.Options{MaxIterations: settings.MaxIterations}))
}

// build prints the CPU seconds that a 20-state model and its tables take.
func (c *client) build() {
	const builds = 1000
	site := align.Block{Populations: [2]int{0, 1}}
	site.Append(align.Different, 1)
	queries := slices.Repeat([]likelihood.Query{{History: c.model.Build(c.values)}}, builds)
	seconds := leastSeconds([]align.Block{site}, likelihood.Options{States: 20}, queries)
	fmt.Println(seconds[0] / builds)
}

// searchStates is the grid at which single precision is timed.
const searchStates = 32

// single prints the CPU seconds of an evaluation in single precision, with the building of its model.
func (c *client) single() {
	options := likelihood.Options{States: searchStates, Single: true}
	fmt.Println(leastSeconds(c.blocks, options, []likelihood.Query{{History: c.model.Build(c.values)}})[0])
}

// gradient prints the cost of all slopes and the value, over that of the value.
func (c *client) gradient() {
	const step = 1e-6
	plain := likelihood.Query{History: c.model.Build(c.values)}
	sloped := plain
	for i := range c.values {
		moved := slices.Clone(c.values)
		moved[i] *= 1 + step
		sloped.Directions = append(sloped.Directions, likelihood.Direction{Toward: c.model.Build(moved), Step: step})
	}
	seconds := leastSeconds(c.blocks, likelihood.Options{}, []likelihood.Query{plain}, []likelihood.Query{sloped})
	fmt.Println(seconds[1] / seconds[0])
}

// leastSeconds scores the batches in turn several times, and gives the least CPU time of each.
func leastSeconds(blocks []align.Block, options likelihood.Options, batches ...[]likelihood.Query) []float64 {
	const turns = 7
	least := slices.Repeat([]float64{math.Inf(1)}, len(batches))
	evaluator := script.Must(likelihood.NewLocal(blocks, options, 1))
	for i := range turns * len(batches) {
		began := cpuSeconds()
		script.Must(evaluator.Differentiate(context.Background(), batches[i%len(batches)]))
		least[i%len(batches)] = min(least[i%len(batches)], cpuSeconds()-began)
	}
	return least
}

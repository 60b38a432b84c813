package coordinator_test

import (
	"context"
	"fmt"
	"log"
	"sync"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/worker"
)

// The server and the worker are in this process here. On a cluster, give
// nats.Connect the server's URL, and run `coalswarm worker` on each machine.
func Example() {
	hub := orExit(server.NewServer(&server.Options{DontListen: true, NoSigs: true}))
	hub.Start()
	defer hub.Shutdown()
	nc := orExit(nats.Connect("", nats.InProcessServer(hub)))
	defer nc.Close()

	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	workers.Go(func() {
		if err := worker.Serve(ctx, nc, worker.Options{}); err != nil {
			log.Fatal(err)
		}
	})

	pool := orExit(coordinator.New(ctx, nc, coordinator.Options{}))
	defer pool.Close()
	data := orExit(align.Load(ctx, []string{"../configs/example.multihetsep.txt.gz"}, align.Options{BlockSize: align.DefaultBlockSize}))
	evaluator := orExit(pool.Evaluator(data.Blocks(), likelihood.Options{}))
	history := demography.Isolation().Build([]float64{0.001, 1000, 0.4})
	results := orExit(evaluator.Evaluate(ctx, []demography.Demography{history}))
	fmt.Printf("%d blocks, log-likelihood %.4g\n", len(results[0].PerBlock), results[0].Total())
	// Output: 10 blocks, log-likelihood -2.601e+05
}

func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

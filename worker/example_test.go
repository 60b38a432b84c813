package worker_test

import (
	"context"
	"fmt"
	"log"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/worker"
)

// This example serves a pool until the worker shows in its status. The server is
// in this process; on a cluster, give nats.Connect its URL.
func ExampleServe() {
	hub, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true})
	if err != nil {
		log.Fatal(err)
	}
	hub.Start()
	defer hub.Shutdown()
	nc, err := nats.Connect("", nats.InProcessServer(hub))
	if err != nil {
		log.Panic(err)
	}
	defer nc.Close()

	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- worker.Serve(ctx, nc, worker.Options{Pool: "apes", Threads: 2}) }()

	var status coordinator.PoolStatus
	for len(status.Workers) == 0 {
		if status, err = coordinator.Status(ctx, nc, "apes"); err != nil {
			log.Panic(err)
		}
	}
	fmt.Println("threads:", status.Workers[0].Threads)
	stop()
	fmt.Println("error:", <-served)
	// Output:
	// threads: 2
	// error: <nil>
}

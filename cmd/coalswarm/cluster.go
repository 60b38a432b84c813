package main

import (
	"context"
	"math"
	"runtime"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/internal/bus"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/worker"
)

// serverPatience allows for a server that is started alongside us.
const serverPatience = 5 * time.Second

// cluster is a coordinator and whatever was started to serve it.
type cluster struct {
	*coordinator.Pool
	closers []func()
}

// joinCluster uses the workers at --nats, or else a server and a worker of its own.
func (v *invocation) joinCluster(ctx context.Context, label string) (*cluster, error) {
	c := &cluster{}
	var connection *nats.Conn
	var err error
	log := v.log
	if v.NATS != "" {
		connection, err = v.connect(ctx)
	} else {
		log = hclog.New(&hclog.LoggerOptions{Level: hclog.Warn, Output: v.console, TimeFormat: time.TimeOnly})
		connection, err = c.startOwn(v, log)
	}
	if err == nil {
		c.closers = append(c.closers, connection.Close)
		c.Pool, err = coordinator.New(ctx, connection, coordinator.Options{Pool: v.Pool, Label: label, Logger: log})
	}
	if err != nil {
		c.close()
		return nil, err
	}
	c.closers = append(c.closers, c.Pool.Close)
	return c, nil
}

func (v *invocation) connect(ctx context.Context) (*nats.Conn, error) {
	return bus.Connect(ctx, v.NATS, bus.Options{Logger: v.log, Patience: serverPatience})
}

func (c *cluster) startOwn(v *invocation, log hclog.Logger) (*nats.Conn, error) {
	if err := likelihood.CheckKernel(); err != nil {
		return nil, err
	}
	server, err := bus.Start(log)
	if err != nil {
		return nil, err
	}
	c.closers = append(c.closers, server.Close)
	connection, err := server.Connect()
	if err != nil {
		return nil, err
	}
	// The worker outlives an interrupt, to score the best point so far.
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		options := worker.Options{Threads: v.threads(), CacheBytes: math.MaxInt64, Pool: v.Pool, Logger: log}
		if err := worker.Serve(ctx, connection, options); err != nil {
			log.Error("the worker in this process stopped", "error", err)
		}
	}()
	c.closers = append(c.closers, connection.Close, func() { cancel(); <-done })
	return server.Connect()
}

func (v *invocation) threads() int {
	if v.Threads == 0 {
		return runtime.GOMAXPROCS(0)
	}
	return v.Threads
}

func (c *cluster) backend(blocks []align.Block, options likelihood.Options) (likelihood.Evaluator, error) {
	return c.Evaluator(blocks, options)
}

func (c *cluster) close() {
	for i := len(c.closers) - 1; i >= 0; i-- {
		c.closers[i]()
	}
}

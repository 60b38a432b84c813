package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cluster/bus"
	"github.com/coalswarm/coalswarm/internal/cluster/metrics"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/worker"
)

// cluster is a coordinator and whatever was started to serve it.
type cluster struct {
	*coordinator.Pool
	closers []func()
}

// joinCluster uses the server at --nats or --join, or else a server and a worker of its own.
func (v *invocation) joinCluster(ctx context.Context, label string) (*cluster, error) {
	c := &cluster{}
	if err := c.open(ctx, v, label); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// joinIfAsked is for a verb that needs no coordinator in one process. There, remote is nil.
func (v *invocation) joinIfAsked(ctx context.Context, label string) (remote parallel.Remote, leave func(), err error) {
	if v.Listen+v.NATS+v.Join+v.Metrics == "" {
		return nil, func() {}, nil
	}
	c, err := v.joinCluster(ctx, label)
	if err != nil {
		return nil, nil, err
	}
	return c.Pool, c.close, nil
}

func (c *cluster) open(ctx context.Context, v *invocation, label string) (err error) {
	var connection *nats.Conn
	log := v.log
	switch {
	case v.Listen != "":
		connection, err = c.startOwn(v, log)
	case v.NATS != "" || v.Join != "":
		connection, err = v.connect(ctx)
	default:
		log = hclog.New(&hclog.LoggerOptions{Level: hclog.Warn, Output: v.console, TimeFormat: time.TimeOnly})
		connection, err = c.startOwn(v, log)
	}
	if err != nil {
		return err
	}
	c.closers = append(c.closers, connection.Close)
	c.Pool, err = coordinator.New(ctx, connection, coordinator.Options{Pool: v.Pool, Label: label, Logger: log})
	if err != nil {
		return err
	}
	stop, err := v.serveMetrics(connection, metrics.OfCoordinator(c.Stats))
	c.closers = append(c.closers, c.Close, stop, v.beat(func() int64 { return c.Stats().Cells }))
	return err
}

func (v *invocation) connect(ctx context.Context) (*nats.Conn, error) {
	options := bus.Options{Logger: v.log, Patience: v.Wait, Credentials: bus.Credentials{
		TokenFile: v.TokenFile, CredsFile: v.Creds, CAFile: v.TLSCA, CertFile: v.TLSCert, KeyFile: v.TLSKey,
	}}
	switch {
	case v.Join != "":
		return bus.Join(ctx, v.Join, v.NATS, options)
	case v.NATS != "":
		return bus.Connect(ctx, v.NATS, options)
	}
	if _, err := os.Stat(config.DefaultJoinFile); err != nil {
		return nil, usageError(errors.New("give --join or --nats, since this folder has no " + config.DefaultJoinFile))
	}
	return bus.Join(ctx, config.DefaultJoinFile, "", options)
}

func (c *cluster) startOwn(v *invocation, log hclog.Logger) (*nats.Conn, error) {
	if err := likelihood.CheckKernel(); err != nil {
		return nil, err
	}
	server, err := v.startServer(log)
	if err != nil {
		return nil, err
	}
	c.closers = append(c.closers, server.Close)
	if v.Listen == "" || v.LocalWorker {
		if err := c.startWorker(v, server, log); err != nil {
			return nil, err
		}
	}
	return server.Connect()
}

func (v *invocation) startServer(log hclog.Logger) (*bus.Server, error) {
	if v.Listen == "" {
		return bus.Start(log)
	}
	joinFile := cmp.Or(v.Join, config.DefaultJoinFile)
	server, err := bus.ListenSecurely(v.Listen, joinFile, log)
	if err == nil {
		log.Info("listening for workers: run `coalswarm worker --join FILE`, with a copy of the join file on other machines",
			"url", "tls://"+server.Address(), "file", joinFile)
	}
	return server, err
}

func (c *cluster) startWorker(v *invocation, server *bus.Server, log hclog.Logger) error {
	connection, err := server.Connect()
	if err != nil {
		return err
	}
	// The worker outlives an interrupt, to score the best point so far.
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		options := worker.Options{Threads: v.Threads, CacheBytes: int64(v.CacheSize), Pool: v.Pool, Logger: log}
		options.Simulators = v.Programs.Factories()
		if err := worker.Serve(ctx, connection, options); err != nil {
			log.Error("the worker in this process stopped", "error", err)
		}
	}()
	c.closers = append(c.closers, connection.Close, func() { cancel(); <-done })
	return nil
}

// serveMetrics honours --metrics. Stop is never nil.
func (v *invocation) serveMetrics(connection *nats.Conn, series []prometheus.Collector) (stop func(), err error) {
	if v.Metrics == "" {
		return func() {}, nil
	}
	server, err := metrics.Serve(v.Metrics, v.MetricsKey, v.guard, connection.IsConnected, series)
	if err != nil {
		return func() {}, err
	}
	details := []any{"url", server.URL}
	if server.KeyFile != "" {
		details = append(details, "certificate", server.KeyFile+".crt", "token_file", server.KeyFile+".token")
	}
	v.log.Info("serving metrics", details...)
	return server.Close, nil
}

func (c *cluster) close() {
	for i := len(c.closers) - 1; i >= 0; i-- {
		c.closers[i]()
	}
}

package decode

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/internal/cluster/bus"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/worker"
)

func newPool(t *testing.T) *coordinator.Pool {
	server := testenv.Must(bus.Start(nil))
	t.Cleanup(server.Close)
	connection := testenv.Must(server.Connect())
	served := make(chan error)
	go func() { served <- worker.Serve(t.Context(), connection, worker.Options{Threads: 2}) }()
	pool := testenv.Must(coordinator.New(t.Context(), connection, coordinator.Options{}))
	t.Cleanup(func() {
		testenv.NoError(t, <-served)
		pool.Close()
		connection.Close()
	})
	return pool
}

func TestWorkersWriteTheSameBytes(t *testing.T) {
	text := fasta(randomColumns(rand.New(rand.NewPCG(1, 2)), 50_000))
	plain := load(t, text, align.Options{BlockSize: 7000})
	contig, rates := plain.Tracks[0].Contigs[0].Name, filepath.Join(t.TempDir(), "rates.bedgraph")
	testenv.NoError(t, os.WriteFile(rates, []byte(contig+"\t0\t20000\t3\n"+contig+"\t20000\t50000\t1\n"), 0o666))
	mapped := align.Options{BlockSize: 7000}
	mapped.MutationMap = []string{rates}

	jobs := map[string]*Job{
		"dropped columns": newJob(plain),
		"maps":            realisticJob(load(t, text, mapped)),
		"bins":            newJob(load(t, ">chr1\nTTKTNNNNNNNNTKKT\n", align.Options{BinSize: 50, BlockSize: 400})),
		"many tasks":      newJob(genome(30, 900, 0.1)),
		"means only":      newJob(genome(12, 2000, 0.2)),
		"regions":         newJob(genome(12, 2000, 0.2)),
	}
	jobs["regions"].Regions, jobs["regions"].Scale = []string{"chr1:1000001-1000010", "chr1:9900001-9999999"}, scaling.Scale{Mu: 1e-8}
	jobs["means only"].MeansOnly = true
	pool := newPool(t)
	for name, job := range jobs {
		job.Window = 300
		want := saved(t, job)
		job.Remote = pool
		if !maps.Equal(saved(t, job), want) {
			t.Errorf("with %s, the workers write other bytes than one process", name)
		}
	}
}

package coordinator_test

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/sim/simfile"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
	"github.com/coalswarm/coalswarm/sfs"
	"github.com/coalswarm/coalswarm/worker"
)

// sites lists all that a data set says, however its masks are stored.
func sites(data *align.Dataset) (all []any) {
	for _, track := range data.Tracks {
		all = append(all, track.Contigs)
		for _, block := range track.Blocks {
			all = append(all, block.Contig, block.Start, align.AppendBlocks(nil, []align.Block{block.Unshared()}))
		}
	}
	for i := 0; data.Genotypes != nil && i < len(data.Genotypes.Contigs); i++ {
		variants := &data.Genotypes.Contigs[i]
		all = append(all, variants.Path, align.AppendVariants(nil, variants))
	}
	return all
}

func TestWholeReplicasAndSpectraAreThoseOfOneProcess(t *testing.T) {
	c, histories := newCluster(t), randomHistories(2, 2)
	c.worker(worker.Options{Threads: 2})
	pool := c.pool(coordinator.Options{})
	diploids := testdataset.Diploids{History: histories[0], Each: 4, Contigs: 2, Sites: 2_100_000, Unphased: 1, Missing: 0.01}.Load(t)
	pairs := testdataset.Spec{History: histories[0], Pairs: [][2]int{{0, 0}, {0, 1}}, Blocks: 300, Sites: 10_000, Masked: true}.Simulate(t)
	for _, data := range []*align.Dataset{pairs, diploids} {
		layout, request := replica.NewLayout(data), replica.Request{Truth: histories[1], Seed: 7}
		got, want := testenv.Must(pool.Simulate(c.ctx, layout, request)), testenv.Must(layout.Simulate(c.ctx, request, 1))
		if !reflect.DeepEqual(sites(got), sites(want)) {
			t.Errorf("the workers' replica of %d pairs differs from that of one process", len(data.Tracks))
		}
	}

	if backend := fit.OnWorkers(pool); backend.Spectrum == nil || backend.Simulator == nil {
		t.Error("a fit would not use the pool for these")
	}

	term := sfs.Term{Projection: sfs.Project(diploids.Genotypes, 2), Weight: 0.3}
	var observed [][]float64
	for len(observed) < 400 {
		observed = append(observed, replica.NewLayout(diploids).Spectra(term.Projection)...)
	}
	apart := demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{{CoalRates: []float64{900, 1000}}}}
	queries := []likelihood.Query{
		{History: histories[0], Directions: []likelihood.Direction{{Toward: histories[0], Step: 1}}},
		{History: apart, Directions: []likelihood.Direction{{Toward: apart, Step: 1}}},
	}
	want := testenv.Must(sfs.Evaluator{Term: term, Observed: observed}.Differentiate(c.ctx, queries))
	if got := testenv.Must(testenv.Must(pool.Spectrum(term, observed)).Differentiate(c.ctx, queries)); !reflect.DeepEqual(got, want) {
		t.Error("the workers score spectra otherwise than one process")
	}
}

func TestALongOutputSurvivesTheLossOfItsWorker(t *testing.T) {
	c := newCluster(t)
	first := c.worker(worker.Options{Threads: 1})
	pool := c.pool(coordinator.Options{})
	// The mask is too long to travel in a task, and the output too long to wait in memory.
	block, random := align.Block{Contig: "chr1"}, rand.New(rand.NewPCG(1, 2))
	for range 700_000 {
		block.Append(align.Same, 1+random.Int64N(20))
		block.Append(align.Missing, 1)
	}
	contig := align.Contig{Name: "chr1", End: block.Counts().Sites(), Counts: block.Counts()}
	layout := testenv.Must(simfile.MaskOf(&align.Track{Contigs: []align.Contig{contig}, Blocks: []align.Block{block}}))
	job := simfile.Job{Demography: randomHistories(1, 1)[0], Haplotypes: []int{2, 2}, Layout: layout}
	var want, got bytes.Buffer
	testenv.NoError(t, simfile.Multihetsep.Write(c.ctx, &want, &job))

	job.Remote = pool
	written := make(chan error)
	go func() { written <- simfile.Multihetsep.Write(c.ctx, &got, &job) }()
	c.waitFor("the first piece", func() bool { return first.nc.Stats().OutBytes > 500_000 })
	first.nc.Close()
	second := c.worker(worker.Options{Threads: 1})
	testenv.NoError(t, <-written)
	if second.nc.Stats().OutBytes < 9<<20 || !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Errorf("the workers sent %d bytes and wrote %d, and one process wrote %d", second.nc.Stats().OutBytes, got.Len(), want.Len())
	}
}

func TestWorkersRefuseMalformedJobs(t *testing.T) {
	c := newCluster(t)
	c.worker(worker.Options{Threads: 1})
	pool := c.pool(coordinator.Options{})
	for _, job := range []struct{ kind, input, want string }{
		{"replica data", "{}\n{}\n\xff", "malformed part"},
		{"chromosomes", `{"format":"vcf","chromosomes":1,"length":-1}`, "must have from 1"},
		{"chromosomes", `{"format":"bam","chromosomes":1,"length":1}`, "format"},
		{"chromosomes", `{"format":"vcf","chromosomes":1,"contigs":[{"name":"a\tb","End":1}]}`, "out of shape"},
		{"decoding", "{}\n\x00", "no plan"},
		{"decoding", `{"plan":{},"contigs":[{}],"batches":[[{}]]}` + "\n\x01\x00\x00\x00\x05\x00", "window"},
		{"decoding", `{"plan":{},"batches":[[{}]]}` + "\n\x01\x00\x00\x00\x05\x00", "no place"},
	} {
		if _, err := pool.Produce(c.ctx, job.kind, []byte(job.input), 1); err == nil || !strings.Contains(err.Error(), job.want) {
			t.Errorf("%q gives %v, not %q", job.input, err, job.want)
		}
	}
}

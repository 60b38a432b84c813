package metrics

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/worker"
)

// series is a counter if its name ends in _total, as Prometheus has it, and else a gauge.
func series[Number int | int64 | float64](name, help string, read func() Number) prometheus.Collector {
	opts := prometheus.Opts{Namespace: "coalswarm", Name: name, Help: help}
	value := func() float64 { return float64(read()) }
	if strings.HasSuffix(name, "_total") {
		return prometheus.NewCounterFunc(prometheus.CounterOpts(opts), value)
	}
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts(opts), value)
}

// OfCoordinator lists the metrics of a fit.
func OfCoordinator(stats func() coordinator.Stats) []prometheus.Collector {
	return []prometheus.Collector{
		series("workers", "Workers that take tasks now.", func() int { return stats().Workers }),
		series("threads", "Threads of those workers.", func() int { return stats().Threads }),
		series("workers_lost_total", "Times that a worker vanished without leave.", func() int64 { return stats().WorkersLost }),
		series("rounds_total", "Batches finished.", func() int64 { return stats().Rounds }),
		series("evaluations_total", "Histories scored.", func() int64 { return stats().Evaluations }),
		series("tasks_total", "Tasks sent.", func() int64 { return stats().Tasks }),
		series("retries_total", "Tasks that replaced a lost or failed one.", func() int64 { return stats().Retries }),
		series("hedges_total", "Tasks that copied an overdue one.", func() int64 { return stats().Hedges }),
		series("failures_total", "Tasks answered with an error.", func() int64 { return stats().Failures }),
		series("busy_seconds_total", "Thread time spent on answers that were used.", func() float64 { return stats().Busy.Seconds() }),
		series("sent_bytes_total", "Data sent to workers.", func() int64 { return stats().ChunkBytes }),
		series("malformed_total", "Messages that could not be understood.", func() int64 { return stats().Malformed }),
	}
}

// OfWorker lists the metrics of a worker.
func OfWorker(stats func() worker.Stats) []prometheus.Collector {
	return []prometheus.Collector{
		series("worker_chunks", "Chunks in the cache.", func() int64 { return stats().Chunks }),
		series("worker_cache_bytes", "Size of those chunks.", func() int64 { return stats().ChunkBytes }),
		series("worker_tasks_total", "Tasks answered with values.", func() int64 { return stats().Tasks }),
		series("worker_failures_total", "Tasks answered with an error.", func() int64 { return stats().Failures }),
		series("worker_cells_total", "Pairs of a history and a chunk scored.", func() int64 { return stats().Cells }),
		series("worker_busy_seconds_total", "Thread time spent scoring.", func() float64 { return stats().Busy.Seconds() }),
		series("worker_fetches_total", "Chunks received.", func() int64 { return stats().Fetches }),
		series("worker_fetched_bytes_total", "Data received.", func() int64 { return stats().FetchedBytes }),
		series("worker_malformed_total", "Messages that could not be understood.", func() int64 { return stats().Malformed }),
	}
}

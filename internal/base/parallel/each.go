// Package parallel spreads numbered jobs over threads, so that neither results
// nor errors depend on which job ends first.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Threads is the number given, or one for each processor if that is not above 0.
func Threads(threads int) int {
	if threads <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return threads
}

// Each runs jobs 0 to count-1, starting them in order, until one fails or ctx
// ends. It returns the error of the earliest job that failed.
func Each(ctx context.Context, threads, count int, job func(int) error) error {
	var (
		running sync.WaitGroup
		started atomic.Int64
		mu      sync.Mutex
		failure error
	)
	failedJob := count
	for range min(Threads(threads), count) {
		running.Go(func() {
			for i := int(started.Add(1)) - 1; i < count; i = int(started.Add(1)) - 1 {
				err := ctx.Err()
				if err == nil {
					err = job(i)
				}
				if err != nil {
					started.Store(int64(count)) // no more start
					mu.Lock()
					if i < failedJob {
						failedJob, failure = i, err
					}
					mu.Unlock()
				}
			}
		})
	}
	running.Wait()
	return failure
}

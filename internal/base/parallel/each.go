// Package parallel spreads numbered jobs over threads.
package parallel

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each runs jobs 0 to count-1, starting them in order, until one fails or ctx
// ends. With 0 threads it uses all processors.
func Each(ctx context.Context, threads, count int, job func(int) error) error {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	group, ctx := errgroup.WithContext(ctx)
	var started atomic.Int64
	for range min(threads, count) {
		group.Go(func() (err error) {
			for i := started.Add(1); i <= int64(count) && err == nil; i = started.Add(1) {
				if err = ctx.Err(); err == nil {
					err = job(int(i - 1))
				}
			}
			return err
		})
	}
	return group.Wait()
}

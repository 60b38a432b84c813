package parallel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
)

func TestEachReturnsTheEarliestJobsError(t *testing.T) {
	laterFailed := make(chan struct{})
	err := Each(t.Context(), 2, 100, func(i int) error {
		if i == 0 {
			<-laterFailed
		} else {
			defer close(laterFailed) // panics if a third job starts
		}
		return fmt.Errorf("job %d", i)
	})
	if err == nil || err.Error() != "job 0" {
		t.Errorf("got %v", err)
	}
}

func TestOrderedYieldsInOrderUpToAFailure(t *testing.T) {
	errBroken := errors.New("broken")
	secondEnded := make(chan struct{})
	var got, progress []int
	jobs := Ordered[int]{Threads: 2, Jobs: 9, JobsAhead: 2, ValuesAhead: 2}
	jobs.Progress = func(done int) { progress = append(progress, done) }
	jobs.Job = func(_ context.Context, job int, send func(int) error) error {
		switch job {
		case 0:
			<-secondEnded
		case 1:
			defer close(secondEnded)
		case 3:
			return errBroken
		}
		return errors.Join(send(10*job), send(10*job+1))
	}
	var last error
	for value, err := range jobs.All(t.Context()) {
		last = err
		if err == nil {
			got = append(got, value)
		}
	}
	if !slices.Equal(got, []int{0, 1, 10, 11, 20, 21}) || !slices.Equal(progress, []int{1, 2, 3}) || !errors.Is(last, errBroken) {
		t.Errorf("got %v with progress %v, and then %v", got, progress, last)
	}
}

func TestOrderedLeavesNoJobRunning(t *testing.T) {
	var running atomic.Int64
	endless := Ordered[int]{Threads: 3, Jobs: 9, JobsAhead: 5}
	endless.Job = func(_ context.Context, job int, send func(int) error) (err error) {
		running.Add(1)
		defer running.Add(-1)
		for err == nil {
			err = send(job)
		}
		return err
	}
	for _, err := range endless.All(t.Context()) {
		if err != nil {
			t.Error(err)
		}
		break
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, err := range endless.All(ctx) {
		cancel()
		last = err
	}
	if running.Load() != 0 || !errors.Is(last, context.Canceled) {
		t.Errorf("%d jobs still run after %v", running.Load(), last)
	}
}

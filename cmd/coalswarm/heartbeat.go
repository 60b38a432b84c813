package main

import (
	"slices"
	"time"
)

// step is the latest progress that a verb reported.
type step struct {
	stage       string
	done, limit int
	details     []any
	at          time.Time
}

// beat repeats the latest progress while a step takes long, with its duration
// and the number of pieces that the workers have finished in all, until stop is called.
func (c *console) beat(pieces func() int64) (stop func()) {
	ticker := time.NewTicker(time.Second)
	stopped := make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				c.repeat(pieces())
			}
		}
	}()
	return func() { close(stopped) }
}

func (c *console) repeat(pieces int64) {
	c.reporting.Lock()
	defer c.reporting.Unlock()
	s := c.latest
	if s.stage == "" || time.Since(s.at) < time.Second {
		return
	}
	// These go first, since a narrow terminal cuts the line.
	s.details = slices.Concat([]any{"step_running", time.Since(s.at).Round(time.Second), "pieces_done", pieces}, s.details)
	c.show(s, false)
}

package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// logEvery spaces out the lines that stand in for a progress bar.
const logEvery = 5 * time.Second

// console is standard error: logs, and progress as a bar on a terminal or as
// plain lines elsewhere.
type console struct {
	log      hclog.Logger
	terminal bool

	mu   sync.Mutex // guards bars against log lines from other goroutines
	bars *mpb.Progress

	reporting sync.Mutex // guards the rest against the heartbeat
	latest    step
	bar       *mpb.Bar
	detail    atomic.Value // string
	lastLog   time.Time
}

func newConsole(quiet bool) *console {
	c := &console{terminal: !quiet && term.IsTerminal(int(os.Stderr.Fd()))}
	level := hclog.Info
	if quiet {
		level = hclog.Warn
	}
	c.log = hclog.New(&hclog.LoggerOptions{Level: level, Output: c, TimeFormat: time.TimeOnly})
	return c
}

// Write puts a log line above the bar, if there is one.
func (c *console) Write(line []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var out io.Writer = os.Stderr
	if c.bars != nil {
		out = c.bars
	}
	return out.Write(line)
}

// progress reports that done of at most limit steps of a stage are over.
// Details are pairs of a name and a value.
func (c *console) progress(stage string, done, limit int, details ...any) {
	c.reporting.Lock()
	defer c.reporting.Unlock()
	started := stage != c.latest.stage
	c.latest = step{stage, done, limit, details, time.Now()}
	c.show(c.latest, started)
}

func (c *console) show(s step, started bool) {
	if !c.terminal {
		if started || time.Since(c.lastLog) >= logEvery {
			c.lastLog = time.Now()
			c.log.Info(s.stage, s.details...)
		}
		return
	}
	text := ""
	for i := 0; i+1 < len(s.details); i += 2 {
		text += fmt.Sprintf(" %v=%v", s.details[i], s.details[i+1])
	}
	c.detail.Store(text)
	if started {
		c.newBar(s.stage, s.limit)
	}
	c.bar.SetCurrent(int64(s.done))
}

func (c *console) newBar(stage string, limit int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bars == nil {
		c.bars = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(20))
	} else {
		c.bar.Abort(true)
	}
	c.bar = c.bars.AddBar(0,
		mpb.PrependDecorators(decor.Name(stage)),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return c.detail.Load().(string) })))
	c.bar.SetTotal(int64(limit), false)
}

// endProgress removes the bar. Call it before writing to standard output.
func (c *console) endProgress() {
	c.reporting.Lock()
	defer c.reporting.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bars != nil {
		c.bar.Abort(true)
		c.bars.Wait()
	}
	c.bars, c.latest = nil, step{}
}

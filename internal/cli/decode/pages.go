package decode

import (
	"context"
	"errors"
	"io"

	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/internal/decoding"
)

const (
	// A thread waits once it is pagesAhead pages ahead of the writing, which bounds memory.
	pagesAhead = 40
	// A worker gets batches until they have enough windows or sites to hide the cost of a task.
	enoughWindows, enoughSitesInOrder = 1 << 15, 1 << 27
	// secondsPerSite is a guess, on the slow side so that no first task seems overdue.
	secondsPerSite = 5e-9
)

// unit is the batches of one pair that one thread, or one task, decodes. A pair without any has an empty unit.
type unit struct {
	*pair
	batches [][]placed
	sites   int64
}

// sheet is a page of some pair's output, or the output of a task, which holds several.
type sheet struct {
	*pair
	page   *decoding.Page
	output io.ReadCloser
}

func (j *Job) units(pairs []*pair) (units []unit) {
	for _, p := range pairs {
		units = append(units, unit{pair: p})
		for _, batch := range p.batches() {
			last := &units[len(units)-1]
			if last.sites > 0 && (j.Remote == nil || last.sites >= enoughSitesInOrder || last.sites*p.binSize/p.Window >= enoughWindows) {
				units = append(units, unit{pair: p})
				last = &units[len(units)-1]
			}
			last.batches = append(last.batches, batch)
			for _, block := range batch {
				last.sites += block.Counts().Sites()
			}
		}
	}
	return units
}

// eachPage decodes side by side, and hands over the pages in order. Every pair has at least one.
func (j *Job) eachPage(ctx context.Context, pairs []*pair, use func(*pair, *decoding.Page) error) error {
	units := j.units(pairs)
	sheets := parallel.Ordered[sheet]{
		Threads: j.Threads, Jobs: len(units), JobsAhead: parallel.Threads(j.Threads) - 1, ValuesAhead: pagesAhead,
		Job: func(ctx context.Context, i int, send func(sheet) error) error { return j.decode(ctx, units[i], send) },
	}
	if j.Progress != nil {
		sheets.Progress = func(done int) { j.Progress(done, len(units)) }
	}
	for s, err := range sheets.On(j.Remote).All(ctx) {
		if err != nil {
			return err
		}
		err := s.eachPage(func(page *decoding.Page) error {
			defer page.Release()
			return use(s.pair, page)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *Job) decode(ctx context.Context, u unit, send func(sheet) error) error {
	batches := make([][]decoding.Block, len(u.batches))
	for i, batch := range u.batches {
		batches[i] = u.locate(batch)
	}
	switch {
	case len(batches) == 0:
		return send(sheet{pair: u.pair, page: &decoding.Page{}})
	case j.Remote == nil:
		return u.Fill(ctx, batches[0], func(page *decoding.Page) error { return send(sheet{pair: u.pair, page: page}) })
	}
	input, err := u.Order(batches)
	if err != nil {
		return err
	}
	output, err := j.Remote.Produce(ctx, decoding.JobKind, input, secondsPerSite*float64(u.sites))
	if err != nil {
		return err
	}
	return send(sheet{pair: u.pair, output: output})
}

func (s sheet) eachPage(use func(*decoding.Page) error) error {
	if s.output == nil {
		return use(s.page)
	}
	defer s.output.Close()
	for {
		page, err := s.Layout.ReadPage(s.output)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := use(page); err != nil {
			return err
		}
	}
}

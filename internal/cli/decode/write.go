package decode

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

const (
	indexFile   = "pairs.tsv"
	indexHeader = "files\tpair\twindow\twindows\tsplit_time\ttracts\ttract_bases\n"
	// A thread waits once it is pagesAhead pages ahead of the writing, which bounds memory.
	pageWindows, pagesAhead = 2048, 40
)

// write saves one pair's files, and gives its row of the index.
func (j *Job) write(ctx context.Context, p *pair, out *Folder, stem string) (row string, err error) {
	layout := newLayout(j, p.split > 0)
	suffixes := layout.suffixes()
	files := make([]*os.File, len(suffixes))
	for i, suffix := range suffixes {
		files[i], err = out.create(stem + suffix)
		if err != nil {
			return "", err
		}
		defer func() { err = errors.Join(err, files[i].Close()) }()
	}
	if _, err := files[0].WriteString(layout.header()); err != nil {
		return "", err
	}
	tracts := tractWriter{out: files[len(files)-1]}
	err = j.eachPage(ctx, p, layout, func(page *page) error {
		p.written += page.windows
		for i, text := range page.texts {
			if _, err := files[i].Write(text); err != nil {
				return err
			}
		}
		return tracts.add(page.tracts)
	})
	if err != nil {
		return "", err
	}
	row = fmt.Sprintf("%s\t%s\t%d\t%d\t", stem, result.PlainText(p.name), p.window, p.written)
	details := []any{"pair", hclog.Quote(p.name), "files", stem + ".*", "windows", p.written}
	if !layout.hasSplit {
		j.Log.Info("decoded; the pair has no split, so tracts need --split-time", details...)
		return row + "NA\tNA\tNA\n", nil
	}
	err = tracts.write(len(tracts.open))
	switch {
	case p.clock.afterSplit[0] == 0:
		j.Log.Info("decoded; in this model the pair cannot coalesce after its split, so there are no tracts", details...)
	case p.gradual:
		j.Log.Info("decoded; the populations parted gradually, so tracts are those more recent than their separation time",
			append(details, "tracts", tracts.count)...)
	default:
		j.Log.Info("decoded", append(details, "tracts", tracts.count)...)
	}
	return row + fmt.Sprintf("%s\t%d\t%d\n", strconv.FormatFloat(p.split, 'g', -1, 64), tracts.count, tracts.bases), err
}

// eachPage decodes a pair's batches side by side, and hands over their pages in order.
func (j *Job) eachPage(ctx context.Context, p *pair, layout *layout, use func(*page) error) error {
	batches := p.batches()
	spare := sync.Pool{New: func() any { return &page{texts: make([][]byte, 1+len(layout.graphs))} }}
	pages := parallel.Ordered[*page]{
		Threads: j.Threads, Jobs: len(batches), JobsAhead: parallel.Threads(j.Threads) - 1, ValuesAhead: pagesAhead,
		Job: func(ctx context.Context, i int, send func(*page) error) error {
			return j.fill(ctx, p, batches[i], layout, &spare, send)
		},
	}
	if j.Progress != nil {
		pages.Progress = func(done int) { j.Progress(done, len(batches)) }
	}
	for page, err := range pages.All(ctx) {
		if err != nil {
			return err
		}
		if err := use(page); err != nil {
			return err
		}
		spare.Put(page.emptied())
	}
	return nil
}

// fill decodes one batch into pages.
func (j *Job) fill(ctx context.Context, p *pair, batch []placed, layout *layout, spare *sync.Pool, use func(*page) error) error {
	open := spare.Get().(*page)
	err := p.scan(ctx, batch, func(w *Window) error {
		layout.add(open, w)
		if w.AfterSplit >= j.MinProbability {
			open.tracts = extend(open.tracts, tract{w.Contig.Name, w.Start, w.End, w.Called, w.AfterSplit * float64(w.Called)})
		}
		if open.windows < pageWindows {
			return nil
		}
		full := open
		open = spare.Get().(*page)
		return use(full)
	})
	if err != nil {
		return err
	}
	return use(open)
}

func (p *page) emptied() *page {
	for i := range p.texts {
		p.texts[i] = p.texts[i][:0]
	}
	p.windows, p.tracts = 0, p.tracts[:0]
	return p
}

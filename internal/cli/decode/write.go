package decode

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/hashicorp/go-hclog"

	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/decoding"
)

const (
	indexFile   = "pairs.tsv"
	indexHeader = "files\tpair\twindow\twindows\tsplit_time\ttracts\ttract_bases\n"
)

// writer saves the pages of one pair after another.
type writer struct {
	out   *Folder
	log   hclog.Logger
	index []byte

	// The pair whose files are open.
	*pair
	files  []*os.File
	tracts tractWriter
}

// write saves the pairs' files, and gives the text of the index.
func (j *Job) write(ctx context.Context, pairs []*pair, out *Folder) (index []byte, err error) {
	w := &writer{out: out, log: j.Log, index: []byte(indexHeader)}
	if err := j.eachPage(ctx, pairs, w.add); err != nil {
		return nil, errors.Join(err, w.closeFiles())
	}
	err = w.finish()
	return w.index, err
}

func (w *writer) add(p *pair, page *decoding.Page) error {
	if p != w.pair {
		if err := w.finish(); err != nil {
			return err
		}
		if err := w.begin(p); err != nil {
			return err
		}
	}
	p.written += page.Windows
	for i, text := range page.Texts {
		if _, err := w.files[i].Write(text); err != nil {
			return err
		}
	}
	return w.tracts.add(page.Tracts)
}

func (w *writer) begin(p *pair) error {
	w.pair = p
	for _, suffix := range p.layout.suffixes() {
		file, err := w.out.create(p.stem + suffix)
		if err != nil {
			return err
		}
		w.files = append(w.files, file)
	}
	w.tracts = tractWriter{out: w.files[len(w.files)-1], plan: p.Plan}
	_, err := w.files[0].WriteString(p.layout.header())
	return err
}

// finish closes the open pair's files, if there is one, and adds its row to the index.
func (w *writer) finish() error {
	if w.pair == nil {
		return nil
	}
	if err := errors.Join(w.tracts.write(len(w.tracts.open)), w.closeFiles()); err != nil {
		return err
	}
	w.index = fmt.Appendf(w.index, "%s\t%s\t%d\t%d\t", w.stem, result.PlainText(w.name), w.Window, w.written)
	details := []any{w.noun(), hclog.Quote(w.name), "files", w.stem + ".*", "windows", w.written}
	if !w.layout.HasSplit {
		message := "decoded; the pair has no split, so tracts need --split-time"
		if w.layout.MeansOnly {
			message = "decoded"
		}
		w.log.Info(message, details...)
		w.index = append(w.index, "NA\tNA\tNA\n"...)
		return nil
	}
	switch {
	case !w.CanFollowSplit() && w.layout.Topologies:
		w.log.Info("decoded; this model has no gene flow, so there are no tracts", details...)
	case !w.CanFollowSplit():
		w.log.Info("decoded; in this model the pair cannot coalesce after its split, so there are no tracts", details...)
	case w.gradual:
		w.log.Info("decoded; the populations parted gradually, so tracts are those more recent than their separation time",
			append(details, "tracts", w.tracts.count)...)
	default:
		w.log.Info("decoded", append(details, "tracts", w.tracts.count)...)
	}
	w.index = fmt.Appendf(w.index, "%s\t%d\t%d\n", strconv.FormatFloat(w.Split, 'g', -1, 64), w.tracts.count, w.tracts.bases)
	return nil
}

func (w *writer) closeFiles() (err error) {
	for _, file := range w.files {
		err = errors.Join(err, file.Close())
	}
	w.files = nil
	return err
}

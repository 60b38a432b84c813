package decoding

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/likelihood"
)

// JobKind names the jobs that [Produce] runs.
const JobKind = "decoding"

// order asks a worker for the pages of some batches. It travels as a line of JSON, which the
// blocks follow: each one's chain, and then its real sites if a map has made those differ.
type order struct {
	Plan    *Plan            `json:"plan"`
	Contigs []*Contig        `json:"contigs"`
	Batches [][]orderedBlock `json:"batches"`
}

type orderedBlock struct {
	Contig      int           `json:"contig"`
	Start       int64         `json:"start"`
	ChainStart  int64         `json:"chain_start,omitempty"`
	Dropped     region.Packed `json:"dropped,omitempty"`
	Coordinates []byte        `json:"coordinates,omitempty"`
}

// Order is the input of a job, whose output [Layout.ReadPage] reads.
func (p *Plan) Order(batches [][]Block) ([]byte, error) {
	o := order{Plan: p, Batches: make([][]orderedBlock, len(batches))}
	var blocks []align.Block
	for i, batch := range batches {
		for _, b := range batch {
			if len(o.Contigs) == 0 || o.Contigs[len(o.Contigs)-1] != b.Contig {
				o.Contigs = append(o.Contigs, b.Contig)
			}
			ordered := orderedBlock{Contig: len(o.Contigs) - 1, Start: b.Start, Dropped: region.Pack(b.Dropped)}
			blocks = append(blocks, *b.Chain)
			if b.Coordinates != nil {
				first, end := b.SiteRange()
				for _, run := range b.Dropped {
					end += run.End - run.Start
				}
				ordered.ChainStart, ordered.Coordinates = b.Chain.Start, b.Coordinates.AppendPart(nil, first, end)
				blocks = append(blocks, *b.Block)
			}
			o.Batches[i] = append(o.Batches[i], ordered)
		}
	}
	line, err := json.Marshal(o)
	input := slices.Grow(append(line, '\n'), int(align.Bytes(blocks)))
	return align.AppendBlocks(input, blocks), err
}

// Produce is a worker's end of an order.
func Produce(ctx context.Context, input []byte, out io.Writer) error {
	plan, batches, err := readOrder(input)
	if err != nil {
		return fmt.Errorf("malformed order to decode: %w", err)
	}
	like := batches[0][0].Chain
	hmm, err := likelihood.NewDecoder(plan.History, plan.Grid, like)
	if err != nil {
		return err
	}
	decoder := NewDecoder(plan, hmm, like.BasesPerSite())
	for _, batch := range batches {
		err := decoder.Fill(ctx, batch, func(page *Page) error {
			defer page.Release()
			return page.write(out)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func readOrder(input []byte) (plan *Plan, batches [][]Block, err error) {
	line, encoded, _ := bytes.Cut(input, []byte{'\n'})
	var o order
	if err := json.Unmarshal(line, &o); err != nil {
		return nil, nil, err
	}
	blocks, err := align.DecodeBlocks(encoded)
	if err != nil {
		return nil, nil, err
	}
	if o.Plan == nil || len(blocks) == 0 || len(o.Batches) == 0 || len(o.Batches[0]) == 0 {
		return nil, nil, errors.New("it has no plan, or no blocks")
	}
	kind := blocks[0].Kind()
	for _, ordered := range o.Batches {
		batch := make([]Block, len(ordered))
		for i := range batch {
			if batch[i], blocks, err = ordered[i].take(blocks, o.Contigs); err != nil {
				return nil, nil, err
			}
			if batch[i].Chain.Kind() != kind || batch[i].BasesPerSite() != kind.BinSize {
				return nil, nil, errors.New("its blocks are of several kinds")
			}
		}
		batches = append(batches, batch)
	}
	return o.Plan, batches, o.Plan.validate(kind.BinSize)
}

// take makes a block from the first one or two of a list.
func (o orderedBlock) take(blocks []align.Block, contigs []*Contig) (b Block, rest []align.Block, err error) {
	count := 1
	if o.Coordinates != nil {
		count = 2
	}
	if len(blocks) < count || o.Contig < 0 || o.Contig >= len(contigs) || contigs[o.Contig] == nil || o.Start < 0 || o.Start > align.MaxSites {
		return b, nil, errors.New("a block is missing, or has no place")
	}
	b = Block{Block: &blocks[count-1], Chain: &blocks[0], Contig: contigs[o.Contig]}
	b.Chain.Start = o.ChainStart
	b.Start = o.Start
	b.Dropped, err = o.Dropped.Unpack()
	if err == nil && o.Coordinates != nil {
		b.Coordinates, err = align.DecodeCoordinates(o.Coordinates)
	}
	return b, blocks[count:], err
}

func (p *Plan) validate(binSize int64) error {
	l := &p.Layout
	unknown := func(column int) bool { return column < 0 || column > TimeColumns }
	switch {
	case p.Window < 1 || p.Window%binSize != 0 || p.Step < 1 || p.Split < 0:
		return errors.New("its window, step or split is out of range")
	case l.Digits < 1 || l.Digits > MostDigits || len(l.Graphs) > TimeColumns+1 || slices.ContainsFunc(l.Graphs, unknown):
		return errors.New("its layout is out of range")
	}
	return nil
}

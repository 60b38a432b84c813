package align

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// docs/packed-format.md describes these files.
const (
	packedMagic   = "\x89CSW\r\n\x1a\n"
	packedVersion = 3
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// packedHeader is the part of a packed file that is JSON.
type packedHeader struct {
	Populations []string      `json:"populations,omitempty"`
	Sources     []Input       `json:"sources,omitempty"`
	Warnings    []string      `json:"warnings,omitempty"`
	Tracks      []packedTrack `json:"tracks"`
	// Spread is absent from files that put the uncalled sites of a multihetsep row first.
	Spread bool `json:"uncalled_spread,omitempty"`
	// Autosomes means that sex chromosomes were to be left out.
	Autosomes bool `json:"autosomes_only,omitempty"`
	// TransversionsOnly means that transitions were counted as identical.
	TransversionsOnly bool `json:"transversions_only,omitempty"`
	// Sample is absent unless genotypes follow the tracks.
	Sample *Sample `json:"sample,omitempty"`
	// Phasing is absent unless the phase was settled before packing.
	Phasing *Phasing `json:"phasing,omitempty"`
	// Triples is absent unless there is an outgroup. The pairs that only they need are then Aside, and follow the Tracks.
	Triples *Triples      `json:"triples,omitempty"`
	Aside   []packedTrack `json:"aside,omitempty"`
}

// stored lists the tracks in the order of the file.
func (h *packedHeader) stored() []packedTrack { return slices.Concat(h.Tracks, h.Aside) }

func describeTracks(tracks []Track) (described []packedTrack) {
	for _, t := range tracks {
		described = append(described, packedTrack{t.Name, t.Haplotypes, t.Individuals, t.Populations, t.Unphased})
	}
	return described
}

type packedTrack struct {
	Name        string    `json:"name"`
	Haplotypes  [2]string `json:"haplotypes"`
	Individuals [2]string `json:"individuals"`
	Populations [2]int    `json:"populations"`
	Unphased    bool      `json:"unphased"`
}

// packedContig is a contig with its blocks.
type packedContig struct {
	Name       string
	Start, End int64
	audit      Audit
	dropped    []columnRun
	binSize    int64
	blocks     []Block
}

// WritePacked saves a data set in the packed format, which Load reads.
//
// Each track's Blocks must follow the order of its Contigs, lie within their
// Start and End, and hold as many called sites as their Counts. Whatever the
// blocks leave out is missing. Blocks may have any size: Load cuts them afresh.
func WritePacked(w io.Writer, data *Dataset) error {
	if data.mapped {
		return errors.New("a packed file holds real coordinates, but a map has changed those of the data")
	}
	if data.HoldsTriples() {
		return errors.New("a packed file holds the pairs from which triples are made, but the data have only the triples")
	}
	header := packedHeader{
		Populations: data.Populations, Sources: data.Inputs, Warnings: data.Warnings,
		Spread: true, Autosomes: data.autosomesOnly, TransversionsOnly: data.transversionsOnly,
	}
	tracks := data.Tracks
	header.Tracks = describeTracks(tracks)
	if data.Triples != nil {
		header.Triples, header.Aside = data.Triples, describeTracks(data.Triples.aside)
		tracks = slices.Concat(tracks, data.Triples.aside)
	}
	if data.Genotypes != nil {
		header.Sample = &data.Genotypes.Sample
		if p := data.Phasing; p != nil && p.Reason != reasonDeferred {
			header.Phasing = p
		}
	}
	text, err := json.Marshal(header)
	if err != nil {
		return err
	}
	checksum := crc32.New(castagnoli)
	out := io.MultiWriter(w, checksum)
	pending := append(appendNumbers([]byte(packedMagic), packedVersion, int64(len(text))), text...)
	pending, masks := appendMasks(pending, tracks)
	for i := range tracks {
		pending, err = appendTrack(pending, &tracks[i], masks)
		if err != nil {
			return fmt.Errorf("packing pair %q: %w", tracks[i].Name, err)
		}
		if _, err := out.Write(pending); err != nil {
			return err
		}
		pending = pending[:0]
	}
	if data.Genotypes != nil {
		pending = appendGenotypes(pending, data.Genotypes)
	}
	_, err = w.Write(binary.LittleEndian.AppendUint32(pending, crc32.Update(checksum.Sum32(), castagnoli, pending)))
	return err
}

// appendMasks writes each mask that the blocks share.
func appendMasks(dst []byte, tracks []Track) ([]byte, maskNumbers) {
	var masks []*mask
	numbers := maskNumbers{}
	for i := range tracks {
		for j := range tracks[i].Blocks {
			if m := tracks[i].Blocks[j].mask; m != nil {
				if _, isNew := numbers.of(m); isNew {
					masks = append(masks, m)
				}
			}
		}
	}
	dst = appendNumbers(dst, int64(len(masks)))
	for _, m := range masks {
		dst = appendMask(dst, m)
	}
	return dst, numbers
}

func appendTrack(dst []byte, track *Track, masks maskNumbers) ([]byte, error) {
	dst = appendNumbers(dst, int64(len(track.Contigs)))
	var packed int
	for contig, blocks := range track.ByContig() {
		var binSize int64
		if len(blocks) > 0 {
			binSize = blocks[0].BinSize
		}
		dst = append(appendNumbers(dst, int64(len(contig.Name))), contig.Name...)
		dst = appendNumbers(dst, contig.Start, contig.End-contig.Start, binSize)
		audit, dropped := contig.Audit(), contig.droppedRuns()
		dst = appendNumbers(audit.appendCounters(dst), int64(len(dropped)))
		previous := contig.Start
		for _, run := range dropped {
			dst, previous = appendNumbers(dst, run.start-previous, run.length), run.start+run.length
		}
		dst = appendNumbers(dst, int64(len(blocks)))
		previous = contig.Start
		for i := range blocks {
			b := &blocks[i]
			if b.Contig != contig.Name || b.Start < previous || b.Start >= contig.End {
				return nil, fmt.Errorf("the block at %s:%d is out of place in contig %s", b.Contig, b.Start, contig.Name)
			}
			dst, previous = appendSites(appendNumbers(dst, b.Start-previous), b), b.Start
			switch {
			case b.mask != nil:
				dst = appendNumbers(dst, masks[b.mask]+1)
			case len(masks) > 0:
				dst = appendNumbers(dst, 0)
			}
		}
		packed += len(blocks)
	}
	if packed < len(track.Blocks) {
		return nil, fmt.Errorf("its contigs' counts cover only %d of its %d blocks", packed, len(track.Blocks))
	}
	return dst, nil
}

// unpack checks a packed file's checksum and header, reads its masks, and gives a decoder at its first track.
func unpack(content []byte) (header packedHeader, in *decoder, err error) {
	body, isPacked := bytes.CutPrefix(content, []byte(packedMagic))
	if !isPacked || len(body) <= crc32.Size {
		return header, nil, errors.New("not a packed file, or one cut short")
	}
	in = &decoder{rest: body[:len(body)-crc32.Size]}
	version := in.number("version", MaxSites)
	if version < 1 || version > packedVersion {
		return header, nil, fmt.Errorf("the packed format is version %d, but this coalswarm reads versions 1 to %d", version, packedVersion)
	}
	end := len(content) - crc32.Size
	if crc32.Checksum(content[:end], castagnoli) != binary.LittleEndian.Uint32(content[end:]) {
		return header, nil, errors.New("the checksum does not match: the packed file is truncated or damaged")
	}
	if text := in.bytes("header"); in.err == nil {
		in.err = json.Unmarshal(text, &header)
	}
	if n := len(header.stored()); in.err == nil && (len(header.Tracks) == 0 || n > maxPairs) {
		in.err = fmt.Errorf("it has %d pairs, but a run takes 1 to %d", n, maxPairs)
	}
	for _, track := range header.Tracks {
		if p := track.Populations; in.err == nil && (min(p[0], p[1]) < 0 || max(p[0], p[1]) > maxPopulation) {
			in.err = fmt.Errorf("populations %v are out of range", p)
		}
	}
	if header.Sample != nil && in.err == nil {
		in.err = header.Sample.validate(header.Tracks)
	}
	if version > 1 {
		for left := in.number("mask count", int64(len(in.rest))); left > 0 && in.err == nil; left-- {
			in.readMask()
		}
	}
	return header, in, in.malformed()
}

func (d *decoder) malformed() error {
	if d.err != nil {
		return fmt.Errorf("the packed file is malformed: %w", d.err)
	}
	return nil
}

// contigCount starts a track. Each counter takes a byte, so a false count claims little memory.
func (d *decoder) contigCount() int {
	return int(d.number("contig count", int64(len(d.rest)/int(reasonCount))))
}

// contig reverses appendTrack for one contig, reusing the lists of c. It passes over the blocks unless they are wanted.
func (d *decoder) contig(c *packedContig, wanted bool) {
	c.Name = string(d.bytes("contig name"))
	c.Start = d.number("contig start", MaxSites)
	c.End = c.Start + d.number("contig length", MaxSites-c.Start)
	c.binSize = d.number("bin size", maxBinSize)
	for _, count := range c.audit.counters() {
		*count = d.number("audit count", MaxSites)
	}
	c.dropped, c.blocks = c.dropped[:0], c.blocks[:0]
	previous := c.Start
	for left := d.number("count of dropped runs", MaxSites); left > 0 && d.err == nil; left-- {
		start := previous + d.number("start of dropped columns", c.End-previous)
		previous = start + d.number("run of dropped columns", c.End-start)
		c.dropped = append(c.dropped, columnRun{start, previous - start})
	}
	previous = c.Start
	for left := d.number("block count", MaxSites); left > 0 && d.err == nil; left-- {
		previous += d.number("block start", c.End-previous)
		block := Block{Start: previous}
		d.packedSites(&block, wanted)
		if wanted && d.err == nil {
			c.blocks = append(c.blocks, block)
		}
	}
}

func (d *decoder) packedSites(b *Block, wanted bool) {
	b.tail, b.gaps = d.number("tail", MaxSites), d.bytes("gap list")
	var number int64
	if len(d.masks) > 0 {
		number = d.number("number of a mask", int64(len(d.masks)))
	}
	if wanted && d.err == nil {
		d.err = b.tallyGaps()
	}
	if wanted && d.err == nil && number > 0 {
		d.err = d.putUnder(b, d.masks[number-1])
	}
}

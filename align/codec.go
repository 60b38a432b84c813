package align

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// Limits on what DecodeBlocks accepts. They keep every tally within an int64.
const (
	// MaxSites is the most sites in one block, and in one contig.
	MaxSites int64 = 1 << 40

	maxTotalSites = 1 << 50
	maxPopulation = 1 << 16
	maxBinSize    = 1 << 20
	// treatedBin is added to the bin size of a block that has a treatment.
	treatedBin = 2 * maxBinSize
	// sharingBin is added to that of a block that shares a mask.
	sharingBin = 2 * treatedBin
	// maxSharedRuns bounds the runs that masks give to all the blocks, since a few bytes can ask for a long mask again.
	maxSharedRuns = 1 << 29
)

var errTooManySites = errors.New("more than 2^40 sites")

// An encoded block has at least its five header fields, of a byte each.
const minEncodedBlock = 5

// AppendBlocks appends the binary form of blocks to dst. The form holds each
// block's populations, bin size, treatment and sites, but not its Contig or Start. Equal blocks
// give equal bytes if they share their masks alike, as after [Block.Unshared].
//
// Every number is a uvarint: the count of blocks, then for each its two
// populations, its bin size, its tail, the length of its gap list and that list.
// A treatment, if there is one, adds 2^21 to the bin size and its seven fields after that. A triple's gap list is followed by the
// number of its patterns and a byte for each.
// A shared mask adds 2^22, and its number after the gap list. Masks are numbered from 0
// as they are met, and the first use of each is followed by the length of its gap list and that list.
func AppendBlocks(dst []byte, blocks []Block) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(blocks)))
	masks := maskNumbers{}
	for i := range blocks {
		b := &blocks[i]
		dst = appendNumbers(dst, int64(b.Populations[0]), int64(b.Populations[1]))
		dst = appendSites(appendReading(dst, b), b)
		if b.IsTriple() {
			dst = append(appendNumbers(dst, int64(len(b.patternList()))), b.patternList()...)
		}
		if b.mask != nil {
			number, isNew := masks.of(b.mask)
			dst = appendNumbers(dst, number)
			if isNew {
				dst = appendMask(dst, b.mask)
			}
		}
	}
	return dst
}

// maskNumbers numbers masks in the order met.
type maskNumbers map[*mask]int64

func (numbers maskNumbers) of(m *mask) (number int64, isNew bool) {
	number, known := numbers[m]
	if !known {
		number = int64(len(numbers))
		numbers[m] = number
	}
	return number, !known
}

func appendMask(dst []byte, m *mask) []byte {
	return append(appendNumbers(dst, int64(len(m.gaps))), m.gaps...)
}

func appendReading(dst []byte, b *Block) []byte {
	binSize := b.BinSize
	if b.mask != nil {
		binSize += sharingBin
	}
	if b.Treatment == (Treatment{}) {
		return appendNumbers(dst, binSize)
	}
	diploid := int64(0)
	if b.Diploid {
		diploid = 1
	}
	return appendNumbers(dst, binSize+treatedBin, b.DeadTime, b.Window, b.Dilation, diploid, b.Slack, b.Stretch, b.Outgroup)
}

// appendSites leaves out those of a shared mask.
func appendSites(dst []byte, b *Block) []byte {
	return append(appendNumbers(dst, b.tail, int64(len(b.gaps))), b.gaps...)
}

func appendNumbers(dst []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return dst
}

// DecodeBlocks reverses AppendBlocks, and refuses any bytes that it would not
// have written. The blocks share memory with data, so change neither.
//
// A block may hold MaxSites sites and all the blocks together 2^50. Populations
// are numbered up to 2^16, and a bin holds up to 2^20 bases.
func DecodeBlocks(data []byte) ([]Block, error) {
	in := decoder{rest: data}
	count := in.number("block count", int64(len(data)/minEncodedBlock))
	if in.err != nil {
		return nil, fmt.Errorf("decoding blocks: %w", in.err)
	}
	blocks := make([]Block, count)
	var sites int64
	for i := range blocks {
		if err := in.block(&blocks[i]); err != nil {
			return nil, fmt.Errorf("decoding block %d of %d: %w", i+1, count, err)
		}
		sites += blocks[i].counts.Sites()
		if sites > maxTotalSites {
			return nil, errors.New("decoding blocks: more than 2^50 sites in all")
		}
	}
	if len(in.rest) > 0 {
		return nil, fmt.Errorf("decoding blocks: %d bytes follow the last block", len(in.rest))
	}
	return blocks, nil
}

// decoder consumes bytes. After its first error it yields only zeros.
type decoder struct {
	rest []byte
	err  error
	// masks are those read so far, and sharedRuns counts the runs that they have given to blocks.
	masks      []*mask
	sharedRuns int64
}

func (d *decoder) number(what string, limit int64) int64 {
	if d.err != nil {
		return 0
	}
	value, size := binary.Uvarint(d.rest)
	switch {
	case size == 0:
		d.err = fmt.Errorf("%s is cut short", what)
	case size < 0 || value > uint64(limit):
		d.err = fmt.Errorf("%s exceeds %d", what, limit)
	case size > 1 && d.rest[size-1] == 0:
		d.err = fmt.Errorf("%s is padded with zeros", what)
	default:
		d.rest = d.rest[size:]
		return int64(value)
	}
	return 0
}

// bytes reads a length and then that many bytes.
func (d *decoder) bytes(what string) (content []byte) {
	size := d.number("length", MaxSites)
	if size > int64(len(d.rest)) {
		d.err = fmt.Errorf("%s is cut short", what)
		return nil
	}
	content, d.rest = slices.Clip(d.rest[:size]), d.rest[size:]
	return content
}

func (d *decoder) block(b *Block) error {
	b.Populations[0] = int(d.number("population", maxPopulation))
	b.Populations[1] = int(d.number("population", maxPopulation))
	shares := d.reading(b)
	if d.sites(b) == nil && b.IsTriple() {
		d.patterns(b)
	}
	if d.err != nil || !shares {
		return d.err
	}
	number := d.number("number of a mask", int64(len(d.masks)))
	if number == int64(len(d.masks)) {
		d.readMask()
	}
	if d.err != nil {
		return d.err
	}
	d.sharedRuns += int64(d.masks[number].runs)
	if d.sharedRuns > maxSharedRuns {
		return errors.New("the masks give more than 2^29 runs in all")
	}
	return d.putUnder(b, d.masks[number])
}

func (d *decoder) patterns(b *Block) {
	list := d.bytes("list of patterns")
	isUnknown := func(p byte) bool { return Pattern(p) == Alike || int(p) >= Patterns }
	if d.err == nil && (int64(len(list)) != b.counts.Different || slices.ContainsFunc(list, isUnknown)) {
		d.err = errors.New("the patterns are not those of the differences")
	}
	if len(list) > 0 {
		b.patterns = &list
	}
}

// readMask reverses appendMask, and adds the mask to the list.
func (d *decoder) readMask() {
	var runs Block
	runs.gaps = d.bytes("mask")
	if d.err == nil {
		d.err = runs.tallyGaps()
	}
	if d.err == nil && (runs.gapCount == 0 || runs.counts.Different > 0) {
		d.err = errors.New("a mask is empty, or has a difference")
	}
	d.masks = append(d.masks, maskOf(&runs))
}

func (d *decoder) putUnder(b *Block, m *mask) error {
	switch sites := b.counts.Sites(); {
	case sites < m.between:
		d.err = errors.New("a mask is longer than its block")
	case sites+m.missing > MaxSites:
		d.err = errTooManySites
	default:
		b.putUnder(m)
	}
	return d.err
}

// reading reverses appendReading.
func (d *decoder) reading(b *Block) (shares bool) {
	b.BinSize = d.number("bin size", maxBinSize+treatedBin+sharingBin)
	shares = b.BinSize >= sharingBin
	if shares {
		b.BinSize -= sharingBin
	}
	treated := b.BinSize >= treatedBin
	if treated {
		b.BinSize -= treatedBin
		b.DeadTime = d.number("dead time", MaxDeadTime)
		b.Window = d.number("window", MaxWindow)
		b.Dilation = d.number("dilation", maxDilation)
		b.Diploid = d.number("mark of a diploid", 1) == 1
		b.Slack = d.number("slack", maxSlack)
		b.Stretch = d.number("stretch", maxStretch)
		b.Outgroup = d.number("distance of the outgroup", maxOutgroup)
	}
	switch {
	case d.err != nil:
	case b.BinSize > maxBinSize:
		d.err = fmt.Errorf("bin size exceeds %d", maxBinSize)
	case treated && b.Treatment == (Treatment{}):
		d.err = errors.New("a treatment is empty")
	}
	return shares
}

// sites reverses appendSites.
func (d *decoder) sites(b *Block) error {
	b.tail = d.number("tail", MaxSites)
	b.gaps = d.bytes("gap list")
	if d.err == nil {
		d.err = b.tallyGaps()
	}
	return d.err
}

// tallyGaps checks the gap list and rebuilds what Append keeps beside it.
func (b *Block) tallyGaps() error {
	b.counts.Same = b.tail
	for in := (decoder{rest: b.gaps}); len(in.rest) > 0; b.gapCount++ {
		in.rest = b.tallyShortGaps(in.rest)
		if len(in.rest) == 0 {
			break
		}
		head := in.number("identical run", MaxSites<<1|1)
		masked, missing := head&1 == 1, int64(0)
		if masked {
			missing = in.number("masked run", MaxSites)
		} else {
			b.counts.Different++
		}
		b.counts.Same += head >> 1
		b.counts.Missing += missing
		switch {
		case in.err != nil:
			return in.err
		case masked && missing == 0:
			return errors.New("a masked run is empty")
		case masked && head>>1 == 0 && b.lastMasked > 0:
			return errors.New("two masked runs touch")
		case b.counts.Sites() > MaxSites:
			return errTooManySites
		}
		b.lastMasked = missing
	}
	if b.counts.Sites() > MaxSites {
		return errTooManySites
	}
	return nil
}

// tallyShortGaps passes over the leading gaps that are sound, and whose numbers have one or two bytes, as nearly all do.
func (b *Block) tallyShortGaps(gaps []byte) (rest []byte) {
	var counts Counts
	i, count, lastMasked := 0, 0, b.lastMasked
	for ; i+3 < len(gaps); count++ {
		head, size, ok := shortNumber(gaps[i], gaps[i+1])
		if !ok {
			break
		}
		if head&1 == 0 {
			counts.Different++
			lastMasked = 0
		} else {
			missing, more, ok := shortNumber(gaps[i+size], gaps[i+size+1])
			if !ok || missing == 0 || head == 1 && lastMasked > 0 {
				break
			}
			counts.Missing += missing
			size, lastMasked = size+more, missing
		}
		counts.Same += head >> 1
		i += size
	}
	b.counts, b.gapCount, b.lastMasked = b.counts.Plus(counts), b.gapCount+count, lastMasked
	return gaps[i:]
}

// shortNumber reads one that has no third byte, and no second that is zero. Whether
// it has a second cannot be predicted, so it does not branch on that.
func shortNumber(first, second byte) (n int64, size int, ok bool) {
	long := uint64(first >> 7)
	high := uint64(second) & -long
	return int64(uint64(first&0x7f) | high<<7), 1 + int(long), high>>7|(high-long)>>63 == 0
}

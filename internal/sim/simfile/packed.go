package simfile

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/sim"
)

// maxPackedHaplotypes keeps the pairs within the number that a run can load.
const maxPackedHaplotypes = 100

// writePacked writes a track for every pair of haplotypes.
func writePacked(_ context.Context, w io.Writer, j *Job, chromosomes func(io.Writer) error) error {
	populations := j.populations()
	pairs := allPairs(populations)
	const perBlock = 512 // bytes, with its contig
	if j.Chromosomes > maxHeld/perBlock/len(pairs) {
		return errTooLarge
	}
	data := align.Dataset{Populations: j.PopulationNames, Tracks: make([]align.Track, len(pairs))}
	for i, pair := range pairs {
		a, b := strconv.Itoa(pair[0]), strconv.Itoa(pair[1])
		data.Tracks[i] = align.Track{
			Name: a + "," + b, Haplotypes: [2]string{a, b}, Populations: [2]int{populations[pair[0]], populations[pair[1]]},
			Contigs: make([]align.Contig, j.Chromosomes), Blocks: make([]align.Block, j.Chromosomes),
		}
	}
	var kept records
	if err := chromosomes(&kept); err != nil {
		return err
	}
	if len(kept.whole) != j.Chromosomes*len(pairs) {
		return errMissingRecords
	}
	for i, encoded := range kept.whole {
		blocks, err := align.DecodeBlocks(encoded)
		if err != nil || len(blocks) != 1 {
			return cmp.Or(err, errMissingRecords)
		}
		track, index := &data.Tracks[i%len(pairs)], i/len(pairs)
		block, c := blocks[0], j.contig(index)
		block.Contig, block.Start = c.name, c.Start
		track.Blocks[index], track.Contigs[index] = block, align.Contig{Name: c.name, Start: c.Start, End: c.End, Counts: block.Counts()}
	}
	return align.WritePacked(w, &data)
}

// renderPacked gives a record with the block of each pair.
func renderPacked(j *Job) func(*chromosome) error {
	populations := j.populations()
	pairs := allPairs(populations)
	return func(c *chromosome) error {
		lists, err := c.changes(len(populations))
		var differences []int64
		for i := 0; i < len(pairs) && err == nil; i++ {
			a, b := pairs[i][0], pairs[i][1]
			block := align.Block{Start: c.Start, Populations: [2]int{populations[a], populations[b]}}
			differences = appendDifferences(differences[:0], &lists[a], &lists[b])
			sim.Fill(&block, c.End, c.called, differences)
			err = c.addRecord(align.AppendBlocks(nil, []align.Block{block}))
		}
		return err
	}
}

// allPairs lists the pairs of haplotypes, kind by kind.
func allPairs(populations []int) (pairs [][2]int) {
	for a := range populations {
		for b := a + 1; b < len(populations); b++ {
			pairs = append(pairs, [2]int{a, b})
		}
	}
	slices.SortStableFunc(pairs, func(p, q [2]int) int {
		return cmp.Or(populations[p[0]]-populations[q[0]], populations[p[1]]-populations[q[1]])
	})
	return pairs
}

// appendDifferences appends the places at which two haplotypes have other bases.
func appendDifferences(places []int64, first, second *changeList) []int64 {
	a, b := changeReader{rest: first.packed}, changeReader{rest: second.packed}
	placeA, changeA := a.next()
	placeB, changeB := b.next()
	for changeA != 0 || changeB != 0 {
		place := min(placeA, placeB)
		if placeA != placeB || changeA != changeB {
			places = append(places, place)
		}
		if placeA == place {
			placeA, changeA = a.next()
		}
		if placeB == place {
			placeB, changeB = b.next()
		}
	}
	return places
}

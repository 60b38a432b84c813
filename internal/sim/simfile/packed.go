package simfile

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/sim"
)

// maxPackedHaplotypes keeps the pairs within the number that a run can load.
const maxPackedHaplotypes = 100

// writePacked writes a track for every pair of haplotypes.
func writePacked(ctx context.Context, w io.Writer, j *Job) error {
	populations := j.populations()
	if len(populations) > maxPackedHaplotypes {
		return fmt.Errorf("the packed format holds every pair, so it takes at most %d haplotypes: write VCF instead", maxPackedHaplotypes)
	}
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
	err := j.run(ctx, io.Discard, func(c *chromosome) error {
		lists := make([]changeList, len(populations))
		err := c.variants(func(position int64, v *sim.Variant) { c.holding += record(lists, position, v) })
		var differences []int64
		for i := 0; i < len(pairs) && err == nil; i++ {
			track := &data.Tracks[i]
			block := align.Block{Contig: c.name, Start: c.Start, Populations: track.Populations}
			differences = appendDifferences(differences[:0], &lists[pairs[i][0]], &lists[pairs[i][1]])
			sim.Fill(&block, c.End, c.called, differences)
			track.Blocks[c.index] = block
			track.Contigs[c.index] = align.Contig{Name: c.name, Start: c.Start, End: c.End, Counts: block.Counts()}
			c.holding += 2 * block.GapCount()
			err = c.check()
		}
		return err
	})
	if err != nil {
		return err
	}
	return align.WritePacked(w, &data)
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

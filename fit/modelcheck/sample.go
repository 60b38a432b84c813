package modelcheck

import (
	"math"
	"strconv"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/replica"
)

// The work is counted in differences, as the simulator's time is. Joint
// simulation makes many pairs cheaper, so they count by their square root.
const (
	// mostWork is about 200 Mbp of one human pair. Larger data are sampled.
	mostWork = 200_000
	// leastWork is what the replicas of small data add up to.
	leastWork = 100_000

	leastRegions = 40
	mostGroups   = 100
	mostReplicas = 199
)

// sample is the part of a data set that is checked. Each region is a contig, named by its number.
type sample struct {
	data    *align.Dataset
	regions int
}

// region is a stretch of a contig. Files may repeat a contig's name.
type region struct {
	contig        string
	repeat, index int64
}

// newSample cuts the data into regions, whatever their blocks, and keeps evenly spaced ones.
func newSample(data *align.Dataset, recombRate float64) sample {
	length := regionBases(data, recombRate)
	all := listRegions(data, length)
	kept := min(max(int(float64(len(all))*mostWork/work(data)), leastRegions), len(all))
	names := map[region]string{}
	for i := range kept {
		names[all[(2*i+1)*len(all)/(2*kept)]] = strconv.Itoa(i)
	}
	s := sample{&align.Dataset{}, kept}
	if data.PhaseFree() { // its diploids share no haplotype, but are still simulated together
		s.data.Phasing, s.data.Genotypes = data.Phasing, &align.Genotypes{Sample: data.Genotypes.Sample}
	}
	for _, track := range data.Tracks {
		track.Blocks = excerpt(&track, length, names)
		track.Contigs = make([]align.Contig, len(track.Blocks))
		for i := range track.Blocks {
			track.Contigs[i].Counts = track.Blocks[i].Counts()
		}
		s.data.Tracks = append(s.data.Tracks, track)
	}
	return s
}

// listRegions gives each that some block reaches, in the order met.
func listRegions(data *align.Dataset, length int64) []region {
	all, ofEarlierTracks := make([]region, 0, len(data.Tracks[0].Contigs)), map[region]bool{}
	for i := range data.Tracks {
		for _, r := range all[len(ofEarlierTracks):] {
			ofEarlierTracks[r] = true
		}
		eachOverlap(&data.Tracks[i], length, func(_ *align.Contig, _ *align.Block, first, last region) {
			for r := first; r.index <= last.index; r.index++ {
				if !ofEarlierTracks[r] && (len(all) == 0 || all[len(all)-1] != r) {
					all = append(all, r)
				}
			}
		})
	}
	return all
}

func work(data *align.Dataset) float64 {
	return max(float64(data.Counts().Different)/math.Sqrt(float64(len(data.Tracks))), 1)
}

// Cheap reports whether the check takes under a tenth of the time of the quickest fit.
func Cheap(data *align.Dataset) bool { return work(data) >= 8*mostWork }

// regionBases is long enough for some hundreds of recombinations, so that
// neighbours are nearly independent, but no longer than a replica's places.
func regionBases(data *align.Dataset, recombRate float64) int64 {
	const (
		recombinations = 500
		most           = 1e6
	)
	length := 0.0
	for i := range data.Tracks {
		track := &data.Tracks[i]
		length = max(length, recombinations*float64(track.BinSize())/(track.Counts().Divergence()*min(recombRate, 1)))
	}
	return int64(min(length, most))
}

// eachOverlap visits every block with the first and last region that it reaches.
func eachOverlap(track *align.Track, length int64, visit func(contig *align.Contig, block *align.Block, first, last region)) {
	repeats := map[string]int64{}
	for contig, blocks := range track.ByContig() {
		repeats[contig.Name]++
		for i := range blocks {
			at := func(site int64) region {
				return region{contig.Name, repeats[contig.Name], site / blocks[i].SitesIn(length)}
			}
			first, end := blocks[i].SiteRange()
			visit(contig, &blocks[i], at(first), at(end-1))
		}
	}
}

// excerpt returns a block for each named region of a track.
func excerpt(track *align.Track, length int64, names map[region]string) (pieces []align.Block) {
	bin := track.BinSize()
	pieces = make([]align.Block, 0, len(names))
	eachOverlap(track, length, func(contig *align.Contig, block *align.Block, first, last region) {
		sites := block.SitesIn(length)
		for at := first; at.index <= last.index; at.index++ {
			name := names[at]
			if name == "" {
				continue
			}
			part := block.Slice(at.index*sites, (at.index+1)*sites)
			from, _ := part.SiteRange()
			if len(pieces) == 0 || pieces[len(pieces)-1].Contig != name {
				piece := block.Empty()
				piece.Contig = name
				// Tracks must agree on the start, to be simulated together.
				piece.Start = max(at.index*sites, min(contig.Start/bin, from)) * bin
				pieces = append(pieces, piece)
			}
			piece := &pieces[len(pieces)-1]
			if piece.Counts().Sites() == 0 && piece.Start == part.Start { // so there is nothing to join
				*piece, piece.Contig = part, name
				continue
			}
			_, end := piece.SiteRange()
			piece.Append(align.Missing, from-end)
			for symbol, n := range part.Runs() {
				piece.Append(symbol, n)
			}
		}
	})
	return pieces
}

// groups are runs of regions, which the test exchanges together to bound its work.
func (s sample) groups() int { return min(s.regions, mostGroups) }

func (s sample) groupOf(block *align.Block) int { return regionOf(block) * s.groups() / s.regions }

func regionOf(block *align.Block) int {
	number, _ := strconv.Atoi(block.Contig) // as newSample wrote it
	return number
}

// replicas is at least enough for a p-value of half the Level.
// A fit with classes is slow enough to afford more, which measure the misfit that remains.
func (s sample) replicas(classes bool) int {
	wanted := float64(leastWork)
	if classes {
		wanted *= 8
	}
	needed := math.Ceil(math.Pow(2/Level, 1/float64(s.groups()))) - 1
	simulated := work(s.data) * replica.MaskedWork(s.data)
	return int(min(max(wanted/simulated, needed), mostReplicas))
}

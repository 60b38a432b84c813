package memory

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/likelihood"
)

// Host describes this process, once it holds the data.
type Host struct {
	Limit Limit
	// Threads is the number that score in this process. It is 0 if all the workers are elsewhere.
	Threads int
	// CacheBytes, unless 0, limits the data that those threads keep.
	CacheBytes int64
}

// The costs in bytes, fitted to the measured peaks that docs/performance.md lists.
const (
	clusterBytes = 20 << 20
	blockBytes   = 100
	// The blocks of several pairs are listed again, to be scored and to be simulated.
	listedBytes = 4 * align.BlockBytes
	// The search copies a sample of the data, with a byte for so many of their gaps.
	gapsPerSampledByte = 6
	// The model check holds a sample of the data and its simulation.
	checkedGapBytes = 4
	// An HMM has tables for each state, and a number for each two states and parameter.
	stateBytes       = 5 << 10
	slopeBytes       = 16
	maskedSlopeBytes = 32
	windowSlopeBytes = 16
	// tapeBytes is the most that a thread records of a forward pass.
	tapeBytes = 26 << 20
)

// footprint is the memory that a fit will take besides its data, in bytes, by what it grows with.
type footprint struct {
	// blocks holds their scores and lists, and copies the data that are sampled, checked or mapped.
	blocks, copies int64
	// The rest is the worker's: its copy of the data, its HMMs, and what its threads work in.
	data, models, threads int64
}

// total adds the cluster's own needs, and the garbage that awaits collection.
func (p footprint) total(resident int64) int64 {
	collected := p.blocks + p.copies + p.data + p.models
	return clusterBytes + p.threads + collected + Garbage(resident+collected)
}

// footprint estimates the peak of a fit.
func (h *Host) footprint(size fit.Size) (p footprint) {
	const (
		mostProbes   = 24         // points in the batch that measures the curvature
		checkedBases = 40_000_000 // of each pair, in large data
		heldModels   = 8          // a worker keeps the HMMs of so many points of a batch
		summedRows   = 1536       // workers add up blocks in 512 groups, each held as a sum and as a number
		heldChains   = 16         // blocks in a backward pass
	)
	states, finest := int64(size.States), int64(size.FinestStates)
	parameters, symbols := int64(size.FreeParameters), int64(1)
	if size.Data.HoldsTriples() { // a state has two of the intervals
		states, finest, symbols = states*states/2, finest*finest/2, int64(align.Patterns-1)
	}
	probes := min(2*parameters, mostProbes)
	data := size.Data.Mapped() // a map adds masked runs
	all := data.Blocks()
	blocks := int64(len(all))
	var gaps, bases int64
	for i := range all {
		gaps += int64(all[i].GapCount())
		bases += all[i].Bases()
	}
	bases /= int64(len(data.Tracks))
	maskedRuns := gaps - data.Counts().Different

	p.blocks = blocks*blockBytes + min(blocks, summedRows)*8*probes*(parameters+1)
	if len(data.Tracks) > 1 {
		p.blocks += blocks * listedBytes
	}
	checked := min(checkedBases/float64(bases), 1)
	p.copies = gaps/gapsPerSampledByte + int64(checked*float64(checkedGapBytes*gaps+2*data.Genotypes.Bytes()))
	if data.Maps.Mutation || data.Maps.Recombination {
		p.copies += data.Bytes()
	}
	if h.Threads == 0 {
		return p
	}

	p.data = likelihood.CompiledBytes(all)
	switch {
	case size.Classes: // the chunks without windows are still held
		p.data *= 2
	case blocks > 0 && all[0].DeadTime > 0: // classes are tried on some blocks
		p.data += p.data / 2
	}
	if h.CacheBytes > 0 {
		p.data = min(p.data, h.CacheBytes)
	}

	var slope, matrices int64 = slopeBytes, 1
	if maskedRuns > 0 {
		slope, matrices = maskedSlopeBytes, 3
	}
	if size.Classes {
		slope, matrices = slope+windowSlopeBytes, matrices+2
	}
	slope, matrices = slope+8*(symbols-1), matrices+symbols-1
	kinds := map[[2]int]bool{}
	for _, track := range size.Data.Tracks {
		kinds[track.Populations] = true
	}
	modelsOn := func(states int64) int64 { return int64(len(kinds)) * states * (stateBytes + slope*states*parameters) }
	p.models = max(min(probes, heldModels)*modelsOn(states), modelsOn(finest))

	tape := min(8*finest*(gaps+maskedRuns), tapeBytes)
	slopes := 8 * finest * finest * matrices * min(blocks, heldChains)
	tasks := int64(len(likelihood.Split(all))) * probes
	if size.Classes {
		// Their batches are short, and a program has all of a chunk's chains.
		const classes, held = demography.ClassSwitches + 1, 3
		p.models, slopes = classes*held*modelsOn(states), 2*classes*slopes
	}
	p.threads = min(int64(h.Threads), tasks) * (tape + slopes)
	return p
}

// Check refuses a fit that is too large for the limit.
func (h *Host) Check(size fit.Size) error {
	p, limit := h.footprint(size), h.Limit
	need := p.total(limit.Resident)
	if need <= limit.Spare() {
		return nil
	}
	remedy := p.remedy(size.States, h.Threads)
	if h.Threads > 0 {
		remedy += "; or leave the scoring to workers on other machines, with --listen and --local-worker=false"
	}
	return fmt.Errorf("the fit needs about %s of memory, but the limit of %s is %s. Allow it more; or %s",
		humanize.Bytes(uint64(limit.Used+need)), limit.Name, humanize.Bytes(uint64(limit.Bytes)), remedy)
}

// remedy says how to shrink the largest part.
func (p footprint) remedy(states, threads int) string {
	switch largest := max(p.blocks, p.copies, p.data, p.models); {
	case threads > 1 && p.threads > largest:
		return "lower --threads"
	case largest == p.models:
		return fmt.Sprintf("fit fewer parameters, or give --states a number below %d", states)
	case largest == p.data:
		return "lower --cache-size, or fit a part of the genome with --region"
	case largest == p.blocks:
		return "make fewer blocks, with a larger --block-size or --min-contig-length"
	}
	return "fit fewer pairs, or a part of the genome with --region"
}

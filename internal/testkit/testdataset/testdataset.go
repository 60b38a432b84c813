// Package testdataset simulates pair tracks for tests and benchmarks.
package testdataset

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/sim"
)

// Spec describes a data set of independent blocks.
type Spec struct {
	History demography.Demography
	// Pairs holds the populations of each track. Nil means one track between two populations.
	Pairs  [][2]int
	Blocks int
	// Outgroup, unless 0, makes the one track that of a triple; see [align.Treatment].
	Outgroup int64
	// Sites is the length of a block; 0 means a megabase.
	Sites int64
	// Masked hides a third of the sites, in runs of about 400.
	Masked bool
	// Called, unless 0, replaces the 800 sites that lie between two of those on average.
	Called  int64
	BinSize int64
	Seed    uint64
}

// Simulate returns the data set.
func (s Spec) Simulate(tb testing.TB) *align.Dataset {
	tb.Helper()
	if s.Outgroup > 0 {
		s.Pairs = [][2]int{{0, 2}}
	}
	if s.Pairs == nil {
		s.Pairs = [][2]int{{0, 1}}
	}
	if s.Sites == 0 {
		s.Sites = 1_000_000
	}
	data, random := &align.Dataset{}, rand.New(rand.NewPCG(s.Seed, 0))
	for _, pair := range s.Pairs {
		track := align.Track{Name: fmt.Sprint(pair), Populations: pair, Contigs: []align.Contig{{Name: "1", End: int64(s.Blocks) * s.Sites}}}
		for i := range int64(s.Blocks) {
			mask := align.Block{Contig: "1", Start: i * s.Sites, Populations: pair, BinSize: s.BinSize}
			mask.Outgroup = s.Outgroup
			for left := s.Sites; left > 0 && s.Masked; left = s.Sites - mask.Counts().Sites() {
				called := min(1+random.Int64N(2*cmp.Or(s.Called, 800)), left)
				mask.Append(align.Same, called)
				mask.Append(align.Missing, min(1+random.Int64N(800), left-called))
			}
			mask.Append(align.Same, s.Sites-mask.Counts().Sites())
			blocks, err := sim.Replica(tb.Context(), s.History, []align.Block{mask}, [][2]int{{0, 1}}, sim.Design{Populations: pair[:]}, random.Uint64())
			if err != nil {
				tb.Fatal(err)
			}
			track.Blocks, track.Contigs[0].Counts = append(track.Blocks, blocks[0]), track.Contigs[0].Plus(blocks[0].Counts())
		}
		data.Tracks = append(data.Tracks, track)
	}
	return data
}

package sim

import (
	"fmt"
	"hash/fnv"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// TestIdealGenomeKeepsItsBits pins chromosomes and replicas, on which stored runs depend.
func TestIdealGenomeKeepsItsBits(t *testing.T) {
	hash := fnv.New32()
	for _, mutation := range []Mutation{JukesCantor, InfiniteSites} {
		testenv.NoError(t, newSimulator(t, iim(250), 2, 3).Variants(1e6, mutation, 7, func(v *Variant) error {
			fmt.Fprint(hash, v.Position, v.changes)
			return nil
		}))
	}
	pairs, design := [][2]int{{0, 1}, {2, 3}, {3, 4}}, Design{Populations: []int{0, 1, 0, 1, 1}, Unphased: [][2]int{{3, 4}}}
	for _, block := range replica(t, iim(250), plainTemplates(3, 1e6, 0), pairs, design, 8) {
		for gap := range block.Gaps() {
			fmt.Fprint(hash, struct{ Same, Missing int64 }{gap.Same, gap.Missing})
		}
	}
	if got, want := fmt.Sprintf("%08x", hash.Sum32()), "e4e9686d"; got != want {
		t.Errorf("digest %s, want %s", got, want)
	}
}

package align

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/format/dropout"
)

var sixHaplotypes = Options{Phased: true, Populations: []Population{{"p", []string{"0", "1", "2", "3", "4", "5"}}}}

// randomPlace has blocks with some missing sites in common, and mostly some of their own.
func randomPlace(rng *rand.Rand, sites int) []Block {
	common, ownShare := make([]bool, sites), 0.2*float64(rng.IntN(3))
	for i := range common {
		common[i] = rng.IntN(3) == 0
	}
	blocks := make([]Block, leastSharers)
	for i := range blocks {
		for _, masked := range common {
			if masked || rng.Float64() < ownShare {
				blocks[i].Append(Missing, 1)
			} else {
				blocks[i].Append(Symbol(rng.IntN(3)/2), 1)
			}
		}
	}
	return blocks
}

func sharedPlace(rng *rand.Rand, sites int) []Block {
	blocks := randomPlace(rng, sites)
	ShareMasks(blocks)
	return blocks
}

func unshared(blocks []Block) (whole []Block) {
	for i := range blocks {
		whole = append(whole, blocks[i].Unshared())
	}
	return whole
}

func requireSameSites(t *testing.T, got, want *Block) {
	t.Helper()
	if !slices.Equal(slices.Collect(got.Gaps()), slices.Collect(want.Gaps())) ||
		got.Tail() != want.Tail() || got.Counts() != want.Counts() || got.GapCount() != want.GapCount() {
		t.Fatalf("got %s, want %s", spell([]Block{*got}), spell([]Block{*want}))
	}
}

func TestSharingChangesNoSite(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	sharing := 0
	for range 300 {
		whole := randomPlace(rng, 1+rng.IntN(80))
		shared := slices.Clone(whole)
		ShareMasks(shared)
		decoded, err := DecodeBlocks(AppendBlocks(nil, shared))
		if err != nil || !bytes.Equal(AppendBlocks(nil, unshared(decoded)), AppendBlocks(nil, whole)) {
			t.Fatalf("%s is decoded as %s, %v", spell(whole), spell(decoded), err)
		}
		for i := range whole {
			if shared[i].mask != nil {
				sharing++
			}
			requireSameSites(t, &shared[i], &whole[i])
			requireSameSites(t, &decoded[i], &whole[i])

			blank := whole[i].Empty()
			for symbol, n := range whole[i].Runs() {
				blank.Append(symbol&^Different, n)
			}
			requireSameSites(t, new(shared[i].WithoutDifferences()), &blank)
			requireSameSites(t, new(whole[i].WithoutDifferences()), &blank)

			for range 3 {
				symbol := Symbol(rng.IntN(3))
				decoded[i].Append(symbol, 1)
				whole[i].Append(symbol, 1)
				requireSameSites(t, &decoded[i], &whole[i])
			}
		}
	}
	if sharing < 1000 {
		t.Errorf("only %d blocks shared a mask", sharing)
	}
}

func TestSharedMaskIsEncodedOnce(t *testing.T) {
	blocks := sharedPlace(rand.New(rand.NewPCG(1, 2)), 500)
	encoded := AppendBlocks(nil, blocks)
	if n := bytes.Count(encoded, blocks[0].mask.gaps); n != 1 {
		t.Errorf("the mask is there %d times", n)
	}
	if decoded, _ := DecodeBlocks(encoded); decoded[0].mask != decoded[len(decoded)-1].mask || Bytes(decoded) >= Bytes(unshared(decoded)) {
		t.Error("the decoded blocks do not share it")
	}
}

func TestMaskCannotBeRepeatedWithoutEnd(t *testing.T) {
	const runs = 1 << 15
	var first Block
	for range runs {
		first.appendGap(Gap{Same: 1, Missing: 1})
	}
	block := Block{content: content{counts: Counts{Same: runs}, tail: runs}}
	block.putUnder(maskOf(&first))
	_, err := DecodeBlocks(AppendBlocks(nil, slices.Repeat([]Block{block}, maxSharedRuns/runs+1)))
	wantError(t, err, "runs in all")
}

// randomRows is a multihetsep of six haplotypes, with uncalled sites before most rows and a few unknown alleles.
func randomRows(rng *rand.Rand, chromosome string, rows int) string {
	var text strings.Builder
	for row := range rows {
		alleles := make([]byte, 6)
		for i := range alleles {
			alleles[i] = "AAAAAAAAAAAAAAACCCC?"[rng.IntN(20)]
		}
		fmt.Fprintf(&text, "%s\t%d\t%d\t%s\n", chromosome, 20*(row+1), 10+rng.IntN(11), alleles)
	}
	return text.String()
}

// requireSharedLikePairs compares each track with the same pair read alone, which shares nothing.
func requireSharedLikePairs(t *testing.T, data *Dataset, alone func(pair string) *Dataset) {
	t.Helper()
	masks, blocks := map[*mask]bool{}, 0
	for _, track := range data.Tracks {
		want := alone(track.Name).Tracks[0]
		if len(track.Blocks) != len(want.Blocks) || track.Counts() != want.Counts() {
			t.Fatalf("%s has %d blocks and %v, want %d and %v", track.Name, len(track.Blocks), track.Counts(), len(want.Blocks), want.Counts())
		}
		for i := range track.Blocks {
			requireSameSites(t, &track.Blocks[i], &want.Blocks[i])
			if m := track.Blocks[i].mask; m != nil {
				masks[m] = true
				blocks++
			}
		}
	}
	if places := len(data.Tracks[0].Blocks); len(masks) > places || blocks < len(data.Tracks)*places*3/4 {
		t.Errorf("%d blocks share %d masks, at %d places", blocks, len(masks), places)
	}
}

func TestPairsOfAFileShareTheirMasks(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	path := save(t, randomRows(rng, "1", 400)+randomRows(rng, "2", 300))
	opts := sixHaplotypes
	opts.BlockSize = 500
	packed := save(t, pack(t, mustLoad(t, opts, path)))
	for _, size := range []int64{500, 300, 1000, 0} {
		opts.BlockSize = size
		alone := func(pair string) *Dataset { return mustLoad(t, Options{Pair: pair, BlockSize: size}, path) }
		requireSharedLikePairs(t, mustLoad(t, opts, path), alone)
		requireSharedLikePairs(t, mustLoad(t, Options{BlockSize: size}, packed), alone)
		got := mustLoad(t, Options{Pair: "2,3", BlockSize: size}, packed).Blocks()
		if want := alone("2,3").Blocks(); !reflect.DeepEqual(AppendBlocks(nil, unshared(got)), AppendBlocks(nil, want)) {
			t.Errorf("one pair of the packed file is %s, want %s", spell(got), spell(want))
		}
	}
}

func TestMaskingUnseenSitesKeepsTheMaskShared(t *testing.T) {
	shared := sharedPlace(rand.New(rand.NewPCG(1, 2)), 500)[0]
	whole, before := shared.Unshared(), shared.mask
	for _, block := range []*Block{&shared, &whole} {
		m := unseenMasker{weight: 1, stretches: []dropout.Stretch{{End: 1000, Share: 0.3}}}
		if m.mask(block) == 0 {
			t.Fatal("nothing was masked")
		}
	}
	if requireSameSites(t, &shared, &whole); shared.mask != before {
		t.Error("the mask is lost")
	}
}

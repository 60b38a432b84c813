package align

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func randomBlocks(rng *rand.Rand) []Block {
	blocks := make([]Block, 1+rng.IntN(4))
	for i := range blocks {
		blocks[i].Populations = [2]int{rng.IntN(3), rng.IntN(300)}
		blocks[i].BinSize = 100 * rng.Int64N(2)
		blocks[i].Append(Different, 1)
		for range rng.IntN(30) {
			blocks[i].Append(Symbol(rng.IntN(3)), rng.Int64N(1<<rng.IntN(10)))
		}
	}
	return blocks
}

func TestBlocksSurviveEncoding(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		want := randomBlocks(rng)
		data := AppendBlocks(nil, want)
		got, err := DecodeBlocks(data)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
		cut := rng.IntN(len(data))
		if _, err := DecodeBlocks(data[:cut]); err == nil {
			t.Fatalf("accepted the first %d bytes of %x", cut, data)
		}
	}
}

func uvarints(values ...int64) (data []byte) {
	for _, v := range values {
		data = binary.AppendUvarint(data, uint64(v))
	}
	return data
}

func TestDecodeBlocksRefuses(t *testing.T) {
	for cause, data := range map[string][]byte{
		"block count exceeds":      uvarints(1<<60, 0, 0, 0, 0, 0),
		"population exceeds":       uvarints(1, -1, 0, 0, 0, 0),
		"tail exceeds":             uvarints(1, 0, 0, 0, MaxSites+1, 0),
		"gap list is cut short":    uvarints(1, 0, 0, 0, 0, 1<<30, 0),
		"masked run is cut":        uvarints(1, 0, 0, 0, 0, 1, 1),
		"masked run is empty":      uvarints(1, 0, 0, 0, 0, 2, 1, 0),
		"masked runs touch":        uvarints(1, 0, 0, 0, 0, 4, 1, 5, 1, 5),
		"more than 2^40":           uvarints(1, 0, 0, 0, MaxSites, 1, 0),
		"padded":                   {1, 0, 0, 0, 0x80, 0, 0},
		"follow the last block":    uvarints(1, 0, 0, 0, 0, 0, 0),
		"number of a mask exceeds": uvarints(1, 0, 0, sharingBin, 9, 0, 1),
		"mask is cut short":        uvarints(1, 0, 0, sharingBin, 9, 0, 0, 2, 1),
		"mask is empty":            uvarints(1, 0, 0, sharingBin, 9, 0, 0, 0),
		"has a difference":         uvarints(1, 0, 0, sharingBin, 9, 0, 0, 1, 2),
		"longer than its block":    uvarints(1, 0, 0, sharingBin, 9, 0, 0, 2, 21, 1),
		"2^40 sites":               uvarints(1, 0, 0, sharingBin, MaxSites, 0, 0, 2, 1, 1),
	} {
		if _, err := DecodeBlocks(data); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

// Whatever decodes must be what Append and AppendBlocks would have produced.
func FuzzDecodeBlocks(f *testing.F) {
	f.Add(AppendBlocks(nil, nil))
	f.Add(AppendBlocks(nil, randomBlocks(rand.New(rand.NewPCG(3, 4)))))
	f.Add(AppendBlocks(nil, sharedPlace(rand.New(rand.NewPCG(3, 4)), 40)))
	f.Fuzz(func(t *testing.T, data []byte) {
		blocks, err := DecodeBlocks(data)
		if err != nil {
			return
		}
		rebuilt := make([]Block, len(blocks))
		for i, b := range blocks {
			r := &rebuilt[i]
			r.Populations, r.BinSize, r.Treatment = b.Populations, b.BinSize, b.Treatment
			for gap := range b.Gaps() {
				r.Append(Same, gap.Same)
				r.Append(Missing, gap.Missing)
				if gap.Missing == 0 {
					r.Append(Different, 1)
				}
			}
			r.Append(Same, b.Tail())
			if r.Counts() != b.Counts() || r.GapCount() != b.GapCount() {
				t.Fatalf("block %d is %+v, but its gaps give %+v", i, b, *r)
			}
		}
		if again := AppendBlocks(nil, blocks); !bytes.Equal(again, data) {
			t.Fatalf("%x is encoded again as %x", data, again)
		}
		if !bytes.Equal(AppendBlocks(nil, rebuilt), AppendBlocks(nil, unshared(blocks))) {
			t.Fatalf("%x has gaps that Append would not have made", data)
		}
	})
}

package align

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// sitesOf gives a digit for each position of a track's only chain.
func sitesOf(data *Dataset) string {
	_, sites, _ := strings.Cut(spell(data.Blocks()), ":")
	return sites
}

func positionsOf(sites string, digit rune) (positions []int) {
	for i, site := range sites {
		if site == digit {
			positions = append(positions, i)
		}
	}
	return positions
}

func TestUncalledSitesAreSpreadOverTheirGap(t *testing.T) {
	sites := sitesOf(mustLoad(t, Options{}, save(t, "c 1 1 AC\nc 200001 140000 AC\n")))
	if !slices.Equal(positionsOf(sites, '1'), []int{0, 200_000}) || strings.Count(sites, "2") != 60_000 {
		t.Fatalf("differences at %v, and %d missing sites", positionsOf(sites, '1'), strings.Count(sites, "2"))
	}
	for start := 0; start < 200_000; start += 20_000 {
		if n := strings.Count(sites[start:start+20_000], "2"); n < 5000 || n > 7000 {
			t.Errorf("the tenth from %d has %d of the 60,000 missing sites", start, n)
		}
	}
	if gaps := mustLoad(t, Options{}, save(t, "c 1 1 AC\nc 1000000000000 500000000000 AC\n")).Blocks()[0].GapCount(); gaps > 20_000 {
		t.Errorf("one row makes %d gaps", gaps)
	}
	centromere := mustLoad(t, Options{BlockSize: 100_000}, save(t, "c 1 1 AC\nc 3000001 150 AC\n"))
	if blocks := centromere.Blocks(); len(blocks) > 3 {
		t.Errorf("150 called sites are strewn over %d blocks", len(blocks))
	}
}

func TestShortMaskedRunsFavourNoPartOfTheirGap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	rows, position := "c 1 1 AC\n", 1
	for range 2000 {
		position += 100 + 1 + rng.IntN(50)
		rows += fmt.Sprintf("c %d 100 AC\n", position)
	}
	var quarters [4]int
	for _, gap := range strings.Split(strings.Trim(sitesOf(mustLoad(t, Options{}, save(t, rows))), "1"), "1") {
		quarters[strings.Index(gap, "2")/25]++
	}
	if slices.Min(quarters[:]) < 430 {
		t.Errorf("the runs start in the quarters of their gaps %v times", quarters)
	}
}

// packUnspread packs sites as they stand, under a header that names these sources and says nothing of spreading.
func packUnspread(t *testing.T, sites string, formats ...string) string {
	data := mustLoad(t, Options{BlockSize: 7000}, save(t, asSymbols(sites)))
	data.Inputs = nil
	for _, format := range formats {
		data.Inputs = append(data.Inputs, Input{Format: format})
	}
	const key = `,"uncalled_spread":true`
	packed := pack(t, data)
	body := []byte(strings.Replace(packed[:len(packed)-crc32.Size], key, strings.Repeat(" ", len(key)), 1))
	return save(t, string(binary.LittleEndian.AppendUint32(body, crc32.Checksum(body, castagnoli))))
}

func TestPackedMultihetsepIsSpreadOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	unspread := "1"
	for range 40 {
		unspread += strings.Repeat("2", rng.IntN(2)*rng.IntN(20_000)) + strings.Repeat("0", rng.IntN(5000)) + "1"
	}
	direct := mustLoad(t, Options{}, save(t, asMultihetsep(unspread)))
	if sitesOf(direct) == unspread {
		t.Fatal("nothing was spread")
	}
	for name, path := range map[string]string{
		"an earlier file": packUnspread(t, unspread, formatMultihetsep, formatMultihetsep),
		"a new file":      save(t, pack(t, direct)),
	} {
		if sitesOf(mustLoad(t, Options{}, path)) != sitesOf(direct) {
			t.Errorf("%s differs from its source", name)
		}
	}
	mixed := mustLoad(t, Options{}, packUnspread(t, unspread, formatMultihetsep, formatVariants))
	if sitesOf(mixed) != unspread || len(mixed.Warnings) != 1 {
		t.Errorf("a file with an exact mask among its sources is changed, or has the warnings %q", mixed.Warnings)
	}
}

func TestTinyBlocksAreRefusedEarly(t *testing.T) {
	_, err := Load(t.Context(), []string{save(t, "c 1 1 AC\nc 30000000 29999999 AC\n")}, Options{BlockSize: 1})
	wantError(t, err, "more than 262144 blocks", "--block-size")
}

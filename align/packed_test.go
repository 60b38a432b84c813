package align

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// withoutPaths drops what differs between a file and its packed form.
func withoutPaths(data *Dataset) []Track {
	for _, track := range data.Tracks {
		for i := range track.Contigs {
			track.Contigs[i].Path = ""
		}
	}
	return data.Tracks
}

func TestPackedFilesReadLikeTheirSources(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	gappy := randomGenome(rng, 3, 500, 5)
	for range 40 {
		start, length := rng.IntN(490), rng.IntN(10)
		for _, row := range gappy[rng.IntN(2):] {
			copy(row[start:], strings.Repeat("-", length))
		}
	}
	type source struct {
		text string
		opts Options
	}
	sources := []source{
		{gappy.fasta(), Options{Populations: []Population{{"p", []string{"0"}}, {"q", []string{"1", "2"}}}}},
		{manyHets(50, func(int) string { return "0/1" }), Options{Pair: "A:0,B:1", Unphased: true, Masks: Masks{AllCallable: true}}},
	}
	for _, trap := range traps {
		if !strings.HasPrefix(trap.want, "!") {
			sources = append(sources, source{trap.text, trap.opts})
		}
	}
	for _, s := range sources {
		path := save(t, s.text)
		for _, sizes := range [][2]int64{{7, 7}, {7, 0}, {0, 3}, {200, 100}} {
			s.opts.BlockSize = sizes[0]
			packed := mustLoad(t, Options{BlockSize: sizes[1]}, save(t, pack(t, mustLoad(t, s.opts, path))))
			s.opts.BlockSize = sizes[1]
			direct := mustLoad(t, s.opts, path)
			if got, want := withoutPaths(packed), withoutPaths(direct); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(packed.Populations, direct.Populations) {
				t.Fatalf("%.40q with blocks of %v:\n got %+v\nwant %+v", s.text, sizes, got, want)
			}
		}
	}
}

func TestBlocksOfOneRegionStartAlike(t *testing.T) {
	path := save(t, ">a\nAAA--AAA\n>b\nAAA--AAC\n>c\nAAAGGAAA\n")
	for _, track := range mustLoad(t, Options{BlockSize: 4, Populations: []Population{{"p", []string{"a", "b", "c"}}}}, path).Tracks {
		if track.Blocks[1].Start != 4 {
			t.Errorf("the second block of %s starts at %d", track.Name, track.Blocks[1].Start)
		}
	}
}

func TestChoosingFromAPackedFile(t *testing.T) {
	opts := Options{Populations: []Population{{"p", []string{"A"}}, {"q", []string{"B"}}}, Masks: Masks{AllCallable: true}}
	path := save(t, pack(t, mustLoad(t, opts, save(t, asVCF("2 A C 0|1 0|0 + 4 A C 0|0 1|0")))))
	for pair, want := range map[string]string{"A": "0:0100000000", "B:0,A:1": "0:0101000000"} {
		if got := spell(mustLoad(t, Options{Pair: pair}, path).Blocks()); got != want {
			t.Errorf("pair %s is %s, want %s", pair, got, want)
		}
	}
	if first := mustLoad(t, Options{PopulationNames: []string{"q", "p"}}, path).Tracks[0]; first.Name != "B:0,B:1" || first.Blocks[0].Populations != [2]int{} {
		t.Errorf("with q first, the first pair is %s of %v", first.Name, first.Blocks[0].Populations)
	}
	if names := mustLoad(t, Options{PopulationNames: []string{"X", "Y", "Z"}}, path).Populations; strings.Join(names, " ") != "p q Z" {
		t.Errorf("under a model that has other names, the populations are %q", names)
	}
	_, err := Load(t.Context(), []string{path}, Options{Pair: "A:0,C:0"})
	wantError(t, err, `unknown haplotype "C:0"`)
	_, err = Load(t.Context(), []string{path}, Options{PopulationNames: []string{"one"}})
	wantError(t, err, "the model's populations are one")
}

func TestEveryDamageToAPackedFileIsRefused(t *testing.T) {
	whole := pack(t, mustLoad(t, Options{}, save(t, sampleMultihetsep)))
	for i := range whole {
		flipped := []byte(whole)
		flipped[i] ^= 4
		if _, _, err := unpack(flipped); err == nil {
			t.Errorf("a change to byte %d passes", i)
		}
		if _, _, err := unpack([]byte(whole[:i])); err == nil {
			t.Errorf("the first %d bytes pass", i)
		}
	}
	_, err := Load(t.Context(), []string{save(t, packedMagic+"\x04"+whole[len(packedMagic)+1:])}, Options{})
	wantError(t, err, "version 4")
}

// The checksum is made afresh, so that the fuzzer reaches what lies behind it.
func FuzzPacked(f *testing.F) {
	for _, text := range []string{sampleMultihetsep, ">a\nAC--GT\n>b\nAT--GN\n", ">a\nTKN\n"} {
		whole := pack(f, mustLoad(f, Options{BlockSize: 3}, save(f, text)))
		f.Add([]byte(whole[:len(whole)-crc32.Size]))
	}
	whole := pack(f, mustLoad(f, sixHaplotypes, save(f, randomRows(rand.New(rand.NewPCG(1, 2)), "1", 8))))
	f.Add([]byte(whole[:len(whole)-crc32.Size]))
	f.Fuzz(func(t *testing.T, content []byte) {
		checkAnyText(t, string(binary.LittleEndian.AppendUint32(content, crc32.Checksum(content, castagnoli))), Options{})
	})
}

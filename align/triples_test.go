package align

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// threeAndOutgroup has so many haplotypes from each of three populations, and then a distant one. Every pattern occurs.
func threeAndOutgroup(rng *rand.Rand, each, length int, withMissing bool) genome {
	g := make(genome, 3*each+1)
	for h := range g {
		g[h] = bytes.Repeat([]byte{'A'}, length)
	}
	for site := range length {
		switch draw := rng.IntN(100); {
		case draw < 3 || site == length-1:
			for h := range g {
				g[h][site] = "ACGT"[rng.IntN(4)]
			}
			g[0][site], g[each][site] = 'C', "CG"[rng.IntN(2)]
			if site == length-1 {
				g[each][site] = 'G'
			}
		case draw < 10:
			g[3*each][site] = 'T'
		case draw < 12 && withMissing && site > 0:
			g[rng.IntN(len(g))][site] = 'N'
		}
	}
	return g
}

// patternsOf spells each site from its own bases: new ones get the letters B, C and D in order of appearance.
func (g genome) patternsOf(rows [4]int) (patterns []string) {
	for site := range g[0] {
		column := g.column(site)
		a, b, c, outgroup := column[rows[0]], column[rows[1]], column[rows[2]], column[rows[3]]
		letters := map[byte]byte{outgroup: 'A'}
		order := []byte{a, b, c}
		if b == c { // the commoner base comes first
			order = []byte{b, a}
		}
		for _, base := range order {
			if letters[base] == 0 {
				letters[base] = 'A' + byte(len(letters))
			}
		}
		switch {
		case slices.Contains([]byte{a, b, c, outgroup}, 'N'):
			patterns = append(patterns, "missing")
		case a == b && b == c:
			patterns = append(patterns, "AAA.")
		case a != b && b != c && a != c:
			patterns = append(patterns, "BCD.")
		default:
			patterns = append(patterns, string([]byte{letters[a], letters[b], letters[c], 'A'}))
		}
	}
	return patterns
}

func spellPatterns(track *Track) (patterns []string) {
	for i := range track.Blocks {
		for symbol, n := range track.Blocks[i].Runs() {
			word := "missing"
			for p := range Pattern(Patterns) {
				if p.Symbol() == symbol {
					word = p.String()
				}
			}
			patterns = append(patterns, slices.Repeat([]string{word}, int(n))...)
		}
	}
	return patterns
}

func threePopulations(a, b, c, outgroup string) Options {
	opts := Options{BlockSize: 700, Masks: Masks{AllCallable: true, Trust: []string{"all"}}}
	for i, members := range []string{a, b, c} {
		opts.Populations = append(opts.Populations, Population{Name: string(rune('A' + i)), Members: strings.Split(members, ",")})
	}
	opts.Outgroup, opts.Phased = outgroup, true
	return opts
}

func TestSitePatternsAreTheSameInEveryFormat(t *testing.T) {
	for seed := range uint64(5) {
		rng := rand.New(rand.NewPCG(seed, 17))
		gappy, whole := threeAndOutgroup(rng, 1, 6000, true), threeAndOutgroup(rng, 1, 6000, false)
		numbered := threePopulations("0", "1", "2", "3")
		for name, c := range map[string]struct {
			genome
			text string
			Options
		}{
			"fasta":       {gappy, gappy.fasta(), numbered},
			"lower case":  {gappy, strings.ReplaceAll(strings.ToLower(gappy.fasta()), "\n", "\r\n"), numbered},
			"phylip":      {gappy, gappy.phylip(), numbered},
			"maf":         {gappy, gappy.alignment(rng, 500, false), numbered},
			"multihetsep": {whole, whole.multihetsep(), numbered},
			"vcf":         {whole, whole.vcf("variants"), threePopulations("S0:0", "S0:1", "S1:0", "S1:1")},
		} {
			data := mustLoad(t, c.Options, save(t, c.text))
			unpacked := mustLoad(t, Options{}, save(t, pack(t, data)))
			want := c.patternsOf([4]int{0, 1, 2, 3})
			for _, got := range []*Dataset{data, unpacked} {
				if got.Triples == nil || len(got.Tracks) != 3 || !slices.Equal(spellPatterns(&got.Triples.Tracks[0]), want) {
					t.Fatalf("seed %d, %s: the patterns differ from those of the columns (packed: %v)", seed, name, got == unpacked)
				}
			}
		}
	}
}

func TestMoreHaplotypesMakeDisjointTriples(t *testing.T) {
	g := threeAndOutgroup(rand.New(rand.NewPCG(1, 2)), 2, 4000, true)
	data := mustLoad(t, threePopulations("0,1", "2,3", "4,5", "6"), save(t, g.fasta()))
	if len(data.Triples.Tracks) != 2 {
		t.Fatalf("got the triples %v", data.Triples.Haplotypes)
	}
	for i := range 2 {
		if !slices.Equal(spellPatterns(&data.Triples.Tracks[i]), g.patternsOf([4]int{i, 2 + i, 4 + i, 6})) {
			t.Errorf("triple %d, %v, has other patterns than its columns", i, data.Triples.Haplotypes[i])
		}
	}
}

func TestAPackedFileGivesItsTripleInAnyOrder(t *testing.T) {
	g := threeAndOutgroup(rand.New(rand.NewPCG(3, 4)), 1, 4000, true)
	packed := save(t, pack(t, mustLoad(t, threePopulations("0", "1", "2", "3"), save(t, g.fasta()))))
	data := mustLoad(t, threePopulations("2", "0", "1", "3"), packed)
	if !slices.Equal(spellPatterns(&data.Triples.Tracks[0]), g.patternsOf([4]int{2, 0, 1, 3})) {
		t.Error("the patterns do not follow the order of the populations")
	}
}

func TestOutgroupsThatATripleRefuses(t *testing.T) {
	path := save(t, threeAndOutgroup(rand.New(rand.NewPCG(5, 6)), 1, 4000, false).fasta())
	for want, opts := range map[string]Options{
		"--outgroup: unknown":        threePopulations("0", "1", "2", "orang"),
		"in a pair that is analysed": threePopulations("0", "1", "2", "2"),
		"so it is no outgroup":       threePopulations("0", "1", "3", "2"),
	} {
		_, err := Load(t.Context(), []string{path}, opts)
		wantError(t, err, want)
	}
}

func TestEveryFileMustHaveTheOutgroup(t *testing.T) {
	packed := func(seed uint64, outgroup string) string {
		g := threeAndOutgroup(rand.New(rand.NewPCG(seed, 0)), 1, 4000, false)
		return save(t, pack(t, mustLoad(t, threePopulations("0", "1", "2", outgroup), save(t, append(g, g[3]).fasta()))))
	}
	for _, other := range []string{"", "4"} {
		_, err := Load(t.Context(), []string{packed(1, "3"), packed(2, other)}, Options{})
		wantError(t, err, "which other files have")
	}
}

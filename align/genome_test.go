package align

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// genome is some haplotypes of one contig, "c". A masked site is N in all of them.
type genome [][]byte

// randomGenome has a variant every so many bases, and masks about a tenth of its sites.
// Its ends differ between the first two haplotypes, so that multihetsep spans them.
func randomGenome(rng *rand.Rand, haplotypes, length, spacing int) genome {
	ancestor := make([]byte, length)
	for i := range ancestor {
		ancestor[i] = "ACGT"[rng.IntN(4)]
	}
	g := make(genome, haplotypes)
	for h := range g {
		g[h] = slices.Clone(ancestor)
	}
	for site := rng.IntN(spacing); site < length; site += 1 + rng.IntN(2*spacing) {
		masked := rng.IntN(10) == 0
		end := min(site+1+rng.IntN(2*spacing), length-1)
		for _, row := range g {
			if row[site] = "ACGT"[rng.IntN(4)]; masked && site < end {
				copy(row[site:end], bytes.Repeat([]byte{'N'}, end-site))
			}
		}
		if masked {
			site = end
		}
	}
	for h, row := range g {
		row[0], row[length-1] = "AC"[h%2], "AC"[h%2]
	}
	return g
}

func (g genome) column(site int) (bases []byte) {
	for _, row := range g {
		bases = append(bases, row[site])
	}
	return bases
}

// sites gives a digit per site for two haplotypes.
func (g genome) sites(a, b int) string {
	digits := bytes.Repeat([]byte{'0'}, len(g[a]))
	for i := range digits {
		if g[a][i] == 'N' {
			digits[i] = '2'
		} else if g[a][i] != g[b][i] {
			digits[i] = '1'
		}
	}
	return string(digits)
}

func (g genome) varies(site int) bool { return bytes.Count(g.column(site), g[0][site:site+1]) < len(g) }

func (g genome) fasta() string {
	var out strings.Builder
	for h, row := range g {
		fmt.Fprintf(&out, ">%d\n%s\n", h, bytes.Join(slices.Collect(slices.Chunk(row, 60)), []byte{'\n'}))
	}
	return out.String()
}

func (g genome) phylip() string {
	var out strings.Builder
	fmt.Fprintln(&out, len(g), len(g[0]))
	for start := 0; start < len(g[0]); start += 70 {
		for h, row := range g {
			if start == 0 {
				fmt.Fprintf(&out, "%-10d", h)
			}
			fmt.Fprintf(&out, "%s\n", row[start:min(start+70, len(row))])
		}
	}
	return out.String()
}

// alignment cuts MAF or AXT blocks, and shuffles them. In MAF, some are reversed.
func (g genome) alignment(rng *rand.Rand, meanLength int, axt bool) string {
	var blocks []string
	for start, length := 0, len(g[0]); start < length; {
		size := min(1+rng.IntN(2*meanLength), length-start)
		block, reverse, insertion := "a score=0\n", !axt && rng.IntN(4) == 0, rng.IntN(size)
		if axt {
			block = fmt.Sprintln(len(blocks), "c", start+1, start+size, "q", 1, size+1, "-", 0)
		}
		for h, row := range g {
			text := slices.Insert(slices.Clone(row[start:start+size]), insertion, "-G"[min(h, 1)])
			switch {
			case axt && h < 2:
				block += fmt.Sprintf("%s\n", text)
			case reverse:
				slices.Reverse(text)
				block += fmt.Sprintf("s %d.c %d %d - %d %s\n", h, length-start-size, size+min(h, 1), length+min(h, 1), text)
			case !axt:
				block += fmt.Sprintf("s %d.c %d %d + %d %s\n", h, start, size+min(h, 1), length+min(h, 1), text)
			}
		}
		blocks, start = append(blocks, block), start+size
	}
	rng.Shuffle(len(blocks), func(i, j int) { blocks[i], blocks[j] = blocks[j], blocks[i] })
	return strings.Join(blocks, "\n")
}

// vcf has a diploid S0, S1 and so on for each two haplotypes. Identical sites
// are left out ("variants"), listed ("sites") or joined ("blocks").
func (g genome) vcf(kind string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "##fileformat=VCFv4.2\n##contig=<ID=c,length=%d>\n", len(g[0]))
	out.WriteString("##FORMAT=<ID=GT,Number=1,Type=String,Description=\"\">\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT")
	for sample := range len(g) / 2 {
		fmt.Fprintf(&out, "\tS%d", sample)
	}
	for site := 0; site < len(g[0]); site++ {
		alleles, info, first := []byte{g[0][site]}, ".", site
		if alleles[0] == 'N' || kind == "variants" && !g.varies(site) {
			continue
		}
		var genotypes []byte
		for h, base := range g.column(site) {
			if !slices.Contains(alleles, base) {
				alleles = append(alleles, base)
			}
			genotypes = append(genotypes, "\t|"[h%2], byte('0'+slices.Index(alleles, base)))
		}
		alt := strings.Join(strings.Split(string(alleles[1:]), ""), ",")
		if alt == "" && kind == "blocks" {
			for g[0][site+1] != 'N' && !g.varies(site+1) {
				site++
			}
			alt, info = "<NON_REF>", fmt.Sprint("END=", site+1)
		} else if alt == "" {
			alt = "."
		}
		fmt.Fprintf(&out, "\nc\t%d\t.\t%c\t%s\t.\tPASS\t%s\tGT%s", first+1, alleles[0], alt, info, genotypes)
	}
	return out.String() + "\n"
}

// bed lists the sites that are masked, or those that are not.
func (g genome) bed(contig string, masked bool) string {
	var out strings.Builder
	fmt.Fprintln(&out, contig, 0, 0)
	for start, end := 0, 0; start < len(g[0]); start = end {
		for end < len(g[0]) && (g[0][end] == 'N') == (g[0][start] == 'N') {
			end++
		}
		if (g[0][start] == 'N') == masked {
			fmt.Fprintln(&out, contig, start, end)
		}
	}
	return out.String()
}

func (g genome) ms() string {
	positions, rows := "", make([][]byte, len(g))
	for site := range g[0] {
		if g[0][site] != g[1][site] {
			positions += fmt.Sprint(" ", (float64(site)+0.5)/float64(len(g[0])))
			for h := range rows {
				rows[h] = append(rows[h], "01"[h%2])
			}
		}
	}
	return fmt.Sprintf("ms %d 1 -t 1 -r 1 %d\n1 2 3\n\n//\nsegsites: %d\npositions:%s\n%s\n", len(g), len(g[0]), len(rows[0]), positions, bytes.Join(rows, []byte{'\n'}))
}

func (g genome) consensus() string {
	letters := []byte(g.sites(0, 1))
	for i, digit := range letters {
		letters[i] = []byte{g[0][i], 'R', 'N'}[digit-'0']
	}
	return ">c\n" + string(letters) + "\n"
}

// cut spells sites that begin at start as blocks of a size.
func cut(sites string, start, size int) string {
	var blocks []string
	for len(sites) > 0 {
		n := min(size-start%size, len(sites))
		if strings.Trim(sites[:n], "2") != "" {
			blocks = append(blocks, fmt.Sprint(start, ":", sites[:n]))
		}
		sites, start = sites[n:], start+n
	}
	return strings.Join(blocks, " ")
}

func pack(tb testing.TB, data *Dataset) string {
	tb.Helper()
	var out strings.Builder
	if err := WritePacked(&out, data); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

func TestOneGenomeInEveryFormat(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for trial := range 8 {
		g := randomGenome(rng, 4, 2+rng.IntN(40_000), 2+rng.IntN(200))
		size := 1 + rng.IntN(8<<rng.IntN(14))
		callable := Masks{Include: []string{save(t, g.bed("c", false))}}
		uncallable := Masks{AllCallable: true, Exclude: []string{save(t, g.bed("c", true))}}
		numbers, samples := []Population{{"a", []string{"0", "1"}}, {"b", []string{"2", "3"}}}, []Population{{"a", []string{"S0"}}, {"b", []string{"S1"}}}
		for name, c := range map[string]struct {
			text string
			opts Options
		}{
			"symbols":         {asSymbols(g.sites(0, 1)), Options{}},
			"consensus":       {g.consensus(), Options{Format: "consensus"}},
			"axt":             {g.alignment(rng, 300, true), Options{}},
			"ms":              {g.ms(), Options{Pair: "0,1", Masks: Masks{Exclude: []string{save(t, g.bed("data#1", true))}}}},
			"fasta":           {g.fasta(), Options{Populations: numbers}},
			"phylip":          {g.phylip(), Options{Populations: numbers}},
			"maf":             {g.alignment(rng, 300, false), Options{Populations: numbers}},
			"vcf, included":   {g.vcf("variants"), Options{Populations: samples, Masks: callable}},
			"vcf, excluded":   {g.vcf("variants"), Options{Populations: samples, Masks: uncallable}},
			"vcf, every site": {g.vcf("sites"), Options{Populations: samples}},
			"gvcf":            {g.vcf("blocks"), Options{Populations: samples}},
			"packed":          {pack(t, mustLoad(t, Options{Populations: numbers, BlockSize: 977}, save(t, g.fasta()))), Options{}},
		} {
			c.opts.BlockSize, c.opts.Phased = int64(size), true
			for i, track := range mustLoad(t, c.opts, save(t, c.text)).Tracks {
				pair := [][2]int{{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}}[i]
				sites := g.sites(pair[0], pair[1])
				if spell(track.Blocks) != cut(sites, 0, size) || track.Counts().Missing != int64(strings.Count(sites, "2")) {
					t.Errorf("trial %d: pair %s of %s is misread", trial, track.Name, name)
				}
			}
		}
	}
}

func TestMasksAgreeWithASiteBySiteModel(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for trial := range 150 {
		g := randomGenome(rng, 2, 50+rng.IntN(400), 8)
		want, masked := []byte(g.sites(0, 1)), ByReason{}
		// intervals draws some, and marks the sites that they cover.
		intervals := func(count int, format string, offset int) (lines []string, covered []bool) {
			covered = make([]bool, len(want)+200)
			for range count {
				start := rng.IntN(len(want))
				end := start + 1 + rng.IntN(200)
				lines = append(lines, fmt.Sprintf(format, start+offset, end))
				for i := start; i < end; i++ {
					covered[i] = true
				}
			}
			return lines, covered
		}
		regions, inRegion := intervals(1+rng.IntN(3), "c:%d-%d", 1)
		first, inFirst := intervals(6, "c\t%d\t%d\n", 0)
		second, inSecond := intervals(6, "C %d %d x\r\n", 0)
		excluded, isExcluded := intervals(1, "c,%d,%d\n", 0)
		start, end := slices.Index(inRegion, true), len(want)
		for !inRegion[end-1] {
			end--
		}
		if slices.Contains(inRegion[len(want):], true) {
			end = len(want)
		}
		for i := start; i < end; i++ {
			if reason := slices.Index([]bool{want[i] == '2', !inRegion[i], !inFirst[i] || !inSecond[i], isExcluded[i]}, true); reason >= 0 {
				want[i] = '2'
				masked[reason]++
			}
		}
		size := 1 + rng.IntN(100)
		opts := Options{BlockSize: int64(size), Masks: Masks{
			Regions: regions, Include: []string{save(t, strings.Join(first, "")), save(t, strings.Join(second, ""))}, Exclude: []string{save(t, excluded[0])},
		}}
		maf := save(t, g.alignment(rng, 30, false))
		for _, path := range []string{maf, save(t, pack(t, mustLoad(t, Options{BlockSize: int64(size)}, maf)))} {
			track := mustLoad(t, opts, path).Tracks[0]
			if got, want := spell(track.Blocks), cut(string(want[start:end]), start, size); got != want || track.Audit().Masked != masked {
				t.Fatalf("trial %d: got\n%s, masked %v; want\n%s, masked %v", trial, got, track.Audit().Masked, want, masked)
			}
		}
	}
}

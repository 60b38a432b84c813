package align_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// site is a simulated SNP, with a 0 or 1 for each haplotype of the samples a1, a2, b1 and b2.
type site struct {
	contig   string
	position int64 // from 1
	alleles  string
}

const contigLength = 3_000_000

var (
	contigs      = []string{"chr1", "chr2", "chr3", "chr4"}
	simulateOnce sync.Once
	simulated    []site
)

// twoPopulations have a heterozygosity of 0.001 and a divergence of 0.002.
func twoPopulations(t *testing.T) []site {
	t.Helper()
	history := testenv.History(t, "isolation", map[string]float64{"split_time": 0.0005, "coal_rate": 2000, "recomb_rate": 0.8})
	simulateOnce.Do(func() {
		simulator, err := sim.New(history, []int{4, 4})
		for i := 0; i < len(contigs) && err == nil; i++ {
			err = simulator.Variants(contigLength, sim.InfiniteSites, uint64(i), func(v *sim.Variant) error {
				alleles := []byte("00000000")
				for haplotype := range v.Changes() {
					alleles[haplotype] = '1'
				}
				simulated = append(simulated, site{contigs[i], v.Position + 1, string(alleles)})
				return nil
			})
		}
		if err != nil {
			t.Fatal(err)
		}
	})
	return simulated
}

func (s site) phased() (genotypes []string) {
	for i := 0; i < len(s.alleles); i += 2 {
		genotypes = append(genotypes, s.alleles[i:i+1]+"|"+s.alleles[i+1:i+2])
	}
	return genotypes
}

// pipeline changes a site's genotypes in place, and reports whether it keeps its record.
type pipeline func(s site, genotypes []string, random *rand.Rand) bool

func unchanged(site, []string, *rand.Rand) bool { return true }

func eachGenotype(change func(s site, genotype string, random *rand.Rand) string) pipeline {
	return func(s site, genotypes []string, random *rand.Rand) bool {
		for i := range genotypes {
			genotypes[i] = change(s, genotypes[i], random)
		}
		return true
	}
}

func noSingletons(s site, _ []string, _ *rand.Rand) bool { return strings.Count(s.alleles, "1") > 1 }

// losing changes a share of the genotypes, and gives the rest a depth of 20.
func losing(share float64, lost func(genotype string) string) pipeline {
	return eachGenotype(func(_ site, genotype string, random *rand.Rand) string {
		if random.Float64() < share {
			return lost(genotype)
		}
		return genotype + ":20"
	})
}

func toUncalled(string) string { return "./." }

func hasCarrier(genotypes []string) bool {
	return slices.ContainsFunc(genotypes, func(genotype string) bool { return strings.Contains(genotype, "1") })
}

// writeVCF writes the sites through a pipeline. Lengths has a contig and its length in turn.
func writeVCF(t *testing.T, sites []site, change pipeline, lengths ...any) string {
	t.Helper()
	var text strings.Builder
	text.WriteString("##fileformat=VCFv4.2\n")
	for pair := range slices.Chunk(lengths, 2) {
		fmt.Fprintf(&text, "##contig=<ID=%s,length=%d>\n", pair...)
	}
	text.WriteString("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta1\ta2\tb1\tb2\n")
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range sites {
		if genotypes := s.phased(); change(s, genotypes, random) {
			fmt.Fprintf(&text, "%s\t%d\t.\tA\tG\t50\tPASS\t.\tGT:DP\t%s\n", s.contig, s.position, strings.Join(genotypes, "\t"))
		}
	}
	return testenv.WriteFile(t, "calls.vcf", text.String())
}

// through writes all of twoPopulations through a pipeline, and returns the path of the VCF.
func through(t *testing.T, change pipeline) string {
	t.Helper()
	return writeVCF(t, twoPopulations(t), change, "chr1", contigLength, "chr2", contigLength, "chr3", contigLength, "chr4", contigLength)
}

// asLoci cuts the first bases of every 5 kb out as a contig, and gives the lengths of them all.
func asLoci(t *testing.T, length int64) (sites []site, lengths []any) {
	for _, s := range twoPopulations(t) {
		if offset := (s.position - 1) % 5000; offset < length {
			sites = append(sites, site{fmt.Sprint(s.contig, "_", (s.position-1)/5000), offset + 1, s.alleles})
		}
	}
	for _, contig := range contigs {
		for i := range contigLength / 5000 {
			lengths = append(lengths, fmt.Sprint(contig, "_", i), length)
		}
	}
	return sites, lengths
}

// rewrite applies a change to each line of a file.
func rewrite(t *testing.T, path string, change func(line string) string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	for line := range strings.Lines(string(text)) {
		out.WriteString(change(line))
	}
	return testenv.WriteFile(t, "rewritten.vcf", out.String())
}

func packed(t *testing.T, data *align.Dataset) string {
	t.Helper()
	var content bytes.Buffer
	if err := align.WritePacked(&content, data); err != nil {
		t.Fatal(err)
	}
	return testenv.WriteFile(t, "data.csw", content.String())
}

func pairOf(pair string, trust ...string) align.Options {
	return align.Options{Pair: pair, BlockSize: align.DefaultBlockSize, Masks: align.Masks{AllCallable: true, Trust: trust}}
}

func load(t *testing.T, opts align.Options, paths ...string) *align.Dataset {
	t.Helper()
	data, err := align.Load(t.Context(), paths, opts)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// refusal is the error of Load or, failing that, of Plausible.
func refusal(t *testing.T, opts align.Options, paths ...string) error {
	t.Helper()
	data, err := align.Load(t.Context(), paths, opts)
	if err != nil {
		return err
	}
	return data.Plausible()
}

package testdataset

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/sim/simfile"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// Diploids describes a VCF of the individuals A_1, A_2, ..., B_1 and so on.
type Diploids struct {
	History demography.Demography
	// Each is their number in each population of the history.
	Each int
	// Contigs is their number, and Sites the length of one; 0 means a megabase.
	Contigs int
	Sites   int64
	Seed    uint64
	// Switches is the rate of switch errors per heterozygote. Unphased and Missing are shares of the genotypes.
	Switches, Unphased, Missing float64
	// Inbred is the chance that an individual of A is homozygous throughout a contig.
	Inbred float64
}

// Options reads every individual into its population.
func (d Diploids) Options() align.Options {
	opts := align.Options{Masks: align.Masks{AllCallable: true}, BlockSize: align.DefaultBlockSize}
	for _, name := range []string{"A", "B", "C"}[:d.History.Epochs[0].Populations()] {
		population := align.Population{Name: name}
		for i := range d.Each {
			population.Members = append(population.Members, fmt.Sprintf("%s_%d", name, i+1))
		}
		opts.Populations = append(opts.Populations, population)
	}
	return opts
}

// Load simulates the VCF, and reads it with Options.
func (d Diploids) Load(tb testing.TB) *align.Dataset {
	tb.Helper()
	data, err := align.Load(tb.Context(), []string{d.Save(tb)}, d.Options())
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// Save simulates the VCF, and gives its path. The true haplotypes depend on the seed alone.
func (d Diploids) Save(tb testing.TB) string {
	tb.Helper()
	layout := testenv.Must(simfile.EqualChromosomes(d.Contigs, cmp.Or(d.Sites, 1_000_000)))
	job := simfile.Job{Demography: d.History, Seed: d.Seed, Layout: layout}
	for _, population := range d.Options().Populations {
		job.Haplotypes, job.PopulationNames = append(job.Haplotypes, 2*d.Each), append(job.PopulationNames, population.Name)
	}
	var exact, called strings.Builder
	if err := simfile.VCF.Write(tb.Context(), &exact, &job); err != nil {
		tb.Fatal(err)
	}
	const firstSample = 9
	random, exchanged := rand.New(rand.NewPCG(d.Seed, 1)), map[int]bool{}
	for line := range strings.Lines(exact.String()) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for who := firstSample; who < len(cells) && line[0] != '#'; who++ {
			a, b, _ := strings.Cut(cells[who], "|")
			if who-firstSample < d.Each && d.isInbred(who, cells[0]) {
				b, cells[who] = a, a+"|"+a
			}
			if a != b && random.Float64() < d.Switches {
				exchanged[who] = !exchanged[who]
			}
			switch {
			case random.Float64() < d.Missing:
				cells[who] = "./."
			case random.Float64() < d.Unphased:
				cells[who] = min(a, b) + "/" + max(a, b)
			case exchanged[who]:
				cells[who] = b + "|" + a
			}
		}
		called.WriteString(strings.Join(cells, "\t") + "\n")
	}
	return testenv.WriteFile(tb, "calls.vcf", called.String())
}

func (d Diploids) isInbred(who int, contig string) bool {
	return d.Inbred > 0 && rand.New(rand.NewPCG(uint64(who), uint64(crc32.ChecksumIEEE([]byte(contig))))).Float64() < d.Inbred
}

package align

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// cpuTime is what this process and its finished children have used, which other work on the machine hardly changes.
func cpuTime(b *testing.B) (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if err := syscall.Getrusage(who, &usage); err != nil {
			b.Fatal(err)
		}
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

// race times Load and a peer in turn. It reports Load's best CPU time, its rate
// in decoded text, and that time as a multiple of the peer's best, without
// and with the SHA-256 of the files.
func race(b *testing.B, opts Options, peer func(), paths ...string) {
	hashed := opts
	hashed.BlockSize, opts.BlockSize, opts.SkipHashes = DefaultBlockSize, DefaultBlockSize, true
	best := [3]time.Duration{time.Hour, time.Hour, time.Hour}
	for b.Loop() {
		for i, work := range []func(){func() { mustLoad(b, opts, paths...) }, peer, func() { mustLoad(b, hashed, paths...) }} {
			start := cpuTime(b)
			work()
			best[i] = min(best[i], cpuTime(b)-start)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(best[0].Seconds(), "cpu-s")
	b.ReportMetric(float64(decode(b, paths))/1e6/best[0].Seconds(), "MB/cpu-s")
	b.ReportMetric(best[0].Seconds()/best[1].Seconds(), "x-peer")
	b.ReportMetric(best[2].Seconds()/best[1].Seconds(), "x-peer-hashed")
}

func decode(b *testing.B, paths []string) (size int64) {
	for _, path := range paths {
		text, err := textio.Open(path)
		if err != nil {
			b.Fatal(err)
		}
		n, err := io.Copy(io.Discard, text)
		if err != nil {
			b.Fatal(err)
		}
		size += n
		text.Close()
	}
	return size
}

func command(b *testing.B, name string, args ...string) func() {
	program := testenv.Program(b, name)
	return func() {
		if err := exec.Command(program, args...).Run(); err != nil {
			b.Fatal(err)
		}
	}
}

// raceCompressed has two peers: our own decompression, and gzip's.
func raceCompressed(b *testing.B, opts Options, paths ...string) {
	b.Run("gz-vs-decoding", func(b *testing.B) { race(b, opts, func() { decode(b, paths) }, paths...) })
	b.Run("gz-vs-gzip", func(b *testing.B) { race(b, opts, command(b, "gzip", append([]string{"-dc"}, paths...)...), paths...) })
}

func benchmarkText(b *testing.B, opts Options, text string) {
	path := save(b, text)
	b.Run("plain", func(b *testing.B) { race(b, opts, func() { decode(b, []string{path}) }, path) })
	raceCompressed(b, opts, save(b, gzipped(b, text)))
}

// apes differ at about 1% of their sites.
func apes() (*rand.Rand, genome) {
	rng := rand.New(rand.NewPCG(1, 1))
	return rng, randomGenome(rng, 2, 10e6, 75)
}

func BenchmarkSymbols(b *testing.B) {
	_, g := apes()
	benchmarkText(b, Options{}, asSymbols(g.sites(0, 1)))
}

func BenchmarkFASTA(b *testing.B) {
	_, g := apes()
	benchmarkText(b, Options{}, g.fasta())
}

func BenchmarkMAF(b *testing.B) {
	rng, g := apes()
	benchmarkText(b, Options{}, g.alignment(rng, 1000, false))
}

func BenchmarkMultihetsep(b *testing.B) { raceCompressed(b, Options{Pair: "0,4"}, yorubaFrench(b)...) }

func BenchmarkVCF(b *testing.B) {
	for _, c := range []struct {
		name             string
		samples, records int
		format, cell     string
	}{
		{"2-samples", 2, 400_000, "GT", ""},
		{"2-samples-with-depths", 2, 400_000, "GT:AD:DP:GQ", ":12,14:26:99"},
		{"1000-samples", 1000, 8000, "GT", ""},
		{"1000-samples-with-depths", 1000, 3000, "GT:AD:DP:GQ", ":12,14:26:99"},
	} {
		b.Run(c.name, func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 1))
			text := fmt.Appendf(nil, "##fileformat=VCFv4.2\n##contig=<ID=chr1,length=%d>\n##INFO=<ID=AC,Number=A,Type=Integer,Description=\"\">\n", 700*c.records)
			for _, key := range []string{"GT,Number=1,Type=String", "AD,Number=R,Type=Integer", "DP,Number=1,Type=Integer", "GQ,Number=1,Type=Integer"} {
				text = fmt.Appendf(text, "##FORMAT=<ID=%s,Description=\"\">\n", key)
			}
			text = append(text, "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"...)
			for sample := range c.samples {
				text = fmt.Appendf(text, "\tS%d", sample)
			}
			for record := range c.records {
				text = fmt.Appendf(text, "\nchr1\t%d\t.\tA\tC\t%d\tPASS\tAC=%d\t%s", 1+700*record+rng.IntN(700), rng.IntN(999), rng.IntN(9), c.format)
				for range c.samples {
					text = append(append(text, '\t', "0001"[rng.IntN(4)], '|', "0001"[rng.IntN(4)]), c.cell...)
				}
			}
			path, last := save(b, string(text)+"\n"), fmt.Sprint("S", c.samples-1)
			opts := variantsOf("S0:0," + last + ":0")
			b.Run("vs-bcftools", func(b *testing.B) {
				race(b, opts, command(b, "bcftools", "query", "-s", "S0,"+last, "-f", `%POS[ %GT]\n`, path), path)
			})
			raceCompressed(b, opts, save(b, gzipped(b, string(text))))

			binary := save(b, testenv.Must(bcftools(b, string(text)+"\n", "view", "-Ob")))
			b.Run("bcf", func(b *testing.B) {
				race(b, opts, command(b, "bcftools", "query", "-s", "S0,"+last, "-f", `%POS[ %GT]\n`, binary), binary)
			})
			b.Run("bcf-everyone", func(b *testing.B) {
				all := variantsOf("")
				all.Unphased, all.Populations = true, []Population{{Name: "P"}}
				for sample := range c.samples {
					all.Populations[0].Members = append(all.Populations[0].Members, fmt.Sprint("S", sample))
				}
				race(b, all, command(b, "bcftools", "query", "-f", `%POS[ %GT]\n`, binary), binary)
			})
		})
	}
}

// BenchmarkPacked loads a pair of 3 Gbp, with a masked run for every ten differences.
func BenchmarkPacked(b *testing.B) {
	for name, spacing := range map[string]int64{"humans": 1000, "apes": 100} {
		b.Run(name, func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 1))
			track := newTrackBuilder(pair{})
			for contig := range 20 {
				track.startContig(fmt.Sprint(contig), "", 0, newLayout(new(region.Selection).Plan(""), DefaultBlockSize, 0))
				for track.position < 150e6 {
					track.addSite(max(rng.Int64N(10*spacing)-9*spacing, 0), int64(rng.ExpFloat64()*float64(spacing)), Different)
				}
			}
			whole, err := track.finish()
			if err != nil {
				b.Fatal(err)
			}
			path := save(b, pack(b, &Dataset{Tracks: []Track{whole}}))
			race(b, Options{}, func() { decode(b, []string{path}) }, path)
		})
	}
}

package align

import (
	"io"
	"math/rand/v2"
	"testing"

	"github.com/coalswarm/coalswarm/internal/textio"
)

// benchmarkLoad times Load, and beside it decoding alone. Rates are of decoded text.
func benchmarkLoad(b *testing.B, pair string, paths ...string) {
	b.Run("load", func(b *testing.B) {
		b.SetBytes(decode(b, paths))
		for b.Loop() {
			mustLoad(b, Options{Pair: pair, BlockSize: DefaultBlockSize}, paths...)
		}
	})
	b.Run("decode", func(b *testing.B) {
		for b.Loop() {
			b.SetBytes(decode(b, paths))
		}
	})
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

func benchmarkText(b *testing.B, write func(*rand.Rand, string) string) {
	rng := rand.New(rand.NewPCG(1, 1))
	text := write(rng, randomSites(rng, 10e6, 300))
	b.Run("plain", func(b *testing.B) { benchmarkLoad(b, "", save(b, text)) })
	b.Run("gzip", func(b *testing.B) { benchmarkLoad(b, "", save(b, gzipped(b, text))) })
}

func BenchmarkSymbols(b *testing.B) {
	benchmarkText(b, func(_ *rand.Rand, sites string) string { return asSymbols(sites) })
}

func BenchmarkFASTA(b *testing.B) {
	benchmarkText(b, func(rng *rand.Rand, sites string) string { return asFASTA(rng, sites, 60) })
}

func BenchmarkMultihetsep(b *testing.B) { benchmarkLoad(b, "0,4", yorubaFrench(b)...) }

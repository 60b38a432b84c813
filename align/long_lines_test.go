package align

import (
	"fmt"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func TestOnlyAnnouncedLinesPassTheLimit(t *testing.T) {
	const columns = 17 << 20
	const sites = 1 << 20
	bases := strings.Repeat("A", columns)
	phylip := func(claimed int) string { return fmt.Sprintf("2 %d\nx %s\ny %[2]s\n", claimed, bases) }
	ms := func(claimed int) string {
		positions := strings.Repeat(" 0.500000000000000", sites)
		haplotype := strings.Repeat("0", sites)
		return fmt.Sprintf("ms 2 1 -t 1 -r 1 4000000\n//\nsegsites: %d\npositions:%s\n%s\n%[3]s\n", claimed, positions, haplotype)
	}
	load := func(text string) error {
		_, err := Load(t.Context(), []string{testenv.WriteFile(t, "long", text)}, Options{SkipHashes: true})
		return err
	}
	for _, text := range []string{phylip(columns), ms(sites)} {
		if err := load(text); err != nil {
			t.Error(err)
		}
	}
	for _, text := range []string{phylip(10), ms(10)} {
		testenv.WantError(t, load(text), "longer than 16 MB, far more than the file announces")
	}
}
